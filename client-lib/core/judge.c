#include "client-lib/core/judge.h"

#include "client-lib/core/client.h"
#include "client-lib/core/context.h"
#include "client-lib/core/frames.h"

static const struct perfd_verdict unfiltered = {true, true, true, 0};

static void act(struct policy *policy, const struct ruling *ruling, enum filter_action action,
                uint64_t instance)
{
    for (uint32_t i = 0; i < ruling->match->rule_count; i++) {
        const uint32_t index = ruling->match->rules[i];
        const struct filter_rule *rule = &policy->filter->rules[index];
        if (rule->action == action &&
            (filter_range_is_all(rule->calls) || filter_range_has(rule->calls, instance))) {
            atomic_fetch_add_explicit(&policy->hits[index], 1, memory_order_relaxed);
            policy_switch(policy, action == FILTER_START);
        }
    }
}

static struct votes take_votes(struct thread *thread, struct policy *policy, struct ruling *ruling)
{
    struct votes votes = {0};
    for (uint32_t i = 0; i < ruling->match->rule_count; i++) {
        const uint32_t index = ruling->match->rules[i];
        const struct filter_rule *rule = &policy->filter->rules[index];
        if (rule->action == FILTER_START || rule->action == FILTER_STOP ||
            !context_fits(thread, policy, rule))
            continue;
        if (!filter_range_is_all(rule->calls) &&
            !filter_range_has(rule->calls, atomic_fetch_add(&ruling->call_numbers[i], 1) + 1))
            continue;
        atomic_fetch_add_explicit(&policy->hits[index], 1, memory_order_relaxed);
        rulings_vote(&votes, policy->filter, rule);
    }
    return votes;
}

static void judge_watched(struct thread *thread, struct policy *policy, struct ruling *ruling,
                          struct judgement *judgement)
{
    const enum wire_kind kind = ruling->region->kind;
    judgement->is_watched = true;
    if (policy->numbers_instances)
        judgement->instance = atomic_fetch_add(&ruling->instances, 1) + 1;
    if (policy->filter->has_start)
        act(policy, ruling, FILTER_START, judgement->instance);
    judgement->verdict = rulings_verdict(take_votes(thread, policy, ruling), policy->filter, kind);
    if (policy->filter->history_length && filter_is_step(kind))
        context_add_step(thread, policy, ruling);
}

static struct perfd_verdict as_switched(struct perfd_verdict verdict)
{
    const uint32_t switches = PEEK(client.switches);
    if (switches & OFF_BY_FILTER)
        return (struct perfd_verdict){0};
    verdict.is_recorded &= !(switches & OFF_BY_PROGRAM);
    return verdict;
}

/* The reporter clears the gates after it has replaced the policy, so one of the two sees to it. */
static void set_gate(const struct drop *drop, const struct policy *policy)
{
    atomic_store(&drop->key->gate, drop->slot);
    if (atomic_load(&client.policies.current) != policy)
        atomic_store(&drop->key->gate, 0);
}

/* For a call whose hits could not be read off a node or a drop, for lack of memory. */
static void count_hits_directly(const struct ruling *ruling)
{
    for (uint32_t i = 0; ruling && i < ruling->match->rule_count; i++)
        atomic_fetch_add_explicit(&ruling->hits[ruling->match->rules[i]], 1, memory_order_relaxed);
}

static void note_first_drop(struct drop *drop)
{
    if (drop && !PEEK(drop->first_ticks))
        POKE(drop->first_ticks, client_ticks());
}

static void note_drop(struct thread *thread, const struct policy *policy,
                      const struct perfd_name *key, const struct perfd_name *region,
                      struct judgement *judgement)
{
    struct drop *drop = drops_prepare(thread, key, region);
    if (!drop) {
        if (!judgement->verdict.is_recorded)
            count_hits_directly(judgement->hit_ruling);
        if (judgement->is_dropped) /* nothing else would show that its row is not whole */
            atomic_fetch_add(&client.dropped_events, 1);
        return;
    }
    judgement->slot = drop->slot;
    if (!judgement->verdict.is_recorded)
        drops_count(thread, drop->slot);
    if (!judgement->verdict.is_recorded && client_is_off_by_filter())
        note_first_drop(drop);
    if (!judgement->is_dropped)
        return;
    note_first_drop(drop);
    if (key != region)
        note_first_drop(drops_prepare(thread, region, region));
    if (!judgement->is_watched)
        set_gate(drop, policy);
}

struct judgement judge_call(struct thread *thread, const struct perfd_name *region,
                            const struct perfd_function *function)
{
    struct judgement judgement = {.verdict = unfiltered, .epoch = ACQUIRE(client.epoch)};
    bool was_busy;
    struct policy *policy = context_begin(thread, &was_busy);
    const bool is_judged = region && region->is_judged;
    struct ruling *ruling = policy && is_judged ? rulings_find(policy, region, function) : NULL;
    if (ruling) {
        judgement.serial = policy->serial;
        judgement.verdict = ruling->verdict;
        if (ruling->is_watched)
            judge_watched(thread, policy, ruling, &judgement);
        else if (ruling->match->rule_count)
            judgement.hit_ruling = ruling;
    }
    judgement.is_dropped = !judgement.verdict.is_recorded;
    judgement.verdict = as_switched(judgement.verdict);
    /* The hot path of a function needs its slot as soon as recording is switched off. */
    const bool needs_slot =
        judgement.verdict.is_recorded
            ? function && ruling
            : is_judged && (ruling || !names_is_function(region) || client_is_off_by_filter());
    if (needs_slot)
        note_drop(thread, policy, ruling ? ruling->key : region, region, &judgement);
    context_end(thread, was_busy);
    return judgement;
}

