/* What a command looks at: a job id, an experiment directory, another tool's file, or the user's
 * latest job. A running job is asked for at its daemon; any other, or any with no daemon to ask, is
 * read from disk. */
#ifndef PERFD_CLI_SOURCE_SOURCE_H
#define PERFD_CLI_SOURCE_SOURCE_H

#include <glib.h>
#include <jansson.h>

#include "lib/base/error.h"
#include "lib/trace/trace.h"

struct source;

/* `name` NULL is the latest job. */
struct source *source_open(const char *name, struct error *err);

/* The same, and then source_set_time_unit. */
struct source *source_open_in(const char *name, double unit_s, struct error *err);

void source_close(struct source *source);

/* Whether it is another tool's file or folder. */
bool source_is_foreign(const struct source *source);

/* Of another tool's file that states none; 0 leaves it to the reader. Call it first. */
void source_set_time_unit(struct source *source, double unit_s);

/* The result of an analysis; `options` is borrowed and may be NULL. */
json_t *source_analyse(struct source *source, const char *analysis, json_t *options,
                       struct error *err);

/* The names of its sampled addresses, for as long as it is open. */
struct naming *source_naming(struct source *source);

/* For requests that change the job: its daemon, which is the source's to close, and in `id` its id
 * there. NULL when no daemon serves it. */
struct connection *source_daemon(struct source *source, const char **id, struct error *err);

/* The job as of now, as for store_image_open. */
GBytes *source_image(struct source *source, struct error *err);

/* The job as of now, with the names of its call sites. The caller's to destroy. */
struct job *source_job(struct source *source, struct error *err);

/* From now on, analyses see the job as it is now, and ask no daemon. */
bool source_freeze(struct source *source, struct error *err);

/* The job's experiment directory, or NULL if it has none that is known. */
const char *source_directory(const struct source *source);

/* A folder with the job's spool as of the first call, valid until the source is closed. A running
 * job is flushed, and what a system daemon keeps is copied out. ERROR_NOT_FOUND when there is none.
 */
const char *source_spool(struct source *source, struct error *err);

/* Its events: from the spool, else from an OTF2 archive. The caller's to close. With none, the
 * error is ERROR_NOT_FOUND and says how to get one. */
struct trace *source_trace(struct source *source, struct error *err);

#endif
