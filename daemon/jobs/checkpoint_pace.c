#include "daemon/jobs/checkpoint_pace.h"

#define ROWS_PER_S 1000
#define JOURNAL_ROWS_PER_S 6000
#define ROWS_OF_PROCESS 30 /* its own, its counters and its slices */
#define JOURNAL_MAX_MS 120000

static int64_t changed_nodes(const struct process *process, uint64_t revision)
{
    int64_t count = 0;
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        for (uint32_t i = 0; i < thread->nodes->len; i++)
            count += thread_node(thread, i)->revision > revision;
    }
    return count;
}

struct checkpoint_pace checkpoint_pace_for(const struct job *job, uint64_t revision)
{
    int64_t rows = 0;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->revision > revision && process->ending == WIRE_RUNNING)
            rows += ROWS_OF_PROCESS + changed_nodes(process, revision);
    }
    const int64_t alone_ms =
        CLAMP(rows * 1000 / ROWS_PER_S, CHECKPOINT_PAUSE_MIN_MS, CHECKPOINT_PAUSE_MAX_MS);
    const int64_t pause_ms = MAX(rows * 1000 / JOURNAL_ROWS_PER_S, CHECKPOINT_PAUSE_MIN_MS);
    if (alone_ms <= 2 * pause_ms ||
        2 * pause_ms > CHECKPOINT_PAUSE_MAX_MS) /* a journal would gain little */
        return (struct checkpoint_pace){.pause_ms = alone_ms};
    return (struct checkpoint_pace){pause_ms, MIN(4 * alone_ms, JOURNAL_MAX_MS)};
}
