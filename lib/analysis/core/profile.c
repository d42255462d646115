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

static void spreads_add(struct spreads *spreads, int32_t rank, const struct figures *figures)
{
    if (rank == NO_RANK)
        return;
    spread_add(&spreads->inclusive, spreads->ranks == 0, rank, figures->inclusive_s);
    spread_add(&spreads->exclusive, spreads->ranks == 0, rank, figures->exclusive_s);
    spreads->ranks++;
}

static void spreads_finish(struct spreads *spreads, uint32_t ranks)
{
    spread_finish(&spreads->inclusive, spreads->ranks, ranks);
    spread_finish(&spreads->exclusive, spreads->ranks, ranks);
}

static void add_ranks(struct profile *profile, const struct scope *scope, struct tally *tally)
{
    profile->figures = g_new0(struct figures, profile->layout.count);
    profile->spreads = g_new0(struct spreads, profile->layout.count);
    for (guint first = 0, end; first < scope->members->len; first = end) {
        end = scope_rank_end(scope, first);
        tally_add_members(tally, scope, first, end);
        for (guint i = 0; i < tally->used->len; i++) {
            const uint32_t row = g_array_index(tally->used, uint32_t, i);
            figures_add(&profile->figures[row], &tally->figures[row]);
            spreads_add(&profile->spreads[row], scope_member(scope, first)->rank,
                        &tally->figures[row]);
        }
        tally_reset(tally);
    }
    for (uint32_t row = 0; row < profile->layout.count; row++)
        spreads_finish(&profile->spreads[row], scope->ranks);
}

void profile_init(struct profile *profile, const struct scope *scope, bool is_tree, bool by_site)
{
    *profile = (struct profile){0};
    layout_init(&profile->layout, scope->job, is_tree, by_site);
    struct tally tally;
    tally_init(&tally, &profile->layout);
    if (scope->members->len && scope_rank_end(scope, 0) == scope->members->len) {
        tally_add_members(&tally, scope, 0, scope->members->len);
        profile->figures = g_steal_pointer(&tally.figures);
        profile->only_rank = scope_member(scope, 0)->rank;
        profile->has_no_spread = scope->ranks == 1 && tally.used->len == profile->layout.count;
    } else {
        add_ranks(profile, scope, &tally);
    }
    tally_clear(&tally);
}

void profile_clear(struct profile *profile)
{
    figures_free(profile->figures, profile->layout.count);
    g_free(profile->spreads);
    layout_clear(&profile->layout);
}

struct spreads profile_spreads(const struct profile *profile, uint32_t row)
{
    if (profile->spreads)
        return profile->spreads[row];
    struct spreads spreads = {0};
    if (profile->figures[row].threads)
        spreads_add(&spreads, profile->only_rank, &profile->figures[row]);
    spreads_finish(&spreads, 1);
    return spreads;
}
