/* perfctl roofline measure, and perfctl roofline ceilings. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/roofline/roofline.h"
#include "lib/base/cpu.h"
#include "lib/base/units.h"
#include "lib/wire/settings.h"

#define DEFAULT_NS 12000000000ull
#define LONGEST_NS 600000000000ull

static const struct usage measure_usage = {
    .operands = "",
    .about =
        "Measure this machine's peak FLOP/s and the bandwidth of its caches and DRAM, for one\n"
        "core and for all that this process may use, and keep them. It loads those cores.\n"
        "With --ceilings or --roof, keep those figures for this machine instead.\n",
    .examples =
        "  perfctl roofline measure                      this machine\n"
        "  srun -N1 --exclusive perfctl roofline measure  a compute node\n"
        "  perfctl roofline measure --ceilings roofline.json\n"
        "  perfctl roofline measure --roof peak=2.5TFLOP/s --roof DRAM=200 --roof cores=64\n",
    .has_formats = true,
};

static const struct usage ceilings_usage = {
    .operands = "[FILE]",
    .about = "Show the ceilings that are kept for this machine, or those of a file.\n",
    .examples =
        "  perfctl roofline ceilings --json > node.json   for --ceilings on another machine\n",
    .max_operands = 1,
    .has_formats = true,
};

char *roofline_provenance(const json_t *ceilings)
{
    g_autoptr(GDateTime) when = g_date_time_new_from_unix_local(integer_at(ceilings, "time"));
    g_autofree char *day = when ? g_date_time_format(when, "%F") : NULL;
    const char *machine = text_at(ceilings, "machine");
    if (text_is(ceilings, "source", "measured"))
        return g_strdup_printf("%s; measured with %s on %s", text_or(ceilings, "machine", "-"),
                               text_or(ceilings, "vector_unit", "-"), day ? day : "-");
    return g_strconcat(machine ? machine : "", machine ? "; " : "",
                       text_is(ceilings, "source", "ERT") ? "from the Empirical Roofline Tool"
                                                          : "typed by hand",
                       NULL);
}

static void add_rate(struct table *table, enum output_format format, double rate)
{
    if (format == OUTPUT_TEXT)
        table_text(table, format_ratio(rate > 0 ? rate : NAN).text);
    else
        table_real(table, rate > 0 ? rate : NAN);
}

static void print_table(const struct ceilings *ceilings, enum output_format format)
{
    const bool is_text = format == OUTPUT_TEXT;
    struct table *table = table_create(stdout, format);
    table_column(table, is_text ? "1 CORE" : "one_core", TABLE_RIGHT);
    table_column(table,
                 !is_text              ? "all_cores"
                 : ceilings->cores > 1 ? format_word("%u CORES", ceilings->cores).text
                                       : "ALL",
                 TABLE_RIGHT);
    table_column(table, is_text ? "UNIT" : "unit", TABLE_LEFT);
    table_column(table, is_text ? "PRECISION" : "precision", TABLE_LEFT);
    table_column(table, is_text ? "CEILING" : "name", TABLE_LEFT);
    for (const struct roof *roof = ceilings->roofs; roof < ceilings->roofs + ceilings->count;
         roof++) {
        add_rate(table, format, roof->rate.one_core);
        add_rate(table, format, roof->rate.all_cores);
        table_text(table, roof->kind == ROOF_MEMORY ? "GB/s" : "GFLOP/s");
        table_text(table, roof_precision(roof->kind));
        table_text(table, roof->name);
    }
    table_finish(table);
}

static void print(const struct ceilings *ceilings, enum output_format format)
{
    json_auto_t *json = ceilings_to_json(ceilings);
    g_autofree char *provenance = roofline_provenance(json);
    if (format == OUTPUT_TEXT) {
        output_line(stdout, "%s", provenance);
        putchar('\n');
    }
    if (format == OUTPUT_JSON)
        output_json(json);
    else
        print_table(ceilings, format);
    if (ceilings->was_disturbed)
        say("warning: other work took the cores, so these may be low; measure on an idle machine");
}

struct choices {
    char *time;
    char *vector_unit;
    char *path;
    char **figures;
    gboolean is_trial;
};

static int measure(const struct choices *choices, enum output_format format)
{
    uint64_t ns = DEFAULT_NS;
    if (choices->time && (!parse_duration(choices->time, &ns) || ns == 0 || ns > LONGEST_NS)) {
        say("--time takes a time above 0 and up to 10m, such as 30s, not \"%s\"", choices->time);
        return EXIT_USAGE;
    }
    struct error err;
    struct ceilings ceilings;
    if (choices->path || choices->figures
            ? !roofline_given(&ceilings, choices->path, choices->figures, &err)
            : !roofline_take_measure(&ceilings, choices->vector_unit, (double)ns / 1e9, &err))
        return fail(&err);
    print(&ceilings, format);
    fflush(stdout);
    return choices->is_trial || roofline_keep(&ceilings, &err) ? EXIT_SUCCESS : fail(&err);
}

int roofline_measure(char **argv)
{
    struct choices choices = {0};
    const GOptionEntry entries[] = {
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &choices.time,
         "for how long to try (12s); longer finds more quiet moments", "TIME"},
        {"vector-unit", 0, 0, G_OPTION_ARG_FILENAME, &choices.vector_unit,
         "AVX-512, AVX2, AVX, SSE2 or portable, and not the widest", "U"},
        {"ceilings", 0, 0, G_OPTION_ARG_FILENAME, &choices.path, CEILINGS_HELP, "FILE"},
        {"roof", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.figures, ROOF_HELP, "NAME=N"},
        {"no-keep", 0, 0, G_OPTION_ARG_NONE, &choices.is_trial, "only print the ceilings", NULL},
        {0},
    };
    struct arguments arguments;
    const int status = arguments_parse(&arguments, &measure_usage, entries, argv)
                           ? measure(&choices, arguments.format)
                           : EXIT_USAGE;
    arguments_clear(&arguments);
    g_free(choices.time);
    g_free(choices.vector_unit);
    g_free(choices.path);
    g_strfreev(choices.figures);
    return status;
}

int roofline_ceilings(char **argv)
{
    struct arguments arguments;
    if (!arguments_parse(&arguments, &ceilings_usage, NULL, argv))
        return EXIT_USAGE;
    struct error err;
    struct ceilings ceilings;
    const bool is_read = arguments.operands[0]
                             ? ceilings_read(&ceilings, arguments.operands[0], &err)
                             : roofline_load(&ceilings, cpu_description(), &err);
    if (is_read)
        print(&ceilings, arguments.format);
    arguments_clear(&arguments);
    return is_read ? EXIT_SUCCESS : fail(&err);
}
