#include "lib/model/process.h"

#include "lib/base/compare.h"
#include "lib/model/history.h"

#define NEW_ARRAY(type) g_array_new(FALSE, TRUE, sizeof(type))

static void thread_destroy(void *data)
{
    struct thread *thread = data;
    g_array_unref(thread->nodes);
    g_array_unref(thread->values);
    g_array_unref(thread->pairs);
    g_array_unref(thread->spots);
    g_array_unref(thread->stack);
    g_array_unref(thread->waits);
    g_free(thread);
}

static void *thread_copy(const void *original, void *unused G_GNUC_UNUSED)
{
    struct thread *thread = g_memdup2(original, sizeof *thread);
    thread->nodes = g_array_copy(thread->nodes);
    thread->values = g_array_copy(thread->values);
    thread->pairs = g_array_copy(thread->pairs);
    thread->spots = g_array_copy(thread->spots);
    thread->stack = g_array_copy(thread->stack);
    thread->waits = g_array_copy(thread->waits);
    return thread;
}

struct process *process_create(uint64_t id)
{
    struct process *process = g_new(struct process, 1);
    *process = (struct process){
        .id = id,
        .host = "",
        .command = "",
        .step = "",
        .clock = "",
        .rank = NO_RANK,
        .threads = g_ptr_array_new_with_free_func(thread_destroy),
        .counters = NEW_ARRAY(struct counter),
        .metadata = NEW_ARRAY(struct metadatum),
        .warnings = NEW_ARRAY(struct warning),
        .slices = NEW_ARRAY(struct slice),
        .first_filter = NO_INDEX,
        .filter_terms = NEW_ARRAY(struct filter_term),
        .hits = NEW_ARRAY(struct rule_hits),
        .filtered = NEW_ARRAY(struct filtered_name),
        .lines = NEW_ARRAY(struct line_total),
    };
    g_atomic_ref_count_init(&process->references);
    return process;
}

struct process *process_ref(struct process *process)
{
    g_atomic_ref_count_inc(&process->references);
    return process;
}

void process_unref(struct process *process)
{
    if (!g_atomic_ref_count_dec(&process->references))
        return;
    for (guint i = 0; i < process->slices->len; i++)
        g_bytes_unref(history_at(process, i)->changes);
    g_ptr_array_unref(process->threads);
    g_array_unref(process->counters);
    g_array_unref(process->metadata);
    g_array_unref(process->warnings);
    g_array_unref(process->slices);
    g_array_unref(process->filter_terms);
    g_array_unref(process->hits);
    g_array_unref(process->filtered);
    g_array_unref(process->lines);
    g_free(process);
}

bool process_is_shared(struct process *process)
{
    return !g_atomic_ref_count_compare(&process->references, 1);
}

struct process *process_copy(const struct process *process)
{
    struct process *copy = g_new0(struct process, 1);
    memcpy(copy, process, offsetof(struct process, references));
    g_atomic_ref_count_init(&copy->references);
    copy->threads = g_ptr_array_copy(process->threads, thread_copy, NULL);
    copy->counters = g_array_copy(process->counters);
    copy->metadata = g_array_copy(process->metadata);
    copy->warnings = g_array_copy(process->warnings);
    copy->filter_terms = g_array_copy(process->filter_terms);
    copy->hits = g_array_copy(process->hits);
    copy->filtered = g_array_copy(process->filtered);
    copy->lines = g_array_copy(process->lines);
    copy->slices = g_array_copy(process->slices);
    for (guint i = 0; i < copy->slices->len; i++)
        g_bytes_ref(g_array_index(copy->slices, struct slice, i).changes);
    return copy;
}

struct thread *process_add_thread(struct process *process)
{
    struct thread *thread = g_new(struct thread, 1);
    *thread = (struct thread){
        .name = "",
        .nodes = NEW_ARRAY(struct node),
        .values = NEW_ARRAY(struct value),
        .pairs = NEW_ARRAY(struct pair),
        .spots = NEW_ARRAY(struct spot),
        .stack = NEW_ARRAY(uint32_t),
        .waits = NEW_ARRAY(struct wait),
    };
    g_ptr_array_add(process->threads, thread);
    return thread;
}

