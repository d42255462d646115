#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "cli/base/command.h"
#include "cli/report/summary.h"
#include "cli/run/run_anomaly.h"
#include "cli/run/run_child.h"
#include "cli/run/run_copy.h"
#include "cli/run/run_environment.h"
#include "cli/run/run_export.h"
#include "cli/run/run_filter.h"
#include "cli/run/run_hang.h"
#include "cli/run/run_job.h"
#include "cli/run/run_model.h"
#include "cli/run/run_trace.h"
#include "cli/run/unfinished.h"
#include "cli/source/functions.h"
#include "lib/wire/launcher.h"

#define RECONNECT_MS 250

/* The directory as the user would type it. */
static const char *shown_directory(const struct run_job *job)
{
    g_autofree char *cwd = g_get_current_dir();
    size_t length = strlen(cwd);
    bool is_below = g_str_has_prefix(job->directory, cwd) && job->directory[length] == '/';
    const char *relative = is_below ? job->directory + length + 1 : NULL;
    return relative && !g_ascii_isdigit(relative[0]) && relative[0] != '-' ? relative
                                                                           : job->directory;
}

/* Returns whether it ended the command as hung. */
static bool supervise(struct child *child, struct run_job *job, const struct run_settings *settings,
                      struct anomaly_watch *anomalies)
{
    struct hang_watch watch = hang_watch_create(settings, job);
    for (int64_t copy_due_us = 0; !child->has_ended;) {
        const int64_t hang_due_us = hang_watch_attend(&watch, job, child);
        const int64_t anomalies_due_us = anomaly_watch_attend(anomalies);
        const int64_t watch_due_us = MIN(hang_due_us, anomalies_due_us);
        int64_t now_us = g_get_monotonic_time();
        if (now_us >= copy_due_us) {
            int64_t pause_ms = run_copy_refresh(job);
            copy_due_us = pause_ms < 0 ? INT64_MAX : now_us + pause_ms * 1000;
        }
        struct pollfd watched[] = {
            {.fd = child->signal_fd, .events = POLLIN},
            {.fd = job->connection ? connection_fd(job->connection) : -1, .events = POLLIN},
        };
        int64_t wait_ms = job->connection
                              ? MAX(MIN(copy_due_us, watch_due_us) - now_us, 0) / 1000 + 1
                              : RECONNECT_MS;
        poll(watched, G_N_ELEMENTS(watched), (int)MIN(wait_ms, INT_MAX));
        child_attend(child);
        bool is_lost =
            !job->connection || watched[1].revents || connection_is_broken(job->connection);
        if (is_lost && !child->has_ended)
            run_job_reconnect(job);
    }
    const bool was_hung = hang_watch_finish(&watch);
    anomaly_watch_await_dump(anomalies);
    return was_hung;
}

static void say_warnings(const json_t *summary)
{
    const json_t *warnings = json_object_get(summary, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        say("warning: %s", json_string_value(json_array_get(warnings, i)));
}

static json_t *ask_report(void *connection, json_t *request, struct error *err)
{
    return connection_request(connection, "job.report", request, NULL, err);
}

static void conclude(struct run_job *job, const struct child *child,
                     const struct run_settings *settings, struct anomaly_watch *anomalies)
{
    const bool is_quiet = settings->is_quiet;
    struct error err;
    json_auto_t *closed = run_job_close(job, child->wait_status, &err);
    anomaly_watch_finish(anomalies);
    if (!closed) {
        say("%s. Job %s will be complete once a daemon serves that directory again", err.message,
            job->id);
        return;
    }
    if (!json_is_true(json_object_get(closed, "last")))
        return;
    const json_t *summary = json_object_get(closed, "job");
    json_auto_t *which = json_pack("{ss}", "job", job->id);
    bool has_directory = run_copy_complete(job, summary);
    json_auto_t *report = is_quiet ? NULL : functions_ask(ask_report, job->connection, which, &err);
    if (report)
        summary_print(stderr, report, has_directory ? shown_directory(job) : job->id);
    else
        say_warnings(summary);
    if (!has_directory)
        return;
    run_model_finish(settings, child, job->directory);
    run_trace_finish(job, child, summary, shown_directory(job), is_quiet);
    run_export_finish(settings, child, shown_directory(job));
}

/* Inside a launcher there is no way to give all nodes one key, so each has a job of its own. */
static void keep_to_this_node(struct run_settings *settings)
{
    struct launch launch;
    if (!launch_detect(&launch) || !launch_spans_nodes() || g_getenv("PERFD_JOB"))
        return;
    if (launch.rank == 0)
        say("warning: each node makes a job of its own; for one job, put perfctl run before the "
            "launcher");
    g_autofree char *shared = settings->output;
    settings->output = shared ? g_strconcat(shared, ".", g_get_host_name(), NULL) : NULL;
}

/* Returns 0 once the command has run, else perfctl's own exit status. */
static int measure(struct child *child, const struct run_settings *settings, struct error *err)
{
    int refusal = child_check(settings->command[0], err);
    g_auto(GStrv) environment = refusal ? NULL : run_environment_create(settings, err);
    if (!environment)
        return refusal ? refusal : EXIT_CANNOT_MEASURE;
    g_autoptr(filter_file) filter =
        settings->filter ? filter_file_open(settings->filter, NULL, err) : NULL;
    if (settings->filter && !filter)
        return EXIT_CANNOT_MEASURE;

    struct run_job job;
    bool is_open = run_job_open(&job, settings, err);
    if (is_open && filter && !(is_open = run_filter_hand_over(filter, &job, &environment, err)))
        run_job_abandon(&job);
    if (is_open) {
        if (job.is_first && !settings->is_quiet)
            say("job %s, saving to %s/", job.id, shown_directory(&job));
        environment = run_environment_join(environment, job.token, job.runtime_dir);
        environment = run_environment_offer(environment, job.id);
        struct unfinished note = unfinished_note(&job);
        child_start(child, settings->command, environment);
        run_job_announce(&job, child->pid);
        struct anomaly_watch *anomalies = anomaly_watch_create(settings, &job);
        const bool was_hung = supervise(child, &job, settings, anomalies);
        conclude(&job, child, settings, anomalies);
        unfinished_withdraw(&note);
        if (was_hung)
            child->wait_status = W_EXITCODE(EXIT_HUNG, 0);
    }
    run_job_clear(&job);
    return is_open ? 0 : EXIT_CANNOT_MEASURE;
}

int command_run(int argc G_GNUC_UNUSED, char **argv)
{
    struct run_settings settings;
    struct child child;
    struct error err;
    if (!run_settings_parse(&settings, argv))
        return EXIT_USAGE;
    if (!run_export_check(&settings) || !run_model_read(&settings)) {
        run_settings_clear(&settings);
        return EXIT_USAGE;
    }
    child_prepare(&child);
    keep_to_this_node(&settings);
    int refusal = measure(&child, &settings, &err);
    run_settings_clear(&settings);
    if (!refusal)
        return child_imitate(&child);
    say("%s", err.message);
    return refusal;
}
