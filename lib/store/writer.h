/* Keeps the tables of one database equal to a job as it changes. */
#ifndef PERFD_STORE_WRITER_H
#define PERFD_STORE_WRITER_H

#include "lib/model/job.h"
#include "lib/store/database.h"
#include "lib/store/store.h"

struct writer;

/* `db` has the latest schema, and outlives the writer. */
struct writer *writer_create(sqlite3 *db);
void writer_destroy(struct writer *writer);

/* One transaction. Until one has succeeded, it replaces all that the database holds, unless that
 * is another job. */
bool writer_write(struct writer *writer, const struct job *job, int64_t saved_ns,
                  enum store_depth depth, struct error *err);

#endif
