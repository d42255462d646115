#include "cli/run/run_hang.h"

#include <errno.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/run/family.h"
#include "cli/source/functions.h"
#include "cli/symbols/sites.h"
#include "cli/views/why_text.h"
#include "lib/base/units.h"

#define SECOND_US INT64_C(1000000)
#define ASKS_PER_TIMEOUT 10
#define PERIOD_MIN_US (SECOND_US / 4)
#define PERIOD_MAX_US (30 * SECOND_US)
/* An answer that is this late means that perfctl was suspended, and so perhaps the job. */
#define GAP_US (5 * SECOND_US)
#define KILL_AFTER_US (10 * SECOND_US)
/* A launcher that only waits stays below the sum of these. */
#define UNSEEN_CPU_S 0.015
#define UNSEEN_CPU_SHARE 0.01
#define REPORT_FILE "hang.txt"

struct hang_watch hang_watch_create(const struct run_settings *settings, const struct run_job *job)
{
    const int64_t now_us = g_get_monotonic_time();
    return (struct hang_watch){
        .timeout_us = job->is_first ? (int64_t)(settings->hang_timeout_ns / 1000) : 0,
        .may_kill = settings->kills_hang,
        .due_us = now_us,
        .watched_us = now_us,
    };
}

static json_t *ask_why(void *connection, json_t *request, struct error *err)
{
    return connection_request(connection, "job.why", request, NULL, err);
}

static json_t *ask_why_with_names(void *connection, json_t *request, struct error *err)
{
    return functions_ask(ask_why, connection, request, err);
}

static json_t *ask_ranks(void *connection, json_t *request, struct error *err)
{
    return connection_request(connection, "job.ranks", request, NULL, err);
}

static json_t *ask_status(void *connection, json_t *request, struct error *err)
{
    return connection_request(connection, "daemon.status", request, NULL, err);
}

static json_t *ask(const struct run_job *job, asker *question)
{
    json_auto_t *request = json_pack("{sb}", "hangs_only", true);
    return run_job_ask(job, question, request);
}

static const json_t *first_finding(const json_t *result)
{
    return json_array_get(json_object_get(result, "findings"), 0);
}

static bool is_stuck(const json_t *result)
{
    return text_is(result, "verdict", "deadlock") || text_is(result, "verdict", "stalled");
}

/* A batch job's stderr may be hard to find, or mixed with that of a thousand ranks. */
static void keep_report(const struct run_job *job, const json_t *result)
{
    g_autofree char *path = g_build_filename(job->directory, REPORT_FILE, NULL);
    FILE *file = fopen(path, "we");
    if (file)
        why_print(file, "", result, true);
    if (!file || fclose(file) != 0)
        say("cannot write %s: %s", path, g_strerror(errno));
}

static void report(const struct run_job *job, json_t *unnamed)
{
    json_auto_t *named = ask(job, ask_why_with_names);
    json_t *result = is_stuck(named) ? named : unnamed;
    sites_name(result);
    why_print(stderr, "perfctl: ", result, false);
    keep_report(job, result);
}

static void end_job(struct hang_watch *watch, const struct run_job *job, const struct child *child,
                    double hung_s)
{
    say("ending job %s, in which nothing has gone on for %s", job->id, format_seconds(hung_s).text);
    watch->victims = family_of(child->pid);
    family_signal(watch->victims, SIGTERM);
    family_signal(watch->victims, SIGCONT);
    watch->due_us = g_get_monotonic_time() + KILL_AFTER_US;
}

/* The first answer after a pause may count the pause as waiting, so it takes two. */
static bool is_due(const struct hang_watch *watch, unsigned answers, double seconds)
{
    return answers >= 2 && seconds * SECOND_US >= (double)watch->timeout_us &&
           g_get_monotonic_time() - watch->watched_us >= watch->timeout_us;
}

