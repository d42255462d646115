/* Brings a process of the model up to a report. */
#ifndef PERFD_DAEMON_REPORTS_APPLY_H
#define PERFD_DAEMON_REPORTS_APPLY_H

#include "daemon/reports/message.h"
#include "lib/model/job.h"

/* The names that a client has numbered since its last full report. */
GArray *wire_names_create(void);

/* `message` must have passed message_check, so this cannot fail. Leaves what has changed in the
 * empty `changes`, in order of key, for the caller to append to the history. */
void message_apply(const struct message *message, struct job *job, uint32_t process_index,
                   GArray *names, GArray *changes);

#endif
