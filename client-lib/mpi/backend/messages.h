/* Point-to-point calls. */
#ifndef PERFD_MPI_MESSAGES_H
#define PERFD_MPI_MESSAGES_H

#include "client-lib/mpi/backend/requests.h"

HOT void message_describe(struct call *call, enum wire_operation operation, struct comm *comm,
                          int rank, int tag)
{
    call_describe(call, operation, comm, rank);
    if (operation == WIRE_RECEIVE && rank == MPI_ANY_SOURCE)
        call->wait.peer = WIRE_ANY;
    call->wait.tag = tag == MPI_ANY_TAG ? WIRE_ANY : tag < 0 ? WIRE_NONE : tag;
}

/* Before a call that may block or poll. */
HOT void message_wait(struct call *call, enum wire_operation operation, MPI_Comm comm, int rank,
                      int tag)
{
    message_describe(call, operation, comms_find(&communicators, KEY(comm)), rank, tag);
    if (rank != MPI_PROC_NULL)
        call_publish(call);
}

/* Before a call that sends and receives. The call is left describing the send. */
HOT void message_wait_both(struct call *call, MPI_Comm comm, int dest, int send_tag, int source,
                           int receive_tag)
{
    struct comm *record = comms_find(&communicators, KEY(comm));
    struct perfd_wait waits[2];
    size_t count = 0;
    message_describe(call, WIRE_RECEIVE, record, source, receive_tag);
    if (source != MPI_PROC_NULL)
        waits[count++] = call->wait;
    message_describe(call, WIRE_SEND, record, dest, send_tag);
    if (dest != MPI_PROC_NULL)
        waits[count++] = call->wait;
    if (count)
        perfd_waiting(call->node, waits, count, count);
}

/* Describe a call that has succeeded, whose communicator is therefore valid. */
HOT void message_accepted(struct call *call, enum wire_operation operation, MPI_Comm comm, int rank,
                          int tag)
{
    struct comm *record = comms_find(&communicators, KEY(comm));
    message_describe(call, operation, record ? record : comms_adopt(comm), rank, tag);
}

/* After a send that the call already describes. */
HOT void message_sent(struct call *call, MPI_Comm comm, int dest, MPI_Count count,
                      MPI_Datatype type)
{
    if (dest == MPI_PROC_NULL)
        return;
    if (!call->comm)
        message_accepted(call, WIRE_SEND, comm, dest, call->wait.tag);
    perfd_sent(call->node, call->wait.peer, library_bytes(count, type));
}

HOT void message_received(const struct call *call, MPI_Comm comm, int source,
                          const MPI_Status *status)
{
    if (source == MPI_PROC_NULL)
        return;
    if (!call->comm)
        comms_adopt(comm);
    call_count(call, METRIC_RECEIVED, library_status_bytes(status));
}

/* After a non-blocking call that the call already describes. */
HOT void message_posted(const struct call *call, int rank, MPI_Request request)
{
    if (rank == MPI_PROC_NULL)
        requests_add(call, request, &(struct request){.state = REQUEST_EMPTY});
    else
        requests_add_active(call, request,
                            call->wait.operation == WIRE_RECEIVE ? METRIC_RECEIVED : METRIC_NONE);
}

/* The same for a persistent request, each start of which sends `count` of `type`. */
void message_prepared(const struct call *call, int rank, MPI_Count count, MPI_Datatype type,
                      MPI_Request request);

/* A probe has taken `message` for a later receive. */
void message_matched(struct call *call, MPI_Comm comm, MPI_Message message,
                     const MPI_Status *status);

/* Before the receive of a matched message: describes the call, and forgets the message.
 * Returns MPI_PROC_NULL for MPI_MESSAGE_NO_PROC, and else MPI_ANY_SOURCE. */
int message_claim(struct call *call, const MPI_Message *message);

#endif
