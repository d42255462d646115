/* What follows a rule's pattern: clauses in brackets, and tools. */
#ifndef PERFD_FILTER_CLAUSES_H
#define PERFD_FILTER_CLAUSES_H

#include "lib/filter/parser.h"

/* Whether the token at `at` opens a clause, or nearly does. */
bool clause_opens(const char *at);

/* Whether it does that, or is the word `tool`. */
bool clause_or_tool_opens(const char *at);

/* Up to the end of the statement. A start or a stop takes its `pattern` from its region clause.
 * Returns false after filling the error. */
bool clauses_read(struct parser *parser, struct filter_rule *rule, struct span *pattern);

/* `on` or `off`, as the next word. */
bool clause_read_switch(struct parser *parser, bool *is_on);

#endif
