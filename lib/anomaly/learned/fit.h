/* Whether a model fits a run. */
#ifndef PERFD_LEARNED_FIT_H
#define PERFD_LEARNED_FIT_H

#include "lib/anomaly/learned/window.h"

/* How well the model has fitted the graphs so far. */
struct model_fit {
    struct overlap overlap;
    uint32_t ranks;
    uint64_t windows, familiar_windows, scaled_windows;
    uint64_t cells, judged_cells;
};

/* `err` says why not. */
bool model_fits(const struct model *model, const struct model_fit *fit, struct error *err);

#endif
