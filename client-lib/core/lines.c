#include "client-lib/core/lines.h"

#include <stdalign.h>

#include "client-lib/core/calls.h"

FAST_TLS bool perfd_lines_want_mpi;

static bool are_alike(const struct perfd_listing *a, const struct perfd_listing *b)
{
    return a->function == b->function && a->file == b->file && a->text == b->text &&
           a->first_line == b->first_line && a->line_count == b->line_count;
}

static void *take(size_t size)
{
    void *memory = arena_take(&client.arena, size, alignof(uint64_t), NEED_ORDINARY);
    if (!memory)
        perfd_warn("lines-memory", "some lines were not measured; raise PERFD_MEMORY");
    return memory;
}

struct perfd_listing *perfd_lines_listing(const struct perfd_name *function, const char *file,
                                          uint32_t first_line, uint32_t line_count,
                                          const char *text)
{
    const struct perfd_listing wanted = {
        .function = function,
        .file = perfd_intern(WIRE_TEXT, file),
        .text = perfd_intern(WIRE_TEXT, text),
        .first_line = first_line,
        .line_count = line_count,
        .older = ACQUIRE(client.lines.newest),
    };
    if (!function || !first_line || first_line >= WIRE_LINE_MAX || line_count >= WIRE_LINE_MAX)
        return NULL;
    struct perfd_listing *listing = wanted.older;
    while (listing && !are_alike(listing, &wanted))
        listing = listing->older;
    if (!listing && (listing = take(sizeof wanted + (line_count + 1) * sizeof(uint64_t)))) {
        *listing = wanted;
        PUBLISH(client.lines.newest, listing);
    }
    return listing;
}

static struct line_sheet *add_sheet(struct perfd_listing *listing, struct thread *thread)
{
    struct line_sheet *sheet =
        take(sizeof *sheet + (listing->line_count + 1) * sizeof *sheet->tallies);
    if (!sheet)
        return NULL;
    *sheet = (struct line_sheet){thread, ACQUIRE(listing->newest_sheet), listing->first_line,
                                 listing->line_count};
    while (!atomic_compare_exchange_weak(&listing->newest_sheet, &sheet->older, sheet))
        ;
    return sheet;
}

static struct line_sheet *own_sheet(struct perfd_listing *listing)
{
    struct thread *thread = threads_self();
    struct line_sheet *sheet = ACQUIRE(listing->latest_used);
    if (LIKELY(sheet && sheet->thread == thread))
        return sheet;
    for (sheet = ACQUIRE(listing->newest_sheet); sheet && sheet->thread != thread;)
        sheet = sheet->older;
    if (!sheet && thread)
        sheet = add_sheet(listing, thread);
    PUBLISH(listing->latest_used, sheet);
    return sheet;
}

struct instant {
    uint64_t ticks;
    uint64_t mpi_ticks;
};

INLINE struct instant now_on(const struct line_sheet *sheet)
{
    const uint64_t ticks = client_ticks();
    return (struct instant){ticks, stopwatch_ticks(PEEK(sheet->thread->mpi_watch), ticks)};
}

INLINE void open_tally(struct line_tally *tally, struct instant now)
{
    if (LIKELY(tally->open_calls++ == 0)) {
        stopwatch_start(&tally->watch, now.ticks);
        stopwatch_start(&tally->mpi_watch, now.mpi_ticks);
    }
}

INLINE void close_tally(struct line_tally *tally, struct instant now)
{
    if (LIKELY(tally && --tally->open_calls == 0)) {
        stopwatch_stop(&tally->watch, now.ticks);
        stopwatch_stop(&tally->mpi_watch, now.mpi_ticks);
    }
}

INLINE void move(struct perfd_cursor *cursor, uint32_t line, struct instant now)
{
    struct line_sheet *sheet = cursor->sheet;
    const uint32_t index = line - sheet->first_line;
    close_tally(cursor->line, now);
    cursor->line = LIKELY(index < sheet->line_count) ? &sheet->tallies[index + 1] : NULL;
    if (LIKELY(cursor->line))
        open_tally(cursor->line, now);
}

void perfd_lines_leave(struct perfd_cursor *cursor)
{
    if (!cursor->sheet)
        return;
    const struct instant now = now_on(cursor->sheet);
    close_tally(cursor->line, now);
    close_tally(&cursor->sheet->tallies[0], now);
    cursor->sheet = NULL;
    cursor->line = NULL;
}

void perfd_lines_resume(struct perfd_cursor *cursor, uint32_t line)
{
    perfd_lines_leave(cursor);
    if (client_is_off() || !(cursor->sheet = own_sheet(cursor->listing)))
        return;
    perfd_lines_want_mpi = true;
    const struct instant now = now_on(cursor->sheet);
    open_tally(&cursor->sheet->tallies[0], now);
    move(cursor, line, now);
}

/* After a fork the cursor is still on the parent's sheet. */
void perfd_lines_hit(struct perfd_cursor *cursor, uint32_t line)
{
    const struct line_sheet *sheet = cursor->sheet;
    if (LIKELY(sheet && sheet->thread == this_thread && !client_is_off()))
        move(cursor, line, now_on(sheet));
    else
        perfd_lines_resume(cursor, line);
    if (LIKELY(cursor->line))
        POKE(cursor->line->hits, PEEK(cursor->line->hits) + 1);
}

void perfd_lines_enter_mpi(void)
{
    struct thread *thread = this_thread;
    if (thread && thread->open_mpi_calls++ == 0)
        stopwatch_start(&thread->mpi_watch, client_ticks());
}

void perfd_lines_leave_mpi(void)
{
    struct thread *thread = this_thread;
    if (thread && thread->open_mpi_calls && --thread->open_mpi_calls == 0)
        stopwatch_stop(&thread->mpi_watch, client_ticks());
}

void lines_after_fork(struct lines *lines)
{
    for (struct perfd_listing *at = ACQUIRE(lines->newest); at; at = at->older) {
        POKE(at->newest_sheet, NULL);
        POKE(at->latest_used, NULL);
    }
    /* If it was being applied, the daemon will send it again. */
    atomic_store(&lines->ordered_version, atomic_load(&lines->applied_version));
}
