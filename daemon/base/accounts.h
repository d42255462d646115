/* What each user has of a system daemon. Accounts are never removed, so any thread may keep one. */
#ifndef PERFD_DAEMON_BASE_ACCOUNTS_H
#define PERFD_DAEMON_BASE_ACCOUNTS_H

#include <glib.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "lib/spool/writer.h"

/* For one user on one socket. */
struct socket_limits {
    atomic_uint connections;
    _Atomic int64_t bytes; /* of messages that have not been handled yet */
};

struct account {
    uid_t uid;
    const struct socket_limits *limits;
    atomic_uint turned_away; /* connections, since the loop last looked */
    atomic_uint cut_off;     /* the same, of those that had too many bytes waiting */
    struct spool_allowance spool;

    /* The rest is for the loop alone. */
    int64_t control_bytes;    /* in requests and replies */
    uint64_t memory_bytes;    /* of its jobs, when they were last weighed */
    uint64_t unweighed_bytes; /* about how much they may have grown since */
    unsigned processes;       /* running here then, or begun since */
    int64_t weighed_us;
    uint64_t disk_bytes;
    bool knows_disk;
    bool is_measuring_disk;
    bool has_pruned;    /* since the measuring began */
    int64_t measure_us; /* when the next is due */
};

struct accounts *accounts_create(void);
void accounts_destroy(struct accounts *accounts);

struct account *accounts_get(struct accounts *accounts, uid_t uid);
struct socket_limits *accounts_limits(struct accounts *accounts);

#endif
