#include "lib/analysis/compare/scaling.h"

#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/plot.h"
#include "cli/base/table.h"
#include "cli/compare/digest.h"
#include "cli/compare/scaling_text.h"

#define TEXT_TOP 10

static const struct usage usage = {
    .operands = "RUN RUN...",
    .about = "Show the speed-up and efficiency of runs of several sizes, and the regions that\n"
             "stop scaling. Runs of one size are repeats. A RUN is a job id, an experiment\n"
             "directory or another tool's file.\n",
    .examples = "  perfctl scaling np1 np2 np4 np8                 one problem on ever more ranks\n"
                "  perfctl scaling --weak runs/* -o scaling.svg    a problem that grows with them\n"
                "  perfctl scaling --resources nodes runs/*        sizes from the metadata\n",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .has_formats = true,
    .has_time_unit = true,
};

struct options {
    gboolean is_weak, is_strong;
    char *resources, *top;
    char **plots;
};

static const char *const region_keys[] = {"name", "kind", "estimated", "in_base", "stops_at", NULL};
static const char *const size_keys[] = {"runs", "ranks", "threads_per_rank", NULL};
static const char *const point_keys[] = {"resources", "time_s",  "min_s",      "max_s", "ideal_s",
                                         "lost_s",    "speedup", "efficiency", NULL};

static void add_csv_rows(struct table *table, const json_t *region, const json_t *sizes)
{
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        table_values(table, region, region_keys);
        table_values(table, json_array_get(sizes, i), size_keys);
        table_values(table, json_array_get(json_object_get(region, "sizes"), i), point_keys);
    }
}

static void print_csv(const json_t *result)
{
    const json_t *sizes = json_object_get(result, "sizes");
    const json_t *regions = json_object_get(result, "regions");
    json_auto_t *whole =
        json_pack("{ss ss sb sb sO sO}", "name", "(whole run)", "kind", "run", "estimated", false,
                  "in_base", true, "stops_at", json_object_get(result, "stops_at"), "sizes", sizes);
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, region_keys);
    table_columns(table, size_keys);
    table_columns(table, point_keys);
    add_csv_rows(table, whole, sizes);
    for (size_t i = 0; i < json_array_size(regions); i++)
        add_csv_rows(table, json_array_get(regions, i), sizes);
    table_finish(table);
    print_notes(stderr, "perfctl: ", result);
}

static int show(const struct options *options, const struct arguments *arguments, size_t top)
{
    struct error err;
    const struct scaling_request request = {options->is_weak, options->resources};
    if (options->plots && !plot_check(options->plots, &err))
        return fail(&err);
    json_auto_t *digests = digests_fetch(arguments->operands, arguments->time_unit_s, &err);
    json_auto_t *result = digests ? scaling_of(digests, &request, &err) : NULL;
    if (!result || (options->plots && !plot_write("scaling", result, options->plots, &err)))
        return fail(&err);
    if (arguments->format == OUTPUT_TEXT) {
        scaling_print_text(result, top);
        return EXIT_SUCCESS;
    }
    rows_keep(json_object_get(result, "regions"), top);
    (arguments->format == OUTPUT_CSV ? print_csv : output_json)(result);
    return EXIT_SUCCESS;
}

static int run(const struct options *options, const struct arguments *arguments)
{
    guint64 top = arguments->format == OUTPUT_TEXT ? TEXT_TOP : 0;
    if (options->is_weak && options->is_strong) {
        say("choose --strong or --weak");
        return EXIT_USAGE;
    }
    return arguments_limit("top", options->top, &top) ? show(options, arguments, top) : EXIT_USAGE;
}

int command_scaling(int argc G_GNUC_UNUSED, char **argv)
{
    struct options options = {0};
    const GOptionEntry entries[] = {
        {"strong", 0, 0, G_OPTION_ARG_NONE, &options.is_strong,
         "all runs solve the same problem (the default)", NULL},
        {"weak", 0, 0, G_OPTION_ARG_NONE, &options.is_weak, "the problem grows with the resources",
         NULL},
        {"resources", 0, 0, G_OPTION_ARG_FILENAME, &options.resources,
         "a run's size: threads (the default), ranks, or a key of its metadata", "KEY"},
        {"top", 0, 0, G_OPTION_ARG_FILENAME, &options.top,
         "only the N regions that lose most; 0 for all", "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.plots,
         "plot into FILE.svg, .png or .pdf; may be repeated", "FILE"},
        {0},
    };
    struct arguments arguments;
    const int status =
        arguments_parse(&arguments, &usage, entries, argv) ? run(&options, &arguments) : EXIT_USAGE;
    arguments_clear(&arguments);
    g_free(options.resources);
    g_free(options.top);
    g_strfreev(options.plots);
    return status;
}
