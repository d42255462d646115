#include "cli/doctor/doctor_trial.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/source/connection.h"
#include "lib/base/folders.h"
#include "lib/base/text.h"

#define TIME_LIMIT_S 60
#define POLL_US 2000

struct trial {
    char *directory;
    char **environment;
    char *perfctl;
    char *probe;
    GPid daemon;
    unsigned experiments;
};

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static volatile sig_atomic_t caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

static void set_handlers(void (*handler)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        if (signal(fatal_signals[i], handler) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN);
}

/* Inside a job, a launcher's variables would make the probe one of its ranks. */
static bool is_passed_on(const char *assignment)
{
    static const char *const kept[] = {
        "PERFD_CLOCK=", "PERFD_LIBOMP=", "PERFD_CC=", "PERFD_CXX=", "PERFD_FC=", "PERFD_WRAP_CC="};
    static const char *const dropped[] = {"PERFD_", "OMPI_", "PMI", "SLURM_", "HYDRA_"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_str_has_prefix(assignment, kept[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        if (g_str_has_prefix(assignment, dropped[i]))
            return false;
    return true;
}

static char **environment_in(const char *directory)
{
    static const char *const places[] = {"TMPDIR", "PERFD_RUNTIME_DIR", "PERFD_WRAP_DIR"};
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    for (char **assignment = environ; *assignment; assignment++)
        if (is_passed_on(*assignment))
            g_strv_builder_add(passed, *assignment);
    char **environment = g_strv_builder_end(passed);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        environment = g_environ_setenv(environment, places[i], directory, TRUE);
    return environment;
}

/* In a group of its own, all that a command starts can be ended with it. */
static void prepare_child(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static int open_log(const struct trial *trial, const char *name)
{
    g_autofree char *path = g_build_filename(trial->directory, name, NULL);
    unlink(path); /* the daemon goes on writing to its own */
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
}

static char *read_log(const struct trial *trial, const char *name)
{
    g_autofree char *path = g_build_filename(trial->directory, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static GPid spawn(const struct trial *trial, const char *const *command, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    GPid pid = 0;
    const int out = open_log(trial, "stdout"), errors = open_log(trial, "stderr");
    if (out < 0 || errors < 0)
        error_set(err, ERROR_FAILED, "cannot write in %s: %s", trial->directory, g_strerror(errno));
    else if (!g_spawn_async_with_fds(trial->directory, (char **)command, trial->environment,
                                     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                     NULL, &pid, -1, out, errors, &failure))
        error_set(err, ERROR_FAILED, "%s", failure->message);
    if (out >= 0)
        close(out);
    if (errors >= 0)
        close(errors);
    return failure ? 0 : pid;
}

static int64_t deadline_from_now_us(void)
{
    return g_get_monotonic_time() + (int64_t)TIME_LIMIT_S * G_USEC_PER_SEC;
}

/* It stays a zombie, so that its number cannot go to another process. */
static bool has_ended(GPid pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* Waits for a command, ends whatever is left of its group, and returns its wait status. */
static int finish(GPid pid, bool *is_late)
{
    int status = 0;
    const int64_t deadline_us = deadline_from_now_us();
    while (!has_ended(pid) && !(*is_late = caught_signal || g_get_monotonic_time() > deadline_us))
        g_usleep(POLL_US);
    kill(-pid, SIGKILL);
    waitpid(pid, &status, 0);
    return status;
}

static bool explain(const struct trial *trial, const char *program, int status, struct error *err)
{
    g_autofree char *complaint = g_strdelimit(read_log(trial, "stderr"), "\n", ' ');
    g_autofree char *name = g_path_get_basename(program);
    return error_set(err, ERROR_FAILED, "%s %s %d%s%.400s", name,
                     WIFSIGNALED(status) ? "died of signal" : "exited with",
                     WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
                     complaint[0] ? ": " : "", complaint);
}

char *trial_run(struct trial *trial, const char *const *command, struct error *err)
{
    bool is_late = false;
    const GPid pid = spawn(trial, command, err);
    if (!pid)
        return NULL;
    const int status = finish(pid, &is_late);
    if (is_late)
        error_set(err, ERROR_FAILED, "%s did not end within %d s", command[0], TIME_LIMIT_S);
    else if (status != 0)
        explain(trial, command[0], status, err);
    return is_late || status != 0 ? NULL : read_log(trial, "stdout");
}

static bool start_daemon(struct trial *trial, struct error *err)
{
    g_autofree char *program = installation_program("perfd", err);
    trial->daemon = program ? spawn(trial, WORDS(program), err) : 0;
    const int64_t deadline_us = deadline_from_now_us();
    while (trial->daemon && !caught_signal && g_get_monotonic_time() < deadline_us) {
        struct connection *connection = connection_open(trial->directory, err);
        if (connection) {
            connection_close(connection);
            return true;
        }
        if (has_ended(trial->daemon)) {
            bool is_late;
            const int status = finish(trial->daemon, &is_late);
            trial->daemon = 0;
            return explain(trial, program, status, err);
        }
        g_usleep(POLL_US);
    }
    return false;
}

static bool make_directory(struct trial *trial, struct error *err)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *path = g_build_filename(parent, "perfd-doctor-XXXXXX", NULL);
    if (!g_mkdtemp(path))
        return error_set(err, ERROR_INVALID, "cannot make a directory in %s: %s", parent,
                         g_strerror(errno));
    trial->environment = environment_in(path);
    trial->directory = g_steal_pointer(&path);
    return true;
}

struct trial *trial_create(struct error *err)
{
    struct trial *trial = g_new0(struct trial, 1);
    error_set(err, ERROR_FAILED, "interrupted");
    signal(SIGCHLD, SIG_DFL);
    set_handlers(note_signal);
    if ((trial->perfctl = installation_program("perfctl", err)) &&
        (trial->probe = installation_library(PACKAGE "/probe", err)) &&
        make_directory(trial, err) && start_daemon(trial, err))
        return trial;
    trial_destroy(trial);
    return NULL;
}

void trial_destroy(struct trial *trial)
{
    bool is_late;
    if (!trial)
        return;
    if (trial->daemon) {
        kill(trial->daemon, SIGTERM);
        finish(trial->daemon, &is_late);
    }
    if (trial->directory)
        folder_remove(trial->directory);
    g_free(trial->directory);
    g_strfreev(trial->environment);
    g_free(trial->perfctl);
    g_free(trial->probe);
    g_free(trial);
    set_handlers(SIG_DFL);
    if (caught_signal)
        raise(caught_signal);
}

const char *trial_perfctl(const struct trial *trial)
{
    return trial->perfctl;
}

const char *trial_probe(const struct trial *trial)
{
    return trial->probe;
}

bool trial_write(struct trial *trial, const char *name, const char *text, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *path = g_build_filename(trial->directory, name, NULL);
    return g_file_set_contents_full(
               path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
               0600, &failure) ||
           error_set(err, ERROR_FAILED, "%s", failure->message);
}

json_t *trial_json(struct trial *trial, const char *const *command, struct error *err)
{
    json_error_t failure;
    g_autofree char *text = trial_run(trial, command, err);
    json_t *value = text ? json_loads(text, 0, &failure) : NULL;
    if (text && !value)
        error_set(err, ERROR_FAILED, "%s printed no JSON: %s", command[0], failure.text);
    return value;
}

json_t *trial_record(struct trial *trial, const char *const *words, struct error *err)
{
    g_autofree char *directory = g_strdup_printf("experiment-%u", ++trial->experiments);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)WORDS(trial->perfctl, "run", "-qo", directory));
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *output = trial_run(trial, (const char *const *)command, err);
    json_auto_t *report =
        output ? trial_json(trial, WORDS(trial->perfctl, "report", "--json", directory), err)
               : NULL;
    const json_t *warnings = json_object_get(json_object_get(report, "job"), "warnings");
    if (json_array_size(warnings))
        error_set(err, ERROR_FAILED, "%s", json_string_value(json_array_get(warnings, 0)));
    if (!report || json_array_size(warnings))
        return NULL;
    json_object_set_new(report, "output", text_json(output));
    json_object_set_new(report, "directory", json_string(directory));
    return json_incref(report);
}

const json_t *trial_expect(const json_t *report, const char *name, long long calls,
                           struct error *err)
{
    const json_t *regions = json_object_get(report, "regions"), *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(regions); i++)
        if (text_is(json_array_get(regions, i), "name", name))
            found = json_array_get(regions, i);
    if (found && integer_at(found, "calls") == calls)
        return found;
    if (report) /* or else `err` says why there is none */
        error_set(err, ERROR_FAILED, "%lld of %lld calls of %s were recorded",
                  integer_at(found, "calls"), calls, name);
    return NULL;
}
