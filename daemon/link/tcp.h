/* What both ends of the link set their sockets to. */
#ifndef PERFD_DAEMON_LINK_TCP_H
#define PERFD_DAEMON_LINK_TCP_H

#include "daemon/link/plug.h"

#define TCP_FAREWELL_MS 200 /* for the last frames of a daemon that stops */

bool tcp_set_limits(struct plug *plug);

/* "HOST:PORT", with brackets around an IPv6 address. Free it with g_free. */
char *tcp_address(const char *host, unsigned port);

/* A socket that listens, or -1 with `why` set. "*" is every address, and port 0 becomes the one
 * that was given out. */
int tcp_listen(const char *host, unsigned short *port, const char **why);

#endif
