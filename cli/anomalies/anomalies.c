#include "cli/anomalies/anomalies_frames.h"
#include "cli/anomalies/anomalies_model.h"
#include "cli/anomalies/anomalies_views.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/source/graphs.h"
#include "cli/source/view.h"
#include "cli/views/waits_text.h"
#include "lib/analysis/analysis.h"
#include "lib/analysis/anomalies/anomaly_backtraces.h"

static bool prepare(json_t *request, struct error *err)
{
    const char *text = text_or(request, "threshold", "");
    if (!anomalies_views_prepare(request, err))
        return false;
    if (!json_object_get(request, "threshold"))
        return true;
    char *end = NULL;
    const double threshold = g_ascii_strtod(text, &end);
    if (!isfinite(threshold) || *end || threshold < SCORE_NOTABLE)
        return error_set(err, ERROR_INVALID,
                         "--threshold takes a number from %g on (the default is %g), not \"%s\"",
                         SCORE_NOTABLE, SCORE_ABNORMAL, text);
    json_object_set_new(request, "threshold", json_real(threshold));
    return true;
}

/* A job's trace is read as a job of its own, but the answer is about the job. */
static bool name_job(struct source *source, json_t *result, struct error *err)
{
    json_auto_t *summary = source_analyse(source, "summary", NULL, err);
    if (!summary)
        return false;
    json_t *job = json_object_get(summary, "job"), *traced = json_object_get(result, "job");
    const double offset_s = number_at(traced, "start_time") - number_at(job, "start_time");
    const json_t *rows = json_object_get(result, "anomalies");
    for (size_t i = 0; isfinite(offset_s) && i < json_array_size(rows); i++)
        for (const char *const *key = (const char *const[]){"start_s", "end_s", "detected_s", NULL};
             *key; key++)
            json_real_set(json_object_get(json_array_get(rows, i), *key),
                          number_at(json_array_get(rows, i), *key) + offset_s);
    if (isfinite(offset_s))
        anomalies_views_shift(result, offset_s);
    json_array_extend(json_object_get(job, "warnings"), json_object_get(traced, "warnings"));
    json_object_set(result, "job", job);
    return true;
}

static bool add_backtraces(struct source *source, json_t *result, struct error *err)
{
    if (!json_array_size(json_object_get(result, "backtraces")))
        return true;
    struct job *job = source_job(source, err);
    const bool is_added = job && anomaly_backtraces_place(job, result, err);
    job_destroy(job);
    return is_added;
}

static json_t *score_anew(struct source *source, json_t *request, struct error *err)
{
    const double slice_s = number_at(request, "slice_s"),
                 threshold = number_at(request, "threshold");
    struct graph_choice choice = {isnan(slice_s) ? 0 : llround(MIN(slice_s, 1e9) * 1e9),
                                  .from_trace = flag_at(request, "trace")};
    const double least = isnan(threshold) ? SCORE_ABNORMAL : threshold;
    const char *file = text_at(request, "model");
    json_auto_t *model = NULL;
    struct job *job = file ? source_scored_by_model(source, &choice, file, least, &model, err)
                           : source_scored(source, &choice, comparer_create(), least, err);
    json_auto_t *result = job ? analysis_run("anomalies", job, request, err) : NULL;
    job_destroy(job);
    if (result && model)
        json_object_set(result, "model", model);
    if (result && choice.from_trace && !source_is_foreign(source) &&
        !(name_job(source, result, err) && add_backtraces(source, result, err)))
        return NULL;
    return g_steal_pointer(&result);
}

static json_t *analyse(struct source *source, json_t *request, struct error *err)
{
    if (source_is_foreign(source) || flag_at(request, "trace") ||
        json_object_get(request, "slice_s") || json_object_get(request, "model"))
        return score_anew(source, request, err);
    json_auto_t *result = source_analyse(source, "anomalies", request, err);
    if (result && text_is(json_object_get(result, "job"), "state", "imported"))
        return score_anew(source, request, err);
    return g_steal_pointer(&result);
}

