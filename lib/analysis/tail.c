#include "lib/analysis/tail.h"

#include "lib/analysis/core/rank_list.h"
#include "lib/base/compare.h"
#include "lib/model/process.h"
#include "lib/trace/describe.h"
#include "lib/trace/last_events.h"

struct tail {
    struct trace *trace;
    const struct tail_options *options;
    uint32_t *threads; /* each location's number in its process */
    GArray *latest;    /* struct last_event, of the rank being read */
    json_t *event_rows;
    json_t *thread_rows;
};

static const struct trace_process *process_of(const struct trace *trace, uint32_t location)
{
    return TRACE_PROCESS(trace, TRACE_LOCATION(trace, location)->process);
}

static int32_t rank_of(const struct trace *trace, uint32_t location)
{
    const int32_t rank = process_of(trace, location)->rank;
    return rank < 0 ? NO_RANK : rank;
}

static json_t *seconds(int64_t ns)
{
    return json_real((double)ns / 1e9);
}

static json_t *integer_if(bool is_known, json_int_t value)
{
    return is_known ? json_integer(value) : json_null();
}

static json_t *location_row(const struct tail *tail, uint32_t location)
{
    const struct trace_process *process = process_of(tail->trace, location);
    const bool is_thread = !TRACE_LOCATION(tail->trace, location)->is_for_values;
    return json_pack("{so so so}", "rank", integer_if(process->rank >= 0, process->rank), "pid",
                     integer_if(process->pid, process->pid), "thread",
                     integer_if(is_thread, tail->threads[location]));
}

static json_t *detail_json(const struct detail *detail)
{
    switch (detail->type) {
    case DETAIL_TEXT:
        return json_string(detail->text);
    case DETAIL_INTEGER:
        return json_integer(detail->integer);
    case DETAIL_REAL:
        return json_real(detail->real);
    default:
        return json_true();
    }
}

static json_t *event_row(const struct tail *tail, const struct last_event *last)
{
    const struct trace_event *event = &last->event;
    json_t *row = location_row(tail, last->location);
    json_object_update_new(row,
                           json_pack("{so si ss ss?}", "time_s", seconds(event->time_ns), "depth",
                                     last->depth, "event", trace_event_type_name(event->type),
                                     "name", trace_event_name(tail->trace, event)));
    if (event->type == TRACE_LEAVE)
        json_object_set_new(row, "duration_s",
                            last->duration_ns < 0 ? json_null() : seconds(last->duration_ns));
    struct details details;
    trace_event_details(tail->trace, event, &details);
    for (size_t i = 0; i < details.count; i++)
        json_object_set_new(row, details.items[i].key, detail_json(&details.items[i]));
    return row;
}

static json_t *thread_row(const struct tail *tail, uint32_t index, const struct last_events *last)
{
    const struct trace_location *location = TRACE_LOCATION(tail->trace, index);
    json_t *row = location_row(tail, index), *open = json_array();
    for (guint i = 0; i < last->open->len; i++) {
        const uint32_t region = g_array_index(last->open, uint32_t, i);
        json_array_append_new(open, json_string(TRACE_REGION(tail->trace, region)->name));
    }
    json_object_update_new(
        row, json_pack("{so ss? so so sI}", "tid", integer_if(location->tid, location->tid), "name",
                       location->name, "end_s", seconds(last->end_ns), "open", open, "lost_events",
                       (json_int_t)MIN(last->lost_events, INT64_MAX)));
    return row;
}

static int compare_times(const void *left, const void *right)
{
    const struct last_event *a = left, *b = right;
    return COMPARE(a->event.time_ns, b->event.time_ns);
}

/* The sort is stable, so events of one instant keep their order. */
static void keep_latest(struct tail *tail)
{
    g_array_sort(tail->latest, compare_times);
    if (tail->latest->len > tail->options->count)
        g_array_remove_range(tail->latest, 0, tail->latest->len - tail->options->count);
}

