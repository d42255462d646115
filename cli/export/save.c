/* perfctl save: copy a job, running or not, into an experiment directory. */
#include "cli/export/save.h"

#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/table.h"
#include "cli/export/save_trace.h"
#include "cli/source/source.h"
#include "lib/analysis/core/trace_use.h"
#include "lib/store/database.h"
#include "lib/store/experiment.h"
#include "lib/store/store.h"

static const struct usage usage = {
    .operands = "JOB DIR",
    .about = "Copy a job as it is now into DIR, which must be new or empty. JOB is a job id or an\n"
             "experiment directory. The copy holds the names of call sites, so it reads the same\n"
             "on a machine that lacks the program. A trace comes along.\n",
    .examples = "  perfctl save 42 before-tuning\n",
    .min_operands = 2,
    .max_operands = 2,
    .has_formats = true,
    .has_time_unit = true,
};

bool save_job(struct job *job, const char *dir, struct error *err)
{
    g_autofree char *absolute = g_canonicalize_filename(dir, NULL);
    job->directory = job_text(job, absolute);
    if (job->state == JOB_RUNNING) {
        /* With the token, a reader would take the copy for the live job and ask its daemon. */
        job->token = "";
        job_warn(job, "this copy was saved while the job was running, so it does not show the "
                      "job's end, or how it ended");
    }
    g_autoptr(GBytes) image = store_image(job, err);
    g_autoptr(sqlite3) db = image ? store_image_open(image, err) : NULL;
    return db && experiment_claim(dir, err) && experiment_save(dir, db, err);
}

void save_print_table(const struct job *job, enum output_format format)
{
    struct table *table = table_create(stdout, format);
    table_columns(table, (const char *const[]){"id", "state", "directory", NULL});
    table_text(table, job->id);
    table_text(table, job_state_name(job->state));
    table_text(table, job->directory);
    table_finish(table);
}

int command_save(int argc G_GNUC_UNUSED, char **argv)
{
    gboolean skips_trace = FALSE;
    const GOptionEntry entries[] = {
        {"no-trace", 0, 0, G_OPTION_ARG_NONE, &skips_trace, "copy only the profile", NULL},
        {0},
    };
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, entries, argv))
        return EXIT_USAGE;
    struct error err;
    struct source *source = source_open_in(arguments.operands[0], arguments.time_unit_s, &err);
    struct job *job = source ? source_job(source, &err) : NULL;
    bool saved =
        job && save_job(job, arguments.operands[1], &err) &&
        (skips_trace || !job_has_trace(job) || save_trace(source, arguments.operands[1], &err));
    source_close(source);
    for (guint i = 0; saved && job->state == JOB_IMPORTED && i < job->warnings->len; i++)
        say("warning: %s", (const char *)job->warnings->pdata[i]);
    if (saved && arguments.format == OUTPUT_TEXT)
        output_line(stdout, "saved job %s (%s) to %s", job->id, job_state_name(job->state),
                    arguments.operands[1]);
    else if (saved)
        save_print_table(job, arguments.format);
    job_destroy(job);
    arguments_clear(&arguments);
    return saved ? EXIT_SUCCESS : fail(&err);
}
