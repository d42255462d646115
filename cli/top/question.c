#include "cli/top/question.h"

#include <unistd.h>

#include "cli/functions.h"
#include "cli/job_list.h"
#include "cli/sites.h"

#define JOBS_MAX 200
#define LIVE_WINDOW_S 5
#define LIVE_STRIP_S 60

void question_clear(struct question *question)
{
    g_free(question->source);
    json_decref(question->subject);
    *question = (struct question){0};
}

void answer_clear(struct answer *answer)
{
    json_t *parts[] = {answer->job, answer->why, answer->stack, answer->result};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        json_decref(parts[i]);
    g_free(answer->error);
    g_free(answer->notice);
    *answer = (struct answer){0};
}

void answerer_clear(struct answerer *answerer)
{
    source_close(answerer->source);
    g_free(answerer->name);
    g_clear_pointer(&answerer->filters, g_ptr_array_unref);
    *answerer = (struct answerer){0};
}

static bool open_source(struct answerer *answerer, const struct question *question,
                        struct error *err)
{
    if (g_strcmp0(answerer->name, question->source) != 0) {
        answerer_clear(answerer);
        answerer->name = g_strdup(question->source);
    }
    if (!answerer->source && (answerer->source = source_open(answerer->name, err)))
        source_set_time_unit(answerer->source, question->time_unit_s);
    return answerer->source;
}

static json_t *request_for(const struct question *question)
{
    if (question->rank == ALL_RANKS || question->page->holds != ROWS_OF_REGIONS)
        return json_object();
    return json_pack("{ss}", "rank",
                     question->rank < 0 ? "none" : format_word("%d", question->rank).text);
}

static json_t *ask_page(struct source *source, const struct question *question, const json_t *job,
                        struct error *err)
{
    const struct page *page = question->page;
    json_auto_t *request = request_for(question);
    const double live_s = page == &page_strip ? LIVE_STRIP_S : LIVE_WINDOW_S;
    const double last_s = question->last_s != WINDOW_BY_STATE ? question->last_s
                          : text_is(job, "state", "running")  ? live_s
                                                              : 0;
    if (page->has_window && last_s > 0)
        json_object_set_new(request, "last_s", json_real(last_s));
    if (page->flag)
        json_object_set_new(request, page->flag, json_true());
    json_t *result = functions_analyse(source, page->analysis, request, err);
    if (page == &page_why)
        sites_name(result);
    return result;
}

static char *do_deed(struct answerer *answerer, const struct question *question)
{
    return question->deed == DEED_EXCLUDE ? deed_exclude(answerer, question->subject)
           : question->deed == DEED_UNDO  ? deed_undo(answerer)
           : question->deed == DEED_TRACE ? deed_trace(answerer, question->trace_s)
                                          : NULL;
}

static void ask_job(struct answerer *answerer, const struct question *question,
                    struct answer *answer, struct error *err)
{
    struct source *source = answerer->source;
    struct error ignored;
    const char *id;
    answer->notice = do_deed(answerer, question);
    json_auto_t *summary = source_analyse(source, "summary", NULL, err);
    if (!(answer->job = json_incref(json_object_get(summary, "job"))))
        return;
    answer->result = ask_page(source, question, answer->job, err);
    answer->why = question->page == &page_why ? json_incref(answer->result)
                                              : source_analyse(source, "why", NULL, &ignored);
    json_auto_t *request = request_for(question);
    if (json_object_size(request))
        answer->stack = source_analyse(source, "stacks", request, &ignored);
    answer->has_daemon = source_daemon(source, &id, &ignored);
}

struct answer answerer_ask(struct answerer *answerer, const struct question *question)
{
    struct answer answer = {0};
    struct error err;
    if (!question->page->analysis) {
        json_t *jobs = keepers_jobs(geteuid(), &(struct job_choice){.limit = JOBS_MAX}, NULL, &err);
        answer.result = jobs ? json_pack("{so}", "jobs", jobs) : NULL;
    } else if (open_source(answerer, question, &err)) {
        ask_job(answerer, question, &answer, &err);
        /* The next question then finds a new daemon, or newer figures on disk. */
        if (!answer.has_daemon && (!answer.job || text_is(answer.job, "state", "running")))
            source_close(g_steal_pointer(&answerer->source));
    }
    answer.error = answer.result ? NULL : g_strdup(err.message);
    return answer;
}
