/* The Wait and Test families. MPI overwrites the handles that it completes, so what is needed of
 * each is noted before the call. */
#ifndef PERFD_MPI_COMPLETION_H
#define PERFD_MPI_COMPLETION_H

#include "client-lib/mpi/backend/requests.h"

#define COMPLETION_ON_STACK 64

struct noted {
    uint64_t key;
    uint32_t serial; /* 0 when there is nothing to do for it */
    enum metric metric;
};

struct completion {
    int count;
    bool needs_status;
    /* These four are a late one's. Kept here, they need no registers saved around its call. */
    uint64_t requests_made; /* before the call, in which an error handler may make more */
    const int *outcome;     /* its flag or its count */
    const int *indices;
    const MPI_Status *statuses;
    const MPI_Request *handles;
    struct noted *noted;
    MPI_Status *spare;
    struct noted noted_on_stack[COMPLETION_ON_STACK];
    MPI_Status spare_on_stack[COMPLETION_ON_STACK];
};

struct wait_list {
    size_t count, total;
    struct perfd_wait waits[PERFD_WAITS_MAX];
};

HOT struct noted completion_note(MPI_Request handle, struct wait_list *list)
{
    struct noted noted = {.key = KEY(handle)};
    if (handle == MPI_REQUEST_NULL || library_shares_request(handle))
        return noted;
    struct shard *shard = handles_lock(&requests, noted.key);
    const struct request *request = shard_find(shard, noted.key);
    if (request)
        noted.serial = request->handle.serial;
    if (request && request->posting.state == REQUEST_ACTIVE) {
        noted.metric = request->posting.metric;
        list->total++;
        if (list->count < PERFD_WAITS_MAX)
            list->waits[list->count++] = request->wait;
    } else if (!request || request->posting.state == REQUEST_AMBIGUOUS) {
        list->total++;
    }
    shard_unlock(shard);
    return noted;
}

/* Make room for more than COMPLETION_ON_STACK requests, or else follow none of them. */
void completion_grow(struct completion *completion);

/* Say what the call waits for. Must be followed by completion_end. */
HOT void completion_begin(struct completion *completion, const struct call *call, int count,
                          const MPI_Request *handles)
{
    completion->count = handles && count > 0 ? count : 0;
    completion->needs_status = false;
    completion->handles = handles;
    completion->noted = completion->noted_on_stack;
    completion->spare = completion->spare_on_stack;
    if (count > COMPLETION_ON_STACK)
        completion_grow(completion);

    struct wait_list list;
    list.count = list.total = 0;
    for (int i = 0; handles && i < completion->count; i++) {
        completion->noted[i] = completion_note(handles[i], &list);
        completion->needs_status |= completion->noted[i].metric != METRIC_NONE;
    }
    if (list.total)
        perfd_waiting(call->node, list.waits, list.count, list.total);
}

/* The status or statuses to pass on: the program's, unless it ignores some that are needed. */
HOT MPI_Status *completion_status(const struct completion *completion, MPI_Status *status)
{
    return completion->needs_status ? call_status(status, completion->spare) : status;
}

/* `done` requests are complete: those at `indices`, or with NULL the first ones. `statuses` has
 * one item for each, and `error` is what the call returned. */
void completion_book(struct completion *completion, const struct call *call, int error, int done,
                     const int *indices, const MPI_Status *statuses);

/* Forget what MPI has freed in a call that failed, and give memory back. */
void completion_clean(struct completion *completion, const struct call *call, int error);

HOT void completion_end(struct completion *completion, const struct call *call, int error)
{
    if (error != MPI_SUCCESS || completion->noted != completion->noted_on_stack)
        completion_clean(completion, call, error);
}

/* The same for polls.h. Most polls complete nothing, so these note only the handles, and look them
 * up afterwards if need be. */
HOT bool completion_may_be_late(int count, const MPI_Request *handles)
{
    return LIKELY(handles) && LIKELY(count > 0 && count <= COMPLETION_ON_STACK);
}

/* Returns what completion_status would. */
HOT MPI_Status *completion_begin_late(struct completion *completion, int count,
                                      const MPI_Request *handles, const int *outcome,
                                      const int *indices, MPI_Status *status)
{
    completion->count = count;
    completion->requests_made = requests_made;
    completion->handles = handles;
    completion->outcome = outcome;
    completion->indices = indices;
    completion->statuses = status = call_status(status, completion->spare_on_stack);
    completion->noted_on_stack[0].key = KEY(handles[0]);
    for (int i = 1; !LIKELY(i >= count); i++) /* most poll for one */
        completion->noted_on_stack[i].key = KEY(handles[i]);
    return status;
}

HOT bool completion_was_in_vain(const struct completion *completion, int error)
{
    return LIKELY(error == MPI_SUCCESS) && LIKELY(!*completion->outcome);
}

enum tested {
    TESTED_ONE,
    TESTED_ALL,
    TESTED_SOME,
};

/* completion_book, completion_end and the end of the call in one. Returns `error`. */
__attribute__((cold)) int completion_end_late(struct completion *completion,
                                              const struct call *call, int error,
                                              enum tested tested);

/* Whether a call on several requests has filled its results in. */
HOT bool completion_reported(int error)
{
    return error == MPI_SUCCESS || error == MPI_ERR_IN_STATUS;
}

#endif
