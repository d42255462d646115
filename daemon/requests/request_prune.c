/* job.prune */
#include "daemon/pruning/pruner.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/core/options.h"

static void answer(void *context, const struct pruning *pruning)
{
    struct request *request = context;
    json_t *result = pruning_json(pruning);
    if (request->daemon->is_stopping && !pruning->failure.message[0])
        json_object_set_new(result, "failure",
                            json_string("the daemon is stopping, so some jobs may be left"));
    request_succeed(request, result);
}

void handle_job_prune(struct request *request)
{
    struct error err;
    struct prune_rules rules;
    bool is_dry_run = false;
    if (prune_rules_read(&rules, request->body, &err) &&
        option_flag(request->body, "dry_run", &is_dry_run, &err))
        pruner_submit(request->daemon, request->uid, &rules, is_dry_run, answer, request);
    else
        request_fail(request, &err);
}
