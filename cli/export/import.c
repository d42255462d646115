/* perfctl import: store another tool's file, or several runs merged, as an experiment directory. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/export/save.h"
#include "cli/source/source.h"
#include "lib/formats/merge.h"

static const struct usage usage = {
    .operands = "SOURCE... -o DIR",
    .about =
        "Read another tool's file or folder, whose format is told from its content, and store\n"
        "its profile in DIR, which must be new or empty. Every command also takes the file "
        "itself;\n"
        "DIR stands without it, and keeps any --time-unit.\n\n"
        "Several SOURCEs are runs of one program that measured different counters, and are "
        "merged.\n"
        "Times and calls are the first one's; each counter comes from the first that has it.\n",
    .examples = "  perfctl import scorep-20240611/traces.otf2 -o baseline\n"
                "  perfctl import run-flops run-cache -o both\n",
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .has_formats = true,
    .has_time_unit = true,
};

static bool is_free(const char *dir, struct error *err)
{
    g_autoptr(GDir) entries = g_dir_open(dir, 0, NULL);
    return !entries || !g_dir_read_name(entries) ||
           error_set(err, ERROR_INVALID, "%s is not empty; give -o a new or empty directory", dir);
}

static struct job *read_run(const char *name, double time_unit_s, bool must_have_ended,
                            struct error *err)
{
    struct source *source = source_open_in(name, time_unit_s, err);
    struct job *job = source ? source_job(source, err) : NULL;
    source_close(source);
    if (job && must_have_ended && job->state == JOB_RUNNING) {
        error_set(err, ERROR_INVALID, "%s is still running; merge it when it has ended", name);
        g_clear_pointer(&job, job_destroy);
    }
    return job;
}

static struct job *read_runs(char **names, double time_unit_s, struct error *err)
{
    struct job *job = read_run(names[0], time_unit_s, names[1] != NULL, err);
    for (char **name = names + 1; job && *name; name++) {
        struct job *other = read_run(*name, time_unit_s, true, err);
        if (!other || !merge_counters(job, other, *name, err))
            g_clear_pointer(&job, job_destroy);
        job_destroy(other);
    }
    return job;
}

static int import(char **names, const char *dir, double time_unit_s, enum output_format format)
{
    struct error err;
    struct job *job = is_free(dir, &err) ? read_runs(names, time_unit_s, &err) : NULL;
    bool is_saved = job && save_job(job, dir, &err);
    for (guint i = 0; is_saved && i < job->warnings->len; i++)
        say("warning: %s", (const char *)job->warnings->pdata[i]);
    if (is_saved && format != OUTPUT_TEXT)
        save_print_table(job, format);
    else if (is_saved && names[1])
        output_line(stdout, "merged %u runs to %s, with the times of %s", g_strv_length(names), dir,
                    names[0]);
    else if (is_saved)
        output_line(stdout, "imported %s to %s", names[0], dir);
    job_destroy(job);
    return is_saved ? EXIT_SUCCESS : fail(&err);
}

int command_import(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *dir = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &dir, "the experiment directory to make", "DIR"},
        {0},
    };
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, entries, argv))
        return EXIT_USAGE;
    if (!dir)
        say("say where to store it: perfctl import %s -o DIR", arguments.operands[0]);
    int status =
        dir ? import(arguments.operands, dir, arguments.time_unit_s, arguments.format) : EXIT_USAGE;
    arguments_clear(&arguments);
    return status;
}
