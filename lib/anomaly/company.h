/* What the ranks together say of the judged slice. */
#ifndef PERFD_ANOMALY_COMPANY_H
#define PERFD_ANOMALY_COMPANY_H

#include "lib/anomaly/subject.h"

/* Leaves `shared_s` at 0, since that differs from one kind of rank to the next. */
struct company company_of(const struct subject *subjects, uint32_t count,
                          const struct graph *judged);

#endif
