/* One user's folder of the catalog, STATE/jobs/UID:
 *
 *     ID/           a job
 *     running/ID    a mark: the job runs, or its record is being written
 *     pruned/ID     a job on its way out; the highest stays, empty, so that no id comes again
 *     last          every id up to this has been taken; it only saves listing the folder
 *     index         see catalog_index.h */
#ifndef PERFD_STORE_SHELF_H
#define PERFD_STORE_SHELF_H

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/base/error.h"

#define SHELF_RECORD "job.json"

struct shelf {
    const char *state_dir;
    uid_t uid;
};

/* Only plain decimal with no leading zero, so that a number has one name and a name is no path.
 * 0 for any other text. */
uint64_t shelf_parse_id(const char *text);

/* Free each with g_free. */
char *shelf_path(struct shelf shelf, const char *name);
char *shelf_job_dir(struct shelf shelf, uint64_t id);

/* Arrays of uint64_t, highest first. */
GArray *shelf_users(const char *state_dir);
GArray *shelf_ids(struct shelf shelf);
GArray *shelf_marks(struct shelf shelf);

/* An id above `floor` that no job has had, with its folder; 0 on failure. */
uint64_t shelf_take_id(struct shelf shelf, uint64_t floor, struct error *err);

bool shelf_mark(struct shelf shelf, uint64_t id, struct error *err);
void shelf_unmark(struct shelf shelf, uint64_t id);
bool shelf_is_marked(struct shelf shelf, uint64_t id);

/* Whether the job's folder is empty or has a file of ours. A state directory may be one in which
 * somebody already has folders such as jobs/2026/12. */
bool shelf_may_be_job(struct shelf shelf, uint64_t id);

/* The disk space of the job's folder. */
uint64_t shelf_job_bytes(struct shelf shelf, uint64_t id);

/* The job is whole or gone at every instant, and links are not followed. ERROR_NOT_FOUND if it has
 * gone already, ERROR_LIMIT if a daemon is writing there. */
bool shelf_remove(struct shelf shelf, uint64_t id, struct error *err);

/* Finish the removals that were interrupted. */
void shelf_sweep(struct shelf shelf);

#endif
