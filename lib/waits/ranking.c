#include "lib/waits/ranking.h"

#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"

/* Charges that differ only in their process. */
struct group {
    struct charge sum; /* with the process that has the most */
    int64_t most_ns;
    guint first;
    guint end;
};

const char *pattern_kind(enum pattern pattern)
{
    static const char *const kinds[] = {"late_sender", "late_receiver", "collective"};
    return kinds[pattern_family(pattern)];
}

static const char *pattern_name(enum pattern pattern)
{
    static const char *const names[PATTERN_NONE] = {
        [PATTERN_BARRIER] = "barrier",
        [PATTERN_ALL_TO_ALL] = "all_to_all",
        [PATTERN_LATE_BROADCAST] = "late_broadcast",
        [PATTERN_EARLY_REDUCE] = "early_reduce",
        [PATTERN_EARLY_SCAN] = "early_scan",
        [PATTERN_FENCE] = "fence",
        [PATTERN_ABSENT_SENDER] = "absent_sender",
        [PATTERN_ABSENT_RECEIVER] = "absent_receiver",
    };
    return names[pattern] ? names[pattern] : pattern_kind(pattern);
}

static json_t *path_json(const struct roll *roll, const struct path *path)
{
    json_t *names = g_hash_table_lookup(roll->paths, path);
    if (!names) {
        names = json_array();
        for (const struct path *at = path; at && (at->parent || at == path); at = at->parent)
            json_array_insert_new(names, 0, json_string(at->region->name));
        g_hash_table_insert(roll->paths, (void *)path, names);
    }
    return json_incref(names);
}

static json_t *add_row(const struct roll *roll, const struct charge *charge, int64_t whole_ns,
                       const char *rank_key, json_t *rows)
{
    json_t *row = add_object(rows);
    bool is_wait = charge->pattern != PATTERN_NONE;
    if (is_wait) {
        put_text(row, "kind", pattern_kind(charge->pattern));
        put_text(row, "pattern", pattern_name(charge->pattern));
    }
    put_text(row, "region", charge->path->region->name);
    put_rank(row, rank_key, roll->ranks[charge->process]);
    if (is_wait)
        put_rank(row, "caused_by", roll->ranks[charge->cause]);
    put_real(row, "seconds", seconds_of(charge->ns));
    put_real(row, "share", (double)charge->ns / (double)whole_ns);
    if (is_wait) {
        put_count(row, "calls", charge->calls);
        put_real(row, "longest_s", seconds_of(charge->longest_ns));
    }
    put_count(row, "step", roll->steps[charge->process]);
    put(row, "path", path_json(roll, charge->path));
    return row;
}

static int compare_kinds(const struct charge *a, const struct charge *b, const struct roll *roll)
{
    int order = COMPARE(roll->steps[a->process], roll->steps[b->process]);
    order = order ? order : COMPARE(a->path->id, b->path->id);
    order = order ? order : COMPARE(a->pattern, b->pattern);
    return order ? order : COMPARE(a->cause, b->cause);
}

static int compare_places(const void *one, const void *other, void *roll)
{
    const struct charge *a = *(const struct charge *const *)one;
    const struct charge *b = *(const struct charge *const *)other;
    const int32_t *ranks = ((const struct roll *)roll)->ranks;
    int order = compare_kinds(a, b, roll);
    order = order ? order : COMPARE((uint32_t)ranks[a->process], (uint32_t)ranks[b->process]);
    return order ? order : COMPARE(a->process, b->process);
}

static int compare_costs(const void *a, const void *b)
{
    return COMPARE(((const struct charge *)b)->ns, ((const struct charge *)a)->ns);
}

static int compare_costs_at(const void *a, const void *b)
{
    return compare_costs(*(const void *const *)a, *(const void *const *)b);
}

static struct group group_from(const struct roll *roll, const GPtrArray *sorted, guint first)
{
    struct group group = {.sum = *(const struct charge *)sorted->pdata[first], .first = first};
    group.most_ns = group.sum.ns;
    for (group.end = first + 1; group.end < sorted->len; group.end++) {
        const struct charge *part = sorted->pdata[group.end];
        if (compare_kinds(&group.sum, part, roll))
            break;
        group.sum.ns += part->ns;
        group.sum.calls += part->calls;
        group.sum.longest_ns = MAX(group.sum.longest_ns, part->longest_ns);
        if (part->ns > group.most_ns) {
            group.most_ns = part->ns;
            group.sum.process = part->process;
        }
    }
    return group;
}

static void put_groups(const struct roll *roll, const GPtrArray *sorted, int64_t whole_ns,
                       json_t *object)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    for (struct group group = {0}; group.end < sorted->len;) {
        group = group_from(roll, sorted, group.end);
        g_array_append_val(groups, group);
    }
    g_array_sort(groups, compare_costs);
    json_t *rows = put_array(object, "groups");
    for (guint i = 0; i < MIN(groups->len, roll->top); i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        g_autoptr(GArray) ranks = rank_set_create();
        for (guint k = group->first; k < group->end; k++)
            rank_set_add(ranks, roll->ranks[((const struct charge *)sorted->pdata[k])->process]);
        json_t *row = add_row(roll, &group->sum, whole_ns, "max_rank", rows);
        put_real(row, "max_s", seconds_of(group->most_ns));
        rank_set_put(ranks, row);
    }
    put_count(object, "omitted_groups", groups->len - json_array_size(rows));
}

void ranking_put(const struct roll *roll, GHashTable *charges, int64_t whole_ns, const char *key,
                 json_t *object)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GHashTableIter at;
    g_hash_table_iter_init(&at, charges);
    for (void *charge; g_hash_table_iter_next(&at, &charge, NULL);)
        if (roll->is_selected[((const struct charge *)charge)->process])
            g_ptr_array_add(sorted, charge);
    g_ptr_array_sort_with_data(sorted, compare_places, (void *)roll);
    json_t *rows = put_array(object, key);
    put_count(object, "omitted", sorted->len - MIN(sorted->len, roll->top));
    put_groups(roll, sorted, whole_ns, object);
    g_ptr_array_sort(sorted, compare_costs_at); /* stable */
    for (guint i = 0; i < MIN(sorted->len, roll->top); i++)
        add_row(roll, sorted->pdata[i], whole_ns, "rank", rows);
}
