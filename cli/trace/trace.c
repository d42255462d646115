#include "cli/trace/trace.h"

#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/subcommands.h"

static const struct subcommand subcommands[] = {
    {"start", command_trace_start, "begin to trace a running job"},
    {"stop", command_trace_stop, "stop tracing, and write traces.otf2"},
    {"dump", command_trace_dump, "write out the events kept so far, and go on"},
    {"status", command_trace_status, "show which ranks trace; also with no subcommand"},
    {0},
};

/* Any other word is meant as a subcommand. */
static bool may_be_source(const char *word)
{
    return !g_ascii_isalpha(word[0]) || strpbrk(word, "/:") ||
           g_file_test(word, G_FILE_TEST_EXISTS);
}

int command_trace(int argc, char **argv)
{
    if (argc > 1 && !may_be_source(argv[1]))
        return subcommands_run(subcommands, argv);
    struct view family = trace_status_view;
    family.about =
        "Keep every event of a job with its time, as an OTF2 archive. To trace from the\n"
        "beginning, use perfctl run --trace.\n";
    family.examples = "  perfctl trace start 42 --for 2s      a window out of a long job\n"
                      "  perfctl trace start 42 --last 10s    a flight recorder\n"
                      "  perfctl trace dump 42                what it holds now\n";
    family.subcommands = subcommands;
    return view_run(&family, argv);
}
