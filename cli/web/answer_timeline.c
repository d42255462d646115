#include "cli/base/fields.h"
#include "cli/web/questions.h"
#include "lib/timeline/index.h"
#include "lib/timeline/moment.h"
#include "lib/timeline/picture.h"

static bool is_running(struct source *source)
{
    if (source_is_foreign(source))
        return false;
    json_auto_t *summary = source_analyse(source, "summary", NULL, &(struct error){0});
    return !summary || text_is(json_object_get(summary, "job"), "state", "running");
}

/* A source gives its spool as of the first time, so each reading opens it anew. */
static const struct trace_index *index_of(struct web_subject *subject, const json_t *request,
                                          struct error *err)
{
    const long long reading = integer_at(request, "reading");
    if (subject->index && (reading <= subject->reading || subject->is_index_final))
        return subject->index;
    trace_index_destroy(subject->index);
    struct source *source = web_subject_source(subject, err);
    subject->is_index_final = source && !is_running(source);
    struct trace *trace = source ? source_trace(source, err) : NULL;
    subject->index = trace ? trace_index_create(trace, err) : NULL;
    subject->reading = reading;
    trace_close(trace);
    if (source && !source_is_foreign(source)) /* its profile would be read from the trace again */
        web_subject_close_source(subject);
    return subject->index;
}

json_t *web_answer_timeline(struct web_subject *subject, json_t *request, struct error *err)
{
    const struct trace_index *index = index_of(subject, request, err);
    return index ? timeline_picture(index, request) : NULL;
}

json_t *web_answer_moment(struct web_subject *subject, json_t *request, struct error *err)
{
    const struct trace_index *index = index_of(subject, request, err);
    return index ? timeline_moment(index, request, err) : NULL;
}
