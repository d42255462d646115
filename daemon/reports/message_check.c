/* The references in a report. It is checked whole before any of it is applied, so that a bad one
 * changes nothing. */
#include "daemon/reports/message.h"

#define THREADS_MAX 262144
#define METRICS_PER_NODE_MAX 256
#define WAITS_MAX 1024

struct checker {
    const struct process *process;
    uint32_t name_count;
    uint32_t thread_count;
    uint32_t first_line; /* of the last LISTING record, or 0 */
    uint32_t line_count;
    /* Of the thread that the last THREAD record chose. */
    int64_t thread;
    uint32_t node_count;
    uint32_t spot_count;
    int32_t last_peer;
    uint32_t waits;
    uint32_t metrics_in_a_row;
};

static const char *check_thread(struct checker *checker, uint32_t index)
{
    const GPtrArray *known = checker->process ? checker->process->threads : NULL;
    if (index <= checker->thread || index > checker->thread_count)
        return "threads are out of order";
    if (index >= THREADS_MAX)
        return "a process may have " G_STRINGIFY(THREADS_MAX) " threads";
    const struct thread *thread = known && index < known->len ? known->pdata[index] : NULL;
    checker->thread_count = MAX(checker->thread_count, index + 1);
    checker->thread = index;
    checker->node_count = thread ? thread->nodes->len : 1;
    checker->spot_count = thread ? thread->spots->len : 0;
    checker->last_peer = -1;
    checker->waits = 0;
    return NULL;
}

static const char *check_name(const struct checker *checker, uint32_t id, bool is_optional)
{
    bool is_fine = id <= checker->name_count && (id > 0 || is_optional);
    return is_fine ? NULL : "a name is used before its NAME record";
}

static const char *check_node(const struct checker *checker, uint32_t index)
{
    return index < checker->node_count ? NULL : "a node is used before its NODE record";
}

static const char *check_definition(struct checker *checker, const struct record *record)
{
    if (record->node.parent >= record->node.index || record->node.index > checker->node_count)
        return "nodes are out of order";
    checker->node_count = MAX(checker->node_count, record->node.index + 1);
    const char *fault = check_name(checker, record->node.region, false);
    return fault ? fault
                 : check_name(checker, MAX(record->node.module, record->node.build_id), true);
}

static const char *check_spot(struct checker *checker, const struct record *record)
{
    if (record->spot.caller > record->spot.index || record->spot.index > checker->spot_count)
        return "spots are out of order";
    checker->spot_count = MAX(checker->spot_count, record->spot.index + 1);
    const char *fault = check_node(checker, record->spot.node);
    return fault ? fault
                 : check_name(checker, MAX(record->spot.module, record->spot.build_id), true);
}

static const char *check_metric(struct checker *checker, const struct record *record)
{
    if (++checker->metrics_in_a_row > METRICS_PER_NODE_MAX)
        return "a node may have " G_STRINGIFY(METRICS_PER_NODE_MAX) " metrics";
    const char *fault = check_node(checker, record->metric.node);
    return fault ? fault : check_name(checker, record->metric.name, false);
}

static uint32_t highest_name(const struct record *record)
{
    const uint32_t of_comm = MAX(record->wait.comm_name, record->wait.comm_members);
    return MAX(of_comm, record->wait.posted_by);
}

static const char *check_in_thread(struct checker *checker, const struct record *record)
{
    if (checker->thread < 0)
        return "a record of a thread comes before any THREAD record";
    switch (record->type) {
    case WIRE_NODE:
        return check_definition(checker, record);
    case WIRE_TOTALS:
    case WIRE_PROGRESS:
        return check_node(checker, record->totals.node);
    case WIRE_METRIC:
        return check_metric(checker, record);
    case WIRE_FRAME:
        return check_node(checker, record->frame.node);
    case WIRE_SPOT:
        return check_spot(checker, record);
    case WIRE_SAMPLES:
        return record->samples.spot < checker->spot_count ? NULL
                                                          : "a spot is used before its SPOT record";
    case WIRE_WAIT:
        if (++checker->waits > MIN(record->wait.total, WAITS_MAX))
            return "a thread has too many WAIT records";
        return check_name(checker, highest_name(record), true);
    case WIRE_LAST_WAIT:
        if (record->wait.node >= checker->node_count)
            return check_node(checker, record->wait.node);
        return check_name(checker, highest_name(record), true);
    default:
        if (record->pair.peer <= checker->last_peer)
            return "pairs are out of order";
        checker->last_peer = record->pair.peer;
        return NULL;
    }
}

static const char *check_listing(struct checker *checker, const struct record *record)
{
    checker->first_line = record->listing.first_line;
    checker->line_count = record->listing.line_count;
    const char *fault = check_name(checker, record->listing.function, false);
    return fault ? fault
                 : check_name(checker, MAX(record->listing.file, record->listing.text), true);
}

static const char *check_line(const struct checker *checker, uint32_t line)
{
    bool is_fine = line ? listing_has_line(checker->first_line, checker->line_count, line)
                        : checker->first_line > 0;
    return is_fine ? NULL : "a line is not one of the LISTING record before it";
}

/* What is wrong with the record, or NULL. */
static inline const char *check_record(struct checker *checker, const struct record *record)
{
    if ((record->type == WIRE_PROGRESS || record->type == WIRE_TOTALS) && /* most are */
        record->totals.node < checker->node_count) {
        checker->metrics_in_a_row = 0;
        return NULL;
    }
    switch (record->type == WIRE_GAUGE_SAMPLES ? WIRE_COUNTER : record->type) {
    case WIRE_NAME:
        return record->name.id == ++checker->name_count ? NULL : "names are out of order";
    case WIRE_THREAD:
        return check_thread(checker, record->thread.index);
    case WIRE_COUNTER:
        return check_name(checker, record->counter.name, false);
    case WIRE_FILTERED:
        return check_name(checker, record->filtered.region, false);
    case WIRE_LISTING:
        return check_listing(checker, record);
    case WIRE_LINE:
        return check_line(checker, record->line.number);
    case WIRE_COUNTED:
        return check_name(checker, record->counted.name, false);
    case WIRE_COUNTERS_STATE:
    case WIRE_LINES_STATE:
    case WIRE_TRACE_STATE:
    case WIRE_FILTER:
    case WIRE_FIRST_FILTER:
    case WIRE_HITS:
    case WIRE_METADATA:
    case WIRE_SURROUNDING:
    case WIRE_WARNING:
        return NULL;
    default:
        return check_in_thread(checker, record);
    }
}

bool message_check(const struct message *message, const struct process *process,
                   uint32_t name_count, struct error *err)
{
    struct checker checker = {
        .process = process,
        .name_count = name_count,
        .thread_count = process ? process->threads->len : 0,
        .thread = -1,
    };
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < message->decoded_count; i++)
        fault = check_record(&checker, &message->decoded[i]);
    struct wire_reader rest = message_rest(message);
    for (struct record record; !fault && message_next(&rest, &record, err);)
        fault = check_record(&checker, &record);
    return fault ? error_set(err, ERROR_INVALID, "%s", fault) : !rest.failed;
}
