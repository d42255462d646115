#include "daemon/reports/apply.h"

#include "daemon/reports/applier.h"
#include "lib/base/compare.h"
#include "lib/wire/scheduler.h"

/* The program's, with room for the system's and for threads that raced past the client's limit. */
#define COUNTERS_MAX (2 * WIRE_ANNOTATIONS_MAX)

struct wire_name {
    enum wire_kind kind;
    const char *text;
    const char *file; /* or NULL */
    uint32_t line;
    const struct metric *metric; /* looked up at first use */
};

GArray *wire_names_create(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct wire_name));
}

const char *applier_text(const struct applier *applier, struct wire_string string)
{
    return definitions_text(applier->definitions, string.text, string.length);
}

static struct wire_name *name_at(const struct applier *applier, uint32_t id)
{
    return &g_array_index(applier->names, struct wire_name, id - 1);
}

const char *applier_optional_text(const struct applier *applier, uint32_t id)
{
    return id ? name_at(applier, id)->text : NULL;
}

static const struct metric *applier_metric(const struct applier *applier, uint32_t id)
{
    struct wire_name *name = name_at(applier, id);
    if (!name->metric)
        name->metric = definitions_metric(applier->definitions, name->text);
    return name->metric;
}

const struct region *applier_region(const struct applier *applier, uint32_t id)
{
    const struct wire_name *name = name_at(applier, id);
    const struct region *region = definitions_region(
        applier->definitions, name->kind == WIRE_TEXT ? WIRE_REGION : name->kind, name->text);
    if (name->file)
        definitions_origin(
            applier->definitions,
            &(struct origin){.region = region, .file = name->file, .line = name->line});
    return region;
}

/* They are put in order in small lots, which is quick, and most reports have only one. */
static void flush_notes(struct applier *applier, GArray *to)
{
    for (int lot = 0; lot < NOTE_LOTS; lot++) {
        g_array_append_vals(to, applier->notes[lot],
                            changes_combine_list(applier->notes[lot], applier->note_counts[lot]));
        applier->note_counts[lot] = 0;
    }
}

static inline void note(struct applier *applier, struct change change)
{
    if (!change.count && !change.total && change.amount == 0)
        return;
    const int lot = (change.type > CHANGE_VALUE) + (change.type > CHANGE_COUNTER) +
                    (change.type > CHANGE_SAMPLES);
    if (applier->note_counts[lot] == CHANGES_FEW)
        flush_notes(applier,
                    applier->changes ? applier->changes : (applier->changes = changes_create()));
    applier->notes[lot][applier->note_counts[lot]++] = change;
}

void applier_note(struct applier *applier, struct change change)
{
    note(applier, change);
}

static struct node *edit_node(struct applier *applier, uint32_t index)
{
    struct node *node = thread_node(applier->thread, index);
    node->revision = applier->process->revision;
    return node;
}

static void set_open_ticks(struct applier *applier, uint32_t index, uint64_t ticks)
{
    struct node *node = edit_node(applier, index);
    node_gains_add(&applier->gains, index, 0, ticks - node->open_ticks);
    node->open_ticks = ticks;
}

void apply_name(struct applier *applier, const struct record *record)
{
    const struct wire_name name = {
        .kind = record->name.kind,
        .text = applier_text(applier, record->name.text),
        .file = record->name.file.length ? applier_text(applier, record->name.file) : NULL,
        .line = record->name.line,
    };
    g_array_append_val(applier->names, name);
}

static bool is_same_text(const char *text, struct wire_string string)
{
    return strlen(text) == string.length && memcmp(text, string.text, string.length) == 0;
}

/* The stack and the waits are sent whole each time. */
static void apply_thread(struct applier *applier, const struct record *record)
{
    GPtrArray *threads = applier->process->threads;
    node_gains_flush(&applier->gains, applier->thread_index, applier->node_changes);
    applier->thread_index = record->thread.index;
    if (record->thread.index == threads->len)
        thread_add_node(process_add_thread(applier->process), NO_INDEX,
                        definitions_lists(applier->definitions)->paths->pdata[0]);
    struct thread *thread = applier->thread = threads->pdata[record->thread.index];
    thread->tid = record->thread.tid;
    if (!is_same_text(thread->name, record->thread.name))
        thread->name = applier_text(applier, record->thread.name);
    thread->revision = edit_node(applier, 0)->revision;
    for (guint i = 0; i < thread->stack->len; i++)
        set_open_ticks(applier, g_array_index(thread->stack, uint32_t, i), 0);
    g_array_set_size(thread->stack, 0);
    g_array_set_size(thread->waits, 0);
    thread->wait_total = 0;
}

