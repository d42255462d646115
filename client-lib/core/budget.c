#include "client-lib/core/budget.h"

#include "client-lib/core/client.h"
#include "client-lib/core/estimates.h"
#include "client-lib/core/places.h"
#include "lib/wire/settings.h"

/* So many of a path's calls are timed in each round, whatever the budget. */
#define TIMED_CALLS_MIN (16 * PACE_BURST_CALLS)
/* A burst costs a few times its clock reads, so once paths are thinned, theirs get no more of the
 * time than this, or than a quarter of the budget. */
#define THINNED_SHARE 0.005
#define SHORT_CALL_NS 10000
/* A path stays thinned for so long without calls, since many programs poll in phases. */
#define IDLE_ROUNDS_MAX 50
#define CALIBRATION_PAIRS 16

/* One thread's calls since the last round. */
struct round {
    double short_ticks;
    double hot_calls;
    double other_calls;
    double ratio; /* of a hot path's calls to its timed ones */
};

void budget_init(struct budget *budget)
{
    const char *exact = client_setting("PERFD_EXACT"), *text = client_setting("PERFD_BUDGET");
    budget->share = SETTING_BUDGET_DEFAULT;
    if (text && !setting_budget(text, &budget->share))
        client_refuse("PERFD_BUDGET", text, SETTING_BUDGET_RULE);
    if (exact && !setting_is_off(exact))
        budget->share = 0;
    budget->last_round = client.identity.start;
}

void budget_after_fork(struct budget *budget)
{
    budget->last_round = client.identity.start;
}

/* The least of a few tries, since any may be interrupted. */
static double cost_of_pair(void)
{
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < 4; try++) {
        const uint64_t start = client_ticks();
        uint64_t end = start;
        for (int i = 0; i < 2 * CALIBRATION_PAIRS; i++)
            end = client_ticks();
        least = end - start < least ? end - start : least;
    }
    return (double)(least + 1) / CALIBRATION_PAIRS;
}

static uint32_t calls_in_round(const struct perfd_node *node)
{
    const uint32_t calls = (uint32_t)PEEK(node->calls) - node->round_calls;
    return calls > INT32_MAX ? 0 : calls; /* a call can move to another path */
}

/* By the round's timed calls where those are known, else by all so far. */
static bool is_short(const struct perfd_node *node, const struct round *round)
{
    const struct node_notes *notes = ACQUIRE(node->notes);
    uint64_t ticks = PEEK(node->state) / NODE_TICK, calls = PEEK(node->calls);
    if (notes && notes->pace.round_ticks) {
        const uint64_t untimed = notes->pace.untimed_calls - notes->pace.round_untimed;
        ticks -= notes->pace.round_ticks;
        calls = calls_in_round(node) > untimed ? calls_in_round(node) - untimed : 1;
    }
    return (double)ticks < round->short_ticks * (double)calls;
}

static bool is_hot(const struct perfd_node *node, const struct round *round)
{
    return calls_in_round(node) >= 2 * TIMED_CALLS_MIN && PEEK(node->region->may_be_untimed) &&
           PEEK(node->max_ticks) != EXTREMES_UNKNOWN && is_short(node, round);
}

static void count(struct perfd_node *node, struct round *round, uint64_t now_ticks)
{
    struct node_notes *notes = ACQUIRE(node->notes);
    if (notes)
        pace_read(node, &notes->pace, now_ticks);
    *(is_hot(node, round) ? &round->hot_calls : &round->other_calls) += calls_in_round(node);
}

static uint32_t gap_for(const struct perfd_node *node, const struct round *round)
{
    if (round->ratio <= 1 || !is_hot(node, round))
        return 0;
    const double most = (double)calls_in_round(node) / TIMED_CALLS_MIN;
    return (uint32_t)(PACE_BURST_CALLS * ((round->ratio < most ? round->ratio : most) - 1)) + 1;
}

/* A gap that is under way is cut short unless the path is as busy as it was: calls that have become
 * rare may well have become long. */
static void set_gap(struct perfd_node *node, struct pace *pace, uint32_t gap)
{
    const uint32_t before = PEEK(pace->mean_gap_calls);
    pace->idle_rounds = calls_in_round(node) ? 0 : pace->idle_rounds + 1;
    if (pace->idle_rounds && pace->idle_rounds < IDLE_ROUNDS_MAX)
        gap = before;
    POKE(pace->mean_gap_calls, gap);
    const bool is_under_way = PEEK(node->turn_at_call) != UINT64_MAX;
    if (is_under_way ? !gap || pace->idle_rounds : gap)
        PUBLISH(node->turn_at_call, 0);
    pace->round_ticks = PEEK(node->state) / NODE_TICK;
    pace->round_untimed = pace->untimed_calls;
}

static double ratio_for(const struct budget *budget, const struct round *round, uint64_t ticks)
{
    const double pairs = (double)ticks / budget->pair_ticks, allowed = budget->share * pairs;
    const double left = allowed - round->other_calls;
    if (round->hot_calls <= left || round->hot_calls <= allowed / 4)
        return 0;
    const double timed = left < THINNED_SHARE * pairs ? left : THINNED_SHARE * pairs;
    return round->hot_calls / (timed > allowed / 4 ? timed : allowed / 4);
}

static void review_thread(const struct budget *budget, struct thread *thread, struct round round,
                          struct anchor now)
{
    struct perfd_node *node;
    for (struct tree_walk walk = tree_walk(thread); (node = tree_next(&walk));)
        count(node, &round, now.ticks);
    round.ratio = ratio_for(budget, &round, now.ticks - budget->last_round.ticks);
    if (round.ratio > 1 && !estimates_begin(thread))
        round.ratio = 0;

    for (struct tree_walk walk = tree_walk(thread); (node = tree_next(&walk));) {
        const uint32_t gap = gap_for(node, &round);
        struct node_notes *notes = gap ? tree_notes(node, NEED_ORDINARY) : ACQUIRE(node->notes);
        if (notes)
            set_gap(node, &notes->pace, gap);
        if (calls_in_round(node))
            node->round_calls = (uint32_t)PEEK(node->calls);
    }
}

void budget_review(struct budget *budget)
{
    if (!budget->share || client_is_observed() ||
        clock_monotonic_ns() - budget->last_round.monotonic_ns < BUDGET_ROUND_NS * 3 / 4)
        return;
    const struct anchor now = clock_anchor(client.use_tsc);
    const double ticks_per_ns = (double)(now.ticks - budget->last_round.ticks) /
                                (double)(now.monotonic_ns - budget->last_round.monotonic_ns);
    if (!budget->pair_ticks)
        budget->pair_ticks = cost_of_pair();
    POKE(budget->round_ticks, (uint64_t)(ticks_per_ns * BUDGET_ROUND_NS));
    for (struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
        if (PEEK(at->current))
            review_thread(budget, at, (struct round){.short_ticks = ticks_per_ns * SHORT_CALL_NS},
                          now);
    budget->last_round = now;
}
