/* Keywords and their near misses, in ASCII whatever the locale. Letter case is ignored. */
#ifndef PERFD_FILTER_WORDS_H
#define PERFD_FILTER_WORDS_H

#include "lib/filter/utf8.h"

static inline bool ascii_is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_upper(int c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_lower(int c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool ascii_is_alnum(int c)
{
    return ascii_is_digit(c) || ascii_is_upper(c) || ascii_is_lower(c);
}

/* The letters, digits and underscores at `at`. */
struct span word_at(const char *at);

/* Whether at most `edits` letters must be added, dropped, changed or swapped to get `known`. */
bool word_is_near(struct span word, const char *known, unsigned edits);

static inline bool word_is(struct span word, const char *known)
{
    return word_is_near(word, known, 0);
}

/* The nearest of a list that ends with NULL, or NULL if each takes more edits. */
const char *word_nearest(struct span word, const char *const *known, unsigned edits);

#endif
