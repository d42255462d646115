/* Location groups as processes, with their ranks, and locations as their threads. */
#include <inttypes.h>

#include "lib/base/compare.h"
#include "lib/formats/otf2_conventions.h"
#include "lib/formats/otf2_reader/archive.h"

/* A location group that is a process, or a location, while they are put in order. */
struct candidate {
    const struct record *record;
    struct trace_process process;
    uint32_t owner;      /* of a location: its process */
    bool is_guest;       /* of a location: it is an accelerator's, or another group's */
    uint32_t step_order; /* by the launch's first location group */
};

static int32_t number_of(struct archive *archive, enum record_type type, uint64_t owner,
                         const char *name, int32_t otherwise)
{
    const struct record *property = defined_property(archive, type, owner, name);
    return property ? (int32_t)property->property.value : otherwise;
}

static const char *text_of(struct archive *archive, uint64_t owner, const char *name)
{
    const struct record *property = defined_property(archive, PROPERTY_OF_PROCESS, owner, name);
    const char *text = property ? defined_text(archive, property->property.value) : NULL;
    return text ? text : trace_text(&archive->trace, "", 0);
}

static uint32_t process_index(const struct archive *archive, uint64_t group)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(archive->processes, id_key(group))) - 1;
}

static const struct record *location_at(const struct archive *archive, const struct record *ranks,
                                        uint64_t index)
{
    return ranks && index < RECORD_TAIL_WORDS(ranks, group)
               ? defined(archive, DEF_LOCATION, RECORD_TAIL(ranks, group)[index])
               : NULL;
}

int32_t layout_world_rank(struct archive *archive, const struct record *ranks, uint64_t index)
{
    const struct record *location = location_at(archive, ranks, index);
    if (!location)
        return WIRE_NONE;
    uint32_t process = process_index(archive, location->location.process);
    return process != TRACE_NONE ? TRACE_PROCESS(&archive->trace, process)->rank
                                 : number_of(archive, PROPERTY_OF_PROCESS,
                                             location->location.process, PROPERTY_RANK, WIRE_NONE);
}

/* The ids of the location groups that have a thread of their own. */
static GHashTable *groups_with_threads(const struct archive *archive, const GPtrArray *locations)
{
    GHashTable *ids = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < locations->len; i++) {
        const struct record *location = locations->pdata[i];
        const struct record *group = defined(archive, DEF_PROCESS, location->location.process);
        if (group && group->process.type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR &&
            location->location.type <= OTF2_LOCATION_TYPE_CPU_THREAD)
            g_hash_table_add(ids, id_key(group->id));
    }
    return ids;
}

static struct trace_process describe(struct archive *archive, const struct record *group)
{
    const char *host = defined_name(archive, DEF_NODE, group->process.node);
    return (struct trace_process){
        .host = host ? host : "",
        .step = text_of(archive, group->id, PROPERTY_STEP),
        .command = text_of(archive, group->id, PROPERTY_COMMAND),
        .pid = number_of(archive, PROPERTY_OF_PROCESS, group->id, PROPERTY_PID, 0),
        .rank = number_of(archive, PROPERTY_OF_PROCESS, group->id, PROPERTY_RANK, WIRE_NONE),
        .size = number_of(archive, PROPERTY_OF_PROCESS, group->id, PROPERTY_SIZE, 0),
        .uses_mpi = number_of(archive, PROPERTY_OF_PROCESS, group->id, PROPERTY_USES_MPI, 0),
    };
}

/* With no process at all, such as in a trace of one accelerator, every group counts as one. */
static GArray *find_processes(struct archive *archive, const GPtrArray *locations)
{
    g_autoptr(GHashTable) threaded = groups_with_threads(archive, locations);
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) groups = defined_all(archive, DEF_PROCESS);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    bool takes_all = archive->is_own || g_hash_table_size(threaded) == 0;
    for (guint i = 0; i < groups->len; i++) {
        const struct record *group = groups->pdata[i];
        if (defined_property(archive, PROPERTY_OF_PROCESS, group->id, PROPERTY_UNTRACED) ||
            (!takes_all && !g_hash_table_contains(threaded, id_key(group->id))))
            continue;
        struct candidate candidate = {.record = group, .process = describe(archive, group)};
        void *step = (void *)candidate.process.step;
        if (!g_hash_table_contains(steps, step))
            g_hash_table_insert(steps, step, id_key(i));
        candidate.step_order = GPOINTER_TO_UINT(g_hash_table_lookup(steps, step));
        g_array_append_val(found, candidate);
    }
    return found;
}

static void index_processes(struct archive *archive, const GArray *found)
{
    for (guint i = 0; i < found->len; i++)
        g_hash_table_insert(archive->processes,
                            id_key(g_array_index(found, struct candidate, i).record->id),
                            id_key(i + 1));
}

