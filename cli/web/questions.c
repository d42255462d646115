#include "cli/web/questions.h"

#include "cli/base/fields.h"
#include "cli/source/functions.h"
#include "cli/source/view.h"
#include "cli/symbols/sites.h"
#include "lib/base/text.h"

static json_t *answer_view(const struct view *view, struct web_subject *subject, json_t *request,
                           struct error *err)
{
    struct source *source = web_subject_source(subject, err);
    return source ? view_ask(view, source, request, err) : NULL;
}

/* Another tool's file may name no command. */
static json_t *answer_summary(struct web_subject *subject, json_t *request, struct error *err)
{
    struct source *source = web_subject_source(subject, err);
    json_t *result = source ? source_analyse(source, "summary", request, err) : NULL;
    if (result)
        json_object_set_new(result, "source", text_json(subject->name));
    return result;
}

static json_t *answer_anomalies(struct web_subject *subject, json_t *request, struct error *err)
{
    return answer_view(&anomalies_view, subject, request, err);
}

static json_t *answer_roofline(struct web_subject *subject, json_t *request, struct error *err)
{
    return answer_view(&roofline_view, subject, request, err);
}

static const struct web_question questions[] = {
    {"summary", "", .answer = answer_summary},
    {"why", "", .analysis = "why"},
    {"regions", "", "{\"top\": 12}", .analysis = "report"},
    {"tree", "rank last_s", "{\"tree\": true, \"top\": 3000}", .analysis = "report"},
    {"spread", "path sampled last_s", .analysis = "spread"},
    {"comm", "last_s", "{\"top\": 100000}", .analysis = "comm"},
    {"curves", "rank", .analysis = "curves"},
    {"lines", "rank", "{\"top\": 50}", .analysis = "lines"},
    {"sampled_lines", "rank", "{\"top\": 15}", .answer = web_answer_sampled_lines, LANE_SLOW},
    {"filter", "", .analysis = "filter"},
    {"anomalies", "", "{\"shows_map\": true, \"shows_backtraces\": true, \"top\": 50}",
     .answer = answer_anomalies, LANE_SLOW},
    {"roofline", "rank last_s", "{\"top\": 15, \"never_measures\": true}",
     .answer = answer_roofline},
    {"diff", "against", .answer = web_answer_diff, LANE_SLOW},
    {"timeline", "reading from_s to_s columns first_row rows open rank marks",
     .answer = web_answer_timeline, LANE_SLOW},
    {"moment", "reading row at_s", .answer = web_answer_moment, LANE_SLOW},
    {"filter.check", "text", .answer = web_check_filter, LANE_TYPING},
    {"filter.set", "text", .answer = web_set_filter, .is_order = true},
    {"trace.start", "", "{\"for_s\": 5.0}", .answer = web_start_trace, .is_order = true},
};

const struct web_question *web_question_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
        if (g_strcmp0(questions[i].name, name) == 0)
            return &questions[i];
    return NULL;
}

/* Some options of the commands name files to write, so only the listed ones get through. */
static json_t *request_for(const struct web_question *question, const json_t *options)
{
    json_t *request = json_loads(question->fixed ? question->fixed : "{}", 0, NULL);
    g_auto(GStrv) keys = g_strsplit(question->keys, " ", 0);
    for (char **key = keys; *key; key++)
        if (json_object_get(options, *key))
            json_object_set(request, *key, json_object_get(options, *key));
    return request;
}

static json_t *analyse(const char *analysis, struct web_subject *subject, json_t *request,
                       struct error *err)
{
    struct source *source = web_subject_source(subject, err);
    json_t *result = source ? functions_analyse(source, analysis, request, err) : NULL;
    sites_name(result);
    return result;
}

static bool may_be_stale(struct source *source, const json_t *result, const struct error *err)
{
    const char *id;
    if (!result)
        return err->code == ERROR_FAILED;
    return text_is(json_object_get(result, "job"), "state", "running") &&
           !source_daemon(source, &id, &(struct error){0});
}

json_t *web_question_ask(const struct web_question *question, struct web_subject *subject,
                         const json_t *options)
{
    struct error err = {0};
    json_auto_t *request = request_for(question, options);
    json_t *result = question->analysis ? analyse(question->analysis, subject, request, &err)
                                        : question->answer(subject, request, &err);
    if (subject->source && !subject->is_frozen && may_be_stale(subject->source, result, &err)) {
        json_object_set_new(result, "from_disk", json_true());
        web_subject_close_source(subject);
    }
    return result ? json_pack("{so}", "result", result)
                  : json_pack("{s{ssso}}", "error", "code", error_code_name(err.code), "message",
                              text_json(err.message));
}
