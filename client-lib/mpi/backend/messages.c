#include "client-lib/mpi/backend/messages.h"

struct matched {
    struct handle handle;
    struct perfd_wait wait;
};

static struct handles matched_messages;

void message_prepared(const struct call *call, int rank, MPI_Count count, MPI_Datatype type,
                      MPI_Request request)
{
    struct request record = {.state = REQUEST_INACTIVE, .persistent = true};
    if (rank == MPI_PROC_NULL)
        record.state = REQUEST_EMPTY;
    else if (call->wait.operation == WIRE_SEND)
        record.send_bytes = library_bytes(count, type);
    else
        record.metric = METRIC_RECEIVED;
    requests_add(call, request, &record);
}

void message_matched(struct call *call, MPI_Comm comm, MPI_Message message,
                     const MPI_Status *status)
{
    if (message == MPI_MESSAGE_NO_PROC)
        return;
    message_accepted(call, WIRE_RECEIVE, comm, status->MPI_SOURCE, status->MPI_TAG);
    struct shard *shard = handles_lock(&matched_messages, KEY(message));
    struct matched *record = shard_find(shard, KEY(message));
    if (!record)
        record = shard_add(shard, KEY(message), sizeof *record);
    if (record)
        record->wait = call->wait;
    shard_unlock(shard);
}

int message_claim(struct call *call, const MPI_Message *message)
{
    call_describe(call, WIRE_RECEIVE, NULL, MPI_PROC_NULL);
    if (!message || *message == MPI_MESSAGE_NO_PROC)
        return MPI_PROC_NULL;
    struct shard *shard = handles_lock(&matched_messages, KEY(*message));
    struct matched *record = shard_find(shard, KEY(*message));
    if (record) {
        call->wait = record->wait;
        shard_remove(shard, &record->handle);
    }
    shard_unlock(shard);
    return MPI_ANY_SOURCE;
}
