#include "lib/store/lineage.h"

/* The root is nobody's child or sibling, so its id can mean "none". */
#define NO_PATH 0

struct links {
    uint32_t first_child;
    uint32_t next_sibling;
};

struct merge_key {
    uint32_t parent;
    uint32_t region;
};

static guint merge_key_hash(const void *pointer)
{
    const struct merge_key *key = pointer;
    return key->parent * 2654435761U + key->region;
}

static gboolean merge_key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct merge_key)) == 0;
}

static void find_depth_and_merged(const GPtrArray *paths, struct lineage *lineage)
{
    g_autofree struct merge_key *keys = g_new(struct merge_key, paths->len);
    g_autoptr(GHashTable) seen = g_hash_table_new(merge_key_hash, merge_key_equal);
    for (uint32_t id = 1; id < paths->len; id++) {
        const struct path *path = paths->pdata[id];
        const struct lineage *parent = &lineage[path->parent->id];
        keys[id] = (struct merge_key){parent->merged, path->region->id};
        const struct merge_key *first = g_hash_table_lookup(seen, &keys[id]);
        if (!first)
            g_hash_table_add(seen, &keys[id]);
        lineage[id].merged = first ? (uint32_t)(first - keys) : id;
        lineage[id].depth = parent->depth + 1;
    }
}

static struct links *link_children(const GPtrArray *paths)
{
    struct links *links = g_new0(struct links, paths->len);
    for (uint32_t id = 1; id < paths->len; id++) {
        const struct path *path = paths->pdata[id];
        links[id].next_sibling = links[path->parent->id].first_child;
        links[path->parent->id].first_child = id;
    }
    return links;
}

/* A depth-first walk that counts how often each region is open. */
static void find_outermost(const struct definition_lists *lists, struct lineage *lineage)
{
    g_autofree struct links *links = link_children(lists->paths);
    g_autofree uint32_t *open = g_new0(uint32_t, lists->regions->len);
    uint32_t next = 0;
    do {
        const struct path *path = lists->paths->pdata[next];
        lineage[next].outermost = open[path->region->id]++ == 0;
        for (next = links[next].first_child; next == NO_PATH && path; path = path->parent) {
            open[path->region->id]--;
            next = links[path->id].next_sibling;
        }
    } while (next != NO_PATH);
}

struct lineage *lineage_of_paths(const struct definition_lists *lists)
{
    struct lineage *lineage = g_new0(struct lineage, lists->paths->len);
    find_depth_and_merged(lists->paths, lineage);
    find_outermost(lists, lineage);
    return lineage;
}
