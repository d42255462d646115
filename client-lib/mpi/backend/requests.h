/* What each request stands for, from the call that makes it to the one that completes or frees it.
 * A record holds no reference to its communicator or type, which may be freed before it. */
#ifndef PERFD_MPI_REQUESTS_H
#define PERFD_MPI_REQUESTS_H

#include "client-lib/mpi/backend/channels.h"
#include "client-lib/mpi/backend/events.h"

enum request_state {
    REQUEST_ACTIVE,
    REQUEST_INACTIVE,  /* persistent, and not started */
    REQUEST_EMPTY,     /* its peer is MPI_PROC_NULL */
    REQUEST_AMBIGUOUS, /* the handle may stand for several sends, or is a persistent collective */
};

/* What a call knows of the request that it has made, besides its wait. */
struct posting {
    enum request_state state;
    enum metric metric; /* where the bytes in its status go */
    bool persistent;
    bool is_cancelling;
    enum trace_collective operation;
    struct ticket ticket;     /* of a receive */
    uint64_t number;          /* in the trace, or 0 */
    struct transfer transfer; /* of a collective, or of each start of a send */
    struct groups groups;
};

struct request {
    struct handle handle;
    struct posting posting;
    struct perfd_wait wait;
    uint64_t birth;          /* requests_made, with this one */
    struct members *members; /* a reference, for a receive from any source; else NULL */
};

extern __attribute__((visibility("hidden"))) struct handles requests;

/* Counted only while one thread at a time calls MPI. */
extern __attribute__((visibility("hidden"))) uint64_t requests_made;

/* Record a request that `call` has made and describes. */
void requests_add(const struct call *call, MPI_Request handle, const struct posting *posting);

static inline void requests_add_active(const struct call *call, MPI_Request handle,
                                       enum metric metric)
{
    if (!library_shares_request(handle))
        requests_add(call, handle, &(struct posting){.state = REQUEST_ACTIVE, .metric = metric});
}

/* Persistent requests have been started. */
void requests_start(const struct call *call, int count, const MPI_Request *handles);

/* The program has asked MPI to cancel it. */
void requests_cancel(uint64_t key);

/* The serial number of the handle's record, or 0. */
uint32_t requests_serial(uint64_t key);

struct ending {
    const MPI_Status *status; /* of a receive, a read or a write that has ended well; else NULL */
    uint64_t bytes;
    bool is_cancelled;
    bool is_freed; /* MPI has freed the handle, and so the record goes too */
};

/* The operation is over. */
void requests_finish(const struct call *call, uint64_t key, uint32_t serial,
                     const struct ending *ending);

#endif
