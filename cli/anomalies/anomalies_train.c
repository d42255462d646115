/* perfctl anomalies train: learn a model from runs, each of which is read twice. */
#include <stdlib.h>

#include "cli/anomalies/anomalies_model.h"
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/progress.h"
#include "cli/base/table.h"
#include "lib/anomaly/learned/training.h"
#include "lib/base/text.h"
#include "lib/base/units.h"
#include "lib/model/job.h"
#include "lib/wire/settings.h"

#define WINDOWS_MIN 4 /* that do not overlap, in all runs together */
#define RUNS_MAX 256

static const struct usage usage = {
    .operands = "RUN... -o MODEL",
    .about = "Learn what a program's calls usually cost from runs of it: jobs, experiment\n"
             "directories or OTF2 archives. They need no labels, and may hold a few anomalies.\n"
             "perfctl anomalies --model then also finds what is slow from a run's first slice.\n",
    .examples = "  perfctl anomalies train 41 42 43 -o solver.model\n"
                "  perfctl anomalies --model solver.model\n",
    .min_operands = 1,
    .max_operands = RUNS_MAX,
    .has_formats = true,
};

struct course {
    char **names;
    unsigned count;
    struct graph_choice choice;
    struct run_size sizes[RUNS_MAX];
    struct model *model;
    GPtrArray *runs; /* the lessons of each */
};

static bool read_run(struct course *course, unsigned run, graph_visitor *visit, void *context,
                     struct error *err)
{
    const char *name = course->names[run];
    struct source *source = source_open(name, err);
    if (!source)
        return false;
    struct job *job = source_graphs(source, &course->choice, visit, context, err);
    source_close(source);
    if (!job)
        return error_set(err, err->code, "cannot train on %s: %s", name, err->message);
    job_destroy(job);
    return true;
}

static bool count_run(struct course *course, unsigned run, struct census *census, struct error *err)
{
    if (!read_run(course, run, census_take, census, err))
        return false;
    course->sizes[run] = census_end_run(census);
    return census_likeness(census) >= 0.25 ||
           error_set(err, ERROR_INVALID,
                     "%s is not the same program as %s, or was measured in another way: %.0f %% of "
                     "its work is in other call paths",
                     course->names[run], course->names[0], 100 * (1 - census_likeness(census)));
}

static bool plan(struct course *course, struct error *err)
{
    struct census *census = census_create();
    bool is_counted = true;
    for (unsigned run = 0; is_counted && run < course->count; run++)
        is_counted = count_run(course, run, census, err);
    struct model *model = is_counted ? census_plan(census, course->choice.slice_ns, err) : NULL;
    census_destroy(census);
    for (unsigned run = 0; model && run < course->count; run++) {
        const unsigned ranks = course->sizes[run].ranks;
        model->least_ranks = run ? MIN(model->least_ranks, ranks) : ranks;
        model->most_ranks = MAX(model->most_ranks, ranks);
    }
    course->model = model;
    return model != NULL;
}

static bool gather(struct course *course, struct error *err)
{
    const double window_s = model_window_s(course->model);
    double windows = 0;
    for (unsigned run = 0; run < course->count; run++) {
        struct lessons *lessons = lessons_create(course->model, course->sizes[run], course->count);
        g_ptr_array_add(course->runs, lessons);
        if (!read_run(course, run, lessons_take, lessons, err))
            return false;
        if (!lessons->list->len)
            return error_set(err, ERROR_INVALID,
                             "too little to train on: %s has no %s of repeated calls",
                             course->names[run], format_seconds(window_s).text);
        windows += 1 + (lessons->list->len - 1.0) * lessons->stride / WINDOW_BLOCKS;
    }
    return windows >= WINDOWS_MIN ||
           error_set(err, ERROR_INVALID,
                     "too little to train on: %s of repeated calls, where this program needs %s; "
                     "give more runs or longer ones",
                     format_seconds(windows * window_s).text,
                     format_seconds(WINDOWS_MIN * window_s).text);
}

