#include "lib/waits/waits.h"

#include <inttypes.h>

#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/model/rank_set.h"
#include "lib/trace/steps.h"
#include "lib/waits/ranking.h"
#include "lib/waits/replay.h"

static void release_json(void *value)
{
    json_decref(value);
}

static void roll_init(struct roll *roll, struct trace *trace)
{
    guint count = trace->processes->len;
    *roll = (struct roll){trace_number_steps(trace), g_new(int32_t, count), g_new(bool, count),
                          NO_LIMIT, g_hash_table_new_full(NULL, NULL, NULL, release_json)};
    bool has_ranks = false;
    for (guint i = 0; i < count; i++)
        has_ranks |= TRACE_PROCESS(trace, i)->rank >= 0;
    for (guint i = 0; i < count; i++)
        roll->ranks[i] = has_ranks ? MAX(TRACE_PROCESS(trace, i)->rank, NO_RANK) : 0;
}

static void roll_clear(struct roll *roll)
{
    g_free(roll->steps);
    g_free(roll->ranks);
    g_free(roll->is_selected);
    g_hash_table_unref(roll->paths);
}

static bool select_step(struct roll *roll, guint count, const char *text, struct error *err)
{
    guint steps = 0;
    for (guint i = 0; i < count; i++)
        steps = MAX(steps, roll->steps[i] + 1);
    guint64 step;
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &step, NULL) || step >= steps)
        return error_set(err, ERROR_INVALID,
                         "the trace has no step \"%.40s\": it has %u, counted from 0", text, steps);
    for (guint i = 0; i < count; i++)
        if (roll->steps[i] != step)
            roll->steps[i] = TRACE_NONE;
    return true;
}

static bool select_ranks(struct roll *roll, guint count, const char *text, struct error *err)
{
    g_autoptr(GArray) wanted = text ? rank_set_read(text, err) : NULL;
    if (text && !wanted)
        return false;
    bool has_any = false;
    for (guint i = 0; i < count; i++) {
        roll->is_selected[i] =
            roll->steps[i] != TRACE_NONE && (!wanted || rank_set_has(wanted, roll->ranks[i]));
        has_any |= roll->is_selected[i];
    }
    return has_any || !text || error_set(err, ERROR_INVALID, "the trace has no rank %.40s", text);
}

static bool apply_options(struct roll *roll, guint count, const json_t *options, struct error *err)
{
    g_autofree char *step = NULL;
    g_autofree char *ranks = NULL;
    if (!option_word(options, "step", &step, err) || !option_word(options, "rank", &ranks, err) ||
        !option_limit(options, "top", &roll->top, err))
        return false;
    roll->top = MIN(roll->top, RESULT_ROWS_MAX);
    return (!step || select_step(roll, count, step, err)) && select_ranks(roll, count, ranks, err);
}

struct account {
    int64_t waited_ns;
    int64_t caused_ns; /* to the selected processes */
    int64_t critical_ns;
};

struct totals {
    struct account *accounts; /* by process */
    int64_t by_kind_ns[PATTERN_BARRIER + 1];
    int64_t waited_ns;
    int64_t critical_ns;
    int64_t traced_ns;
};

static void add_charges(struct totals *totals, const struct roll *roll, GHashTable *charges)
{
    GHashTableIter at;
    g_hash_table_iter_init(&at, charges);
    for (void *key; g_hash_table_iter_next(&at, &key, NULL);) {
        const struct charge *charge = key;
        if (charge->pattern == PATTERN_NONE) {
            totals->accounts[charge->process].critical_ns += charge->ns;
            totals->critical_ns += charge->ns;
            continue;
        }
        totals->accounts[charge->process].waited_ns += charge->ns;
        if (roll->is_selected[charge->process]) {
            totals->accounts[charge->cause].caused_ns += charge->ns;
            totals->by_kind_ns[pattern_family(charge->pattern)] += charge->ns;
            totals->waited_ns += charge->ns;
        }
    }
}

