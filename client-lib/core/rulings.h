/* What a policy says about one name. Patterns are matched once, when it is made. */
#ifndef PERFD_CORE_RULINGS_H
#define PERFD_CORE_RULINGS_H

#include "client-lib/core/policy.h"

/* What the rules that fit one call add up to. */
struct votes {
    bool is_selected; /* by a rule, for whomever */
    bool is_for_perfd;
    bool is_excluded;
    bool wants_fence;
    uint32_t tools;
};

struct ruling {
    const struct perfd_name *key; /* see struct drop */
    const struct perfd_name *region;
    const struct filter_match *match;
    struct ruling *chain;
    struct ruling *older;
    /* Its calls are judged one by one, or other calls are judged by them. The hits of all other
     * names are read off their nodes and their drops. */
    bool is_watched;
    struct perfd_verdict verdict; /* for every call, unless it is watched */
    uint64_t drops_before;
    uint64_t recorded_calls; /* the reporter's */
    _Atomic uint64_t *hits;  /* its policy's */
    _Atomic uint64_t instances;
    _Atomic uint64_t earlier_instances; /* those of them from before the policy */
    _Atomic uint64_t call_numbers[];    /* for each of the match's rules */
};

/* `function` may be NULL; it is for Score-P's rules. NULL when there is no memory. */
struct ruling *rulings_find(struct policy *policy, const struct perfd_name *region,
                            const struct perfd_function *function);

/* NULL if the name has not been seen. */
struct ruling *rulings_known(const struct policy *policy, const struct perfd_name *key);

void rulings_vote(struct votes *votes, const struct filter *filter, const struct filter_rule *rule);

/* While recording is on. */
struct perfd_verdict rulings_verdict(struct votes votes, const struct filter *filter,
                                     enum wire_kind kind);

bool rulings_is_context(const struct ruling *ruling, uint32_t context);

#endif
