#include "lib/timeline/index.h"

#include "lib/analysis/result.h"
#include "lib/base/text.h"
#include "lib/timeline/arrows.h"

#define EVENTS_MAX 200000000

struct indexing {
    struct trace_index *index;
    struct trace *trace;
    struct arrow_ends *ends;
    GArray *stack; /* uint32_t: doings */
};

static void turn(struct indexing *self, struct index_row *row, int64_t time_ns)
{
    const GArray *stack = self->stack;
    const uint32_t doing =
        stack->len ? g_array_index(stack, uint32_t, stack->len - 1) : DOING_UNKNOWN;
    g_array_append_val(row->times_ns, time_ns);
    g_array_append_val(row->doings, doing);
    self->index->first_ns = MIN(self->index->first_ns, time_ns);
    self->index->last_ns = MAX(self->index->last_ns, time_ns);
}

static void take(struct indexing *self, uint32_t location, struct index_row *row,
                 const struct trace_event *event)
{
    if (event->type == TRACE_SEND || event->type == TRACE_RECEIVE) {
        arrow_ends_add(self->ends, location, self->index->rows->len - 1, event);
    } else if (event->type == TRACE_ON || event->type == TRACE_ENTER) {
        const uint32_t doing =
            event->type == TRACE_ON ? DOING_ROOT : DOING_REGION + event->call.region;
        g_array_append_val(self->stack, doing);
        turn(self, row, event->time_ns);
    } else if ((event->type == TRACE_OFF || event->type == TRACE_LEAVE) && self->stack->len) {
        self->index->lost_events += event->type == TRACE_OFF ? event->lost_events : 0;
        g_array_set_size(self->stack, event->type == TRACE_OFF ? 0 : self->stack->len - 1);
        turn(self, row, event->time_ns);
    }
}

static char *label_of(const struct trace *trace, uint32_t location, unsigned thread)
{
    const struct trace_process *process =
        TRACE_PROCESS(trace, TRACE_LOCATION(trace, location)->process);
    g_autofree char *whose = process->rank >= 0 && process->parent == TRACE_NONE
                                 ? g_strdup_printf("rank %d", process->rank)
                                 : g_strdup_printf("pid %d", process->pid);
    return thread ? g_strdup_printf("%s.%u", whose, thread) : g_strdup(whose);
}

static bool refuse(struct error *err)
{
    return error_set(err, ERROR_LIMIT,
                     "the timeline holds %d million events, and this trace has more; trace a "
                     "part of the run with perfctl trace start --for, or use a filter",
                     EVENTS_MAX / 1000000);
}

static bool add_row(struct indexing *self, uint32_t location, unsigned thread, struct error *err)
{
    struct trace_cursor *cursor = self->trace->open(self->trace, location, err);
    if (!cursor)
        return false;
    struct index_row row = {label_of(self->trace, location, thread),
                            g_array_new(FALSE, FALSE, sizeof(int64_t)),
                            g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_array_append_val(self->index->rows, row);
    g_array_set_size(self->stack, 0);
    struct trace_event event;
    enum trace_read read;
    while ((read = cursor->next(cursor, &event, err)) == TRACE_GOT_ONE &&
           ++self->index->events <= EVENTS_MAX)
        take(self, location, &row, &event);
    cursor->close(cursor);
    return read == TRACE_GOT_ONE ? refuse(err) : read == TRACE_ENDED;
}

static bool add_rows(struct indexing *self, struct error *err)
{
    const struct trace *trace = self->trace;
    g_autofree unsigned *threads = g_new0(unsigned, trace->processes->len);
    uint64_t expected = 0;
    for (guint i = 0; i < trace->locations->len; i++)
        expected += TRACE_LOCATION(trace, i)->events;
    if (expected > EVENTS_MAX)
        return refuse(err);
    for (guint i = 0; i < trace->locations->len; i++) {
        const struct trace_location *location = TRACE_LOCATION(trace, i);
        if (!location->is_for_values && !add_row(self, i, threads[location->process]++, err))
            return false;
    }
    return true;
}

static void copy_texts(struct trace_index *index, const struct trace *trace)
{
    index->names = json_pack("[n{ssss}]", "name", WIRE_ROOT_NAME, "kind", "root");
    for (guint i = 0; i < trace->regions->len; i++) {
        json_t *name = add_object(index->names);
        put(name, "name", text_json(TRACE_REGION(trace, i)->name));
        put_text(name, "kind", region_kind_name(TRACE_REGION(trace, i)->kind));
    }
    index->warnings = json_array();
    for (guint i = 0; i < trace->warnings->len; i++)
        json_array_append_new(index->warnings, text_json(trace->warnings->pdata[i]));
}

static void row_clear(void *data)
{
    struct index_row *row = data;
    g_free(row->label);
    g_array_unref(row->times_ns);
    g_array_unref(row->doings);
}

struct trace_index *trace_index_create(struct trace *trace, struct error *err)
{
    struct trace_index *index = g_new(struct trace_index, 1);
    *index = (struct trace_index){g_array_new(FALSE, FALSE, sizeof(struct index_row)),
                                  .first_ns = INT64_MAX, .last_ns = INT64_MIN};
    g_array_set_clear_func(index->rows, row_clear);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct indexing indexing = {index, trace, arrow_ends_create(trace), stack};
    const bool is_read = add_rows(&indexing, err);
    index->arrows = arrow_ends_join(indexing.ends);
    copy_texts(index, trace);
    if (is_read && index->first_ns < index->last_ns)
        return index;
    if (is_read)
        error_set(err, ERROR_NOT_FOUND, "the trace has no events");
    trace_index_destroy(index);
    return NULL;
}

void trace_index_destroy(struct trace_index *index)
{
    if (!index)
        return;
    g_array_unref(index->rows);
    g_array_unref(index->arrows);
    json_decref(index->names);
    json_decref(index->warnings);
    g_free(index);
}

/* It gallops, so a sweep from left to right costs little more than its number of steps. */
guint index_row_turns(const struct index_row *row, int64_t time_ns, guint at_least)
{
    const int64_t *times_ns = (const int64_t *)(void *)row->times_ns->data;
    guint low = at_least, high = at_least;
    for (guint stride = 1; high < row->times_ns->len && times_ns[high] <= time_ns; stride *= 4) {
        low = high + 1;
        high = MIN(high + stride, row->times_ns->len);
    }
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (times_ns[middle] <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
