#include "client-lib/mpi/backend/completion.h"

#include <stdlib.h>

void completion_grow(struct completion *completion)
{
    const size_t count = (size_t)completion->count;
    struct noted *noted = count ? malloc(count * (sizeof *noted + sizeof(MPI_Status))) : NULL;
    if (noted) {
        completion->noted = noted;
        completion->spare = (MPI_Status *)(noted + count);
    } else if (count) {
        completion->count = 0;
        perfd_warn("mpi-malloc", "received bytes are incomplete: the process ran out of memory");
    }
}

static void finish(const struct completion *completion, const struct call *call, int index,
                   struct ending ending)
{
    struct noted *noted = &completion->noted[index];
    ending.is_freed = completion->handles[index] == MPI_REQUEST_NULL;
    if (noted->serial)
        requests_finish(call, noted->key, noted->serial, &ending);
    noted->serial = 0;
}

static struct ending count_bytes(const struct call *call, enum metric metric,
                                 const MPI_Status *status)
{
    /* Only a receive can be cancelled; for a file, MPI may leave that part of the status unset. */
    int cancelled = 0;
    if (metric == METRIC_RECEIVED)
        mpi.Test_cancelled(status, &cancelled);
    const uint64_t bytes = cancelled ? 0 : library_status_bytes(status);
    call_count(call, metric, bytes);
    return (struct ending){.status = status, .bytes = bytes, .is_cancelled = cancelled};
}

void completion_book(struct completion *completion, const struct call *call, int error, int done,
                     const int *indices, const MPI_Status *statuses)
{
    for (int i = 0; i < done; i++) {
        const int index = indices ? indices[i] : i;
        if (index < 0 || index >= completion->count)
            continue;
        const bool readable = statuses != MPI_STATUSES_IGNORE;
        const int outcome = error != MPI_SUCCESS && readable ? statuses[i].MPI_ERROR : error;
        struct ending ending = {0};
        if (outcome == MPI_SUCCESS && readable && completion->noted[index].metric != METRIC_NONE)
            ending = count_bytes(call, completion->noted[index].metric, &statuses[i]);
        if (outcome != MPI_ERR_PENDING && outcome != MPI_ERR_IN_STATUS)
            finish(completion, call, index, ending);
    }
}

void completion_clean(struct completion *completion, const struct call *call, int error)
{
    for (int i = 0; error != MPI_SUCCESS && i < completion->count; i++)
        if (completion->handles[i] == MPI_REQUEST_NULL)
            finish(completion, call, i, (struct ending){0});
    if (completion->noted != completion->noted_on_stack)
        free(completion->noted);
}

static struct noted note_late(uint64_t key, uint64_t last_birth)
{
    struct noted noted = {.key = key};
    if (key == KEY(MPI_REQUEST_NULL))
        return noted;
    struct shard *shard = handles_lock(&requests, key);
    const struct request *request = shard_find(shard, key);
    if (request && request->birth <= last_birth) {
        noted.serial = request->handle.serial;
        if (request->posting.state == REQUEST_ACTIVE)
            noted.metric = request->posting.metric;
    }
    shard_unlock(shard);
    return noted;
}

static int count_done(const struct completion *completion, int error, enum tested tested)
{
    if (tested == TESTED_ONE)
        return error == MPI_SUCCESS && *completion->outcome;
    if (tested == TESTED_SOME)
        return completion_reported(error) ? *completion->outcome : 0;
    const bool is_done = error == MPI_SUCCESS ? *completion->outcome : completion_reported(error);
    return is_done ? completion->count : 0;
}

int completion_end_late(struct completion *completion, const struct call *call, int error,
                        enum tested tested)
{
    struct noted *noted = completion->noted = completion->noted_on_stack;
    for (int i = 0; i < completion->count; i++)
        noted[i] = note_late(noted[i].key, completion->requests_made);
    completion_book(completion, call, error, count_done(completion, error, tested),
                    completion->indices, completion->statuses);
    completion_end(completion, call, error);
    perfd_leave(call->node);
    return error;
}