static void act(struct hang_watch *watch, const struct run_job *job, const struct child *child,
                json_t *result)
{
    const double hung_s = number_at(result, "hung_s");
    const double waited_s = number_at(first_finding(result), "waited_s");
    const bool kills =
        watch->may_kill && is_due(watch, watch->hung_answers, hung_s) &&
        g_get_monotonic_time() - watch->unseen_us >= MAX(watch->timeout_us / 2, SECOND_US);
    if (!watch->has_reported && (kills || is_due(watch, watch->stuck_answers, waited_s))) {
        watch->has_reported = true;
        report(job, result);
        if (watch->may_kill && isnan(hung_s))
            say("job %s is left running for as long as any of it may be at work", job->id);
    } else if (kills) { /* only on an answer that is newer than the report, which takes time */
        end_job(watch, job, child, hung_s);
    }
}

static void take_answer(struct hang_watch *watch, const json_t *result, bool is_late)
{
    const bool is_hung = !isnan(number_at(result, "hung_s"));
    const bool is_suspended = text_is(first_finding(result), "kind", "stopped") &&
                              isnan(number_at(first_finding(result), "waited_s"));
    if (!result || is_late || is_suspended)
        watch->watched_us = g_get_monotonic_time();
    watch->stuck_answers = is_stuck(result) ? watch->stuck_answers + 1 : 0;
    watch->hung_answers = is_hung ? watch->hung_answers + 1 : 0;
    watch->has_reported &= !result || is_stuck(result);
}

/* Adds their pids to the set. Those of other hosts would be strangers' here. */
static bool find_ranks_here(const struct run_job *job, GHashTable *pids)
{
    json_auto_t *status = ask(job, ask_status), *answer = ask(job, ask_ranks);
    const json_t *rows = json_object_get(answer, "ranks");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (text_is(row, "host", text_or(status, "host", "")) && text_is(row, "state", "running"))
            g_hash_table_add(pids, GINT_TO_POINTER(integer_at(row, "pid")));
    }
    return status && answer;
}

/* A rank may be asleep because it waits for a program that perfd cannot see, such as a static one.
 */
static void notice_unseen_work(struct hang_watch *watch, const struct run_job *job,
                               const struct child *child)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const bool is_known = find_ranks_here(job, seen);
    g_autoptr(GArray) family = family_of(child->pid);
    family_adopt(family, seen); /* those of srun are slurmstepd's children */
    const double cpu_s = family_cpu_s(family, seen);
    const int64_t now_us = g_get_monotonic_time();
    const double idle_s =
        UNSEEN_CPU_S + UNSEEN_CPU_SHARE * (double)(now_us - watch->unseen_us) / SECOND_US;
    if (watch->hung_answers == 1 || !is_known || fabs(cpu_s - watch->unseen_cpu_s) > idle_s) {
        watch->unseen_cpu_s = cpu_s;
        watch->unseen_us = now_us;
    }
}

int64_t hang_watch_attend(struct hang_watch *watch, const struct run_job *job,
                          const struct child *child)
{
    const int64_t now_us = g_get_monotonic_time();
    if (!watch->timeout_us || now_us < watch->due_us)
        return watch->timeout_us ? watch->due_us : INT64_MAX;
    if (watch->victims) {
        family_kill(watch->victims);
        return watch->due_us = now_us + KILL_AFTER_US;
    }
    json_auto_t *result = ask(job, ask_why);
    take_answer(watch, result, now_us - watch->due_us > GAP_US);
    if (watch->may_kill && watch->hung_answers)
        notice_unseen_work(watch, job, child);
    act(watch, job, child, result);
    if (!watch->victims)
        watch->due_us = g_get_monotonic_time() +
                        CLAMP(watch->timeout_us / ASKS_PER_TIMEOUT, PERIOD_MIN_US, PERIOD_MAX_US);
    return watch->due_us;
}

bool hang_watch_finish(struct hang_watch *watch)
{
    if (!watch->victims)
        return false;
    while (family_lives(watch->victims) && g_get_monotonic_time() < watch->due_us)
        g_usleep(SECOND_US / 20);
    family_kill(watch->victims);
    g_array_unref(g_steal_pointer(&watch->victims));
    return true;
}
