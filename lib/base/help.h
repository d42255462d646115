/* The layout of --help, alike in all programs. The man pages are made from it; see man/help.py. */
#ifndef PERFD_BASE_HELP_H
#define PERFD_BASE_HELP_H

#include <glib.h>

/* The row of --help itself, for a GOptionEntry table. */
#define HELP_ENTRY(flag)                                                                           \
    {                                                                                              \
        "help", 'h', 0, G_OPTION_ARG_NONE, flag, "print this help", NULL                           \
    }

/* Print the sections Options and Examples. An example is a line with a command and, after two
 * spaces or more, perhaps a remark. */
void help_print_options(const GOptionEntry *entries);
void help_print_examples(const char *examples);

#endif
