/* Requests about jobs go up to the root, which alone has the whole of each. So job ids are the
 * root's on every host. A daemon with a parent numbers its own copies apart from those. */
#ifndef PERFD_DAEMON_RELAY_ASKING_H
#define PERFD_DAEMON_RELAY_ASKING_H

#include "daemon/control/control.h"
#include "daemon/jobs/live_job.h"
#include "daemon/link/peer.h"

/* Called in place of an answer when the parent is lost, or does not know the job. */
typedef void (*asking_fallback)(struct request *request, void *context);

/* Sends the request up as `name`, and answers it with the reply. False, with nothing done, if there
 * is no connection or the job does not go up. `forget` frees the context in the end, or is NULL. */
bool asking_pass_up(struct request *request, const char *name, asking_fallback fallback,
                    void *context, GDestroyNotify forget);

/* If the request names a job by its id at the root, makes it name this daemon's copy. */
void asking_use_copy(struct request *request);

/* The id that users know the job by. */
const char *asking_public_id(const struct live_job *live);

/* Whether the root may yet tell that. */
bool asking_awaits_id(const struct live_job *live);

/* For parts.c. */
void asking_take_reply(struct peer *parent, struct wire_reader *fields);
void asking_hear_down(struct peer *parent);

#endif
