#include "lib/store/tables.h"

#include "lib/model/anomalies.h"
#include "lib/model/history.h"
#include "lib/model/hosts.h"

#define NAMED(column, record, member) .name = (column), .offset = offsetof(struct record, member)
#define MEMBER(record, member) NAMED(#member, record, member)
#define NULL_FOR(value) .optional = true, .absent = (value)

static const char *state_text(int value)
{
    return value <= JOB_IMPORTED ? job_state_name((enum job_state)value) : NULL;
}

static const char *region_kind_text(int value)
{
    bool is_region = value != WIRE_TEXT && value < WIRE_KIND_COUNT;
    return is_region ? region_kind_name((enum wire_kind)value) : NULL;
}

static const char *ending_text(int value)
{
    return value < WIRE_ENDING_COUNT ? ending_name((enum wire_ending)value) : NULL;
}

static const char *halt_text(int value)
{
    return value < HALT_COUNT ? halt_name((enum halt)value) : NULL;
}

static const char *counter_kind_text(int value)
{
    return value < WIRE_COUNTER_KIND_COUNT ? counter_kind_name((enum wire_counter_kind)value)
                                           : NULL;
}

static const char *scope_text(int value)
{
    return value < WIRE_SCOPE_COUNT ? counter_scope_name((enum wire_scope)value) : NULL;
}

static const char *cause_text(int value)
{
    return value < CAUSE_COUNT ? anomaly_cause_name((enum anomaly_cause)value) : NULL;
}

static const char *operation_text(int value)
{
    return value < WIRE_OPERATION_COUNT ? operation_name((enum wire_operation)value) : NULL;
}

