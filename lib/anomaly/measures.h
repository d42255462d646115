/* The scores of a rank's judged slice, from its series and the least noise that each may have. */
#ifndef PERFD_ANOMALY_MEASURES_H
#define PERFD_ANOMALY_MEASURES_H

#include "lib/anomaly/subject.h"

/* Fills the scores and the losses. */
void measures_score(const struct subject *subject, float slice_s, const struct company *company,
                    struct finding *finding);

/* Of a slice, that counts as noise however calm the rank is. */
float measures_least_share(enum measure measure);

#endif
