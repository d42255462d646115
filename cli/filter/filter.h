/* The subcommands of perfctl filter. Each gets "filter NAME" as argv[0], and returns the exit
 * status. */
#ifndef PERFD_CLI_FILTER_FILTER_H
#define PERFD_CLI_FILTER_FILTER_H

int command_filter_check(char **argv);
int command_filter_clear(char **argv);
int command_filter_set(char **argv);
int command_filter_show(char **argv);
int command_filter_suggest(char **argv);

#endif
