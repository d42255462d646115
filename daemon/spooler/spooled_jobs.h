/* The jobs whose spools the spooler's thread writes, and the flushes that they owe. */
#ifndef PERFD_DAEMON_SPOOLER_SPOOLED_JOBS_H
#define PERFD_DAEMON_SPOOLER_SPOOLED_JOBS_H

#include "daemon/spooler/notes.h"

/* How the socket is read, which tells a flush when all has come. */
#define QUEUED_PER_CLIENT 4
#define MESSAGES_PER_TURN 16
#define QUIET_US 30000

struct spooled_jobs;
struct spooled_job;

struct spooled_jobs *spooled_jobs_create(const struct spool_limits *limits, struct outbox outbox);
void spooled_jobs_destroy(struct spooled_jobs *jobs);

/* The job of a process, or NULL. It has one once its NOTE_INTRODUCE has been admitted. */
struct spooled_job *spooled_jobs_find(const struct spooled_jobs *jobs, uid_t uid, uint64_t process);
struct spooled_job *spooled_jobs_admit(struct spooled_jobs *jobs, const struct note *note);
void spooled_jobs_forget(struct spooled_jobs *jobs, unsigned number);

/* True if the message wants an acknowledgement, and all of its process is now written. */
bool spooled_jobs_store(struct spooled_jobs *jobs, struct spooled_job *job,
                        const struct spool_message *message);

/* Takes a NOTE_ERRAND. */
void spooled_jobs_run(struct spooled_jobs *jobs, struct note *note);

/* Writes what has waited. True if there is more to write or to close. */
bool spooled_jobs_tick(struct spooled_jobs *jobs);

/* Takes a NOTE_FLUSH, which is answered after a later turn that has `taken` so many messages. */
void spooled_jobs_begin_flush(struct spooled_jobs *jobs, struct note *note);
void spooled_jobs_answer_flushes(struct spooled_jobs *jobs, unsigned taken, bool at_once);
bool spooled_jobs_owe_flush(const struct spooled_jobs *jobs);

#endif
