#include "client-lib/mpi/backend/requests.h"

struct handles requests;

/* Some transports give one handle to all sends that are complete at once. */
static bool is_second_send(const struct request *old, const struct call *call,
                           const struct request *made)
{
    return old->wait.operation == WIRE_SEND && call->wait.operation == WIRE_SEND &&
           !old->persistent && !made->persistent;
}

void requests_add(const struct call *call, MPI_Request handle, const struct request *request)
{
    if (library_shares_request(handle))
        return;
    struct shard *shard = handles_lock(&requests, KEY(handle));
    struct request *record = shard_find(shard, KEY(handle));
    const bool ambiguous = record && is_second_send(record, call, request);
    if (record)
        shard_renew(shard, &record->handle);
    else
        record = shard_add(shard, KEY(handle), sizeof *record);
    if (record) {
        record->state = ambiguous ? REQUEST_AMBIGUOUS : request->state;
        record->metric = request->metric;
        record->persistent = request->persistent;
        record->send_bytes = request->send_bytes;
        record->wait = call->wait;
    }
    shard_unlock(shard);
}

static void start(const struct call *call, uint64_t key)
{
    struct shard *shard = handles_lock(&requests, key);
    struct request *record = shard_find(shard, key);
    if (record && record->state != REQUEST_EMPTY) {
        record->state = REQUEST_ACTIVE;
        if (record->wait.operation == WIRE_SEND)
            perfd_sent(call->node, record->wait.peer, record->send_bytes);
    }
    shard_unlock(shard);
}

void requests_start(const struct call *call, int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++)
        start(call, KEY(handles[i]));
}

uint32_t requests_serial(uint64_t key)
{
    struct shard *shard = handles_lock(&requests, key);
    const struct request *record = shard_find(shard, key);
    const uint32_t serial = record ? record->handle.serial : 0;
    shard_unlock(shard);
    return serial;
}

void requests_finish(uint64_t key, uint32_t serial, bool freed)
{
    struct shard *shard = handles_lock(&requests, key);
    struct request *record = shard_find(shard, key);
    if (record && record->handle.serial == serial) {
        if (freed)
            shard_remove(shard, &record->handle);
        else if (record->state == REQUEST_ACTIVE)
            record->state = REQUEST_INACTIVE;
    }
    shard_unlock(shard);
}
