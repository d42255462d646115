/* Every version of a job's filter, and what the rules of the current ones have matched. */
#include "lib/analysis/core/filter_use.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/rule_notes.h"
#include "lib/analysis/core/table.h"
#include "lib/base/text.h"
#include "lib/model/job_filters.h"

static uint64_t *sum_hits(const struct scope *scope, uint32_t index, uint32_t rule_count)
{
    uint64_t *sums = g_new0(uint64_t, rule_count + 1);
    for (guint i = 0; i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        const struct filter_term *term = process_filter_term(process);
        for (guint k = 0; term && term->filter == index && k < process->hits->len; k++) {
            const struct rule_hits *hits = &g_array_index(process->hits, struct rule_hits, k);
            if (hits->rule < rule_count)
                sums[hits->rule] += hits->calls;
        }
    }
    return sums;
}

static json_t *rules_json(const struct scope *scope, uint32_t index, bool has_hits)
{
    struct filter *filter = job_parse_filter(scope->job, index);
    if (!filter)
        return NULL;
    g_autofree uint64_t *hits = sum_hits(scope, index, filter->rule_count);
    g_autoptr(GPtrArray) notes = has_hits ? rule_notes(scope, index, filter, hits) : NULL;
    json_t *rules = json_array();
    for (uint32_t i = 0; i < filter->rule_count; i++) {
        json_t *rule = add_object(rules);
        put_count(rule, "line", filter->rules[i].line);
        put_text(rule, "action", filter_action_text(filter->rules[i].action));
        put_text(rule, "rule", filter->rules[i].text);
        put_amount(rule, "hits", has_hits ? (double)hits[i] : NAN);
        put_text(rule, "note", notes ? notes->pdata[i] : NULL);
    }
    filter_destroy(filter);
    return rules;
}

static json_t *source_json(GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = text_valid(size ? data : "", size);
    return json_string(text);
}

bool analyse_filter(const struct scope *scope, const json_t *options G_GNUC_UNUSED, json_t *result,
                    struct error *err)
{
    g_autoptr(GArray) uses = filter_uses(scope);
    json_t *filters = put_array(result, "filters");
    uint64_t rows = 0;
    for (uint32_t i = 0; i < uses->len; i++) {
        const struct filter_use *use = &g_array_index(uses, struct filter_use, i);
        json_t *object = add_object(filters);
        filter_use_put(scope, uses, i, object);
        const char *state = json_string_value(json_object_get(object, "state"));
        bool is_current = strcmp(state, "replaced") != 0 && strcmp(state, "unused") != 0;
        json_t *rules = is_current ? rules_json(scope, i, use->holding->len) : NULL;
        rows += json_array_size(rules);
        put(object, "rules", rules);
        put(object, "text", is_current ? source_json(job_filter_at(scope->job, i)->text) : NULL);
        if (!result_fits(rows, "use --rank", err))
            return false;
    }
    return true;
}
