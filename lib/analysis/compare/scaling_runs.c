#include "lib/analysis/compare/scaling_runs.h"

#include "lib/analysis/compare/lineup.h"
#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"

/* Of a run's time. With more in the run queue, it shows the machine's limit and not its own. */
#define CONTENTION_MIN 0.1

/* NULL, with `err` filled, unless all ranks that have the key agree. */
static const char *stated_value(const json_t *digest, const char *key, struct error *err)
{
    const json_t *metadata = json_object_get(digest, "metadata");
    const char *source = text_at(digest, "source"), *value = NULL;
    for (size_t i = 0; i < json_array_size(metadata); i++) {
        if (!text_is(json_array_get(metadata, i), "key", key))
            continue;
        if (value) {
            error_set(err, ERROR_INVALID, "the ranks of %s differ in \"%s\"", source, key);
            return NULL;
        }
        value = text_at(json_array_get(metadata, i), "value");
    }
    if (!value)
        value = text_at(json_object_get(json_object_get(digest, "facts"), "environment"), key);
    if (!value)
        error_set(
            err, ERROR_INVALID,
            "%s has no metadata or recorded variable \"%s\"; perfctl report lists its metadata",
            source, key);
    return value;
}

static double resources_of(const json_t *digest, const char *key, struct error *err)
{
    if (!key || g_str_equal(key, SCALING_WORKERS))
        return number_at(digest, "workers");
    if (g_str_equal(key, "ranks"))
        return number_at(digest, "ranks");
    const char *value = stated_value(digest, key, err);
    if (!value)
        return NAN;
    char *end;
    const double number = g_ascii_strtod(value, &end);
    if (number > 0 && isfinite(number) && !end[strspn(end, " \t\r\n")])
        return number;
    error_set(err, ERROR_INVALID, "\"%s\" of %s is \"%.100s\", and not a number above 0", key,
              text_at(digest, "source"), value);
    return NAN;
}

/* NAN unless all ranks had the same number. Of a list, the first is the outermost team's. */
static double team_size(const json_t *digest)
{
    const json_t *environment = json_object_get(json_object_get(digest, "facts"), "environment");
    const gint64 size = g_ascii_strtoll(text_or(environment, "OMP_NUM_THREADS", ""), NULL, 10);
    return size > 0 && size <= G_MAXINT ? (double)size : NAN;
}

/* One value in all runs may be a site's default, which the program ignores or overrides. */
static bool teams_differ(const json_t *digests)
{
    double least = NAN, most = NAN;
    for (size_t i = 0; i < json_array_size(digests); i++) {
        least = fmin(least, team_size(json_array_get(digests, i)));
        most = fmax(most, team_size(json_array_get(digests, i)));
    }
    return most > least;
}

/* The worse a program scales, the fewer of its threads are seen working; yet it was given them. */
static void count_idle_threads(json_t *run, json_t *result)
{
    const double seen = number_at(run, "workers"), given = number_at(run, "ranks") * team_size(run);
    if (digest_flaw(run) || !(given > seen))
        return;
    put_amount(run, "workers", given);
    note_add(result, "%s had %.0f threads by OMP_NUM_THREADS, with %.0f seen working",
             text_at(run, "source"), given, seen);
}

static int compare_runs(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    const int order = COMPARE(number_at(a, "resources"), number_at(b, "resources"));
    return order ? order : COMPARE(digest_wall_s(a), digest_wall_s(b));
}

static void note_contention(json_t *result, const json_t *digest)
{
    const double share = number_at(digest, "run_queue_s") / digest_wall_s(digest);
    if (share >= CONTENTION_MIN)
        note_add(result,
                 "%s waited for a CPU for %.0f %% of its time, so it had too few or shared them",
                 text_at(digest, "source"), 100 * share);
}

static bool add_run(json_t *digest, const char *key, GPtrArray *runs, json_t *result,
                    struct error *err)
{
    const char *flaw = digest_flaw(digest);
    const double resources = flaw ? NAN : resources_of(digest, key, err);
    json_t *entry = add_object(json_object_get(result, "runs"));
    json_object_set(entry, "source", json_object_get(digest, "source"));
    put_amount(entry, "resources", resources);
    put_text(entry, "left_out_because", flaw);
    json_object_set(entry, "job", json_object_get(digest, "job"));
    if (flaw) {
        note_add(result, "%s is left out: it %s", text_at(digest, "source"), flaw);
    } else if (!isnan(resources)) {
        put_real(digest, "resources", resources);
        g_ptr_array_add(runs, json_incref(digest));
    }
    return flaw || !isnan(resources);
}

static bool check_sizes(const GPtrArray *runs, const json_t *result, struct error *err)
{
    const double least = runs->len ? number_at(runs->pdata[0], "resources") : NAN;
    if (runs->len && number_at(runs->pdata[runs->len - 1], "resources") > least)
        return true;
    const json_t *named = json_object_get(result, "runs");
    for (size_t i = 0; i < json_array_size(named); i++) {
        const json_t *run = json_array_get(named, i);
        if (text_at(run, "left_out_because"))
            return error_set(err, ERROR_INVALID,
                             "scaling needs complete runs of two sizes, and %s %s",
                             text_at(run, "source"), text_at(run, "left_out_because"));
    }
    return error_set(err, ERROR_INVALID,
                     "scaling needs runs of two sizes, and all have %s = %g; name what differs "
                     "with --resources KEY, or use perfctl diff",
                     text_at(result, "resources"), least);
}

static void release(void *value)
{
    json_decref(value);
}

json_t *scaling_runs(const json_t *digests, const char *key, json_t *result, struct error *err)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(release);
    put_array(result, "runs");
    const bool varies_teams = teams_differ(digests);
    for (size_t i = 0; i < json_array_size(digests); i++) {
        json_auto_t *run = json_copy(json_array_get(digests, i));
        if (varies_teams)
            count_idle_threads(run, result);
        if (!add_run(run, key, runs, result, err))
            return NULL;
    }
    g_ptr_array_sort(runs, compare_runs);
    if (!check_sizes(runs, result, err))
        return NULL;
    json_t *array = json_array();
    for (guint i = 0; i < runs->len; i++) {
        json_array_append(array, runs->pdata[i]);
        note_contention(result, runs->pdata[i]);
    }
    return array;
}
