#include "daemon/checkpoint_pace.h"

#define ROWS_PER_S 1000
#define ROWS_OF_PROCESS 30 /* its own, its counters and its slices */
#define PAUSE_MAX_MS 60000 /* readers take a job that is unwritten for twice as long for dead */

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

int64_t checkpoint_pause_ms(const struct job *job, uint64_t revision)
{
    int64_t rows = 0;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->revision > revision && process->ending == WIRE_RUNNING)
            rows += ROWS_OF_PROCESS + changed_nodes(process, revision);
    }
    return CLAMP(rows * 1000 / ROWS_PER_S, CHECKPOINT_PAUSE_MIN_MS, PAUSE_MAX_MS);
}
