#include "daemon/requests/routing.h"

#include "daemon/link/link.h"
#include "daemon/relay/asking.h"
#include "daemon/requests/requests.h"

static void answer_here(struct request *request, void *unused G_GNUC_UNUSED)
{
    asking_use_copy(request);
    request_kind_named(request->name)->handle(request);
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

bool routing_takes(struct request *request, enum way way)
{
    if (!link_relays(request->daemon->link, request->uid, NULL))
        return false;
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
