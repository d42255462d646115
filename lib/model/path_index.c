/* Most paths have few children, which are added together and so lie close in memory. Walking a
 * list of those misses the cache less often than a large hash table does. */
#include "lib/model/path_index.h"

#include "lib/base/hash.h"

#define LISTED_MAX 8
#define FIRST_BLOCK 16
#define BLOCK_MAX 4096

struct entry {
    struct path path;
    const struct entry *child; /* the latest of those listed */
    const struct entry *sibling;
};

struct path_index {
    GHashTable *unlisted; /* the children of a path after its first LISTED_MAX */
    GPtrArray *blocks;
    struct entry *next, *end; /* of the latest block */
};

static guint path_hash(const void *key)
{
    const struct path *path = key;
    return hash_triple((uintptr_t)path->parent, (uintptr_t)path->region, (uintptr_t)path->site);
}

static gboolean path_equal(const void *left, const void *right)
{
    const struct path *a = left, *b = right;
    return a->region == b->region && a->site == b->site && a->parent == b->parent;
}

struct path_index *path_index_create(void)
{
    const struct path_index index = {.unlisted = g_hash_table_new(path_hash, path_equal),
                                     .blocks = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&index, sizeof index);
}

void path_index_destroy(struct path_index *index)
{
    g_hash_table_unref(index->unlisted);
    g_ptr_array_unref(index->blocks);
    g_free(index);
}

static struct entry *add_entry(struct path_index *index, const struct path *like)
{
    if (index->next == index->end) {
        const uint32_t count = CLAMP(like->id, FIRST_BLOCK, BLOCK_MAX);
        index->next = g_new(struct entry, count);
        index->end = index->next + count;
        g_ptr_array_add(index->blocks, index->next);
    }
    *index->next = (struct entry){.path = *like};
    return index->next++;
}

static const struct path *find_or_add_unlisted(struct path_index *index, const struct path *like)
{
    struct path *path = g_hash_table_lookup(index->unlisted, like);
    if (!path) {
        path = &add_entry(index, like)->path;
        g_hash_table_add(index->unlisted, path);
    }
    return path;
}

const struct path *path_index_find_or_add(struct path_index *index, const struct path *like)
{
    struct entry *parent = (struct entry *)like->parent;
    if (!parent)
        return find_or_add_unlisted(index, like);
    unsigned listed = 0;
    for (const struct entry *child = parent->child; child; child = child->sibling, listed++)
        if (path_equal(&child->path, like))
            return &child->path;
    if (listed == LISTED_MAX)
        return find_or_add_unlisted(index, like);
    struct entry *added = add_entry(index, like);
    added->sibling = parent->child;
    parent->child = added;
    return &added->path;
}
