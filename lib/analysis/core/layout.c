#include "lib/analysis/core/layout.h"

#include "lib/base/hash.h"

static const struct path *path_at(const struct job *job, uint32_t id)
{
    return job->lists.paths->pdata[id];
}

uint32_t *depth_first(const uint32_t *parents, uint32_t items, const uint32_t *sequence,
                      uint32_t count)
{
    /* The root is nobody's child or sibling, so 0 can end the lists. */
    g_autofree uint32_t *first_child = g_new0(uint32_t, items);
    g_autofree uint32_t *next_sibling = g_new0(uint32_t, items);
    for (uint32_t i = count; i-- > 0;) {
        uint32_t item = sequence ? sequence[i] : i;
        if (item == 0)
            continue;
        next_sibling[item] = first_child[parents[item]];
        first_child[parents[item]] = item;
    }
    uint32_t *order = g_new0(uint32_t, count);
    uint32_t item = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (first_child[item]) {
            item = first_child[item];
        } else {
            while (item && !next_sibling[item])
                item = parents[item];
            item = next_sibling[item];
        }
        order[i] = item;
    }
    return order;
}

static guint row_hash(const void *key)
{
    const struct row *row = key;
    return hash_triple(row->parent, row->region->id, row->site ? row->site->id + 1 : 0);
}

static gboolean row_equal(const void *a, const void *b)
{
    const struct row *left = a;
    const struct row *right = b;
    return left->region == right->region && left->site == right->site &&
           left->parent == right->parent;
}

static void assign_rows(struct layout *layout, const struct job *job, bool by_site)
{
    const bool are_distinct = layout->is_tree && (by_site || job->lists.sites->len == 0);
    g_autoptr(GHashTable) known = g_hash_table_new(row_hash, row_equal);
    for (uint32_t id = 0; id < job->lists.paths->len; id++) {
        const struct path *path = path_at(job, id);
        struct row *row = &layout->rows[layout->count];
        *row = (struct row){path->region, by_site ? path->site : NULL, NO_INDEX, 0};
        if (layout->is_tree && path->parent) {
            row->parent = layout->row_of[path->parent->id];
            row->depth = layout->rows[row->parent].depth + 1;
        }
        const struct row *equal = are_distinct ? NULL : g_hash_table_lookup(known, row);
        if (!equal && !are_distinct)
            g_hash_table_add(known, row);
        layout->count += !equal;
        layout->row_of[id] = (uint32_t)((equal ? equal : row) - layout->rows);
    }
}

/* Walks the paths depth first, counting how often each row is open. */
static void find_nested(struct layout *layout, const struct job *job)
{
    uint32_t paths = job->lists.paths->len;
    g_autofree uint32_t *parents = g_new0(uint32_t, paths);
    for (uint32_t id = 1; id < paths; id++)
        parents[id] = path_at(job, id)->parent->id;
    g_autofree uint32_t *order = depth_first(parents, paths, NULL, paths);
    g_autofree uint32_t *open = g_new0(uint32_t, paths);
    open[0] = 1;
    for (uint32_t i = 1; i < paths; i++) {
        uint32_t id = order[i];
        for (uint32_t left = order[i - 1]; left != parents[id]; left = parents[left])
            open[layout->row_of[left]]--;
        layout->is_nested[id] = open[layout->row_of[id]]++ > 0;
    }
}

void layout_init(struct layout *layout, const struct job *job, bool is_tree, bool by_site)
{
    uint32_t paths = job->lists.paths->len;
    *layout = (struct layout){
        .is_tree = is_tree,
        .rows = g_new0(struct row, paths),
        .row_of = g_new0(uint32_t, paths),
        .is_nested = g_new0(bool, paths),
    };
    assign_rows(layout, job, by_site);
    if (!is_tree)
        find_nested(layout, job);
}

void layout_clear(struct layout *layout)
{
    g_free(layout->rows);
    g_free(layout->row_of);
    g_free(layout->is_nested);
}
