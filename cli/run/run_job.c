#include "cli/run/run_job.h"

#include <sys/wait.h>
#include <unistd.h>

#include "cli/launchers/launcher.h"
#include "cli/launchers/ticket.h"
#include "cli/source/private_daemon.h"
#include "lib/base/text.h"
#include "lib/store/experiment.h"
#include "lib/wire/launcher.h"
#include "lib/wire/runtime_dir.h"

#define ASK_TIMEOUT_MS 3000 /* signals for the command wait meanwhile */
#define OPEN_TIMEOUT_MS 20000
#define REOPEN_TIMEOUT_MS 2000 /* signals for the command wait meanwhile */
#define CLOSE_TIMEOUT_MS 10000
#define OWN_DAEMON_GRACE_US (INT64_C(10) * G_USEC_PER_SEC)
/* A daemon may stop, being idle or killed, between being reached and being asked. */
#define ATTEMPTS 3

/* Runners that one launcher started with one directory share a job. `rank` is -1 for any other. */
static char *choose_token(const char *output, int *rank)
{
    struct launch launch;
    g_autofree char *random = g_uuid_string_random();
    *rank = launch_detect(&launch) && !g_getenv("PERFD_JOB") ? launch.rank : -1;
    g_autofree char *shared = *rank >= 0 ? g_strconcat(launch.token, "\n", output, NULL) : NULL;
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, shared ? shared : random, -1);
    return g_strdup_printf("run:%.32s", digest);
}

static char *command_line(char **command)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
    GString *line = g_string_new(NULL);
    for (char **word = command; *word; word++) {
        bool is_plain = (*word)[0] && !(*word)[strspn(*word, plain)];
        g_autofree char *quoted = is_plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(line, "%s%s", word == command ? "" : " ", quoted);
    }
    return g_string_free(g_string_truncate(line, 64 << 10), FALSE);
}

static void disconnect(struct run_job *job)
{
    g_clear_pointer(&job->connection, connection_close);
}

/* Opens the job over `connection`, which it keeps on success. */
static json_t *ask_to_open(struct run_job *job, struct connection *connection, int timeout_ms,
                           bool *may_retry, struct error *err)
{
    *may_retry = false;
    if (!connection)
        return NULL;
    connection_set_timeout(connection, timeout_ms);
    int64_t deadline_us = g_get_monotonic_time() + (int64_t)timeout_ms * 1000;
    json_auto_t *status = connection_request(connection, "daemon.status", NULL, NULL, err);
    json_t *opened =
        status ? connection_request(connection, "job.open", job->request, NULL, err) : NULL;
    if (!opened) {
        *may_retry = connection_is_broken(connection) && g_get_monotonic_time() < deadline_us;
        connection_close(connection);
        return NULL;
    }
    job->connection = connection;
    job->daemon_is_private = json_is_true(json_object_get(status, "private"));
    job->daemon_is_own = !json_is_true(json_object_get(status, "system")) &&
                         json_integer_value(json_object_get(status, "uid")) == geteuid();
    g_free(job->id);
    job->id = g_strdup(json_string_value(json_object_get(opened, "id")));
    job->daemon_stores = json_is_true(json_object_get(opened, "stores"));
    return opened;
}

static json_t *open_request(const struct run_settings *settings, const char *place)
{
    int rank;
    g_autofree char *token = choose_token(settings->output, &rank);
    g_autofree char *command = command_line(settings->command);
    json_t *request = json_pack("{ss so sO}", "token", token, "command", text_json(command),
                                "settings", settings->used);
    if (rank >= 0)
        json_object_set_new(request, "rank", json_integer(rank));
    if (settings->model_text)
        json_object_set_new(request, "model", json_string(settings->model_text));
    /* JSON cannot carry every path; perfctl then fills the directory itself. */
    if (g_utf8_validate(place, -1, NULL))
        json_object_set_new(request, settings->output ? "output" : "cwd", json_string(place));
    return request;
}

static char *directory_of(const json_t *opened, const struct run_job *job,
                          const struct run_settings *settings, const char *place)
{
    const char *named = json_string_value(json_object_get(opened, "directory"));
    if (named || settings->output)
        return g_strdup(named ? named : place);
    g_autofree char *name = experiment_default_name(job->id, g_get_real_time() * 1000);
    return g_build_filename(place, name, NULL);
}

/* A system daemon opens no port for a job. So if it is in no tree, a job that may leave the node
 * gets one of the user's own. */
