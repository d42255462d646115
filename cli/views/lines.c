#include "cli/views/lines.h"

#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/source/view.h"
#include "lib/base/units.h"
#include "lib/store/store.h"

#define TAB_WIDTH 8

struct layout {
    bool has_ranks;
    bool has_mpi;
    double whole_s;
};

/* A tab would be shown escaped. Free the result with g_free. */
static char *expand_tabs(const char *text)
{
    GString *expanded = g_string_new(NULL);
    for (; text[0]; text++) {
        if (text[0] == '\t')
            g_string_append_printf(expanded, "%*s", TAB_WIDTH - (int)(expanded->len % TAB_WIDTH),
                                   "");
        else
            g_string_append_c(expanded, text[0]);
    }
    return g_string_free(expanded, FALSE);
}

static void add_columns(struct table *table, const struct layout *layout)
{
    static const char *const always[] = {"HITS", "TIME", "PER HIT", "SHARE"};
    static const char *const of_ranks[] = {"MIN", "MAX", "RANK"};
    for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
        table_column(table, always[i], TABLE_RIGHT);
    if (layout->has_mpi)
        table_column(table, "MPI", TABLE_RIGHT);
    for (size_t i = 0; layout->has_ranks && i < G_N_ELEMENTS(of_ranks); i++)
        table_column(table, of_ranks[i], TABLE_RIGHT);
    table_column(table, "LINE", TABLE_RIGHT);
    table_column(table, "SOURCE", TABLE_LEFT);
}

static bool has_run(const json_t *line)
{
    return number_at(line, "hits") > 0 || number_at(line, "time_s") > 0;
}

static void add_figure(struct table *table, const json_t *line, struct word figure)
{
    table_text(table, has_run(line) ? figure.text : "");
}

static void add_line(struct table *table, const json_t *line, const struct layout *layout)
{
    const double hits = number_at(line, "hits"), time_s = number_at(line, "time_s");
    const double mpi_s = number_at(line, "mpi_s");
    add_figure(table, line, format_count(hits));
    add_figure(table, line, format_seconds(time_s));
    add_figure(table, line, format_seconds(hits > 0 ? time_s / hits : NAN));
    add_figure(table, line, format_share(layout->whole_s > 0 ? time_s / layout->whole_s : NAN));
    if (layout->has_mpi)
        table_text(table, mpi_s > 0 ? format_seconds(mpi_s).text : "");
    if (layout->has_ranks) {
        add_figure(table, line, format_seconds(number_at(line, "time_min_s")));
        add_figure(table, line, format_seconds(number_at(line, "time_max_s")));
        add_figure(table, line, phrase_rank_at(line, "max_rank"));
    }
    g_autofree char *text = expand_tabs(text_or(line, "text", ""));
    table_integer(table, integer_at(line, "line"));
    table_text(table, text);
}

static void print_function(const json_t *function)
{
    const json_t *lines = json_object_get(function, "lines");
    const struct layout layout = {json_array_size(json_object_get(function, "ranks")) > 1,
                                  any_positive(lines, "mpi_s"), number_at(function, "time_s")};
    struct word mpi = format_word(", %s in MPI", format_seconds(number_at(function, "mpi_s")).text);
    output_line(stdout, "%s (%s:%lld): %s on %s%s", text_or(function, "name", ""),
                text_or(function, "file", "?"), integer_at(function, "line"),
                format_seconds(layout.whole_s).text, text_or(function, "ranks_text", ""),
                layout.has_mpi ? mpi.text : "");
    const bool has_source = flag_at(function, "has_source");
    if (!has_source)
        puts("No source: the job found no file that holds this code; it may have been edited.");
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    add_columns(table, &layout);
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (has_source || has_run(json_array_get(lines, i)))
            add_line(table, json_array_get(lines, i), &layout);
    table_finish(table);
}

