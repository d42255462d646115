#include <glib.h>
#include <stdlib.h>

#include "cli/base/command.h"
#include "cli/base/output.h"
#include "cli/base/suggest.h"
#include "cli/complete.h"

static int command_complete(int argc, char **argv);
static int command_help(int argc, char **argv);

static const struct command commands[] = {
    {.name = "Run a job, and steer it"},
    {"run", command_run, "run a command and measure it"},
    {"filter", command_filter, "choose what a job records, also while it runs"},
    {"trace", command_trace, "start, stop or dump the trace of a running job"},
    {"counters", command_counters,
     "list this machine's counters, or choose those of a running job"},
    {"wrap", command_wrap, "make, list or remove wrappers that record a library's calls"},

    {.name = "See where the time goes"},
    {"report", command_report, "where the time goes, by region or call path"},
    {"query", command_report, "another name for report"},
    {"top", command_top, "watch a job full screen, as it runs"},
    {"web", command_web, "serve a page that shows a job, live or ended"},
    {"html", command_html, "write that page as one file, to mail or attach"},
    {"ranks", command_ranks, "each rank's state, share of MPI, CPU time, memory and I/O"},
    {"comm", command_comm, "messages and bytes between ranks"},
    {"lines", command_lines, "hits and time of each line of Python functions"},
    {"roofline", command_roofline, "each region's GFLOP/s under this machine's ceilings"},

    {.name = "Find what is wrong"},
    {"why", command_why, "why a job hangs, is slow or has died"},
    {"stacks", command_stacks, "where each rank is now, or was last seen"},
    {"anomalies", command_anomalies, "which ranks were slower than usual, when, where and why"},
    {"waits", command_waits, "who made whom wait, and the critical path; needs a trace"},
    {"tail", command_tail, "a rank's last events, from its trace"},

    {.name = "Compare runs, and take figures elsewhere"},
    {"diff", command_diff, "what changed between two runs, and why; also a gate for CI"},
    {"scaling", command_scaling, "speed-up and efficiency of runs, and what stops scaling"},
    {"sql", command_sql, "run a read-only SQL query on a job"},
    {"slices", command_slices, "regions or counters over time, for plots and scripts"},
    {"export", command_export, "write a job or its trace for another tool"},
    {"import", command_import, "store another tool's file as an experiment directory"},
    {"frames", command_frames, "hold a job for Python's perfd.open, which starts this"},

    {.name = "Manage jobs and the daemon"},
    {"jobs", command_jobs, "list your jobs"},
    {"save", command_save, "copy a job into an experiment directory"},
    {"prune", command_prune, "remove past jobs, by age, size or id"},
    {"status", command_status, "show the daemon"},
    {"doctor", command_doctor, "try what works on this machine, and say how to mend the rest"},
    {"keygen", command_keygen, "make the keys of a daemon that is part of a tree"},
    {"help", command_help, "describe a command and its options"},

    {"complete", command_complete, NULL},
    {"node", command_node, NULL},
    {"launch", command_launch, NULL},
    {"slurm", command_slurm, NULL},
    {0},
};

static const char examples[] =
    "\nExamples:\n"
    "  perfctl run -- mpirun -np 4 ./app    measure a job; nothing needs rebuilding\n"
    "  perfctl report --last 10s            where its time goes, while it runs\n"
    "  perfctl why                          whether it is stuck or slow, and on whom\n"
    "  perfctl report 42 --tree --json      the call tree of job 42, for a script\n"
    "  perfctl help report                  the options of one command\n"
    "\nMore: man perfctl\n";

static void print_usage(FILE *out)
{
    fputs("Usage: perfctl COMMAND [OPTION...] [SOURCE]\n"
          "       perfctl --help | --version\n\n"
          "See where a parallel job spends its time, while it runs and afterwards.\n"
          "SOURCE is a job id, an experiment directory or another tool's file; left out, your "
          "latest job.\n"
          "An operator names another user's job as ID@USER.\n",
          out);
    for (const struct command *row = commands; row->name; row++)
        if (!row->run)
            fprintf(out, "\n%s:\n", row->name);
        else if (row->summary)
            fprintf(out, "  %-9s  %s\n", row->name, row->summary);
    fputs(examples, out);
}

/* NULL, after saying so, when there is none. */
static const struct command *command_named(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct command *row = commands; row->name; row++) {
        if (row->run && strcmp(row->name, name) == 0)
            return row;
        if (row->summary)
            suggestion_offer(&suggestion, row->name);
    }
    if (suggestion.best)
        say("unknown command \"%s\" (did you mean %s?)", name, suggestion.best);
    else if (*name == '-')
        say("a command must come before %s; perfctl --help lists them", name);
    else
        say("unknown command \"%s\"; perfctl --help lists the commands", name);
    return NULL;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

int command_describe(const struct command *command, const char *subcommand)
{
    char *words[] = {(char *)command->name, (char *)subcommand, NULL, NULL};
    const int count = subcommand ? 3 : 2;
    words[count - 1] = "--help";
    return command->run(count, words);
}

static int command_help(int argc, char **argv)
{
    if (argc < 2 || asks_for_help(argv[1])) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    const struct command *command = command_named(argv[1]);
    if (!command)
        return EXIT_USAGE;
    /* `run` would take the next word for a program. */
    const bool has_subcommand = argc > 2 && argv[2][0] != '-' && command->run != command_run;
    return command_describe(command, has_subcommand ? argv[2] : NULL);
}

static int command_complete(int argc, char **argv)
{
    return argc < 2 ? EXIT_USAGE : complete(commands, argv + 1);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 1) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (asks_for_help(argv[0]))
        return command_help(argc, argv);
    if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0) {
        puts("perfctl " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    const struct command *command = command_named(argv[0]);
    return command ? command->run(argc, argv) : EXIT_USAGE;
}

int main(int argc, char **argv)
{
    output_start();
    return output_finish(dispatch(argc - 1, argv + 1));
}
