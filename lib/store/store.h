/* A job in SQLite: profile.db in an experiment directory. schema/profile-1.sql is the layout. */
#ifndef PERFD_STORE_STORE_H
#define PERFD_STORE_STORE_H

#include <sqlite3.h>

#include "lib/base/error.h"
#include "lib/model/job.h"

#define STORE_FILE "profile.db"

/* The job in `dir`, as it was last written: see job_notice_deaths. The files may be a stranger's
 * and need not be writable. NULL and `err` when it is no experiment, is damaged or is too new. */
struct job *store_read(const char *dir, struct error *err);

/* The same, as a database image that store_image_open takes. */
GBytes *store_image(const struct job *job, struct error *err);

/* A private, writable database in memory with the content of `image`. Close it with sqlite3_close.
 */
sqlite3 *store_image_open(GBytes *image, struct error *err);

/* The job in an open database. */
struct job *store_read_database(sqlite3 *db, struct error *err);

/* Finds what is known of a site's function and line; the strings need last only until its next
 * call. */
typedef bool (*site_resolver)(struct site *site, void *context);

/* Store names for the sites that have none, in an open database or in an experiment directory. */
bool store_resolve_sites(sqlite3 *db, site_resolver resolve, void *context, struct error *err);
bool store_resolve_sites_in(const char *dir, site_resolver resolve, void *context,
                            struct error *err);

/* A database that follows a job. One thread at a time may use it. */
struct store;

/* Open or create the database in the existing directory `dir`. */
struct store *store_open(const char *dir, struct error *err);

enum store_depth {
    STORE_CHECKPOINT,
    STORE_JOURNAL, /* the rows of processes are only packed, and readers must put them in place */
};

/* Write what has changed since the last success, in one transaction. After a failure the file is as
 * it was, and a later call catches up. */
bool store_write(struct store *store, const struct job *job, struct error *err);
bool store_write_to(struct store *store, const struct job *job, enum store_depth depth,
                    struct error *err);

/* Leaves one plain file, which anyone who may read it can open. */
void store_close(struct store *store);

#endif
