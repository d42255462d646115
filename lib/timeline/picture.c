#include "lib/timeline/picture.h"

#include "lib/analysis/result.h"
#include "lib/base/fields.h"
#include "lib/timeline/arrows.h"

#define COLUMNS_MAX 4096
#define ROWS_MAX 256
#define ARROWS_MAX 1000

struct canvas {
    const struct trace_index *index;
    int64_t from_ns, to_ns;
    guint columns, first_row, rows;
    json_t *names;     /* those of this picture */
    uint16_t *name_of; /* by doing: its place in `names`, or 0 */
};

static double bounded(const json_t *options, const char *key, double least, double most,
                      double otherwise)
{
    const double number = number_at(options, key);
    return fmin(fmax(isnan(number) ? otherwise : number, least), most);
}

static int64_t instant_at(const struct trace_index *index, const json_t *options, const char *key,
                          int64_t otherwise_ns)
{
    return llround(1e9 * bounded(options, key, seconds_of(index->first_ns),
                                 seconds_of(index->last_ns), seconds_of(otherwise_ns)));
}

static uint32_t doing_after(const struct index_row *row, guint turns)
{
    return turns ? g_array_index(row->doings, uint32_t, turns - 1) : DOING_UNKNOWN;
}

static uint16_t name_of(struct canvas *canvas, uint32_t doing)
{
    if (doing && !canvas->name_of[doing] && json_array_size(canvas->names) <= UINT16_MAX) {
        canvas->name_of[doing] = (uint16_t)json_array_size(canvas->names);
        json_array_append(canvas->names, json_array_get(canvas->index->names, doing));
    }
    return canvas->name_of[doing];
}

/* A pixel shows one instant within it, so each region gets pixels in proportion to its time. The
 * instants follow the golden ratio, since even ones would beat against a program's loop. */
static void put_row(struct canvas *canvas, const struct index_row *row, json_t *object)
{
    g_autofree uint16_t *pixels = g_new(uint16_t, canvas->columns);
    const double pixel_ns = (double)(canvas->to_ns - canvas->from_ns) / canvas->columns;
    for (guint x = 0, turns = 0; x < canvas->columns; x++) {
        const double within = (double)(uint32_t)(x * 2654435769u + (1u << 31)) / 0x1p32;
        turns = index_row_turns(row, canvas->from_ns + (int64_t)((x + within) * pixel_ns), turns);
        pixels[x] = GUINT16_TO_LE(name_of(canvas, doing_after(row, turns)));
    }
    g_autofree char *text = g_base64_encode((guchar *)pixels, canvas->columns * sizeof *pixels);
    put_text(object, "label", row->label);
    put_text(object, "pixels", text);
}

static guint first_arrow_reaching(const GArray *arrows, int64_t time_ns)
{
    guint low = 0, high = arrows->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (g_array_index(arrows, struct arrow, middle).reach_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_in_view(const struct canvas *canvas, const struct arrow *arrow)
{
    return MAX(arrow->sent_ns, arrow->received_ns) >= canvas->from_ns &&
           (arrow->from_row - canvas->first_row < canvas->rows ||
            arrow->to_row - canvas->first_row < canvas->rows);
}

/* NULL when there are too many to tell apart. */
static json_t *arrows_json(const struct canvas *canvas)
{
    const GArray *arrows = canvas->index->arrows;
    json_auto_t *list = json_array();
    for (guint i = first_arrow_reaching(arrows, canvas->from_ns); i < arrows->len; i++) {
        const struct arrow *arrow = &g_array_index(arrows, struct arrow, i);
        if (arrow->sent_ns > canvas->to_ns)
            break;
        if (!is_in_view(canvas, arrow))
            continue;
        if (json_array_size(list) == ARROWS_MAX)
            return NULL;
        json_array_append_new(list,
                              json_pack("[ififI]", (int)arrow->from_row, seconds_of(arrow->sent_ns),
                                        (int)arrow->to_row, seconds_of(arrow->received_ns),
                                        (json_int_t)arrow->bytes));
    }
    return json_incref(list);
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
    put(trace, "warnings", json_incref(index->warnings));
    return trace;
}

static json_t *paint(struct canvas *canvas)
{
    json_t *result = json_object(), *rows = put_array(result, "rows");
    put(result, "trace", describe(canvas->index));
    put_real(result, "from_s", seconds_of(canvas->from_ns));
    put_real(result, "to_s", seconds_of(canvas->to_ns));
    put_count(result, "first_row", canvas->first_row);
    put(result, "names", canvas->names = json_pack("[n]"));
    for (guint i = canvas->first_row; i < canvas->first_row + canvas->rows; i++)
        put_row(canvas, &g_array_index(canvas->index->rows, struct index_row, i), add_object(rows));
    put(result, "messages", arrows_json(canvas));
    return result;
}

json_t *timeline_picture(const struct trace_index *index, const json_t *options)
{
    g_autofree uint16_t *names = g_new0(uint16_t, json_array_size(index->names));
    struct canvas canvas = {
        .index = index,
        .from_ns = instant_at(index, options, "from_s", index->first_ns),
        .to_ns = instant_at(index, options, "to_s", index->last_ns),
        .columns = (guint)bounded(options, "columns", 1, COLUMNS_MAX, 1024),
        .rows = (guint)bounded(options, "rows", 1, MIN(index->rows->len, ROWS_MAX), ROWS_MAX),
        .name_of = names,
    };
    canvas.first_row = (guint)bounded(options, "first_row", 0, index->rows->len - canvas.rows, 0);
    if (canvas.from_ns >= canvas.to_ns) {
        canvas.from_ns = index->first_ns;
        canvas.to_ns = index->last_ns;
    }
    return paint(&canvas);
}

json_t *timeline_moment(const struct trace_index *index, const json_t *options, struct error *err)
{
    const long long number = integer_at(options, "row");
    if (number < 0 || number >= index->rows->len) {
        error_set(err, ERROR_INVALID, "the trace has no row %lld", number);
        return NULL;
    }
    const struct index_row *row = &g_array_index(index->rows, struct index_row, number);
    const guint turns = index_row_turns(row, instant_at(index, options, "at_s", 0), 0);
    json_t *result = json_object();
    put_text(result, "label", row->label);
    put(result, "region", json_incref(json_array_get(index->names, doing_after(row, turns))));
    put_real(result, "from_s",
             turns ? seconds_of(g_array_index(row->times_ns, int64_t, turns - 1)) : NAN);
    put_real(result, "to_s",
             turns < row->times_ns->len ? seconds_of(g_array_index(row->times_ns, int64_t, turns))
                                        : NAN);
    return result;
}
