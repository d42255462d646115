#include "lib/clock/fit.h"

#include <glib.h>
#include <math.h>

static struct clock_probe carried_to(struct clock_probe probe, int64_t at_ns)
{
    const int64_t slack_ns = (int64_t)ceil(fabs((double)(at_ns - probe.at_ns)) * CLOCK_DRIFT_MAX);
    return (struct clock_probe){at_ns, probe.low_ns - slack_ns, probe.high_ns + slack_ns};
}

bool clock_probes_agree(struct clock_probe a, struct clock_probe b)
{
    a = carried_to(a, b.at_ns);
    return a.low_ns <= b.high_ns && b.low_ns <= a.high_ns;
}

struct clock_probe clock_probes_join(struct clock_probe earlier, struct clock_probe later)
{
    earlier = carried_to(earlier, later.at_ns);
    return (struct clock_probe){later.at_ns, MAX(earlier.low_ns, later.low_ns),
                                MIN(earlier.high_ns, later.high_ns)};
}

/* The middle of the slopes with which a line passes between all bounds. */
static void fit_slope(struct clock_fit *fit, const struct clock_probe *probes, size_t count)
{
    double least = -CLOCK_DRIFT_MAX, most = CLOCK_DRIFT_MAX;
    for (const struct clock_probe *a = probes; a < probes + count; a++)
        for (const struct clock_probe *b = probes; b < probes + count; b++) {
            const double span_ns = (double)(b->at_ns - a->at_ns);
            if (span_ns <= 0)
                continue;
            least = fmax(least, (double)(b->low_ns - a->high_ns) / span_ns);
            most = fmin(most, (double)(b->high_ns - a->low_ns) / span_ns);
        }
    fit->slope = CLAMP((least + most) / 2, -CLOCK_DRIFT_MAX, CLOCK_DRIFT_MAX);
    fit->slope_error = fmin(fabs(most - least) / 2, CLOCK_DRIFT_MAX);
}

/* The tightest bounds at the fit's instant, if its slope may be off by `doubt`. */
static struct clock_probe bounds_of(const struct clock_fit *fit, const struct clock_probe *probes,
                                    size_t count, double doubt)
{
    struct clock_probe bounds = {fit->at_ns, INT64_MIN, INT64_MAX};
    for (const struct clock_probe *probe = probes; probe < probes + count; probe++) {
        const double span_ns = (double)(fit->at_ns - probe->at_ns);
        const int64_t gain_ns = llround(span_ns * fit->slope);
        const int64_t slack_ns = llround(fabs(span_ns) * doubt);
        bounds.low_ns = MAX(bounds.low_ns, probe->low_ns + gain_ns - slack_ns);
        bounds.high_ns = MIN(bounds.high_ns, probe->high_ns + gain_ns + slack_ns);
    }
    return bounds;
}

struct clock_fit clock_fit(const struct clock_probe *probes, size_t count, int64_t at_ns)
{
    struct clock_fit fit = {.at_ns = at_ns};
    fit_slope(&fit, probes, count);
    const struct clock_probe likely = bounds_of(&fit, probes, count, 0);
    const struct clock_probe sure = bounds_of(&fit, probes, count, fit.slope_error);
    fit.lead_ns = likely.low_ns + (likely.high_ns - likely.low_ns) / 2;
    fit.error_ns = MAX(ABS(sure.high_ns - fit.lead_ns), ABS(fit.lead_ns - sure.low_ns));
    return fit;
}

int64_t clock_fit_to_parent(const struct clock_fit *fit, int64_t child_ns)
{
    return child_ns + fit->lead_ns + llround((double)(child_ns - fit->at_ns) * fit->slope);
}

int64_t clock_fit_to_child(const struct clock_fit *fit, int64_t parent_ns)
{
    const int64_t since_ns = parent_ns - fit->lead_ns - fit->at_ns;
    return fit->at_ns + since_ns - llround((double)since_ns * fit->slope / (1 + fit->slope));
}
