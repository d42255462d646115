/* The filter in force in this process, and all that is counted from its arrival.
 *
 * Only the reporter replaces it. A thread takes up the new one at its next event off the hot path,
 * and the epoch sends every call path that way once. */
#ifndef PERFD_CORE_POLICY_H
#define PERFD_CORE_POLICY_H

#include "client-lib/core/tree.h"
#include "lib/filter/filter.h"

#define POLICY_BUCKET_BITS 13

/* How far the entries from before a policy have been counted into its instances. */
enum census {
    CENSUS_DUE,
    CENSUS_RUNNING,
    CENSUS_DONE,
};

struct ruling;

/* Lives in the memory of its filter. */
struct policy {
    struct filter *filter;
    uint32_t serial;
    bool numbers_instances; /* some rule asks for them */
    bool has_stop;
    bool has_file_rule; /* even one that drops nothing has hits */
    _Atomic enum census census;
    uint64_t since_ticks; /* 0 for the start-up filter */
    atomic_bool is_kept;  /* never to be freed */
    _Atomic uint64_t first_start_ticks;
    _Atomic uint64_t last_stop_ticks;
    _Atomic uint64_t *hits; /* by rule, of the calls that were judged one by one */
    uint64_t *hit_sums;     /* the reporter's, as are the next two */
    uint64_t *reported_hits;
    struct policy *next_retired;
    struct ruling *_Atomic newest_ruling;
    struct ruling *_Atomic buckets[1 << POLICY_BUCKET_BITS];
};

struct policies {
    struct policy *_Atomic current; /* NULL for no filter */
    atomic_bool needs_files;
    struct policy *retired;
    const struct filter *first; /* the start-up filter, whose tools stay loaded */
    const char *first_path;
    const char *first_text;
    size_t first_size;
    uint64_t version; /* the daemon's; 0 at the start */
    uint64_t since_ticks;
    uint64_t refused_version;
    struct filter_error refusal;
    uint64_t reported_digest;
    /* Odd while a filter has recording off. The rest is then the time for which it was on, and else
     * that for which it was off: one word, so that any thread may switch. */
    _Atomic uint64_t off_clock;
};

/* Read PERFD_FILTER, or else the site's default. */
void policy_read_first(struct policies *policies);

/* For the reporter: replace the filter, with none if `size` is 0. A wrong one changes nothing. */
void policy_replace(struct policies *policies, uint64_t version, const char *text, size_t size);

/* For the reporter: free what no thread can see any more. */
void policy_collect(struct policies *policies);

void policy_after_fork(struct policies *policies);

/* global_start and global_stop. */
void policy_switch(struct policy *policy, bool is_on);

/* For how long filters have had recording off in this process; 0 only if none ever has. */
uint64_t policy_off_ticks(const struct policies *policies, uint64_t now_ticks);

/* The policy in force, which stays valid until the thread holds another. */
struct policy *policy_hold(struct thread *thread);

#endif
