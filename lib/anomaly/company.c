#include "lib/anomaly/company.h"

/* Whether the judged slice leads into a lull, or is in one. */
static bool is_in_lull(const struct subject *subject)
{
    for (int i = SERIES_JUDGED; i <= MOMENT_NOW; i++) {
        if (subject->moments[i].pace.is_lull)
            return true;
        if (i > SERIES_JUDGED && !subject->moments[i].pace.is_overdue)
            return false;
    }
    return false;
}

static bool is_in_rare_code(const struct moment *moment)
{
    return moment->pace.is_novel && moment->pace.usual_s == 0;
}

static bool ends_after_new_code(const struct subject *subject)
{
    bool is_novel = false;
    for (int i = SERIES_JUDGED; i < MOMENT_NOW; i++)
        is_novel |= subject->moments[i].pace.is_novel;
    return is_novel && subject->moments[MOMENT_NOW].pace.kind == NO_INDEX;
}

/* A checkpoint, or the run's end, takes up the hindsight that would have shown a new mix. */
static bool doubts(const struct subject *subject)
{
    const struct moment *now = &subject->moments[MOMENT_NOW];
    return now[0].mix != MIX_SAME || now[-1].mix != MIX_SAME || now[-2].mix != MIX_SAME ||
           (is_in_rare_code(&now[0]) && is_in_rare_code(&now[-1])) || ends_after_new_code(subject);
}

static void pool_spreads(const struct subject *subjects, uint32_t count, struct company *company)
{
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        for (int which = 0; which < SERIES_WINDOWS; which++) {
            float sum_s = 0, known = 0;
            for (uint32_t i = 0; i < count; i++) {
                const struct usual *usual = &subjects[i].series[measure].windows[which];
                sum_s += usual->spread;
                known += (float)usual_is_known(usual);
            }
            company->spreads_s[measure][which] = sum_s / MAX(known, 1);
        }
    }
}

struct company company_of(const struct subject *subjects, uint32_t count,
                          const struct graph *judged)
{
    struct company company = {0};
    uint32_t present = 0, doubting = 0, lulled = 0, in_io = 0;
    for (uint32_t i = 0; i < judged->node_count; i++) {
        const struct subject *subject = &subjects[i];
        const struct moment *moment = &subject->moments[SERIES_JUDGED];
        present += node_has_figures(&judged->nodes[i]);
        doubting += doubts(subject);
        lulled += is_in_lull(subject);
        in_io += moment[-1].has_io_burst || moment[0].has_io_burst || moment[1].has_io_burst;
        company.is_novel |=
            moment[-1].pace.is_novel || moment[0].pace.is_novel || moment[1].pace.is_novel;
    }
    company.is_doubtful = 3 * doubting >= present || 2 * in_io > present;
    company.is_novel |= 2 * lulled > present;
    pool_spreads(subjects, count, &company);
    return company;
}
