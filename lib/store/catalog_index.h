/* A line about each of a user's ended jobs, so that choosing among them reads one file.
 *
 * The index is only a cache. The shelf's folders say which jobs there are, and a job that is marked
 * or has no sound line is read from its record. So daemons append with no lock, and a file that was
 * torn or deleted mends itself. */
#ifndef PERFD_STORE_CATALOG_INDEX_H
#define PERFD_STORE_CATALOG_INDEX_H

#include <jansson.h>

#include "lib/model/job.h"
#include "lib/store/shelf.h"

struct index_row {
    uint64_t id;
    enum job_state state;
    bool is_marked;
    bool has_record; /* without, it has only its bytes, and both times are its folder's */
    bool is_foreign; /* no job at all, but somebody's folder; it has no bytes */
    bool is_cut;     /* `command` is only the beginning */
    uint32_t token_hash;
    int64_t start_ms; /* since the epoch */
    int64_t end_ms;
    int64_t written_ns; /* of the record; the latest line counts */
    uint64_t bytes;
    const char *scheduler_ids; /* "" for none */
    const char *command;
};

struct catalog_index {
    GArray *rows; /* struct index_row, newest first */
    GStringChunk *texts;
};

/* Free it with catalog_index_destroy. */
struct catalog_index *catalog_index_load(struct shelf shelf);
void catalog_index_destroy(struct catalog_index *index);

static inline const struct index_row *index_row_at(const struct catalog_index *index, guint at)
{
    return &g_array_index(index->rows, struct index_row, at);
}

/* Of all its jobs. */
uint64_t catalog_index_bytes(const struct catalog_index *index);

/* Add a line for the job's record as it is now. */
bool catalog_index_add(struct shelf shelf, uint64_t id);

/* Drop the lines of jobs that have gone. */
void catalog_index_compact(struct shelf shelf);

/* The ids, as uint64_t, that may have `token`, among the some thousand jobs that ended last. */
GArray *catalog_index_recent(struct shelf shelf, const char *token);

#endif
