#include "cli/filter/filter.h"

#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/subcommands.h"

static const struct subcommand subcommands[] = {
    {"set", command_filter_set, "change the filter of a running job"},
    {"show", command_filter_show, "show a job's filter, and how often each rule has matched"},
    {"clear", command_filter_clear, "let a running job record everything"},
    {"suggest", command_filter_suggest,
     "show what each region costs to measure, and write a filter"},
    {"check", command_filter_check, "validate a filter file, and say which rule decides a name"},
    {0},
};

static const struct usage usage = {
    .about = "Choose what a job records.\n\n"
             "A filter is a Score-P filter file, or has one statement a line:\n"
             "  axpy.*                              record only the kernels and functions named\n"
             "  dot [ region cg_solve : 3 : 7 ]     only inside the 3rd to 7th cg_solve\n"
             "  spmv:1011                           only its 1011th call\n"
             "  .* [ type parallel_reduce ]         only of this type\n"
             "  norm [ sequence pack unpack ]       only right after these two\n"
             "  exclude MPI_Test.*                  never; this wins over other rules\n"
             "  global_start [ region step : 100 ]  record from the entry of the 100th step\n"
             "  global_stop [ region step : 110 ]   to the exit of the 110th\n",
    .examples = "  perfctl filter check hot.filter --name dot\n"
                "  perfctl run --filter hot.filter -- ./app\n"
                "  perfctl filter set 42 hot.filter\n",
    .subcommands = subcommands,
};

int command_filter(int argc G_GNUC_UNUSED, char **argv)
{
    return subcommands_require(&usage, argv);
}
