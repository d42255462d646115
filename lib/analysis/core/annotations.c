#include "lib/analysis/core/annotations.h"

#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/base/text.h"

struct merged_counter {
    struct counter all;
    double last_min; /* of the processes' latest samples */
    double last_max;
};

static void merge_counter(GTree *by_name, const struct counter *counter, bool has_last)
{
    const double last = has_last ? counter->value : NAN;
    struct merged_counter *merged = g_tree_lookup(by_name, counter->metric->name);
    if (!merged) {
        merged = g_new(struct merged_counter, 1);
        *merged = (struct merged_counter){*counter, last, last};
        g_tree_insert(by_name, (void *)counter->metric->name, merged);
        return;
    }
    merged->all.samples += counter->samples;
    merged->all.sum += counter->sum;
    merged->all.min = fmin(merged->all.min, counter->min);
    merged->all.max = fmax(merged->all.max, counter->max);
    merged->last_min = fmin(merged->last_min, last);
    merged->last_max = fmax(merged->last_max, last);
}

static void put_counter(json_t *object, const struct merged_counter *merged, bool is_window)
{
    const struct counter *all = &merged->all;
    put(object, "name", text_json(all->metric->name));
    put_count(object, "samples", all->samples);
    put_real(object, "sum", all->sum);
    put_real(object, "min", is_window ? NAN : all->min);
    put_real(object, "mean", all->samples ? all->sum / (double)all->samples : NAN);
    put_real(object, "max", is_window ? NAN : all->max);
    put_real(object, "last", merged->last_min == merged->last_max ? merged->last_min : NAN);
    put_real(object, "last_min", merged->last_min);
    put_real(object, "last_max", merged->last_max);
}

static int compare_names(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

json_t *annotations_counters(const struct scope *scope, guint first, guint end)
{
    g_autoptr(GTree) by_name = g_tree_new_full(compare_names, NULL, NULL, g_free);
    for (guint member = first; member < end; member++) {
        const GArray *counters = scope_member(scope, member)->process->counters;
        for (guint i = 0; i < counters->len; i++)
            if (g_array_index(counters, struct counter, i).kind == WIRE_SAMPLED)
                merge_counter(by_name, &g_array_index(counters, struct counter, i),
                              !(scope->job->lacks & LACKS_HISTORY));
    }
    json_t *counters = json_array();
    for (GTreeNode *node = g_tree_node_first(by_name); node; node = g_tree_node_next(node))
        put_counter(add_object(counters), g_tree_node_value(node), scope->window != NULL);
    return counters;
}

static int compare_metadata(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    const struct metadatum *left = a;
    const struct metadatum *right = b;
    int order = strcmp(left->key, right->key);
    return order ? order : strcmp(left->value, right->value);
}

static void note_metadata(GTree *ranks_of, const struct member *member)
{
    const GArray *metadata = member->process->metadata;
    for (guint i = 0; i < metadata->len; i++) {
        struct metadatum *metadatum = &g_array_index(metadata, struct metadatum, i);
        GArray *ranks = g_tree_lookup(ranks_of, metadatum);
        if (!ranks) {
            ranks = rank_set_create();
            g_tree_insert(ranks_of, metadatum, ranks);
        }
        rank_set_add(ranks, member->rank);
    }
}

json_t *annotations_metadata(const struct scope *scope)
{
    g_autoptr(GTree) ranks_of =
        g_tree_new_full(compare_metadata, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < scope->members->len; i++)
        note_metadata(ranks_of, scope_member(scope, i));
    json_t *metadata = json_array();
    for (GTreeNode *node = g_tree_node_first(ranks_of); node; node = g_tree_node_next(node)) {
        const struct metadatum *metadatum = g_tree_node_key(node);
        json_t *object = add_object(metadata);
        put(object, "key", text_json(metadatum->key));
        put(object, "value", text_json(metadatum->value));
        rank_set_put(g_tree_node_value(node), object);
    }
    return metadata;
}
