/* Patterns and names are matched as UTF-8. A byte that is none is read as Latin-1. */
#ifndef PERFD_FILTER_UTF8_H
#define PERFD_FILTER_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `length` bytes, not ended by a NUL. */
struct span {
    const char *start;
    size_t length;
};

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){start, (size_t)(end - start)};
}

static inline const char *span_end(struct span span)
{
    return span.start + span.length;
}

static inline bool utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

bool utf8_is_valid(struct span bytes);

/* Writes at most twice as many bytes, and says how many. */
size_t utf8_mend(struct span bytes, char *out);

/* The same with such a byte as \xNN, as reports show it: at most four times as many. */
size_t utf8_escape(struct span bytes, char *out);

/* The character at `*at` in valid text, which is then passed. */
uint32_t utf8_next(const char **at);

#endif
