#include "cli/run/run_filter.h"

#include <unistd.h>

#include "cli/filter/filter_warnings.h"
#include "lib/store/experiment.h"

#define CLAIM_WAIT_US (INT64_C(5) * G_USEC_PER_SEC)
#define CLAIM_POLL_US 10000

/* The first of a launcher's runners would refuse a directory that another has written to. */
static void await_claim(const struct run_job *job)
{
    g_autofree char *sign = g_build_filename(job->directory, EXPERIMENT_SETTINGS_FILE, NULL);
    int64_t deadline_us = g_get_monotonic_time() + CLAIM_WAIT_US;
    while (access(sign, F_OK) != 0 && g_get_monotonic_time() < deadline_us)
        g_usleep(CLAIM_POLL_US);
}

/* Runners of one job may have different filters, and none may replace another's. */
char *run_filter_copy(GBytes *text, const char *dir, struct error *err)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, text);
    g_autofree char *name = g_strdup_printf("start-%.8s.filter", digest);
    return experiment_write_file(dir, name, text, err) ? g_build_filename(dir, name, NULL) : NULL;
}

bool run_filter_hand_over(const struct filter_file *file, const struct run_job *job,
                          char ***environment, struct error *err)
{
    g_autoptr(GBytes) text = g_bytes_new_static(file->text, file->size);
    bool is_empty = file->size == 0;
    if (job->is_first)
        filter_warnings_say(file);
    if (!is_empty && !job->daemon_stores && !job->is_first)
        await_claim(job);
    g_autofree char *path =
        is_empty ? g_strdup("/dev/null") : run_filter_copy(text, job->directory, err);
    if (path)
        *environment = g_environ_setenv(*environment, "PERFD_FILTER", path, TRUE);
    return path != NULL;
}
