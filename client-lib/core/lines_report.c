/* The lines' part of a report. The sheets of all threads add up. */
#include "client-lib/core/client.h"
#include "client-lib/core/report.h"

/* A running watch is read against the clock, so it is wrong by the time between the two reads. */
#define READING_TICKS_MAX 10000
#define READING_TRIES 8

struct figures {
    uint64_t hits;
    uint64_t ticks;
    uint64_t mpi_ticks;
};

static uint64_t at_least_0(uint64_t ticks)
{
    return (int64_t)ticks > 0 ? ticks : 0;
}

static void add_tally(struct figures *sum, const struct line_tally *tally,
                      const struct thread *thread)
{
    uint64_t watch = PEEK(tally->watch), mpi_watch = PEEK(tally->mpi_watch), now = 0, clock = 0;
    for (int tries = 0; (watch | mpi_watch) & 1 && tries < READING_TRIES; tries++) {
        const uint64_t before = client_ticks();
        watch = ACQUIRE(tally->watch);
        mpi_watch = ACQUIRE(tally->mpi_watch);
        clock = ACQUIRE(thread->mpi_watch);
        now = client_ticks();
        if (now - before < READING_TICKS_MAX)
            break;
    }
    const uint64_t ticks = at_least_0(stopwatch_ticks(watch, now));
    const uint64_t mpi_ticks = at_least_0(stopwatch_ticks(mpi_watch, stopwatch_ticks(clock, now)));
    sum->hits += PEEK(tally->hits);
    sum->ticks += ticks;
    sum->mpi_ticks += mpi_ticks < ticks ? mpi_ticks : ticks;
}

static void put_listing(struct report *report, const struct perfd_listing *listing)
{
    struct wire_writer *out = &report->writer;
    const uint32_t function = report_name(report, listing->function);
    const uint32_t file = report_name(report, listing->file);
    const uint32_t text = report_name(report, listing->text);
    const size_t record = wire_record_begin(out, WIRE_LISTING);
    wire_put_uint(out, function);
    wire_put_uint(out, file);
    wire_put_uint(out, listing->first_line);
    wire_put_uint(out, listing->line_count);
    wire_put_uint(out, text);
    wire_record_end(out, record);
}

static void put_line(struct wire_writer *out, uint32_t line, const struct figures *sum)
{
    const size_t record = wire_record_begin(out, WIRE_LINE);
    wire_put_uint(out, line);
    wire_put_uint(out, sum->hits);
    wire_put_uint(out, sum->ticks);
    wire_put_uint(out, sum->mpi_ticks);
    wire_record_end(out, record);
}

static void put_changes(struct report *report, struct perfd_listing *listing)
{
    const struct line_sheet *sheets = ACQUIRE(listing->newest_sheet);
    bool is_named = false;
    for (uint32_t i = 0; i <= listing->line_count; i++) {
        struct figures sum = {0};
        for (const struct line_sheet *sheet = sheets; sheet; sheet = sheet->older)
            add_tally(&sum, &sheet->tallies[i], sheet->thread);
        const uint64_t digest = sum.hits * HASH_MULTIPLIER + sum.ticks;
        const uint64_t before = report->is_full ? 0 : listing->reported_digests[i];
        listing->reported_digests[i] = digest;
        if (digest == before)
            continue;
        if (!is_named)
            put_listing(report, listing);
        is_named = true;
        put_line(&report->writer, i ? listing->first_line + i - 1 : 0, &sum);
    }
}

static void put_state(struct report *report, struct lines *lines)
{
    const uint64_t version = atomic_load(&lines->applied_version);
    const bool can_measure = atomic_load(&lines->apply);
    const uint64_t state = 2 * version + can_measure;
    if (state == (report->is_full ? 0 : lines->reported_state))
        return;
    lines->reported_state = state;
    const size_t record = wire_record_begin(&report->writer, WIRE_LINES_STATE);
    wire_put_uint(&report->writer, version);
    wire_put_uint(&report->writer, can_measure);
    wire_record_end(&report->writer, record);
}

void report_put_lines(struct report *report)
{
    put_state(report, &client.lines);
    for (struct perfd_listing *at = ACQUIRE(client.lines.newest); at; at = at->older)
        put_changes(report, at);
}
