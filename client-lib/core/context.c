#include "client-lib/core/context.h"

#include <stdalign.h>

#include "client-lib/common/nap.h"
#include "client-lib/core/client.h"
#include "client-lib/core/skips.h"

#define NESTED_TEAMS_MAX 16
#define CENSUS_PAUSE_NS 100000
#define CENSUS_PAUSES 2000

/* Goes through the enclosing calls from the inside out. */
struct outward {
    struct thread *thread;
    uint32_t serial;
    struct perfd_node *node;
    uint32_t skip_count;
    struct followed *followed;
    uint32_t crossings; /* how often it may still go on in the thread that this one works for */
    /* The call that was found, if any. Where there is no room for its instance, that is NULL. */
    const struct perfd_name *region;
    uint64_t *instance;
    struct perfd_node *found_node;
};

static struct outward outward_from(struct thread *thread, const struct policy *policy)
{
    return (struct outward){thread, policy->serial, PEEK(thread->current), thread->skip_count,
                            .followed = thread->context.followed};
}

/* Whether the call that was followed began inside the walk's node and skipped regions. */
static bool is_next(const struct outward *walk, const struct followed *followed, bool has_skip)
{
    /* A child is younger than its parent, so along the open path the indexes grow. */
    return followed && followed->place->index >= walk->node->index &&
           (!has_skip || followed->skip_count >= walk->skip_count);
}

static void cross(struct outward *walk)
{
    const struct perfd_surroundings *joined = &walk->thread->context.joined;
    *walk =
        (struct outward){joined->thread,     walk->serial,     joined->place,
                         joined->skip_count, joined->followed, .crossings = walk->crossings - 1};
}

static bool step_outward(struct outward *walk)
{
    while (walk->followed && !context_holds_under(walk->followed, walk->serial))
        walk->followed = walk->followed->outer;
    struct followed *followed = walk->followed;
    struct perfd_node *node = walk->node;
    struct skip *skip = walk->skip_count ? &walk->thread->skips[walk->skip_count - 1] : NULL;
    if (skip && skip->node != node)
        skip = NULL;
    walk->found_node = NULL;
    walk->region = NULL;
    if (is_next(walk, followed, skip)) {
        walk->region = followed->token.region;
        walk->instance = &followed->instance;
        walk->followed = followed->outer;
    } else if (skip) {
        walk->region = skip->region;
        walk->instance = &skip->instance;
        walk->skip_count--;
    } else if (walk->crossings && node == walk->thread->context.joined_at) {
        cross(walk);
    } else if (node->parent) {
        struct node_notes *notes = ACQUIRE(node->notes);
        walk->region = node->region;
        walk->instance = notes ? &notes->instance : NULL;
        walk->found_node = node;
        walk->node = node->parent;
    } else {
        return false;
    }
    return true;
}

static struct ruling *watched(struct policy *policy, const struct perfd_name *region)
{
    struct ruling *ruling = region && region->is_judged ? rulings_find(policy, region, NULL) : NULL;
    return ruling && ruling->is_watched ? ruling : NULL;
}

static void add_earlier(struct policy *policy, const struct perfd_name *region, uint64_t entries)
{
    struct ruling *ruling = entries ? watched(policy, region) : NULL;
    if (ruling) {
        atomic_fetch_add(&ruling->earlier_instances, entries);
        atomic_fetch_add(&ruling->instances, entries);
    }
}

static void count_earlier_entries(struct policy *policy, const struct thread *thread)
{
    const struct perfd_node *node;
    for (struct tree_walk walk = tree_walk(thread); (node = tree_next(&walk));)
        add_earlier(policy, node->region, PEEK(node->calls));
    for (const struct drop *drop = ACQUIRE(client.drops.newest); drop; drop = drop->older)
        if (!names_is_function(drop->region))
            add_earlier(policy, drop->region, drops_in_thread(drop, thread));
}

/* Whoever comes first counts for all threads, which may have ended or be asleep. The others wait,
 * or their calls would get too low a number and then be counted again. The wait is bounded, since
 * a signal handler may hold up the one that counts. */
