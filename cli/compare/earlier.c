#include "cli/compare/earlier.h"

#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/compare/digest.h"
#include "cli/source/job_list.h"
#include "lib/analysis/compare/lineup.h"

static const json_t *job_of(const json_t *digest)
{
    return json_object_get(digest, "job");
}

/* After all that did not start later. Runs with no date stay in the order of their naming. */
static void insert_by_date(json_t *runs, json_t *digest)
{
    const double start = number_at(job_of(digest), "start_time");
    size_t index = json_array_size(runs);
    while (index && number_at(job_of(json_array_get(runs, index - 1)), "start_time") > start)
        index--;
    json_array_insert(runs, index, digest);
}

static json_t *latest_complete(const json_t *runs)
{
    for (size_t i = json_array_size(runs); i-- > 0;)
        if (!digest_flaw(json_array_get(runs, i)))
            return json_array_get(runs, i);
    return json_array_get(runs, json_array_size(runs) - 1);
}

bool earlier_named(struct earlier *earlier, char **names, const json_t *b, double time_unit_s,
                   struct error *err)
{
    *earlier = (struct earlier){json_array(), NULL};
    json_auto_t *all = digests_fetch(names, time_unit_s, err);
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *digest = json_array_get(all, i);
        if (json_array_size(all) > 1 && digests_are_one_run(digest, b))
            say("%s is B, and does not count as an earlier run", text_at(digest, "source"));
        else
            insert_by_date(earlier->runs, digest);
    }
    earlier->a = latest_complete(earlier->runs);
    return all;
}

static bool is_predecessor(const json_t *job, const json_t *later)
{
    return text_is(job, "state", "finished") &&
           text_is(job, "command", text_at(later, "command")) &&
           integer_at(job, "ranks") == integer_at(later, "ranks") &&
           number_at(job, "start_time") < number_at(later, "start_time") &&
           !text_is(job, "token", text_or(later, "token", ""));
}

/* The list of jobs keeps a run's wall time even when its directory has gone. */
static json_t *outline_of(json_t *job)
{
    return json_pack("{so sO sf}", "source", json_sprintf("job %s", text_or(job, "id", "")), "job",
                     job, "wall_s", number_at(job, "wall_s"));
}

/* NULL if its directory has been removed, or holds another run by now. */
static json_t *fetch_whole(const json_t *outline)
{
    const json_t *job = job_of(outline);
    const char *name = text_or(job, "directory", text_or(job, "id", ""));
    json_auto_t *digest = digest_fetch(name, 0, &(struct error){0});
    if (!digest || !digests_are_one_run(outline, digest))
        return NULL;
    json_object_set(digest, "source", json_object_get(outline, "source"));
    return json_incref(digest);
}

static void choose_a(struct earlier *earlier)
{
    json_t *latest = json_array_get(earlier->runs, json_array_size(earlier->runs) - 1);
    for (size_t i = json_array_size(earlier->runs); i-- > 0;) {
        json_t *whole = fetch_whole(json_array_get(earlier->runs, i));
        if (!whole)
            continue;
        if (json_array_get(earlier->runs, i) != latest)
            say("the data of %s is gone, so A is %s", text_at(latest, "source"),
                text_at(whole, "source"));
        json_array_set_new(earlier->runs, i, earlier->a = whole);
        return;
    }
    earlier->a = latest;
}

bool earlier_previous(struct earlier *earlier, const json_t *b, struct error *err)
{
    const json_t *later = job_of(b);
    *earlier = (struct earlier){json_array(), NULL};
    if (text_is(later, "state", "imported") || !text_at(later, "command"))
        return error_set(err, ERROR_INVALID,
                         "%s is not one of your jobs, so it has no previous run; name one, as in "
                         "perfctl diff A B",
                         text_at(b, "source"));
    const struct job_choice alike = {.states = 1u << JOB_FINISHED,
                                     .command = text_at(later, "command"),
                                     .until_s = fmax(number_at(later, "start_time"), 0)};
    json_auto_t *jobs = keepers_jobs(geteuid(), &alike, NULL, err);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (json_array_size(earlier->runs) < EARLIER_RUNS_MAX &&
            is_predecessor(json_array_get(jobs, i), later))
            json_array_insert_new(earlier->runs, 0, outline_of(json_array_get(jobs, i)));
    if (jobs && !json_array_size(earlier->runs))
        return error_set(err, ERROR_NOT_FOUND,
                         "no earlier job with as many ranks finished the command %.300s; perfctl "
                         "jobs lists your jobs, and perfctl diff A B compares any two",
                         text_at(later, "command"));
    choose_a(earlier);
    return jobs;
}

void earlier_clear(struct earlier *earlier)
{
    json_decref(earlier->runs);
}
