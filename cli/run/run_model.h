/* `perfctl run --model`: the daemon opens no file of a user's, so it is handed the model's text. */
#ifndef PERFD_CLI_RUN_RUN_MODEL_H
#define PERFD_CLI_RUN_RUN_MODEL_H

#include "cli/run/run_child.h"
#include "cli/run/run_settings.h"

/* Reads the model, if there is one, into the settings. False after saying what is wrong. */
bool run_model_read(struct run_settings *settings);

/* Warns if it has not fitted the job in `directory`. */
void run_model_finish(const struct run_settings *settings, const struct child *child,
                      const char *directory);

#endif
