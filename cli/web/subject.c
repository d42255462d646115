#include "cli/web/subject.h"

#include "cli/base/fields.h"
#include "lib/timeline/index.h"

static char *lasting_name(const struct web_subject *subject, const json_t *job)
{
    const char *name = subject->name, *directory = source_directory(subject->source);
    if (name && name[0] == '@' && !g_file_test(name, G_FILE_TEST_EXISTS))
        return g_strconcat(text_or(job, "id", ""), name, NULL);
    if (name)
        return g_strdup(name);
    return g_strdup(directory && g_file_test(directory, G_FILE_TEST_IS_DIR) ? directory
                                                                            : text_at(job, "id"));
}

bool web_subject_open(struct web_subject *subject, const char *name, const char *against,
                      double time_unit_s, struct error *err)
{
    *subject = (struct web_subject){g_strdup(name), g_strdup(against), .time_unit_s = time_unit_s};
    struct source *source = web_subject_source(subject, err);
    json_auto_t *summary = source ? source_analyse(source, "summary", NULL, err) : NULL;
    if (!summary) {
        web_subject_clear(subject);
        return false;
    }
    char *lasting = lasting_name(subject, json_object_get(summary, "job"));
    g_free(subject->name);
    subject->name = lasting;
    return true;
}

struct web_subject web_subject_copy(const struct web_subject *subject)
{
    return (struct web_subject){g_strdup(subject->name), g_strdup(subject->against),
                                .time_unit_s = subject->time_unit_s};
}

void web_subject_clear(struct web_subject *subject)
{
    trace_index_destroy(subject->index);
    source_close(subject->source);
    g_free(subject->name);
    g_free(subject->against);
    *subject = (struct web_subject){0};
}

struct source *web_subject_source(struct web_subject *subject, struct error *err)
{
    if (!subject->source && (subject->source = source_open(subject->name, err)) &&
        source_is_foreign(subject->source))
        source_set_time_unit(subject->source, subject->time_unit_s);
    return subject->source;
}

void web_subject_close_source(struct web_subject *subject)
{
    source_close(g_steal_pointer(&subject->source));
}
