/* perfctl slurm: what the task prolog and the epilog do as the job's user.
 *
 * The first task of a step on a node leaves a note in a directory that the prolog has made. It is
 * named after the step's id, and says where the results belong. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/launchers/parcel.h"
#include "cli/launchers/ticket.h"
#include "cli/nodes/handover.h"
#include "cli/run/run_environment.h"
#include "cli/run/unfinished.h"
#include "cli/source/source.h"
#include "lib/store/experiment.h"
#include "lib/wire/launcher.h"
#include "lib/wire/scheduler.h"

/* Slurm cuts a longer line of a task prolog. */
#define LINE_BYTES_MAX 4000
#define END_PATIENCE_US (INT64_C(5) * G_USEC_PER_SEC)
#define END_POLL_US 50000

/* A note is these two letters and a path. */
#define HAS_FIRST_TASK 'F'
#define HAS_OTHER_TASKS 'O'
#define IS_DIRECTORY 'D'
#define IS_PARENT 'P'

static const char help[] = "Usage: perfctl slurm task|collect|hand-over [NOTES]\n\n"
                           "For the scripts that Slurm runs around each job; see docs/slurm.md.\n";

static void leave_note(const char *notes)
{
    char ids[SCHEDULER_IDS_MAX];
    scheduler_ids_find(ids);
    ids[strcspn(ids, " /")] = '\0';
    const char *output = g_getenv("PERFD_OUTPUT");
    const bool is_named = output && output[0];
    g_autofree char *place = g_canonicalize_filename(is_named ? output : ".", NULL);
    g_autofree char *path = g_build_filename(notes, ids, NULL);
    g_autofree char *note = g_strdup_printf(
        "%c%c%s", g_strcmp0(g_getenv("SLURM_PROCID"), "0") == 0 ? HAS_FIRST_TASK : HAS_OTHER_TASKS,
        is_named ? IS_DIRECTORY : IS_PARENT, place);
    g_file_set_contents_full(path, note, -1,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
}

/* Without a variable that Slurm cannot take whole, the task must have none of them. */
static char *exports_of(char **environment, const char *runtime_dir)
{
    g_autoptr(GString) lines = g_string_new("unset PERFD_OUTPUT\n");
    g_string_append_printf(lines, "export PERFD_RUNTIME_DIR=%s\n", runtime_dir);
    for (char **at = environment; *at; at++) {
        const bool fits = strlen(*at) <= LINE_BYTES_MAX && !strchr(*at, '\n');
        if (g_strv_contains((const char *const *)environ, *at) ||
            (!fits && g_str_has_prefix(*at, "PYTHONPATH=")))
            continue;
        if (!fits)
            return NULL;
        g_string_append_printf(lines, "export %s\n", *at);
    }
    return g_string_free(g_steal_pointer(&lines), FALSE);
}

/* A step under `perfctl run` is that one's to measure. */
static bool prepare_task(struct connection *connection, const char *notes)
{
    if (!launch_is_slurm_task() || g_getenv("PERFD_JOB") || parcel_has_come())
        return true;
    g_auto(GStrv) environment = run_environment_inherit((char *[]){NULL});
    g_autofree char *lines =
        environment ? exports_of(environment, connection_runtime_dir(connection)) : NULL;
    if (lines && notes && g_strcmp0(g_getenv("SLURM_LOCALID"), "0") == 0)
        leave_note(notes);
    return lines && fputs(lines, stdout) >= 0;
}

static json_t *ended_jobs(struct connection *connection, const char *step, struct error *err)
{
    const int64_t deadline_us = g_get_monotonic_time() + END_PATIENCE_US;
    json_auto_t *request = json_pack("{ss}", "scheduled", step);
    for (;; g_usleep(END_POLL_US)) {
        json_auto_t *result = connection_request(connection, "job.list", request, NULL, err);
        json_t *jobs = json_object_get(result, "jobs");
        if (!text_is(json_array_get(jobs, 0), "state", "running") ||
            g_get_monotonic_time() > deadline_us)
            return json_incref(jobs);
    }
}

static bool has_first_rank(const char *id)
{
    struct error err;
    struct source *source = source_open(id, &err);
    struct job *job = source ? source_job(source, &err) : NULL;
    bool has_it = false;
    for (guint i = 0; job && i < job->processes->len; i++)
        has_it |= ((const struct process *)job->processes->pdata[i])->rank == 0;
    job_destroy(job);
    source_close(source);
    return has_it;
}

/* A directory that is taken, as by an earlier step, gets the step's id and then a count added. */
static char *directory_for(const char *note, const json_t *job)
{
    const char *id = text_or(job, "scheduler_id", ""), *place = note + 2;
    g_autofree char *host =
        note[0] == HAS_FIRST_TASK ? g_strdup("") : g_strconcat(".", g_get_host_name(), NULL);
    g_autofree char *name =
        experiment_default_name(id, (int64_t)(number_at(job, "start_time") * 1e9));
    g_autofree char *named = g_strconcat(place, host, NULL);
    if (note[1] == IS_DIRECTORY && experiment_claim(named, NULL))
        return g_steal_pointer(&named);
    g_autofree char *stem = note[1] == IS_DIRECTORY ? g_strconcat(place, "_", id, host, NULL)
                                                    : g_strconcat(place, "/", name, host, NULL);
    char *dir = g_strdup(stem);
    for (unsigned n = 2; g_file_test(dir, G_FILE_TEST_EXISTS); n++) {
        g_free(dir);
        dir = g_strdup_printf("%s-%u", stem, n);
    }
    return dir;
}

static bool save(const char *note, const json_t *job)
{
    g_autofree char *id = g_strdup(text_or(job, "id", ""));
    if (note[0] != HAS_FIRST_TASK && has_first_rank(id))
        return true;
    char name[] = "save";
    g_autofree char *dir = directory_for(note, job);
    return command_save(3, (char *[]){name, id, dir, NULL}) == EXIT_SUCCESS;
}

/* In a tree, the node of the first task saves the whole step. Elsewhere each saves its part. */
static bool collect_step(struct connection *connection, const char *notes, const char *step,
                         bool is_in_tree)
{
    struct error err;
    g_autofree char *path = g_build_filename(notes, step, NULL), *note = NULL;
    if (g_str_has_prefix(step, UNFINISHED_PREFIX))
        return unfinished_complete(path);
    if (!g_file_get_contents(path, &note, NULL, NULL) || strlen(note) < 3 ||
        (is_in_tree && note[0] != HAS_FIRST_TASK))
        return true;
    json_auto_t *jobs = ended_jobs(connection, step, &err);
    bool is_saved = jobs || !fail(&err);
    for (size_t i = json_array_size(jobs); i-- > 0;)
        is_saved &= save(note, json_array_get(jobs, i));
    return is_saved;
}

static int by_version(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool collect(struct connection *connection, const char *notes)
{
    g_autoptr(GDir) listing = notes ? g_dir_open(notes, 0, NULL) : NULL;
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(steps, g_strdup(name));
    g_ptr_array_sort(steps, by_version);
    json_auto_t *status = steps->len ? handover_await(connection, false) : NULL;
    const json_t *parent = json_object_get(status, "parent");
    const bool is_in_tree =
        json_is_object(parent) ? flag_at(parent, "connected") : status_is_linked(status);
    bool is_saved = true;
    for (guint i = 0; i < steps->len; i++)
        is_saved &= collect_step(connection, notes, steps->pdata[i], is_in_tree);
    return is_saved;
}

static bool hand_over(struct connection *connection, const char *notes G_GNUC_UNUSED)
{
    json_auto_t *status = handover_await(connection, false);
    return status;
}

int command_slurm(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*act)(struct connection *connection, const char *notes);
    } actions[] = {{"task", prepare_task}, {"collect", collect}, {"hand-over", hand_over}};
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(actions); i++) {
        struct error err;
        if (strcmp(argv[1], actions[i].name) != 0)
            continue;
        struct connection *connection = connection_find(&err);
        if (!connection)
            return fail(&err);
        const bool is_done = actions[i].act(connection, argv[2]);
        connection_close(connection);
        return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    fputs(help, stdout);
    return g_strcmp0(argv[1], "--help") == 0 ? EXIT_SUCCESS : EXIT_USAGE;
}
