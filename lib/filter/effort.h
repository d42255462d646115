/* Trying patterns on a name, in a bounded time.
 *
 * A try gets an allowance that is ample unless the pattern backtracks badly. One that needs more
 * draws on a reserve that all patterns share and each new name tops up. So a few hard patterns stay
 * right for ever, and many cannot add up to a stall. A pattern that keeps going without an answer
 * is given up. Work is counted in steps, so that a busy machine decides as an idle one does. */
#ifndef PERFD_FILTER_EFFORT_H
#define PERFD_FILTER_EFFORT_H

#include "lib/filter/outcome.h"
#include "lib/filter/patterns.h"
#include "lib/filter/regex.h"

#define EFFORT_RESERVE_STEPS 8000000

/* For one name. */
struct effort {
    _Atomic int64_t *reserve_steps; /* the filter's, at first EFFORT_RESERVE_STEPS */
    int64_t steps_left;
    struct regex_matcher *matcher; /* may be NULL if no pattern has a regex */
};

struct effort effort_begin(_Atomic int64_t *reserve_steps, struct regex_matcher *matcher,
                           size_t name_length);

enum outcome effort_try(struct effort *effort, struct pattern *pattern, struct span name);

#endif
