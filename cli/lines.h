#ifndef PERFD_CLI_LINES_H
#define PERFD_CLI_LINES_H

#include <stdbool.h>

/* perfctl lines on and off; `argv` begins with that name. */
int command_lines_switch(char **argv, bool is_on);

#endif
