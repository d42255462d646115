/* What each request stands for, from the call that makes it to the one that completes or frees it.
 * A record holds no reference to its communicator or type, which may be freed before it. */
#ifndef PERFD_MPI_REQUESTS_H
#define PERFD_MPI_REQUESTS_H

#include "client-lib/mpi/backend/call.h"

enum request_state {
    REQUEST_ACTIVE,
    REQUEST_INACTIVE,  /* persistent, and not started */
    REQUEST_EMPTY,     /* its peer is MPI_PROC_NULL */
    REQUEST_AMBIGUOUS, /* the handle may stand for several sends */
};

struct request {
    struct handle handle;
    enum request_state state;
    enum metric metric; /* where the bytes in its status go */
    bool persistent;
    uint64_t send_bytes; /* of each start */
    struct perfd_wait wait;
};

extern __attribute__((visibility("hidden"))) struct handles requests;

/* Record a request that `call` has made: `request`, with the wait of the call. */
void requests_add(const struct call *call, MPI_Request handle, const struct request *request);

static inline void requests_add_active(const struct call *call, MPI_Request handle,
                                       enum metric metric)
{
    if (!library_shares_request(handle))
        requests_add(call, handle, &(struct request){.state = REQUEST_ACTIVE, .metric = metric});
}

/* Persistent requests have been started. */
void requests_start(const struct call *call, int count, const MPI_Request *handles);

/* The serial number of the handle's record, or 0. */
uint32_t requests_serial(uint64_t key);

/* The operation is over. If MPI has `freed` the handle, so is the record. */
void requests_finish(uint64_t key, uint32_t serial, bool freed);

#endif
