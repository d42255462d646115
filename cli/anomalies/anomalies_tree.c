#include "cli/anomalies/anomalies_tree.h"

#include "cli/anomalies/anomalies_frames.h"
#include "cli/base/fields.h"
#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/base/compare.h"

static void put_ranks(json_t *object, const json_t *cells)
{
    const size_t count = json_array_size(cells);
    g_autofree int32_t *ranks = g_new(int32_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        const double rank = number_at(json_array_get(cells, i), "rank");
        ranks[i] = isnan(rank) ? NO_RANK : (int32_t)rank;
    }
    qsort(ranks, count, sizeof *ranks, compare_uint32);
    g_autoptr(GArray) set = rank_set_create();
    for (size_t i = 0; i < count; i++)
        rank_set_add(set, ranks[i]);
    rank_set_put(set, object);
}

static double weight_of(const json_t *cells)
{
    double weight = 0;
    for (size_t i = 0; i < json_array_size(cells); i++)
        weight += number_at(json_array_get(cells, i), "weight");
    return weight;
}

static void put_sums(json_t *object, const json_t *cells, double total_weight)
{
    double lost_s = NAN, start_s = NAN, end_s = NAN;
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        if (!isnan(number_at(cell, "lost_s")))
            lost_s = fmax(lost_s, 0) + number_at(cell, "lost_s");
        start_s = fmin(start_s, number_at(cell, "start_s"));
        end_s = fmax(end_s, number_at(cell, "end_s"));
    }
    put_real(object, "weight", round(weight_of(cells) * 1e3) / 1e3);
    put_real(object, "share", round(weight_of(cells) / total_weight * 1e6) / 1e6);
    put_real(object, "lost_s", round(lost_s * 1e6) / 1e6);
    put_real(object, "start_s", start_s);
    put_real(object, "end_s", end_s);
    put_ranks(object, cells);
}

static int compare_weights(const void *a, const void *b)
{
    return COMPARE(number_at(*(json_t *const *)b, "weight"),
                   number_at(*(json_t *const *)a, "weight"));
}

/* The values of `groups`, each summed over its "cells". Free it with g_ptr_array_unref. */
static GPtrArray *heaviest_first(json_t *groups, double total_weight)
{
    GPtrArray *sorted = g_ptr_array_new();
    const char *key;
    json_t *group;
    json_object_foreach(groups, key, group)
    {
        put_sums(group, json_object_get(group, "cells"), total_weight);
        g_ptr_array_add(sorted, group);
    }
    g_ptr_array_sort(sorted, compare_weights);
    return sorted;
}

static double total_weight_of(const json_t *backtraces)
{
    double weight = 0;
    for (size_t i = 0; i < json_array_size(backtraces); i++)
        weight += weight_of(json_object_get(json_array_get(backtraces, i), "cells"));
    return weight;
}

void anomalies_backtraces_complete(json_t *result)
{
    json_t *backtraces = json_object_get(result, "backtraces");
    const double total_weight = total_weight_of(backtraces);
    json_auto_t *groups = json_object();
    for (size_t i = 0; i < json_array_size(backtraces); i++) {
        json_t *backtrace = json_array_get(backtraces, i);
        const json_t *frames = json_object_get(backtrace, "frames");
        anomalies_frames_name(frames);
        g_autofree char *key = json_dumps(frames, JSON_COMPACT);
        const json_t *group = json_object_get(groups, key);
        if (!group) {
            json_object_set(groups, key, backtrace);
            continue;
        }
        json_array_extend(json_object_get(group, "cells"), json_object_get(backtrace, "cells"));
        json_array_extend(json_object_get(group, "callers"), json_object_get(backtrace, "callers"));
    }
    g_autoptr(GPtrArray) sorted = heaviest_first(groups, total_weight);
    backtraces = put_array(result, "backtraces");
    for (guint i = 0; i < sorted->len; i++) {
        anomalies_frames_add_callers(sorted->pdata[i]);
        json_array_append(backtraces, sorted->pdata[i]);
    }
}

/* A node has its frame's keys, the "cells" at or below it, and its "children" by frame. */
static void insert(json_t *nodes, const json_t *backtrace, size_t depth)
{
    const json_t *frames = json_object_get(backtrace, "frames");
    json_auto_t *unknown = json_pack("{ss sn sn}", "name", "(unknown)", "kind", "site");
    const size_t count = MAX(json_array_size(frames), 1);
    for (size_t level = 0; level < count && (!depth || level <= depth); level++) {
        json_t *frame = json_array_size(frames) ? json_array_get(frames, level) : unknown;
        g_autofree char *key = anomalies_frame_phrase(frame);
        json_t *node = json_object_get(nodes, key);
        if (!node) {
            json_object_set_new(nodes, key, node = json_copy(frame));
            put_count(node, "depth", level);
            put_array(node, "cells");
            put(node, "children", json_object());
        }
        json_array_extend(json_object_get(node, "cells"), json_object_get(backtrace, "cells"));
        nodes = json_object_get(node, "children");
    }
}

static void list_nodes(json_t *nodes, double total_weight, json_t *rows)
{
    g_autoptr(GPtrArray) sorted = heaviest_first(nodes, total_weight);
    for (guint i = 0; i < sorted->len; i++) {
        json_t *node = sorted->pdata[i];
        json_array_append(rows, node);
        list_nodes(json_object_get(node, "children"), total_weight, rows);
        json_object_del(node, "children");
        json_object_del(node, "cells");
    }
}

void anomalies_tree_add(json_t *result, size_t depth)
{
    const json_t *backtraces = json_object_get(result, "backtraces");
    json_auto_t *roots = json_object();
    for (size_t i = 0; i < json_array_size(backtraces); i++)
        insert(roots, json_array_get(backtraces, i), depth);
    list_nodes(roots, total_weight_of(backtraces), put_array(result, "tree"));
}
