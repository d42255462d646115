/* The scorer that adds a model's findings to those of the comparison with the run itself. */
#ifndef PERFD_LEARNED_LEARNED_H
#define PERFD_LEARNED_LEARNED_H

#include "lib/anomaly/learned/fit.h"
#include "lib/anomaly/scorer.h"

/* Both must outlast the scorer. `fit` is complete once the scorer is destroyed. */
struct scorer *learned_create(const struct model *model, struct model_fit *fit);

/* In slices: how much later than a graph it gives the findings. */
unsigned learned_delay(const struct model *model);

#endif
