/* `load_tool` and `tool`. Each returns false after filling the error. */
#ifndef PERFD_FILTER_TOOLS_H
#define PERFD_FILTER_TOOLS_H

#include "lib/filter/parser.h"

bool tools_inherit(struct parser *parser, const struct filter_options *options);

/* The parser is past the keyword, which is at `keyword`. */
bool tools_read_load(struct parser *parser, const char *keyword);

/* The parser is past the word `tool`. */
bool tools_read_use(struct parser *parser, struct filter_rule *rule);

#endif
