#include "cli/base/fields.h"
#include "cli/compare/earlier.h"
#include "cli/source/functions.h"
#include "cli/web/questions.h"
#include "lib/analysis/compare/diff.h"
#include "lib/base/text.h"

#define REGIONS_MAX 40

static json_t *own_digest(struct web_subject *subject, struct error *err)
{
    struct source *source = web_subject_source(subject, err);
    json_auto_t *request = json_object();
    json_auto_t *digest = source ? functions_analyse(source, "digest", request, err) : NULL;
    if (!digest)
        return NULL;
    json_object_set_new(digest, "source", text_json(subject->name));
    if (flag_at(digest, "timed") || !text_is(json_object_get(digest, "job"), "state", "imported"))
        return json_incref(digest);
    error_set(err, ERROR_INVALID, "%s has no times to compare", subject->name);
    return NULL;
}

json_t *web_answer_diff(struct web_subject *subject, json_t *request, struct error *err)
{
    g_autofree char *against = g_strdup(text_or(request, "against", subject->against));
    json_auto_t *b = own_digest(subject, err);
    if (!b)
        return NULL;
    struct earlier earlier;
    const bool has_any =
        against && g_ascii_strcasecmp(against, "previous") != 0
            ? earlier_named(&earlier, (char *[]){against, NULL}, b, subject->time_unit_s, err)
            : earlier_previous(&earlier, b, err);
    json_t *result = has_any ? diff_of(earlier.a, b, err) : NULL;
    earlier_clear(&earlier);
    if (result) {
        rows_keep(json_object_get(result, "regions"), REGIONS_MAX);
        json_object_set(result, "job", json_object_get(b, "job"));
    }
    return result;
}
