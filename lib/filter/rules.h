/* Adding rules and their patterns to the filter, for both languages. Spans lie in the text. */
#ifndef PERFD_FILTER_RULES_H
#define PERFD_FILTER_RULES_H

#include "lib/filter/parser.h"

/* A rule on the parser's line that fits every call of every kind its action can apply to. */
struct filter_rule rules_begin(const struct parser *parser, enum filter_action action);

/* Each returns false after filling the error. */
bool rules_add(struct parser *parser, const struct filter_rule *rule, struct span pattern);
bool rules_add_context(struct parser *parser, struct span pattern, uint32_t *context);
bool rules_add_signature(struct parser *parser, struct span pattern); /* to the latest rule */

#endif
