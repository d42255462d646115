#include "cli/run/run_model.h"

#include <stdlib.h>

#include "cli/anomalies/anomalies_model.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/run/run_apart.h"
#include "lib/anomaly/learned/learned.h"
#include "lib/base/units.h"
#include "lib/model/job.h"
#include "lib/wire/settings.h"

bool run_model_read(struct run_settings *settings)
{
    if (!settings->model)
        return true;
    struct error err;
    struct model *model = model_load(settings->model, &err);
    if (!model) {
        say("%s", err.message);
        return false;
    }
    uint64_t slice_ns = 0;
    parse_duration(text_at(settings->used, "slice"), &slice_ns);
    const bool fits = (int64_t)slice_ns == model->slice_ns;
    if (!fits)
        say("the model %s was trained on slices of %s, so the job needs --slice %.9gms",
            settings->model, format_seconds((double)model->slice_ns / 1e9).text,
            (double)model->slice_ns / 1e6);
    settings->model_text = model_text(model);
    settings->model_delay_s = learned_delay(model) * (double)model->slice_ns / 1e9;
    model_destroy(model);
    return fits;
}

struct review {
    const char *file, *directory;
};

static int review_fit(const void *context)
{
    const struct review *review = context;
    struct error err;
    json_auto_t *about = NULL;
    struct source *source = source_open(review->directory, &err);
    struct job *job = source ? source_scored_by_model(source, &(struct graph_choice){0},
                                                      review->file, SCORE_ABNORMAL, &about, &err)
                             : NULL;
    const json_t *notes = json_object_get(about, "notes");
    if (!job)
        say("warning: %s", err.message);
    for (size_t i = 0; i < json_array_size(notes); i++)
        say("warning: %s", json_string_value(json_array_get(notes, i)));
    job_destroy(job);
    if (source)
        source_close(source);
    return EXIT_SUCCESS;
}

void run_model_finish(const struct run_settings *settings, const struct child *child,
                      const char *directory)
{
    if (settings->model && child->signal_fd >= 0)
        run_apart(child, review_fit, &(struct review){settings->model, directory});
}