static json_t *summarise(const struct course *course, const char *file)
{
    const struct model *model = course->model;
    const double slice_s = (double)model->slice_ns / 1e9;
    json_t *runs = json_array();
    for (unsigned run = 0; run < course->count; run++)
        json_array_append_new(runs, json_pack("{so si sf sf}", "run", text_json(course->names[run]),
                                              "ranks", (int)course->sizes[run].ranks, "seconds",
                                              course->sizes[run].slices * slice_s, "abnormal_share",
                                              lessons_abnormal_share(course->runs->pdata[run])));
    return json_pack("{so sf sf si sf sf so}", "model", text_json(file), "slice_s", slice_s,
                     "window_s", model_window_s(model), "paths", (int)model->path_count,
                     "least_job_size", expm1f(model->job_margin), "least_rank_size",
                     expm1f(model->rank_usual[POST_OTHER] + model->rank_margin), "runs", runs);
}

static void print_text(const json_t *summary)
{
    const json_t *runs = json_object_get(summary, "runs");
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "RANKS", TABLE_RIGHT);
    table_column(table, "TIME", TABLE_RIGHT);
    table_column(table, "ABNORMAL", TABLE_RIGHT);
    table_column(table, "RUN", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        table_text(table, format_count(number_at(run, "ranks")).text);
        table_text(table, format_seconds(number_at(run, "seconds")).text);
        table_text(table, format_share(number_at(run, "abnormal_share")).text);
        table_text(table, text_at(run, "run"));
    }
    table_finish(table);
    putchar('\n');
    output_line(stdout, "Wrote %s: %s, in windows of %s.", text_at(summary, "model"),
                format_plural(number_at(summary, "paths"), "call path").text,
                format_seconds(number_at(summary, "window_s")).text);
    printf("It finds a job that is %.0f %% slower than these, and a rank %.0f %% slower than the "
           "rest.\n",
           100 * number_at(summary, "least_job_size"), 100 * number_at(summary, "least_rank_size"));
}

static bool train(struct course *course, const char *file, enum output_format format,
                  struct error *err)
{
    if (!plan(course, err) || !gather(course, err))
        return false;
    struct progress *progress = progress_begin("training");
    model_train(course->model, course->runs, progress);
    progress_end(progress);
    if (!model_save(course->model, file, err))
        return false;
    json_auto_t *summary = summarise(course, file);
    if (format == OUTPUT_JSON)
        output_json(summary);
    else if (format == OUTPUT_CSV)
        table_print_csv(json_object_get(summary, "runs"),
                        (const char *const[]){"ranks", "seconds", "abnormal_share", "run", NULL});
    else
        print_text(summary);
    return true;
}

static void destroy_lessons(void *lessons)
{
    lessons_destroy(lessons);
}

static int run(const struct arguments *arguments, const char *file, const char *slice,
               bool from_trace)
{
    struct course course = {arguments->operands, g_strv_length(arguments->operands),
                            .choice.from_trace = from_trace};
    struct error err;
    if (!file) {
        say("say where to keep it: perfctl anomalies train %s -o MODEL", course.names[0]);
        return EXIT_USAGE;
    }
    uint64_t slice_ns = 0;
    if (slice && (!parse_duration(slice, &slice_ns) || !slice_ns)) {
        say("--slice takes a time such as 100ms or 1s, not \"%s\"", slice);
        return EXIT_USAGE;
    }
    course.choice.slice_ns = (int64_t)MIN(slice_ns, INT64_MAX);
    course.runs = g_ptr_array_new_with_free_func(destroy_lessons);
    const bool is_trained =
        model_may_replace(file, &err) && train(&course, file, arguments->format, &err);
    g_ptr_array_unref(course.runs);
    model_destroy(course.model);
    return is_trained ? EXIT_SUCCESS : fail(&err);
}

int anomalies_train(char **argv)
{
    g_autofree char *file = NULL, *slice = NULL;
    gboolean from_trace = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &file, "the model file to write", "MODEL"},
        {"slice", 0, 0, G_OPTION_ARG_FILENAME, &slice,
         "the length of a slice (that of the first run, or 100ms)", "TIME"},
        {"trace", 0, 0, G_OPTION_ARG_NONE, &from_trace, "learn from the jobs' traces", NULL},
        {0},
    };
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, entries, argv))
        return EXIT_USAGE;
    const int status = run(&arguments, file, slice, from_trace);
    arguments_clear(&arguments);
    return status;
}
