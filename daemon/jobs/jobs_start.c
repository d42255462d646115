/* A new job: its id, its directory, and whether there is room for it. */
#include <unistd.h>

#include "daemon/base/runtime.h"
#include "daemon/jobs/jobs_state.h"
#include "daemon/jobs/quotas.h"
#include "daemon/link/link.h"
#include "lib/base/host.h"
#include "lib/store/catalog.h"
#include "lib/store/experiment.h"
#include "lib/wire/runtime_dir.h"

bool jobs_may_write_for(const struct jobs *jobs, uid_t uid)
{
    return !jobs->daemon->is_system && uid == geteuid() && !link_has_parent(jobs->daemon->link);
}

static bool has_room_for(const struct jobs *jobs, uid_t uid, struct error *err)
{
    unsigned count = 0;
    for (guint i = 0; i < jobs->list->len; i++) {
        const struct live_job *live = jobs->list->pdata[i];
        count += live->job->uid == uid && jobs_is_busy(live);
    }
    return quota_admit_job(jobs->daemon, uid, count, err);
}

char *job_plan_directory(const struct job_plan *plan, const char *id)
{
    if (plan->output)
        return g_strdup(plan->output);
    g_autofree char *name = plan->cwd ? experiment_default_name(id, plan->start_ns) : NULL;
    return name ? g_build_filename(plan->cwd, name, NULL) : NULL;
}

/* Two state directories can give the same id in the same minute: the second name gets a suffix. */
static bool claim_directory(struct job *job, const struct job_plan *plan, struct error *err)
{
    g_autofree char *planned = job_plan_directory(plan, job->id);
    if (!planned)
        return true;
    if (!g_path_is_absolute(planned) || !g_utf8_validate(planned, -1, NULL))
        return error_set(err, ERROR_INVALID, "the path %s is not absolute, or not UTF-8", planned);
    g_autofree char *dir = g_strdup(planned);
    for (unsigned n = 2; !plan->output && g_file_test(dir, G_FILE_TEST_EXISTS); n++) {
        g_free(dir);
        dir = g_strdup_printf("%s.%u", planned, n);
    }
    job->directory = job_text(job, dir);
    return experiment_claim(dir, err);
}

static struct job *job_from_plan(const struct job_plan *plan, const char *id)
{
    struct job *job = job_create();
    job->id = job_text(job, id);
    job->uid = plan->uid;
    job->token = job_text(job, plan->token);
    job->host = job_text(job, host_name());
    job->command = job_text(job, plan->command ? plan->command : "");
    job->start_ns = plan->start_ns;
    return job;
}

/* perfctl looks for an id both at the system's daemon and at the user's own. */
static uint64_t ids_after(const struct daemon *daemon)
{
    if (link_has_parent(daemon->link))
        return COPY_IDS_AFTER;
    return g_str_equal(runtime_path(daemon->runtime), RUNTIME_DIR_SYSTEM) ? SYSTEM_IDS_AFTER : 0;
}

struct live_job *jobs_start(struct jobs *jobs, const struct job_plan *plan, struct error *err)
{
    const char *state_dir = jobs->daemon->state_dir;
    const uint64_t after = ids_after(jobs->daemon);
    g_autofree char *id = has_room_for(jobs, plan->uid, err)
                              ? catalog_allocate(state_dir, plan->uid, after, err)
                              : NULL;
    if (!id)
        return NULL;
    struct job *job = job_from_plan(plan, id);
    if (jobs->daemon->warning)
        job_warn(job, jobs->daemon->warning);
    struct live_job *live = NULL;
    if (!jobs_may_write_for(jobs, plan->uid) || claim_directory(job, plan, err))
        live = live_job_create(jobs->daemon, job, err);
    else
        job_destroy(job);
    if (live)
        g_ptr_array_add(jobs->list, live);
    else
        catalog_release(state_dir, plan->uid, id);
    return live;
}

void jobs_abandon(struct jobs *jobs, struct live_job *live)
{
    const uid_t uid = live->job->uid;
    g_autofree char *id = g_strdup(live->job->id);
    g_ptr_array_remove(jobs->list, live);
    catalog_release(jobs->daemon->state_dir, uid, id);
}