static bool complete(json_t *result, const json_t *request, struct error *err)
{
    const json_t *rows = json_object_get(result, "anomalies");
    for (size_t i = 0; i < json_array_size(rows); i++)
        anomalies_name_function(json_array_get(rows, i));
    return anomalies_views_complete(result, request, err);
}

static void print_csv(const json_t *result, const json_t *request)
{
    if (anomalies_views_print_csv(result, request))
        return;
    static const char *const keys[] = {"start_s",       "end_s",  "state",    "score",
                                       "size",          "lost_s", "cause",    "worst_rank",
                                       "waiting_ranks", "host",   "function", NULL};
    const json_t *rows = json_object_get(result, "anomalies");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, keys);
    table_columns(table, (const char *const[]){"ranks", "path", NULL});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *path = waits_path_phrase(row, SIZE_MAX);
        g_autofree char *ranks = json_dumps(json_object_get(row, "ranks"), JSON_COMPACT);
        table_values(table, row, keys);
        table_text(table, g_strstrip(g_strdelimit(ranks, "[,]", ' ')));
        table_text(table, path);
    }
    table_finish(table);
    if (!flag_at(json_object_get(result, "scoring"), "judged"))
        say("the run is too short to judge");
    const json_t *notes = json_object_get(json_object_get(result, "model"), "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        say("%s", json_string_value(json_array_get(notes, i)));
}

static const struct view_option options[] = {
    {"threshold", "threshold", VIEW_TEXT, "SCORE",
     "the score from which a slice is abnormal (5; 3 at least)", 0},
    {"slice", "slice_s", VIEW_DURATION, "TIME", "score anew, in slices of this length", 0},
    {"trace", "trace", VIEW_FLAG, NULL, "score anew, from the job's trace", 0},
    {"periodic", "periodic", VIEW_FLAG, NULL, "also the halts that recur evenly, as checkpoints do",
     0},
    {"model", "model", VIEW_TEXT, "MODEL", "score anew, also against what `train` has learnt", 0},
    VIEW_OPTION_RANK,
    VIEW_OPTION_LAST,
    {"top", "top", VIEW_LIMIT, "N", "only the N that lost most time (20 in text; 0 for all)", 20},
    {"wide", "wide", VIEW_FLAG, NULL, "whole call paths, and the whole tree", 0},
    {"map", "shows_map", VIEW_FLAG, NULL, "heat maps of rank by time, raw and thresholded", 0},
    {"output", "plots", VIEW_LIST, "FILE", "draw them into FILE.svg, .png or .pdf; may be repeated",
     0},
    {"backtraces", "shows_backtraces", VIEW_FLAG, NULL, "the backtraces of the abnormal cells", 0},
    {"tree", "shows_tree", VIEW_FLAG, NULL, "the call tree, weighted by their scores", 0},
    {"depth", "depth", VIEW_LIMIT, "N", "that tree, to N levels below the root", 0},
    {0},
};

static const struct subcommand subcommands[] = {
    {"train", anomalies_train, "learn a model from earlier runs, for what is slow from the start"},
    {0},
};

const struct view anomalies_view = {
    .analyse = analyse,
    .about = "Show which ranks were slower than usual: when, by how much, in which code and why.\n"
             "Every job is scored as it runs, with no trace and no training.\n",
    .examples = "  perfctl anomalies                    those of the latest job, live or ended\n"
                "  perfctl anomalies 42 --threshold 10  only the clear ones\n"
                "  perfctl anomalies --map -o map.png   heat maps, here and as a picture\n"
                "  perfctl anomalies traces.otf2        the same from any OTF2 archive\n",
    .subcommands = subcommands,
    .options = options,
    .prepare = prepare,
    .complete = complete,
    .print_text = anomalies_views_print_text,
    .print_csv = print_csv,
};

int command_anomalies(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&anomalies_view, argv);
}
