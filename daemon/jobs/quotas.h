/* How much of a system daemon one user may take. Any other daemon has no `quotas`, and admits all.
 * Each refusal is ERROR_LIMIT and names its key; the user's running jobs are warned of it. */
#ifndef PERFD_DAEMON_JOBS_QUOTAS_H
#define PERFD_DAEMON_JOBS_QUOTAS_H

#include <jansson.h>

#include "daemon/base/accounts.h"
#include "daemon/base/state.h"

struct quotas *quotas_create(struct daemon *daemon);
void quotas_destroy(struct quotas *quotas);

/* After a reload. */
void quotas_renew(struct daemon *daemon);

/* NULL where there are no quotas. */
struct accounts *quotas_accounts(const struct daemon *daemon);
struct account *quotas_account(const struct daemon *daemon, uid_t uid);

/* A new job, when the user has `running` already. */
bool quota_admit_job(struct daemon *daemon, uid_t uid, unsigned running, struct error *err);

/* A new process on this host, which will need watching. */
bool quota_admit_process(struct daemon *daemon, uid_t uid, struct error *err);

/* A message of `size` bytes that adds to a job. A process's last report gets more room. */
bool quota_admit_message(struct daemon *daemon, uid_t uid, size_t size, bool is_last,
                         struct error *err);

/* So many more bytes of memory for a job. */
bool quota_admit_bytes(struct daemon *daemon, uid_t uid, size_t bytes, struct error *err);

/* A job is about to come back from the disk, at a size that no message has told. */
bool quota_admit_revival(struct daemon *daemon, uid_t uid);

/* Some of the user's stored jobs have been removed. */
void quota_forget_disk(struct daemon *daemon, uid_t uid);

/* For daemon.status: {"memory": {"used", "limit"}, ...}, or null. */
json_t *quotas_describe(struct daemon *daemon, uid_t uid, unsigned running);

#endif
