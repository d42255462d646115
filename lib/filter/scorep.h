/* Score-P's filter files. */
#ifndef PERFD_FILTER_SCOREP_H
#define PERFD_FILTER_SCOREP_H

#include "lib/filter/parser.h"

/* Whether this opens or closes a block, or nearly does. */
bool scorep_is_block_keyword(struct span word);

/* Puts the parser at the first word outside comments, and says whether that is such a keyword. */
bool scorep_begins(struct parser *parser);

/* The rest of the text. Returns false after filling the error. */
bool scorep_read(struct parser *parser);

#endif
