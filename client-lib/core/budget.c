#include "client-lib/core/budget.h"

#include "client-lib/core/client.h"
#include "client-lib/core/estimates.h"
#include "client-lib/core/places.h"
#include "client-lib/core/polls.h"
#include "lib/wire/settings.h"

/* So many of a path's calls are timed in each round, whatever the budget. */
#define TIMED_CALLS_MIN (16 * PACE_BURST_CALLS)
/* A burst costs a few times its clock reads, so once paths are thinned, theirs get no more of the
 * time than this, or than a quarter of the budget. */
#define THINNED_SHARE 0.005
/* A timed poll also says what it waits for, so polls get so many times fewer. */
#define POLL_THRIFT 5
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

static uint32_t gap_of(double ratio, double calls_of_round, bool is_poll)
{
    const double wanted = is_poll ? POLL_THRIFT * ratio : ratio;
    const double most = calls_of_round / TIMED_CALLS_MIN;
    return (uint32_t)(PACE_BURST_CALLS * ((wanted < most ? wanted : most) - 1)) + 1;
}

static uint32_t gap_for(const struct perfd_node *node, const struct round *round)
{
    if (round->ratio <= 1 || !is_hot(node, round))
        return 0;
    const struct node_notes *notes = ACQUIRE(node->notes);
    return gap_of(round->ratio, calls_in_round(node), notes && PEEK(notes->pace.lap_calls));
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

/* Estimates must have a ledger from before their first gap, which only the reporter can make. */
static bool may_thin(struct thread *thread)
{
    if (!PEEK(thread->has_ledger) && !atomic_exchange(&thread->wants_ledger, true))
        reporter_wake();
    return PEEK(thread->has_ledger);
}

static uint32_t gap_after_lap(const struct budget *budget, uint64_t calls, uint64_t ticks)
{
    const double calls_of_round =
        (double)calls * (double)PEEK(budget->round_ticks) / (double)(ticks + 1);
    if (calls_of_round * SHORT_CALL_NS < BUDGET_ROUND_NS)
        return 0;
    const double ratio = ratio_for(budget, &(struct round){.hot_calls = (double)calls}, ticks);
    return ratio > 1 ? gap_of(ratio, calls_of_round, true) : 0;
}

void perfd_poll_lap(struct perfd_node *node)
{
    struct thread *thread = this_thread;
    if (!thread || !ACQUIRE(client.budget.round_ticks) || client_is_observed() ||
        !PEEK(node->region->may_be_untimed))
        return;
    struct node_notes *notes = tree_notes(node, NEED_ORDINARY);
    if (!notes)
        return;
    struct pace *pace = &notes->pace;
    const uint64_t calls = PEEK(node->calls), now_ticks = client_ticks();
    const uint32_t gap = pace->lap_ticks
                             ? gap_after_lap(&client.budget, calls - PEEK(pace->lap_calls),
                                             now_ticks - pace->lap_ticks)
                             : 0;
    POKE(pace->lap_calls, calls);
    pace->lap_ticks = now_ticks;
    if (gap <= PEEK(pace->mean_gap_calls) || !may_thin(thread))
        return;
    POKE(pace->mean_gap_calls, gap);
    if (PEEK(node->turn_at_call) == UINT64_MAX)
        POKE(node->turn_at_call, 0);
}

static void grant_ledgers(void)
{
    for (struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
        if (PEEK(at->wants_ledger))
            estimates_begin(at);
}

void budget_review(struct budget *budget)
{
    grant_ledgers();
    if (!budget->share || client_is_observed() ||
        clock_monotonic_ns() - budget->last_round.monotonic_ns < BUDGET_ROUND_NS * 3 / 4)
        return;
    const struct anchor now = clock_anchor(client.use_tsc);
    const double ticks_per_ns = (double)(now.ticks - budget->last_round.ticks) /
                                (double)(now.monotonic_ns - budget->last_round.monotonic_ns);
    if (!budget->pair_ticks)
        budget->pair_ticks = cost_of_pair();
    PUBLISH(budget->round_ticks, (uint64_t)(ticks_per_ns * BUDGET_ROUND_NS));
    for (struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
        if (PEEK(at->current))
            review_thread(budget, at, (struct round){.short_ticks = ticks_per_ns * SHORT_CALL_NS},
                          now);
    budget->last_round = now;
}
