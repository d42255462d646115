/* The environment that makes a command's processes report to its job. */
#ifndef PERFD_CLI_RUN_RUN_ENVIRONMENT_H
#define PERFD_CLI_RUN_RUN_ENVIRONMENT_H

#include "cli/run/run_settings.h"
#include "lib/base/error.h"

#define RUN_JOB_ID_VARIABLE "PERFD_JOB_ID"

/* perfctl's own, with the client preloaded and the settings added. Free it with g_strfreev. */
char **run_environment_create(const struct run_settings *settings, struct error *err);

/* Takes `environment`, and returns it with the library at `path` preloaded. */
char **run_environment_preload(char **environment, const char *path);

/* The same for a process that has inherited its settings as variables. NULL if perfd's libraries
 * are missing; a wrapper or libomp that is missing here is done without. */
char **run_environment_inherit(char **command);

/* Takes `environment`, and returns it with the job and its daemon added. */
char **run_environment_join(char **environment, const char *token, const char *runtime_dir);

/* The same, so that launchers can take the job to other nodes. */
char **run_environment_offer(char **environment, const char *id);

/* Takes `environment`, and returns it without the paths that hold only on this node. */
char **run_environment_leave(char **environment);

#endif
