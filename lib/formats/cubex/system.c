/* <system>: hosts, ranks and threads. The first versions of Cube 4 call them <node>, <process> and
 * <thread>. */
#include <inttypes.h>

#include "lib/base/compare.h"
#include "lib/formats/cubex/cube.h"

#define AFTER_THREADS (UINT64_C(1) << 63)

struct system {
    struct cube *cube;
    GHashTable *ranks; /* by the name of their group */
    GHashTable *hosts; /* by element of the tree; "" where it is unknown */
    int64_t latest_rank;
};

static bool is_group(const struct element *at)
{
    return element_is(at, "locationgroup") || element_is(at, "process");
}

static bool is_of_type(const struct element *at, const char *type)
{
    const char *given = element_child_text(at, "type");
    return !*given || strstr(given, type);
}

static bool parse_rank(const struct element *at, uint64_t *rank, struct error *err)
{
    const char *text = element_child_text(at, "rank");
    return anchor_parse_number(text, rank) ||
           anchor_fail(at, err, "the rank of <%s> must be a number, not \"%.40s\"", at->tag, text);
}

static void note_host(struct system *system, const struct element *at)
{
    const char *host = g_hash_table_lookup(system->hosts, at->parent);
    if (element_is(at, "node") || strcmp(element_child_text(at, "class"), "node") == 0) {
        host = element_child_text(at, "name");
        host += g_str_has_prefix(host, "node ") ? strlen("node ") : 0;
    }
    g_hash_table_insert(system->hosts, (void *)at, (void *)host);
}

static void describe_rank(struct system *system, const struct element *group,
                          struct builder_thread *thread)
{
    const char *host = g_hash_table_lookup(system->hosts, group->parent);
    if (host && *host)
        builder_set_host(thread, host);
    for (const struct element *at = group->child; at; at = at->next)
        if (element_is(at, "attr"))
            builder_metadata(system->cube->builder, thread, element_attribute(at, "key"),
                             element_attribute(at, "value"));
}

struct builder_thread *cube_thread(struct cube *cube, uint32_t index)
{
    struct location *location = &g_array_index(cube->locations, struct location, index);
    if (!location->thread) {
        location->thread = builder_thread(cube->builder, location->rank, location->number);
        builder_name_thread(location->thread, location->name);
    }
    return location->thread;
}

/* What is no thread of a process, such as a GPU's stream, counts only if it has values. */
static bool add_location(struct system *system, const struct element *at, bool is_of_process,
                         int64_t rank, struct builder_thread **first, struct error *err)
{
    GArray *locations = system->cube->locations;
    struct location location = {
        .element = at, .name = element_child_text(at, "name"), .rank = rank};
    if (locations->len == BUILDER_THREADS_MAX)
        return anchor_fail(at, err, "more than %d locations", BUILDER_THREADS_MAX);
    if (!anchor_number(at, "Id", &location.id, err) || !parse_rank(at, &location.number, err))
        return false;
    const bool is_thread =
        is_of_process && is_of_type(at, "thread") && strcmp(location.name, FILLER_NAME) != 0;
    location.number = (is_thread ? location.number << 31 : AFTER_THREADS) | locations->len;
    g_array_append_val(locations, location);
    struct builder_thread *thread =
        is_thread ? cube_thread(system->cube, locations->len - 1) : NULL;
    *first = *first ? *first : thread;
    return anchor_check(system->cube, at, err);
}

/* An accelerator is no rank: it belongs to the process that made it, else to the one before it. */
static int64_t rank_of_guest(struct system *system, const struct element *group)
{
    const char *creator = anchor_attr(group, "Creating location group");
    void *rank;
    if (creator && g_hash_table_lookup_extended(system->ranks, creator, NULL, &rank))
        return GPOINTER_TO_UINT(rank);
    if (is_of_type(group, "accelerator") && g_hash_table_size(system->ranks) > 1)
        builder_warn(system->cube->builder,
                     "the file does not say which rank each accelerator belongs to; it counts "
                     "under the one listed before it");
    return system->latest_rank;
}

static bool add_group(struct system *system, const struct element *group, struct error *err)
{
    const bool is_process = is_of_type(group, "process");
    uint64_t number = 0;
    if (is_process && !parse_rank(group, &number, err))
        return false;
    if (is_process)
        system->latest_rank = (int64_t)number;
    const int64_t rank = is_process ? system->latest_rank : rank_of_guest(system, group);
    struct builder_thread *first = NULL;
    for (const struct element *at = group->child; at; at = at->next)
        if ((element_is(at, "location") || element_is(at, "thread")) &&
            !add_location(system, at, is_process, rank, &first, err))
            return false;
    if (first)
        describe_rank(system, group, first);
    return anchor_check(system->cube, group, err);
}

static int compare_ids(const void *left, const void *right)
{
    const struct location *a = left, *b = right;
    return COMPARE(a->id, b->id);
}

static bool put_in_order(GArray *locations, const struct element *top, struct error *err)
{
    g_array_sort(locations, compare_ids);
    for (guint i = 1; i < locations->len; i++) {
        const struct location *location = &g_array_index(locations, struct location, i);
        if (location->id == location[-1].id)
            return anchor_fail(location->element, err, "location %" PRIu64 " is defined twice",
                               location->id);
    }
    return locations->len > 0 || anchor_fail(top, err, "<system> has no location");
}

bool cube_read_system(struct cube *cube, const struct element *top, struct error *err)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    struct system system = {.cube = cube, .ranks = ranks, .hosts = hosts};
    for (const struct element *at = top; at; at = element_after(at, top)) {
        uint64_t rank;
        if (element_is(at, "systemtreenode") || element_is(at, "node"))
            note_host(&system, at);
        else if (is_group(at) && is_of_type(at, "process") && parse_rank(at, &rank, NULL))
            g_hash_table_insert(ranks, (void *)element_child_text(at, "name"),
                                GUINT_TO_POINTER(rank));
    }
    for (const struct element *at = top; at; at = element_after(at, top))
        if (is_group(at) && !add_group(&system, at, err))
            return false;
    return put_in_order(cube->locations, top, err);
}
