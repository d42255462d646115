/* When a rank's loss may be other code, or a new phase, and so says nothing of its speed. */
#ifndef PERFD_ANOMALY_EXCUSES_H
#define PERFD_ANOMALY_EXCUSES_H

#include "lib/anomaly/subject.h"

/* Once for each judged slice. */
bool excuses_apply(struct subject *subject, float slice_s, const struct company *company);

#endif
