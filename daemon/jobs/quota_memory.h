/* What a user's jobs take of the daemon's memory. Weighing them takes time, so in between their
 * growth is estimated from the size of what is sent. */
#ifndef PERFD_DAEMON_JOBS_QUOTA_MEMORY_H
#define PERFD_DAEMON_JOBS_QUOTA_MEMORY_H

#include "daemon/base/accounts.h"
#include "daemon/base/state.h"

#define QUOTA_JOB_BYTES (512 << 10) /* beside the model: the open store, and scoring */

/* Brings `memory_bytes` and `processes` up to date, unless that was done just now. */
void quota_memory_refresh(const struct daemon *daemon, struct account *account);

/* Whether there is room for `growth` more bytes. If so, that is booked. */
bool quota_memory_take(const struct daemon *daemon, struct account *account, uint64_t growth,
                       bool is_last);

#endif
