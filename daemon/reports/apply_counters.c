/* The records in which a process tells of the counters that the user chose. */
#include "daemon/reports/applier.h"

void apply_counted(struct applier *applier, const struct record *record)
{
    struct counter *counter = applier_counter(applier, record->counted.name, WIRE_CHOSEN);
    if (!counter)
        return;
    const struct counter *first = (const struct counter *)applier->process->counters->data;
    applier_note(applier,
                 (struct change){CHANGE_COUNTER, .index = (uint32_t)(counter - first),
                                 .count = (int64_t)(record->counted.ns - counter->counted_ns),
                                 .amount = record->counted.total - counter->value});
    counter->value = record->counted.total;
    counter->counted_ns = record->counted.ns;
    counter->scope = record->counted.scope;
    counter->is_on = record->counted.is_on;
    counter->is_estimated = record->counted.is_estimated;
    counter->is_partial = record->counted.is_partial;
    counter->trouble =
        record->counted.trouble.length ? applier_text(applier, record->counted.trouble) : NULL;
}

void apply_counters_state(struct applier *applier, const struct record *record)
{
    applier->process->counters_version = record->counters_state.version;
}
