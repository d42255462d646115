/* job.listen: open a port on which the nodes of a job can reach this daemon. */
#include <unistd.h>

#include "daemon/relay/job_port.h"
#include "daemon/requests/requests.h"

static const char *ticket_for(const struct request *request, struct error *err)
{
    const char *id, *ticket, *address;
    if (!request_text(request, "job", &id, err) || !request_text(request, "ticket", &ticket, err) ||
        !request_text(request, "address", &address, err))
        return NULL;
    if (request->daemon->is_system || request->uid != geteuid()) {
        error_set(err, ERROR_INVALID,
                  "only a user's own daemon opens a port for a job; a system daemon listens only "
                  "where its configuration says");
        return NULL;
    }
    if (!id) {
        error_set(err, ERROR_INVALID, "job.listen needs \"job\"");
        return NULL;
    }
    struct live_job *live = request_running_job(request, id, err);
    return live ? job_port_open(live, ticket, address && address[0] ? address : "*", err) : NULL;
}

void handle_job_listen(struct request *request)
{
    struct error err;
    const char *ticket = ticket_for(request, &err);
    if (ticket)
        request_succeed(request, json_pack("{ss}", "ticket", ticket));
    else
        request_fail(request, &err);
}
