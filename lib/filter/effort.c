#include "lib/filter/effort.h"

#include <string.h>

#include "lib/filter/glob.h"

#define STEPS_PER_NAME 8000000 /* of all allowances together; after that each gets the least */
#define ALLOWANCE_LEAST_STEPS 64
#define TOP_UP_STEPS 4000
#define HARD_TRY_STEPS 1000000
#define FAILURES_MAX 3

typedef enum outcome (*method)(struct regex_matcher *matcher, const struct regex *regex,
                               struct span name, int64_t *steps);

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

struct effort effort_begin(_Atomic int64_t *reserve_steps, struct regex_matcher *matcher)
{
    if (atomic_load(reserve_steps) < EFFORT_RESERVE_STEPS)
        atomic_fetch_add(reserve_steps, TOP_UP_STEPS);
    return (struct effort){reserve_steps, STEPS_PER_NAME, matcher};
}

static bool has_literals(const struct literals *literals, struct span name)
{
    const struct span prefix = literals->prefix, infix = literals->infix;
    if (name.length < prefix.length + infix.length ||
        (literals->shape == SHAPE_EXACT && name.length != prefix.length))
        return false;
    if (prefix.length && memcmp(name.start, prefix.start, prefix.length) != 0)
        return false;
    return !infix.length || memmem(name.start + prefix.length, name.length - prefix.length,
                                   infix.start, infix.length);
}

/* Enough to try each item of the pattern at each place in the name. */
static enum outcome try_on_allowance(struct effort *effort, const struct pattern *pattern,
                                     struct span name)
{
    const int64_t ample = (int64_t)((name.length + 1) * (pattern->length + 1));
    const int64_t allowed = ALLOWANCE_LEAST_STEPS + smaller(ample, effort->steps_left);
    int64_t steps = allowed;
    const enum outcome outcome = pattern->regex
                                     ? regex_try(effort->matcher, pattern->regex, name, &steps)
                                     : glob_try(pattern->text, name, &steps);
    effort->steps_left -= smaller(allowed - steps, effort->steps_left);
    return outcome;
}

static enum outcome try_on_reserve(struct effort *effort, method try, const struct regex *regex,
                                   struct span name)
{
    const int64_t allowed = smaller(atomic_load(effort->reserve_steps), HARD_TRY_STEPS);
    if (allowed <= 0)
        return OUTCOME_UNKNOWN;
    int64_t steps = allowed;
    const enum outcome outcome = try(effort->matcher, regex, name, &steps);
    atomic_fetch_sub(effort->reserve_steps, allowed - steps);
    return outcome;
}

static enum outcome try_hard(struct effort *effort, struct pattern *pattern, struct span name)
{
    atomic_store(&pattern->is_hard, true);
    const enum outcome outcome =
        try_on_reserve(effort, regex_try_in_one_pass, pattern->regex, name);
    return outcome == OUTCOME_UNKNOWN ? try_on_reserve(effort, regex_try, pattern->regex, name)
                                      : outcome;
}

enum outcome effort_try(struct effort *effort, struct pattern *pattern, struct span name)
{
    if (!has_literals(&pattern->literals, name))
        return OUTCOME_MISS;
    if (pattern->literals.shape != SHAPE_OTHER)
        return OUTCOME_FIT;
    if (atomic_load(&pattern->failures) >= FAILURES_MAX)
        return OUTCOME_UNKNOWN;
    enum outcome outcome = OUTCOME_UNKNOWN;
    if (!atomic_load(&pattern->is_hard))
        outcome = try_on_allowance(effort, pattern, name);
    if (outcome == OUTCOME_UNKNOWN && pattern->regex)
        outcome = try_hard(effort, pattern, name);
    if (outcome == OUTCOME_UNKNOWN)
        atomic_fetch_add(&pattern->failures, 1);
    return outcome;
}
