#include "lib/analysis/core/rule_notes.h"

#include <inttypes.h>

struct review {
    const struct scope *scope;
    uint32_t index;
    struct filter *filter;
    const uint64_t *hits;
    GPtrArray *notes;
};

static bool is_idle_selection(const struct review *review, uint32_t rule)
{
    return review->filter->rules[rule].action == FILTER_SELECT && !review->hits[rule];
}

static bool is_idle_switch(const struct review *review, uint32_t rule)
{
    const struct filter_rule *at = &review->filter->rules[rule];
    return (at->action == FILTER_START || at->action == FILTER_STOP) &&
           at->calls.last != UINT64_MAX && !review->hits[rule];
}

static bool has_rule(const struct review *review, bool (*is)(const struct review *, uint32_t))
{
    for (uint32_t rule = 0; rule < review->filter->rule_count; rule++)
        if (is(review, rule))
            return true;
    return false;
}

static const struct filter_match *match_as(const struct review *review, const struct region *region,
                                           enum wire_kind kind)
{
    return filter_match(review->filter,
                        &(struct filter_subject){.kind = kind, .name = region->name});
}

static void note_selections(const struct review *review, const struct region *region)
{
    if (region->kind != WIRE_REGION && region->kind != WIRE_MPI && region->kind != WIRE_OPENMP)
        return;
    const struct filter_match *match = match_as(review, region, WIRE_FUNCTION);
    for (uint32_t i = 0; match && i < match->rule_count; i++)
        if (is_idle_selection(review, match->rules[i]) && !review->notes->pdata[match->rules[i]])
            review->notes->pdata[match->rules[i]] = g_strdup_printf(
                "rules select only kernels and functions, and %s is %s; to select what runs "
                "inside it, write .* [ region NAME ]",
                region->name,
                region->kind == WIRE_REGION ? "a named region"
                : region->kind == WIRE_MPI  ? "an MPI call"
                                            : "an OpenMP construct");
}

/* By region. The process itself counts no fewer. */
static void count_entries(const struct process *process, uint64_t *entries)
{
    for (guint i = 0; i < process->threads->len; i++) {
        const GArray *nodes = ((const struct thread *)process->threads->pdata[i])->nodes;
        for (guint k = 1; k < nodes->len; k++) {
            const struct node *node = &g_array_index(nodes, struct node, k);
            entries[node->path->region->id] += node->calls;
        }
    }
    for (guint i = 0; i < process->filtered->len; i++) {
        const struct filtered_name *name =
            &g_array_index(process->filtered, struct filtered_name, i);
        const enum wire_kind kind = name->region->kind;
        if (kind != WIRE_FUNCTION && kind != WIRE_PYTHON && kind != WIRE_LIBRARY)
            entries[name->region->id] += name->calls;
    }
}

/* By region, the fewest entries that a process with the filter has; 0 if none has any. */
static uint64_t *fewest_entries(const struct review *review)
{
    const guint count = review->scope->job->lists.regions->len;
    uint64_t *fewest = g_new0(uint64_t, count);
    for (guint i = 0; i < review->scope->members->len; i++) {
        const struct process *process = scope_member(review->scope, i)->process;
        const struct filter_term *term = process_filter_term(process);
        if (!term || term->filter != review->index)
            continue;
        g_autofree uint64_t *entries = g_new0(uint64_t, count);
        count_entries(process, entries);
        for (guint id = 0; id < count; id++)
            if (entries[id] && (!fewest[id] || entries[id] < fewest[id]))
                fewest[id] = entries[id];
    }
    return fewest;
}

static void note_if_past(const struct review *review, uint32_t index, uint64_t entries)
{
    const struct filter_rule *rule = &review->filter->rules[index];
    const bool is_start = rule->action == FILTER_START;
    /* A stop acts when the entry with its number ends. */
    if (is_idle_switch(review, index) && entries - !is_start >= rule->calls.last)
        review->notes->pdata[index] = g_strdup_printf(
            "the job is past that number, so this rule will not %s recording: entries count from "
            "the start of a process, and there have been %" PRIu64 " or more",
            is_start ? "start" : "stop", entries);
}

/* A rule is too late only if it is so for each name that it fits. */
static void note_switches(const struct review *review)
{
    const GPtrArray *regions = review->scope->job->lists.regions;
    g_autofree uint64_t *entries = fewest_entries(review);
    g_autofree uint64_t *by_rule = g_new0(uint64_t, review->filter->rule_count);
    for (guint id = 0; id < regions->len; id++) {
        const struct region *region = regions->pdata[id];
        const struct filter_match *match =
            entries[id] ? match_as(review, region, region->kind) : NULL;
        for (uint32_t i = 0; match && i < match->rule_count; i++)
            if (!by_rule[match->rules[i]] || entries[id] < by_rule[match->rules[i]])
                by_rule[match->rules[i]] = entries[id];
    }
    for (uint32_t rule = 0; rule < review->filter->rule_count; rule++)
        if (by_rule[rule])
            note_if_past(review, rule, by_rule[rule]);
}

GPtrArray *rule_notes(const struct scope *scope, uint32_t index, struct filter *filter,
                      const uint64_t *hits)
{
    const struct review review = {scope, index, filter, hits,
                                  g_ptr_array_new_with_free_func(g_free)};
    const GPtrArray *regions = scope->job->lists.regions;
    g_ptr_array_set_size(review.notes, (int)filter->rule_count);
    if (has_rule(&review, is_idle_selection))
        for (guint id = 0; id < regions->len; id++)
            note_selections(&review, regions->pdata[id]);
    if (has_rule(&review, is_idle_switch))
        note_switches(&review);
    return review.notes;
}
