#include "cli/complete.h"

#include <stdlib.h>

#include "cli/base/subcommands.h"
#include "cli/complete_values.h"

/* The line being typed. A command hands over its options only from within its own parsing. */
static struct {
    const struct command *command;
    char **words, **last;
    char **next;              /* the first after the command's name, or its subcommand's */
    bool only_names_commands; /* as after `perfctl help` */
} line;

static const GOptionEntry *entry_named(const GOptionEntry *entries, const char *word, size_t length)
{
    for (const GOptionEntry *entry = entries; word[0] == '-' && entry->long_name; entry++) {
        const bool is_long = word[1] == '-' && length == strlen(entry->long_name) + 2 &&
                             g_str_has_prefix(word + 2, entry->long_name);
        if (is_long || (length == 2 && word[1] == entry->short_name))
            return entry;
    }
    return NULL;
}

/* The option `at[0]`, if `at[1]` is its value. A value in brackets may be left out. */
static const GOptionEntry *taking_next(const GOptionEntry *entries, char **at)
{
    const GOptionEntry *entry = entry_named(entries, *at, strlen(*at));
    const char *value = entry ? entry->arg_description : NULL;
    return value && (value[0] != '[' || strchr(at[1], ':')) ? entry : NULL;
}

static void offer_options(const char *command, const GOptionEntry *entries)
{
    const char *typed = *line.last, *equals = strchr(typed, '=');
    const GOptionEntry *given =
        equals ? entry_named(entries, typed, (size_t)(equals - typed)) : NULL;
    if (given && given->arg_description) {
        complete_value(command, given, equals + 1);
        return;
    }
    puts("nothing");
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        g_autofree char *name = g_strconcat("--", entry->long_name, NULL);
        complete_offer(typed, name, entry->description);
    }
}

static void offer_operand(const char *command, const struct usage *usage, unsigned position)
{
    const bool has_room = !line.only_names_commands && position < usage->max_operands;
    complete_operand(command, has_room ? usage->operands : "", position, *line.last);
    for (const struct subcommand *row = usage->subcommands;
         line.next == line.last && row && row->name; row++)
        complete_offer(*line.last, row->name, row->summary);
}

static void offer(const char *command, const struct usage *usage, const GOptionEntry *entries)
{
    const bool runs_command = !line.only_names_commands && line.command->run == command_run;
    bool has_options = !line.only_names_commands;
    unsigned position = 0;
    for (char **at = line.next;; at++) {
        const bool is_option = has_options && **at == '-';
        const GOptionEntry *entry = is_option && at < line.last ? taking_next(entries, at) : NULL;
        if (!is_option && runs_command)
            printf("command %td\n", at - line.words + 1);
        else if (entry && at + 1 == line.last)
            complete_value(command, entry, *line.last);
        else if (at == line.last && is_option)
            offer_options(command, entries);
        else if (at == line.last)
            offer_operand(command, usage, position);
        else {
            has_options &= strcmp(*at, "--") != 0;
            position += !is_option;
            at += entry != NULL;
            continue;
        }
        return;
    }
}

static void read_help(const char *command, const struct usage *usage, const GOptionEntry *entries)
{
    if (line.next < line.last && subcommand_named(usage->subcommands, *line.next))
        command_describe(line.command, *line.next++);
    else
        offer(command, usage, entries);
}

static void offer_commands(const struct command *commands, const char *typed)
{
    puts("nothing");
    for (const struct command *row = commands; row->name; row++)
        if (row->summary)
            complete_offer(typed, row->name, row->summary);
    if (*typed == '-') {
        complete_offer(typed, "--help", "list the commands");
        complete_offer(typed, "--version", "print the version");
    }
}

int complete(const struct command *commands, char **words)
{
    line.words = words;
    line.last = words + g_strv_length(words) - 1;
    for (; words < line.last && strcmp(*words, "help") == 0; words++)
        line.only_names_commands = true;
    line.next = words + 1;
    if (words == line.last) {
        offer_commands(commands, *words);
        return EXIT_SUCCESS;
    }
    arguments_divert_help(read_help);
    for (line.command = commands; line.command->name; line.command++)
        if (line.command->summary && strcmp(line.command->name, *words) == 0)
            return command_describe(line.command, NULL);
    puts("nothing");
    return EXIT_SUCCESS;
}
