/* perfctl counters: its subcommands, and `show`. */
#include "cli/counters/counters.h"

#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/subcommands.h"
#include "cli/source/view.h"

static void print_text(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    json_auto_t *rows = json_pack("[O]", result);
    counted_print_totals(result);
    counted_print_legend(rows);
    if (job_lacks(result, "history"))
        puts("A profile's counters are by region; perfctl report --wide shows them.");
    else if (!json_array_size(json_object_get(result, "counted")))
        puts("No counters were chosen; perfctl run --counters and perfctl counters set do that.");
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const keys[] = {"name", "total", "seconds",     "estimated", "partial",
                                       "on",   "scope", "unavailable", NULL};
    table_print_csv(json_object_get(result, "counted"), keys);
}

static const struct view_option options[] = {
    VIEW_OPTION_LAST, VIEW_OPTION_RANK, VIEW_OPTION_STEP, {0}};

static const struct view show = {
    .analysis = "counters",
    .about = "Show the totals of a job's counters, over all its ranks and threads.\n",
    .examples = "  perfctl counters show --last 10s    the rates of the latest job, right now\n",
    .options = options,
    .print_text = print_text,
    .print_csv = print_csv,
};

static int command_counters_show(char **argv)
{
    return view_run(&show, argv);
}

static const struct usage list_usage = {
    .operands = "",
    .about = "List the counters and groups that this machine can count, each of them tried.\n",
    .examples = "  perfctl counters list --all    with native events, and what is missing\n",
    .has_formats = true,
};

static int command_counters_list(char **argv)
{
    return counters_list(&list_usage, argv);
}

static const struct subcommand subcommands[] = {
    {"list", command_counters_list, "list what this machine can count; also with no subcommand"},
    {"show", command_counters_show, "show the totals and rates of a job's counters"},
    {"set", command_counters_set, "choose the counters of a running job"},
    {"off", command_counters_off, "stop counting in a running job"},
    {0},
};

static const struct usage usage = {
    .operands = "",
    .about =
        "Count instructions, cache misses, page faults and the like, by slice and by region.\n",
    .examples = "  perfctl counters                                   what this machine can count\n"
                "  perfctl run --counters ipc -- ./app                totals, sampled every slice\n"
                "  perfctl counters set 42 cache --regions 'solve*'   by region, from now on\n"
                "  perfctl counters show 42 --last 10s\n",
    .has_formats = true,
    .subcommands = subcommands,
};

int command_counters(int argc, char **argv)
{
    return argc < 2 || argv[1][0] == '-' ? counters_list(&usage, argv)
                                         : subcommands_run(subcommands, argv);
}
