/* A daemon's place in a tree: its parent, if it has one, and its children.
 * peer.h is one connection, and daemon/parts.h says how to use it. */
#ifndef PERFD_DAEMON_LINK_LINK_H
#define PERFD_DAEMON_LINK_LINK_H

#include <jansson.h>

#include "daemon/link/peer.h"

/* From the configuration, or from LINK_TICKET_VARIABLE. Nothing that is wrong with either keeps the
 * daemon from serving its own host: it is logged, and shown by link_status. */
struct link *link_create(struct daemon *daemon);

/* Whether the files of keys that the configuration needs are there, and right. */
bool link_check(const struct config *config, struct error *err);

/* Every peer goes down. Both accept NULL. */
void link_stop(struct link *link);
void link_destroy(struct link *link);

/* Whether the daemon is meant to have a parent, and that while it is connected; else NULL. */
bool link_has_parent(const struct link *link);
struct peer *link_parent(const struct link *link);

/* Whether a user's job goes to the parent: with a ticket only one does, of the daemon's own user.
 * With `token` NULL, whether any does. */
bool link_relays(const struct link *link, uid_t uid, const char *token);

/* The parent's address, or addresses. */
const char *link_parent_name(const struct link *link);

/* Why the parent is not connected, and since when (monotonic). Only while that is so. */
const char *link_parent_trouble(const struct link *link);
int64_t link_parent_lost_us(const struct link *link);

/* Each struct peer that is up. */
const GPtrArray *link_children(const struct link *link);

/* Adds "parent", "listen" and "children" to the answer of daemon.status. */
void link_status(const struct link *link, uid_t uid, json_t *status);

/* For parts.c. */
void link_note_up(struct peer *peer);
void link_note_down(struct peer *peer);

#endif
