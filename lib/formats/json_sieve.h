/* yajl knows no NaN, so the bytes are sifted on their way to it. */
#ifndef PERFD_FORMATS_JSON_SIEVE_H
#define PERFD_FORMATS_JSON_SIEVE_H

#include <stdbool.h>
#include <stddef.h>

struct sieve {
    bool in_string;
    bool is_escaped;
    const char *rest; /* of the word NaN or Infinity that has begun */
    bool holds_minus; /* the last chunk ended in one, which may be that of -Infinity */
};

/* The offset of the next N or I outside strings, or `size`. */
size_t sieve_find_word(struct sieve *sieve, const char *bytes, size_t at, size_t size);

#endif
