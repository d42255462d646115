#include "lib/model/weight.h"

#include "lib/model/history.h"

#define BLOCK_BYTES 64 /* that GLib and malloc add to each array or byte string */

static uint64_t array_weight(GArray *array)
{
    return BLOCK_BYTES + (uint64_t)array->len * g_array_get_element_size(array);
}

static uint64_t arrays_weight(GArray *const *arrays, size_t count)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += array_weight(arrays[i]);
    return bytes;
}

static uint64_t thread_weight(const struct thread *thread)
{
    GArray *const arrays[] = {thread->nodes, thread->values, thread->pairs,
                              thread->spots, thread->stack,  thread->waits};
    return sizeof *thread + arrays_weight(arrays, G_N_ELEMENTS(arrays));
}

static uint64_t process_weight(const struct process *process)
{
    GArray *const arrays[] = {process->counters, process->metadata,     process->warnings,
                              process->slices,   process->filter_terms, process->hits,
                              process->filtered, process->lines};
    uint64_t bytes = sizeof *process + arrays_weight(arrays, G_N_ELEMENTS(arrays));
    for (guint i = 0; i < process->threads->len; i++)
        bytes += thread_weight(process->threads->pdata[i]);
    for (guint i = 0; i < process->slices->len; i++)
        bytes += BLOCK_BYTES + g_bytes_get_size(history_at(process, i)->changes);
    return bytes;
}

uint64_t job_weight(const struct job *job)
{
    GArray *const arrays[] = {job->settings, job->filters, job->line_switches, job->trace_switches};
    uint64_t bytes =
        definitions_weight(job->definitions) + arrays_weight(arrays, G_N_ELEMENTS(arrays));
    for (guint i = 0; i < job->filters->len; i++)
        bytes += g_bytes_get_size(job_filter_at(job, i)->text);
    for (guint i = 0; i < job->processes->len; i++)
        bytes += process_weight(job->processes->pdata[i]);
    return bytes;
}
