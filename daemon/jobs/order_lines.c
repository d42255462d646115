/* SET_LINES. An order's number is the index of the job's latest switch that it includes. */
#include "daemon/jobs/orders.h"

static uint32_t wanted(const struct job *job, const struct process *process G_GNUC_UNUSED)
{
    return job->line_switches->len ? job->line_switches->len - 1 : NO_INDEX;
}

static bool is_answered(const struct job *job, const struct process *process, uint32_t order)
{
    return process->lines_version == job_line_switch_at(job, order)->version;
}

/* Switches that a later one overrules are left out, so the list stays short. */
static void put_fields(struct wire_writer *writer, const struct job *job, uint32_t order)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t i = order + 1; i-- > 0;) {
        const struct line_switch *change = job_line_switch_at(job, i);
        if (!g_hash_table_add(seen, (void *)change->pattern))
            continue;
        g_string_prepend(list, change->pattern);
        g_string_prepend(list, change->is_on ? "," : ",!");
        if (strcmp(change->pattern, "*") == 0)
            break;
    }
    wire_put_uint(writer, job_line_switch_at(job, order)->version);
    wire_put_string(writer, list->str + 1);
}

const struct order_kind lines_order = {WIRE_SET_LINES, wanted, is_answered, put_fields};
