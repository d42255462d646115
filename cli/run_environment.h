/* The environment that makes a command's processes report to its job. */
#ifndef PERFD_CLI_RUN_ENVIRONMENT_H
#define PERFD_CLI_RUN_ENVIRONMENT_H

#include "cli/run_settings.h"
#include "lib/base/error.h"

/* perfctl's own, with the client preloaded and the settings added. Free it with g_strfreev. */
char **run_environment_create(const struct run_settings *settings, struct error *err);

/* Takes `environment`, and returns it with the library at `path` preloaded. */
char **run_environment_preload(char **environment, const char *path);

/* Takes `environment`, and returns it with the job and its daemon added. */
char **run_environment_join(char **environment, const char *token, const char *runtime_dir);

#endif
