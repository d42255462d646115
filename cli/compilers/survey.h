/* The functions that gcc would instrument, from a first pass that stops before most optimisation.
 */
#ifndef PERFD_COMPILERS_SURVEY_H
#define PERFD_COMPILERS_SURVEY_H

#include "cli/compilers/command_line.h"
#include "cli/compilers/verdicts.h"

/* Names and files are spelled as gcc compares them with its lists of exclusions. */
struct surveyed_function {
    struct candidate candidate; /* first, so that the list serves verdicts_give */
    const char *name;
};

struct survey {
    GPtrArray *functions;
    GHashTable *files; /* a set: all that those functions have code in */
    GStringChunk *texts;
};

/* `start` is the compiler with the wrapper's flags. NULL if a source cannot be read twice or does
 * not compile, which is for the real pass to say. */
struct survey *survey_take(const GPtrArray *start, const struct command_line *line);
void survey_destroy(struct survey *survey);

#endif
