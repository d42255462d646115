#include "lib/timeline/index.h"

#include "lib/analysis/core/result.h"
#include "lib/base/text.h"
#include "lib/timeline/indexing.h"
#include "lib/timeline/sketch.h"

#define EVENTS_MAX 200000000

struct reading {
    struct trace_index *index;
    struct trace *trace;
    struct indexing *indexing;
};

static char *label_of(const struct trace_process *process, unsigned thread)
{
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

static bool add_row(struct reading *self, uint32_t location, unsigned thread, struct error *err)
{
    struct trace_cursor *cursor = self->trace->open(self->trace, location, err);
    if (!cursor)
        return false;
    const struct trace_process *process =
        TRACE_PROCESS(self->trace, TRACE_LOCATION(self->trace, location)->process);
    struct index_row row;
    row_init(&row, self->index->paths);
    row.label = label_of(process, thread);
    row.host = g_strdup(process->host);
    row.rank = process->rank;
    g_array_append_val(self->index->rows, row);
    struct trace_event event;
    enum trace_read read;
    while ((read = cursor->next(cursor, &event, err)) == TRACE_GOT_ONE &&
           ++self->index->events <= EVENTS_MAX)
        indexing_take(self->indexing, location, &event);
    cursor->close(cursor);
    return read == TRACE_GOT_ONE ? refuse(err) : read == TRACE_ENDED;
}

static bool add_rows(struct reading *self, struct error *err)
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
    index->comms = json_array();
    for (guint i = 0; i < trace->comms->len; i++) {
        const char *name = TRACE_COMM(trace, i)->name;
        json_array_append_new(index->comms, name && *name ? text_json(name) : json_null());
    }
    index->warnings = json_array();
    for (guint i = 0; i < trace->warnings->len; i++)
        json_array_append_new(index->warnings, text_json(trace->warnings->pdata[i]));
}

static struct trace_index *empty_index(void)
{
    static const struct call_path first[] = {{DOING_UNKNOWN, DOING_UNKNOWN, 0},
                                             {DOING_UNKNOWN, DOING_ROOT, 1}};
    struct trace_index *index = g_new(struct trace_index, 1);
    *index = (struct trace_index){g_array_new(FALSE, FALSE, sizeof(struct index_row)),
                                  g_array_new(FALSE, FALSE, sizeof(struct call_path)),
                                  .first_ns = INT64_MAX, .last_ns = INT64_MIN};
    g_array_set_clear_func(index->rows, row_clear);
    g_array_append_vals(index->paths, first, G_N_ELEMENTS(first));
    gatherings_init(&index->gatherings);
    return index;
}

static struct trace_index *with_sketches(struct trace_index *index)
{
    for (guint i = 0; i < index->rows->len; i++) {
        struct index_row *row = INDEX_ROW(index, i);
        row->sketch = sketch_create(row, index->first_ns, index->last_ns, grid_phase_of(~i));
    }
    return index;
}

struct trace_index *trace_index_create(struct trace *trace, struct error *err)
{
    struct trace_index *index = empty_index();
    struct reading reading = {index, trace, indexing_begin(index, trace)};
    const bool is_read = add_rows(&reading, err);
    indexing_end(reading.indexing);
    copy_texts(index, trace);
    if (is_read && index->first_ns < index->last_ns)
        return with_sketches(index);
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
    g_array_unref(index->paths);
    g_array_unref(index->arrows);
    gatherings_clear(&index->gatherings);
    json_decref(index->comms);
    json_decref(index->names);
    json_decref(index->warnings);
    g_free(index);
}
