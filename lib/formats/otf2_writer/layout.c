#include "lib/formats/otf2_writer/layout.h"

#include "lib/base/compare.h"

/* Each takes two files, even if it was not traced. */
#define RANKS_MAX (1U << 20)
#define THREAD_SHIFT 32 /* in a location's number, as Score-P has it */

static bool is_rank(const struct trace_process *process)
{
    return process->uses_mpi && process->rank >= 0;
}

static struct launch *launch_of(const struct out_system *system,
                                const struct trace_process *process)
{
    for (guint i = system->launches->len; is_rank(process) && i-- > 0;) {
        struct launch *launch = system->launches->pdata[i];
        if (strcmp(launch->step, process->step) == 0)
            return launch;
    }
    return NULL;
}

static void find_launches(struct out_system *system, const struct trace *trace)
{
    for (guint i = 0; i < trace->processes->len; i++) {
        const struct trace_process *process = TRACE_PROCESS(trace, i);
        if (!is_rank(process))
            continue;
        struct launch *launch = launch_of(system, process);
        if (!launch) {
            launch = g_new0(struct launch, 1);
            launch->step = process->step;
            g_ptr_array_add(system->launches, launch);
        }
        launch->size = MAX(launch->size, (uint32_t)process->rank + 1);
        launch->size = MAX(launch->size, (uint32_t)MAX(process->size, 0));
    }
}

static bool add_ranks(struct out_system *system, struct error *err)
{
    for (guint i = 0; i < system->launches->len; i++) {
        struct launch *launch = system->launches->pdata[i];
        if (launch->size > RANKS_MAX - system->ranks)
            return error_set(err, ERROR_LIMIT, "the job has more than %u ranks", RANKS_MAX);
        launch->first = system->ranks;
        system->ranks += launch->size;
        for (int32_t rank = 0; rank < (int32_t)launch->size; rank++) {
            struct process_group group = {.process = TRACE_NONE, .launch = launch, .rank = rank};
            g_array_append_val(system->groups, group);
        }
    }
    return true;
}

/* A forked worker has its parent's rank, so it gets the seat only if nobody else claims it. */
static void seat_ranks(struct out_system *system, const struct trace *trace, bool forked)
{
    for (guint i = 0; i < trace->processes->len; i++) {
        const struct trace_process *process = TRACE_PROCESS(trace, i);
        if (!is_rank(process) || (process->parent != TRACE_NONE) != forked)
            continue;
        uint32_t seat = launch_of(system, process)->first + (uint32_t)process->rank;
        if (PROCESS_GROUP(system, seat)->process == TRACE_NONE) {
            PROCESS_GROUP(system, seat)->process = i;
            system->group_of_process[i] = seat;
        }
    }
}

/* Parents come first, since a definition can only name an earlier one. */
static void seat_with_ancestors(struct out_system *system, const struct trace *trace,
                                uint32_t index)
{
    g_autoptr(GArray) line = g_array_new(false, false, sizeof(uint32_t));
    for (; index != TRACE_NONE && system->group_of_process[index] == TRACE_NONE;
         index = TRACE_PROCESS(trace, index)->parent) {
        system->group_of_process[index] = 0; /* ends a cycle */
        g_array_append_val(line, index);
    }
    for (guint i = line->len; i-- > 0;) {
        struct process_group group = {.process = g_array_index(line, uint32_t, i)};
        const struct trace_process *process = TRACE_PROCESS(trace, group.process);
        group.launch = launch_of(system, process);
        group.rank = process->rank;
        system->group_of_process[group.process] = system->groups->len;
        g_array_append_val(system->groups, group);
    }
}

static void add_location(struct out_system *system, uint32_t group_index, uint32_t index,
                         bool is_for_values)
{
    struct process_group *group = PROCESS_GROUP(system, group_index);
    const struct out_location location = {
        .ref = (uint64_t)group->locations++ << THREAD_SHIFT | group_index,
        .index = index,
        .group = group_index,
        .launch = group->launch,
        .rank = group->rank,
        .is_for_values = is_for_values,
    };
    group->threads += !is_for_values;
    g_array_append_val(system->locations, location);
}

static void add_locations(struct out_system *system, const struct trace *trace, bool for_values)
{
    for (guint i = 0; i < trace->locations->len; i++) {
        const struct trace_location *location = TRACE_LOCATION(trace, i);
        if (location->is_for_values == for_values)
            add_location(system, system->group_of_process[location->process], i, for_values);
    }
}

static int compare_locations(const void *one, const void *other)
{
    const struct out_location *a = one;
    const struct out_location *b = other;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return COMPARE(a->ref, b->ref);
}

static void place_all(struct out_system *system, const struct trace *trace)
{
    for (guint i = 0; i < trace->processes->len; i++)
        system->group_of_process[i] = TRACE_NONE;
    seat_ranks(system, trace, false);
    seat_ranks(system, trace, true);
    for (guint i = 0; i < trace->processes->len; i++)
        seat_with_ancestors(system, trace, i);
    add_locations(system, trace, false);
    for (guint i = 0; i < system->groups->len; i++)
        if (PROCESS_GROUP(system, i)->threads == 0)
            add_location(system, i, TRACE_NONE, false);
    add_locations(system, trace, true);
    g_array_sort(system->locations, compare_locations);
}

struct out_system *out_system_create(const struct trace *trace, struct error *err)
{
    struct out_system *system = g_new0(struct out_system, 1);
    system->launches = g_ptr_array_new_with_free_func(g_free);
    system->groups = g_array_new(false, false, sizeof(struct process_group));
    system->group_of_process = g_new(uint32_t, trace->processes->len);
    system->locations = g_array_new(false, false, sizeof(struct out_location));
    find_launches(system, trace);
    if (!add_ranks(system, err)) {
        out_system_destroy(system);
        return NULL;
    }
    place_all(system, trace);
    return system;
}

void out_system_destroy(struct out_system *system)
{
    g_ptr_array_unref(system->launches);
    g_array_unref(system->groups);
    g_free(system->group_of_process);
    g_array_unref(system->locations);
    g_free(system);
}

GArray *out_system_locations(const struct out_system *system)
{
    return system->locations;
}

GPtrArray *out_system_launches(const struct out_system *system)
{
    return system->launches;
}

bool out_system_lacks_ranks(const struct out_system *system)
{
    for (uint32_t i = 0; i < system->ranks; i++)
        if (PROCESS_GROUP(system, i)->process == TRACE_NONE)
            return true;
    return false;
}

bool out_system_has_threads(const struct out_system *system)
{
    for (guint i = 0; i < system->groups->len; i++)
        if (PROCESS_GROUP(system, i)->threads > 1)
            return true;
    return false;
}
