/* The calls on stdio's streams. The C library makes its own system calls without passing through
 * descriptors.c, so these count the bytes that the program hands over or receives. */
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "client-lib/io/io.h"

#define LIST(...) __VA_ARGS__

static FILE *opened(FILE *stream)
{
    io_files_changed();
    return stream;
}

/* Negative where the stream has no position. */
static int64_t position_of(FILE *stream)
{
    const int saved_errno = errno;
    const int64_t position = ftello(stream);
    errno = saved_errno;
    return position;
}

#define OPEN(symbol, name, parameters, arguments)                                                  \
    IO_WRAP(FILE *, symbol, name, MOVES_NOTHING, parameters, io_wants_path(CALLER),                \
            opened(next arguments), 0)

#define ON(stream, type, symbol, name, direction, parameters, call, bytes)                         \
    IO_WRAP(type, symbol, name, direction, parameters, io_wants_stream(CALLER, stream, direction), \
            call, bytes)

/* The function, and its twin that takes no lock. */
#define TWINS(stream, type, name, direction, parameters, call, bytes)                              \
    ON(stream, type, name, name, direction, parameters, call, bytes)                               \
    ON(stream, type, name##_unlocked, name, direction, parameters, call, bytes)

#define VARIADIC(symbol, like, name, direction, parameters, is_wanted, arguments, bytes)           \
    IO_DEFINE(int, symbol, like, name, direction, (LIST parameters, ...))                          \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        BEFORE_##direction;                                                                        \
        IO_BODY(int, symbol, like, is_wanted, next(LIST arguments, rest), bytes);                  \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

/* The function, and its twin that takes a va_list. */
#define FORMATTED(symbol, like, name, direction, parameters, is_wanted, arguments, bytes)          \
    IO_DEFINE(int, like, like, v##name, direction, (LIST parameters, va_list rest))                \
    {                                                                                              \
        BEFORE_##direction;                                                                        \
        IO_BODY(int, like, like, is_wanted, next(LIST arguments, rest), bytes);                    \
        return result;                                                                             \
    }                                                                                              \
    VARIADIC(symbol, like, name, direction, parameters, is_wanted, arguments, bytes)

#define BEFORE_WRITES (void)0
#define PRINT(symbol, like, name, parameters, is_wanted, arguments)                                \
    FORMATTED(symbol, like, name, WRITES, parameters, is_wanted, arguments, result)
#define TO(stream) io_wants_stream(CALLER, stream, WRITES)
#define TO_FD io_wants_descriptor(CALLER, fd, WRITES)

/* Only the stream's position tells how much fscanf took. */
#define BEFORE_READS int64_t start = -1
#define SCAN(symbol, like)                                                                         \
    FORMATTED(symbol, like, fscanf, READS, (FILE * stream, FORMAT),                                \
              io_wants_stream(CALLER, stream, READS) && (start = position_of(stream)) >= 0,        \
              (stream, format), position_of(stream) - start)

#define FORMAT const char *format
#define ITEMS size_t size, size_t count, FILE *stream
#define ITEM_BYTES (int64_t)(result * size)
#define LINE_BYTES (result ? (int64_t)strlen(result) : 0)
#define TEXT_BYTES(extra) (result == EOF ? 0 : (int64_t)strlen(text) + (extra))
#define ONE_BYTE (result != EOF)

/* clang-format off */
OPEN(fopen, fopen, (const char *path, const char *mode), (path, mode))
OPEN(fopen64, fopen, (const char *path, const char *mode), (path, mode))
OPEN(freopen, freopen, (const char *path, const char *mode, FILE *old), (path, mode, old))
OPEN(freopen64, freopen, (const char *path, const char *mode, FILE *old), (path, mode, old))
ON(stream, int, fclose, fclose, MOVES_NOTHING, (FILE *stream), io_changed(next(stream)), 0)
IO_WRAP(int, pclose, pclose, MOVES_NOTHING, (FILE *stream), false, io_changed(next(stream)), 0)
TWINS(stream, int, fflush, MOVES_NOTHING, (FILE *stream), next(stream), 0)

TWINS(stream, size_t, fread, READS, (void *data, ITEMS), next(data, size, count, stream),
      ITEM_BYTES)
ON(stream, size_t, __fread_chk, fread, READS, (void *data, size_t room, ITEMS),
   next(data, room, size, count, stream), ITEM_BYTES)
ON(stream, size_t, __fread_unlocked_chk, fread, READS, (void *data, size_t room, ITEMS),
   next(data, room, size, count, stream), ITEM_BYTES)
TWINS(stream, char *, fgets, READS, (char *line, int size, FILE *stream), next(line, size, stream),
      LINE_BYTES)
ON(stream, char *, __fgets_chk, fgets, READS, (char *line, size_t room, int size, FILE *stream),
   next(line, room, size, stream), LINE_BYTES)
ON(stream, char *, __fgets_unlocked_chk, fgets, READS,
   (char *line, size_t room, int size, FILE *stream), next(line, room, size, stream), LINE_BYTES)
ON(stream, ssize_t, getline, getline, READS, (char **line, size_t *room, FILE *stream),
   next(line, room, stream), result)
ON(stream, ssize_t, getdelim, getdelim, READS, (char **line, size_t *room, int end, FILE *stream),
   next(line, room, end, stream), result)
ON(stream, ssize_t, __getdelim, getline, READS, (char **line, size_t *room, int end, FILE *stream),
   next(line, room, end, stream), result)
TWINS(stream, int, fgetc, READS, (FILE *stream), next(stream), ONE_BYTE)
ON(stream, int, getc, getc, READS, (FILE *stream), next(stream), ONE_BYTE)
ON(stdin, int, getchar, getchar, READS, (void), next(), ONE_BYTE)
SCAN(fscanf, vfscanf)
SCAN(__isoc99_fscanf, __isoc99_vfscanf)
#if __GLIBC_PREREQ(2, 38)
SCAN(__isoc23_fscanf, __isoc23_vfscanf)
#endif

TWINS(stream, size_t, fwrite, WRITES, (const void *data, ITEMS), next(data, size, count, stream),
      ITEM_BYTES)
TWINS(stream, int, fputs, WRITES, (const char *text, FILE *stream), next(text, stream),
      TEXT_BYTES(0))
ON(stdout, int, puts, puts, WRITES, (const char *text), next(text), TEXT_BYTES(1))
TWINS(stream, int, fputc, WRITES, (int byte, FILE *stream), next(byte, stream), ONE_BYTE)
ON(stream, int, putc, putc, WRITES, (int byte, FILE *stream), next(byte, stream), ONE_BYTE)
ON(stdout, int, putchar, putchar, WRITES, (int byte), next(byte), ONE_BYTE)
PRINT(fprintf, vfprintf, fprintf, (FILE *stream, FORMAT), TO(stream), (stream, format))
PRINT(__fprintf_chk, __vfprintf_chk, fprintf, (FILE *stream, int level, FORMAT), TO(stream),
      (stream, level, format))
PRINT(printf, vprintf, printf, (FORMAT), TO(stdout), (format))
PRINT(__printf_chk, __vprintf_chk, printf, (int level, FORMAT), TO(stdout), (level, format))
PRINT(dprintf, vdprintf, dprintf, (int fd, FORMAT), TO_FD, (fd, format))
PRINT(__dprintf_chk, __vdprintf_chk, dprintf, (int fd, int level, FORMAT), TO_FD,
      (fd, level, format))
/* clang-format on */
