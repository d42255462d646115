#include "cli/run/run_anomaly.h"

#include "cli/anomalies/anomalies_frames.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/base/output.h"
#include "cli/run/run_errand.h"
#include "cli/symbols/sites.h"
#include "cli/views/waits_text.h"
#include "lib/base/units.h"
#include "lib/wire/settings.h"

#define PERIOD_US 250000
#define REST_FACTOR 10 /* times as long as an answer took */
#define MARGIN_S 10
#define MARGIN_SLICES 16
#define COMMANDS_MAX 4 /* at one time */
#define WAITING_MAX 100
#define DUMPS_MAX 10
#define COMMAND_GRACE_US 2000000
#define DUMP_GRACE_US 10000000
#define FACT_BYTES_MAX 8192
#define LOG_FILE "anomalies.log"

struct anomaly_watch {
    const struct run_settings *settings;
    const struct run_job *job;
    char *log;
    int64_t due_us, answered_us;
    json_t *seen;    /* by key_of */
    json_t *waiting; /* events for which the command is still to be started */
    pid_t commands[COMMANDS_MAX];
    unsigned missed;
    bool has_complained;
    json_t *undumped; /* the earliest event that no dump holds, or NULL */
    pid_t dumper;
    unsigned dumps;
};

struct anomaly_watch *anomaly_watch_create(const struct run_settings *settings,
                                           const struct run_job *job)
{
    if (!job->is_first || (!settings->on_anomaly && !settings->dumps_anomalies))
        return NULL;
    struct anomaly_watch *watch = g_new(struct anomaly_watch, 1);
    *watch = (struct anomaly_watch){settings,
                                    job,
                                    g_build_filename(job->directory, LOG_FILE, NULL),
                                    .answered_us = g_get_monotonic_time(),
                                    .seen = json_object(),
                                    .waiting = json_array()};
    return watch;
}

static json_t *ask_anomalies(void *connection, json_t *request, struct error *err)
{
    return connection_request(connection, "job.anomalies", request, NULL, err);
}

/* All else about an event changes as it grows. Several may have both times in common. */
static struct word key_of(const json_t *events, size_t index)
{
    const json_t *event = json_array_get(events, index);
    const double start_s = number_at(event, "start_s"), detected_s = number_at(event, "detected_s");
    unsigned twins = 0;
    while (index-- > 0)
        twins += number_at(json_array_get(events, index), "start_s") == start_s &&
                 number_at(json_array_get(events, index), "detected_s") == detected_s;
    return format_word("%.3f %.3f %u", start_s, detected_s, twins);
}

static char **set_fact(char **environment, const char *key, const char *text)
{
    g_autofree char *upper = g_ascii_strup(key, -1);
    g_autofree char *name = g_strconcat("PERFD_ANOMALY_", upper, NULL);
    g_autofree char *value = g_utf8_make_valid(text, (gssize)strnlen(text, FACT_BYTES_MAX));
    return g_environ_setenv(environment, name, value, TRUE);
}

static char **environment_for(const struct run_job *job, const json_t *event)
{
    static const char *const keys[] = {"number", "worst_rank", "host",  "start_s", "score",
                                       "size",   "lost_s",     "cause", "function"};
    char **environment = g_environ_unsetenv(g_get_environ(), "PERFD_ON_ANOMALY");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const double number = number_at(event, keys[i]);
        environment = set_fact(environment, keys[i],
                               isnan(number) ? text_or(event, keys[i], "")
                                             : format_word("%.9g", number).text);
    }
    g_autofree char *path = waits_path_phrase(event, SIZE_MAX);
    environment = set_fact(set_fact(environment, "path", path), "job", job->id);
    environment = g_environ_setenv(environment, "PERFD_ANOMALY_DIR", job->directory, TRUE);
    return g_environ_setenv(environment, "PERFD_RUNTIME_DIR", job->runtime_dir, TRUE);
}

static void complain(struct anomaly_watch *watch, const char *how, const char *detail)
{
    if (!watch->has_complained)
        say("the command of --on-anomaly %s %s", how, detail);
    watch->has_complained = true;
}

static pid_t start_command(struct anomaly_watch *watch, const json_t *event)
{
    struct error err;
    g_autofree char *facts = json_dumps(event, OUTPUT_JSON_FLAGS);
    g_autofree char *line = g_strconcat(facts, "\n", NULL);
    g_auto(GStrv) environment = environment_for(watch->job, event);
    char *argv[] = {(char *)"/bin/sh", (char *)"-c", watch->settings->on_anomaly, NULL};
    const pid_t pid =
        errand_start(&(struct errand_order){argv, environment, line, watch->log}, &err);
    if (!pid)
        complain(watch, "cannot be started:", err.message);
    return pid;
}

/* Returns whether any runs. */
static bool tend_commands(struct anomaly_watch *watch)
{
    bool any_runs = false, has_failed;
    for (pid_t *pid = watch->commands; pid < watch->commands + COMMANDS_MAX; pid++) {
        if (errand_has_ended(pid, &has_failed) && has_failed)
            complain(watch, "failed; see", watch->log);
        if (!*pid && json_array_size(watch->waiting)) {
            *pid = start_command(watch, json_array_get(watch->waiting, 0));
            json_array_remove(watch->waiting, 0);
        }
        any_runs |= *pid != 0;
    }
    return any_runs;
}

static char *dump_directory(const struct anomaly_watch *watch, long long number)
{
    return g_strdup_printf("%s/anomaly-%lld", watch->job->directory, number);
}

