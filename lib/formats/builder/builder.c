/* The builder's life, its limits, and what a job's threads share. */
#include "lib/base/hash.h"
#include "lib/formats/builder/state.h"
#include "lib/formats/doubling.h"

static void free_rank(void *data)
{
    struct builder_rank *rank = data;
    g_hash_table_unref(rank->keys);
    g_hash_table_unref(rank->counters);
    g_free(rank);
}

static void free_thread(void *data)
{
    struct builder_thread *thread = data;
    g_clear_pointer(&thread->nodes, g_hash_table_unref);
    g_ptr_array_unref(thread->columns);
    g_array_unref(thread->spot_times);
    g_free(thread);
}

static guint thread_hash(const void *key)
{
    const struct builder_thread *thread = key;
    return hash_pair((uint64_t)thread->rank_number, thread->number);
}

static gboolean thread_equal(const void *left, const void *right)
{
    const struct builder_thread *a = left, *b = right;
    return a->rank_number == b->rank_number && a->number == b->number;
}

struct builder *builder_create(const char *file, const struct import_options *options)
{
    struct builder *builder = g_new(struct builder, 1);
    *builder = (struct builder){
        .file = g_strdup(file),
        .options = options,
        .job = job_create(),
        .depths = g_new0(uint32_t, 1),
        .depth_count = 1,
        .metrics = g_ptr_array_new(),
        .numbers = g_hash_table_new(NULL, NULL),
        .ranks = g_hash_table_new_full(NULL, NULL, NULL, free_rank),
        .known_threads = g_hash_table_new(thread_hash, thread_equal),
        .threads = g_ptr_array_new_with_free_func(free_thread),
        .sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .metadata = g_array_new(FALSE, FALSE, sizeof(struct metadatum)),
    };
    g_ptr_array_add(builder->metrics, NULL);
    return builder;
}

void builder_destroy(struct builder *builder)
{
    if (!builder)
        return;
    job_destroy(builder->job);
    g_free(builder->depths);
    g_ptr_array_unref(builder->metrics);
    g_hash_table_unref(builder->numbers);
    g_hash_table_unref(builder->ranks);
    g_hash_table_unref(builder->known_threads);
    g_ptr_array_unref(builder->threads);
    g_hash_table_unref(builder->sites);
    g_array_unref(builder->metadata);
    g_free(builder->fault);
    g_free(builder->file);
    g_free(builder);
}

const char *builder_fault(const struct builder *builder)
{
    return builder->fault;
}

bool builder_fail(struct builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!builder->fault)
        builder->fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

bool builder_has_room(struct builder *builder, uint64_t more_values)
{
    if (builder->nodes * builder->metrics->len + more_values > BUILDER_VALUES_MAX)
        builder_fail(builder, "more than %d values", BUILDER_VALUES_MAX);
    return !builder->fault;
}

bool builder_takes_name(struct builder *builder, const char *name)
{
    if (strnlen(name, BUILDER_NAME_MAX + 1) > BUILDER_NAME_MAX)
        builder_fail(builder, "a name of more than %d bytes", BUILDER_NAME_MAX);
    return !builder->fault;
}

bool builder_takes_count(struct builder *builder, double count)
{
    if (!(count >= 0 && count < 0x1p62))
        builder_fail(builder, "%g cannot be a count", count);
    return !builder->fault;
}

void builder_state_unit(struct builder *builder, double unit_s)
{
    if (!(unit_s >= 1e-18 && unit_s <= 1e9))
        builder_fail(builder, "%g s cannot be a unit of time", unit_s);
    builder->unit_s = unit_s;
    builder->unit_is_assumed = false;
}

void builder_assume_unit(struct builder *builder, double unit_s)
{
    builder_state_unit(builder, unit_s);
    builder->unit_is_assumed = true;
}

/* After a fault it returns BUILDER_TIME, to which nothing is added any more. */
uint32_t builder_metric(struct builder *builder, const char *name)
{
    if (!builder_takes_name(builder, name))
        return BUILDER_TIME;
    void *metric = (void *)definitions_metric(builder->job->definitions, name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(builder->numbers, metric));
    if (number)
        return number;
    if (builder->metrics->len > BUILDER_METRICS_MAX)
        builder_fail(builder, "more than %d metrics", BUILDER_METRICS_MAX);
    if (!builder_has_room(builder, builder->nodes))
        return BUILDER_TIME;
    g_hash_table_insert(builder->numbers, metric, GUINT_TO_POINTER(builder->metrics->len));
    g_ptr_array_add(builder->metrics, metric);
    return builder->metrics->len - 1;
}

const struct region *builder_region(struct builder *builder, enum wire_kind kind, const char *name)
{
    if (!builder_takes_name(builder, name) || strcmp(name, WIRE_ROOT_NAME) == 0)
        return builder->job->lists.regions->pdata[0];
    bool is_region = kind > WIRE_ROOT && kind < WIRE_KIND_COUNT;
    return definitions_region(builder->job->definitions, is_region ? kind : WIRE_REGION, name);
}

const struct path *builder_path(struct builder *builder, const struct path *parent,
                                const struct region *region)
{
    struct job *job = builder->job;
    parent = parent ? parent : job->lists.paths->pdata[0];
    if (builder->fault || (region->id == 0 && parent->id == 0))
        return parent;
    if (region->id == 0)
        region = definitions_region(job->definitions, WIRE_REGION, region->name);
    const struct path *path = definitions_path(job->definitions, parent, region, NULL);
    if (path->id < builder->depth_count)
        return path;
    const uint32_t depth = builder->depths[parent->id] + 1;
    builder->depths = with_room(builder->depths, builder->depth_count, sizeof depth);
    builder->depths[builder->depth_count++] = depth;
    if (depth > BUILDER_DEPTH_MAX)
        builder_fail(builder, "a call path of more than %d regions", BUILDER_DEPTH_MAX);
    if (path->id > BUILDER_PATHS_MAX)
        builder_fail(builder, "more than %d call paths", BUILDER_PATHS_MAX);
    return path;
}

void builder_expect_paths(struct builder *builder, uint32_t count)
{
    builder->expected_paths = MIN(count, BUILDER_PATHS_MAX);
}

void builder_origin(struct builder *builder, const struct region *region, const char *file,
                    uint32_t line)
{
    const struct origin origin = {.region = region, .file = file, .line = line};
    if (file && *file && region->id && builder_takes_name(builder, file))
        definitions_origin(builder->job->definitions, &origin);
}

void builder_sum_of_ranks(struct builder *builder, int64_t ranks)
{
    if (ranks < 1 || ranks > INT32_MAX)
        builder_fail(builder, "%" G_GINT64_FORMAT " cannot be a number of ranks", ranks);
    builder->summed_ranks = ranks;
}

void builder_missing_calls_are_zero(struct builder *builder)
{
    builder->missing_calls_are_zero = true;
}
