/* What may stand for an option's value or an operand; complete.h has the form of the answer. */
#ifndef PERFD_CLI_COMPLETE_VALUES_H
#define PERFD_CLI_COMPLETE_VALUES_H

#include <glib.h>

/* Prints `word` if it begins with `typed`. */
void complete_offer(const char *typed, const char *word, const char *meaning);

/* Each prints an answer's first line, and then its words. `command` is such as "filter set". */
void complete_value(const char *command, const GOptionEntry *entry, const char *typed);
void complete_operand(const char *command, const char *operands, unsigned position,
                      const char *typed);

#endif
