#ifndef PERFD_CLI_VIEWS_LINES_H
#define PERFD_CLI_VIEWS_LINES_H

/* Each `argv` begins with the subcommand's name. */
int command_lines_on(char **argv);
int command_lines_off(char **argv);

#endif