const struct site *applier_site(const struct applier *applier, uint32_t module, uint32_t build_id,
                                uint64_t offset)
{
    struct site like = {.module = applier_optional_text(applier, module),
                        .build_id = applier_optional_text(applier, build_id),
                        .offset = offset};
    if (like.build_id && g_str_has_prefix(like.build_id, WIRE_SOURCE_SITE)) {
        like.function = like.build_id + strlen(WIRE_SOURCE_SITE);
        like.file = like.module;
        like.line = (uint32_t)like.offset;
    }
    return definitions_site(applier->definitions, &like);
}

static void apply_node(struct applier *applier, const struct record *record)
{
    if (record->node.index < applier->thread->nodes->len)
        return; /* a full report defines it again */
    const struct region *region = applier_region(applier, record->node.region);
    const struct site *site =
        record->node.offset
            ? applier_site(applier, record->node.module, record->node.build_id, record->node.offset)
            : NULL;
    const struct path *parent = thread_node(applier->thread, record->node.parent)->path;
    const struct path *path = definitions_path(applier->definitions, parent, region, site);
    edit_node(applier, thread_add_node(applier->thread, record->node.parent, path));
}

static inline void apply_progress(struct applier *applier, const struct record *record)
{
    struct node *node = edit_node(applier, record->totals.node);
    node_gains_add(&applier->gains, record->totals.node, record->totals.calls - node->calls,
                   record->totals.closed_ticks - node->closed_ticks);
    node->calls = node->timed_calls = record->totals.calls;
    node->closed_ticks = record->totals.closed_ticks;
}

static void apply_totals(struct applier *applier, const struct record *record)
{
    struct node *node = thread_node(applier->thread, record->totals.node);
    bool has_extremes = record->totals.min_ticks <= record->totals.max_ticks;
    apply_progress(applier, record);
    node->timed_calls = record->totals.timed_calls;
    node->min_ticks = has_extremes ? record->totals.min_ticks : UINT64_MAX;
    node->max_ticks = has_extremes ? record->totals.max_ticks : 0;
}

static void apply_metric(struct applier *applier, const struct record *record)
{
    const struct metric *metric = applier_metric(applier, record->metric.name);
    struct value *value = thread_value(applier->thread, record->metric.node, metric);
    edit_node(applier, record->metric.node);
    note(applier,
         (struct change){CHANGE_VALUE, applier->thread_index, record->metric.node, metric->id,
                         .count = (int64_t)(record->metric.read_ticks - value->read_ticks),
                         .amount = record->metric.amount - value->amount});
    value->amount = record->metric.amount;
    value->is_counter = record->metric.is_counter;
    value->is_estimated = record->metric.is_estimated;
    value->read_ticks = record->metric.read_ticks;
}

static void set_stack(struct thread *thread, uint32_t top)
{
    guint depth = 0;
    for (uint32_t index = top; index != NO_INDEX; index = thread_node(thread, index)->parent)
        depth++;
    g_array_set_size(thread->stack, depth);
    for (uint32_t index = top; index != NO_INDEX; index = thread_node(thread, index)->parent)
        g_array_index(thread->stack, uint32_t, --depth) = index;
}

/* The first frame is the innermost, and settles which nodes are on the stack. */
static void apply_frame(struct applier *applier, const struct record *record)
{
    GArray *stack = applier->thread->stack;
    if (stack->len == 0)
        set_stack(applier->thread, record->frame.node);
    if (g_array_binary_search(stack, &record->frame.node, compare_uint32, NULL))
        set_open_ticks(applier, record->frame.node, record->frame.open_ticks);
}

static struct wait wait_of(const struct applier *applier, const struct record *record)
{
    return (struct wait){
        .operation = record->wait.operation,
        .peer = record->wait.peer,
        .tag = record->wait.tag,
        .count = record->wait.count,
        .comm_id = record->wait.comm_id,
        .collective = record->wait.collective,
        .comm_name = applier_optional_text(applier, record->wait.comm_name),
        .comm_members = applier_optional_text(applier, record->wait.comm_members),
        .posted_by = applier_optional_text(applier, record->wait.posted_by),
    };
}

static void apply_last_wait(struct applier *applier, const struct record *record)
{
    applier->thread->last_wait =
        (struct last_wait){record->wait.node, record->wait.total, wait_of(applier, record)};
}

static void apply_wait(struct applier *applier, const struct record *record)
{
    const struct wait wait = wait_of(applier, record);
    if (applier->thread->stack->len == 0)
        return;
    g_array_append_val(applier->thread->waits, wait);
    applier->thread->wait_total = record->wait.total;
}

