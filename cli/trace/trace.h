/* The subcommands of `perfctl trace`. */
#ifndef PERFD_CLI_TRACE_TRACE_H
#define PERFD_CLI_TRACE_TRACE_H

#include "cli/source/view.h"

int command_trace_start(char **argv);
int command_trace_stop(char **argv);
int command_trace_dump(char **argv);
int command_trace_status(char **argv);

extern const struct view trace_status_view;

#endif
