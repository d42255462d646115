/* Counts one user's connections to a ROUTER, and the bytes that libzmq holds for them. */
#ifndef PERFD_DAEMON_SOCKETS_TOLL_H
#define PERFD_DAEMON_SOCKETS_TOLL_H

#include "daemon/base/accounts.h"

struct toll {
    struct account *account;
    atomic_uint connections;
    _Atomic int64_t arriving_bytes; /* of messages that have begun, at their whole size */
    _Atomic int64_t waiting_bytes;  /* of whole ones; whoever receives one subtracts it */
};

/* Give the connection `fd` to the ROUTER that listens on the other end of the pipe `door_fd`.
 * False if the user has too many, or the pipe is full; `fd` is then still the caller's. */
bool toll_hand_over(struct toll *toll, int door_fd, int fd);

/* In libzmq's thread: the next connection from such a pipe, or -1. */
int toll_take_over(int door_fd);

#endif