/* Several processes that no paradigm ranks are numbered in their order. */
static void assign_ranks(struct archive *archive, GArray *found)
{
    const struct record *mpi = defined(archive, DEF_RANKS, OTF2_PARADIGM_MPI);
    const struct record *ranks = mpi ? mpi : defined(archive, DEF_RANKS, OTF2_PARADIGM_SHMEM);
    size_t size = ranks ? RECORD_TAIL_WORDS(ranks, group) : 0;
    for (size_t rank = size; rank-- > 0;) {
        const struct record *location = location_at(archive, ranks, rank);
        uint32_t index = location ? process_index(archive, location->location.process) : TRACE_NONE;
        if (index == TRACE_NONE)
            continue;
        struct trace_process *process = &g_array_index(found, struct candidate, index).process;
        process->rank = (int32_t)rank;
        process->size = (int32_t)size;
        process->uses_mpi = mpi != NULL;
    }
    for (guint i = 0; size == 0 && found->len > 1 && i < found->len; i++) {
        g_array_index(found, struct candidate, i).process.rank = (int32_t)i;
        g_array_index(found, struct candidate, i).process.size = (int32_t)found->len;
    }
}

/* Sorting is stable, so ids decide the rest. */
static int compare_processes(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return a->step_order != b->step_order
               ? COMPARE(a->step_order, b->step_order)
               : COMPARE((uint32_t)a->process.rank, (uint32_t)b->process.rank);
}

static void add_processes(struct archive *archive, GArray *found)
{
    index_processes(archive, found);
    if (!archive->is_own)
        assign_ranks(archive, found);
    g_array_sort(found, compare_processes);
    index_processes(archive, found);
    for (guint i = 0; i < found->len; i++) {
        struct candidate *candidate = &g_array_index(found, struct candidate, i);
        uint32_t parent = process_index(archive, candidate->record->process.creator);
        candidate->process.parent = parent == i ? TRACE_NONE : parent;
        g_array_append_val(archive->trace.processes, candidate->process);
    }
}

/* A group of accelerators or sensors goes with its creator, else the first process of its host. */
static uint32_t owner_of(struct archive *archive, const struct record *group)
{
    uint32_t own = process_index(archive, group->id);
    uint32_t creator = process_index(archive, group->process.creator);
    if (own != TRACE_NONE || creator != TRACE_NONE)
        return own != TRACE_NONE ? own : creator;
    const char *host = defined_name(archive, DEF_NODE, group->process.node);
    for (guint i = 0; i < archive->trace.processes->len; i++)
        if (TRACE_PROCESS(&archive->trace, i)->host == host)
            return i;
    return 0;
}

static int compare_locations(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a->is_guest, b->is_guest);
}

static void add_location(struct archive *archive, const struct candidate *candidate)
{
    const struct record *record = candidate->record;
    const char *name = defined_text(archive, record->location.name);
    const struct trace_location location = {
        .process = candidate->owner,
        .name = name ? name : "",
        .tid = number_of(archive, PROPERTY_OF_LOCATION, record->id, PROPERTY_TID, 0),
        .is_for_values = record->location.type == OTF2_LOCATION_TYPE_METRIC,
    };
    uint64_t promised = record->location.events;
    const struct event_file file = {
        .location = record->id,
        .promised_events = promised == OTF2_UNDEFINED_UINT64 ? 0 : promised,
    };
    g_array_append_val(archive->trace.locations, location);
    g_array_append_val(archive->event_files, file);
}

bool layout_build(struct archive *archive, struct error *err)
{
    g_autoptr(GPtrArray) locations = defined_all(archive, DEF_LOCATION);
    g_autoptr(GArray) found = find_processes(archive, locations);
    add_processes(archive, found);
    g_array_set_size(found, 0);
    for (guint i = 0; i < locations->len; i++) {
        const struct record *record = locations->pdata[i];
        const struct record *group = defined(archive, DEF_PROCESS, record->location.process);
        if (defined_property(archive, PROPERTY_OF_LOCATION, record->id, PROPERTY_UNTRACED))
            continue;
        if (!group || archive->trace.processes->len == 0) {
            g_autofree char *path = g_strconcat(archive->stem, ".def", NULL);
            return files_damaged(err, path, "location %" PRIu64 " has no process", record->id);
        }
        const struct candidate candidate = {
            .record = record,
            .owner = owner_of(archive, group),
            .is_guest = record->location.type > OTF2_LOCATION_TYPE_CPU_THREAD,
        };
        g_array_append_val(found, candidate);
    }
    g_array_sort(found, compare_locations);
    for (guint i = 0; i < found->len; i++)
        add_location(archive, &g_array_index(found, struct candidate, i));
    return true;
}
