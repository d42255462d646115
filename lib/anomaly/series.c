#include "lib/anomaly/series.h"

#include <glib.h>
#include <math.h>

#define MEMORY 64
#define SPREADS_PER_SIGMA 1.25f
#define SPREADS_PER_CUT 1.5f /* of single slices */
#define FEW_SLICES 6.0f      /* a spread that rests on this many is doubled */
#define KEPT_SLICES 8U       /* that the noise of the phases before is worth */
#define FAIR_PART 0.3f       /* of what the window's slices lose */
#define UNLEARNT_FACTOR 3
#define BURST_SLICES 0.2f
#define BURST_PART 0.125f /* of the burst */
#define AROUND 2

static const int lengths[SERIES_WINDOWS] = {3, 2 * AROUND + 1, SERIES_PAST + 1};

/* How many of a window's slices may be spikes, in a plain series and in a spiky one. */
#define CUT_MAX 3
static const int cuts[2][SERIES_WINDOWS] = {{1, 1, CUT_MAX}, {2, 2, CUT_MAX}};

void series_init(struct series *series)
{
    *series = (struct series){0};
    for (int i = 0; i < SERIES_LENGTH; i++)
        series->lost_s[i] = NAN;
}

void series_push(struct series *series, float lost_s)
{
    memmove(series->lost_s, series->lost_s + 1, sizeof series->lost_s - sizeof lost_s);
    series->lost_s[SERIES_LENGTH - 1] = lost_s;
}

struct window {
    float sum_s;
    float agreed_s;  /* the same, with the largest cut down to the next */
    float typical_s; /* that next one */
};

static struct window window_to(const struct series *series, int last, int which)
{
    float sum_s = 0, top_s[CUT_MAX + 1] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int i = last - lengths[which] + 1; i <= last; i++) {
        float lost_s = isnan(series->lost_s[i]) ? 0 : series->lost_s[i];
        sum_s += lost_s;
#pragma GCC unroll 4
        for (int place = 0; place <= CUT_MAX; place++) {
            const float lower_s = MIN(top_s[place], lost_s);
            top_s[place] = MAX(top_s[place], lost_s);
            lost_s = lower_s;
        }
    }
    const int cut = cuts[series->is_spiky][which];
    struct window window = {sum_s, sum_s, top_s[cut]};
    for (int place = 0; place < cut; place++)
        window.agreed_s -= top_s[place] - window.typical_s;
    return window;
}

/* What single slices err by need not show in the sums of windows, where it mostly cancels. It does
 * when a few line up. */
static float noise_s(const struct series *series, int which, const struct least_noise *least)
{
    const struct usual *usual = &series->windows[which];
    const float sliced_s = least->slice_s * (float)lengths[which];
    const float least_s = sqrtf(sliced_s * sliced_s + least->window_s * least->window_s);
    if (!usual_is_known(usual))
        return UNLEARNT_FACTOR * least_s;
    const float spread_s = MAX(usual->spread, least->windows_s[which]);
    const float learnt_s =
        MAX(SPREADS_PER_SIGMA * spread_s, SPREADS_PER_CUT * series->slices.spread) *
        (1 + FEW_SLICES / (float)usual->count);
    return MAX(learnt_s, least_s);
}

/* `sums_s` has the sum of the slices before each. A window that stays within the noise counts as 0.
 */
static float best_window(const struct series *series, int which, const float *sums_s,
                         const struct least_noise *least)
{
    const int length = lengths[which];
    const float noise = noise_s(series, which, least);
    const float level_s = MAX(series->windows[which].level, least->slack_s * (float)length);
    const float beside_s = sums_s[SERIES_JUDGED + AROUND + 1] - sums_s[SERIES_JUDGED - AROUND] -
                           series->lost_s[SERIES_JUDGED];
    float best_s = 0;
    for (int last = SERIES_JUDGED; last < MIN(SERIES_JUDGED + length, SERIES_LENGTH); last++) {
        if (sums_s[last + 1] - sums_s[last + 1 - length] - level_s <= MAX(best_s, noise))
            continue;
        const struct window window = window_to(series, last, which);
        if (series->lost_s[SERIES_JUDGED] >= FAIR_PART * window.typical_s &&
            beside_s >= FAIR_PART * window.typical_s)
            best_s = MAX(best_s, window.agreed_s - level_s);
    }
    return best_s / noise;
}

static bool can_judge(const struct series *series, int which)
{
    return usual_is_known(&series->windows[which]) || (which == 0 && series->is_exact);
}

float series_score(const struct series *series, const struct least_noise *least)
{
    if (isnan(series->lost_s[SERIES_JUDGED]) || !can_judge(series, 0))
        return NAN;
    if (series->lost_s[SERIES_JUDGED] <= 0)
        return 0;
    float score = 0, sums_s[SERIES_LENGTH + 1] = {0};
    for (int i = 0; i < SERIES_LENGTH; i++)
        sums_s[i + 1] = sums_s[i] + (isnan(series->lost_s[i]) ? 0 : series->lost_s[i]);
    for (int which = 0; which < SERIES_WINDOWS && can_judge(series, which); which++) {
        const float best = best_window(series, which, sums_s, least);
        score = MAX(score, best);
    }
    return score;
}

float series_around_s(const struct series *series)
{
    float sum_s = 0;
    for (int i = SERIES_JUDGED - AROUND; i <= SERIES_JUDGED + AROUND; i++)
        sum_s += isnan(series->lost_s[i]) ? 0 : series->lost_s[i];
    return sum_s;
}

float series_burst_score(const struct series *series, const struct least_noise *least, float lost_s,
                         float slice_s)
{
    if (!usual_is_known(&series->windows[1]) || isnan(series->lost_s[SERIES_JUDGED]))
        return NAN;
    lost_s -= least->slack_s * (float)lengths[1];
    if (lost_s <= 0 || series->lost_s[SERIES_JUDGED] < BURST_PART * lost_s)
        return 0;
    return lost_s / hypotf(noise_s(series, 1, least),
                           (series->is_spiky ? 1.5f : 1) * BURST_SLICES * slice_s);
}

void series_restart(struct series *series)
{
    series->slices.count = MIN(series->slices.count, KEPT_SLICES);
    for (int which = 0; which < SERIES_WINDOWS; which++)
        series->windows[which].count = MIN(series->windows[which].count, KEPT_SLICES);
}

void series_learn(struct series *series, bool is_calm, float least_step_s)
{
    is_calm = is_calm && !isnan(series->lost_s[SERIES_JUDGED]);
    series->calm_slices = is_calm ? MIN(series->calm_slices + 1, SERIES_LENGTH) : 0;
    if (is_calm)
        usual_learn(&series->slices, series->lost_s[SERIES_JUDGED], least_step_s, MEMORY);
    for (int which = 0; which < SERIES_WINDOWS; which++)
        if (series->calm_slices >= (uint32_t)lengths[which])
            usual_learn(&series->windows[which], window_to(series, SERIES_JUDGED, which).agreed_s,
                        least_step_s * (float)lengths[which], MEMORY);
}
