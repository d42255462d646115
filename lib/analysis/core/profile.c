#include "lib/analysis/core/profile.h"

#include "lib/analysis/core/result.h"

void spread_add(struct spread *spread, bool is_first, int32_t rank, double seconds)
{
    if (is_first || seconds < spread->min_s)
        spread->min_s = seconds;
    if (is_first || seconds > spread->max_s) {
        spread->max_s = seconds;
        spread->max_rank = rank;
    }
    spread->mean_s += seconds;
}

void spread_finish(struct spread *spread, uint32_t ranks_seen, uint32_t ranks)
{
    if (ranks_seen < ranks)
        spread->min_s = 0;
    if (ranks_seen == 0)
        spread->max_rank = NO_RANK;
    else
        spread->mean_s /= ranks;
}

void spread_put(const struct spread *spread, const char *const keys[4], json_t *object)
{
    bool is_known = spread->max_rank != NO_RANK;
    put_real(object, keys[0], is_known ? spread->min_s : NAN);
    put_real(object, keys[1], is_known ? spread->mean_s : NAN);
    put_real(object, keys[2], is_known ? spread->max_s : NAN);
    put_rank(object, keys[3], spread->max_rank);
}

static void add_rank(struct profile *profile, const struct tally *tally, int32_t rank)
{
    for (guint i = 0; i < tally->used->len; i++) {
        uint32_t row = g_array_index(tally->used, uint32_t, i);
        const struct figures *figures = &tally->figures[row];
        struct total *total = &profile->totals[row];
        figures_add(&total->figures, figures);
        if (rank == NO_RANK)
            continue;
        spread_add(&total->inclusive, total->ranks == 0, rank, figures->inclusive_s);
        spread_add(&total->exclusive, total->ranks == 0, rank, figures->exclusive_s);
        total->ranks++;
    }
}

void profile_init(struct profile *profile, const struct scope *scope, bool is_tree, bool by_site)
{
    layout_init(&profile->layout, scope->job, is_tree, by_site);
    profile->totals = g_new0(struct total, profile->layout.count);
    struct tally tally;
    tally_init(&tally, &profile->layout);
    for (guint first = 0, end; first < scope->members->len; first = end) {
        end = scope_rank_end(scope, first);
        for (guint i = first; i < end; i++)
            tally_add_process(&tally, scope_member(scope, i)->process);
        add_rank(profile, &tally, scope_member(scope, first)->rank);
        tally_reset(&tally);
    }
    tally_clear(&tally);
    for (uint32_t row = 0; row < profile->layout.count; row++) {
        struct total *total = &profile->totals[row];
        spread_finish(&total->inclusive, total->ranks, scope->ranks);
        spread_finish(&total->exclusive, total->ranks, scope->ranks);
    }
}

void profile_clear(struct profile *profile)
{
    for (uint32_t row = 0; row < profile->layout.count; row++)
        figures_clear(&profile->totals[row].figures);
    g_free(profile->totals);
    layout_clear(&profile->layout);
}
