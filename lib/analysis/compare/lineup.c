#include "lib/analysis/compare/lineup.h"

#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"
#include "lib/base/text.h"

/* Less than this is what rounding leaves. */
#define REST_MIN_S 1e-8

struct lineup {
    size_t runs;
    GPtrArray *lines;
    GHashTable *by_name;
};

/* TAU writes MPI_Send() for what all others call MPI_Send. */
static char *key_of(const char *name)
{
    const bool has_brackets = g_str_has_prefix(name, "MPI_") && g_str_has_suffix(name, "()");
    return g_strndup(name, strlen(name) - (has_brackets ? 2 : 0));
}

static struct line *line_named(struct lineup *lineup, const char *name, const char *kind)
{
    g_autofree char *key = key_of(name);
    struct line *line = g_hash_table_lookup(lineup->by_name, key);
    if (!line) {
        line = g_malloc0(sizeof *line + lineup->runs * sizeof line->cells[0]);
        line->name = name;
        g_hash_table_insert(lineup->by_name, g_steal_pointer(&key), line);
        g_ptr_array_add(lineup->lines, line);
    }
    if (!line->kind || g_str_equal(line->kind, "sample"))
        line->kind = kind;
    return line;
}

static double add_row(struct line *line, size_t run, const json_t *row)
{
    struct cell *cell = &line->cells[run];
    const double time_s = number_at(row, "time_s");
    if (!cell->row || time_s > number_at(cell->row, "time_s"))
        cell->row = row;
    cell->is_present = true;
    cell->rows++;
    cell->time_s += time_s;
    cell->all_threads_s += fmax(number_at(row, "all_threads_s"), 0);
    line->is_estimated |=
        flag_at(row, "estimated") || json_is_integer(json_object_get(row, "samples"));
    return time_s;
}

static double add_region(struct lineup *lineup, size_t run, const json_t *region, bool splits)
{
    struct line *line =
        line_named(lineup, text_or(region, "name", ""), text_or(region, "kind", ""));
    const json_t *unsampled = json_object_get(region, "unsampled");
    const json_t *samples = json_object_get(region, "samples");
    if (!splits || !unsampled || !json_array_size(samples))
        return add_row(line, run, region);
    double sum_s = add_row(line, run, unsampled);
    line->is_estimated = true;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        sum_s += add_row(line_named(lineup, text_or(sample, "name", ""), "sample"), run, sample);
    }
    return sum_s;
}

static void add_run(struct lineup *lineup, size_t run, const json_t *digest, bool splits)
{
    const json_t *regions = json_object_get(digest, "regions");
    double rest_s = digest_wall_s(digest);
    for (size_t i = 0; i < json_array_size(regions); i++)
        rest_s -= add_region(lineup, run, json_array_get(regions, i), splits);
    if (fabs(rest_s) < REST_MIN_S)
        return;
    struct cell *cell = &line_named(lineup, LINEUP_REST_NAME, "launch")->cells[run];
    cell->is_present = true;
    cell->time_s += rest_s;
}

static size_t count_sampled(const json_t *digests)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(digests); i++)
        count += flag_at(json_array_get(digests, i), "sampled");
    return count;
}

GPtrArray *lineup_create(const json_t *digests)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct lineup lineup = {json_array_size(digests), g_ptr_array_new_with_free_func(g_free),
                            by_name};
    const bool splits = count_sampled(digests) == lineup.runs;
    for (size_t run = 0; run < lineup.runs; run++)
        add_run(&lineup, run, json_array_get(digests, run), splits);
    return lineup.lines;
}

double digest_wall_s(const json_t *digest)
{
    return number_at(digest, "wall_s");
}

const char *digest_flaw(const json_t *digest)
{
    const json_t *job = json_object_get(digest, "job");
    return text_is(job, "state", "running")  ? "is still running"
           : text_is(job, "state", "failed") ? "failed"
           : text_is(job, "state", "killed") ? "was killed"
                                             : NULL;
}

void note_add(json_t *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(result, "notes"), text_json(text));
}

static void note_run(json_t *result, const json_t *digest)
{
    const json_t *job = json_object_get(digest, "job");
    const json_t *warnings = json_object_get(job, "warnings");
    const char *source = text_or(digest, "source", "");
    if (flag_at(digest, "has_stand_in"))
        note_add(result, "%s: a main thread hardly worked, so the times are those of a worker",
                 source);
    if (isnan(number_at(job, "wall_s")))
        note_add(result, "%s has only sums over ranks, so their mean stands for its wall time",
                 source);
    if (integer_at(job, "dropped_events"))
        note_add(result, "%s: %lld events were dropped", source, integer_at(job, "dropped_events"));
    for (size_t i = 0; i < json_array_size(warnings); i++)
        note_add(result, "%s: %s", source, json_string_value(json_array_get(warnings, i)));
}

void note_caveats(json_t *result, const json_t *digests)
{
    const size_t runs = json_array_size(digests), sampled = count_sampled(digests);
    size_t imported = 0;
    for (size_t i = 0; i < runs; i++) {
        imported +=
            text_is(json_object_get(json_array_get(digests, i), "job"), "state", "imported");
        note_run(result, json_array_get(digests, i));
    }
    if (sampled && sampled < runs)
        note_add(result, "not every run has samples, so functions are not compared");
    if (imported && imported < runs)
        note_add(result, "the wall time of another tool's file lacks the launcher's start and end");
}
