#include "cli/base/arguments.h"

#include <stdlib.h>

#include "cli/base/command.h"
#include "cli/base/suggest.h"
#include "lib/base/help.h"
#include "lib/formats/time_unit.h"
#include "lib/wire/settings.h"

struct common_flags {
    gboolean json;
    gboolean csv;
    gboolean help;
    char *time_unit;
};

static GArray *all_entries(const struct usage *usage, const GOptionEntry *own,
                           struct common_flags *flags)
{
    const GOptionEntry formats[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "print JSON", NULL},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &flags->csv, "print CSV", NULL},
    };
    GOptionEntry unit = {"time-unit",
                         0,
                         0,
                         G_OPTION_ARG_FILENAME,
                         &flags->time_unit,
                         "s, ms, us or ns, for a file that states none",
                         "UNIT"};
    GOptionEntry help = HELP_ENTRY(&flags->help);
    GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    if (usage->has_time_unit)
        g_array_append_val(entries, unit);
    if (usage->has_formats)
        g_array_append_vals(entries, formats, G_N_ELEMENTS(formats));
    g_array_append_val(entries, help);
    return entries;
}

static void print_help(const char *command, const struct usage *usage, const GOptionEntry *entries)
{
    if (usage->operands)
        printf("Usage: perfctl %s [OPTION...]%s%s\n", command, *usage->operands ? " " : "",
               usage->operands);
    if (usage->subcommands)
        printf("%6s perfctl %s SUBCOMMAND ...\n", usage->operands ? "" : "Usage:", command);
    printf("\n%s", usage->about);
    if (usage->subcommands)
        puts("\nSubcommands:");
    for (const struct subcommand *row = usage->subcommands; row && row->name; row++)
        printf("  %-8s  %s\n", row->name, row->summary);
    help_print_options(entries);
    help_print_examples(usage->examples);
    printf("\nMore: man perfctl-%.*s\n", (int)strcspn(command, " "), command);
}

static help_reader *read_help = print_help;

void arguments_divert_help(help_reader *reader)
{
    read_help = reader;
}

/* Wherever --rank or --ranks is an option, so is the other, though the help names one. */
static void add_other_spelling(GArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        GOptionEntry entry = g_array_index(entries, GOptionEntry, i);
        if (g_str_equal(entry.long_name, "rank") || g_str_equal(entry.long_name, "ranks")) {
            entry.long_name = g_str_equal(entry.long_name, "rank") ? "ranks" : "rank";
            g_array_append_val(entries, entry);
            return;
        }
    }
}

/* The first long option of `argv` that is not among the entries, without its dashes and value. */
static char *unknown_option(char **argv, const GOptionEntry *entries)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (!g_str_has_prefix(*argv, "--"))
            continue;
        g_autofree char *name = g_strndup(*argv + 2, strcspn(*argv + 2, "="));
        const GOptionEntry *entry = entries;
        while (entry->long_name && strcmp(entry->long_name, name) != 0)
            entry++;
        if (!entry->long_name)
            return g_steal_pointer(&name);
    }
    return NULL;
}

static void explain(char **argv, const GOptionEntry *entries, const GError *error)
{
    g_autofree char *unknown = unknown_option(argv, entries);
    struct suggestion suggestion = {.typed = unknown};
    for (const GOptionEntry *entry = entries; unknown && entry->long_name; entry++)
        suggestion_offer(&suggestion, entry->long_name);
    if (suggestion.best)
        say("unknown option --%s (did you mean --%s?)", unknown, suggestion.best);
    else
        say("%c%s; see perfctl %s --help", g_ascii_tolower(*error->message), error->message + 1,
            argv[0]);
}

static bool read_options(struct arguments *arguments, const GOptionEntry *entries, char **argv)
{
    const GOptionEntry operands[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->operands, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = g_strdupv(argv);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, operands, NULL);
    if (!g_option_context_parse_strv(context, &words, &error)) {
        explain(argv, entries, error);
        return false;
    }
    if (!arguments->operands)
        arguments->operands = g_new0(char *, 1);
    return true;
}

static bool check(const struct arguments *arguments, const struct usage *usage,
                  const struct common_flags *flags, const char *command)
{
    guint count = g_strv_length(arguments->operands);
    if (flags->json && flags->csv)
        say("choose one of --json and --csv");
    else if (count < usage->min_operands)
        say("%s needs %s; see perfctl %s --help", command, usage->operands, command);
    else if (count > usage->max_operands)
        say("unexpected argument \"%s\"; see perfctl %s --help",
            arguments->operands[usage->max_operands], command);
    else
        return true;
    return false;
}

static bool parse_time_unit(const char *text, double *unit_s)
{
    *unit_s = time_unit_named(text);
    if (*unit_s > 0)
        return true;
    say("--time-unit takes s, ms, us or ns, not \"%s\"", text);
    return false;
}

bool arguments_parse(struct arguments *arguments, const struct usage *usage,
                     const GOptionEntry *entries, char **argv)
{
    struct common_flags flags = {0};
    g_autoptr(GArray) all = all_entries(usage, entries, &flags);
    g_autoptr(GArray) accepted = all_entries(usage, entries, &flags);
    add_other_spelling(accepted);
    *arguments = (struct arguments){0};
    if (!read_options(arguments, &g_array_index(accepted, GOptionEntry, 0), argv))
        return false;
    g_autofree char *unit = flags.time_unit;
    if (flags.help) {
        read_help(argv[0], usage, &g_array_index(all, GOptionEntry, 0));
        exit(output_finish(EXIT_SUCCESS));
    }
    arguments->format = flags.json ? OUTPUT_JSON : flags.csv ? OUTPUT_CSV : OUTPUT_TEXT;
    if (check(arguments, usage, &flags, argv[0]) &&
        (!unit || parse_time_unit(unit, &arguments->time_unit_s)))
        return true;
    arguments_clear(arguments);
    return false;
}

void arguments_clear(struct arguments *arguments)
{
    g_strfreev(g_steal_pointer(&arguments->operands));
}

bool arguments_limit(const char *option, const char *text, guint64 *limit)
{
    if (!text || g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, limit, NULL))
        return true;
    say("--%s takes a whole number, or 0 for no limit, not \"%s\"", option, text);
    return false;
}

bool arguments_time(const char *option, const char *text, double *seconds)
{
    uint64_t ns = 0;
    const bool is_time = !text || (parse_duration(text, &ns) && ns > 0);
    if (!is_time)
        say("--%s takes a time above 0, such as 500ms, 10s, 5m or 2h, not \"%s\"", option, text);
    *seconds = (double)ns / 1e9;
    return is_time;
}
