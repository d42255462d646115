#include "cli/anomalies/anomalies_model.h"

#include "cli/base/fields.h"
#include "cli/base/output.h"
#include "lib/anomaly/learned/learned.h"
#include "lib/base/text.h"
#include "lib/base/units.h"
#include "lib/model/job.h"

static struct word slice_word(int64_t slice_ns)
{
    return format_seconds((double)slice_ns / 1e9);
}

/* Shorter reports add up to the model's slices, but longer ones cannot be split. */
static bool slices_fit(const struct graph_choice *choice, const struct model *model,
                       struct error *err)
{
    if (choice->slice_ns && choice->slice_ns != model->slice_ns)
        return error_set(err, ERROR_INVALID,
                         "it was trained on slices of %s, not %s; leave out --slice, or train "
                         "with the same",
                         slice_word(model->slice_ns).text, slice_word(choice->slice_ns).text);
    return true;
}

static bool run_fits(const struct model *model, const struct model_fit *fit, const struct job *job,
                     struct error *err)
{
    if (model_fits(model, fit, err))
        return true;
    return error_set(err, ERROR_INVALID,
                     "%s%s; train on runs of the same program and input, measured in the same way",
                     job->state == JOB_RUNNING ? "so far " : "", err->message);
}

static json_t *notes_on(const struct model *model, const struct model_fit *fit)
{
    json_t *notes = json_array();
    if (!fit->judged_cells)
        json_array_append_new(
            notes, json_sprintf("The run is too short for the model, which needs %s of repeated "
                                "calls.",
                                format_seconds(2 * model_window_s(model)).text));
    else if (4 * fit->familiar_windows < 3 * fit->windows)
        json_array_append_new(
            notes,
            json_sprintf("The model does not fit %.0f %% of the run, which has another mix of "
                         "calls or other sizes of messages. There it can find a slow rank, but "
                         "not a slow job.",
                         100 - 100 * (double)fit->familiar_windows / (double)fit->windows));
    if (4 * fit->scaled_windows > fit->windows)
        json_array_append_new(
            notes, json_sprintf("The run has %s and the model knows %u or more, so each is taken "
                                "to have that much more work.",
                                format_plural(fit->ranks, "rank").text, model->least_ranks));
    return notes;
}

static json_t *share_json(uint64_t part, uint64_t whole)
{
    return whole ? json_real((double)part / (double)whole) : json_null();
}

static json_t *describe(const char *file, const struct model *model, const struct model_fit *fit)
{
    return json_pack("{so sf so so so}", "file", text_json(file), "window_s", model_window_s(model),
                     "judged_share", share_json(fit->judged_cells, fit->cells), "familiar_share",
                     share_json(fit->familiar_windows, fit->windows), "notes",
                     notes_on(model, fit));
}

static struct job *misfit(const char *file, struct job *job, struct error *err)
{
    error_set(err, ERROR_INVALID, "the model %s does not fit this run: %s", file, err->message);
    job_destroy(job);
    return NULL;
}

static struct job *score(struct source *source, struct graph_choice *choice, const char *file,
                         const struct model *model, double threshold, struct model_fit *fit,
                         struct error *err)
{
    if (!slices_fit(choice, model, err))
        return misfit(file, NULL, err);
    choice->slice_ns = model->slice_ns;
    struct job *job = source_scored(source, choice, learned_create(model, fit), threshold, err);
    if (!job && choice->is_too_short) {
        error_set(err, ERROR_INVALID, "it was trained on slices of %s, and %s",
                  slice_word(model->slice_ns).text, err->message);
        return misfit(file, NULL, err);
    }
    return !job || run_fits(model, fit, job, err) ? job : misfit(file, job, err);
}

struct job *source_scored_by_model(struct source *source, struct graph_choice *choice,
                                   const char *file, double threshold, json_t **about,
                                   struct error *err)
{
    struct model *model = model_load(file, err);
    struct model_fit fit = {0};
    struct job *job = model ? score(source, choice, file, model, threshold, &fit, err) : NULL;
    if (job)
        *about = describe(file, model, &fit);
    model_destroy(model);
    return job;
}

void anomalies_print_model(const json_t *result)
{
    const json_t *model = json_object_get(result, "model");
    const json_t *notes = json_object_get(model, "notes");
    if (number_at(model, "judged_share") > 0)
        output_line(stdout, "The model %s judged %.0f %%, in windows of %s.",
                    text_at(model, "file"), 100 * number_at(model, "judged_share"),
                    format_seconds(number_at(model, "window_s")).text);
    for (size_t i = 0; i < json_array_size(notes); i++)
        output_line(stdout, "%s", json_string_value(json_array_get(notes, i)));
}
