/* perfctl slices: a job's regions or counters over time. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/table.h"
#include "cli/source/source.h"
#include "lib/analysis/series.h"
#include "lib/base/text.h"
#include "lib/store/database.h"
#include "lib/store/store.h"

static const struct usage usage = {
    .operands = "[SOURCE]",
    .about = "List what each thread did in each slice of time, for plots and scripts. Times count\n"
             "from the job's start. A long job's older slices are merged, and so are longer.\n",
    .examples = "  perfctl slices 42 --csv > regions.csv\n"
                "  perfctl slices 42 --counters --rank 0\n",
    .max_operands = 1,
    .has_formats = true,
};

struct sheet {
    struct table *table;
    const char *const *keys;
};

static bool add_row(const json_t *row, void *context)
{
    const struct sheet *sheet = context;
    table_values(sheet->table, row, sheet->keys);
    return !ferror(stdout);
}

static struct job *read_job(const char *name, struct error *err)
{
    struct source *source = source_open(name, err);
    g_autoptr(GBytes) image = source ? source_image(source, err) : NULL;
    source_close(source);
    g_autoptr(sqlite3) db = image ? store_image_open(image, err) : NULL;
    return db ? store_read_database(db, err) : NULL;
}

static bool print_slices(const struct job *job, const char *ranks, bool of_counters,
                         enum output_format format, struct error *err)
{
    json_auto_t *options = ranks ? json_pack("{so}", "rank", text_json(ranks)) : json_object();
    struct scope scope;
    if (!scope_select(&scope, job, options, false, err))
        return false;
    if (job->lacks & LACKS_HISTORY)
        say("an imported profile has totals alone, and no slices");
    struct sheet sheet = {table_create(stdout, format),
                          of_counters ? series_counter_keys : series_region_keys};
    table_columns(sheet.table, sheet.keys);
    (of_counters ? series_of_counters : series_of_regions)(&scope, add_row, &sheet);
    table_finish(sheet.table);
    scope_clear(&scope);
    return true;
}

int command_slices(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *ranks = NULL;
    gboolean of_counters = FALSE;
    const GOptionEntry entries[] = {
        {"counters", 0, 0, G_OPTION_ARG_NONE, &of_counters,
         "each process's counters in place of regions", NULL},
        {"rank", 0, 0, G_OPTION_ARG_FILENAME, &ranks, "only these ranks, such as 0-3,8", "LIST"},
        {0},
    };
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, entries, argv))
        return EXIT_USAGE;
    struct error err;
    struct job *job = read_job(arguments.operands[0], &err);
    bool is_done = job && print_slices(job, ranks, of_counters, arguments.format, &err);
    job_destroy(job);
    arguments_clear(&arguments);
    return is_done ? EXIT_SUCCESS : fail(&err);
}
