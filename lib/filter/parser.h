/* A place in a filter's text, and what has been made of the text before it. */
#ifndef PERFD_FILTER_PARSER_H
#define PERFD_FILTER_PARSER_H

#include "lib/filter/compiled.h"

/* The text is valid UTF-8 and ends with a NUL. Lines end with \n alone. */
struct parser {
    const char *text;
    const char *at;
    uint32_t line;
    bool is_live;
    bool (*is_called_off)(void);
    struct compiled_filter *compiled;
    struct filter_rule *rules;
    const char **contexts;
    struct filter_tool *tools;
    struct recycler regex_memory;
    int64_t start_cpu_ms;
    struct filter_error *error;
};

/* Copies the text to `room`, of 2 * length + 1 bytes, and puts the parser at its start. */
bool parser_load(struct parser *parser, struct span bytes, char *room);

/* Each fills the error and returns false. `where` is in the text, or NULL for the whole file. */
bool parser_fail(struct parser *parser, const char *where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool parser_fail_for_memory(struct parser *parser);

/* Arguments for "%.*s": as much of a span as a message can quote. */
#define SHOWN(span) parser_shown_length(span), (span).start
int parser_shown_length(struct span span);

/* In the filter's memory. NULL after filling the error. */
void *parser_take(struct parser *parser, size_t size);
void *parser_keep(struct parser *parser, const void *bytes, size_t size); /* and a NUL */

/* Goes to the start of the next line; false if there is none. */
bool parser_next_line(struct parser *parser);
void parser_rewind(struct parser *parser);

#endif
