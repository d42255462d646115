/* What a user's jobs take of the state directory, and so how much more their spools may. */
#ifndef PERFD_DAEMON_JOBS_QUOTA_DISK_H
#define PERFD_DAEMON_JOBS_QUOTA_DISK_H

#include "daemon/base/accounts.h"
#include "daemon/base/state.h"

/* Brings `disk_bytes` and the spools' allowance up to date, soon and off the loop, unless that
 * would take more than a hundredth of a core. */
void quota_disk_measure(struct daemon *daemon, struct account *account);

bool quota_disk_is_used_up(const struct daemon *daemon, const struct account *account);

#endif
