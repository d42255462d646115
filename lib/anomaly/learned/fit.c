#include "lib/anomaly/learned/fit.h"

#include <math.h>

#define WINDOWS_TO_TELL 12 /* that a run's calls are not the model's */

static bool names_fit(const struct model *model, const struct overlap *overlap, struct error *err)
{
    if (overlap->known < model->coverage / 2)
        return error_set(err, ERROR_INVALID,
                         "%.0f %% of the run's work is in call paths that the model lacks",
                         100 * (1 - overlap->known));
    return overlap->seen >= 0.25 || !overlap->lacked ||
           error_set(err, ERROR_INVALID, "the run lacks the model's main work, such as \"%s\"",
                     overlap->lacked);
}

static bool has_trained_ranks(const struct model *model, const struct model_fit *fit)
{
    return fit->ranks == model->least_ranks || fit->ranks == model->most_ranks;
}

static bool calls_fit(const struct model *model, const struct model_fit *fit, struct error *err)
{
    if (fit->windows >= WINDOWS_TO_TELL && 20 * fit->familiar_windows < fit->windows &&
        has_trained_ranks(model, fit))
        return error_set(err, ERROR_INVALID,
                         "the run has another mix of calls or other sizes of messages");
    return true;
}

bool model_fits(const struct model *model, const struct model_fit *fit, struct error *err)
{
    return isnan(fit->overlap.known) ||
           (names_fit(model, &fit->overlap, err) && calls_fit(model, fit, err));
}
