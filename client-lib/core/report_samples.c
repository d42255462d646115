/* A thread's samples in a report. */
#include "client-lib/core/client.h"
#include "client-lib/core/report.h"

static void put_spot(struct report *report, const struct spot *spot)
{
    struct wire_writer *out = &report->writer;
    uint32_t path = report_name(report, spot->module ? spot->module->path : NULL);
    uint32_t build_id = report_name(report, spot->module ? spot->module->build_id : NULL);
    size_t record = wire_record_begin(out, WIRE_SPOT);
    wire_put_uint(out, spot->index);
    wire_put_uint(out, spot->node->index);
    wire_put_uint(out, spot->caller ? spot->caller->index + 1 : 0);
    wire_put_uint(out, path);
    wire_put_uint(out, build_id);
    wire_put_uint(out, spot->offset);
    wire_record_end(out, record);
}

static void put_samples(struct report *report, const struct spot *spot)
{
    size_t record = wire_record_begin(&report->writer, WIRE_SAMPLES);
    wire_put_uint(&report->writer, spot->index);
    wire_put_uint(&report->writer, spot->samples);
    wire_put_uint(&report->writer, spot->cpu_ns);
    wire_record_end(&report->writer, record);
}

void report_put_spots(struct report *report, struct spots *spots)
{
    /* Not `is_full`: the full report may have gone without samples, for want of their lock. */
    bool wants_all = spots->generation != report->generation;
    spots->generation = report->generation;
    for (struct spot *spot = wants_all ? spots->oldest : spots->unreported; spot;
         spot = spot->newer) {
        put_spot(report, spot);
        if (spot->samples && !spot->has_changed)
            put_samples(report, spot);
    }
    for (struct spot *spot = spots->changed; spot; spot = spot->next_changed) {
        put_samples(report, spot);
        spot->has_changed = false;
    }
    spots->unreported = spots->changed = NULL;
}
