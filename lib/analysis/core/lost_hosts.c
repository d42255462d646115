#include "lib/analysis/core/lost_hosts.h"

#include "lib/base/units.h"

#define NAMED_MAX 4

char *lost_hosts_phrase(const struct scope *scope)
{
    const struct job *job = scope->job;
    g_autoptr(GString) names = g_string_new(NULL);
    int64_t first_ns = INT64_MAX;
    unsigned count = 0;
    for (guint i = 0; i < job->hosts->len; i++) {
        const struct host *host = job_host_at(job, i);
        if (!host->lost_ns)
            continue;
        if (count++ < NAMED_MAX)
            g_string_append_printf(names, "%s%s", count > 1 ? ", " : "", host->name);
        first_ns = MIN(first_ns, host->lost_ns);
    }
    if (count == 0)
        return NULL;
    if (count > NAMED_MAX)
        g_string_append_printf(names, " and %u more", count - NAMED_MAX);
    const char *how = job->state == JOB_RUNNING
                          ? count == 1 ? "has been lost since" : "have been lost, the first since"
                      : count == 1 ? "was lost at"
                                   : "were lost, the first at";
    return g_strdup_printf("%s %s %s %s", count == 1 ? "host" : "hosts", names->str, how,
                           format_seconds(scope_instant_s(scope, first_ns)).text);
}
