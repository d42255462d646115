#include "lib/analysis/core/rank_list.h"

#include "lib/analysis/core/result.h"

void rank_set_put(const GArray *set, json_t *object)
{
    json_t *ranks = put_array(object, "ranks");
    for (guint i = 0; i < set->len; i++) {
        const struct rank_range *range = &g_array_index(set, struct rank_range, i);
        for (int64_t rank = range->first; rank <= range->last; rank += range->stride)
            json_array_append_new(ranks, rank == NO_RANK ? json_null() : json_integer(rank));
    }
    g_autofree char *phrase = rank_set_phrase(set);
    put_text(object, "ranks_text", phrase);
}
