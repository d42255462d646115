/* What the page can do to a running job, and the check of a filter before that. */
#include "cli/base/fields.h"
#include "cli/filter/filter_warnings.h"
#include "cli/source/order.h"
#include "cli/web/questions.h"
#include "lib/base/text.h"

#define FILTER_NAME_SHOWN "(perfctl web)"

static json_t *warnings_json(const struct filter_file *file)
{
    g_auto(GStrv) warnings = filter_warnings(file);
    json_t *list = json_array();
    for (char **warning = warnings; *warning; warning++)
        json_array_append_new(list, text_json(*warning));
    return list;
}

json_t *web_check_filter(struct web_subject *subject G_GNUC_UNUSED, json_t *request,
                         struct error *err G_GNUC_UNUSED)
{
    struct filter_error error;
    g_autoptr(filter_file) file = g_new0(struct filter_file, 1);
    file->name = g_strdup("filter");
    file->text = g_strdup(text_or(request, "text", ""));
    file->size = strlen(file->text);
    if (!(file->filter = filter_parse(file->text, file->size, NULL, &error)))
        return json_pack("{s{sisiso}}", "fault", "line", (int)error.line, "column",
                         (int)error.column, "message", text_json(error.message));
    return json_pack("{siso}", "rules", (int)file->filter->rule_count, "warnings",
                     warnings_json(file));
}

static json_t *give_order(struct web_subject *subject, const struct order *order, struct error *err)
{
    struct source *source = web_subject_source(subject, err);
    return source ? order_ask(order, source, err) : NULL;
}

json_t *web_set_filter(struct web_subject *subject, json_t *request, struct error *err)
{
    const char *text = text_at(request, "text");
    if (!text) {
        error_set(err, ERROR_INVALID, "filter.set needs a \"text\"");
        return NULL;
    }
    json_auto_t *body = json_pack("{ss}", "name", FILTER_NAME_SHOWN);
    g_autoptr(GBytes) payload = *text ? g_bytes_new_static(text, strlen(text)) : NULL;
    return give_order(
        subject, &(struct order){.request = *text ? "filter.set" : "filter.clear", body, payload},
        err);
}

/* A time limit would end a trace that is meant to go on. */
json_t *web_start_trace(struct web_subject *subject, json_t *request, struct error *err)
{
    struct source *source = web_subject_source(subject, err);
    json_auto_t *summary = source ? source_analyse(source, "summary", NULL, err) : NULL;
    if (!summary)
        return NULL;
    if (!flag_at(json_object_get(json_object_get(summary, "job"), "trace"), "on"))
        return give_order(subject, &(struct order){.request = "trace.start", request}, err);
    error_set(err, ERROR_INVALID, "the job is tracing already");
    return NULL;
}
