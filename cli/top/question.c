#include "cli/top/question.h"

#include <unistd.h>

#include "cli/source/functions.h"
#include "cli/source/job_list.h"
#include "cli/source/view.h"
#include "cli/symbols/sites.h"

#define JOBS_MAX 200
#define LIVE_WINDOW_S 5
#define LIVE_STRIP_S 60
#define WHY_REUSE_FACTOR 20
#define WHY_REUSE_MAX_US 10000000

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
    json_decref(answerer->why);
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
    if (!answerer->source)
        answerer->source = source_open_in(answerer->name, question->time_unit_s, err);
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
    json_t *result = page == &page_strip ? anomalies_view.analyse(source, request, err)
                                         : functions_analyse(source, page->analysis, request, err);
    if (page == &page_why)
        sites_name_from(result, naming_symbols(source_naming(source)));
    return result;
}

static char *do_deed(struct answerer *answerer, const struct question *question)
{
    return question->deed == DEED_EXCLUDE ? deed_exclude(answerer, question->subject)
           : question->deed == DEED_UNDO  ? deed_undo(answerer)
           : question->deed == DEED_TRACE ? deed_trace(answerer, question->trace_s)
                                          : NULL;
}

/* For thousands of ranks the verdict costs as much as a page, and no key should wait for both. */
static json_t *ask_why(struct answerer *answerer, const json_t *job)
{
    const gint64 start_us = g_get_monotonic_time();
    if (start_us < answerer->why_until_us &&
        text_is(json_object_get(answerer->why, "job"), "state", text_or(job, "state", "")))
        return json_incref(answerer->why);
    json_decref(answerer->why);
    answerer->why = functions_analyse(answerer->source, "why", NULL, &(struct error){0});
    answerer->why_until_us =
        start_us + MIN(WHY_REUSE_FACTOR * (g_get_monotonic_time() - start_us), WHY_REUSE_MAX_US);
    return json_incref(answerer->why);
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
    answer->why =
        question->page == &page_why ? json_incref(answer->result) : ask_why(answerer, answer->job);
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
