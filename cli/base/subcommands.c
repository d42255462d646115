#include "cli/base/subcommands.h"

#include "cli/base/command.h"
#include "cli/base/suggest.h"

const struct subcommand *subcommand_named(const struct subcommand *table, const char *name)
{
    for (const struct subcommand *row = table; row && row->name; row++)
        if (g_strcmp0(name, row->name) == 0)
            return row;
    return NULL;
}

static char *list_names(const struct subcommand *table)
{
    GString *names = g_string_new(table->name);
    for (const struct subcommand *row = table + 1; row->name; row++)
        g_string_append_printf(names, "%s%s", row[1].name ? ", " : " or ", row->name);
    return g_string_free(names, false);
}

static void say_unknown(const struct subcommand *table, char **argv)
{
    struct suggestion suggestion = {.typed = argv[1]};
    for (const struct subcommand *row = table; row->name; row++)
        suggestion_offer(&suggestion, row->name);
    g_autofree char *names = list_names(table);
    if (suggestion.best)
        say("unknown subcommand \"%s\" (did you mean %s?)", argv[1], suggestion.best);
    else
        say("unknown subcommand \"%s\"; %s takes %s", argv[1], argv[0], names);
}

int subcommands_run(const struct subcommand *table, char **argv)
{
    const struct subcommand *subcommand = subcommand_named(table, argv[1]);
    if (!subcommand) {
        say_unknown(table, argv);
        return EXIT_USAGE;
    }
    g_autofree char *name = g_strjoin(" ", argv[0], subcommand->name, NULL);
    argv[1] = name;
    return subcommand->run(argv + 1);
}

int subcommands_require(const struct usage *usage, char **argv)
{
    if (argv[1] && argv[1][0] != '-')
        return subcommands_run(usage->subcommands, argv);
    struct arguments arguments;
    if (arguments_parse(&arguments, usage, NULL, argv)) {
        g_autofree char *names = list_names(usage->subcommands);
        say("%s needs one of %s; see perfctl %s --help", argv[0], names, argv[0]);
        arguments_clear(&arguments);
    }
    return EXIT_USAGE;
}
