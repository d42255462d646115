/* Whose jobs a request may concern: the asker's, or anyone's for an operator who only looks. */
#ifndef PERFD_DAEMON_CONTROL_ACCESS_H
#define PERFD_DAEMON_CONTROL_ACCESS_H

#include "daemon/control/control.h"

enum access {
    ACCESS_OWN_JOB,
    ACCESS_ANY_JOB, /* for an operator, since the request only looks */
};

/* The gid_t of each group that the peer of `fd` was in when it connected, on the kernel's word. */
GArray *access_groups_of_peer(int fd);

/* Root, and the members of the group `operators`. */
bool access_is_operator(const struct config *config, uid_t uid, const GArray *groups);

/* Makes `request->uid` that of the request's "owner", if it names one and may. */
bool access_settle_owner(struct request *request, enum access access, struct error *err);

/* False, with the refusal in `err`, unless an operator asks. */
bool access_needs_operator(const struct request *request, struct error *err);

#endif
