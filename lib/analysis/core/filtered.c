#include "lib/analysis/core/filtered.h"

#include "lib/analysis/core/result.h"

struct filtered {
    const struct scope *scope;
    GHashTable *by_region; /* struct loss */
    bool has_losses;
};

struct loss {
    int64_t since_ns;
    uint64_t calls;
    bool is_uncounted;
};

static const struct filtered_name *name_at(const struct process *process, guint index)
{
    return &g_array_index(process->filtered, struct filtered_name, index);
}

static void add_name(struct filtered *filtered, const struct filtered_name *name)
{
    struct loss *loss = g_hash_table_lookup(filtered->by_region, name->region);
    if (!loss) {
        loss = g_new(struct loss, 1);
        *loss = (struct loss){.since_ns = name->since_ns};
        g_hash_table_insert(filtered->by_region, (void *)name->region, loss);
        filtered->has_losses = true;
    }
    loss->since_ns = MIN(loss->since_ns, name->since_ns);
    loss->calls += name->calls;
    loss->is_uncounted |= name->calls == 0;
}

struct filtered *filtered_create(const struct scope *scope, guint first, guint end)
{
    struct filtered *filtered = g_new(struct filtered, 1);
    *filtered = (struct filtered){.scope = scope,
                                  .by_region = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (guint i = first; i < end; i++) {
        const struct process *process = scope_member(scope, i)->process;
        for (guint k = 0; k < process->filtered->len; k++)
            if (!name_at(process, k)->is_past)
                add_name(filtered, name_at(process, k));
    }
    return filtered;
}

void filtered_destroy(struct filtered *filtered)
{
    g_hash_table_unref(filtered->by_region);
    g_free(filtered);
}

struct filtered_loss filtered_loss(const struct filtered *filtered, const struct region *region,
                                   bool is_whole_name)
{
    const struct loss *loss =
        filtered->has_losses ? g_hash_table_lookup(filtered->by_region, region) : NULL;
    return (struct filtered_loss){
        loss ? scope_instant_s(filtered->scope, loss->since_ns) : NAN,
        loss && is_whole_name && !loss->is_uncounted ? (double)loss->calls : NAN,
    };
}

void filtered_put(const struct filtered *filtered, const struct region *region, bool is_whole_name,
                  json_t *object)
{
    const struct filtered_loss loss = filtered_loss(filtered, region, is_whole_name);
    put_real(object, "filtered_since_s", loss.since_s);
    put_amount(object, "unrecorded_calls", loss.calls);
}

static int compare_losses(const void *left, const void *right, void *by_region)
{
    const struct region *a = *(const struct region *const *)left,
                        *b = *(const struct region *const *)right;
    const struct loss *of_a = g_hash_table_lookup(by_region, a),
                      *of_b = g_hash_table_lookup(by_region, b);
    int order =
        of_a->calls != of_b->calls ? COMPARE(of_b->calls, of_a->calls) : strcmp(a->name, b->name);
    return order ? order : COMPARE(a->kind, b->kind);
}

GPtrArray *filtered_regions(const struct filtered *filtered)
{
    GPtrArray *regions = g_ptr_array_new();
    GHashTableIter at;
    g_hash_table_iter_init(&at, filtered->by_region);
    for (void *region; g_hash_table_iter_next(&at, &region, NULL);)
        g_ptr_array_add(regions, region);
    g_ptr_array_sort_with_data(regions, compare_losses, filtered->by_region);
    return regions;
}

static bool had_recording_off(const struct scope *scope, const struct process *process)
{
    int64_t start_ns = scope->window ? job_latest_ns(scope->job) - scope->covered_ns : 0;
    for (guint i = process->filter_terms->len; i-- > 0;) {
        const struct filter_term *term =
            &g_array_index(process->filter_terms, struct filter_term, i);
        /* Nothing tells when it came on again after it last went off. */
        if (term->is_off || term->last_off_ns || term->first_on_ns > start_ns)
            return true;
        if (term->applied_ns <= start_ns)
            break;
    }
    return false;
}

bool filtered_hides_mpi(const struct scope *scope, const struct process *process)
{
    for (guint i = 0; i < process->filtered->len; i++)
        if (name_at(process, i)->region->kind == WIRE_MPI && !name_at(process, i)->is_past)
            return true;
    return process->uses_mpi && had_recording_off(scope, process);
}
