/* perfd's own filter language. */
#ifndef PERFD_FILTER_STATEMENTS_H
#define PERFD_FILTER_STATEMENTS_H

#include "lib/filter/parser.h"

/* The whole text. Returns false after filling the error. */
bool statements_read(struct parser *parser);

#endif
