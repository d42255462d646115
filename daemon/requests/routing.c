#include "daemon/requests/routing.h"

#include "daemon/link/link.h"
#include "daemon/relay/asking.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/analysis.h"

enum way {
    WAY_OTHER, /* to the root, or else answered here */
    WAY_QUERY, /* the same, and about one job */
    WAY_ORDER, /* to the root or not at all, since that alone makes versions */
    WAY_HERE,
};

static const struct {
    const char *name;
    enum way way;
} ways[] = {
    {"daemon.status", WAY_HERE}, {"job.open", WAY_HERE},     {"job.close", WAY_HERE},
    {"job.listen", WAY_HERE},    {"job.prune", WAY_HERE},    {"filter.set", WAY_ORDER},
    {"filter.clear", WAY_ORDER}, {"lines.on", WAY_ORDER},    {"lines.off", WAY_ORDER},
    {"counters.set", WAY_ORDER}, {"trace.start", WAY_ORDER}, {"trace.stop", WAY_ORDER},
    {"trace.flush", WAY_ORDER},  {"job.save", WAY_QUERY},    {"job.await", WAY_QUERY},
    {"filter.show", WAY_QUERY},  {"spool.list", WAY_QUERY},  {"spool.read", WAY_QUERY},
};

static enum way way_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (g_str_equal(name, ways[i].name))
            return ways[i].way;
    const bool is_analysis = analysis_answers(name);
    return is_analysis ? WAY_QUERY : WAY_OTHER;
}

bool routing_may_come_from_child(const char *name)
{
    return way_of(name) != WAY_HERE;
}

bool routing_is_about_one_job(const char *name)
{
    return way_of(name) == WAY_QUERY || way_of(name) == WAY_ORDER;
}

static void answer_here(struct request *request, void *unused G_GNUC_UNUSED)
{
    asking_use_copy(request);
    requests_handle(request);
}

static void refuse_order(struct request *request, bool was_sent)
{
    struct error err;
    const struct link *link = request->daemon->link;
    if (link_parent(link))
        error_set(&err, ERROR_NOT_FOUND,
                  "the parent %s has no such job running; perfctl jobs lists your jobs",
                  link_parent_name(link));
    else if (was_sent)
        error_set(&err, ERROR_FAILED,
                  "the parent %s was lost before it answered, so the order may or may not hold",
                  link_parent_name(link));
    else
        error_set(&err, ERROR_FAILED, "nothing has changed, since orders come from the root: %s",
                  link_parent_trouble(link));
    request_fail(request, &err);
}

static void refuse_sent_order(struct request *request, void *unused G_GNUC_UNUSED)
{
    refuse_order(request, true);
}

bool routing_takes(struct request *request)
{
    if (!link_relays(request->daemon->link, request->uid, NULL))
        return false;
    const enum way way = way_of(request->name);
    if (way != WAY_HERE &&
        asking_pass_up(request, request->name, way == WAY_ORDER ? refuse_sent_order : answer_here,
                       NULL, NULL))
        return true;
    if (way == WAY_ORDER)
        refuse_order(request, false);
    else
        answer_here(request, NULL);
    return true;
}
