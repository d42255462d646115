/* Another daemon, for the length of one connection: a child, or the parent. Frames arrive whole,
 * once and in order until it ends. Nothing is sent again: a new connection is a new peer, and each
 * part of the daemon starts afresh with it. All of this belongs to the loop's thread. */
#ifndef PERFD_DAEMON_LINK_PEER_H
#define PERFD_DAEMON_LINK_PEER_H

#include "daemon/base/state.h"
#include "daemon/link/plug.h"
#include "lib/base/heap_writer.h"
#include "lib/keys/keys.h"
#include "schema/link.h"

/* What a child's key lets it reach. */
struct grant {
    const char *token; /* the one job, of `uid`; NULL for every job of every user */
    uid_t uid;
};

struct peer {
    struct daemon *daemon;
    char *host; /* as it names itself; NULL until it is up */
    bool is_parent;
    struct grant grant; /* of a child */
    struct key key;     /* the same */
    char *address;
    int64_t heard_us; /* monotonic */
    char *ending;     /* why the connection is over, or NULL; it goes down in a later turn */

    /* The rest is peer.c's; tabs.c reads the counts. */
    struct plug *plug;
    GBytes *route;
    struct event *reap;
    GData *states;
    GByteArray *parts;
    uint64_t sent_bytes, taken_bytes;
    uint64_t received_bytes, told_bytes;
};

enum peer_event {
    PEER_UP,
    PEER_DOWN,     /* nothing can be sent any more; forget the peer */
    PEER_BEAT,     /* every LINK_BEAT_MS */
    PEER_HAS_ROOM, /* its backlog has shrunk */
};

/* Whoever uses the link. */
struct link_parts {
    void (*tell)(struct peer *peer, enum peer_event event);
    /* Leaving `fields->failed` set ends the connection. Unknown frames are to be skipped. */
    void (*handle)(struct peer *peer, unsigned type, struct wire_reader *fields);
};

/* Never waits, and takes the writer's bytes. A peer that cannot take them goes down. */
void peer_send(struct peer *peer, enum link_frame type, struct wire_writer *fields);

/* Bytes sent that it has not handled yet. Whoever sends much stops at a limit of their own, and
 * goes on in their part's `has_room`; the lower the limit, the less they hold up the others. */
uint64_t peer_backlog(const struct peer *peer);

/* End the connection, and tell it why. */
void peer_drop(struct peer *peer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What a part keeps about the peer, under a name of its own. It is freed after the part's `down`.
 */
void *peer_state(struct peer *peer, const char *name);
void peer_set_state(struct peer *peer, const char *name, void *state, GDestroyNotify destroy);

/* For the two ends of the link. `route` is NULL on a DEALER, and `reap` is made active when the
 * connection is over. peer_destroy tells the parts, if it was up. */
struct peer *peer_create(struct daemon *daemon, struct plug *plug, GBytes *route,
                         struct event *reap);
void peer_destroy(struct peer *peer);
void peer_greet(struct peer *peer, enum link_frame type);
void peer_receive(struct peer *peer, const uint8_t *message, size_t size);

/* Every LINK_BEAT_MS. Silence is judged only if all that has arrived was read. */
void peer_beat(struct peer *peer, bool is_drained);

/* The connection is over, and the peer cannot be told. */
void peer_lose(struct peer *peer, const char *why);

#endif
