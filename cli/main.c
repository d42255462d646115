#include <glib.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/suggest.h"

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* NULL for one that perfd runs itself */
};

static int command_help(int argc, char **argv);

static const struct command commands[] = {
    {"run", command_run, "run a command and measure it"},
    {"jobs", command_jobs, "list your jobs"},
    {"prune", command_prune, "remove past jobs, by age, size or id"},
    {"top", command_top, "watch a job full screen, as it runs"},
    {"web", command_web, "serve a page that shows a job, live or ended"},
    {"html", command_html, "write that page as one file, to mail or attach"},
    {"report", command_report, "where the time goes, by region or call path"},
    {"query", command_report, "another name for report"},
    {"ranks", command_ranks, "each rank's state, share of MPI, CPU time, memory and I/O"},
    {"comm", command_comm, "messages and bytes between ranks"},
    {"stacks", command_stacks, "where each rank is now, or was last seen"},
    {"why", command_why, "why a job hangs, is slow or has died"},
    {"tail", command_tail, "a rank's last events, from its trace"},
    {"anomalies", command_anomalies, "which ranks were slower than usual, when, where and why"},
    {"waits", command_waits, "who made whom wait, and the critical path; needs a trace"},
    {"lines", command_lines, "hits and time of each line of Python functions"},
    {"roofline", command_roofline, "each region's GFLOP/s under this machine's ceilings"},
    {"diff", command_diff, "what changed between two runs, and why; also a gate for CI"},
    {"scaling", command_scaling, "speed-up and efficiency of runs, and what stops scaling"},
    {"slices", command_slices, "regions or counters over time, for plots and scripts"},
    {"sql", command_sql, "run a read-only SQL query on a job"},
    {"frames", command_frames, "hold a job for Python's perfd.open, which starts this"},
    {"save", command_save, "copy a job into an experiment directory"},
    {"import", command_import, "store another tool's file as an experiment directory"},
    {"export", command_export, "write a job or its trace for another tool"},
    {"filter", command_filter, "choose what a job records, also while it runs"},
    {"trace", command_trace, "start, stop or dump the trace of a running job"},
    {"counters", command_counters,
     "list this machine's counters, or choose those of a running job"},
    {"wrap", command_wrap, "make, list or remove wrappers that record a library's calls"},
    {"keygen", command_keygen, "make the keys of a daemon that is part of a tree"},
    {"status", command_status, "show the daemon"},
    {"doctor", command_doctor, "try what works on this machine, and say how to mend the rest"},
    {"help", command_help, "describe a command and its options"},
    {"node", command_node, NULL},
    {"launch", command_launch, NULL},
    {"slurm", command_slurm, NULL},
};

static const char examples[] =
    "SOURCE is a job id, an experiment directory or another tool's file; left out, your latest "
    "job.\n"
    "An operator names another user's job as ID@USER.\n"
    "\n"
    "Examples:\n"
    "  perfctl run -- mpirun -np 4 ./app    measure a job; nothing needs rebuilding\n"
    "  perfctl report --last 10s            where its time goes, while it runs\n"
    "  perfctl why                          whether it is stuck or slow, and on whom\n"
    "  perfctl report 42 --tree --json      the call tree of job 42, for a script\n"
    "  perfctl help report                  the options of one command\n";

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output_line(stderr, "perfctl: %s", message);
}

int fail(const struct error *err)
{
    say("%s", err->message);
    return EXIT_FAILURE;
}

static void print_usage(FILE *out)
{
    fputs("Usage: perfctl COMMAND [OPTION...] [SOURCE]\n"
          "       perfctl --help | --version\n\n"
          "See where a parallel job spends its time, while it runs and afterwards.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].summary)
            fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fprintf(out, "\n%s", examples);
}

/* NULL, after saying so, when there is none. */
static const struct command *command_named(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
        if (commands[i].summary)
            suggestion_offer(&suggestion, commands[i].name);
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

static int command_help(int argc, char **argv)
{
    if (argc < 2 || asks_for_help(argv[1])) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    char option[] = "--help";
    char *words[] = {argv[1], option, NULL};
    const struct command *command = command_named(argv[1]);
    return command ? command->run(2, words) : EXIT_USAGE;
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
