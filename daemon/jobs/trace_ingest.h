/* The event loop's side of the trace socket: it says whose a process is, and hears how the spools
 * fare. A job's spool is SPOOL_DIR beside its database. */
#ifndef PERFD_DAEMON_JOBS_TRACE_INGEST_H
#define PERFD_DAEMON_JOBS_TRACE_INGEST_H

#include "daemon/jobs/live_job.h"
#include "lib/spool/writer.h"

struct trace_ingest *trace_ingest_create(struct daemon *daemon, struct error *err);
void trace_ingest_destroy(struct trace_ingest *traces);

/* Write what has arrived, read no more, and end every flush. */
void trace_ingest_stop(struct trace_ingest *traces);

/* Call `done` from the loop, once all that has been received for the job is written or given up.
 * If the job has ended, that takes in what its processes sent before they were killed. */
void trace_ingest_flush(struct trace_ingest *traces, struct live_job *live,
                        void (*done)(void *context), void *context);

/* Call `work` in the spooler's thread, unless that has stopped, and then `done` from the loop.
 * `work` returns whether it has written to the job's spool. */
void trace_ingest_run(struct trace_ingest *traces, struct live_job *live,
                      bool (*work)(struct spool_writer *writer, void *context),
                      void (*done)(void *context), void *context);

/* Grows when the job's spool has been written to. */
uint64_t trace_ingest_changes(const struct trace_ingest *traces, const struct live_job *live);

/* The job leaves memory. */
void trace_ingest_forget(struct trace_ingest *traces, struct live_job *live);

/* The sums over the user's jobs that this daemon has spooled; `bytes` as each job last had them. */
struct spool_counts trace_ingest_counts(const struct trace_ingest *traces, uid_t uid);

#endif