static void take_census(struct policy *policy)
{
    enum census due = CENSUS_DUE;
    if (atomic_compare_exchange_strong(&policy->census, &due, CENSUS_RUNNING)) {
        for (struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
            count_earlier_entries(policy, at);
    } else {
        for (int i = 0; i < CENSUS_PAUSES && atomic_load(&policy->census) != CENSUS_DONE; i++)
            nap(CENSUS_PAUSE_NS);
    }
    atomic_store(&policy->census, CENSUS_DONE);
}

/* Nothing was noted at their entries, so they are taken for the latest of their names at the
 * policy's arrival. What a worker was moved into since then keeps having no number. */
static void number_open_calls(struct thread *thread, struct policy *policy)
{
    struct {
        const struct ruling *ruling;
        uint64_t inner_calls;
    } seen[16] = {{0}};
    for (struct outward walk = outward_from(thread, policy); step_outward(&walk);) {
        const struct ruling *ruling = watched(policy, walk.region);
        struct node_notes *notes =
            ruling && walk.found_node ? tree_notes(walk.found_node, NEED_ORDINARY) : NULL;
        uint64_t *instance = notes ? &notes->instance : walk.instance;
        if (!ruling || !instance)
            continue;
        if (walk.found_node && PEEK(walk.found_node->entered_ticks) >= policy->since_ticks) {
            *instance = 0;
            continue;
        }
        size_t i = 0;
        while (i + 1 < sizeof seen / sizeof *seen && seen[i].ruling && seen[i].ruling != ruling)
            i++;
        const uint64_t inner = seen[i].ruling == ruling ? seen[i].inner_calls : 0;
        const uint64_t latest = PEEK(ruling->earlier_instances);
        *instance = latest > inner ? latest - inner : 1;
        seen[i].ruling = ruling;
        seen[i].inner_calls = inner + 1;
    }
}

static __attribute__((noinline)) struct policy *take_up(struct thread *thread, bool was_busy)
{
    struct thread_context *context = &thread->context;
    struct policy *old = PEEK(context->policy);
    if (old && was_busy) /* this is a signal handler, and what it interrupted still uses that */
        atomic_store(&old->is_kept, true);
    struct policy *policy = policy_hold(thread);
    context->step_count = 0;
    if (policy && policy->filter->history_length && !context->steps)
        context->steps =
            client_take(FILTER_SEQUENCE_MAX * sizeof(void *), alignof(void *), NEED_ESSENTIAL);
    if (policy && policy->numbers_instances) {
        take_census(policy);
        /* A forked child's open calls have their parent's numbers. */
        if (PEEK(thread->root->entered_ticks) < policy->since_ticks)
            number_open_calls(thread, policy);
    }
    return policy;
}

struct policy *context_begin(struct thread *thread, bool *was_busy)
{
    drops_settle();
    *was_busy = thread->context.is_busy;
    thread->context.is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    struct policy *policy = PEEK(thread->context.policy);
    return policy == ACQUIRE(client.policies.current) ? policy : take_up(thread, *was_busy);
}

static bool is_enclosed(struct thread *thread, struct policy *policy,
                        const struct filter_rule *rule)
{
    uint32_t left = rule->enclosure_count;
    struct outward walk = outward_from(thread, policy);
    for (walk.crossings = NESTED_TEAMS_MAX; left && step_outward(&walk);) {
        const struct filter_enclosure *clause = &rule->enclosures[left - 1];
        const struct ruling *ruling = watched(policy, walk.region);
        if (!ruling || !rulings_is_context(ruling, clause->context))
            continue;
        /* A worker that was moved into a region has no number for it: it is in the latest. */
        const uint64_t instance =
            walk.instance && *walk.instance ? *walk.instance : PEEK(ruling->instances);
        left -=
            filter_range_is_all(clause->instances) || filter_range_has(clause->instances, instance);
    }
    return !left;
}

static bool follows_sequence(const struct thread_context *context, const struct filter_rule *rule)
{
    if (context->step_count < rule->sequence_length)
        return false;
    const uint64_t first = context->step_count - rule->sequence_length;
    for (uint32_t i = 0; i < rule->sequence_length; i++)
        if (!rulings_is_context(context->steps[(first + i) % FILTER_SEQUENCE_MAX],
                                rule->sequence[i]))
            return false;
    return true;
}

bool context_fits(struct thread *thread, struct policy *policy, const struct filter_rule *rule)
{
    return follows_sequence(&thread->context, rule) && is_enclosed(thread, policy, rule);
}

void context_add_step(struct thread *thread, const struct policy *policy,
                      const struct ruling *ruling)
{
    struct thread_context *context = &thread->context;
    if (!context->steps || PEEK(context->policy) != policy)
        return;
    context->steps[context->step_count % FILTER_SEQUENCE_MAX] = ruling;
    atomic_signal_fence(memory_order_seq_cst);
    context->step_count++;
}

struct perfd_node *context_follow(struct thread *thread, const struct perfd_name *region,
                                  uint32_t serial, uint64_t instance)
{
    struct thread_context *context = &thread->context;
    struct followed **link = context->followed ? &context->followed->inner : &context->outermost;
    if (!*link && !PEEK(client.arena.only_reserve_left))
        *link = client_take(sizeof **link, alignof(struct followed), NEED_ORDINARY);
    struct followed *followed = *link;
    if (!followed)
        return NULL;
    followed->token.region = region;
    followed->token.index = FOLLOWED_INDEX;
    followed->outer = context->followed;
    followed->place = PEEK(thread->current);
    followed->skip_count = thread->skip_count;
    followed->serial = serial;
    followed->instance = instance;
    atomic_signal_fence(memory_order_seq_cst);
    context->followed = followed;
    return &followed->token;
}

struct perfd_surroundings perfd_surroundings(void)
{
    struct thread *thread = threads_self();
    if (!thread)
        return (struct perfd_surroundings){0};
    drops_settle();
    return (struct perfd_surroundings){thread, PEEK(thread->current), thread->context.followed,
                                       thread->skip_count};
}

void perfd_join(const struct perfd_surroundings *surroundings)
{
    perfd_move(surroundings->place);
    struct thread *thread = this_thread;
    if (!thread)
        return;
    thread->context.joined_at = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    thread->context.joined = *surroundings;
    atomic_signal_fence(memory_order_seq_cst);
    thread->context.joined_at = surroundings->thread ? PEEK(thread->current) : NULL;
}

void context_forget(struct thread *thread)
{
    thread->context.followed = NULL;
    thread->context.joined_at = NULL;
    thread->context.is_busy = false;
    atomic_store(&thread->context.policy, NULL);
}
