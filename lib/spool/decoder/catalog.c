#include "lib/spool/decoder/catalog.h"

#include "lib/base/hash.h"
#include "lib/model/rank_set.h"

/* A few bytes of text can name any number of ranks. */
#define MEMBERS_MAX (1u << 22)
#define ALL_MEMBERS_MAX (1u << 26)

#define KEY_PARTS 5

/* Equal texts of a trace are one pointer, so any definition is told by a few numbers. */
struct entry {
    uint64_t key[KEY_PARTS];
    uint32_t index;
};

struct trace_catalog {
    struct trace *trace;
    GHashTable *regions; /* struct entry, as are the next two */
    GHashTable *metrics;
    GHashTable *comms;
    GHashTable *groups; /* a text to its GArray of ranks */
    size_t members;
    struct spooled_name unknown;
};

static guint hash_entry(const void *data)
{
    const struct entry *entry = data;
    uint64_t hash = 0;
    for (int i = 0; i < KEY_PARTS; i++)
        hash = hash_mix(hash, entry->key[i]);
    return hash_finish(hash);
}

static gboolean is_same_entry(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t[KEY_PARTS])) == 0;
}

static GHashTable *entries_create(void)
{
    return g_hash_table_new_full(hash_entry, is_same_entry, g_free, NULL);
}

/* The index of the definition that is `like` it, for which `item` is appended if there is none. */
static uint32_t intern(GHashTable *entries, struct entry like, GArray *list, const void *item)
{
    const struct entry *known = g_hash_table_lookup(entries, &like);
    if (known)
        return known->index;
    like.index = list->len;
    g_array_append_vals(list, item, 1);
    g_hash_table_add(entries, g_memdup2(&like, sizeof like));
    return like.index;
}

struct trace_catalog *trace_catalog_create(struct trace *trace)
{
    static const char unknown[] = "(unknown)";
    struct trace_catalog *catalog = g_new(struct trace_catalog, 1);
    *catalog = (struct trace_catalog){
        .trace = trace,
        .regions = entries_create(),
        .metrics = entries_create(),
        .comms = entries_create(),
        .groups = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .unknown = {.text = trace_text(trace, unknown, strlen(unknown))},
    };
    return catalog;
}

void trace_catalog_destroy(struct trace_catalog *catalog)
{
    g_hash_table_unref(catalog->regions);
    g_hash_table_unref(catalog->metrics);
    g_hash_table_unref(catalog->comms);
    g_hash_table_unref(catalog->groups);
    g_free(catalog);
}

static const struct spooled_name *name_of(const struct trace_catalog *catalog,
                                          const struct spooled_process *process, uint32_t id)
{
    const struct spooled_name *name = spooled_name(process, id);
    return name ? name : &catalog->unknown;
}

uint32_t trace_catalog_region(struct trace_catalog *catalog, const struct spooled_process *process,
                              uint32_t id)
{
    const struct spooled_name *name = name_of(catalog, process, id);
    const enum wire_kind kind = name->kind < WIRE_REGION ? WIRE_REGION : name->kind;
    const struct trace_region region = {kind, name->text, name->file, name->line,
                                        name->is_parameter};
    const struct entry like = {.key = {kind, (uintptr_t)name->text, (uintptr_t)name->file,
                                       name->line, name->is_parameter}};
    return intern(catalog->regions, like, catalog->trace->regions, &region);
}

uint32_t trace_catalog_metric(struct trace_catalog *catalog, const struct spooled_process *process,
                              const struct record_value *value)
{
    const struct trace_metric metric = {
        name_of(catalog, process, value->name)->text,
        value->kind < WIRE_COUNTER_KIND_COUNT ? value->kind : WIRE_SAMPLED,
    };
    const struct entry like = {.key = {(uintptr_t)metric.name, metric.kind}};
    return intern(catalog->metrics, like, catalog->trace->metrics, &metric);
}

static GArray *expand(const GArray *ranges, size_t limit)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    size_t count = 0;
    for (guint i = 0; i < ranges->len; i++) {
        const struct rank_range *range = &g_array_index(ranges, struct rank_range, i);
        count += (size_t)((int64_t)range->last - range->first) / (size_t)range->stride + 1;
        if (range->first < 0 || count > limit)
            return NULL;
    }
    for (guint i = 0; i < ranges->len; i++) {
        const struct rank_range *range = &g_array_index(ranges, struct rank_range, i);
        for (int64_t rank = range->first; rank <= range->last; rank += range->stride)
            g_array_append_vals(ranks, &(int32_t){(int32_t)rank}, 1);
    }
    return g_steal_pointer(&ranks);
}

static GArray *group_of(struct trace_catalog *catalog, const struct spooled_name *name)
{
    if (!name)
        return NULL;
    GArray *ranks = g_hash_table_lookup(catalog->groups, name->text);
    if (ranks)
        return ranks;
    g_autoptr(GArray) ranges = *name->text ? rank_set_parse(name->text) : rank_set_create();
    ranks = ranges ? expand(ranges, MIN(MEMBERS_MAX, ALL_MEMBERS_MAX - catalog->members)) : NULL;
    if (!ranks) {
        trace_warn(catalog->trace, "the members of a communicator could not be read");
        return NULL;
    }
    catalog->members += ranks->len;
    g_hash_table_insert(catalog->groups, (void *)name->text, ranks);
    return ranks;
}

static int32_t leader_of(const GArray *group)
{
    return group->len ? g_array_index(group, int32_t, 0) : INT32_MAX;
}

static uint32_t add_comm(struct trace_catalog *catalog, const struct spooled_process *process,
                         const struct record_comm *record, bool is_window)
{
    GArray *first = group_of(catalog, spooled_name(process, record->members));
    GArray *second = group_of(catalog, spooled_name(process, record->remote_members));
    if (!first || (record->remote_members && !second))
        return TRACE_NONE;
    /* Both sides of an intercommunicator must put the same group first. */
    const bool is_swapped = second && leader_of(second) < leader_of(first);
    const struct trace_comm comm = {process->facts.step, NULL, is_swapped ? second : first,
                                    is_swapped ? first : second, is_window};
    const struct entry like = {.key = {(uintptr_t)comm.step, record->id, (uintptr_t)comm.members,
                                       (uintptr_t)comm.other_members, is_window}};
    const uint32_t known = catalog->trace->comms->len;
    const uint32_t index = intern(catalog->comms, like, catalog->trace->comms, &comm);
    if (index == known)
        g_array_ref(first);
    if (index == known && second)
        g_array_ref(second);
    /* It may be named, or named anew, after its first use. */
    const struct spooled_name *name = spooled_name(process, record->name);
    if (name)
        TRACE_COMM(catalog->trace, index)->name = name->text;
    return index;
}

uint32_t trace_catalog_comm(struct trace_catalog *catalog, struct spooled_process *process,
                            const struct record_comm *comm, bool is_window)
{
    if (!process->comms)
        process->comms = entries_create();
    struct entry like = {
        .key = {comm->id, comm->name, comm->members, comm->remote_members, is_window}};
    const struct entry *known = g_hash_table_lookup(process->comms, &like);
    if (known)
        return known->index;
    like.index = add_comm(catalog, process, comm, is_window);
    g_hash_table_add(process->comms, g_memdup2(&like, sizeof like));
    return like.index;
}
