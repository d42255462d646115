/* `perfctl run --export`: other tools' files in the experiment directory. */
#ifndef PERFD_CLI_RUN_RUN_EXPORT_H
#define PERFD_CLI_RUN_RUN_EXPORT_H

#include "cli/run/run_child.h"
#include "cli/run/run_settings.h"

/* Whether the formats can be written; if not, it has said why. */
bool run_export_check(const struct run_settings *settings);

/* `shown` is the complete directory, as the user would type it. */
void run_export_finish(const struct run_settings *settings, const struct child *child,
                       const char *shown);

#endif
