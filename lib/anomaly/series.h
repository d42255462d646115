/* The seconds that a rank loses in each slice by one measure, and how surprising they are. A slice
 * has the score of the best window that it is a fair part of. */
#ifndef PERFD_ANOMALY_SERIES_H
#define PERFD_ANOMALY_SERIES_H

#include "lib/anomaly/hindsight.h"
#include "lib/anomaly/usual.h"

#define SERIES_WINDOWS 3
#define SERIES_PAST 9 /* slices that it keeps before the judged one */
#define SERIES_LENGTH (SERIES_PAST + 1 + HINDSIGHT)
#define SERIES_JUDGED SERIES_PAST

struct series {
    float lost_s[SERIES_LENGTH]; /* oldest first; NAN where it is unknown */
    uint32_t calm_slices;        /* that it has learnt from in a row */
    bool is_spiky;               /* it mixes different code, so more slices must agree */
    bool is_exact; /* it has whole calls, so much can be told before its noise is known */
    struct usual slices, windows[SERIES_WINDOWS];
};

/* What a window's noise is at least, whatever the rank has learnt. */
struct least_noise {
    float slice_s;                   /* for each slice of it */
    float window_s;                  /* once */
    float slack_s;                   /* no noise, but a loss that each slice may have */
    float windows_s[SERIES_WINDOWS]; /* as other ranks have learnt it */
};

void series_init(struct series *series);
void series_push(struct series *series, float lost_s);

/* These are about the judged slice. Its score needs two slices to agree, so no jitter makes one; it
 * is NAN while the noise is unknown. */
float series_score(const struct series *series, const struct least_noise *least);

/* The score of a loss of `lost_s` at once, which must be about a slice to stand out. */
float series_burst_score(const struct series *series, const struct least_noise *least, float lost_s,
                         float slice_s);

/* The sum over it and two slices on each side. */
float series_around_s(const struct series *series);

/* Its noise may differ from now on. */
void series_restart(struct series *series);

void series_learn(struct series *series, bool is_calm, float least_step_s);

#endif
