#include "daemon/relay/asking.h"

#include "daemon/jobs/jobs.h"
#include "daemon/link/link.h"
#include "daemon/link/tabs.h"
#include "daemon/relay/outflow.h"
#include "daemon/relay/upward.h"

#define STATE "questions"
#define BACKLOG_MAX (64u << 20) /* of one user, for the one request that is long */

struct question {
    struct request *request;
    asking_fallback fallback;
    void *context;
    GDestroyNotify forget;
};

struct questions {
    GHashTable *by_number;
    gsize last_number;
};

static void destroy_questions(void *questions)
{
    g_hash_table_unref(((struct questions *)questions)->by_number);
    g_free(questions);
}

static struct questions *questions_of(struct peer *parent)
{
    struct questions *questions = peer_state(parent, STATE);
    if (!questions) {
        questions = g_new0(struct questions, 1);
        questions->by_number = g_hash_table_new(NULL, NULL);
        peer_set_state(parent, STATE, questions, destroy_questions);
    }
    return questions;
}

static const char *id_in(const struct request *request)
{
    return json_string_value(json_object_get(request->body, "job"));
}

const char *asking_public_id(const struct live_job *live)
{
    return live->outflow && live->outflow->root_id ? live->outflow->root_id : live->job->id;
}

bool asking_awaits_id(const struct live_job *live)
{
    return live->outflow && !live->outflow->root_id && !live->outflow->refused_us &&
           link_parent(live->daemon->link);
}

void asking_use_copy(struct request *request)
{
    const GPtrArray *jobs = jobs_all(request->daemon->jobs);
    for (guint i = jobs->len; id_in(request) && i-- > 0;) {
        const struct live_job *live = jobs->pdata[i];
        if (live->outflow && live->job->uid == request->uid &&
            g_str_equal(asking_public_id(live), id_in(request)))
            json_object_set_new(request->body, "job", json_string(live->job->id));
    }
}

/* A copy's id means nothing further up, so its token goes along. False if the job stays here. */
static bool find_token(const struct request *request, char **token)
{
    const char *id = id_in(request);
    *token = g_strdup(request->token);
    if (*token || !id || g_ascii_strtoull(id, NULL, 10) <= COPY_IDS_AFTER)
        return true;
    const struct live_job *live = jobs_find_id(request->daemon->jobs, request->uid, id);
    *token = live && live->outflow ? outflow_token(live->job) : NULL;
    return *token != NULL;
}

static void send_request(struct peer *parent, gsize number, const struct request *request,
                         const char *name, const char *token)
{
    struct wire_writer frame = heap_writer();
    g_autofree char *body = json_dumps(request->body, JSON_COMPACT);
    put_uints(&frame, UINTS(number, request->hops + 1, request->uid, request->is_operator,
                            request->payload != NULL));
    wire_put_string(&frame, name);
    put_optional(&frame, token);
    put_optional(&frame, body);
    if (request->payload)
        put_blob(&frame, request->payload);
    tabs_send(parent, request->asker, LINK_REQUEST, &frame);
}

/* What has come here goes first, so that the answer has it. */
bool asking_pass_up(struct request *request, const char *name, asking_fallback fallback,
                    void *context, GDestroyNotify forget)
{
    struct daemon *daemon = request->daemon;
    g_autofree char *token = NULL;
    if (!link_parent(daemon->link) || !link_relays(daemon->link, request->uid, NULL))
        return false;
    jobs_catch_up(daemon);
    upward_flush(daemon);
    struct peer *parent = link_parent(daemon->link);
    if (!parent || !find_token(request, &token))
        return false;
    if (tabs_backlog(parent, request->asker) > BACKLOG_MAX && g_str_equal(name, "filter.set")) {
        request_fail(request,
                     &(struct error){ERROR_LIMIT, "the link to the parent is full; try again"});
        return true;
    }
    struct questions *questions = questions_of(parent);
    const struct question question = {request, fallback, context, forget};
    g_hash_table_insert(questions->by_number, GSIZE_TO_POINTER(++questions->last_number),
                        g_memdup2(&question, sizeof question));
    send_request(parent, questions->last_number, request, name, token);
    return true;
}

static void finish(struct question *question, struct wire_string reply)
{
    if (reply.length)
        request_answer(question->request, g_bytes_new(reply.text, reply.length));
    else
        question->fallback(question->request, question->context);
    if (question->forget)
        question->forget(question->context);
    g_free(question);
}

void asking_take_reply(struct peer *parent, struct wire_reader *fields)
{
    void *question;
    const gsize number = wire_get_uint(fields);
    const struct wire_string reply = wire_get_string(fields);
    if (g_hash_table_steal_extended(questions_of(parent)->by_number, GSIZE_TO_POINTER(number), NULL,
                                    &question))
        finish(question, reply);
}

void asking_hear_down(struct peer *parent)
{
    GHashTable *by_number = questions_of(parent)->by_number;
    g_autoptr(GList) all = g_hash_table_get_values(by_number);
    g_hash_table_remove_all(by_number);
    for (const GList *at = all; at; at = at->next)
        finish(at->data, (struct wire_string){0});
}
