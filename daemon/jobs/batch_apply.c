/* Totals are cumulative, so only scoring has a use for any but the latest, and most paths of a
 * large job are not scored by themselves. Their earlier TOTALS and PROGRESS records are cut out
 * without being decoded.
 */
#include "daemon/jobs/batch_apply.h"

#include "daemon/jobs/ingest.h"
#include "daemon/jobs/scoring.h"
#include "daemon/reports/apply.h"
#include "daemon/sockets/router.h"
#include "lib/anomaly/outline.h"
#include "lib/model/history.h"

#define CACHE_LINE_BYTES 64
#define SHORT_INDEX_MAX (1 << 14) /* of two bytes */
#define SHORT_RECORD_MAX (2 + 0x7f)
#define PREFETCH_BYTES 16384
#define BYTES_OF_CHANGE 8 /* in a report; few take less */

/* What is known of one thread's nodes. */
struct marks {
    const uint32_t *owners;
    /* Two for each light node: the latest report with its PROGRESS, and with its TOTALS. */
    uint8_t *latest;
    uint32_t node_count;
};

struct cutter {
    const struct outline *outline;
    GPtrArray *latest; /* by thread */
};

static struct marks marks_of(const struct cutter *cutter, const uint8_t *record)
{
    struct wire_reader fields = wire_reader_over(record + 2, record[1]);
    const uint64_t thread = wire_get_uint(&fields);
    if (thread >= cutter->outline->threads->len)
        return (struct marks){0};
    const uint32_t node_count = outline_node_count(cutter->outline, (uint32_t)thread);
    if (!cutter->latest->pdata[thread])
        cutter->latest->pdata[thread] = g_malloc0_n(node_count, 2);
    return (struct marks){outline_owners(cutter->outline, (uint32_t)thread),
                          cutter->latest->pdata[thread], MIN(node_count, SHORT_INDEX_MAX)};
}

static inline size_t node_of(const uint8_t *record)
{
    return record[2] < 0x80 ? record[2] : record[2] - 0x80U + (record[3] << 7);
}

/* For a PROGRESS or TOTALS record in the report of that number. */
static inline bool is_outdated(struct marks marks, const uint8_t *record, uint8_t number)
{
    const size_t node = node_of(record);
    if (node >= marks.node_count)
        return false;
    uint8_t *latest = &marks.latest[2 * node + (record[0] == WIRE_TOTALS)];
    if (*latest > number)
        return true;
    if (marks.owners[node] != node)
        *latest = number;
    return false;
}

/* Most come in runs. Returns the first record from `at` on that needs a closer look. */
static const uint8_t *skip_outdated(struct marks marks, const uint8_t *at, const uint8_t *end,
                                    uint8_t number)
{
    const uint8_t *last = at;
    for (; end - at > SHORT_RECORD_MAX && at[0] == WIRE_PROGRESS && (int8_t)at[1] >= 2;
         last = at, at += 2 + at[1]) {
        const size_t node = node_of(at);
        if (node >= marks.node_count || marks.latest[2 * node] <= number)
            break;
    }
    return *at == WIRE_METRIC ? last : at;
}

static uint8_t *move_down(uint8_t *to, const uint8_t *from, const uint8_t *end)
{
    if (to != from)
        memmove(to, from, (size_t)(end - from));
    return to + (end - from);
}

/* It stops at a record with a longer head, which is rare. One before a METRIC stays, since
 * message_check counts a node's metrics from it. */
G_GNUC_NO_INLINE static void cut(const struct cutter *cutter, struct report_bytes *report,
                                 uint8_t number)
{
    const uint8_t *const end = report->data + report->size, *kept = report->data, *next;
    uint8_t *to = report->data;
    struct marks marks = {0};
    struct wire_reader body = wire_reader_over(report->data, report->size);
    wire_get_preamble(&body, &(unsigned){0}, &(unsigned){0});
    for (const uint8_t *at = body.at;
         end - at > 4 && (at[0] | at[1]) < 0x80 && at[1] < end - at - 2; at = next) {
        next = at + 2 + at[1];
        if (at[0] == WIRE_PROGRESS || at[0] == WIRE_TOTALS) {
            if (at[1] < 2 || !is_outdated(marks, at, number) || *next == WIRE_METRIC)
                continue;
            if (kept != at)
                to = move_down(to, kept, at);
            kept = next = skip_outdated(marks, next, end, number);
        } else if (at[0] == WIRE_THREAD) {
            marks = marks_of(cutter, at);
        }
    }
    report->size = (size_t)(move_down(to, kept, end) - report->data);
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
    const struct cutter cutter = {outline, latest};
    prefetch(&reports[count - 1]);
    for (uint8_t number = (uint8_t)count; number > 0; number--) {
        if (number > 1)
            prefetch(&reports[number - 2]);
        cut(&cutter, &reports[number - 1], number);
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

/* An empty list of changes that need not grow for those of the report. */
static GArray *room_for(const struct report_bytes *report)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(struct change),
                             (guint)report->size / BYTES_OF_CHANGE);
}

void batch_apply(struct source *source, struct report_bytes *reports, uint32_t count)
{
    struct live_job *live = source->live;
    const struct outline *outline = scoring_outline(live, source->index);
    if (outline && count > 1)
        cut_outdated(outline, reports, count);
    g_autoptr(GArray) changes = room_for(&reports[count - 1]);
    g_autoptr(GArray) sum = room_for(&reports[count - 1]);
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
