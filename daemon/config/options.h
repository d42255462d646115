/* The daemon's settings, from its command line and its configuration file. */
#ifndef PERFD_DAEMON_CONFIG_OPTIONS_H
#define PERFD_DAEMON_CONFIG_OPTIONS_H

#include <glib.h>
#include <stdint.h>

#include "daemon/config/config.h"

struct options {
    char *runtime_dir;
    char *state_dir;
    struct config config;
    char *config_path;
    bool config_may_be_absent;
    bool config_is_borrowed; /* the site's file, read by a user's daemon */
    bool runtime_dir_was_chosen;
    gboolean is_system;
    gboolean detach;
    gboolean check_config;
    gboolean show_version;
    uint64_t idle_exit_ns;
};

/* The command line wins over the file, and the file over the environment. Prints the help and exits
 * if asked to. */
bool options_load(struct options *options, int argc, char **argv, struct error *err);
void options_clear(struct options *options);

/* The file as it is now. Clear `config` after a failure too. */
bool options_read_config(const struct options *options, struct config *config, struct error *err);

#endif
