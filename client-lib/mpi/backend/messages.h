/* Point-to-point calls. */
#ifndef PERFD_MPI_MESSAGES_H
#define PERFD_MPI_MESSAGES_H

#include "client-lib/mpi/backend/channels.h"
#include "client-lib/mpi/backend/probes.h"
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

/* After a send that the call already describes. Returns its request's number in the trace, or 0. */
HOT uint64_t message_sent(struct call *call, MPI_Comm comm, int dest, MPI_Count count,
                          MPI_Datatype type, bool has_request)
{
    if (dest == MPI_PROC_NULL)
        return 0;
    if (!call->comm)
        message_accepted(call, WIRE_SEND, comm, dest, call->wait.tag);
    const uint64_t bytes = library_bytes(count, type);
    const uint32_t sequence = channel_next(&call->wait);
    perfd_sent(call->node, call->wait.peer, bytes);
    if (!events_wanted(call))
        return 0;
    const uint64_t request = has_request ? events_new_request() : 0;
    events_message(call, &call->wait, groups_of(call->comm), bytes, request, sequence);
    return request;
}

/* After a blocking receive. */
HOT void message_received(struct call *call, MPI_Comm comm, int source, const MPI_Status *status)
{
    if (source == MPI_PROC_NULL)
        return;
    const struct perfd_wait *said = &call->wait;
    if (!call->comm || said->operation != WIRE_RECEIVE || said->peer < 0 || said->tag < 0)
        message_describe(call, WIRE_RECEIVE, call->comm ? call->comm : comms_adopt(comm),
                         status->MPI_SOURCE, status->MPI_TAG);
    const uint64_t bytes = library_status_bytes(status);
    const uint32_t sequence = channel_next(&call->wait);
    call_count(call, METRIC_RECEIVED, bytes);
    if (events_wanted(call))
        events_message(call, &call->wait, groups_of(call->comm), bytes, probes_claim(&call->wait),
                       sequence);
}

/* After a non-blocking send and its message_sent, which has given `number`. */
HOT void message_send_posted(const struct call *call, int dest, MPI_Request request,
                             uint64_t number)
{
    if (number || !library_shares_request(request))
        requests_add(
            call, request,
            &(struct posting){.state = dest == MPI_PROC_NULL ? REQUEST_EMPTY : REQUEST_ACTIVE,
                              .number = number});
}

/* After a non-blocking receive that the call already describes. */
void message_receive_posted(const struct call *call, int source, MPI_Request request);

/* After MPI_Isendrecv, whose status does not say what it has received. */
void message_both_posted(struct call *call, MPI_Comm comm, int source, int tag, uint64_t number);

/* After a probe that may have waited. */
HOT void message_probed(struct call *call, MPI_Comm comm, int source, const MPI_Status *status)
{
    if (source == MPI_PROC_NULL || !events_wanted(call))
        return;
    message_accepted(call, WIRE_RECEIVE, comm, status->MPI_SOURCE, status->MPI_TAG);
    probes_found(call);
}

/* After the making of a persistent request, each start of which sends `count` of `type`. */
void message_prepared(const struct call *call, int rank, MPI_Count count, MPI_Datatype type,
                      MPI_Request request);

/* A probe has taken `message` for a later receive. */
void message_matched(struct call *call, MPI_Comm comm, MPI_Message message,
                     const MPI_Status *status);

/* Before the receive of a matched message: describes the call, and forgets the message. The result
 * is for the request of a non-blocking receive, or for message_received_matched. */
struct posting message_claim(struct call *call, const MPI_Message *message);
void message_received_matched(const struct call *call, const struct posting *posting,
                              const MPI_Status *status);

#endif
