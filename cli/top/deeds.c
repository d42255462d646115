/* What one key does to a running job. */
#include "cli/filter/filter_suggest.h"
#include "cli/source/order.h"
#include "cli/top/question.h"
#include "lib/analysis/suggest/score_rules.h"

/* Takes `body`. Returns `done`, or why that is not so. */
static char *send_order(struct source *source, const char *request, json_t *body, const char *text,
                        const char *done, bool *is_taken)
{
    struct error err;
    g_autoptr(GBytes) payload = text ? g_bytes_new_static(text, strlen(text)) : NULL;
    json_auto_t *result =
        order_ask(&(struct order){.request = request, body, payload}, source, &err);
    json_decref(body);
    *is_taken = result;
    const json_t *outcomes = json_object_get(result, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        const json_t *outcome = json_array_get(outcomes, i);
        if (!text_is(outcome, "outcome", "applied"))
            return g_strdup_printf("Not in force on %s: %s", text_or(outcome, "ranks_text", ""),
                                   text_or(outcome, "reason", text_or(outcome, "outcome", "")));
    }
    return g_strdup(result ? done : err.message);
}

static char *set_filter(struct source *source, const char *text, const char *done, bool *is_taken)
{
    return send_order(source, *text ? "filter.set" : "filter.clear",
                      json_pack("{ss}", "name", "(perfctl top)"), *text ? text : NULL, done,
                      is_taken);
}

/* The result of "suggest", if the filter in force can be set again with no other effect. */
static json_t *ask_filter(struct source *source, struct error *err)
{
    const char *id;
    json_auto_t *request = json_pack("{si}", "top", 1);
    json_auto_t *result =
        source_daemon(source, &id, err) ? source_analyse(source, "suggest", request, err) : NULL;
    const json_t *preview = json_object_get(result, "preview");
    if (flag_at(result, "filters_differ"))
        error_set(err, ERROR_INVALID, "The ranks have different filters; use perfctl filter set");
    else if (flag_at(preview, "switches_recording") || flag_at(preview, "counts_calls"))
        error_set(err, ERROR_INVALID,
                  "A change would restart the filter's counts; use perfctl filter set");
    else
        return json_incref(result);
    return NULL;
}

static const char *text_in_force(const json_t *result)
{
    return text_or(json_object_get(result, "preview"), "text", "");
}

static bool is_scorep(const json_t *result)
{
    return text_is(json_object_get(result, "suggestion"), "format", "scorep");
}

static char *rule_for(const json_t *subject, const json_t *result)
{
    const struct region region = {.kind = region_kind_named(text_or(subject, "kind", "")),
                                  .name = text_or(subject, "name", "")};
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    return is_scorep(result) ? rule_for_scorep(&region, false, others)
                             : rule_for_perfd(&region, true);
}

static const char *latest(const GPtrArray *filters)
{
    return filters && filters->len ? filters->pdata[filters->len - 1] : NULL;
}

static void remember(struct answerer *answerer, const char *before, const char *after)
{
    if (g_strcmp0(latest(answerer->filters), before) != 0) {
        g_clear_pointer(&answerer->filters, g_ptr_array_unref);
        answerer->filters = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(answerer->filters, g_strdup(before));
    }
    g_ptr_array_add(answerer->filters, g_strdup(after));
}

char *deed_exclude(struct answerer *answerer, const json_t *subject)
{
    struct error err;
    if (text_is(subject, "kind", "sample") || text_is(subject, "kind", "root"))
        return g_strdup("This row is no recorded call, so there is nothing to exclude");
    json_auto_t *result = ask_filter(answerer->source, &err);
    if (!result)
        return g_strdup(err.message);
    g_autofree char *rule = rule_for(subject, result);
    if (!rule)
        return g_strdup("The job's kind of filter has no rule for this region alone");
    g_autofree char *text = suggest_extend(text_in_force(result), is_scorep(result), rule);
    g_autofree char *done =
        g_strdup_printf("Excluded on all ranks (u undoes it): %s", text_or(subject, "name", ""));
    bool is_taken;
    char *notice = set_filter(answerer->source, text, done, &is_taken);
    if (is_taken)
        remember(answerer, text_in_force(result), text);
    return notice;
}

char *deed_undo(struct answerer *answerer)
{
    struct error err;
    GPtrArray *filters = answerer->filters;
    if (!filters || filters->len < 2)
        return g_strdup("There is no exclusion to undo");
    json_auto_t *result = ask_filter(answerer->source, &err);
    if (!result)
        return g_strdup(err.message);
    if (!g_str_equal(text_in_force(result), latest(filters)))
        return g_strdup("The filter has been changed elsewhere; see perfctl filter show");
    g_autofree char *text =
        suggest_extend(filters->pdata[filters->len - 2], is_scorep(result), NULL);
    bool is_taken;
    char *notice = set_filter(answerer->source, text, "The filter is as it was before", &is_taken);
    if (is_taken) {
        g_ptr_array_set_size(filters, (gint)filters->len - 2);
        g_ptr_array_add(filters, g_steal_pointer(&text));
    }
    return notice;
}

char *deed_trace(struct answerer *answerer, double seconds)
{
    struct error err;
    json_auto_t *summary = source_analyse(answerer->source, "summary", NULL, &err);
    const json_t *job = json_object_get(summary, "job");
    if (!job || flag_at(json_object_get(job, "trace"), "on"))
        return g_strdup(job ? "It is tracing already; perfctl trace dump writes the archive"
                            : err.message);
    g_autofree char *done =
        text_at(job, "directory")
            ? g_strdup_printf("Tracing for %g s, into %s/traces.otf2", seconds,
                              text_at(job, "directory"))
            : g_strdup_printf("Tracing for %g s; then use perfctl trace dump %s -o DIR", seconds,
                              text_or(job, "id", ""));
    bool is_taken;
    return send_order(answerer->source, "trace.start", json_pack("{sf}", "for_s", seconds), NULL,
                      done, &is_taken);
}