/* False when there is no memory. */
static bool count_hits_from_now(struct perfd_node *node, struct ruling *ruling, uint32_t serial)
{
    struct node_notes *notes = tree_notes(node, NEED_ORDINARY);
    if (notes && PEEK(notes->serial) < serial) {
        notes->ruling = ruling;
        notes->calls_before = PEEK(node->calls);
        PUBLISH(notes->serial, serial);
    }
    return notes;
}

void judge_admit(struct perfd_node *node, const struct judgement *judgement)
{
    struct node_notes *notes = judgement->instance ? tree_notes(node, NEED_ORDINARY) : NULL;
    if (notes)
        notes->instance = judgement->instance;
    const bool is_uncounted = judgement->hit_ruling &&
                              !count_hits_from_now(node, judgement->hit_ruling, judgement->serial);
    if (is_uncounted && judgement->verdict.is_recorded)
        count_hits_directly(judgement->hit_ruling);
    node->epoch = judgement->epoch | (judgement->is_watched || is_uncounted ? EPOCH_ASK : 0);
}

void judge_admit_like(struct perfd_node *node, const struct perfd_node *old)
{
    const struct node_notes *notes = ACQUIRE(old->notes);
    if (notes && PEEK(notes->serial))
        count_hits_from_now(node, notes->ruling, PEEK(notes->serial));
}

struct perfd_node *judge_follow(struct thread *thread, const struct perfd_name *region,
                                const struct judgement *judgement)
{
    /* OpenMP's constructs move between threads, where nothing could follow them. */
    if (!region || region->kind == WIRE_OPENMP ||
        (!judgement->is_watched && region->kind != WIRE_REGION))
        return NULL;
    return context_follow(thread, region, judgement->serial, judgement->instance);
}

static void leave(struct thread *thread, const struct perfd_name *region, const uint64_t *instance,
                  const struct perfd_node *node, const struct followed *followed)
{
    if (!PEEK(client.policies.current) || !region->is_judged)
        return;
    bool was_busy;
    struct policy *policy = context_begin(thread, &was_busy);
    const bool counts =
        policy && policy->has_stop && (!followed || context_holds_under(followed, policy->serial));
    const struct ruling *ruling = counts ? rulings_find(policy, region, NULL) : NULL;
    if (ruling && ruling->is_watched) {
        const struct node_notes *notes = node ? ACQUIRE(node->notes) : NULL;
        if (notes)
            instance = &notes->instance;
        act(policy, ruling, FILTER_STOP,
            instance && *instance ? *instance : PEEK(ruling->instances));
    }
    context_end(thread, was_busy);
}

void judge_leave(struct thread *thread, const struct perfd_name *region, const uint64_t *instance)
{
    leave(thread, region, instance, NULL, NULL);
}

void judge_leave_node(struct thread *thread, struct perfd_node *node)
{
    leave(thread, node->region, NULL, node, NULL);
}

void judge_leave_token(struct thread *thread, const struct perfd_node *token)
{
    struct followed *found = thread->context.followed;
    while (found && &found->token != token)
        found = found->outer;
    for (struct followed *top = NULL; found && top != found;) {
        top = thread->context.followed;
        leave(thread, top->token.region, &top->instance, NULL, top);
        thread->context.followed = top->outer;
    }
}

/* The ruling of a name whose calls are all judged alike. Sets `is_watched` if they are not. */
static struct perfd_verdict look_up(struct thread *thread, const struct perfd_name *region,
                                    bool *is_watched)
{
    bool was_busy;
    struct policy *policy = context_begin(thread, &was_busy);
    const struct ruling *ruling = policy ? rulings_find(policy, region, NULL) : NULL;
    const struct perfd_verdict verdict = ruling ? ruling->verdict : unfiltered;
    *is_watched = ruling && ruling->is_watched;
    context_end(thread, was_busy);
    return verdict;
}

struct perfd_verdict perfd_judge(const struct perfd_name *region)
{
    struct thread *thread = threads_self();
    if (!thread || !region || !PEEK(client.policies.current))
        return as_switched(unfiltered);
    bool is_watched;
    const struct perfd_verdict verdict = look_up(thread, region, &is_watched);
    if (!is_watched) /* perfd_enter will count it */
        return as_switched(verdict);
    if (thread->frames)
        frames_settle(thread);
    thread->context.pending = judge_call(thread, region, NULL);
    thread->context.pending_region = region;
    return thread->context.pending.verdict;
}

bool perfd_is_ignored(const struct perfd_name *region)
{
    struct thread *thread = threads_self();
    bool is_watched;
    if (!thread || !region || look_up(thread, region, &is_watched).is_recorded || is_watched)
        return false;
    struct drop *drop = drops_prepare(thread, region, region);
    if (!drop)
        return false;
    drops_count(thread, drop->slot); /* or its rule would seem never to have matched */
    POKE(drop->is_uncounted, true);
    note_first_drop(drop);
    return true;
}
