/* SET_FILTER. An order's number is the filter's index in the job. */
#include "daemon/jobs/orders.h"

#include "lib/analysis/core/filter_use.h"

static bool is_answered(const struct job *job, const struct process *process, uint32_t order)
{
    const struct filter_term *term = process_filter_term(process);
    uint32_t version = job_filter_at(job, order)->version;
    return (term && term->version == version) || process->refused_version == version;
}

static void put_fields(struct wire_writer *writer, const struct job *job, uint32_t order)
{
    const struct job_filter *filter = job_filter_at(job, order);
    size_t size;
    const void *text = g_bytes_get_data(filter->text, &size);
    wire_put_uint(writer, filter->version);
    wire_put_uint(writer, size);
    wire_put_bytes(writer, size ? text : "", size);
}

const struct order_kind filter_order = {WIRE_SET_FILTER, filter_wanted, is_answered, put_fields};
