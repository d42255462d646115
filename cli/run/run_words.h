/* Telling the words of `perfctl run` from those of its command. */
#ifndef PERFD_CLI_RUN_RUN_WORDS_H
#define PERFD_CLI_RUN_RUN_WORDS_H

#include <stdbool.h>

/* Fills `values`, by row of run_options, with what was given; a switch that is on is "1". Moves
 * `argv` to the command. Returns false after saying what is wrong. */
bool run_words_read(char ***argv, char **values);

#endif
