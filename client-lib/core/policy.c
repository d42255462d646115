#include "client-lib/core/policy.h"

#include <stdio.h>

#include "client-lib/core/client.h"
#include "client-lib/core/first_filter.h"
#include "client-lib/core/rulings.h"

static bool asks_for_instances(const struct filter_rule *rule)
{
    bool asks = (rule->action == FILTER_START || rule->action == FILTER_STOP) &&
                !filter_range_is_all(rule->calls);
    for (uint32_t i = 0; i < rule->enclosure_count; i++)
        asks |= !filter_range_is_all(rule->enclosures[i].instances);
    return asks;
}

static struct policy *create(const char *text, size_t size, const struct filter_options *options,
                             struct filter_error *error)
{
    struct filter *filter = filter_parse(text, size, options, error);
    if (!filter)
        return NULL;
    const size_t count = filter->rule_count;
    struct policy *policy = filter_take(filter, sizeof *policy + 3 * count * sizeof(uint64_t));
    if (!policy) {
        *error = (struct filter_error){.message = "there is no memory for it"};
        filter_destroy(filter);
        return NULL;
    }
    policy->filter = filter;
    policy->hits = (void *)(policy + 1);
    policy->hit_sums = (uint64_t *)(policy + 1) + count;
    policy->reported_hits = policy->hit_sums + count;
    for (const struct filter_rule *rule = filter->rules; rule < filter->rules + count; rule++) {
        policy->numbers_instances |= asks_for_instances(rule);
        policy->has_stop |= rule->action == FILTER_STOP;
        policy->has_file_rule |= rule->field == FILTER_FILE;
    }
    return policy;
}

/* What is left of the process's time without `part_ticks`; at least 1. */
static uint64_t rest_ticks(uint64_t now_ticks, uint64_t part_ticks)
{
    const uint64_t taken_ticks = client.identity.start.ticks + part_ticks;
    return now_ticks > taken_ticks ? now_ticks - taken_ticks : 1;
}

uint64_t policy_off_ticks(const struct policies *policies, uint64_t now_ticks)
{
    const uint64_t word = atomic_load(&policies->off_clock);
    return word % 2 ? rest_ticks(now_ticks, word / 2) : word / 2;
}

/* After each change of the switch. Whoever comes last leaves the two in agreement. */
static void follow_switch(struct policies *policies)
{
    for (;;) {
        uint64_t word = atomic_load(&policies->off_clock);
        const bool is_off = atomic_load(&client.switches) & OFF_BY_FILTER;
        if (word % 2 == is_off)
            return;
        atomic_compare_exchange_weak(&policies->off_clock, &word,
                                     2 * rest_ticks(client_ticks(), word / 2) + is_off);
    }
}

/* Returns the new serial number. */
static uint32_t reset_switch(bool is_off)
{
    uint32_t before = atomic_load(&client.switches), after;
    do
        after = ((before & ~OFF_BY_FILTER) + SWITCHES_SERIAL_UNIT) | (is_off ? OFF_BY_FILTER : 0);
    while (!atomic_compare_exchange_weak(&client.switches, &before, after));
    return after / SWITCHES_SERIAL_UNIT;
}

static void install(struct policies *policies, struct policy *policy)
{
    const uint32_t serial = reset_switch(policy && policy->filter->has_start);
    follow_switch(policies);
    if (policy)
        policy->serial = serial;
    atomic_store(&policies->needs_files, policy && policy->has_file_rule);
    struct policy *old = atomic_exchange(&policies->current, policy);
    client_next_epoch();
    drops_clear_gates(&client.drops);
    if (old) {
        old->next_retired = policies->retired;
        policies->retired = old;
    }
}

void policy_read_first(struct policies *policies)
{
    struct first_filter first;
    struct filter_error error;
    policies->since_ticks = client.identity.start.ticks;
    if (!first_filter_read(&first))
        return;
    const struct filter_options options = {.is_live = first.is_default};
    struct policy *policy = create(first.text, first.size, &options, &error);
    if (!policy) {
        perfd_warn("PERFD_FILTER", "the filter was ignored: %.150s:%u:%u: %s", first.path,
                   error.line, error.column, error.message);
        return;
    }
    POKE(policy->is_kept, true);
    POKE(policy->census, CENSUS_DONE);
    policies->first = policy->filter;
    policies->first_path = first.path;
    policies->first_text = first.text;
    policies->first_size = first.size;
    POKE(policies->off_clock, policy->filter->has_start); /* off from the very start */
    install(policies, policy);
}

