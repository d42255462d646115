/* The parts of `perfctl anomalies` that have to do with a learnt model. */
#ifndef PERFD_CLI_ANOMALIES_ANOMALIES_MODEL_H
#define PERFD_CLI_ANOMALIES_ANOMALIES_MODEL_H

#include "cli/source/graphs.h"

/* `argv` begins with "anomalies train". Returns the exit status. */
int anomalies_train(char **argv);

/* As source_scored, with the model in `file`; fails if that does not fit the run. `about` gets
 * what the model could judge, for the result's "model". */
struct job *source_scored_by_model(struct source *source, struct graph_choice *choice,
                                   const char *file, double threshold, json_t **about,
                                   struct error *err);

/* Prints nothing for a result with no "model". */
void anomalies_print_model(const json_t *result);

#endif
