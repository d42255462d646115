/* Gets reports to a daemon that may be absent, slow or new. One thread at a time uses it. */
#ifndef PERFD_CORE_DELIVERY_H
#define PERFD_CORE_DELIVERY_H

#include "client-lib/core/clock.h"
#include "client-lib/core/report.h"
#include "client-lib/core/zmtp.h"
#include "lib/wire/runtime_dir.h"

#define DELIVERY_ACK_WAIT_NS NS_PER_S

struct delivery {
    struct runtime_dirs dirs;
    const char *daemon_dir; /* where a daemon was last seen, even a dead one; or NULL */
    struct zmtp link;
    struct report report;
    bool needs_full;
    bool is_overdue;    /* the daemon let a last report wait, and has said nothing since */
    uint64_t retry_ns;  /* after a refusal, nothing is sent before this */
    uint64_t listen_ns; /* when the orders that a full report may bring should have come */
    uint64_t acknowledged;
    uint64_t stored;
    _Atomic uint32_t *_Atomic unheard_forks; /* see forks.h; NULL before the first fork */
};

/* Send this slice's report if the daemon can take it. Totals are cumulative, so nothing is lost by
 * leaving one out. */
void delivery_send_slice(struct delivery *delivery);

/* Take in the daemon's messages, without waiting for any. */
void delivery_listen(struct delivery *delivery);

/* Send a report and wait, until `deadline_ns`, to hear that it is on disk. Failing that, leave it
 * in the runtime directory for the next daemon. */
void delivery_send_last(struct delivery *delivery, uint64_t deadline_ns);

/* In a forked child, which has the parent's memory but not the parent's connection. */
void delivery_after_fork(struct delivery *delivery, bool had_private_descriptors);

#endif
