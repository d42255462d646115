#include "lib/anomaly/excuses.h"

#define SHARED_SLICES 0.1f /* lost around a slice by most ranks */

/* A rank's second burst of I/O is a habit, such as a checkpoint that only it writes. */
static bool repeats_io(struct subject *subject)
{
    const struct moment *moment = &subject->moments[SERIES_JUDGED];
    bool is_near = false, was_near = false;
    for (int i = -2; i <= 2; i++) {
        is_near |= moment[i].has_io_burst;
        was_near |= moment[i - 1].has_io_burst;
    }
    subject->io_bursts += is_near && !was_near;
    return is_near && subject->io_bursts > 1;
}

/* Between calls there is no telling which code runs, so new calls anywhere may explain a loss
 * there, until the next call. */
static bool is_in_other_code(struct subject *subject, float slice_s, const struct company *company)
{
    const struct pace_slice *pace = &subject->moments[SERIES_JUDGED].pace;
    const bool goes_on = subject->is_in_other_code && pace->is_overdue;
    return repeats_io(subject) || goes_on ||
           (company->is_novel && pace_is_mostly_between(pace) &&
            pace->lost_s > SHARED_SLICES * slice_s);
}

/* While the mix of calls is in doubt, what the rank shares with its peers may be a new phase. */
static bool may_be_phase(const struct subject *subject, float slice_s,
                         const struct company *company)
{
    const float shared_s = company->shared_s + SHARED_SLICES * slice_s;
    if (subject->moments[MOMENT_NOW].mix == MIX_CHANGED)
        return true;
    return company->is_doubtful && company->shared_s > SHARED_SLICES * slice_s &&
           series_around_s(&subject->series[BY_PAST]) < 3 * shared_s;
}

bool excuses_apply(struct subject *subject, float slice_s, const struct company *company)
{
    subject->is_in_other_code = is_in_other_code(subject, slice_s, company);
    if (may_be_phase(subject, slice_s, company)) {
        subject->doubted_slices++;
        return true;
    }
    subject->doubted_slices -= subject->doubted_slices > 0;
    return subject->is_in_other_code || subject->moments[SERIES_JUDGED].is_held_up;
}
