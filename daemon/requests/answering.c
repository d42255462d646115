#include "daemon/requests/answering.h"

#include "daemon/jobs/jobs.h"
#include "daemon/link/tabs.h"
#include "daemon/relay/asking.h"
#include "daemon/relay/fields.h"
#include "daemon/requests/query.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/analysis.h"
#include "lib/store/job_choice.h"

#define STATE "answers" /* the set of those that are being worked on */
#define HOPS_MAX 32
#define OPEN_PER_USER_MAX 2048
#define BACKLOG_MAX (256u << 20) /* of one user */

struct answer {
    struct request request;
    struct peer *child; /* NULL once it has gone */
    uint64_t number;
    char *name, *token;
};

/* With no reply, the child answers by itself. */
static void send_answer(struct request *request, GBytes *reply)
{
    g_autofree struct answer *answer = (struct answer *)request;
    if (answer->child) {
        struct wire_writer frame = heap_writer();
        wire_put_uint(&frame, answer->number);
        if (reply)
            put_blob(&frame, reply);
        else
            wire_put_uint(&frame, 0);
        tabs_send(answer->child, request->asker, LINK_REPLY, &frame);
        g_hash_table_remove(peer_state(answer->child, STATE), answer);
    }
    request->daemon->open_answers--;
    g_bytes_unref(reply);
    g_bytes_unref(request->payload);
    json_decref(request->body);
    g_free(answer->name);
    g_free(answer->token);
}

static char *get_copy(struct wire_reader *fields)
{
    const struct wire_string string = wire_get_string(fields);
    return string.length ? g_utf8_make_valid(string.text, (gssize)string.length) : NULL;
}

static struct answer *read_request(struct peer *child, struct wire_reader *fields)
{
    struct answer *answer = g_new(struct answer, 1);
    struct request *request = &answer->request;
    *answer = (struct answer){
        {child->daemon, .answer = send_answer}, child, .number = wire_get_uint(fields)};
    request->hops = (unsigned)wire_get_uint(fields);
    const uid_t uid = (uid_t)wire_get_below(fields, UINT32_MAX);
    request->asker = request->uid = child->grant.token ? child->grant.uid : uid;
    request->is_operator = wire_get_uint(fields) && !child->grant.token;
    const bool has_payload = wire_get_uint(fields);
    request->name = answer->name = get_copy(fields);
    request->token = answer->token = get_copy(fields);
    const struct wire_string body = wire_get_string(fields);
    request->body = json_loadb(body.text, body.length, 0, NULL);
    if (has_payload) {
        const struct wire_string payload = wire_get_string(fields);
        request->payload = g_bytes_new(payload.text, payload.length);
    }
    fields->failed |= !request->name || !json_is_object(request->body);
    if (!peer_state(child, STATE))
        peer_set_state(child, STATE, g_hash_table_new(NULL, NULL),
                       (GDestroyNotify)g_hash_table_unref);
    g_hash_table_add(peer_state(child, STATE), answer);
    child->daemon->open_answers++;
    return answer;
}

static json_t *list_one_job(struct query *query)
{
    struct job_choice choice;
    struct job *job =
        job_choice_read(&choice, query->request->body, &query->error) ? query_job(query) : NULL;
    if (!job)
        return NULL;
    json_auto_t *summary = analysis_summary(job);
    job_destroy(job);
    return json_pack("{s[O*]}", "jobs", job_choice_takes(&choice, summary) ? summary : NULL);
}

/* A ticket reaches one job of one user, and only requests about one job. */
static void answer_for_ticket(struct request *request, const struct grant *grant)
{
    struct live_job *live = jobs_find_token(request->daemon->jobs, grant->uid, grant->token);
    const char *id = json_string_value(json_object_get(request->body, "job"));
    const bool is_that_job = live && (request->token ? g_str_equal(request->token, grant->token)
                                      : id           ? g_str_equal(id, asking_public_id(live))
                                                     : true);
    const enum way way = request_kind_named(request->name)->way;
    const bool is_list = g_str_equal(request->name, "job.list");
    if (!is_that_job || !(is_list || way == WAY_QUERY || way == WAY_ORDER)) {
        request_answer(request, NULL);
        return;
    }
    request->token = NULL;
    json_object_del(request->body, "owner");
    json_object_set_new(request->body, "job", json_string(live->job->id));
    if (is_list)
        query_submit(request, list_one_job);
    else
        requests_dispatch(request);
}

/* False if only a daemon below knows the job. */
static bool resolve_token(struct request *request)
{
    const struct live_job *live =
        request->token ? jobs_find_token(request->daemon->jobs, request->uid, request->token)
                       : NULL;
    if (live)
        json_object_set_new(request->body, "job", json_string(live->job->id));
    return live || !request->token;
}

/* A user's copying holds back nothing but more of their own. */
static bool is_one_too_many(struct peer *child, const struct request *request)
{
    static const char *const bulky[] = {"job.save", "spool.read", NULL};
    GHashTableIter at;
    unsigned count = 0;
    g_hash_table_iter_init(&at, peer_state(child, STATE));
    for (void *other; g_hash_table_iter_next(&at, &other, NULL);)
        count += ((const struct request *)other)->asker == request->asker;
    return count > OPEN_PER_USER_MAX || (tabs_backlog(child, request->asker) > BACKLOG_MAX &&
                                         request->name && g_strv_contains(bulky, request->name));
}

void answering_take_request(struct peer *child, struct wire_reader *fields)
{
    struct request *request = &read_request(child, fields)->request;
    if (request->hops > HOPS_MAX)
        request_fail(request,
                     &(struct error){ERROR_FAILED, "the daemons' `parent` settings form a circle"});
    else if (is_one_too_many(child, request))
        request_fail(request, &(struct error){ERROR_LIMIT, "the parent has too many requests of "
                                                           "yours from this host; try again"});
    else if (!fields->failed && child->grant.token)
        answer_for_ticket(request, &child->grant);
    else if (!fields->failed && request_kind_named(request->name)->way != WAY_HERE &&
             resolve_token(request))
        requests_dispatch(request);
    else
        request_answer(request, NULL);
}

void answering_hear_down(struct peer *child)
{
    GHashTable *answers = peer_state(child, STATE);
    g_autoptr(GList) all = answers ? g_hash_table_get_keys(answers) : NULL;
    for (const GList *at = all; at; at = at->next)
        ((struct answer *)at->data)->child = NULL;
}
