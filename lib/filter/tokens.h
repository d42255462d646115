/* The pieces of a statement. Functions that take a parser pass what they read, and return false
 * after filling the error; the others only look. */
#ifndef PERFD_FILTER_TOKENS_H
#define PERFD_FILTER_TOKENS_H

#include "lib/filter/parser.h"

/* Of the blank at `at`; 0 if there is none. */
size_t token_blank_length(const char *at);

/* Past blanks, and past a comment that follows them. */
const char *token_next(const char *at);

/* Whether a comment begins here, if this is the start of a line or comes after a blank. */
bool token_is_comment(const char *at);

static inline bool token_is_line_end(const char *at)
{
    return !*at || *at == '\n';
}

bool token_is_quoted(const char *at);

/* Up to a blank that has no backslash. In a clause, also up to the bracket that closes it. */
struct span token_at(const char *at, bool is_in_clause);

/* The same without a count at its end. */
struct span token_without_count(struct span token);

/* Past the count that comes next, or `at` if none does. */
const char *token_past_count(const char *at);

/* The next token, or what is between its quotes. It is empty if there is none. */
bool token_read_text(struct parser *parser, bool is_in_clause, struct span *text);

/* The same, but stops before a count. */
bool token_read_pattern(struct parser *parser, bool is_in_clause, struct span *pattern);

/* Leaves `range` alone unless a colon comes next. */
bool token_read_count(struct parser *parser, struct filter_range *range);

#endif
