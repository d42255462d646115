/* The calls on file descriptors. Each goes on to the C library's, and so can still be cancelled. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/uio.h>

#include "client-lib/io/io.h"

#define LIST(...) __VA_ARGS__

static bool takes_mode(int flags)
{
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

#define OPEN(symbol, name, parameters, arguments)                                                  \
    IO_DEFINE(int, symbol, symbol, name, MOVES_NOTHING, (LIST parameters, int flags, ...))         \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;                          \
        va_end(rest);                                                                              \
        IO_BODY(int, symbol, symbol, io_wants_path(CALLER), next(LIST arguments, flags, mode), 0); \
        return io_changed(result);                                                                 \
    }

#define BY_PATH(symbol, name, parameters, arguments)                                               \
    IO_WRAP(int, symbol, name, MOVES_NOTHING, parameters, io_wants_path(CALLER),                   \
            io_changed(next arguments), 0)

#define ON_FILE(symbol, name, parameters, call)                                                    \
    IO_WRAP(int, symbol, name, MOVES_NOTHING, parameters,                                          \
            io_wants_descriptor(CALLER, fd, MOVES_NOTHING), call, 0)

#define MOVE(symbol, name, direction, parameters, arguments)                                       \
    IO_WRAP(ssize_t, symbol, name, direction, (int fd, LIST parameters),                           \
            io_wants_descriptor(CALLER, fd, direction), next(fd, LIST arguments), result)

/* These are only watched. */
#define REPLACE(symbol, parameters, arguments)                                                     \
    IO_WRAP(int, symbol, symbol, MOVES_NOTHING, parameters, false, io_changed(next arguments), 0)

#define VECTOR const struct iovec *parts, int count

/* clang-format off */
OPEN(open, open, (const char *path), (path))
OPEN(open64, open, (const char *path), (path))
OPEN(openat, openat, (int dir, const char *path), (dir, path))
OPEN(openat64, openat, (int dir, const char *path), (dir, path))
BY_PATH(__open_2, open, (const char *path, int flags), (path, flags))
BY_PATH(__open64_2, open, (const char *path, int flags), (path, flags))
BY_PATH(__openat_2, openat, (int dir, const char *path, int flags), (dir, path, flags))
BY_PATH(__openat64_2, openat, (int dir, const char *path, int flags), (dir, path, flags))
BY_PATH(creat, creat, (const char *path, mode_t mode), (path, mode))
BY_PATH(creat64, creat, (const char *path, mode_t mode), (path, mode))

ON_FILE(close, close, (int fd), io_changed(next(fd)))
ON_FILE(fsync, fsync, (int fd), next(fd))
ON_FILE(fdatasync, fdatasync, (int fd), next(fd))
ON_FILE(ftruncate, ftruncate, (int fd, off_t size), next(fd, size))
ON_FILE(ftruncate64, ftruncate, (int fd, off_t size), next(fd, size))

MOVE(read, read, READS, (void *data, size_t size), (data, size))
MOVE(__read_chk, read, READS, (void *data, size_t size, size_t room), (data, size, room))
MOVE(pread, pread, READS, (void *data, size_t size, off_t at), (data, size, at))
MOVE(pread64, pread, READS, (void *data, size_t size, off_t at), (data, size, at))
MOVE(__pread_chk, pread, READS, (void *data, size_t size, off_t at, size_t room),
     (data, size, at, room))
MOVE(__pread64_chk, pread, READS, (void *data, size_t size, off_t at, size_t room),
     (data, size, at, room))
MOVE(readv, readv, READS, (VECTOR), (parts, count))
MOVE(preadv, preadv, READS, (VECTOR, off_t at), (parts, count, at))
MOVE(preadv64, preadv, READS, (VECTOR, off_t at), (parts, count, at))
MOVE(preadv2, preadv2, READS, (VECTOR, off_t at, int flags), (parts, count, at, flags))
MOVE(preadv64v2, preadv2, READS, (VECTOR, off_t at, int flags), (parts, count, at, flags))

MOVE(write, write, WRITES, (const void *data, size_t size), (data, size))
MOVE(pwrite, pwrite, WRITES, (const void *data, size_t size, off_t at), (data, size, at))
MOVE(pwrite64, pwrite, WRITES, (const void *data, size_t size, off_t at), (data, size, at))
MOVE(writev, writev, WRITES, (VECTOR), (parts, count))
MOVE(pwritev, pwritev, WRITES, (VECTOR, off_t at), (parts, count, at))
MOVE(pwritev64, pwritev, WRITES, (VECTOR, off_t at), (parts, count, at))
MOVE(pwritev2, pwritev2, WRITES, (VECTOR, off_t at, int flags), (parts, count, at, flags))
MOVE(pwritev64v2, pwritev2, WRITES, (VECTOR, off_t at, int flags), (parts, count, at, flags))

REPLACE(dup2, (int from, int to), (from, to))
REPLACE(dup3, (int from, int to, int flags), (from, to, flags))
/* clang-format on */
