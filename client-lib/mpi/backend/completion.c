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

static void finish(const struct completion *completion, int index)
{
    struct noted *noted = &completion->noted[index];
    if (noted->serial)
        requests_finish(noted->key, noted->serial, completion->handles[index] == MPI_REQUEST_NULL);
    noted->serial = 0;
}

static void count_bytes(const struct call *call, enum metric metric, const MPI_Status *status)
{
    /* Only a receive can be cancelled; for a file, MPI may leave that part of the status unset. */
    int cancelled = 0;
    if (metric == METRIC_RECEIVED)
        mpi.Test_cancelled(status, &cancelled);
    if (!cancelled)
        call_count(call, metric, library_status_bytes(status));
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
        if (outcome == MPI_SUCCESS && completion->noted[index].metric != METRIC_NONE)
            count_bytes(call, completion->noted[index].metric, &statuses[i]);
        if (outcome != MPI_ERR_PENDING && outcome != MPI_ERR_IN_STATUS)
            finish(completion, index);
    }
}

void completion_clean(struct completion *completion, int error)
{
    for (int i = 0; error != MPI_SUCCESS && i < completion->count; i++)
        if (completion->handles[i] == MPI_REQUEST_NULL)
            finish(completion, i);
    if (completion->noted != completion->noted_on_stack)
        free(completion->noted);
}
