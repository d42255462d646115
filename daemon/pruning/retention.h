/* Keeps the state directory within `keep-age` and `keep-size`, in a round every few minutes. */
#ifndef PERFD_DAEMON_PRUNING_RETENTION_H
#define PERFD_DAEMON_PRUNING_RETENTION_H

#include "daemon/base/state.h"
#include "lib/store/pruning.h"

struct retention_counts {
    double stored_bytes;  /* of all users at the latest round, less what went since; else NAN */
    uint64_t pruned_jobs; /* by rounds and on request */
    uint64_t pruned_bytes;
    uint64_t failures;
};

struct retention *retention_create(struct daemon *daemon);

/* Begin a round, as after a change of the configuration. */
void retention_review(struct retention *retention);

/* Cut the round short, and begin no more. */
void retention_stop(struct retention *retention);

/* The pruners must be idle. */
void retention_destroy(struct retention *retention);

void retention_note_pruning(struct retention *retention, const struct pruning *pruning);
struct retention_counts retention_counts(const struct retention *retention);

#endif