static void apply_pair(struct applier *applier, const struct record *record)
{
    struct pair *pair = thread_pair(applier->thread, record->pair.peer);
    note(applier, (struct change){CHANGE_PAIR, applier->thread_index, (uint32_t)pair->peer,
                                  .count = (int64_t)(record->pair.messages - pair->messages),
                                  .total = (int64_t)(record->pair.bytes - pair->bytes)});
    pair->messages = record->pair.messages;
    pair->bytes = record->pair.bytes;
    pair->revision = applier->process->revision;
}

static void apply_spot(struct applier *applier, const struct record *record)
{
    const struct thread *thread = applier->thread;
    if (record->spot.index < thread->spots->len)
        return; /* a full report defines it again */
    const struct site like = {.module = applier_optional_text(applier, record->spot.module),
                              .build_id = applier_optional_text(applier, record->spot.build_id),
                              .offset = record->spot.offset};
    uint32_t caller = record->spot.caller ? record->spot.caller - 1 : NO_INDEX;
    const struct spot spot = {
        .node = caller == NO_INDEX ? record->spot.node : thread_spot(thread, caller)->node,
        .caller = caller,
        .site = definitions_site(applier->definitions, &like),
        .revision = applier->process->revision,
    };
    g_array_append_val(thread->spots, spot);
}

static void apply_samples(struct applier *applier, const struct record *record)
{
    struct spot *spot = thread_spot(applier->thread, record->samples.spot);
    note(applier, (struct change){CHANGE_SPOT, applier->thread_index, record->samples.spot,
                                  .count = (int64_t)(record->samples.count - spot->samples),
                                  .total = (int64_t)(record->samples.cpu_ns - spot->cpu_ns)});
    spot->samples = record->samples.count;
    spot->cpu_ns = record->samples.cpu_ns;
    spot->revision = applier->process->revision;
}

static void add_gauge_sample(struct counter *counter, double value)
{
    counter->min = counter->samples ? MIN(counter->min, value) : value;
    counter->max = counter->samples ? MAX(counter->max, value) : value;
    counter->sum = CLAMP(counter->sum + value, -G_MAXDOUBLE, G_MAXDOUBLE);
    counter->samples++;
}

struct counter *applier_counter(struct applier *applier, uint32_t id, enum wire_counter_kind kind)
{
    if (applier->process->counters->len >= COUNTERS_MAX)
        return NULL;
    return process_counter(applier->process, applier_metric(applier, id), kind);
}

static void apply_counter(struct applier *applier, const struct record *record)
{
    GArray *counters = applier->process->counters;
    struct counter *counter = applier_counter(applier, record->counter.name, record->counter.kind);
    if (!counter)
        return;
    const struct counter before = *counter;
    counter->value = record->counter.value;
    if (counter->kind == WIRE_GAUGE && record->type != WIRE_GAUGE_SAMPLES) {
        add_gauge_sample(counter, counter->value);
    } else if (counter->kind != WIRE_CUMULATIVE) {
        counter->samples = record->counter.samples;
        counter->sum = record->counter.sum;
        counter->min = record->counter.min;
        counter->max = record->counter.max;
    }
    bool is_cumulative = counter->kind == WIRE_CUMULATIVE;
    note(applier,
         (struct change){
             .type = is_cumulative ? CHANGE_COUNTER : CHANGE_SAMPLES,
             .index = (uint32_t)(counter - (struct counter *)counters->data),
             .count = (int64_t)(counter->samples - before.samples),
             .amount = is_cumulative ? counter->value - before.value : counter->sum - before.sum,
         });
}

/* The element whose first field is `key`, added if there is none and there is room; else NULL. */
static void *keyed_element(GArray *array, const char *key, guint limit)
{
    guint size = g_array_get_element_size(array), index = 0;
    while (index < array->len && *(const char **)(array->data + (size_t)index * size) != key)
        index++;
    if (index >= limit)
        return NULL;
    g_array_set_size(array, MAX(array->len, index + 1));
    return array->data + (size_t)index * size;
}

static void apply_metadata(struct applier *applier, const struct record *record)
{
    const char *key = applier_text(applier, record->note.key);
    struct metadatum *metadatum = keyed_element(applier->process->metadata, key, COUNTERS_MAX);
    if (metadatum)
        *metadatum = (struct metadatum){key, applier_text(applier, record->note.text)};
}

static void apply_surrounding(struct applier *applier, const struct record *record)
{
    const char *key = applier_text(applier, record->note.key);
    const char *text = applier_text(applier, record->note.text);
    if (g_str_equal(key, WIRE_BINDING))
        applier->process->binding = text;
    else if (g_str_equal(key, WIRE_SCHEDULER_IDS))
        applier->process->scheduler_ids = strlen(text) < SCHEDULER_IDS_MAX ? text : NULL;
    else if (g_str_equal(key, WIRE_MODULES))
        applier->process->modules = definitions_passage(applier->definitions, text);
    else if (g_str_equal(key, WIRE_ENVIRONMENT))
        applier->process->environment = definitions_passage(applier->definitions, text);
}

