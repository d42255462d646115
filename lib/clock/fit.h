/* How a parent's monotonic clock stands to a child's, from probes that went there and back.
 *
 * A probe bounds the difference on both sides, however its delay was split. The fit takes the
 * tightest bound of each side, so that a queue in one direction does not move it. */
#ifndef PERFD_CLOCK_FIT_H
#define PERFD_CLOCK_FIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLOCK_NS_MAX (INT64_C(1) << 60) /* of a monotonic clock, so that sums cannot overflow */
#define CLOCK_DRIFT_MAX 1e-3            /* NTP slews each clock by at most half of this */
#define CLOCK_DRIFT_KNOWN 20e-6         /* a drift is shown once its error is sure to be less */

/* Whether it can be a wall clock less a monotonic one. */
static inline bool clock_is_epoch(int64_t ns)
{
    return ns > -CLOCK_NS_MAX && ns < 3 * CLOCK_NS_MAX;
}

/* At `at_ns` on the child's clock, the parent's was ahead by between the other two. */
struct clock_probe {
    int64_t at_ns;
    int64_t low_ns;
    int64_t high_ns;
};

struct clock_fit {
    int64_t at_ns;    /* on the child's clock */
    int64_t lead_ns;  /* of the parent's, then */
    int64_t error_ns; /* the most by which that is wrong, if the drift was steady */
    double slope;     /* of the lead */
    double slope_error;
};

/* Whether two clocks that were not restarted can have given both. */
bool clock_probes_agree(struct clock_probe a, struct clock_probe b);

/* What both say of the instant of `later`. They must agree. */
struct clock_probe clock_probes_join(struct clock_probe earlier, struct clock_probe later);

/* One line through one probe or more, in time that is quadratic in `count`. */
struct clock_fit clock_fit(const struct clock_probe *probes, size_t count, int64_t at_ns);

int64_t clock_fit_to_parent(const struct clock_fit *fit, int64_t child_ns);
int64_t clock_fit_to_child(const struct clock_fit *fit, int64_t parent_ns);

#endif
