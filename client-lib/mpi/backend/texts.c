#include "client-lib/mpi/backend/texts.h"

#include <string.h>

#include "client-lib/mpi/backend/handles.h"

#define BUDGET_BYTES (512u << 10)
#define OVERHEAD_BYTES 128 /* of one text, here and in the core */

struct text {
    struct handle handle;
    const struct perfd_name *name;
};

static struct handles texts;
static _Atomic size_t spent_bytes;

const struct perfd_name *text_intern(const char *text)
{
    uint64_t key = 0;
    for (const char *c = text; *c; c++)
        key = hash_mix(key, (unsigned char)*c);
    const size_t cost = strlen(text) + OVERHEAD_BYTES;

    struct shard *shard = handles_lock(&texts, key);
    struct text *known = shard_find(shard, key);
    if (!known && spent_bytes + cost <= BUDGET_BYTES) {
        spent_bytes += cost;
        known = shard_add(shard, key, sizeof *known);
        if (known)
            known->name = perfd_intern(WIRE_TEXT, text);
    }
    const struct perfd_name *name = known ? known->name : NULL;
    shard_unlock(shard);
    return name;
}
