#include "daemon/relay/times.h"

#include "daemon/relay/clocks.h"

static int64_t monotonic_of(int64_t time_ns, int64_t epoch_ns)
{
    return CLAMP(MIN(time_ns, 4 * CLOCK_NS_MAX) - epoch_ns, -2 * CLOCK_NS_MAX, CLOCK_NS_MAX);
}

static int64_t instant_of(int64_t monotonic_ns, int64_t epoch_ns)
{
    return CLAMP(monotonic_ns + epoch_ns, 1, 3 * CLOCK_NS_MAX);
}

int64_t time_between_epochs(struct peer *child, int64_t child_epoch_ns, int64_t epoch_ns,
                            int64_t time_ns)
{
    const struct clock_fit *fit = clocks_fit(child);
    if (!fit || !time_ns)
        return time_ns;
    return instant_of(clock_fit_to_parent(fit, monotonic_of(time_ns, child_epoch_ns)), epoch_ns);
}

int64_t time_from_child(const struct inflow *inflow, int64_t time_ns)
{
    return time_between_epochs(inflow->peer, inflow->epoch_ns, inflow->live->job->epoch_ns,
                               time_ns);
}

int64_t time_for_child(const struct inflow *inflow, int64_t time_ns)
{
    const struct clock_fit *fit = clocks_fit(inflow->peer);
    if (!fit || !time_ns)
        return time_ns;
    return instant_of(clock_fit_to_child(fit, monotonic_of(time_ns, inflow->live->job->epoch_ns)),
                      inflow->epoch_ns);
}

/* It is kept until it is clearly not the nearest, so that noise cannot make it flutter. */
int64_t time_lead_in_slices(struct inflow *inflow, int64_t time_ns, int64_t slice_ns)
{
    const struct clock_fit *fit = clocks_fit(inflow->peer);
    if (!fit || slice_ns <= 0)
        return 0;
    const int64_t monotonic_ns = monotonic_of(time_ns, inflow->epoch_ns);
    const int64_t lead_ns = clock_fit_to_parent(fit, monotonic_ns) - monotonic_ns;
    int64_t *kept_ns = &inflow->slices_lead_ns;
    if (*kept_ns % slice_ns || ABS(lead_ns - *kept_ns) > slice_ns / 2 + slice_ns / 16)
        *kept_ns = (lead_ns + (lead_ns < 0 ? -slice_ns : slice_ns) / 2) / slice_ns * slice_ns;
    return instant_of(monotonic_ns + *kept_ns, inflow->live->job->epoch_ns) - time_ns;
}
