#include "lib/timeline/picture.h"

#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"
#include "lib/timeline/lines.h"
#include "lib/timeline/marks.h"

#define COLUMNS_MAX 4096
#define OPEN_MAX 8
#define MARKS 1000
#define MARKS_MAX 10000
#define MESSAGES_PER_COLLECTIVE 5 /* in the room that they take on screen */

static int64_t instant_at(const struct trace_index *index, const json_t *options, const char *key,
                          int64_t otherwise_ns)
{
    const int64_t time_ns =
        llround(1e9 * option_within(options, key, seconds_of(index->first_ns),
                                    seconds_of(index->last_ns), seconds_of(otherwise_ns)));
    return CLAMP(time_ns, index->first_ns, index->last_ns); /* seconds are rounded */
}

static struct span span_for(const struct trace_index *index, const json_t *options)
{
    const guint all = index->rows->len;
    struct span span = {instant_at(index, options, "from_s", index->first_ns),
                        instant_at(index, options, "to_s", index->last_ns),
                        .rows = (guint)option_within(options, "rows", 1, all, all)};
    span.first_row = (guint)option_within(options, "first_row", 0, all - span.rows, 0);
    if (span.from_ns >= span.to_ns) {
        span.from_ns = index->first_ns;
        span.to_ns = index->last_ns;
    }
    return span;
}

static json_t *describe(const struct trace_index *index)
{
    json_t *trace = json_object();
    put_real(trace, "from_s", seconds_of(index->first_ns));
    put_real(trace, "to_s", seconds_of(index->last_ns));
    put_count(trace, "rows", index->rows->len);
    put_count(trace, "events", index->events);
    put_count(trace, "lost_events", index->lost_events);
    put_count(trace, "messages", index->arrows->len);
    put_count(trace, "collectives", index->gatherings.gathered->len);
    put(trace, "warnings", json_incref(index->warnings));
    return trace;
}

/* Of the rows that "open" lists, and of the first thread of "rank". */
static json_t *stacks_for(struct canvas *canvas, const json_t *options)
{
    const struct trace_index *index = canvas->index;
    const json_t *open = json_object_get(options, "open");
    const double rank = number_at(options, "rank");
    json_t *stacks = json_array();
    for (size_t i = 0; i < MIN(json_array_size(open), OPEN_MAX); i++) {
        const json_int_t row = json_integer_value(json_array_get(open, i));
        if (row >= 0 && row < index->rows->len)
            json_array_append_new(stacks, lines_of_calls(canvas, (guint)row));
    }
    for (guint row = 0; rank >= 0 && row < index->rows->len; row++) {
        if (INDEX_ROW(index, row)->rank == rank) {
            json_array_append_new(stacks, lines_of_calls(canvas, row));
            break;
        }
    }
    return stacks;
}

/* Where all messages are too many, those of the first open row may not be. */
static void put_marks(json_t *result, const struct trace_index *index, struct span span,
                      size_t most)
{
    put(result, "collectives", marks_of_collectives(index, &span, most / MESSAGES_PER_COLLECTIVE));
    json_t *messages = marks_of_messages(index, &span, most),
           *stack = json_array_get(json_object_get(result, "stacks"), 0);
    put(result, "messages", messages);
    if (!messages && stack) {
        span.first_row = (guint)integer_at(stack, "row");
        span.rows = 1;
        put(stack, "messages", marks_of_messages(index, &span, most));
    }
}

json_t *timeline_picture(const struct trace_index *index, const json_t *options)
{
    g_autofree uint16_t *names = g_new0(uint16_t, json_array_size(index->names));
    struct canvas canvas = {index, span_for(index, options),
                            (guint)option_within(options, "columns", 1, COLUMNS_MAX, 1024),
                            json_pack("[n]"), names};
    json_t *result = json_object();
    put(result, "trace", describe(index));
    put_real(result, "from_s", seconds_of(canvas.span.from_ns));
    put_real(result, "to_s", seconds_of(canvas.span.to_ns));
    put_count(result, "first_row", canvas.span.first_row);
    put_count(result, "rows", canvas.span.rows);
    put(result, "names", canvas.names);
    put(result, "lines", lines_of_rows(&canvas));
    put(result, "stacks", stacks_for(&canvas, options));
    put_marks(result, index, canvas.span,
              (size_t)option_within(options, "marks", 0, MARKS_MAX, MARKS));
    return result;
}
