#include "lib/base/help.h"

#include <stdio.h>

static char *name_of(const GOptionEntry *entry)
{
    return g_strjoin(" ", entry->long_name, entry->arg_description, NULL);
}

void help_print_options(const GOptionEntry *entries)
{
    int width = 0;
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        g_autofree char *name = name_of(entry);
        width = MAX(width, (int)strlen(name));
    }
    puts("\nOptions:");
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        g_autofree char *name = name_of(entry);
        const char letter[] = {'-', entry->short_name, ',', '\0'};
        printf("  %3s --%-*s  %s\n", entry->short_name ? letter : "", width, name,
               entry->description);
    }
}

void help_print_examples(const char *examples)
{
    printf("\nExamples:\n%s", examples);
}
