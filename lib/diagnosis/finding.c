#include "lib/diagnosis/finding.h"

#include "lib/analysis/core/rank_list.h"
#include "lib/base/text.h"

static G_GNUC_PRINTF(1, 0) json_t *sentence(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return text_json(text);
}

json_t *finding_add(struct diagnosis *diagnosis, const char *kind, const char *verdict,
                    const GArray *ranks, const char *summary, ...)
{
    va_list arguments;
    va_start(arguments, summary);
    json_t *text = sentence(summary, arguments);
    va_end(arguments);
    g_autoptr(GArray) nobody = rank_set_create();
    json_t *finding = add_object(diagnosis->findings);
    put_text(finding, "kind", kind);
    put_text(finding, "verdict", verdict);
    rank_set_put(ranks ? ranks : nobody, finding);
    put(finding, "summary", text);
    put_array(finding, "places");
    put_array(finding, "evidence");
    put(finding, "advice", NULL);
    return finding;
}

void finding_evidence(json_t *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *text = sentence(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(finding, "evidence"), text);
}

void finding_advise(json_t *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *text = sentence(format, arguments);
    va_end(arguments);
    put(finding, "advice", text);
}

bool *chosen_none(const struct survey *survey)
{
    return g_new0(bool, survey_count(survey) + 1);
}

const struct subject *chosen_first(const struct survey *survey, const bool *is_chosen)
{
    for (guint i = 0; i < survey_count(survey); i++)
        if (is_chosen[i])
            return survey_at(survey, i);
    return NULL;
}

GArray *chosen_ranks(const struct survey *survey, const bool *is_chosen)
{
    GArray *ranks = rank_set_create();
    for (guint i = 0; i < survey_count(survey); i++)
        if (is_chosen[i])
            rank_set_add(ranks, survey_at(survey, i)->member->rank);
    return ranks;
}

GArray *listed_ranks(const struct survey *survey, const GArray *subjects)
{
    GArray *ranks = rank_set_create();
    for (guint i = 0; i < subjects->len; i++)
        rank_set_add(ranks, survey_at(survey, g_array_index(subjects, uint32_t, i))->member->rank);
    return ranks;
}

struct who who_ranks(const GArray *ranks)
{
    g_autofree char *phrase = rank_set_phrase(ranks);
    struct who who = {.is_one = !g_str_has_prefix(phrase, "ranks")};
    g_strlcpy(who.text, strcmp(phrase, "no rank") ? phrase : "a process with no rank",
              sizeof who.text);
    return who;
}

struct who who_chosen(const struct survey *survey, const bool *is_chosen)
{
    g_autoptr(GArray) ranks = chosen_ranks(survey, is_chosen);
    return who_ranks(ranks);
}

struct word phrase_instant(const struct diagnosis *diagnosis, int64_t time_ns)
{
    return format_seconds(scope_instant_s(diagnosis->scope, time_ns));
}

struct word phrase_end(const struct process *process)
{
    switch (process->ending) {
    case WIRE_EXITED:
        return format_word("exit %d", process->status);
    case WIRE_SIGNALLED:
        return format_signal(process->status);
    case WIRE_ABORTED:
        return format_word("MPI_Abort(%d)", process->status);
    case WIRE_VANISHED:
        return format_word("gone with no last report");
    default:
        return (struct word){""};
    }
}
