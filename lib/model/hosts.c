#include "lib/model/hosts.h"

#define CLOCK_DOUBT_NS 10000000 /* between two instants that were aligned at different times */

/* The index that `name` has, or would have. */
static uint32_t place_of(const struct job *job, const char *name)
{
    uint32_t low = 0, high = job->hosts->len;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (strcmp(job_host_at(job, middle)->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const struct job *job, uint32_t index, const char *name)
{
    return index < job->hosts->len && strcmp(job_host_at(job, index)->name, name) == 0;
}

const struct host *job_host(const struct job *job, const char *name)
{
    const uint32_t index = place_of(job, name);
    return is_at(job, index, name) ? job_host_at(job, index) : NULL;
}

struct host *job_edit_host(struct job *job, const char *name)
{
    const uint32_t index = place_of(job, name);
    if (!is_at(job, index, name))
        g_array_insert_vals(job->hosts, index, &(struct host){.name = job_text(job, name)}, 1);
    struct host *host = &g_array_index(job->hosts, struct host, index);
    host->revision = ++job->revision;
    return host;
}

/* A later launch brings a new daemon to the host, which knows nothing of the earlier processes. */
bool process_is_lost(const struct job *job, const struct process *process)
{
    const bool is_open = process->ending == WIRE_RUNNING || process->ending == WIRE_VANISHED;
    const struct host *host = is_open ? job_host(job, process->host) : NULL;
    return host && host->lost_ns && process->start_ns <= host->lost_ns + CLOCK_DOUBT_NS;
}

bool process_is_cut_off(const struct job *job, const struct process *process)
{
    return process->ending == WIRE_RUNNING && process_is_lost(job, process);
}
