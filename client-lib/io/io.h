/* File I/O. Unlike other wrappers, these are plain functions: some are variadic, their results
 * are needed, and the C library is always there.
 *
 * The C library's headers rename or inline many of them, depending on the compiler's flags, so the
 * symbols are defined in assembly (entry.h). */
#ifndef PERFD_IO_IO_H
#define PERFD_IO_IO_H

#include <stdio.h>
#include <sys/types.h>

#include "client-lib/io/entry.h"
#include "client-lib/library/library.h"

enum direction {
    MOVES_NOTHING,
    READS,
    WRITES
};

typedef void io_code(void);

struct io_function {
    io_code *_Atomic route; /* first, for IO_JUMP */
    io_code *wrapper;
    struct io_function *like; /* whose next definition the wrapper calls */
    const char *symbol;
    const char *name; /* the same for open, open64 and __open_2 */
    enum direction direction;
    void *_Atomic next;
    const struct perfd_name *_Atomic region;
};

/* Each says whether a call from `caller` is to be recorded. All keep errno. */
bool io_wants_path(const void *caller);
bool io_wants_descriptor(const void *caller, int fd, enum direction direction);
bool io_wants_stream(const void *caller, FILE *stream, enum direction direction);

/* A stream or a descriptor may now stand for another file. */
void io_files_changed(void);

/* Chooses the route, and returns it. Keeps errno. */
__attribute__((used)) io_code *io_route(struct io_function *function);

void *io_next(struct io_function *function);
void io_enter(struct frame *frame, struct io_function *function);

/* `bytes` is negative for a failure. */
void io_leave(const struct frame *frame, const struct io_function *function, int64_t bytes);

#define CALLER __builtin_return_address(0)

/* Begins a wrapper's definition. The records are gathered in a section, to be looked up before a
 * signal handler can need them. */
#define IO_DEFINE(type, symbol, like, name, direction, parameters)                                 \
    static type wrap_##symbol parameters;                                                          \
    __attribute__((used, visibility("hidden"))) struct io_function about_##symbol = {              \
        io_first_call, (io_code *)wrap_##symbol, &about_##like, #symbol, #name, direction, NULL,   \
        NULL};                                                                                     \
    static struct io_function *listed_##symbol __attribute__((used, section("io_functions"))) =    \
        &about_##symbol;                                                                           \
    IO_ASSEMBLY(#symbol, IO_JUMP("about_" #symbol));                                               \
    static type wrap_##symbol parameters

/* The body of a wrapper. `call` uses `next`, which has the type of `like`; `bytes` uses `result`.
 */
#define IO_BODY(type, symbol, like, is_wanted, call, bytes)                                        \
    __typeof__(wrap_##like) *next = io_next(&about_##like);                                        \
    const bool is_recorded = is_wanted;                                                            \
    struct frame frame;                                                                            \
    if (is_recorded)                                                                               \
        io_enter(&frame, &about_##symbol);                                                         \
    type result = call;                                                                            \
    if (is_recorded)                                                                               \
    io_leave(&frame, &about_##symbol, bytes)

#define IO_WRAP(type, symbol, name, direction, parameters, is_wanted, call, bytes)                 \
    IO_DEFINE(type, symbol, symbol, name, direction, parameters)                                   \
    {                                                                                              \
        IO_BODY(type, symbol, symbol, is_wanted, call, bytes);                                     \
        return result;                                                                             \
    }

static inline int io_changed(int result)
{
    io_files_changed();
    return result;
}

#endif
