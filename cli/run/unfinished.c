#include "cli/run/unfinished.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/run/run_copy.h"
#include "cli/run/run_trace.h"
#include "lib/analysis/analysis.h"
#include "lib/store/store.h"

#define NOTES "/run/perfd-slurm/jobs" /* as in etc/slurm/hooks */
#define PATIENCE_US (INT64_C(10) * G_USEC_PER_SEC)
#define POLL_US 20000

/* The lines of a note. The directory is last, as it may have line ends of its own. */
enum {
    STORES,
    ID,
    RUNTIME_DIR,
    DIRECTORY,
    LINES
};

struct unfinished unfinished_note(const struct run_job *job)
{
    const char *batch_job = g_getenv("SLURM_JOB_ID"), *node = g_getenv("SLURMD_NODENAME");
    if (!batch_job || !node || !job->is_first)
        return (struct unfinished){0};
    g_autofree char *path =
        g_strdup_printf(NOTES "/%s.%s/" UNFINISHED_PREFIX "XXXXXX", batch_job, node);
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return (struct unfinished){0};
    g_autofree char *directory = g_canonicalize_filename(job->directory, NULL);
    flock(fd, LOCK_EX | LOCK_NB);
    dprintf(fd, "%d\n%s\n%s\n%s", job->daemon_stores, job->id, job->runtime_dir, directory);
    return (struct unfinished){g_steal_pointer(&path), fd};
}

void unfinished_withdraw(struct unfinished *note)
{
    if (!note->path)
        return;
    unlink(note->path);
    close(note->fd);
    g_clear_pointer(&note->path, g_free);
}

static bool await_runner(const char *note_path)
{
    const int64_t deadline_us = g_get_monotonic_time() + PATIENCE_US;
    const int fd = open(note_path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    bool has_gone;
    while (!(has_gone = flock(fd, LOCK_EX | LOCK_NB) == 0) && g_get_monotonic_time() < deadline_us)
        g_usleep(POLL_US);
    close(fd);
    return has_gone;
}

static json_t *await_end(const struct run_job *job, struct error *err)
{
    const int64_t deadline_us = g_get_monotonic_time() + PATIENCE_US;
    json_auto_t *which = json_pack("{ss}", "job", job->id);
    for (;; g_usleep(POLL_US)) {
        json_auto_t *result = connection_request(job->connection, "job.summary", which, NULL, err);
        json_t *summary = json_object_get(result, "job");
        if (!text_is(summary, "state", "running") || g_get_monotonic_time() > deadline_us)
            return json_incref(summary);
    }
}

/* Only on this node can it be seen at once that the job's processes have gone. */
static json_t *store_end(const char *directory, struct error *err)
{
    struct job *job = store_read(directory, err);
    struct store *store = job ? store_open(directory, err) : NULL;
    if (store)
        job_notice_deaths(job);
    json_t *summary = store && store_write(store, job, err) ? analysis_summary(job) : NULL;
    g_clear_pointer(&store, store_close);
    job_destroy(job);
    return summary;
}

/* A daemon that writes the directory itself, and has outlived the runner, needs no help. */
static bool complete(const struct run_job *job, struct error *err)
{
    if (job->daemon_stores && job->connection)
        return true;
    json_auto_t *summary = job->daemon_stores ? store_end(job->directory, err)
                           : job->connection  ? await_end(job, err)
                                              : NULL;
    if (!summary)
        return !fail(err);
    return run_copy_complete(job, summary) &&
           (!json_is_object(json_object_get(summary, "trace")) || run_trace_write(job));
}

bool unfinished_complete(const char *note_path)
{
    g_autofree char *text = NULL;
    if (!await_runner(note_path) || !g_file_get_contents(note_path, &text, NULL, NULL))
        return true;
    g_auto(GStrv) lines = g_strsplit(text, "\n", LINES);
    if (g_strv_length(lines) != LINES)
        return true;
    struct error err;
    struct run_job job = {.id = lines[ID],
                          .directory = lines[DIRECTORY],
                          .daemon_stores = lines[STORES][0] == '1',
                          .connection = connection_open(lines[RUNTIME_DIR], &err)};
    const bool is_complete = complete(&job, &err);
    g_clear_pointer(&job.connection, connection_close);
    return is_complete;
}
