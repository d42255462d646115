#include "daemon/metrics/metrics_page.h"

#include <math.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "daemon/jobs/ingest.h"
#include "daemon/jobs/jobs.h"
#include "daemon/link/link.h"
#include "daemon/pruning/retention.h"
#include "lib/clock/now.h"
#include "lib/prometheus/job_series.h"
#include "lib/wire/procfs.h"

struct metrics_page {
    struct exposition *text;
    GPtrArray *jobs; /* snapshots */
    struct job_exposure exposure;
    const char *state_dir;
};

static void destroy_snapshot(void *job)
{
    job_destroy(job);
}

static unsigned count_running(const struct job *job)
{
    unsigned count = 0;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        count += process->ending == WIRE_RUNNING && !process->is_runner;
    }
    return count;
}

static void take_jobs(struct metrics_page *page, const GPtrArray *jobs)
{
    double running = 0, processes = 0, unsaved = 0;
    for (guint i = 0; i < jobs->len; i++) {
        struct live_job *live = jobs->pdata[i];
        unsaved += live->failures > 0;
        if (live->job->state != JOB_RUNNING || live->outflow) /* the root counts those */
            continue;
        running++;
        processes += count_running(live->job);
        g_ptr_array_add(page->jobs, live_job_snapshot(live));
    }
    exposition_add(page->text, FAMILY_JOBS_RUNNING, NULL, running);
    exposition_add(page->text, FAMILY_PROCESSES, NULL, processes);
    exposition_add(page->text, FAMILY_JOBS_UNSAVED, NULL, unsaved);
}

static void add_counts(struct exposition *text, const struct daemon *daemon)
{
    const struct ingest_counts ingest = ingest_counts(daemon->ingest);
    exposition_add(text, FAMILY_REPORTS, NULL, (double)ingest.reports);
    exposition_add(text, FAMILY_REPORT_BYTES, NULL, (double)ingest.bytes);
    exposition_add(text, FAMILY_REJECTED, NULL, (double)ingest.rejected);
    if (link_has_parent(daemon->link))
        exposition_add(text, FAMILY_PARENT_UP, NULL, link_parent(daemon->link) != NULL);
    const struct retention_counts retention = retention_counts(daemon->retention);
    exposition_add(text, FAMILY_STORED, NULL, retention.stored_bytes);
    exposition_add(text, FAMILY_PRUNED_JOBS, NULL, (double)retention.pruned_jobs);
    exposition_add(text, FAMILY_PRUNED_BYTES, NULL, (double)retention.pruned_bytes);
    exposition_add(text, FAMILY_PRUNE_FAILURES, NULL, (double)retention.failures);
    for (enum job_state state = JOB_FINISHED; state <= JOB_KILLED; state++) {
        g_autofree char *label = exposition_label(NULL, "state", job_state_name(state));
        exposition_add(text, FAMILY_JOBS_ENDED, label, (double)jobs_ended(daemon->jobs, state));
    }
}

struct metrics_page *metrics_page_begin(struct daemon *daemon)
{
    static double started_s; /* once, or it would jitter and read as a restart */
    if (!started_s)
        started_s =
            floor((double)(g_get_real_time() - g_get_monotonic_time() + daemon->started_us) /
                  G_USEC_PER_SEC);
    struct metrics_page *page = g_new(struct metrics_page, 1);
    *page = (struct metrics_page){
        .text = exposition_create(),
        .jobs = g_ptr_array_new_with_free_func(destroy_snapshot),
        .exposure = {(unsigned)daemon->config->metrics_jobs,
                     (unsigned)daemon->config->metrics_regions},
        .state_dir = daemon->state_dir,
    };
    ingest_drain(daemon->ingest);
    exposition_add(page->text, FAMILY_START_TIME, NULL, started_s);
    add_counts(page->text, daemon);
    take_jobs(page, jobs_all(daemon->jobs));
    return page;
}

static void add_process(struct exposition *text)
{
    char sizes[128];
    g_autofree char *version = exposition_label(NULL, "version", PACKAGE_VERSION);
    exposition_add(text, FAMILY_BUILD_INFO, version, 1);
    exposition_add(text, FAMILY_CPU, NULL, now_s(CLOCK_PROCESS_CPUTIME_ID));
    if (procfs_read("/proc/self/statm", sizes, sizeof sizes) > 0)
        exposition_add(text, FAMILY_MEMORY, NULL,
                       g_ascii_strtod(sizes + strcspn(sizes, " "), NULL) * getpagesize());
}

static void add_disk(struct exposition *text, const char *dir)
{
    struct statvfs disk;
    if (statvfs(dir, &disk) != 0)
        return;
    exposition_add(text, FAMILY_DISK_FREE, NULL, (double)disk.f_bavail * (double)disk.f_frsize);
    exposition_add(text, FAMILY_DISK_SIZE, NULL, (double)disk.f_blocks * (double)disk.f_frsize);
}

GBytes *metrics_page_finish(struct metrics_page *page)
{
    job_series_add(page->text, page->jobs, page->exposure);
    g_ptr_array_unref(page->jobs);
    add_process(page->text);
    add_disk(page->text, page->state_dir);
    GBytes *text = exposition_finish(page->text);
    g_free(page);
    return text;
}
