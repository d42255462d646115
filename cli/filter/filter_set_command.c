/* The command lines of perfctl filter set and clear. */
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/filter_file.h"
#include "cli/filter/filter.h"
#include "cli/filter/filter_decision.h"
#include "cli/filter/filter_set.h"
#include "cli/filter/filter_warnings.h"
#include "cli/source/order.h"

#define JOB_HELP "JOB is a job id or its experiment directory; left out, your latest job.\n"

static const struct usage set_usage = {
    .operands = "[JOB] FILE",
    .about =
        "Change the filter of a running job. Returns when every rank has applied it, or names\n"
        "those that have not and fails; they get it as soon as they can. A wrong FILE changes\n"
        "nothing. FILE may be - for standard input.\n" JOB_HELP,
    .examples = "  perfctl filter set 42 hot.filter\n"
                "  echo 'exclude MPI_Test.*' | perfctl filter set - --ranks 1-63\n",
    .min_operands = 1,
    .max_operands = 2,
    .has_formats = true,
};

static const struct usage clear_usage = {
    .operands = "[JOB]",
    .about = "Let a running job record everything, whatever filter it started with.\n" JOB_HELP,
    .examples = "  perfctl filter clear 42\n"
                "  perfctl filter clear --ranks 0\n",
    .max_operands = 1,
    .has_formats = true,
};

/* The daemon checks the text, since only it knows the job's tools. */
static int set_file(struct filter_change change, const struct arguments *arguments)
{
    struct error err;
    char **operands = arguments->operands;
    g_autoptr(filter_file) file = filter_file_read(operands[1] ? operands[1] : operands[0], &err);
    if (!file)
        return fail(&err);
    if ((file->filter = filter_parse(file->text, file->size, NULL, &(struct filter_error){0})))
        filter_warnings_say(file);
    change.has_switches = !file->filter || filter_has_switches(file->filter);
    change.job = operands[1] ? operands[0] : NULL;
    change.name = file->name;
    change.text = file->text;
    change.size = file->size;
    return filter_change_apply(&change, stdout, arguments->format);
}

static int clear(struct filter_change change, const struct arguments *arguments)
{
    change.job = arguments->operands[0];
    return filter_change_apply(&change, stdout, arguments->format);
}

static int run(const struct usage *usage, char **argv,
               int (*act)(struct filter_change, const struct arguments *))
{
    g_autofree char *ranks = NULL, *timeout = NULL;
    const GOptionEntry entries[] = {
        {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &ranks,
         "only these ranks, such as 0-3,8; the others keep what they have", "LIST"},
        ORDER_TIMEOUT_ENTRY(&timeout),
        {0},
    };
    struct arguments arguments;
    if (!arguments_parse(&arguments, usage, entries, argv))
        return EXIT_USAGE;
    struct filter_change change = {.ranks = ranks};
    int status =
        order_read_timeout(timeout, &change.timeout_s) ? act(change, &arguments) : EXIT_USAGE;
    arguments_clear(&arguments);
    return status;
}

int command_filter_set(char **argv)
{
    return run(&set_usage, argv, set_file);
}

int command_filter_clear(char **argv)
{
    return run(&clear_usage, argv, clear);
}