static void start_dump(struct anomaly_watch *watch)
{
    struct error err;
    json_auto_t *event = g_steal_pointer(&watch->undumped);
    g_autofree char *dir = dump_directory(watch, integer_at(event, "number"));
    g_autofree char *perfctl = installation_program("perfctl", &err);
    g_auto(GStrv) environment = environment_for(watch->job, event);
    const char *argv[] = {perfctl, "trace", "dump", watch->job->id, "-o", dir, NULL};
    if (perfctl)
        watch->dumper =
            errand_start(&(struct errand_order){(char **)argv, environment, "", watch->log}, &err);
    if (!watch->dumper)
        say("cannot keep the trace of an anomaly: %s", err.message);
    else if (!watch->settings->is_quiet)
        say("anomaly of %s from %.1f s on: keeping its trace in %s/%s",
            text_or(event, "ranks_text", ""), number_at(event, "start_s"), dir,
            watch->dumps + 1 == DUMPS_MAX ? ", the last dump" : "");
    watch->dumps++;
}

/* Returns whether it runs. */
static bool tend_dumper(struct anomaly_watch *watch)
{
    bool has_failed;
    if (errand_has_ended(&watch->dumper, &has_failed) && has_failed)
        say("the trace of an anomaly was not kept; see %s", watch->log);
    return watch->dumper;
}

/* After the event's end, or while the recorder still has its start and as much before it. */
static bool is_dump_due(const struct anomaly_watch *watch, const json_t *answer)
{
    const json_t *job = json_object_get(answer, "job"),
                 *events = json_object_get(answer, "anomalies");
    bool any_open = false;
    for (size_t i = 0; i < json_array_size(events); i++)
        any_open |= text_is(json_array_get(events, i), "state", "open");
    return !any_open || number_at(job, "wall_s") - number_at(watch->undumped, "start_s") >=
                            number_at(json_object_get(job, "trace"), "last_s") / 2;
}

static void take_event(struct anomaly_watch *watch, json_t *event, struct word key)
{
    json_object_set_new(watch->seen, key.text, json_true());
    json_object_set_new(event, "number", json_integer((json_int_t)json_object_size(watch->seen)));
    if (watch->settings->on_anomaly)
        sites_name(event);
    anomalies_name_function(event);
    if (watch->settings->dumps_anomalies && !watch->undumped && watch->dumps < DUMPS_MAX)
        watch->undumped = json_incref(event);
    if (json_array_size(watch->waiting) == WAITING_MAX)
        watch->missed++;
    else if (watch->settings->on_anomaly)
        json_array_append(watch->waiting, event);
}

/* Within which the daemon has judged a slice. */
static double margin_s(const struct run_settings *settings)
{
    uint64_t slice_ns = 0;
    parse_duration(text_at(settings->used, "slice"), &slice_ns);
    return MARGIN_S + MARGIN_SLICES * (double)slice_ns / 1e9 + settings->model_delay_s;
}

static void look(struct anomaly_watch *watch, bool may_dump)
{
    const int64_t asked_us = g_get_monotonic_time();
    json_auto_t *request =
        json_pack("{sf}", "last_s",
                  margin_s(watch->settings) + (double)(asked_us - watch->answered_us) / 1e6);
    json_auto_t *answer = run_job_ask(watch->job, ask_anomalies, request);
    const json_t *events = json_object_get(answer, "anomalies");
    for (size_t i = 0; i < json_array_size(events); i++)
        if (!json_object_get(watch->seen, key_of(events, i).text))
            take_event(watch, json_array_get(events, i), key_of(events, i));
    const int64_t now_us = g_get_monotonic_time();
    watch->answered_us = answer ? asked_us : watch->answered_us;
    watch->due_us = now_us + CLAMP(REST_FACTOR * (now_us - asked_us), PERIOD_US, 8 * PERIOD_US);
    if (may_dump && answer && watch->undumped && !watch->dumper && is_dump_due(watch, answer))
        start_dump(watch);
}

int64_t anomaly_watch_attend(struct anomaly_watch *watch)
{
    if (!watch)
        return INT64_MAX;
    tend_dumper(watch);
    if (g_get_monotonic_time() >= watch->due_us)
        look(watch, true);
    tend_commands(watch);
    return watch->due_us;
}

/* An event that has no dump by now is in the job's own archive. */
void anomaly_watch_await_dump(struct anomaly_watch *watch)
{
    const int64_t since_us = g_get_monotonic_time();
    while (watch && tend_dumper(watch) && g_get_monotonic_time() - since_us < DUMP_GRACE_US)
        g_usleep(PERIOD_US / 10);
}

void anomaly_watch_finish(struct anomaly_watch *watch)
{
    if (!watch)
        return;
    look(watch, false);
    const int64_t since_us = g_get_monotonic_time();
    while (tend_commands(watch) && g_get_monotonic_time() - since_us < COMMAND_GRACE_US)
        g_usleep(PERIOD_US / 10);
    if (tend_commands(watch))
        say("the command of --on-anomaly is left running; its output goes to %s", watch->log);
    if (tend_dumper(watch))
        say("the trace of an anomaly is still being written; see %s", watch->log);
    const size_t missed = watch->missed + json_array_size(watch->waiting);
    if (missed)
        say("the command of --on-anomaly was not run for %s, since earlier ones still ran",
            format_plural((double)missed, "event").text);
    json_decref(watch->seen);
    json_decref(watch->waiting);
    json_decref(watch->undumped);
    g_free(watch->log);
    g_free(watch);
}