static void apply_warning(struct applier *applier, const struct record *record)
{
    const char *key = applier_text(applier, record->note.key);
    struct warning *warning = keyed_element(applier->process->warnings, key, WIRE_WARNINGS_MAX);
    if (warning)
        *warning =
            (struct warning){key, applier_text(applier, record->note.text), record->note.count};
}

static void apply_trace_state(struct applier *applier, const struct record *record)
{
    applier->process->trace = record->trace_state;
}

static void (*const appliers[])(struct applier *, const struct record *) = {
    [WIRE_NAME] = apply_name,
    [WIRE_THREAD] = apply_thread,
    [WIRE_NODE] = apply_node,
    [WIRE_TOTALS] = apply_totals,
    [WIRE_PROGRESS] = apply_progress,
    [WIRE_METRIC] = apply_metric,
    [WIRE_FRAME] = apply_frame,
    [WIRE_WAIT] = apply_wait,
    [WIRE_LAST_WAIT] = apply_last_wait,
    [WIRE_PAIR] = apply_pair,
    [WIRE_COUNTER] = apply_counter,
    [WIRE_GAUGE_SAMPLES] = apply_counter,
    [WIRE_METADATA] = apply_metadata,
    [WIRE_SURROUNDING] = apply_surrounding,
    [WIRE_WARNING] = apply_warning,
    [WIRE_SPOT] = apply_spot,
    [WIRE_SAMPLES] = apply_samples,
    [WIRE_FILTER] = apply_filter,
    [WIRE_FIRST_FILTER] = apply_first_filter,
    [WIRE_HITS] = apply_hits,
    [WIRE_FILTERED] = apply_filtered,
    [WIRE_LISTING] = apply_listing,
    [WIRE_LINE] = apply_line,
    [WIRE_LINES_STATE] = apply_lines_state,
    [WIRE_COUNTERS_STATE] = apply_counters_state,
    [WIRE_COUNTED] = apply_counted,
    [WIRE_TRACE_STATE] = apply_trace_state,
};

static void apply_header(struct process *process, const struct header_record *header)
{
    process->sequence = header->sequence;
    process->rank = header->rank;
    process->size = header->size;
    process->uses_mpi = header->flags & WIRE_USES_MPI;
    process->is_thread_multiple = header->flags & WIRE_THREAD_MULTIPLE;
    process->has_bystanders = header->flags & WIRE_BYSTANDERS;
    process->is_parked = header->flags & WIRE_PARKED;
    process->halt = HALT_NONE;
    process->ending = header->ending;
    process->status = header->status;
    process->dropped_events = header->dropped_events;
    process->latest_ns = MAX(process->latest_ns, process->start_ns + (int64_t)header->elapsed_ns);
    /* Over the whole life so far, so that the error in any total stays that of one reading. */
    if (header->ticks)
        process->seconds_per_tick = (double)header->elapsed_ns / 1e9 / (double)header->ticks;
}

static void apply_records(struct applier *applier, const struct message *message)
{
    for (uint32_t i = 0; i < message->decoded_count; i++)
        appliers[message->decoded[i].type](applier, &message->decoded[i]);
    struct wire_reader rest = message_rest(message);
    for (struct record record; message_next(&rest, &record, NULL);)
        appliers[record.type](applier, &record);
}

/* The changes of nodes come first in order of key. */
static void finish_changes(struct applier *applier)
{
    node_gains_flush(&applier->gains, applier->thread_index, applier->node_changes);
    node_gains_clear(&applier->gains);
    flush_notes(applier, applier->changes ? applier->changes : applier->node_changes);
    if (!applier->changes)
        return;
    changes_combine(applier->changes);
    g_array_append_vals(applier->node_changes, applier->changes->data, applier->changes->len);
    g_array_unref(applier->changes);
}

void message_apply(const struct message *message, struct job *job, uint32_t process_index,
                   GArray *names, GArray *changes)
{
    struct applier applier;
    memset(&applier, 0, offsetof(struct applier, gains.first));
    applier.job = job;
    applier.definitions = job->definitions;
    applier.process = job_edit_process(job, process_index);
    applier.names = names;
    applier.node_changes = changes;
    if (message->header.flags & WIRE_FULL)
        g_array_set_size(names, 0);
    apply_header(applier.process, &message->header);
    apply_records(&applier, message);
    finish_changes(&applier);
}
