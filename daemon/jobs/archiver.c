#include "daemon/jobs/archiver.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/orders.h"
#include "daemon/jobs/relay_hooks.h"
#include "lib/analysis/core/trace_use.h"
#include "lib/base/relocation.h"
#include "lib/base/text.h"
#include "lib/spool/spool.h"
#include "lib/trace/anchor.h"

#define POLL_MS 20
#define COMPLAINT_BYTES_MAX 4096
#define NICENESS 10 /* the job may own every core */
#define CRASH_DUMPS_MAX 5

struct archiving {
    struct live_job *live;
    unsigned crash; /* the number of its directory, or 0 for the job's own archive */
    struct event *timer;
    uint32_t flush;
    int64_t flush_deadline_us;
    GPid child; /* 0 until it is started */
    int complaint_fd;
    GString *complaint;
};

void archiver_forget(struct live_job *live)
{
    struct archiving *work = g_steal_pointer(&live->archive.work);
    if (!work)
        return;
    if (work->child)
        close(work->complaint_fd);
    event_free(work->timer);
    g_string_free(work->complaint, TRUE);
    g_free(work);
}

static char *directory_for(const struct job *job, unsigned crash)
{
    return crash ? g_strdup_printf("%s/crash-%u", job->directory, crash) : g_strdup(job->directory);
}

static void tell_of_dump(const struct archiving *work, const char *failure)
{
    g_autofree char *cause = failure ? text_valid(failure, strlen(failure)) : NULL;
    g_autofree char *warning =
        cause ? g_strdup_printf("the flight recorder could not be dumped after a crash: %s", cause)
              : g_strdup_printf("the job outlived a process that crashed or was killed; the flight "
                                "recorder's events of that time are in crash-%u/" OTF2_ANCHOR_FILE,
                                work->crash);
    live_job_warn(work->live, warning);
}

static void finish(struct archiving *work, const char *failure)
{
    struct live_job *live = work->live;
    if (work->crash) {
        tell_of_dump(work, failure);
    } else if (failure) {
        g_autofree char *cause = text_valid(failure, strlen(failure));
        g_autofree char *warning = g_strdup_printf(
            OTF2_ANCHOR_FILE
            " was not written: %s. Try again with `perfctl export %s --format otf2`",
            cause, live->job->id);
        log_line("job %s: %s", live->job->id, warning);
        live_job_warn(live, warning);
    }
    archiver_forget(live);
    archiver_review(live);
    jobs_review(live->daemon->jobs);
}

static void read_complaint(struct archiving *work)
{
    char text[COMPLAINT_BYTES_MAX];
    for (ssize_t size; (size = read(work->complaint_fd, text, sizeof text)) > 0;) {
        g_string_append_len(work->complaint, text, size);
        if (work->complaint->len > sizeof text)
            g_string_erase(work->complaint, 0, (gssize)(work->complaint->len - sizeof text));
    }
}

static void await_child(struct archiving *work)
{
    int status = 0;
    const pid_t ended = waitpid(work->child, &status, WNOHANG);
    read_complaint(work);
    if (ended == 0) {
        timer_start(work->timer, POLL_MS);
        return;
    }
    const char *text = g_strchomp(work->complaint->str), *line = strrchr(text, '\n');
    if (WIFSIGNALED(status))
        finish(work, g_strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == WRITE_OTF2_NO_EVENTS)
        finish(work, NULL);
    else
        finish(work, line ? line + 1 : text);
}

static void start_child(void *context)
{
    struct archiving *work = context;
    struct error err;
    g_autoptr(GError) failure = NULL;
    g_autofree char *program = relocation_find(BINDIR, PKGLIBEXECDIR, "write-otf2", &err);
    g_autofree char *spool = g_build_filename(work->live->job->directory, SPOOL_DIR, NULL);
    g_autofree char *directory = directory_for(work->live->job, work->crash);
    g_autofree char *anchor = g_build_filename(directory, OTF2_ANCHOR_FILE, NULL);
    char *words[] = {program, spool, anchor, NULL};
    if (!program || !g_spawn_async_with_pipes(
                        NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                        NULL, NULL, &work->child, NULL, NULL, &work->complaint_fd, &failure)) {
        finish(work, program ? failure->message : err.message);
        return;
    }
    g_unix_set_fd_nonblocking(work->complaint_fd, TRUE, NULL);
    if (work->live->job->state == JOB_RUNNING)
        setpriority(PRIO_PROCESS, (id_t)work->child, NICENESS);
    timer_start(work->timer, POLL_MS);
}

static bool awaits_processes(const struct archiving *work)
{
    const struct job *job = work->live->job;
    if (work->live->daemon->is_stopping || g_get_monotonic_time() > work->flush_deadline_us)
        return false;
    for (guint i = 0; i < job->processes->len; i++)
        if (trace_owes_flush(job->processes->pdata[i], work->flush))
            return true;
    return false;
}

static void go_on(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *context)
{
    struct archiving *work = context;
    if (work->child)
        await_child(work);
    else if (awaits_processes(work))
        timer_start(work->timer, POLL_MS);
    else
        work->live->daemon->relay->flush_spools(work->live, start_child, work);
}

static bool has_window_ended(const struct job *job, int64_t since_ns, int64_t now_ns)
{
    for (uint32_t i = 0; i < job->trace_switches->len; i++) {
        const int64_t stop_ns = job_trace_switch_at(job, i)->stop_ns;
        if (stop_ns > since_ns && stop_ns <= now_ns)
            return true;
    }
    return false;
}

/* True once for each occasion. */
static bool take_occasion(struct archive_book *book, const struct job *job)
{
    const bool has_ended = job->state != JOB_RUNNING;
    const int64_t now_ns = job_now_ns(job);
    const bool is_due =
        has_ended ? !book->end_is_seen_to : has_window_ended(job, book->windows_ns, now_ns);
    book->end_is_seen_to = has_ended;
    book->windows_ns = now_ns;
    return is_due;
}

/* The survivors' recorders would soon forget it. Returns the number of a new directory, or 0. */
static unsigned take_crash(struct archive_book *book, const struct job *job)
{
    const int64_t now_ns = job_now_ns(job);
    if (job->state != JOB_RUNNING || !trace_outlives_crash(job, book->crashes_ns, now_ns))
        return 0;
    book->crashes_ns = now_ns;
    for (unsigned crash = 1; crash <= CRASH_DUMPS_MAX; crash++) {
        g_autofree char *directory = directory_for(job, crash);
        if (mkdir(directory, 0777) == 0)
            return crash;
    }
    return 0;
}

void archiver_review(struct live_job *live)
{
    struct archive_book *book = &live->archive;
    if (book->work || book->runner_is_closing || !live->job->directory[0])
        return;
    const unsigned crash = take_crash(book, live->job);
    if (!crash && (!take_occasion(book, live->job) || !job_has_trace(live->job)))
        return;
    struct archiving *work = book->work = g_new(struct archiving, 1);
    *work = (struct archiving){
        .live = live,
        .crash = crash,
        .timer = evtimer_new(live->daemon->base, go_on, work),
        .flush = orders_flush_trace(live),
        .flush_deadline_us = g_get_monotonic_time() + ORDER_TIMEOUT_NS / 1000,
        .complaint = g_string_new(NULL),
    };
    go_on(-1, 0, work);
}