static void put_ranks(const struct roll *roll, const struct findings *findings, guint count,
                      struct totals *totals, json_t *result)
{
    g_autoptr(GHashTable) selected = g_hash_table_new(NULL, NULL);
    json_t *rows = put_array(result, "ranks");
    for (guint i = 0; i < count; i++) {
        if (findings->traced_ns[i] < 0)
            continue;
        json_t *row = add_object(rows);
        put_rank(row, "rank", roll->ranks[i]);
        put_count(row, "step", roll->steps[i]);
        put_real(row, "traced_s", seconds_of(findings->traced_ns[i]));
        put_real(row, "waited_s", seconds_of(totals->accounts[i].waited_ns));
        put_real(row, "caused_s", seconds_of(totals->accounts[i].caused_ns));
        put_real(row, "critical_s", seconds_of(totals->accounts[i].critical_ns));
        totals->traced_ns += roll->is_selected[i] ? findings->traced_ns[i] : 0;
        if (roll->is_selected[i] && roll->ranks[i] != NO_RANK)
            g_hash_table_add(selected, GINT_TO_POINTER(roll->ranks[i]));
    }
    put_count(result, "selected_ranks", g_hash_table_size(selected));
}

static void put_matching(const struct findings *findings, json_t *result)
{
    json_t *unmatched = json_object();
    put_count(result, "messages", findings->messages);
    put_count(result, "collectives", findings->collectives);
    put_count(unmatched, "sends", findings->lone_sends);
    put_count(unmatched, "receives", findings->lone_receives);
    put_count(unmatched, "collective_calls", findings->lone_collective_calls);
    put_count(unmatched, "completions", findings->lone_completions);
    put(result, "unmatched", unmatched);
}

static void put_findings(const struct roll *roll, const struct findings *findings, guint count,
                         json_t *result)
{
    struct totals totals = {.accounts = g_new0(struct account, count)};
    add_charges(&totals, roll, findings->waits);
    add_charges(&totals, roll, findings->critical);
    put_ranks(roll, findings, count, &totals, result);
    put_real(result, "traced_s", seconds_of(totals.traced_ns));
    put_real(result, "waited_s", seconds_of(totals.waited_ns));
    json_t *kinds = json_object();
    for (enum pattern kind = 0; kind <= PATTERN_BARRIER; kind++)
        put_real(kinds, pattern_kind(kind), seconds_of(totals.by_kind_ns[kind]));
    put(result, "by_kind", kinds);
    put_matching(findings, result);
    ranking_put(roll, findings->waits, totals.traced_ns, "waits", result);
    json_t *critical = json_object();
    put_real(critical, "seconds", seconds_of(totals.critical_ns));
    ranking_put(roll, findings->critical, totals.critical_ns, "paths", critical);
    put(result, "critical_path", critical);
    g_free(totals.accounts);
}

static void warn(struct trace *trace, const struct findings *findings)
{
    if (findings->lost_events)
        trace_warn(trace,
                   "the trace has gaps (%" PRIu64 " events); their time is in none of the figures",
                   findings->lost_events);
    if (findings->early_ends)
        trace_warn(trace,
                   "the ranks' clocks disagree: calls ended before what they needed had begun "
                   "(%" PRIu64 " times), so waits and the critical path are inexact",
                   findings->early_ends);
    if (findings->overtaken)
        trace_warn(trace,
                   "requests that stayed open very long (%" PRIu64 ") were matched in the order "
                   "of their completion, which is wrong if later ones had the same peer and tag",
                   findings->overtaken);
}

bool waits_analyse(struct trace *trace, const json_t *options, struct progress *progress,
                   json_t *result, struct error *err)
{
    guint count = trace->processes->len;
    struct roll roll;
    struct findings findings;
    roll_init(&roll, trace);
    findings_init(&findings, count);
    bool is_done = apply_options(&roll, count, options, err) &&
                   replay(trace, roll.steps, &findings, progress, err);
    if (is_done) {
        put_findings(&roll, &findings, count, result);
        warn(trace, &findings);
    }
    findings_clear(&findings);
    roll_clear(&roll);
    return is_done;
}
