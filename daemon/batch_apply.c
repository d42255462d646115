/* Totals are cumulative, so only scoring has a use for any but the latest, and most paths of a
 * large job are not scored by themselves. Their earlier TOTALS are cut out without being decoded.
 */
#include "daemon/batch_apply.h"

#include "daemon/apply.h"
#include "daemon/ingest.h"
#include "daemon/router.h"
#include "daemon/scoring.h"
#include "lib/anomaly/outline.h"
#include "lib/model/history.h"

#define CACHE_LINE_BYTES 64
#define PREFETCH_BYTES 16384

struct cutter {
    const struct outline *outline;
    GPtrArray *latest; /* by thread, then uint8_t by node: the latest report that has its TOTALS */
    uint8_t report;    /* counts from 1 */

    /* Of the thread that the last THREAD record chose. */
    const uint32_t *owners;
    uint8_t *latest_of_node;
    uint32_t node_count;
};

static void choose_thread(struct cutter *cutter, uint64_t index)
{
    cutter->node_count = 0;
    if (index >= cutter->outline->threads->len)
        return;
    cutter->node_count = outline_node_count(cutter->outline, (uint32_t)index);
    cutter->owners = outline_owners(cutter->outline, (uint32_t)index);
    if (!cutter->latest->pdata[index])
        cutter->latest->pdata[index] = g_malloc0(cutter->node_count);
    cutter->latest_of_node = cutter->latest->pdata[index];
}

static inline bool is_outdated(struct cutter *cutter, uint32_t node)
{
    if (node >= cutter->node_count || cutter->owners[node] == node)
        return false;
    if (cutter->latest_of_node[node] > cutter->report)
        return true;
    cutter->latest_of_node[node] = cutter->report;
    return false;
}

/* Goes past the short TOTALS records that can be cut. One before a METRIC stays, since
 * message_check counts a node's metrics from it. */
static const uint8_t *skip_outdated(struct cutter *cutter, const uint8_t *at, const uint8_t *end)
{
    while (end - at > 4 && at[0] == WIRE_TOTALS && at[1] >= 2 && at[1] < 0x80 &&
           at[1] < end - at - 2 && at[2 + at[1]] != WIRE_METRIC && (at[2] & at[3]) < 0x80 &&
           is_outdated(cutter, at[2] < 0x80 ? at[2] : (at[2] & 0x7f) | at[3] << 7))
        at += 2 + at[1];
    return at;
}

static uint8_t *move_down(uint8_t *to, const uint8_t *from, const uint8_t *end)
{
    if (to != from)
        memmove(to, from, (size_t)(end - from));
    return to + (end - from);
}

static void cut(struct cutter *cutter, struct report_bytes *report)
{
    struct wire_reader rest = wire_reader_over(report->data, report->size), fields;
    const uint8_t *kept = rest.at;
    uint8_t *end = report->data;
    uint64_t type;
    wire_get_preamble(&rest, &(unsigned){0}, &(unsigned){0});
    cutter->node_count = 0;
    while (wire_next_record(&rest, &type, &fields)) {
        if (type == WIRE_THREAD)
            choose_thread(cutter, wire_get_uint(&fields));
        const uint8_t *next = skip_outdated(cutter, rest.at, rest.end);
        if (next != rest.at) {
            end = move_down(end, kept, rest.at);
            kept = rest.at = next;
        }
    }
    report->size = (size_t)(move_down(end, kept, rest.end) - report->data);
}

/* It has left the cache, and each record's place follows only from the one before. */
static void prefetch(const struct report_bytes *report)
{
    for (size_t at = 0; at < MIN(report->size, PREFETCH_BYTES); at += CACHE_LINE_BYTES)
        __builtin_prefetch(report->data + at);
}

static void cut_outdated(const struct outline *outline, struct report_bytes *reports,
                         uint32_t count)
{
    g_autoptr(GPtrArray) latest = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(latest, (int)outline->threads->len);
    struct cutter cutter = {outline, .latest = latest};
    for (cutter.report = (uint8_t)count; cutter.report > 0; cutter.report--) {
        prefetch(&reports[cutter.report - 1]);
        cut(&cutter, &reports[cutter.report - 1]);
    }
}

static void refuse(const struct source *source, const struct error *why)
{
    g_autofree char *text =
        router_refusal((struct sender){source->uid, .pid = source_process(source)->pid}, why);
    ingest_count_rejection(source->live->daemon->ingest, source->uid, text);
}

static bool apply_next(struct source *source, struct report_bytes report, GArray *changes)
{
    const struct process *process = source_process(source);
    const int64_t start_ns = process->latest_ns;
    struct message message;
    struct error why;
    if (!message_open(&message, report.data, report.size, &why) ||
        message.header.sequence != process->sequence + 1)
        return false;
    message_decode_ahead(&message);
    if (!message_check(&message, process, source->names->len, &why)) {
        refuse(source, &why);
        return false;
    }
    message_apply(&message, source->live->job, source->index, source->names, changes);
    scoring_take_report(source->live, source->index, start_ns, changes, true);
    return true;
}

void batch_apply(struct source *source, struct report_bytes *reports, uint32_t count)
{
    struct live_job *live = source->live;
    const struct outline *outline = scoring_outline(live, source->index);
    if (outline && count > 1)
        cut_outdated(outline, reports, count);
    g_autoptr(GArray) changes = changes_create(), sum = changes_create();
    uint32_t applied = 0;
    for (; applied < count && apply_next(source, reports[applied], changes); applied++) {
        changes_add(sum, changes);
        g_array_set_size(changes, 0);
    }
    if (applied == 0)
        return;
    history_append(live->job, job_edit_process(live->job, source->index), sum);
    live_job_changed(live);
}
