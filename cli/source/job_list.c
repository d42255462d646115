#include "cli/source/job_list.h"

#include <unistd.h>

#include "cli/base/fields.h"
#include "lib/analysis/analysis.h"
#include "lib/store/catalog.h"

struct list {
    json_t *jobs;
    uint64_t omitted;
};

static bool is_full(const json_t *jobs, const struct job_choice *choice)
{
    return choice->limit && json_array_size(jobs) >= choice->limit;
}

static json_t *ask_page(const struct keeper *keeper, uid_t uid, const struct job_choice *choice,
                        struct error *err)
{
    json_auto_t *arguments = job_choice_json(choice);
    if (uid != geteuid())
        json_object_set_new(arguments, "owner", json_integer(uid));
    json_auto_t *page = connection_request(keeper->connection, "job.list", arguments, NULL, err);
    if (page && !json_is_array(json_object_get(page, "jobs"))) {
        error_set(err, ERROR_FAILED, "the daemon sent no list of jobs");
        return NULL;
    }
    return json_incref(page);
}

/* A daemon gives some thousand at a time. */
static struct list ask(const struct keeper *keeper, uid_t uid, const struct job_choice *choice,
                       struct error *err)
{
    json_auto_t *jobs = json_array();
    for (struct job_choice rest = *choice;;) {
        json_auto_t *page = ask_page(keeper, uid, &rest, err);
        json_t *more = json_object_get(page, "jobs");
        if (!page)
            return (struct list){NULL, 0};
        json_array_extend(jobs, more);
        const uint64_t omitted = (uint64_t)integer_at(page, "omitted");
        rest.before =
            shelf_parse_id(text_at(json_array_get(more, json_array_size(more) - 1), "id"));
        rest.limit -= rest.limit ? (uint32_t)json_array_size(more) : 0;
        if (!omitted || !rest.before || is_full(jobs, choice))
            return (struct list){json_incref(jobs), omitted};
    }
}

static struct list list_of(const struct keeper *keeper, uid_t uid, const struct job_choice *choice,
                           struct error *err)
{
    struct list list = {0};
    if (keeper->connection)
        return ask(keeper, uid, choice, err);
    list.jobs = catalog_summaries((struct shelf){keeper->state_dir, uid}, choice, NULL,
                                  analysis_summary, &list.omitted);
    return list;
}

json_t *keeper_jobs(const struct keeper *keeper, const struct job_choice *choice, struct error *err)
{
    return list_of(keeper, geteuid(), choice, err).jobs;
}

/* Ids count up within a list, so its order is kept; only the lists are merged by time. */
static void merge(struct list *whole, struct list part, const struct job_choice *choice)
{
    json_auto_t *first = whole->jobs, *second = part.jobs;
    const size_t count = json_array_size(first) + json_array_size(second);
    whole->jobs = json_array();
    for (size_t i = 0, j = 0; i + j < count && !is_full(whole->jobs, choice);) {
        json_t *left = json_array_get(first, i), *right = json_array_get(second, j);
        bool is_right = !left || number_at(right, "start_time") > number_at(left, "start_time");
        json_array_append(whole->jobs, is_right ? right : left);
        *(is_right ? &j : &i) += 1;
    }
    whole->omitted += part.omitted + count - json_array_size(whole->jobs);
}

static bool is_own_daemon(const struct keeper *keeper)
{
    return geteuid() != 0 && keeper->connection && !flag_at(keeper->status, "system") &&
           integer_at(keeper->status, "uid") == geteuid();
}

static json_t *users_of(const struct keeper *keeper, uid_t uid, struct error *err)
{
    /* An operator is one at the system daemon, and not at a daemon of their own. */
    if (is_own_daemon(keeper) && uid != geteuid())
        return uid == EVERY_USER ? json_pack("[I]", (json_int_t)geteuid()) : json_array();
    if (uid != EVERY_USER)
        return json_pack("[I]", (json_int_t)uid);
    if (!keeper->connection)
        return catalog_users_json(keeper->state_dir);
    json_auto_t *result = connection_request(keeper->connection, "job.users", NULL, NULL, err);
    if (result && !json_object_get(result, "uids"))
        error_set(err, ERROR_FAILED, "the daemon sent no list of users");
    return json_incref(json_object_get(result, "uids"));
}

static bool add_keeper(struct list *whole, const struct keeper *keeper, uid_t uid,
                       const struct job_choice *choice, struct error *err)
{
    json_auto_t *uids = users_of(keeper, uid, err);
    for (size_t i = 0; i < json_array_size(uids); i++) {
        json_t *owner = json_array_get(uids, i);
        const struct list part = list_of(keeper, (uid_t)json_integer_value(owner), choice, err);
        if (!part.jobs)
            return false;
        for (size_t k = 0; uid != geteuid() && k < json_array_size(part.jobs); k++)
            json_object_set(json_array_get(part.jobs, k), "uid", owner);
        merge(whole, part, choice);
    }
    return uids != NULL;
}

json_t *keepers_jobs(uid_t uid, const struct job_choice *choice, uint64_t *omitted,
                     struct error *err)
{
    g_autoptr(GPtrArray) keepers = keepers_find(KEEPERS_TIMEOUT_MS);
    struct list whole = {json_array(), 0};
    for (guint i = 0; i < keepers->len; i++) {
        if (!add_keeper(&whole, keepers->pdata[i], uid, choice, err)) {
            json_decref(whole.jobs);
            return NULL;
        }
    }
    if (omitted)
        *omitted = whole.omitted;
    return whole.jobs;
}
