#include "lib/analysis/core/origins.h"

#include "lib/analysis/core/result.h"

struct origin *origins_by_region(const struct job *job)
{
    struct origin *agreed = g_new0(struct origin, job->lists.regions->len);
    for (guint i = 0; i < job->lists.origins->len; i++) {
        const struct origin *origin = job->lists.origins->pdata[i];
        struct origin *known = &agreed[origin->region->id];
        if (!known->region) {
            *known = *origin;
            continue;
        }
        known->file = known->file == origin->file ? known->file : NULL;
        known->line = 0;
    }
    return agreed;
}

void origin_put(const struct origin *origin, json_t *object)
{
    put_text(object, "file", origin->file);
    put(object, "line", origin->line ? json_integer(origin->line) : NULL);
}
