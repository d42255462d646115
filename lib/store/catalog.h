/* The list of a user's jobs under a state directory, which outlives the daemon:
 *
 *     STATE/jobs/UID/ID/job.json      the job's summary, its token and where its database is
 *     STATE/jobs/UID/ID/profile.db    if the job has no experiment directory
 *
 * Daemons on several hosts may share one, since an id is taken by making its directory.
 * shelf.h has the rest of a user's folder. */
#ifndef PERFD_STORE_CATALOG_H
#define PERFD_STORE_CATALOG_H

#include <jansson.h>

#include "lib/base/error.h"
#include "lib/model/job.h"
#include "lib/store/job_choice.h"

/* The state directory of the daemon that serves, or last served, `runtime_dir`. If there was none:
 * RUNTIME/state for a runtime directory that was `chosen`, else the system's or the user's own.
 * Free the result with g_free. */
char *catalog_state_dir(const char *runtime_dir, bool chosen);

/* The user's own, which need not exist; NULL for a user with no home. Free it with g_free. */
char *catalog_user_state_dir(void);

#define SYSTEM_STATE_DIR "/var/lib/perfd"
#define SYSTEM_IDS_AFTER 1000000 /* apart from those of the user's own daemons */

/* Take a new id above `after`, or give back one that was never used. */
char *catalog_allocate(const char *state_dir, uid_t uid, uint64_t after, struct error *err);
void catalog_release(const char *state_dir, uid_t uid, const char *id);

/* The directory that holds the job's database. */
char *catalog_store_dir(const char *state_dir, const struct job *job);

/* Record `summary` (a JOB of the control protocol) for `job`. */
bool catalog_update(const char *state_dir, const struct job *job, json_t *summary,
                    struct error *err);

/* The users that have jobs, as an array of uid_t. */
GArray *catalog_users(const char *state_dir);
json_t *catalog_users_json(const char *state_dir);

/* The disk space of the user's jobs under the state directory, running ones included. Experiment
 * directories do not count. It reads the index, so keep it off the event loop. */
uint64_t catalog_stored_bytes(const char *state_dir, uid_t uid);

typedef json_t *(*summariser)(const struct job *job);

/* The JOB as last recorded, or NULL. One that says "running" may be out of date. */
json_t *catalog_summary(struct shelf shelf, uint64_t id);

/* The same, but a job that is recorded as running is read and summarised anew. */
json_t *catalog_summary_now(struct shelf shelf, uint64_t id, summariser summarise);

/* The chosen jobs as they are now, newest first, and how many the limit left out. Those in `live`
 * (may be NULL) stand in for their records. */
json_t *catalog_summaries(struct shelf shelf, const struct job_choice *choice,
                          const GPtrArray *live, summariser summarise, uint64_t *omitted);

/* The id of the newest recorded job, or NULL. Free it with g_free. */
char *catalog_newest(const char *state_dir, uid_t uid);

/* Like strcmp; a later id is greater. */
int catalog_compare_ids(const char *a, const char *b);

/* Read a job as store_read does; `id` NULL is the newest. ERROR_NOT_FOUND for an unknown id. */
struct job *catalog_read(const char *state_dir, uid_t uid, const char *id, struct error *err);

#endif
