/* PCRE2 on a filter's own memory, with its work counted. Patterns and names are valid UTF-8. */
#ifndef PERFD_FILTER_REGEX_H
#define PERFD_FILTER_REGEX_H

#include <stdint.h>

#include "lib/filter/outcome.h"
#include "lib/filter/pool.h"
#include "lib/filter/utf8.h"

#define REGEX_BYTES_MAX 4096

struct regex;

struct regex_error {
    size_t offset;
    char message[128]; /* empty when there was no memory */
};

/* It lives as long as the recycler's pool. */
struct regex *regex_compile(struct recycler *memory, const char *pattern,
                            struct regex_error *error);

bool regex_repeats_group(const struct regex *regex);

/* What one thread needs for matching. NULL when there is no memory. */
struct regex_matcher *regex_matcher_create(struct recycler *memory);

/* Steps can be far longer than usual. After half a second on one name, each try gets only a few. */
void regex_matcher_begin_name(struct regex_matcher *matcher);

/* By backtracking: quick for most patterns, and endless for some. */
enum outcome regex_try(struct regex_matcher *matcher, const struct regex *regex, struct span name,
                       int64_t *steps);

/* Following all ways at once: slower, but never exponential. Not every pattern allows it. */
enum outcome regex_try_in_one_pass(struct regex_matcher *matcher, const struct regex *regex,
                                   struct span name, int64_t *steps);

#endif
