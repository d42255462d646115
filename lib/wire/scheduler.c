#include "lib/wire/scheduler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/wire/launcher.h"

/* A part of an id is at most this long, so that all spellings fit. */
#define PART_BYTES_MAX 32
#define ID_BYTES_MAX 120

/* NULL unless it is set, and can be part of a word. */
static const char *part(const char *variable, size_t bytes_max)
{
    const char *value = secure_getenv(variable);
    const bool fits = value && value[0] && strlen(value) <= bytes_max;
    return fits && !strpbrk(value, " \t\r\n") ? value : NULL;
}

static bool plain(char *ids, const char *scheduler, const char *variable)
{
    const char *job = part(variable, ID_BYTES_MAX);
    return job && snprintf(ids, SCHEDULER_IDS_MAX, "%s:%s", scheduler, job) > 0;
}

static bool find_flux(char *ids)
{
    return plain(ids, "flux", "FLUX_JOB_ID") || plain(ids, "flux", "FLUX_ENCLOSING_ID");
}

/* An array's task also has a job id of its own. */
static bool find_slurm(char *ids)
{
    const char *job = part("SLURM_JOB_ID", PART_BYTES_MAX);
    const char *array = part("SLURM_ARRAY_JOB_ID", PART_BYTES_MAX);
    const char *task = part("SLURM_ARRAY_TASK_ID", PART_BYTES_MAX);
    const char *step = job && launch_is_slurm_task() ? part("SLURM_STEP_ID", PART_BYTES_MAX) : NULL;
    const char *dot = step ? "." : "";
    int used = 0;
    if (job && array && task)
        used = snprintf(ids, SCHEDULER_IDS_MAX, "slurm:%s_%s%s%s ", array, task, dot,
                        step ? step : "");
    return job && snprintf(ids + used, SCHEDULER_IDS_MAX - (size_t)used, "slurm:%s%s%s", job, dot,
                           step ? step : "") > 0;
}

/* "1234[3].server" has its index in it. */
static bool find_pbs(char *ids)
{
    return plain(ids, "pbs", "PBS_JOBID");
}

/* The index is 0 outside an array. */
static bool find_lsf(char *ids)
{
    const char *job = part("LSB_JOBID", PART_BYTES_MAX);
    const char *index = part("LSB_JOBINDEX", PART_BYTES_MAX);
    if (job && index && strcmp(index, "0") != 0)
        return snprintf(ids, SCHEDULER_IDS_MAX, "lsf:%s[%s]", job, index) > 0;
    return plain(ids, "lsf", "LSB_JOBID");
}

void scheduler_ids_find(char ids[SCHEDULER_IDS_MAX])
{
    /* Flux comes first, as it often runs inside a job of one of the others. */
    static bool (*const finders[])(char *) = {find_flux, find_slurm, find_pbs, find_lsf};
    ids[0] = '\0';
    for (size_t i = 0; i < sizeof finders / sizeof *finders && !finders[i](ids); i++)
        continue;
}

/* The terminator counts among the characters that may follow. */
static bool ends_part(char next)
{
    return strchr(" ._[", next) != NULL;
}

bool scheduler_ids_match(const char *ids, const char *typed)
{
    const char *colon = strchr(typed, ':');
    const size_t named = colon ? (size_t)(colon - typed) + 1 : 0;
    const size_t length = strlen(typed + named);
    for (const char *id = ids; length && id && *(id += strspn(id, " ")); id += strcspn(id, " ")) {
        const char *job = id + strcspn(id, ": ");
        if (*job++ == ':' && strncasecmp(id, typed, named) == 0 &&
            strncmp(job, typed + named, length) == 0 && ends_part(job[length]))
            return true;
    }
    return false;
}
