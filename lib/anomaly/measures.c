#include "lib/anomaly/measures.h"

#include <math.h>

/* Noise is taken to be at least this share of a slice, and of 100 ms, since jitter does not shrink
 * with the slice. At the default threshold five times as much is abnormal. */
static const float least_shares[MEASURE_COUNT] = {
    [BY_PAST] = 0.013f, [BY_PEERS] = 0.013f, [BY_RUN_QUEUE] = 0.05f, [BY_WAITS] = 0.018f};

/* And this share of its work: if that is in whole calls, or if it is between calls. */
#define LEAST_WORK_SHARE 0.018f
#define LEAST_BETWEEN_SHARE 0.03f
/* And this share of a slice's work once for each window, since a short one has only a few calls. */
#define LEAST_WINDOW_SHARE 0.035f

#define JITTER_SLICE_S 0.1f
#define GRAINS_PER_SIGMA 0.3f

float measures_least_share(enum measure measure)
{
    return least_shares[measure];
}

static struct least_noise least_noise_of(const struct subject *subject, enum measure measure,
                                         float slice_s, const struct company *company)
{
    const struct pace_slice *pace = &subject->moments[SERIES_JUDGED].pace;
    struct least_noise least = {.slice_s = least_shares[measure] * MAX(slice_s, JITTER_SLICE_S)};
    const float work_share = pace->works_between ? LEAST_BETWEEN_SHARE : LEAST_WORK_SHARE;
    if (measure == BY_PAST || measure == BY_PEERS) {
        least.slice_s = MAX(least.slice_s, work_share * MIN(pace->busy_s, slice_s));
        least.slack_s = pace->slack_s;
        least.window_s = pace->works_between ? 0 : LEAST_WINDOW_SHARE * MIN(pace->busy_s, slice_s);
    }
    if (measure != BY_RUN_QUEUE) {
        least.slice_s = sqrtf(least.slice_s * least.slice_s + pace->doubt_s * pace->doubt_s);
        least.window_s = MAX(least.window_s, GRAINS_PER_SIGMA * pace->grain_s);
    }
    memcpy(least.windows_s, company->spreads_s[measure], sizeof least.windows_s);
    return least;
}

static float score_by(const struct subject *subject, enum measure measure, float burst_s,
                      float slice_s, const struct company *company)
{
    const struct series *series = &subject->series[measure];
    const struct least_noise least = least_noise_of(subject, measure, slice_s, company);
    return fmaxf(series_score(series, &least),
                 series_burst_score(series, &least, burst_s, MAX(slice_s, JITTER_SLICE_S)));
}

static void judge_work(const struct subject *subject, float slice_s, const struct company *company,
                       struct finding *finding)
{
    const struct pace_slice *pace = &subject->moments[SERIES_JUDGED].pace;
    const float around_s = series_around_s(&subject->series[BY_PAST]);
    const float burst_s =
        around_s - (pace_is_mostly_between(pace) ? 2 * MAX(company->shared_s, 0) : 0);
    finding->own.score = fmaxf(score_by(subject, BY_PAST, burst_s, slice_s, company),
                               score_by(subject, BY_PEERS, 0, slice_s, company));
    finding->own.lost_s = pace->lost_s;
    finding->own.usual_s = pace->usual_s;
}

static void judge_waits(const struct subject *subject, float slice_s, const struct company *company,
                        struct finding *finding)
{
    const struct pace_slice *pace = &subject->moments[SERIES_JUDGED].pace;
    const float around_s = series_around_s(&subject->series[BY_WAITS]);
    finding->waiting.score = score_by(subject, BY_WAITS, around_s, slice_s, company);
    finding->waiting.lost_s = pace->wait_lost_s;
    finding->waiting.usual_s = MAX(slice_s - pace->wait_lost_s, 0);
    for (int i = SERIES_JUDGED - 2; i <= SERIES_JUDGED + 2; i++) {
        pace = &subject->moments[i].pace;
        finding->around.late_s += pace->lost_s + pace->unusual_s + pace->under_way_s;
        finding->around.unsure_s += pace->under_way_s;
        finding->around.peer_s += pace->peer_lost_s;
    }
    finding->around.waited_s = around_s;
}

static void judge_cpu(const struct subject *subject, float slice_s, const struct company *company,
                      struct finding *finding)
{
    const struct series *series = &subject->series[BY_RUN_QUEUE];
    const float score = score_by(subject, BY_RUN_QUEUE, 0, slice_s, company);
    const float taken_s = series->lost_s[SERIES_JUDGED];
    if (score >= SCORE_NOTABLE && (isnan(finding->own.score) || taken_s > finding->own.lost_s)) {
        finding->own.lost_s = taken_s;
        finding->own.usual_s = MAX(slice_s - taken_s, 0);
    }
    if (score >= SCORE_ABNORMAL) /* it is late by that, even if it was in MPI meanwhile */
        finding->around.late_s = MAX(finding->around.late_s, series_around_s(series));
    finding->own.score = fmaxf(finding->own.score, score);
}

void measures_score(const struct subject *subject, float slice_s, const struct company *company,
                    struct finding *finding)
{
    judge_work(subject, slice_s, company, finding);
    judge_waits(subject, slice_s, company, finding);
    judge_cpu(subject, slice_s, company, finding);
}
