#include "lib/timeline/marks.h"

#include "lib/analysis/core/result.h"
#include "lib/timeline/arrows.h"
#include "lib/trace/describe.h"

#define ENTRY_ROWS_MAX 128 /* with more on screen, a line through the entries would hide them */
#define ENTRIES_PER_COLLECTIVE 16

static json_t *arrow_json(const struct trace_index *index, const struct arrow *arrow)
{
    return json_pack("[ififIiss]", (int)arrow->from_row, seconds_of(arrow->flight.from_ns),
                     (int)arrow->to_row, seconds_of(arrow->flight.to_ns), (json_int_t)arrow->bytes,
                     (int)arrow->tag, INDEX_ROW(index, arrow->from_row)->label,
                     INDEX_ROW(index, arrow->to_row)->label);
}

json_t *marks_of_messages(const struct trace_index *index, const struct span *span, size_t most)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    guint at = 0;
    for (const struct arrow *arrow;
         found->len <= most && (arrow = intervals_next(index->arrows, span, &at));)
        if (span_has_row(span, arrow->from_row) || span_has_row(span, arrow->to_row))
            g_ptr_array_add(found, (void *)arrow);
    json_t *list = found->len <= most ? json_array() : NULL;
    for (guint i = 0; list && i < found->len; i++)
        json_array_append_new(list, arrow_json(index, found->pdata[i]));
    return list;
}

/* Counts those of its arrivals that are in the span's rows, and lists them if there is a list. */
static size_t entries_in(const struct gatherings *gatherings, const struct gathered *all,
                         const struct span *span, json_t *list)
{
    size_t count = 0;
    for (const struct arrival *each = ARRIVAL(gatherings, all->first), *end = each + all->count;
         each < end; each++) {
        count += span_has_row(span, each->row);
        if (list && span_has_row(span, each->row))
            json_array_append_new(list,
                                  json_pack("[if]", (int)each->row, seconds_of(each->entered_ns)));
    }
    return count;
}

static json_t *collective_json(const struct trace_index *index, const struct gathered *all)
{
    const struct arrival *latest = ARRIVAL(&index->gatherings, all->latest);
    const struct trace_event event = {TRACE_COLLECTIVE_END,
                                      .collective.operation = latest->operation};
    json_t *object = json_object();
    put_text(object, "operation", trace_event_name(NULL, &event));
    put(object, "comm", json_incref(json_array_get(index->comms, latest->comm)));
    put_count(object, "members", all->members);
    put_count(object, "traced", all->count);
    put_real(object, "first_s", seconds_of(all->entries.from_ns));
    put_real(object, "last_s", seconds_of(all->entries.to_ns));
    put_count(object, "last_row", latest->row);
    put_text(object, "last_label", INDEX_ROW(index, latest->row)->label);
    return object;
}

json_t *marks_of_collectives(const struct trace_index *index, const struct span *span, size_t most)
{
    const struct gatherings *gatherings = &index->gatherings;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    size_t entries = 0;
    guint at = 0;
    for (const struct gathered *all;
         found->len <= most && (all = intervals_next(gatherings->gathered, span, &at));) {
        const size_t count = entries_in(gatherings, all, span, NULL);
        entries += count;
        if (count)
            g_ptr_array_add(found, (void *)all);
    }
    json_t *list = found->len <= most ? json_array() : NULL;
    for (guint i = 0; list && i < found->len; i++) {
        json_t *object = collective_json(index, found->pdata[i]);
        json_array_append_new(list, object);
        if (span->rows <= ENTRY_ROWS_MAX && entries <= most * ENTRIES_PER_COLLECTIVE)
            entries_in(gatherings, found->pdata[i], span, put_array(object, "entries"));
    }
    return list;
}