struct counter *process_counter(struct process *process, const struct metric *metric,
                                enum wire_counter_kind kind)
{
    GArray *counters = process->counters;
    for (guint i = 0; i < counters->len; i++) {
        struct counter *counter = &g_array_index(counters, struct counter, i);
        if (counter->metric == metric && counter->kind == kind)
            return counter;
    }
    const struct counter added = {.metric = metric, .kind = kind};
    g_array_append_val(counters, added);
    return &g_array_index(counters, struct counter, counters->len - 1);
}

struct value *thread_value(struct thread *thread, uint32_t node, const struct metric *metric)
{
    uint32_t *first = &thread_node(thread, node)->first_value;
    for (uint32_t index = *first; index != NO_INDEX;) {
        struct value *value = &g_array_index(thread->values, struct value, index);
        if (value->metric == metric)
            return value;
        index = value->next;
    }
    const struct value added = {.metric = metric, .next = *first};
    *first = thread->values->len;
    g_array_append_val(thread->values, added);
    return &g_array_index(thread->values, struct value, *first);
}

static int compare_keys(const uint32_t *a, const uint32_t *b, size_t words)
{
    while (words > 1 && *a == *b)
        a++, b++, words--;
    return COMPARE(*a, *b);
}

/* Finds or adds one in an array that is sorted by its elements' first 32-bit words. */
static void *sorted_element(GArray *array, const uint32_t *key, size_t words)
{
    const size_t size = g_array_get_element_size(array);
    guint low = 0, high = array->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_keys((const uint32_t *)(array->data + middle * size), key, words) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == array->len || memcmp(array->data + low * size, key, words * sizeof *key) != 0) {
        g_autofree uint32_t *added = g_malloc0(size);
        memcpy(added, key, words * sizeof *key);
        g_array_insert_vals(array, low, added, 1);
    }
    return array->data + low * size;
}

struct pair *thread_pair(struct thread *thread, int32_t peer)
{
    return sorted_element(thread->pairs, &(uint32_t){(uint32_t)peer}, 1);
}

struct rule_hits *process_hits(struct process *process, uint32_t rule)
{
    return sorted_element(process->hits, &rule, 1);
}

struct filtered_name *process_filtered(struct process *process, uint32_t index)
{
    return sorted_element(process->filtered, &index, 1);
}

struct line_total *process_line(struct process *process, uint32_t listing, uint32_t line)
{
    return sorted_element(process->lines, (const uint32_t[]){listing, line}, 2);
}

struct filter_term *process_filter_term(const struct process *process)
{
    GArray *terms = process->filter_terms;
    return terms->len ? &g_array_index(terms, struct filter_term, terms->len - 1) : NULL;
}

uint32_t thread_add_node(struct thread *thread, uint32_t parent, const struct path *path)
{
    const struct node node = {
        .path = path, .parent = parent, .first_value = NO_INDEX, .min_ticks = UINT64_MAX};
    g_array_append_val(thread->nodes, node);
    return thread->nodes->len - 1;
}

const struct counter *process_system_counter(const struct process *process, const char *name)
{
    for (guint i = 0; i < process->counters->len; i++) {
        const struct counter *counter = &g_array_index(process->counters, struct counter, i);
        if (counter->kind < WIRE_SAMPLED && strcmp(counter->metric->name, name) == 0)
            return counter;
    }
    return NULL;
}

static bool is_library_call(const struct node *node)
{
    return node->path->region->kind == WIRE_LIBRARY;
}

static bool thread_has_events(const struct thread *thread)
{
    for (guint i = 0; i < thread->nodes->len; i++) {
        const struct node *node = &g_array_index(thread->nodes, struct node, i);
        if (i == 0 ? node->first_value != NO_INDEX || node->flags : !is_library_call(node))
            return true;
    }
    return false;
}

bool process_has_events(const struct process *process)
{
    if (process->uses_mpi || process->metadata->len || process->dropped_events ||
        process->lines->len)
        return true;
    for (guint i = 0; i < process->threads->len; i++)
        if (thread_has_events(process->threads->pdata[i]))
            return true;
    for (guint i = 0; i < process->counters->len; i++)
        if (g_array_index(process->counters, struct counter, i).kind == WIRE_SAMPLED)
            return true;
    for (guint i = 0; i < process->filtered->len; i++)
        if (g_array_index(process->filtered, struct filtered_name, i).region->kind != WIRE_LIBRARY)
            return true;
    return false;
}
