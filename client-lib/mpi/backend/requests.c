#include "client-lib/mpi/backend/requests.h"

#include "client-lib/mpi/backend/probes.h"

struct handles requests;
uint64_t requests_made;

/* Some transports give one handle to all sends that are complete at once. */
static bool is_second_send(const struct request *old, const struct call *call,
                           const struct posting *made)
{
    return old->wait.operation == WIRE_SEND && call->wait.operation == WIRE_SEND &&
           !old->posting.persistent && !made->persistent;
}

/* Of anything but a receive. */
static void trace_end(const struct call *call, const struct perfd_wait *wait,
                      const struct posting *posting)
{
    if (!posting->number)
        return;
    if (wait->operation == WIRE_SEND)
        events_request(call, RECORD_SEND_DONE, posting->number);
    else if (wait->operation == WIRE_COLLECTIVE)
        events_collective(call, wait, posting->groups, posting->operation, posting->transfer,
                          posting->number);
}

void requests_add(const struct call *call, MPI_Request handle, const struct posting *posting)
{
    if (library_shares_request(handle)) {
        trace_end(call, &call->wait, posting);
        return;
    }
    struct shard *shard = handles_lock(&requests, KEY(handle));
    struct request *record = shard_find(shard, KEY(handle));
    const bool ambiguous = record && is_second_send(record, call, posting);
    if (ambiguous)
        trace_end(call, &record->wait, &record->posting);
    if (record) {
        members_release(record->members);
        shard_renew(shard, &record->handle);
    } else {
        record = shard_add(shard, KEY(handle), sizeof *record);
    }
    if (record) {
        record->posting = *posting;
        record->posting.state = ambiguous ? REQUEST_AMBIGUOUS : posting->state;
        record->wait = call->wait;
        record->birth = handles_single_threaded ? ++requests_made : 0;
        const bool is_from_any = call->wait.peer == WIRE_ANY && call->comm;
        record->members = is_from_any ? members_share(call->comm->members) : NULL;
    }
    shard_unlock(shard);
}

static void start_record(const struct call *call, struct request *record)
{
    struct posting *posting = &record->posting;
    posting->state = REQUEST_ACTIVE;
    posting->is_cancelling = false;
    posting->number = events_wanted(call) ? events_new_request() : 0;
    if (record->wait.operation != WIRE_SEND) {
        posting->ticket = channel_ticket(&record->wait);
        events_request(call, RECORD_RECEIVE_POSTED, posting->number);
        return;
    }
    const uint32_t sequence = channel_next(&record->wait);
    perfd_sent(call->node, record->wait.peer, posting->transfer.bytes_sent);
    if (posting->number)
        events_message(call, &record->wait, posting->groups, posting->transfer.bytes_sent,
                       posting->number, sequence);
}

static void start(const struct call *call, uint64_t key)
{
    struct shard *shard = handles_lock(&requests, key);
    struct request *record = shard_find(shard, key);
    if (record && record->wait.operation == WIRE_COLLECTIVE)
        call_count(call, METRIC_COLLECTIVE, record->posting.transfer.bytes_sent);
    else if (record && record->posting.state != REQUEST_EMPTY)
        start_record(call, record);
    shard_unlock(shard);
}

void requests_start(const struct call *call, int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++)
        start(call, KEY(handles[i]));
}

void requests_cancel(uint64_t key)
{
    struct shard *shard = handles_lock(&requests, key);
    struct request *record = shard_find(shard, key);
    if (record)
        record->posting.is_cancelling = true;
    shard_unlock(shard);
}

uint32_t requests_serial(uint64_t key)
{
    struct shard *shard = handles_lock(&requests, key);
    const struct request *record = shard_find(shard, key);
    const uint32_t serial = record ? record->handle.serial : 0;
    shard_unlock(shard);
    return serial;
}

static void book_receive(const struct call *call, const struct request *record,
                         const MPI_Status *status, uint64_t bytes)
{
    const struct posting *posting = &record->posting;
    struct perfd_wait message = record->wait;
    message.tag = status->MPI_TAG;
    if (record->members)
        message.peer = members_world_rank(record->members, status->MPI_SOURCE);
    const uint32_t sequence =
        posting->ticket.channel ? ticket_redeem(&posting->ticket) : channel_next(&message);
    if (!events_wanted(call))
        return;
    events_request(call, RECORD_CANCELLED, probes_claim(&message));
    /* One posted before the trace began must not pass for a blocking one, which would seem to
     * have been posted now. */
    const uint64_t number = posting->number ? posting->number : events_new_request();
    events_message(call, &message, posting->groups, bytes, number, sequence);
}

/* A receive with no status has failed or was freed, but has taken its message all the same,
 * unless the program has cancelled it and did not stay to hear the outcome. */
static void end_record(const struct call *call, const struct request *record,
                       const struct ending *ending)
{
    if (record->wait.operation != WIRE_RECEIVE) {
        trace_end(call, &record->wait, &record->posting);
    } else if (ending->status && !ending->is_cancelled) {
        book_receive(call, record, ending->status, ending->bytes);
    } else {
        if (ending->is_cancelled || record->posting.is_cancelling)
            ticket_cancel(&record->posting.ticket);
        events_request(call, RECORD_CANCELLED, record->posting.number);
    }
}

void requests_finish(const struct call *call, uint64_t key, uint32_t serial,
                     const struct ending *ending)
{
    struct shard *shard = handles_lock(&requests, key);
    struct request *record = shard_find(shard, key);
    if (record && record->handle.serial == serial) {
        const enum request_state state = record->posting.state;
        if (state == REQUEST_ACTIVE || state == REQUEST_AMBIGUOUS)
            end_record(call, record, ending);
        record->posting.number = 0;
        if (ending->is_freed) {
            members_release(record->members);
            shard_remove(shard, &record->handle);
        } else if (state == REQUEST_ACTIVE) {
            record->posting.state = REQUEST_INACTIVE;
        }
    }
    shard_unlock(shard);
}
