#include "cli/complete_values.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/adapters/wrap_store.h"
#include "cli/base/fields.h"
#include "cli/base/output.h"
#include "cli/source/job_list.h"
#include "lib/formats/exporter.h"
#include "lib/wire/counter_names.h"

#define JOBS_MAX 20
#define JOBS_TIMEOUT_S 2

void complete_offer(const char *typed, const char *word, const char *meaning)
{
    if (!g_str_has_prefix(word, typed))
        return;
    printf("%s\t", word);
    output_line(stdout, "%s", meaning);
}

/* After a comma, the items before it stay. */
static void offer_item(const char *typed, const char *item, const char *meaning)
{
    const char *comma = strrchr(typed, ',');
    g_autofree char *word =
        g_strdup_printf("%.*s%s", comma ? (int)(comma + 1 - typed) : 0, typed, item);
    complete_offer(typed, word, meaning);
}

static void give_up(int number G_GNUC_UNUSED)
{
    _exit(EXIT_SUCCESS);
}

/* A daemon that does not answer must not freeze the shell. */
static void offer_jobs(const char *typed)
{
    struct error err;
    fflush(stdout);
    signal(SIGALRM, give_up);
    alarm(JOBS_TIMEOUT_S);
    json_auto_t *jobs =
        keepers_jobs(geteuid(), &(struct job_choice){.limit = JOBS_MAX}, NULL, &err);
    alarm(0);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        g_autofree char *meaning =
            g_strdup_printf("%s: %s", text_or(job, "state", ""), text_or(job, "command", ""));
        complete_offer(typed, text_or(job, "id", ""), meaning);
    }
}

static void offer_baselines(const char *typed)
{
    complete_offer(typed, "previous", "the last run of the same command");
    offer_jobs(typed);
}

static void offer_formats(const char *typed)
{
    for (size_t i = 0; exporter_at(i); i++)
        offer_item(typed, exporter_at(i)->name, exporter_at(i)->summary);
}

static void offer_wrappers(const char *typed)
{
    g_auto(GStrv) names = wrap_store_names();
    for (char **name = names; *name; name++) {
        const char *covers = wrap_store_shipped(*name);
        offer_item(typed, *name, covers ? covers : "your own");
    }
}

static void offer_counters(const char *typed)
{
    for (const struct counter_word *word = counter_groups; word->name; word++)
        offer_item(typed, word->name, word->text);
    for (const struct counter_word *word = software_counters; word->name; word++)
        offer_item(typed, word->name, word->text);
}

/* The first row that fits holds. `pattern` is matched against "COMMAND --OPTION VALUE" or "COMMAND
 * OPERAND", as the help spells them. */
static const struct values {
    const char *pattern;
    const char *shell; /* what the shell adds; NULL for nothing */
    void (*offer)(const char *typed);
} table[] = {
    {" --against ", "files", offer_baselines},
    {" --wrap |^wrap remove NAME", .offer = offer_wrappers},
    {" --counters |COUNTER,", .offer = offer_counters},
    {" FORMAT", .offer = offer_formats},
    {" --(file|header|library) |^import SOURCE", .shell = "files"},
    {"^prune .*JOB", .offer = offer_jobs},
    {"SOURCE|JOB|RUN|^diff [AB]", "files", offer_jobs},
    {" DIR$", .shell = "directories"},
    {" (FILE|MODEL|PATH)$", .shell = "files"},
};

static const struct values *values_for(const char *place)
{
    static const struct values none;
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (g_regex_match_simple(table[i].pattern, place, 0, 0))
            return &table[i];
    return &none;
}

/* The list of single words with which a description begins, or which follows its colon. */
static void offer_choices(const char *description, const char *typed)
{
    g_autoptr(GRegex) aside = g_regex_new("^[^:]*: | \\(.*?\\)", 0, 0, NULL);
    g_autofree char *list = g_regex_replace_literal(aside, description, -1, 0, "", 0, NULL);
    g_auto(GStrv) items = g_regex_split_simple(",? or |, ?", list, 0, 0);
    guint count = 0;
    while (items[count] && !strchr(items[count], ' '))
        count++;
    for (guint i = 0; count > 1 && i < count; i++)
        offer_item(typed, items[i], "");
}

void complete_value(const char *command, const GOptionEntry *entry, const char *typed)
{
    g_autofree char *place =
        g_strdup_printf("%s --%s %s", command, entry->long_name, entry->arg_description);
    const struct values *values = values_for(place);
    puts(values->shell ? values->shell : "nothing");
    if (values->offer)
        values->offer(typed);
    else
        offer_choices(entry->description, typed);
}

static const struct values *values_at(const char *command, const char *operand)
{
    g_autofree char *place = g_strjoin(" ", command, operand, NULL);
    return values_for(place);
}

static void offer_values(const struct values *values, const char *typed)
{
    if (values->offer)
        values->offer(typed);
}

void complete_operand(const char *command, const char *operands, unsigned position,
                      const char *typed)
{
    g_auto(GStrv) names = g_strsplit(operands, " ", 0);
    char **name = names;
    for (; position && name[0] && name[1] && !strstr(*name, "..."); position--)
        name++;
    const struct values *values = values_at(command, *name);
    puts(values->shell ? values->shell : "nothing");
    /* An operand in brackets may be left out, so the next can stand here too. */
    if (*name && **name == '[' && name[1])
        offer_values(values_at(command, name[1]), typed);
    offer_values(values, typed);
}