void policy_replace(struct policies *policies, uint64_t version, const char *text, size_t size)
{
    struct filter_options options = {.is_live = true, .is_called_off = reporter_is_awaited};
    if (policies->first) {
        options.tools = policies->first->tools;
        options.tool_count = policies->first->tool_count;
    }
    struct filter_error error;
    struct policy *policy = size ? create(text, size, &options, &error) : NULL;
    if (size && !policy && reporter_is_awaited())
        return;
    if (size && !policy) {
        policies->refusal = error;
        policies->refused_version = version;
        return;
    }
    policies->since_ticks = client_ticks();
    if (policy)
        policy->since_ticks = policies->since_ticks;
    install(policies, policy);
    policies->version = version;
}

static bool is_held(const struct policy *policy)
{
    for (struct thread *at = atomic_load(&client.threads.first); at; at = atomic_load(&at->next))
        if (atomic_load(&at->context.policy) == policy)
            return true;
    return atomic_load(&policy->is_kept);
}

void policy_collect(struct policies *policies)
{
    for (struct policy **link = &policies->retired, *policy; (policy = *link);) {
        if (is_held(policy)) {
            link = &policy->next_retired;
        } else {
            *link = policy->next_retired;
            filter_destroy(policy->filter);
        }
    }
}

/* The child goes on with its parent's numbers of calls and instances, but has its own hits. */
void policy_after_fork(struct policies *policies)
{
    struct policy *policy = PEEK(policies->current);
    policies->retired = NULL; /* the fork may have caught the reporter changing the list */
    policies->since_ticks = client.identity.start.ticks;
    policies->reported_digest = 0;
    POKE(policies->off_clock, client_is_off_by_filter());
    if (!policy)
        return;
    if (PEEK(policy->census) == CENSUS_RUNNING) /* in a thread that the child lacks */
        POKE(policy->census, CENSUS_DONE);
    for (uint32_t i = 0; i < policy->filter->rule_count; i++)
        if (PEEK(policy->hits[i]))
            POKE(policy->hits[i], 0);
    for (struct ruling *ruling = PEEK(policy->newest_ruling); ruling; ruling = ruling->older)
        ruling->drops_before = 0;
    const bool has_started = PEEK(policy->first_start_ticks) || !policy->filter->has_start;
    const bool is_on = !(PEEK(client.switches) & OFF_BY_FILTER);
    POKE(policy->first_start_ticks, policy->filter->has_start && is_on ? policies->since_ticks : 0);
    POKE(policy->last_stop_ticks, has_started && !is_on ? policies->since_ticks : 0);
}

void policy_switch(struct policy *policy, bool is_on)
{
    uint32_t before = atomic_load(&client.switches);
    do {
        if (before / SWITCHES_SERIAL_UNIT != policy->serial || is_on == !(before & OFF_BY_FILTER))
            return;
    } while (!atomic_compare_exchange_weak(&client.switches, &before, before ^ OFF_BY_FILTER));
    follow_switch(&client.policies);
    if (!is_on)
        POKE(policy->last_stop_ticks, client_ticks());
    else if (!PEEK(policy->first_start_ticks))
        POKE(policy->first_start_ticks, client_ticks());
}

struct policy *policy_hold(struct thread *thread)
{
    struct policy *held = PEEK(thread->context.policy);
    for (struct policy *policy; (policy = atomic_load(&client.policies.current)) != held;)
        atomic_store(&thread->context.policy, held = policy);
    return held;
}

const char *perfd_tool_path(uint32_t index)
{
    client_init();
    const struct filter *filter = client.policies.first;
    return filter && index < filter->tool_count ? filter->tools[index].path : NULL;
}

bool perfd_filter_needs_files(void)
{
    return atomic_load(&client.policies.needs_files);
}

int perfd_recording(int on)
{
    const uint32_t before = on ? atomic_fetch_and(&client.switches, ~(uint32_t)OFF_BY_PROGRAM)
                               : atomic_fetch_or(&client.switches, OFF_BY_PROGRAM);
    return !(before & OFF_BY_PROGRAM);
}