static struct connection *choose_daemon(char **command, struct error *err)
{
    struct runtime_dirs dirs;
    runtime_dirs_find(&dirs);
    struct connection *connection = private_daemon_connect(NULL, err);
    if (!connection || dirs.from_environment ||
        strcmp(connection_runtime_dir(connection), RUNTIME_DIR_SYSTEM) != 0 ||
        !launcher_is_expected_to_leave(command))
        return connection;
    json_auto_t *status = connection_request(connection, "daemon.status", NULL, NULL, err);
    if (status_is_linked(status))
        return connection;
    connection_close(connection);
    return private_daemon_connect_own(err);
}

bool run_job_open(struct run_job *job, const struct run_settings *settings, struct error *err)
{
    g_autofree char *place = settings->output ? g_strdup(settings->output) : g_get_current_dir();
    *job = (struct run_job){.request = open_request(settings, place)};

    json_auto_t *opened = NULL;
    bool may_retry = true;
    for (int attempt = 0; !opened && may_retry && attempt < ATTEMPTS; attempt++) {
        opened = ask_to_open(job, choose_daemon(settings->command, err), OPEN_TIMEOUT_MS,
                             &may_retry, err);
        json_object_set_new(job->request, "resume", json_true());
    }
    if (!opened)
        return false;
    job->token = g_strdup(json_string_value(json_object_get(opened, "token")));
    json_object_set(job->request, "token", json_object_get(opened, "token"));
    job->runtime_dir = g_strdup(connection_runtime_dir(job->connection));
    job->directory = directory_of(opened, job, settings, place);
    job->is_first = json_is_true(json_object_get(opened, "created"));
    if (job->daemon_stores || !job->is_first || experiment_claim(job->directory, err))
        return true;
    run_job_abandon(job);
    return false;
}

void run_job_abandon(struct run_job *job)
{
    json_decref(run_job_close(job, W_EXITCODE(EXIT_CANNOT_MEASURE, 0), &(struct error){0}));
}

void run_job_announce(struct run_job *job, pid_t command)
{
    struct error err;
    bool may_retry;
    json_object_set_new(job->request, "pid", json_integer(command));
    job->lost_us = g_get_monotonic_time();
    json_decref(
        ask_to_open(job, g_steal_pointer(&job->connection), REOPEN_TIMEOUT_MS, &may_retry, &err));
}

static bool reopen(struct run_job *job, bool may_start, int timeout_ms, bool *may_retry,
                   struct error *err)
{
    struct connection *connection = may_start && job->daemon_is_own
                                        ? private_daemon_connect(job->runtime_dir, err)
                                        : connection_open(job->runtime_dir, err);
    json_auto_t *opened = ask_to_open(job, connection, timeout_ms, may_retry, err);
    if (opened)
        ticket_restore(job->connection, job->id, job->token);
    return opened;
}

void run_job_reconnect(struct run_job *job)
{
    struct error err;
    bool may_retry;
    if (job->connection)
        job->lost_us = g_get_monotonic_time();
    disconnect(job);
    bool is_overdue = g_get_monotonic_time() - job->lost_us > OWN_DAEMON_GRACE_US;
    reopen(job, job->daemon_is_private || is_overdue, REOPEN_TIMEOUT_MS, &may_retry, &err);
}

json_t *run_job_close(struct run_job *job, int wait_status, struct error *err)
{
    bool may_retry = true;
    for (int attempt = 0; may_retry && attempt < ATTEMPTS; attempt++) {
        if (!job->connection && !reopen(job, true, CLOSE_TIMEOUT_MS, &may_retry, err))
            continue;
        bool exited = WIFEXITED(wait_status);
        json_auto_t *request = json_pack("{ss si}", "job", job->id, exited ? "status" : "signal",
                                         exited ? WEXITSTATUS(wait_status) : WTERMSIG(wait_status));
        int64_t deadline_us = g_get_monotonic_time() + INT64_C(1000) * CLOSE_TIMEOUT_MS;
        connection_set_timeout(job->connection, CLOSE_TIMEOUT_MS);
        json_t *closed = connection_request_spooled(job->connection, "job.close", request, err);
        if (closed)
            return closed;
        may_retry = g_get_monotonic_time() < deadline_us;
        disconnect(job);
    }
    return NULL;
}

void run_job_clear(struct run_job *job)
{
    disconnect(job);
    if (job->token)
        ticket_discard(job->runtime_dir, job->token);
    json_decref(job->request);
    g_free(job->token);
    g_free(job->id);
    g_free(job->directory);
    g_free(job->runtime_dir);
}

json_t *run_job_ask(const struct run_job *job, asker *question, json_t *request)
{
    struct error err;
    struct connection *connection =
        job->connection ? connection_open(job->runtime_dir, &err) : NULL;
    if (!connection)
        return NULL;
    connection_set_timeout(connection, ASK_TIMEOUT_MS);
    json_object_set_new(request, "job", json_string(job->id));
    json_t *result = question(connection, request, &err);
    connection_close(connection);
    return result;
}
