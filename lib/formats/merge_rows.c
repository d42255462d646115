#include "lib/formats/merge_rows.h"

#include "lib/base/hash.h"
#include "lib/model/rank_set.h"

static guint row_hash(const void *key)
{
    const struct walk_row *row = key;
    return hash_pair(row->parent, g_str_hash(row->region->name));
}

static gboolean row_equal(const void *left, const void *right)
{
    const struct walk_row *a = left, *b = right;
    return a->parent == b->parent && strcmp(a->region->name, b->region->name) == 0;
}

static gboolean row_is_same(const void *left, const void *right)
{
    const struct walk_row *a = left, *b = right;
    return a->parent == b->parent && a->region == b->region;
}

static GHashTable *index_rows(const struct walk *walk, GEqualFunc equal)
{
    GHashTable *rows = g_hash_table_new(row_hash, equal);
    for (uint32_t i = 1; i < walk->row_count; i++)
        g_hash_table_add(rows, &walk->rows[i]);
    return rows;
}

static uint32_t find_child(const struct walk *walk, GHashTable *rows, uint32_t parent,
                           const struct region *region)
{
    const struct walk_row like = {.region = region, .parent = parent};
    const struct walk_row *row = g_hash_table_lookup(rows, &like);
    return row ? (uint32_t)(row - walk->rows) : NO_INDEX;
}

/* Name to row; 0 for one that several have. */
static GHashTable *sole_rows(const struct walk *walk)
{
    GHashTable *rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 1; i < walk->row_count; i++) {
        void *name = (void *)walk->rows[i].region->name;
        g_hash_table_insert(rows, name,
                            GUINT_TO_POINTER(g_hash_table_contains(rows, name) ? 0 : i));
    }
    return rows;
}

uint32_t *merge_match_rows(const struct walk *ours, const struct walk *theirs)
{
    const bool is_flat = (ours->job->lacks | theirs->job->lacks) & LACKS_PATHS;
    g_autoptr(GHashTable) rows = index_rows(ours, row_equal), sole = sole_rows(ours);
    uint32_t *row_of = g_new0(uint32_t, theirs->row_count);
    for (uint32_t i = 1; i < theirs->row_count; i++) {
        const struct walk_row *row = &theirs->rows[i];
        row_of[i] = is_flat ? GPOINTER_TO_UINT(g_hash_table_lookup(sole, row->region->name)) : 0;
        if (!row_of[i])
            row_of[i] = find_child(ours, rows, row_of[row->parent], row->region);
    }
    return row_of;
}

uint32_t *merge_path_rows(const struct walk *walk)
{
    const GPtrArray *paths = walk->job->lists.paths;
    g_autoptr(GHashTable) rows = index_rows(walk, row_is_same);
    uint32_t *row_of = g_new0(uint32_t, paths->len);
    for (guint id = 1; id < paths->len; id++) {
        const struct path *path = paths->pdata[id];
        row_of[id] = find_child(walk, rows, row_of[path->parent->id], path->region);
    }
    return row_of;
}

char *merge_rank_phrase(const struct walk *walk)
{
    if (walk->job->lacks & LACKS_RANKS && walk->thread_count)
        return g_strdup_printf("the sum of %d ranks", walk->threads[0].process->size);
    g_autoptr(GArray) ranks = rank_set_create();
    for (uint32_t i = 0; i < walk->thread_count; i = walk_rank_end(walk, i))
        rank_set_add(ranks, (int32_t)walk->threads[i].rank);
    return rank_set_phrase(ranks);
}
