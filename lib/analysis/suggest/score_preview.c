#include "lib/analysis/suggest/score_preview.h"

#include "lib/analysis/core/options.h"
#include "lib/analysis/core/origins.h"
#include "lib/analysis/suggest/score_verdict.h"
#include "lib/filter/utf8.h"
#include "lib/model/job_filters.h"

/* Each match takes a bounded time, but a job may have many names, and the daemon other questions.
 */
#define MATCHING_MAX_S 8

/* NULL for none. */
static GBytes *text_in_force(const struct job *job, const struct process *process)
{
    const struct filter_term *term = process_filter_term(process);
    GBytes *text = term && term->filter != NO_INDEX ? job_filter_at(job, term->filter)->text : NULL;
    return text && g_bytes_get_size(text) ? text : NULL;
}

char *preview_text_of(const char *bytes, size_t size)
{
    char *text = g_malloc0(2 * size + 1);
    utf8_mend((struct span){bytes, size}, text);
    return text;
}

static bool has_running(const struct scope *scope)
{
    for (guint i = 0; i < scope->members->len; i++)
        if (scope_member(scope, i)->process->ending == WIRE_RUNNING)
            return true;
    return false;
}

/* Processes that have ended keep their last filter, which says nothing of those that run. */
static void find_in_force(struct preview *preview, const struct scope *scope)
{
    const bool wants_running = has_running(scope);
    GBytes *agreed = NULL;
    for (guint i = 0, asked = 0; i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        if (wants_running && process->ending != WIRE_RUNNING)
            continue;
        GBytes *text = text_in_force(scope->job, process);
        if (asked++ && text != agreed && !(text && agreed && g_bytes_equal(text, agreed))) {
            preview->origin = PREVIEW_MIXED;
            return;
        }
        agreed = text;
    }
    preview->origin = agreed ? PREVIEW_IN_FORCE : PREVIEW_NONE;
    if (agreed)
        preview->text = preview_text_of(g_bytes_get_data(agreed, NULL), g_bytes_get_size(agreed));
}

/* It may load tools of its own, or name those of the job. */
static struct filter *parse(const char *text, const char *name, const struct job *job,
                            struct error *err)
{
    struct filter_error error, live_error;
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    struct filter *filter = filter_parse(text, strlen(text), NULL, &error);
    if (!filter && !(filter = job_parse_live_filter(job, bytes, &live_error)))
        filter_error_explain(live_error.line > error.line ? &live_error : &error, name, err);
    return filter;
}

static void describe(struct preview *preview, const struct filter *filter)
{
    preview->is_scorep = filter->is_scorep;
    preview->has_statements = filter->rule_count || filter->tool_count || !filter->fences;
    for (uint32_t i = 0; i < filter->rule_count; i++) {
        const struct filter_rule *rule = &filter->rules[i];
        preview->switches_recording |= rule->action == FILTER_START || rule->action == FILTER_STOP;
        preview->counts_calls |= !filter_range_is_all(rule->calls) || rule->sequence_length;
    }
}

static bool judge(struct preview *preview, const struct score *score, struct filter *filter,
                  struct error *err)
{
    const guint count = score->scope->job->lists.regions->len;
    const gint64 deadline_us = g_get_monotonic_time() + (gint64)MATCHING_MAX_S * G_USEC_PER_SEC;
    g_autofree struct amount **sums = g_new0(struct amount *, count);
    g_autofree struct origin *origins = origins_by_region(score->scope->job);
    preview->verdicts = g_new0(enum filter_verdict, count);
    for (guint i = 0; i < score->seen->len; i++) {
        const struct entry *entry = score->seen->pdata[i];
        if (entry->group == GROUP_OTHER)
            continue;
        enum filter_verdict verdict =
            verdict_on(filter, entry->region, origins[entry->region->id].file);
        if (verdict == FILTER_RECORDED && preview->switches_recording)
            verdict = FILTER_DEPENDS;
        preview->verdicts[entry->region->id] = verdict;
        if (verdict != FILTER_RECORDED)
            sums[entry->region->id] =
                verdict == FILTER_DROPPED ? &preview->dropped : &preview->undecided;
        if (g_get_monotonic_time() > deadline_us)
            return error_set(err, ERROR_LIMIT,
                             "matching the filter against %u regions takes over %d s; use fewer or "
                             "simpler patterns",
                             score->seen->len, MATCHING_MAX_S);
    }
    score_add_up(score, sums);
    return true;
}

bool preview_init(struct preview *preview, const struct score *score, const json_t *options,
                  struct error *err)
{
    const char *given = NULL, *name = NULL;
    *preview = (struct preview){.origin = PREVIEW_GIVEN};
    if (!option_text(options, "filter", &given, err) ||
        !option_text(options, "filter_name", &name, err))
        return false;
    preview->text = g_strdup(given);
    if (!given)
        find_in_force(preview, score->scope);
    if (!preview->text)
        return true;
    struct filter *filter =
        parse(preview->text, name ? name : "the filter", score->scope->job, err);
    if (!filter)
        return false;
    describe(preview, filter);
    bool done = judge(preview, score, filter, err);
    filter_destroy(filter);
    return done;
}

void preview_clear(struct preview *preview)
{
    g_free(preview->text);
    g_free(preview->verdicts);
}
