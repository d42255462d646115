/* The filter's part of a report: which one is in force, its hits, and what it has dropped. */
#include <stdio.h>
#include <string.h>

#include "client-lib/core/client.h"
#include "client-lib/core/report.h"
#include "client-lib/core/rulings.h"

/* From the start of the process; 0 stands for never. */
static uint64_t elapsed_ns(const struct anchor *now, uint64_t ticks)
{
    const struct anchor *start = &client.identity.start;
    if (ticks <= start->ticks || now->ticks <= start->ticks)
        return ticks != 0;
    return (uint64_t)((double)(ticks - start->ticks) *
                      (double)(now->monotonic_ns - start->monotonic_ns) /
                      (double)(now->ticks - start->ticks)) +
           1;
}

static void put_first(struct wire_writer *out, const struct policies *policies)
{
    const size_t record = wire_record_begin(out, WIRE_FIRST_FILTER);
    wire_put_string(out, policies->first_path);
    wire_put_uint(out, policies->first_size);
    wire_put_bytes(out, policies->first_text, policies->first_size);
    wire_record_end(out, record);
}

static void put_state(struct report *report, struct policies *policies, const struct anchor *now)
{
    struct wire_writer *out = &report->writer;
    const struct policy *policy = PEEK(policies->current);
    const bool is_off = PEEK(client.switches) & OFF_BY_FILTER;
    const uint64_t start = policy ? PEEK(policy->first_start_ticks) : 0;
    const uint64_t stop = policy ? PEEK(policy->last_stop_ticks) : 0;
    const uint64_t off_ticks = policy_off_ticks(policies, now->ticks);
    const uint64_t digest =
        (policies->version * HASH_MULTIPLIER + policies->refused_version) * HASH_MULTIPLIER +
        2 * (start + stop + off_ticks) + is_off;
    if (!report->is_full && digest == policies->reported_digest)
        return;
    policies->reported_digest = digest;

    char why[sizeof policies->refusal.message + 32] = "";
    if (policies->refused_version)
        snprintf(why, sizeof why, "line %u: %s", policies->refusal.line, policies->refusal.message);
    const size_t record = wire_record_begin(out, WIRE_FILTER);
    wire_put_uint(out, policies->version);
    wire_put_uint(out, elapsed_ns(now, policies->since_ticks) - 1);
    wire_put_uint(out, is_off);
    wire_put_uint(out, elapsed_ns(now, start));
    wire_put_uint(out, elapsed_ns(now, stop));
    wire_put_uint(out, policies->refused_version);
    wire_put_string(out, why);
    wire_put_uint(out, off_ticks ? elapsed_ns(now, client.identity.start.ticks + off_ticks) : 0);
    wire_record_end(out, record);
}

static void count_recorded(const struct policy *policy, const struct thread *thread)
{
    const struct perfd_node *node;
    for (struct tree_walk walk = tree_walk(thread); (node = tree_next(&walk));) {
        const struct node_notes *notes = ACQUIRE(node->notes);
        if (notes && ACQUIRE(notes->serial) == policy->serial &&
            PEEK(node->calls) > notes->calls_before)
            notes->ruling->recorded_calls += PEEK(node->calls) - notes->calls_before;
    }
}

static void sum_hits(struct policy *policy)
{
    for (uint32_t i = 0; i < policy->filter->rule_count; i++)
        policy->hit_sums[i] = PEEK(policy->hits[i]);
    for (struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
        count_recorded(policy, at);
    for (struct ruling *ruling = ACQUIRE(policy->newest_ruling); ruling; ruling = ruling->older) {
        if (ruling->is_watched || !ruling->match->rule_count)
            continue;
        const uint64_t calls = ruling->recorded_calls +
                               drops_in_process(ACQUIRE(ruling->key->drop)) - ruling->drops_before;
        for (uint32_t i = 0; i < ruling->match->rule_count; i++)
            policy->hit_sums[ruling->match->rules[i]] += calls;
        ruling->recorded_calls = 0;
    }
}

static void put_hits(struct report *report, struct policy *policy)
{
    sum_hits(policy);
    for (uint32_t i = 0; i < policy->filter->rule_count; i++) {
        const uint64_t hits = policy->hit_sums[i], before = policy->reported_hits[i];
        policy->reported_hits[i] = hits;
        if (hits == (report->is_full ? 0 : before))
            continue;
        const size_t record = wire_record_begin(&report->writer, WIRE_HITS);
        wire_put_uint(&report->writer, i);
        wire_put_uint(&report->writer, hits);
        wire_record_end(&report->writer, record);
    }
}

/* Once a name has been dropped, the counts of all functions that share it are reported. */
static uint64_t first_dropped_ticks(const struct drop *drop)
{
    const struct drop *of_name = ACQUIRE(drop->region->drop);
    return PEEK(drop->first_ticks) || !of_name ? PEEK(drop->first_ticks)
                                               : PEEK(of_name->first_ticks);
}

/* The hot path of a function counts a call while recording is off, but notes no time. */
static void date_missed_calls(struct drop *drop, const struct anchor *now)
{
    const struct policies *policies = &client.policies;
    if (first_dropped_ticks(drop) || !policy_off_ticks(policies, now->ticks) ||
        !drops_in_process(drop))
        return;
    const struct policy *policy = PEEK(policies->current);
    const uint64_t stop_ticks = policy ? PEEK(policy->last_stop_ticks) : 0;
    POKE(drop->first_ticks, stop_ticks ? stop_ticks : policies->since_ticks);
}

static void put_drop(struct report *report, struct drop *drop, const struct anchor *now)
{
    date_missed_calls(drop, now);
    const uint64_t first_ticks = first_dropped_ticks(drop);
    const bool is_uncounted = first_ticks && PEEK(drop->is_uncounted);
    const uint64_t calls = first_ticks && !is_uncounted ? drops_in_process(drop) : 0;
    if (is_uncounted ? drop->reported_uncounted && !report->is_full
                     : calls == (report->is_full ? 0 : drop->reported_calls))
        return;
    drop->reported_uncounted = is_uncounted;
    drop->reported_calls = calls;
    const uint32_t name = report_name(report, drop->region);
    const size_t record = wire_record_begin(&report->writer, WIRE_FILTERED);
    wire_put_uint(&report->writer, drop->slot);
    wire_put_uint(&report->writer, name);
    wire_put_uint(&report->writer, elapsed_ns(now, first_ticks));
    wire_put_uint(&report->writer, calls);
    wire_record_end(&report->writer, record);
}

void report_put_filter(struct report *report)
{
    struct policies *policies = &client.policies;
    struct policy *policy = PEEK(policies->current);
    if (!policies->first && !policies->version && !policies->refused_version)
        return;
    const struct anchor now = clock_anchor(client.use_tsc);
    if (report->is_full && policies->first)
        put_first(&report->writer, policies);
    put_state(report, policies, &now);
    if (policy)
        put_hits(report, policy);
    for (struct drop *drop = ACQUIRE(client.drops.newest); drop; drop = drop->older)
        put_drop(report, drop, &now);
}
