/* What is known of each communicator. A window or a file has a private communicator in MPI, with
 * collectives of its own, and so has a record like any other. */
#ifndef PERFD_MPI_COMMS_H
#define PERFD_MPI_COMMS_H

#include "client-lib/mpi/backend/handles.h"
#include "client-lib/mpi/backend/members.h"

#define COMM_CACHE_BITS 8

enum epoch {
    EPOCH_ACCESS,
    EPOCH_EXPOSURE,
    EPOCH_COUNT
};

/* MPI makes the program order its collectives on one communicator, so the counts need no lock. */
struct comm {
    struct handle handle;
    uint64_t id; /* the same on every member; 0 when that cannot be had */
    uint64_t collectives;
    uint64_t children;
    const struct perfd_name *_Atomic name;
    struct members *members;
    struct series *series;
    const struct perfd_name *epoch_groups[EPOCH_COUNT]; /* of a window */
};

struct comms {
    struct handles table;
    struct comm *_Atomic cache[1u << COMM_CACHE_BITS]; /* spares a look-up the lock */
};

extern __attribute__((visibility("hidden"))) struct comms communicators, windows, files;
extern __attribute__((visibility("hidden"))) int comms_world_rank;

struct comm *comms_find_uncached(struct comms *comms, uint64_t key);

static inline struct comm *_Atomic *comms_cache_slot(struct comms *comms, uint64_t key)
{
    return &comms->cache[handle_hash(key) >> (64 - COMM_CACHE_BITS)];
}

/* Asks MPI nothing, so the handle may be invalid. NULL if it is unknown. */
static inline struct comm *comms_find(struct comms *comms, uint64_t key)
{
    struct comm *comm = atomic_load_explicit(comms_cache_slot(comms, key), memory_order_acquire);
    if (comm && key && atomic_load_explicit(&comm->handle.key, memory_order_relaxed) == key)
        return comm;
    return comms_find_uncached(comms, key);
}

/* MPI has been initialised. */
void comms_start(void);

/* Before MPI_Session_init. A session has a thread level of its own, whatever MPI_Init was given. */
void comms_start_session(void);

/* Make a record for a valid communicator whose creation was not seen. May return NULL. */
struct comm *comms_adopt(MPI_Comm comm);

/* These record what a successful call has made; `parent` may be NULL and `made` MPI_COMM_NULL. */

/* By all members of `parent`, with the same members. */
void comms_add_copy(struct comms *comms, uint64_t key, struct comm *parent);
/* By all members of `parent`, with any members. */
void comms_add_child(MPI_Comm made, struct comm *parent);
/* By its own members only, out of `parent`. */
void comms_add_group(MPI_Comm made, struct comm *parent, int tag);
/* By two groups that may have no parent in common. */
void comms_add_bridge(MPI_Comm made);

void comms_rename(MPI_Comm comm, const char *name);

/* Forget a freed handle, unless its record has another serial number by now. */
void comms_remove(struct comms *comms, uint64_t key, uint32_t serial);

#endif