static bool read_location(struct tail *tail, uint32_t location, struct error *err)
{
    const bool is_thread = !TRACE_LOCATION(tail->trace, location)->is_for_values;
    if (!is_thread && !tail->options->has_counters)
        return true;
    struct last_events last;
    const bool is_read = last_events_read(&last, tail->trace, location, tail->options->count,
                                          tail->options->has_counters, err);
    g_array_append_vals(tail->latest, last.events->data, last.events->len);
    if (tail->latest->len > 2 * tail->options->count)
        keep_latest(tail);
    if (is_thread && (last.events->len || last.open->len))
        json_array_append_new(tail->thread_rows, thread_row(tail, location, &last));
    last_events_clear(&last);
    return is_read;
}

static void finish_rank(struct tail *tail)
{
    keep_latest(tail);
    for (guint i = 0; i < tail->latest->len; i++)
        json_array_append_new(tail->event_rows,
                              event_row(tail, &g_array_index(tail->latest, struct last_event, i)));
    g_array_set_size(tail->latest, 0);
}

static bool is_same_rank(const struct trace *trace, uint32_t a, uint32_t b)
{
    return rank_of(trace, a) == rank_of(trace, b) &&
           strcmp(process_of(trace, a)->step, process_of(trace, b)->step) == 0;
}

static bool read_ranks(struct tail *tail, const GArray *ranks, struct error *err)
{
    const struct trace *trace = tail->trace;
    for (uint32_t i = 0; i < trace->locations->len; i++) {
        const bool goes_on =
            i > 0 && TRACE_LOCATION(trace, i)->process == TRACE_LOCATION(trace, i - 1)->process;
        tail->threads[i] =
            goes_on ? tail->threads[i - 1] + !TRACE_LOCATION(trace, i - 1)->is_for_values : 0;
        if (i > 0 && !is_same_rank(trace, i - 1, i))
            finish_rank(tail);
        if (rank_set_has(ranks, rank_of(trace, i)) && !read_location(tail, i, err))
            return false;
    }
    finish_rank(tail);
    return true;
}

static GArray *sorted_ranks(const struct trace *trace)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (uint32_t i = 0; i < trace->locations->len; i++)
        g_array_append_vals(ranks, &(int32_t){rank_of(trace, i)}, 1);
    g_array_sort(ranks, compare_uint32);
    return ranks;
}

static json_t *finish(struct tail *tail, const GArray *traced)
{
    json_t *warnings = json_array(), *ranks = json_object();
    for (guint i = 0; i < tail->trace->warnings->len; i++)
        json_array_append_new(warnings, json_string(tail->trace->warnings->pdata[i]));
    rank_set_put(traced, ranks);
    return json_pack("{sO sO so so}", "events", tail->event_rows, "threads", tail->thread_rows,
                     "traced", ranks, "warnings", warnings);
}

json_t *tail_analyse(struct trace *trace, const struct tail_options *options, struct error *err)
{
    g_autoptr(GArray) ranks = sorted_ranks(trace);
    g_autoptr(GArray) traced = rank_set_create();
    g_autoptr(GArray) first = rank_set_create();
    bool has_any = !options->ranks || !ranks->len;
    for (guint i = 0; i < ranks->len; i++) {
        const int32_t rank = g_array_index(ranks, int32_t, i);
        rank_set_add(traced, rank);
        if (i == 0)
            rank_set_add(first, rank);
        has_any = has_any || rank_set_has(options->ranks, rank);
    }
    if (!has_any) {
        g_autofree char *asked = rank_set_phrase(options->ranks), *had = rank_set_phrase(traced);
        error_set(err, ERROR_NOT_FOUND, "the trace has no events of %s, only of %s", asked, had);
        return NULL;
    }
    g_autofree uint32_t *threads = g_new0(uint32_t, trace->locations->len);
    g_autoptr(GArray) latest = g_array_new(FALSE, FALSE, sizeof(struct last_event));
    json_auto_t *event_rows = json_array();
    json_auto_t *thread_rows = json_array();
    struct tail tail = {trace, options, threads, latest, event_rows, thread_rows};
    return read_ranks(&tail, options->ranks ? options->ranks : first, err) ? finish(&tail, traced)
                                                                           : NULL;
}
