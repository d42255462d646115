/* `perfctl complete WORD...`, which the scripts in etc/completion run at a Tab.
 *
 * The words are those after `perfctl`, up to the unfinished one. The answer's first line says what
 * the shell is to add by itself: `nothing`, `files`, `directories`, or `command N` if another
 * command line begins at word N, counted from 1. Each further line is a word that fits, a tab and
 * its meaning. Of an unfinished `--option=value`, only the value is completed. */
#ifndef PERFD_CLI_COMPLETE_H
#define PERFD_CLI_COMPLETE_H

#include "cli/base/command.h"

/* `words` has at least one. Returns the exit status, or exits. */
int complete(const struct command *commands, char **words);

#endif
