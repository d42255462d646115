/* lines.on and lines.off: switch line profiling for functions of a running job. */
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/orders.h"
#include "daemon/requests/order_wait.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/wire/line_patterns.h"

#define SWITCHES_MAX 10000
#define LIST_BYTES_MAX 4096

static enum order_outcome outcome_of(const struct awaited_order *order,
                                     const struct process *process)
{
    if (process->is_runner)
        return OUTCOME_NONE;
    if (process->lines_version >= order->version)
        return process->measures_lines ? OUTCOME_APPLIED : OUTCOME_UNCONCERNED;
    return process->ending == WIRE_RUNNING ? OUTCOME_SILENT : OUTCOME_NONE;
}

/* A process may have a version from a daemon that died before it could store it. */
static uint32_t next_version(const struct job *job)
{
    const guint count = job->line_switches->len;
    uint32_t latest = count ? job_line_switch_at(job, count - 1)->version : 0;
    for (guint i = 0; i < job->processes->len; i++)
        latest = MAX(latest, ((const struct process *)job->processes->pdata[i])->lines_version);
    return latest + 1;
}

static uint32_t add_switches(struct job *job, const char *list, bool is_on)
{
    struct line_switch change = {.version = next_version(job), .set_ns = job_now_ns(job)};
    char pattern[LINE_PATTERN_BYTES_MAX + 1];
    for (bool is_inverted; line_patterns_next(&list, pattern, &is_inverted);) {
        change.pattern = job_text(job, pattern);
        change.is_on = is_on != is_inverted;
        job_add_line_switch(job, change);
    }
    return change.version;
}

static bool switch_lines(struct request *request, bool is_on, struct error *err)
{
    const char *id, *list;
    int64_t timeout_ns = ORDER_TIMEOUT_NS;
    if (!request_text(request, "job", &id, err) || !request_text(request, "pattern", &list, err) ||
        !option_duration(request->body, "timeout_s", &timeout_ns, err))
        return false;
    if (!id || !list)
        return error_set(err, ERROR_INVALID, "%s needs \"job\" and \"pattern\"", request->name);
    if (strlen(list) > LIST_BYTES_MAX || !line_patterns_are_valid(list))
        return error_set(err, ERROR_INVALID,
                         "a pattern must be " LINE_PATTERNS_RULE " and %d in all", LIST_BYTES_MAX);
    ingest_drain(request->daemon->ingest);
    struct live_job *live = request_running_job(request, id, err);
    if (!live)
        return false;
    if (live->job->line_switches->len >= SWITCHES_MAX)
        return error_set(err, ERROR_LIMIT, "a job's lines may be switched %d times", SWITCHES_MAX);
    const struct awaited_order order = {
        .version = add_switches(live->job, list, is_on),
        .outcome_of = outcome_of,
        .what = "the switch",
        .facts = json_pack("{ss sb}", "pattern", list, "on", is_on),
    };
    order_give(request, live, order, timeout_ns);
    return true;
}

static void handle(struct request *request, bool is_on)
{
    struct error err;
    if (!switch_lines(request, is_on, &err))
        request_fail(request, &err);
}

void handle_lines_on(struct request *request)
{
    handle(request, true);
}

void handle_lines_off(struct request *request)
{
    handle(request, false);
}
