/* Which ceilings a job is put under. */
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/roofline/roofline.h"
#include "cli/source/job_list.h"
#include "lib/base/cpu.h"
#include "lib/base/text.h"

#define UNASKED_SECONDS 6
#define QUEUED_SHARE_WORTH_A_NOTE 0.1

__attribute__((format(printf, 2, 3))) static void note(json_t *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(result, "notes"), text_json(text));
}

static bool has_running_job(void)
{
    const struct job_choice running = {.states = CHOICE_RUNNING, .limit = 1};
    g_autoptr(GPtrArray) keepers = keepers_find(KEEPERS_TIMEOUT_MS);
    for (guint i = 0; i < keepers->len; i++) {
        struct error err;
        json_auto_t *jobs = keeper_jobs(keepers->pdata[i], &running, &err);
        if (json_array_size(jobs))
            return true;
    }
    return false;
}

static bool measure_unasked(struct ceilings *ceilings, json_t *result, struct error *err)
{
    if (!json_array_size(json_object_get(result, "points")))
        return true;
    if (text_is(json_object_get(result, "job"), "state", "running") || has_running_job()) {
        note(result, "This machine has no ceilings yet, and measuring them would disturb a running "
                     "job. Run perfctl roofline measure when it is idle, or give --roof.");
        return true;
    }
    say("this machine has no ceilings yet; measuring them once takes about %d s", UNASKED_SECONDS);
    if (!roofline_take_measure(ceilings, NULL, UNASKED_SECONDS, err))
        return false;
    if (!roofline_keep(ceilings, err))
        say("%s", err->message);
    return true;
}

static bool choose_kept(struct ceilings *ceilings, const char *machine, json_t *result,
                        const json_t *request, struct error *err)
{
    if (roofline_load(ceilings, machine, err))
        return true;
    if (err->code != ERROR_NOT_FOUND)
        return false;
    if (g_str_equal(machine, cpu_description()) && flag_at(request, "never_measures")) {
        note(result,
             "This machine has no ceilings yet. Run perfctl roofline measure when it is idle.");
        return true;
    }
    if (g_str_equal(machine, cpu_description()))
        return measure_unasked(ceilings, result, err);
    note(result,
         "The job ran on another kind of machine, which has no ceilings yet: %s. Run perfctl "
         "roofline measure there, or give --ceilings or --roof.",
         machine);
    return true;
}

static bool choose(struct ceilings *ceilings, json_t *result, const json_t *request,
                   struct error *err)
{
    const json_t *machines = json_object_get(result, "machines");
    const char *path = text_at(request, "ceilings");
    g_auto(GStrv) figures = view_list(request, "roofs");
    if (g_strcmp0(path, "here") == 0 && !*figures)
        return choose_kept(ceilings, cpu_description(), result, request, err);
    if (path || *figures)
        return roofline_given(ceilings, path, figures, err);
    if (json_array_size(machines) == 1 && json_is_string(json_array_get(machines, 0)))
        return choose_kept(ceilings, json_string_value(json_array_get(machines, 0)), result,
                           request, err);
    if (json_array_size(machines))
        note(result, "The job ran on unlike machines. Choose the ranks of one kind with --rank.");
    else
        note(result, "Nothing tells what machine the job ran on. Give its ceilings with --ceilings "
                     "FILE or --roof, or --ceilings here if it was one like this.");
    return true;
}

static void note_doubts(const struct ceilings *ceilings, json_t *result)
{
    const json_t *machines = json_object_get(result, "machines");
    const json_t *points = json_object_get(result, "points");
    for (size_t i = 0; i < json_array_size(machines); i++) {
        const char *machine = json_string_value(json_array_get(machines, i));
        if (g_str_equal(ceilings->source, "measured") && g_strcmp0(machine, ceilings->machine))
            note(result, "These are the ceilings of another kind of machine: the job ran on %s.",
                 machine);
    }
    double cores = 0;
    for (size_t i = 0; i < json_array_size(points); i++)
        cores = fmax(cores, number_at(json_array_get(points, i), "cores") /
                                number_at(json_array_get(points, i), "hosts"));
    if (ceilings->cores && cores > ceilings->cores)
        note(result, "The job had %.0f threads on a host, and the ceilings are those of %u core%s.",
             ceil(cores), ceilings->cores, ceilings->cores > 1 ? "s" : "");
    if (ceilings->was_disturbed)
        note(result, "The machine was busy while it was measured, so the ceilings may be low. Run "
                     "perfctl roofline measure when it is idle.");
}

bool roofline_choose(struct ceilings *ceilings, json_t *result, const json_t *request,
                     struct error *err)
{
    *ceilings = (struct ceilings){0};
    json_object_set_new(result, "notes", json_array());
    if (!choose(ceilings, result, request, err))
        return false;
    note_doubts(ceilings, result);
    if (number_at(result, "queued_share") > QUEUED_SHARE_WORTH_A_NOTE)
        note(result,
             "The job waited for a CPU for %.0f %% of the time in which it could run, which "
             "lowers its points.",
             100 * number_at(result, "queued_share"));
    return true;
}
