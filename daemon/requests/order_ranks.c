#include "daemon/requests/order_ranks.h"

#include "lib/analysis/core/scope.h"
#include "lib/model/rank_set.h"

/* A rank that has not reported yet exists if another's world is that large. */
static int32_t count_ranks(const struct scope *scope)
{
    int32_t count = 0;
    for (guint i = 0; i < scope->members->len; i++) {
        const struct member *member = scope_member(scope, i);
        count = MAX(count, MAX(member->rank + 1, member->process->size));
    }
    return count;
}

static bool has_ranks(const struct scope *scope, const GArray *wanted, struct error *err)
{
    int32_t count = count_ranks(scope);
    if (count == 0)
        return error_set(err, ERROR_INVALID,
                         "no process of job %s has reported yet, so its ranks are unknown; try "
                         "again, or leave out --ranks",
                         scope->job->id);
    for (guint i = 0; i < wanted->len; i++) {
        const struct rank_range *range = &g_array_index(wanted, struct rank_range, i);
        int32_t last = range->last - (range->last - range->first) % range->stride;
        if (last >= count && count == 1)
            return error_set(err, ERROR_INVALID, "job %s has no rank %d; it has only rank 0",
                             scope->job->id, last);
        if (last >= count)
            return error_set(err, ERROR_INVALID, "job %s has no rank %d; it has ranks 0-%d",
                             scope->job->id, last, count - 1);
    }
    return true;
}

bool order_ranks_check(const struct job *job, char **ranks, struct error *err)
{
    g_autoptr(GArray) wanted = rank_set_read(*ranks, err);
    if (!wanted)
        return false;
    struct scope scope;
    scope_whole(&scope, job);
    bool exist = has_ranks(&scope, wanted, err);
    if (exist && !scope.has_real_ranks) { /* reports call such processes rank 0 */
        g_free(*ranks);
        *ranks = g_strdup("0,none");
    }
    scope_clear(&scope);
    return exist;
}
