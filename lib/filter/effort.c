#include "lib/filter/effort.h"

#include <string.h>

#include "lib/filter/glob.h"

#define STEPS_PER_NAME 8000000 /* of all allowances together; after that each gets the least */
#define ALLOWANCE_LEAST_STEPS 64
#define UNPAID_LEAST_STEPS 16
#define TOP_UP_STEPS 1000
#define TOP_UP_STEPS_PER_BYTE 128
#define HARD_TRY_STEPS 1000000

/* A pattern's discredit goes down by one with each answer. Three failures in a row end it. */
#define DISCREDIT_PER_FAILURE 16
#define DISCREDIT_MAX (3 * DISCREDIT_PER_FAILURE)

typedef enum outcome (*method)(struct regex_matcher *matcher, const struct regex *regex,
                               struct span name, int64_t *steps);

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

struct effort effort_begin(_Atomic int64_t *reserve_steps, struct regex_matcher *matcher,
                           size_t name_length)
{
    const int64_t room = EFFORT_RESERVE_STEPS - atomic_load(reserve_steps);
    if (room > 0)
        atomic_fetch_add(reserve_steps, smaller(room, TOP_UP_STEPS + TOP_UP_STEPS_PER_BYTE *
                                                                         (int64_t)name_length));
    if (matcher)
        regex_matcher_begin_name(matcher);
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
static int64_t ample_steps(const struct effort *effort, const struct pattern *pattern,
                           struct span name)
{
    const int64_t ample = (int64_t)((name.length + 1) * (pattern->length + 1));
    return ALLOWANCE_LEAST_STEPS + smaller(ample, effort->steps_left);
}

/* A repeated group is what makes backtracking exponential. On short names that stays within an
 * ample allowance, yet adds up over many rules; so such a pattern pays for more than two passes. */
static enum outcome try_on_allowance(struct effort *effort, const struct pattern *pattern,
                                     struct span name)
{
    const int64_t reserve = atomic_load(effort->reserve_steps),
                  ample = ample_steps(effort, pattern, name);
    const bool is_suspect = pattern->regex && regex_repeats_group(pattern->regex);
    const int64_t unpaid =
        is_suspect ? smaller(ample, UNPAID_LEAST_STEPS + 2 * (int64_t)name.length) : ample;
    const int64_t allowed = reserve > 0 ? ample : unpaid;
    int64_t steps = allowed;
    const enum outcome outcome = pattern->regex
                                     ? regex_try(effort->matcher, pattern->regex, name, &steps)
                                     : glob_try(pattern->text, name, &steps);
    const int64_t used = allowed - steps, owed = outcome == OUTCOME_UNKNOWN ? used : used - unpaid;
    effort->steps_left -= smaller(used, effort->steps_left);
    if (reserve > 0 && owed > 0)
        atomic_fetch_sub(effort->reserve_steps, smaller(owed, HARD_TRY_STEPS));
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

static enum outcome try_all_ways(struct effort *effort, const struct pattern *pattern,
                                 struct span name)
{
    enum outcome outcome = try_on_allowance(effort, pattern, name);
    if (outcome != OUTCOME_UNKNOWN || !pattern->regex)
        return outcome;
    outcome = try_on_reserve(effort, regex_try_in_one_pass, pattern->regex, name);
    return outcome == OUTCOME_UNKNOWN ? try_on_reserve(effort, regex_try, pattern->regex, name)
                                      : outcome;
}

enum outcome effort_try(struct effort *effort, struct pattern *pattern, struct span name)
{
    if (!has_literals(&pattern->literals, name))
        return OUTCOME_MISS;
    if (pattern->literals.shape != SHAPE_OTHER)
        return OUTCOME_FIT;
    unsigned discredit = atomic_load(&pattern->discredit);
    if (discredit >= DISCREDIT_MAX)
        return OUTCOME_UNKNOWN;
    const enum outcome outcome = try_all_ways(effort, pattern, name);
    if (outcome == OUTCOME_UNKNOWN)
        atomic_fetch_add(&pattern->discredit, DISCREDIT_PER_FAILURE);
    else if (discredit)
        atomic_compare_exchange_strong(&pattern->discredit, &discredit, discredit - 1);
    return outcome;
}
