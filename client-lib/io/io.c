#include "client-lib/io/io.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define MEMORY_DEVICES 1 /* the major number of /dev/null, /dev/zero and /dev/urandom */
#define KNOWN_STREAMS 8

extern __attribute__((visibility("hidden"))) struct io_function *__start_io_functions[];
extern __attribute__((visibility("hidden"))) struct io_function *__stop_io_functions[];

static _Atomic pid_t own_pid;
static atomic_bool is_idle_fork;
static _Atomic uint64_t file_changes;
static const struct perfd_name *metrics[WRITES + 1];

/* A system call would cost many times more than a buffered putc. */
static FAST_TLS struct known_stream {
    const FILE *stream;
    uint64_t file_changes;
    bool is_file;
} known_streams[KNOWN_STREAMS];

static bool is_file_type(mode_t mode, unsigned device_major)
{
    return S_ISREG(mode) || S_ISDIR(mode) || S_ISBLK(mode) ||
           (S_ISCHR(mode) && device_major == MEMORY_DEVICES);
}

/* The kernel is asked each time, since descriptors also change in ways that cannot be interposed.
 * Unlike fstat, this statx sends a network file system to no server. */
static bool is_file(int fd)
{
    const int saved_errno = errno;
    struct statx brief;
    struct stat full;
    const bool result =
        fd >= 0 && (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &brief) == 0
                        ? is_file_type(brief.stx_mode, brief.stx_rdev_major)
                        : errno != EBADF && fstat(fd, &full) == 0 &&
                              is_file_type(full.st_mode, major(full.st_rdev)));
    errno = saved_errno;
    return result;
}

/* What an MPI call does is its own, and MPI-IO's bytes are counted there. A forked child is left
 * alone until it moves data: most only arrange their descriptors and exec. */
static bool is_programs(const void *caller, enum direction direction)
{
    const enum wire_kind kind = perfd_open_kind();
    return own_pid && kind != WIRE_MPI &&
           !(is_idle_fork && kind == WIRE_TEXT && direction == MOVES_NOTHING) &&
           perfd_library_may_record(caller);
}

/* A vfork child has the memory of its parent. */
static bool is_own_process(void)
{
    return getpid() == own_pid;
}

bool io_wants_path(const void *caller)
{
    return is_programs(caller, MOVES_NOTHING) && is_own_process();
}

bool io_wants_descriptor(const void *caller, int fd, enum direction direction)
{
    return is_programs(caller, direction) && is_file(fd) && is_own_process();
}

bool io_wants_stream(const void *caller, FILE *stream, enum direction direction)
{
    if (!is_programs(caller, direction))
        return false;
    if (!stream) /* fflush of all */
        return true;
    const int saved_errno = errno;
    const int fd = fileno(stream);
    errno = saved_errno;
    struct known_stream *known = &known_streams[(unsigned)fd % KNOWN_STREAMS];
    const uint64_t changes = file_changes;
    if (fd < 0 || known->stream != stream || known->file_changes != changes)
        *known = (struct known_stream){stream, changes, is_file(fd)};
    return known->is_file;
}

void io_files_changed(void)
{
    file_changes++;
}

void io_enter(struct frame *frame, struct io_function *function)
{
    if (!function->region)
        function->region = perfd_intern(WIRE_LIBRARY, function->name);
    if (is_idle_fork)
        is_idle_fork = false;
    perfd_library_enter(frame, function->region);
}

void io_leave(const struct frame *frame, const struct io_function *function, int64_t bytes)
{
    if (function->direction != MOVES_NOTHING)
        perfd_add(frame->node, metrics[function->direction], bytes > 0 ? (double)bytes : 0);
    perfd_library_leave(frame);
}

static void after_fork(void)
{
    own_pid = getpid();
    is_idle_fork = true;
}

__attribute__((constructor)) static void start(void)
{
    for (struct io_function **at = __start_io_functions; at != __stop_io_functions; at++)
        if (io_route(*at) != (*at)->wrapper && !perfd_is_starter())
            perfd_warn("own-io-function",
                       "calls of %s are not recorded, since a library of the program replaces that "
                       "part of the C library",
                       (*at)->symbol);
    if (perfd_is_starter())
        return;
    metrics[READS] = perfd_intern(WIRE_TEXT, WIRE_BYTES_READ);
    metrics[WRITES] = perfd_intern(WIRE_TEXT, WIRE_BYTES_WRITTEN);
    pthread_atfork(NULL, NULL, after_fork);
    own_pid = getpid();
}
