/* Collective calls: their numbers, and the bytes that this rank contributes. */
#ifndef PERFD_MPI_COLLECTIVES_H
#define PERFD_MPI_COLLECTIVES_H

#include "client-lib/mpi/backend/requests.h"

#define NO_ROOT MPI_UNDEFINED

/* Before a collective on a communicator, a window or a file. Without an id nothing says that all
 * members count from the same call, so there is no number. */
HOT void collective_number(struct call *call, enum wire_operation operation, struct comm *comm,
                           int root, MPI_Count count)
{
    call_describe(call, operation, comm, root);
    call->wait.count = (uint64_t)count <= UINT32_MAX ? (uint32_t)count : 0;
    if (comm && comm->id)
        call->wait.collective = ++comm->collectives;
    if (comm && root == MPI_ROOT)
        call->wait.peer = comms_world_rank;
    call_publish(call);
}

HOT void collective_wait(struct call *call, MPI_Comm comm, int root, MPI_Count count)
{
    collective_number(call, WIRE_COLLECTIVE, comms_find(&communicators, KEY(comm)), root, count);
}

/* After it has succeeded. Returns whether the communicator is known. */
HOT bool collective_accepted(struct call *call, MPI_Comm comm)
{
    if (!call->comm)
        call_describe(call, WIRE_COLLECTIVE, comms_adopt(comm), NO_ROOT);
    return call->comm;
}

/* After one that blocks, and that the call describes. */
HOT void collective_done(const struct call *call, enum trace_collective operation,
                         struct transfer transfer)
{
    call_count(call, METRIC_COLLECTIVE, transfer.bytes_sent);
    if (events_wanted(call) && call->comm)
        events_collective(call, &call->wait, groups_of(call->comm), operation, transfer, 0);
}

/* After one that does not. */
void collective_posted(struct call *call, enum trace_collective operation, struct transfer transfer,
                       MPI_Request request);

/* After the making of a persistent one, each start of which contributes `bytes`. */
void collective_prepared(const struct call *call, uint64_t bytes, MPI_Request request);

/* A call that MPI refuses on one rank takes no number, or that rank would be ahead for ever. */
HOT void collective_refused(const struct call *call)
{
    if (call->wait.collective)
        call->comm->collectives--;
}

/* A record's key and serial number, noted before the call that frees its handle. */
struct doomed {
    uint64_t key;
    uint32_t serial;
};

HOT struct doomed collective_free(struct call *call, enum wire_operation operation,
                                  struct comms *comms, uint64_t key)
{
    struct comm *comm = comms_find(comms, key);
    collective_number(call, operation, comm, NO_ROOT, 0);
    return (struct doomed){key, comm ? comm->handle.serial : 0};
}

/* One side of a collective's arguments: a count and a type, each either single or one per peer.
 * Only the side that is significant at this rank is ever read. */
struct blocks {
    MPI_Count count;
    const int *counts;
    const MPI_Count *large_counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

/* These take the record of a communicator that MPI has accepted. */
uint64_t bytes_of_bcast(const struct comm *comm, int root, const struct blocks *data);
uint64_t bytes_of_reduce(const struct comm *comm, int root, const struct blocks *data);
uint64_t bytes_of_reduce_scatter(const struct comm *comm, const struct blocks *received);
uint64_t bytes_of_scatter(const struct comm *comm, int root, const struct blocks *sent);
uint64_t bytes_of_gather(const struct comm *comm, int root, const void *buffer,
                         const struct blocks *sent, const struct blocks *received);
uint64_t bytes_of_alltoall(const struct comm *comm, const void *buffer, const struct blocks *sent,
                           const struct blocks *received);
uint64_t bytes_of_neighbor_allgather(MPI_Comm comm, const struct blocks *sent);
uint64_t bytes_of_neighbor_alltoall(MPI_Comm comm, const struct blocks *sent);

/* What this rank gets. `buffer` is where, and `received` describes it. */
uint64_t bytes_received_by(enum trace_collective operation, const struct comm *comm, int root,
                           const void *buffer, const struct blocks *received);
uint64_t bytes_from_neighbors(MPI_Comm comm, const struct blocks *received);

#endif
