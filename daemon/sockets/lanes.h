/* A ROUTER for each user, behind one listening socket. One ROUTER would serve its connections in
 * turn, and so favour whoever has most. Here users take turns, and only the one who sends too much
 * is made to wait. Nor can a client get another user's replies by naming their routing id. */
#ifndef PERFD_DAEMON_SOCKETS_LANES_H
#define PERFD_DAEMON_SOCKETS_LANES_H

#include "daemon/base/accounts.h"

/* Makes a ROUTER that listens on `fd`, and takes that only if it succeeds. */
typedef void *(*socket_maker)(void *context, int fd);

/* Takes `listener_fd`. NULL sets errno. */
struct lanes *lanes_create(int listener_fd, struct accounts *accounts, socket_maker make,
                           void *context);

/* First close, then end libzmq's context, and then destroy. */
void lanes_close(struct lanes *lanes);
void lanes_destroy(struct lanes *lanes);

/* Readable when lanes_begin_turn may have something new. */
int lanes_ready_fd(const struct lanes *lanes);

/* The socket to read next, or NULL if none has anything. End any turn once the message has been
 * handled, with its size, or with -1 if there was none. */
void *lanes_begin_turn(struct lanes *lanes);
void lanes_end_turn(struct lanes *lanes, int64_t size);

/* The user's socket, for sending; NULL if they have none. */
void *lanes_socket(struct lanes *lanes, uid_t uid);

#endif