static const struct column job_columns[] = {
    {MEMBER(job, id), COLUMN_TEXT},
    {MEMBER(job, token), COLUMN_TEXT},
    {MEMBER(job, uid), COLUMN_UINT32},
    {MEMBER(job, host), COLUMN_TEXT},
    {MEMBER(job, command), COLUMN_TEXT},
    {MEMBER(job, directory), COLUMN_TEXT},
    {MEMBER(job, state), COLUMN_ENUM, .enum_name = state_text},
    {MEMBER(job, lacks), COLUMN_UINT32},
    {MEMBER(job, start_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(job, saved_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(job, counters_version), COLUMN_UINT32, NULL_FOR(0)},
    {MEMBER(job, counters), COLUMN_TEXT, .optional = true},
    {MEMBER(job, counter_regions), COLUMN_TEXT, .optional = true},
    {MEMBER(job, spool_events), COLUMN_INT64, .nonnegative = true},
    {MEMBER(job, spool_given_up), COLUMN_INT64, .nonnegative = true},
    {MEMBER(job, spool_bytes), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column metadatum_columns[] = {
    {MEMBER(metadatum, key), COLUMN_TEXT},
    {MEMBER(metadatum, value), COLUMN_TEXT},
    {0},
};

static const struct column job_warning_columns[] = {
    {.name = "text", .type = COLUMN_TEXT},
    {0},
};

static const struct column host_columns[] = {
    {MEMBER(host, name), COLUMN_TEXT},
    {MEMBER(host, via), COLUMN_TEXT, .optional = true},
    {MEMBER(host, lost_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {NAMED("measured_ns", host, clock.measured_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {NAMED("offset_ns", host, clock.offset_ns), COLUMN_INT64},
    {NAMED("error_ns", host, clock.error_ns), COLUMN_INT64, .nonnegative = true},
    {NAMED("drift", host, clock.drift), COLUMN_REAL},
    {NAMED("has_drift", host, clock.has_drift), COLUMN_BOOL},
    {0},
};

static const struct column passage_columns[] = {
    {MEMBER(passage, text), COLUMN_TEXT},
    {0},
};

static const struct column region_columns[] = {
    {MEMBER(region, kind), COLUMN_ENUM, .enum_name = region_kind_text},
    {MEMBER(region, name), COLUMN_TEXT},
    {0},
};

static const struct column metric_columns[] = {
    {MEMBER(metric, name), COLUMN_TEXT},
    {0},
};

static const struct column site_columns[] = {
    {MEMBER(site, module), COLUMN_TEXT},
    {MEMBER(site, build_id), COLUMN_TEXT},
    {NAMED("address", site, offset), COLUMN_INT64},
    {MEMBER(site, function), COLUMN_TEXT, .optional = true},
    {MEMBER(site, signature), COLUMN_TEXT, .optional = true},
    {MEMBER(site, file), COLUMN_TEXT, .optional = true},
    {MEMBER(site, line), COLUMN_UINT32, NULL_FOR(0)},
    {0},
};

static const struct column path_columns[] = {
    {MEMBER(path, parent), COLUMN_PATH, .optional = true},
    {MEMBER(path, region), COLUMN_REGION},
    {MEMBER(path, site), COLUMN_SITE, .optional = true},
    {0},
};

static const struct column origin_columns[] = {
    {MEMBER(origin, region), COLUMN_REGION},
    {MEMBER(origin, file), COLUMN_TEXT},
    {MEMBER(origin, line), COLUMN_UINT32, NULL_FOR(0)},
    {0},
};

static const struct column listing_columns[] = {
    {MEMBER(listing, region), COLUMN_REGION},
    {MEMBER(listing, file), COLUMN_TEXT},
    {MEMBER(listing, first_line), COLUMN_UINT32},
    {MEMBER(listing, line_count), COLUMN_UINT32},
    {MEMBER(listing, text), COLUMN_TEXT, .optional = true},
    {0},
};

static const struct column line_switch_columns[] = {
    {MEMBER(line_switch, version), COLUMN_UINT32},
    {MEMBER(line_switch, pattern), COLUMN_TEXT},
    {MEMBER(line_switch, is_on), COLUMN_BOOL},
    {MEMBER(line_switch, set_ns), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column trace_switch_columns[] = {
    {MEMBER(trace_switch, version), COLUMN_UINT32},
    {MEMBER(trace_switch, ranks), COLUMN_TEXT, .optional = true},
    {MEMBER(trace_switch, is_on), COLUMN_BOOL},
    {MEMBER(trace_switch, waits), COLUMN_BOOL},
    {MEMBER(trace_switch, keep_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(trace_switch, stop_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(trace_switch, set_ns), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column line_columns[] = {
    {MEMBER(line_total, listing), COLUMN_UINT32},
    {MEMBER(line_total, line), COLUMN_UINT32},
    {MEMBER(line_total, hits), COLUMN_INT64, .nonnegative = true},
    {MEMBER(line_total, ticks), COLUMN_INT64, .nonnegative = true},
    {MEMBER(line_total, mpi_ticks), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column filter_columns[] = {
    {MEMBER(job_filter, version), COLUMN_UINT32},
    {MEMBER(job_filter, name), COLUMN_TEXT, .optional = true},
    {MEMBER(job_filter, ranks), COLUMN_TEXT, .optional = true},
    {MEMBER(job_filter, set_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(job_filter, text), COLUMN_BYTES},
    {0},
};

static const struct column rule_columns[] = {
    {MEMBER(rule_row, line), COLUMN_UINT32},
    {MEMBER(rule_row, action), COLUMN_TEXT},
    {MEMBER(rule_row, text), COLUMN_TEXT},
    {0},
};

static const struct column term_columns[] = {
    {MEMBER(filter_term, version), COLUMN_UINT32},
    {MEMBER(filter_term, filter), COLUMN_UINT32, NULL_FOR(NO_INDEX)},
    {MEMBER(filter_term, applied_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(filter_term, is_off), COLUMN_BOOL},
    {MEMBER(filter_term, first_on_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(filter_term, last_off_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(filter_term, total_off_ns), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column hits_columns[] = {
    {MEMBER(rule_hits, rule), COLUMN_UINT32},
    {MEMBER(rule_hits, calls), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column filtered_columns[] = {
    {NAMED("id", filtered_name, index), COLUMN_UINT32},
    {MEMBER(filtered_name, region), COLUMN_REGION},
    {MEMBER(filtered_name, since_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(filtered_name, calls), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column process_columns[] = {
    {NAMED("identity", process, id), COLUMN_INT64},
    {NAMED("parent_identity", process, parent_id), COLUMN_INT64, NULL_FOR(0)},
    {MEMBER(process, is_runner), COLUMN_BOOL},
    {MEMBER(process, host), COLUMN_TEXT},
    {MEMBER(process, cpu), COLUMN_TEXT, .optional = true},
    {MEMBER(process, pid), COLUMN_INT32, .nonnegative = true},
    {MEMBER(process, birth), COLUMN_INT64, NULL_FOR(0)},
    {MEMBER(process, command), COLUMN_TEXT},
    {MEMBER(process, binding), COLUMN_TEXT, .optional = true},
    {MEMBER(process, scheduler_ids), COLUMN_TEXT, .optional = true},
    {MEMBER(process, modules), COLUMN_PASSAGE, .optional = true},
    {MEMBER(process, environment), COLUMN_PASSAGE, .optional = true},
    {MEMBER(process, step), COLUMN_TEXT},
    {MEMBER(process, rank), COLUMN_INT32, .nonnegative = true, NULL_FOR(NO_RANK)},
    {MEMBER(process, size), COLUMN_INT32, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(process, uses_mpi), COLUMN_BOOL},
    {MEMBER(process, is_thread_multiple), COLUMN_BOOL},
    {MEMBER(process, has_bystanders), COLUMN_BOOL},
    {MEMBER(process, is_parked), COLUMN_BOOL},
    {MEMBER(process, halt), COLUMN_ENUM, .enum_name = halt_text},
    {MEMBER(process, clock), COLUMN_TEXT},
    {MEMBER(process, seconds_per_tick), COLUMN_REAL, .nonnegative = true},
    {MEMBER(process, start_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(process, latest_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(process, slice_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(process, ending), COLUMN_ENUM, .enum_name = ending_text},
    {MEMBER(process, status), COLUMN_INT32},
    {MEMBER(process, sequence), COLUMN_INT64},
    {MEMBER(process, dropped_events), COLUMN_INT64},
    {MEMBER(process, first_filter), COLUMN_UINT32, NULL_FOR(NO_INDEX)},
    {MEMBER(process, refused_version), COLUMN_UINT32, NULL_FOR(0)},
    {MEMBER(process, refusal), COLUMN_TEXT, .optional = true},
    {MEMBER(process, lines_version), COLUMN_UINT32, NULL_FOR(0)},
    {MEMBER(process, measures_lines), COLUMN_BOOL},
    {MEMBER(process, counters_version), COLUMN_UINT32, NULL_FOR(0)},
    {NAMED("trace_version", process, trace.version), COLUMN_UINT32, NULL_FOR(0)},
    {NAMED("trace_is_on", process, trace.is_on), COLUMN_BOOL},
    {NAMED("trace_keep_ns", process, trace.keep_ns), COLUMN_INT64, .nonnegative = true,
     NULL_FOR(0)},
    {NAMED("trace_events", process, trace.events), COLUMN_INT64, .nonnegative = true},
    {NAMED("trace_dropped", process, trace.dropped), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column counter_columns[] = {
    {MEMBER(counter, metric), COLUMN_METRIC},
    {MEMBER(counter, kind), COLUMN_ENUM, .enum_name = counter_kind_text},
    {MEMBER(counter, value), COLUMN_REAL},
    {MEMBER(counter, samples), COLUMN_INT64},
    {MEMBER(counter, sum), COLUMN_REAL},
    {MEMBER(counter, min), COLUMN_REAL},
    {MEMBER(counter, max), COLUMN_REAL},
    {MEMBER(counter, counted_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(counter, scope), COLUMN_ENUM, .enum_name = scope_text},
    {MEMBER(counter, is_on), COLUMN_BOOL},
    {MEMBER(counter, is_estimated), COLUMN_BOOL},
    {MEMBER(counter, is_partial), COLUMN_BOOL},
    {MEMBER(counter, trouble), COLUMN_TEXT, .optional = true},
    {0},
};

static const struct column warning_columns[] = {
    {MEMBER(warning, key), COLUMN_TEXT},
    {MEMBER(warning, text), COLUMN_TEXT},
    {MEMBER(warning, count), COLUMN_INT64},
    {0},
};

static const struct column slice_columns[] = {
    {MEMBER(slice, start_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(slice, end_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(slice, changes), COLUMN_BYTES},
    {0},
};

static const struct column thread_columns[] = {
    {MEMBER(thread, tid), COLUMN_INT32},
    {MEMBER(thread, name), COLUMN_TEXT},
    {MEMBER(thread, wait_total), COLUMN_UINT32},
    {NAMED("last_node", thread, last_wait.node), COLUMN_UINT32, NULL_FOR(0)},
    {NAMED("last_total", thread, last_wait.total), COLUMN_UINT32, NULL_FOR(0)},
    {NAMED("last_operation", thread, last_wait.first.operation), COLUMN_ENUM,
     .enum_name = operation_text},
    {NAMED("last_peer", thread, last_wait.first.peer), COLUMN_INT32, NULL_FOR(WIRE_NONE)},
    {NAMED("last_tag", thread, last_wait.first.tag), COLUMN_INT32, NULL_FOR(WIRE_NONE)},
    {NAMED("last_count", thread, last_wait.first.count), COLUMN_UINT32, NULL_FOR(0)},
    {NAMED("last_comm_id", thread, last_wait.first.comm_id), COLUMN_INT64, NULL_FOR(0)},
    {NAMED("last_collective", thread, last_wait.first.collective), COLUMN_INT64, NULL_FOR(0)},
    {NAMED("last_comm_name", thread, last_wait.first.comm_name), COLUMN_TEXT, .optional = true},
    {NAMED("last_comm_members", thread, last_wait.first.comm_members), COLUMN_TEXT,
     .optional = true},
    {NAMED("last_posted_by", thread, last_wait.first.posted_by), COLUMN_TEXT, .optional = true},
    {0},
};

static const struct column node_columns[] = {
    {MEMBER(node, parent), COLUMN_UINT32, NULL_FOR(NO_INDEX)},
    {MEMBER(node, path), COLUMN_PATH},
    {MEMBER(node, calls), COLUMN_INT64},
    {MEMBER(node, timed_calls), COLUMN_INT64},
    {MEMBER(node, closed_ticks), COLUMN_INT64},
    {MEMBER(node, open_ticks), COLUMN_INT64},
    {MEMBER(node, min_ticks), COLUMN_INT64},
    {MEMBER(node, max_ticks), COLUMN_INT64},
    {MEMBER(node, flags), COLUMN_UINT32},
    {MEMBER(node, own_ticks), COLUMN_INT64},
    {0},
};

static const struct column value_columns[] = {
    {MEMBER(value, metric), COLUMN_METRIC},
    {MEMBER(value, amount), COLUMN_REAL},
    {MEMBER(value, is_counter), COLUMN_BOOL},
    {MEMBER(value, is_estimated), COLUMN_BOOL},
    {MEMBER(value, is_stated), COLUMN_BOOL},
    {MEMBER(value, inclusive), COLUMN_REAL},
    {MEMBER(value, read_ticks), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {0},
};

static const struct column pair_columns[] = {
    {MEMBER(pair, peer), COLUMN_INT32, .nonnegative = true},
    {MEMBER(pair, messages), COLUMN_INT64},
    {MEMBER(pair, bytes), COLUMN_INT64},
    {0},
};

static const struct column spot_columns[] = {
    {MEMBER(spot, node), COLUMN_UINT32},
    {MEMBER(spot, caller), COLUMN_UINT32, NULL_FOR(NO_INDEX)},
    {MEMBER(spot, site), COLUMN_SITE},
    {MEMBER(spot, samples), COLUMN_INT64, .nonnegative = true},
    {MEMBER(spot, cpu_ns), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column frame_columns[] = {
    {.name = "node", .type = COLUMN_UINT32},
    {0},
};

static const struct column wait_columns[] = {
    {MEMBER(wait, operation), COLUMN_ENUM, .enum_name = operation_text},
    {MEMBER(wait, peer), COLUMN_INT32, NULL_FOR(WIRE_NONE)},
    {MEMBER(wait, tag), COLUMN_INT32, NULL_FOR(WIRE_NONE)},
    {MEMBER(wait, count), COLUMN_UINT32, NULL_FOR(0)},
    {MEMBER(wait, comm_id), COLUMN_INT64, NULL_FOR(0)},
    {MEMBER(wait, collective), COLUMN_INT64, NULL_FOR(0)},
    {MEMBER(wait, comm_name), COLUMN_TEXT, .optional = true},
    {MEMBER(wait, comm_members), COLUMN_TEXT, .optional = true},
    {MEMBER(wait, posted_by), COLUMN_TEXT, .optional = true},
    {0},
};

static const struct column scoring_columns[] = {
    {MEMBER(anomaly_log, slice_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(anomaly_log, threshold), COLUMN_REAL, .nonnegative = true},
    {MEMBER(anomaly_log, cells), COLUMN_INT64, .nonnegative = true},
    {MEMBER(anomaly_log, judged_cells), COLUMN_INT64, .nonnegative = true},
    {MEMBER(anomaly_log, judged_slices), COLUMN_INT64, .nonnegative = true},
    {MEMBER(anomaly_log, omitted_events), COLUMN_INT64, .nonnegative = true},
    {0},
};

static const struct column scored_rank_columns[] = {
    {MEMBER(anomaly_row, rank), COLUMN_INT32, .nonnegative = true, NULL_FOR(NO_RANK)},
    {MEMBER(anomaly_row, host), COLUMN_TEXT},
    {0},
};

static const struct column anomaly_columns[] = {
    {MEMBER(anomaly, start_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(anomaly, end_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(anomaly, detected_ns), COLUMN_INT64, .nonnegative = true, NULL_FOR(0)},
    {MEMBER(anomaly, score), COLUMN_REAL},
    {MEMBER(anomaly, lost_s), COLUMN_REAL},
    {MEMBER(anomaly, usual_s), COLUMN_REAL},
    {MEMBER(anomaly, path), COLUMN_UINT32, NULL_FOR(NO_INDEX)},
    {MEMBER(anomaly, waiting), COLUMN_UINT32},
    {MEMBER(anomaly, cause), COLUMN_ENUM, .enum_name = cause_text},
    {MEMBER(anomaly, is_open), COLUMN_BOOL},
    {MEMBER(anomaly, is_lasting), COLUMN_BOOL},
    {0},
};

static const struct column anomaly_rank_columns[] = {
    {.name = "scored_rank", .type = COLUMN_UINT32},
    {0},
};

static const struct column score_column_columns[] = {
    {MEMBER(score_column, start_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(score_column, end_ns), COLUMN_INT64, .nonnegative = true},
    {MEMBER(score_column, cells), COLUMN_BYTES},
    {0},
};

/* perfctl stores names behind the daemon's back, and a row without any must not wipe them. */
static const char keep_site_names[] =
    "ON CONFLICT (id) DO UPDATE SET (module, build_id, address, function, signature, file, line) = "
    "(excluded.module, excluded.build_id, excluded.address, "
    " excluded.function, excluded.signature, excluded.file, excluded.line) "
    "WHERE coalesce(excluded.function, excluded.signature, excluded.file) IS NOT NULL OR "
    "(module, build_id, address) <> (excluded.module, excluded.build_id, excluded.address)";

#define OF_PROCESS "process = ?1"
#define OF_THREAD "process = ?1 AND thread = ?2"

/* clang-format off */
const struct table tables[TABLE_COUNT] = {
    [TABLE_JOB] = {"job", {NULL}, job_columns, .order = "id", .stale = "true"},
    [TABLE_JOB_SETTING] = {"job_setting", {"id"}, metadatum_columns,
        .order = "id", .stale = "true"},
    [TABLE_JOB_WARNING] = {"job_warning", {"id"}, job_warning_columns,
        .order = "id", .stale = "true"},
    [TABLE_HOST] = {"host", {NULL}, host_columns, .order = "name"},
    [TABLE_REGION] = {"region", {"id"}, region_columns, .order = "id"},
    [TABLE_METRIC] = {"metric", {"id"}, metric_columns, .order = "id"},
    [TABLE_SITE] = {"site", {"id"}, site_columns,
        .order = "id", .stale = "id >= ?1", .on_conflict = keep_site_names},
    [TABLE_PATH] = {"path", {"id", "depth", "outermost", "merged"}, path_columns, .order = "id"},
    [TABLE_ORIGIN] = {"origin", {"id"}, origin_columns, .order = "id"},
    [TABLE_LISTING] = {"listing", {"id"}, listing_columns, .order = "id"},
    [TABLE_PASSAGE] = {"passage", {"id"}, passage_columns, .order = "id"},
    [TABLE_LINE_SWITCH] = {"line_switch", {"id"}, line_switch_columns, .order = "id"},
    [TABLE_TRACE_SWITCH] = {"trace_switch", {"id"}, trace_switch_columns, .order = "id"},
    [TABLE_FILTER] = {"job_filter", {"id"}, filter_columns, .order = "id"},
    [TABLE_FILTER_RULE] = {"filter_rule", {"filter", "id"}, rule_columns, .order = "filter, id"},
    [TABLE_PROCESS] = {"process", {"id", "has_events"}, process_columns, .order = "id"},
    [TABLE_FILTER_TERM] = {"filter_term", {"process", "id"}, term_columns,
        .order = "process, id", .stale = OF_PROCESS},
    [TABLE_HITS] = {"rule_hit", {"process"}, hits_columns,
        .order = "process, rule", .stale = OF_PROCESS},
    [TABLE_FILTERED] = {"filtered_name", {"process"}, filtered_columns, .order = "process, id"},
    [TABLE_LINE] = {"line_total", {"process"}, line_columns, .order = "process, listing, line"},
    [TABLE_COUNTER] = {"process_counter", {"process", "id"}, counter_columns,
        .order = "process, id", .stale = OF_PROCESS},
    [TABLE_METADATUM] = {"process_metadatum", {"process", "id"}, metadatum_columns,
        .order = "process, id", .stale = OF_PROCESS},
    [TABLE_WARNING] = {"process_warning", {"process", "id"}, warning_columns,
        .order = "process, id", .stale = OF_PROCESS},
    [TABLE_SLICE] = {"slice", {"process"}, slice_columns,
        .order = "process, start_ns, rowid", .stale = OF_PROCESS " AND start_ns BETWEEN ?2 AND ?3"},
    [TABLE_THREAD] = {"thread", {"process", "id"}, thread_columns, .order = "process, id"},
    [TABLE_NODE] = {"node", {"process", "thread", "id", "exclusive_ticks", "child_estimated"},
        node_columns, .order = "process, thread, id"},
    [TABLE_VALUE] = {"node_value", {"process", "thread", "id", "node"}, value_columns,
        .order = "process, thread, id"},
    [TABLE_PAIR] = {"thread_pair", {"process", "thread"}, pair_columns,
        .order = "process, thread, peer"},
    [TABLE_SPOT] = {"spot", {"process", "thread", "id"}, spot_columns,
        .order = "process, thread, id"},
    [TABLE_FRAME] = {"thread_frame", {"process", "thread", "depth"}, frame_columns,
        .order = "process, thread, depth", .stale = OF_THREAD},
    [TABLE_WAIT] = {"thread_wait", {"process", "thread", "id"}, wait_columns,
        .order = "process, thread, id", .stale = OF_THREAD},
    [TABLE_SCORING] = {"scoring", {"id"}, scoring_columns, .order = "id"},
    [TABLE_SCORED_RANK] = {"scored_rank", {"id"}, scored_rank_columns, .order = "id"},
    [TABLE_ANOMALY] = {"anomaly", {"id"}, anomaly_columns, .order = "id", .stale = "id >= ?1"},
    [TABLE_ANOMALY_RANK] = {"anomaly_rank", {"anomaly", "id"}, anomaly_rank_columns,
        .order = "anomaly, id", .stale = "anomaly BETWEEN ?1 AND ?2"},
    [TABLE_SCORE_COLUMN] = {"score_column", {NULL}, score_column_columns,
        .order = "start_ns", .stale = "start_ns >= ?1 AND start_ns < ?2"},
};
/* clang-format on */

int table_key_count(const struct table *table)
{
    int count = 0;
    while (table->keys[count])
        count++;
    return count;
}

char *table_column_list(const struct table *table)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *key = table->keys; *key; key++)
        g_strv_builder_add(builder, *key);
    for (const struct column *column = table->columns; column->name; column++)
        g_strv_builder_add(builder, column->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return g_strjoinv(", ", names);
}
