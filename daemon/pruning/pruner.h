/* Prunes one user's jobs without holding up the loop: a thread plans, the loop takes out the jobs
 * that it is busy with, and the thread removes the rest. */
#ifndef PERFD_DAEMON_PRUNING_PRUNER_H
#define PERFD_DAEMON_PRUNING_PRUNER_H

#include "daemon/base/state.h"
#include "lib/store/pruning.h"

typedef void (*pruned_callback)(void *context, const struct pruning *pruning);

/* What `rules` points to must last until the callback. */
void pruner_submit(struct daemon *daemon, uid_t uid, const struct prune_rules *rules,
                   bool is_dry_run, pruned_callback callback, void *context);

#endif