static void print_switches(const json_t *switches)
{
    if (json_array_size(switches))
        putchar('\n');
    for (size_t i = 0; i < json_array_size(switches); i++) {
        const json_t *change = json_array_get(switches, i);
        output_line(stdout, "Switched %s at %s: %s", flag_at(change, "on") ? "on" : "off",
                    format_seconds(number_at(change, "set_s")).text,
                    text_or(change, "pattern", ""));
    }
}

static void print_text(const json_t *result, const json_t *request)
{
    const json_t *functions = json_object_get(result, "functions");
    if (json_array_size(functions) == 0 && text_at(request, "pattern"))
        output_line(stdout, "No function that matches \"%s\" has had its lines measured.",
                    text_at(request, "pattern"));
    else if (json_array_size(functions) == 0)
        puts("No lines were measured. Under python -m perfd, choose a function that runs with\n"
             "--lines PATTERN, @perfd.lines or perfctl lines on PATTERN.");
    for (size_t i = 0; i < json_array_size(functions); i++) {
        if (i)
            putchar('\n');
        print_function(json_array_get(functions, i));
    }
    if (integer_at(result, "omitted"))
        printf("\n(%s not shown; --top 0 shows all)\n",
               format_plural(number_at(result, "omitted"), "more function").text);
    print_switches(json_object_get(result, "switches"));
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const function_keys[] = {"name", "file", NULL};
    static const char *const keys[] = {"line",       "hits",       "hits_min", "hits_max", "time_s",
                                       "time_min_s", "time_max_s", "min_rank", "max_rank", "mpi_s",
                                       "mpi_min_s",  "mpi_max_s",  "text",     NULL};
    const json_t *functions = json_object_get(result, "functions");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, function_keys);
    table_columns(table, keys);
    for (size_t f = 0; f < json_array_size(functions); f++) {
        const json_t *function = json_array_get(functions, f);
        const json_t *lines = json_object_get(function, "lines");
        for (size_t i = 0; i < json_array_size(lines); i++) {
            table_values(table, function, function_keys);
            table_values(table, json_array_get(lines, i), keys);
        }
    }
    table_finish(table);
}

/* No function's name is a job's id, such as 42, 42@USER or 1234.0, or has a slash or a dash in it.
 */
static bool is_pattern(const char *word)
{
    g_autofree char *store = g_build_filename(word, STORE_FILE, NULL);
    const char *rest = word + (g_ascii_isdigit(word[0]) ? strspn(word, G_CSET_DIGITS "._+") : 0);
    return *rest && *rest != '@' && !strchr(word, '/') &&
           (!strchr(word, '-') || strchr(word, '[')) && !g_str_has_suffix(word, ".db") &&
           !g_file_test(store, G_FILE_TEST_EXISTS);
}

static const struct view_option options[] = {
    VIEW_OPTION_RANK,
    VIEW_OPTION_STEP,
    {"top", "top", VIEW_LIMIT, "N", "only the N costliest functions (10 in text; 0 for all)", 10},
    {0},
};

static const struct subcommand subcommands[] = {
    {"on", command_lines_on, "measure the lines of more functions in a running job"},
    {"off", command_lines_off, "stop measuring them"},
    {0},
};

static const struct view lines = {
    .analysis = "lines",
    .about = "Show the source of Python functions with each line's hits, time and MPI time, and\n"
             "its least and most time on a rank. PATTERN names functions: solve, Grid.*, grid:*.\n",
    .examples = "  python -m perfd --lines solve app.py    measure the lines of solve\n"
                "  perfctl lines                           show them, for the latest job\n"
                "  perfctl lines on 42 'Grid.*'            measure more in job 42, from now on\n"
                "  perfctl lines 42 Grid.step --rank 0     one function on one rank\n",
    .subcommands = subcommands,
    .options = options,
    .print_text = print_text,
    .print_csv = print_csv,
    .is_pattern = is_pattern,
};

int command_lines(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&lines, argv);
}
