#include "lib/timeline/moment.h"

#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"

#define CALLS_MAX 64

/* From the innermost outwards, so that each search goes on from where the last one stopped. */
static void put_calls(json_t *calls, const struct trace_index *index, const struct index_row *row,
                      guint turn)
{
    guint first = turn, last = turn;
    for (const struct call_path *path = ROW_PATH(row, turn);
         path->depth && json_array_size(calls) < CALLS_MAX;
         path = PATH_AT(index->paths, path->parent)) {
        first = row_reach(row, first, path->depth, false);
        last = row_reach(row, last, path->depth, true);
        const guint exit = MIN(last + 1, row->turns->len - 1);
        json_t *call = json_copy(json_array_get(index->names, path->doing));
        put_count(call, "depth", path->depth - 1);
        put_real(call, "from_s", seconds_of(ROW_TIME_NS(row, first)));
        put_real(call, "to_s", seconds_of(ROW_TIME_NS(row, exit)));
        put(call, "at_least",
            json_boolean(ROW_TURN(row, first).is_cut || ROW_TURN(row, exit).is_cut ||
                         exit == last));
        json_array_append_new(calls, call);
    }
}

json_t *timeline_moment(const struct trace_index *index, const json_t *options, struct error *err)
{
    const long long number = integer_at(options, "row");
    if (number < 0 || number >= index->rows->len) {
        error_set(err, ERROR_INVALID, "the trace has no row %lld", number);
        return NULL;
    }
    const struct index_row *row = INDEX_ROW(index, number);
    const double at_s =
        option_within(options, "at_s", seconds_of(index->first_ns), seconds_of(index->last_ns), 0);
    json_t *result = json_object();
    put_text(result, "label", row->label);
    put_text(result, "host", row->host);
    put_calls(put_array(result, "calls"), index, row, row_turn_at(row, llround(1e9 * at_s), 0));
    return result;
}
