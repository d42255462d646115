/* Decides which keys get in: libzmq's ZAP handler for one listener. */
#ifndef PERFD_DAEMON_LINK_GATE_H
#define PERFD_DAEMON_LINK_GATE_H

#include <sys/stat.h>

#include "daemon/link/listener.h"

struct gate {
    struct plug plug;
    GArray *keys;
    char *path; /* or NULL */
    struct stat as_read;
    char *trouble; /* the latest, or NULL */
    int64_t trouble_us;
};

/* Before the port is bound, since with no handler libzmq lets every key in. `gate` starts zeroed;
 * close it after a failure too. */
bool gate_open(struct gate *gate, struct event_base *base, void *zmq,
               const struct listener_plan *plan);
void gate_close(struct gate *gate);

/* Reads the file again if it has changed, and returns whether it had. */
bool gate_refresh(struct gate *gate);

/* The key by which a message's sender got in. */
bool gate_key_of(zmq_msg_t *message, struct key *key);

/* Logs it, unless it has just been logged. */
void gate_complain(struct gate *gate, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
