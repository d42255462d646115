/* What the core offers to an adapter that measures source lines, and to the one for MPI. */
#ifndef PERFD_CORE_LINES_ADAPTER_H
#define PERFD_CORE_LINES_ADAPTER_H

#include "client-lib/core/adapter.h"

/* The source of one function. It lives as long as the process, across fork too. */
struct perfd_listing;

/* Equal ones are one. `text` has the lines with "\n" between them, or is NULL. Callers take turns,
 * as they do under Python's GIL. NULL without memory. */
PERFD_API struct perfd_listing *perfd_lines_listing(const struct perfd_name *function,
                                                    const char *file, uint32_t first_line,
                                                    uint32_t line_count, const char *text);

/* Where one call of a function is. Set `listing`; the rest is the core's, and zero at first. */
struct perfd_cursor {
    struct perfd_listing *listing;
    struct line_sheet *sheet; /* NULL while its time does not count */
    struct line_tally *line;
};

/* The calling thread begins to run `line`. */
PERFD_API void perfd_lines_hit(struct perfd_cursor *cursor, uint32_t line);

/* It goes on in the middle of `line`, which is no hit; with 0, in no line yet. */
PERFD_API void perfd_lines_resume(struct perfd_cursor *cursor, uint32_t line);

/* The call ends or is suspended. Another thread may say so, if it takes turns with the cursor's. */
PERFD_API void perfd_lines_leave(struct perfd_cursor *cursor);

/* Whether PERFD_LINES and the daemon's orders choose `function`, which the program itself may have
 * marked; and whether they can choose any that it has not. */
PERFD_API bool perfd_lines_are_chosen(const struct perfd_name *function, bool is_marked);
PERFD_API bool perfd_lines_have_patterns(void);

/* `apply` is called when the patterns have changed, before the listener of adapter.h, and they
 * count as applied when it returns. It runs in the reporter thread or, if it `may_wait`, in one of
 * its own. Neither has the program's descriptors. */
PERFD_API void perfd_lines_listen(void (*apply)(void), bool may_wait);

/* Set in a thread once it has measured a line. Its MPI calls then go between these two. */
extern __attribute__((visibility("default"))) FAST_TLS bool perfd_lines_want_mpi;
PERFD_API void perfd_lines_enter_mpi(void);
PERFD_API void perfd_lines_leave_mpi(void);

#endif
