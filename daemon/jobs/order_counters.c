/* SET_COUNTERS. An order's number is its version; the job keeps only the latest. */
#include "daemon/jobs/orders.h"

static uint32_t wanted(const struct job *job, const struct process *process G_GNUC_UNUSED)
{
    return job->counters_version ? job->counters_version : NO_INDEX;
}

static bool is_answered(const struct job *job G_GNUC_UNUSED, const struct process *process,
                        uint32_t order)
{
    return process->counters_version == order;
}

static void put_fields(struct wire_writer *writer, const struct job *job, uint32_t order)
{
    wire_put_uint(writer, order);
    wire_put_string(writer, job->counters ? job->counters : "");
    wire_put_string(writer, job->counter_regions ? job->counter_regions : "");
}

const struct order_kind counters_order = {WIRE_SET_COUNTERS, wanted, is_answered, put_fields};
