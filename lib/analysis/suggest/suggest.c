/* What measuring each region costs, what a filter saves, and which regions are worth dropping. */
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/analysis/suggest/score_choice.h"
#include "lib/analysis/suggest/score_order.h"
#include "lib/base/text.h"

static json_t *put_figures(json_t *object, const struct amount *amount)
{
    const double known = amount->is_uncounted ? NAN : 1;
    if (amount->is_uncounted)
        put(object, "visits", NULL);
    else
        put_count(object, "visits", amount->visits);
    put_real(object, "exclusive_s", amount->exclusive_s);
    put_real(object, "time_per_visit_s", amount_per_visit_s(amount));
    put(object, "estimated", json_boolean(amount->is_estimated));
    put_amount(object, "trace_bytes", known * (double)amount->traced * TRACE_BYTES_PER_VISIT);
    put_amount(object, "max_rank_trace_bytes",
               known * (double)amount->max_rank_traced * TRACE_BYTES_PER_VISIT);
    put_real(object, "estimated_overhead_s", known * amount->overhead_s);
    put_real(object, "estimated_saving_s", known * amount->saving_s);
    return object;
}

static json_t *sum_json(const char *name, const struct amount *amount)
{
    json_t *object = json_object();
    if (name)
        put_text(object, "name", name);
    put_count(object, "regions", amount->regions);
    return put_figures(object, amount);
}

static void put_groups(const struct score *score, json_t *result)
{
    json_t *groups = put_array(result, "groups");
    json_array_append_new(groups, sum_json("ALL", &score->all));
    for (enum score_group group = 0; group < GROUP_COUNT; group++)
        if (score->groups[group].regions)
            json_array_append_new(groups, sum_json(score_group_name(group), &score->groups[group]));
}

static json_t *region_json(const struct entry *entry, const struct preview *preview,
                           const char *rule)
{
    static const char *const verdicts[] = {
        [FILTER_RECORDED] = "kept", [FILTER_DROPPED] = "dropped", [FILTER_DEPENDS] = "depends"};
    json_t *object = json_object();
    put(object, "name", text_json(entry->region->name));
    put_text(object, "kind", region_kind_name(entry->region->kind));
    put_text(object, "group", score_group_name(entry->group));
    put_figures(object, &entry->amount);
    put_text(object, "filter",
             preview->text ? verdicts[preview_verdict(preview, entry->region)] : NULL);
    put(object, "suggested", json_boolean(rule));
    put_text(object, "rule", rule);
    return object;
}

/* "suggested" has all of its regions, however few "regions" shows. */
static void put_regions(const struct score *score, const struct preview *preview,
                        const struct choice *choice, uint32_t top, json_t *result)
{
    json_t *shown = put_array(result, "regions");
    json_t *suggested = put_array(result, "suggested");
    for (guint i = 0; i < score->seen->len; i++) {
        const struct entry *entry = score->seen->pdata[i];
        const char *rule = choice->rules[entry->region->id];
        json_auto_t *object = i < top || rule ? region_json(entry, preview, rule) : NULL;
        if (i < top)
            json_array_append(shown, object);
        if (rule)
            json_array_append(suggested, object);
    }
    put_count(result, "omitted", score->seen->len - json_array_size(shown));
}

static json_t *preview_json(const struct preview *preview)
{
    if (!preview->text)
        return NULL;
    json_t *object = json_object();
    put(object, "in_force", json_boolean(preview->origin == PREVIEW_IN_FORCE));
    put(object, "text", preview->origin == PREVIEW_IN_FORCE ? text_json(preview->text) : NULL);
    put(object, "has_statements", json_boolean(preview->has_statements));
    put(object, "switches_recording", json_boolean(preview->switches_recording));
    put(object, "counts_calls", json_boolean(preview->counts_calls));
    put(object, "dropped", sum_json(NULL, &preview->dropped));
    put(object, "depends", sum_json(NULL, &preview->undecided));
    return object;
}

static void put_group_names(json_t *object, const char *key, const bool *has)
{
    json_t *names = put_array(object, key);
    for (enum score_group group = 0; group < GROUP_COUNT; group++)
        if (has[group])
            json_array_append_new(names, json_string(score_group_name(group)));
}

static json_t *choice_json(const struct choice *choice)
{
    json_t *object = sum_json(NULL, &choice->sum);
    put_text(object, "format", choice->is_scorep ? "scorep" : "perfd");
    put_real(object, "max_per_visit_s", choice->thresholds.max_per_visit_s);
    put_real(object, "min_percent", choice->thresholds.min_percent);
    put_amount(object, "min_visits", choice->thresholds.min_visits);
    put_group_names(object, "groups", choice->thresholds.groups);
    put_group_names(object, "other_groups", choice->groups_passed_over);
    put_count(object, "unwritable", choice->unwritable);
    return object;
}

static json_t *model_json(const struct score *score)
{
    json_t *model = json_object();
    json_t *clocks = json_object();
    put_count(model, "trace_bytes_per_visit", TRACE_BYTES_PER_VISIT);
    put(model, "clock_read_s", clocks);
    for (guint i = 0; i < score->scope->members->len; i++) {
        const char *clock = scope_member(score->scope, i)->process->clock;
        if (clock && *clock)
            put_real(clocks, clock, clock_read_s(&score->clocks, clock));
    }
    return model;
}

static json_t *unrecorded_json(const struct scope *scope)
{
    uint64_t calls = 0;
    double overhead_s = 0;
    for (guint i = 0; i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        for (guint at = 0; at < process->filtered->len; at++)
            calls += g_array_index(process->filtered, struct filtered_name, at).calls;
        overhead_s += dropped_calls_cost_s(process);
    }
    json_t *object = json_object();
    put_count(object, "visits", calls);
    put_real(object, "estimated_overhead_s", overhead_s);
    return object;
}

static bool put_suggestion(const struct score *score, const struct preview *preview,
                           const json_t *options, json_t *result, struct error *err)
{
    struct choice choice;
    uint32_t top = NO_LIMIT;
    if (!option_limit(options, "top", &top, err) ||
        !choice_init(&choice, score, preview, options, err))
        return false;
    bool fits = result_fits((uint64_t)MIN(top, score->seen->len) + choice.sum.regions,
                            "use --top, or higher thresholds", err);
    if (fits) {
        put(result, "model", model_json(score));
        put_groups(score, result);
        put_regions(score, preview, &choice, top, result);
        put(result, "unrecorded", unrecorded_json(score->scope));
        put(result, "filters_differ", json_boolean(preview->origin == PREVIEW_MIXED));
        put(result, "preview", preview_json(preview));
        put(result, "suggestion", choice_json(&choice));
    }
    choice_clear(&choice);
    return fits;
}

bool analyse_suggest(const struct scope *scope, const json_t *options, json_t *result,
                     struct error *err)
{
    struct clock_costs clocks;
    if (!clock_costs_read(&clocks, options, err))
        return false;
    struct score score;
    struct preview preview = {0};
    score_init(&score, scope, &clocks);
    bool done = score_sort(&score, options, err) && preview_init(&preview, &score, options, err) &&
                put_suggestion(&score, &preview, options, result, err);
    preview_clear(&preview);
    score_clear(&score);
    return done;
}
