/* Which of a job's processes trace, or are to.
 *
 * The version of a SET_TRACE is that of a switch in its lower bits, 0 for what the process started
 * with, and the job's count of flushes above them. So a flush is the same order under a new
 * version, and takes no room in the job. */
#ifndef PERFD_ANALYSIS_CORE_TRACE_USE_H
#define PERFD_ANALYSIS_CORE_TRACE_USE_H

#include "lib/model/job.h"

#define TRACE_SWITCH_BITS 14
#define TRACE_SWITCHES_MAX 10000

static inline uint32_t trace_switch_version(uint32_t order_version)
{
    return order_version & ((UINT32_C(1) << TRACE_SWITCH_BITS) - 1);
}

static inline uint16_t trace_flushes_of(const struct process *process)
{
    return (uint16_t)(process->trace.version >> TRACE_SWITCH_BITS);
}

/* Whether it shows that flush or a later one. The count goes round, and leaves out 0. */
static inline bool trace_has_flushed(const struct process *process, uint32_t flush)
{
    return trace_flushes_of(process) && (uint16_t)(trace_flushes_of(process) - flush) <= INT16_MAX;
}

static inline bool trace_is_on(const struct process *process)
{
    return process->trace.is_on && process->ending == WIRE_RUNNING;
}

/* Whether it traces or has been switched, and so is to answer a flush. */
static inline bool trace_is_flushable(const struct process *process)
{
    return process->trace.is_on || trace_switch_version(process->trace.version);
}

/* One that has ended has sent all that it will. */
static inline bool trace_owes_flush(const struct process *process, uint32_t flush)
{
    return trace_is_flushable(process) && process->ending == WIRE_RUNNING &&
           !trace_has_flushed(process, flush);
}

/* The latest switch for the process's rank, or NULL. */
const struct trace_switch *trace_switch_for(const struct job *job, const struct process *process);

/* Whether a process with a flight recorder has crashed or was killed since `since_ns`, and another
 * has outlived it for long enough that no launcher is about to end the job. */
bool trace_outlives_crash(const struct job *job, int64_t since_ns, int64_t now_ns);

/* Whether any process has traced, or does. */
bool job_has_trace(const struct job *job);

#endif
