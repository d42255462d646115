#include "lib/analysis/compare/diff.h"

#include "lib/analysis/compare/diff_parts.h"
#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"
#include "lib/base/text.h"

/* A region is uneven if its slowest rank's lead over the mean has grown by this much of its change.
 * One rank of two that is alone in slowing down gives 1. */
#define UNEVEN_MIN 0.5

static double share_of(double part_s, double whole_s)
{
    return whole_s != 0 ? part_s / whole_s : NAN;
}

static void put_change(json_t *object, double a_s, double b_s, double whole_s)
{
    put_real(object, "a_s", a_s);
    put_real(object, "b_s", b_s);
    put_real(object, "change_s", b_s - a_s);
    put_real(object, "share", share_of(b_s - a_s, whole_s));
}

static double excess_s(const struct cell *cell)
{
    return cell->rows > 1 ? NAN : cell->row ? number_at(cell->row, "max_s") - cell->time_s : 0;
}

static void put_unevenness(json_t *region, const struct cell *a, const struct cell *b)
{
    const double change_s = b->time_s - a->time_s;
    const bool is_uneven = change_s > 0 && excess_s(b) - excess_s(a) >= UNEVEN_MIN * change_s;
    put_amount(region, "uneven_rank", is_uneven ? number_at(b->row, "max_rank") : NAN);
    put_real(region, "uneven_s", is_uneven ? number_at(b->row, "max_s") : NAN);
}

static json_t *region_of(const struct line *line, const json_t *a, const json_t *b)
{
    const struct cell *before = &line->cells[0], *after = &line->cells[1];
    json_t *region = json_object();
    put(region, "name", text_json(line->name));
    put_text(region, "kind", line->kind);
    put(region, "estimated", json_boolean(line->is_estimated));
    put_change(region, before->time_s, after->time_s, digest_wall_s(b) - digest_wall_s(a));
    if (!before->is_present || !after->is_present)
        put(region, before->is_present ? "b_s" : "a_s", NULL);
    put_real(region, "a_all_threads_s", number_at(before->row, "all_threads_s"));
    put_real(region, "b_all_threads_s", number_at(after->row, "all_threads_s"));
    put_unevenness(region, before, after);
    diff_put_cause(line, a, b, region);
    return region;
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = *(const struct line *const *)left;
    const struct line *b = *(const struct line *const *)right;
    int order = COMPARE(fabs(b->cells[1].time_s - b->cells[0].time_s),
                        fabs(a->cells[1].time_s - a->cells[0].time_s));
    if (!order)
        order = COMPARE(fabs(b->cells[1].all_threads_s - b->cells[0].all_threads_s),
                        fabs(a->cells[1].all_threads_s - a->cells[0].all_threads_s));
    return order ? order : strcmp(a->name, b->name);
}

static bool put_regions(const json_t *digests, json_t *result, struct error *err)
{
    const json_t *a = json_array_get(digests, 0), *b = json_array_get(digests, 1);
    json_t *regions = put_array(result, "regions");
    if (!json_object_get(a, "regions")) {
        note_add(result, "the data of %s is gone, and only its wall time is known",
                 text_at(a, "source"));
        return true;
    }
    g_autoptr(GPtrArray) lines = lineup_create(digests);
    if (!result_fits(lines->len, "record with a filter", err))
        return false;
    g_ptr_array_sort(lines, compare_lines);
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(regions, region_of(lines->pdata[i], a, b));
    note_caveats(result, digests);
    return true;
}

static double sum_known(const json_t *rows, const char *key)
{
    double sum = NAN;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const double value = number_at(json_array_get(rows, i), key);
        sum = isnan(sum) ? value : isnan(value) ? sum : sum + value;
    }
    return sum;
}

static void put_run(json_t *result, const char *key, const json_t *digest)
{
    json_t *run = json_object();
    put_text(run, "source", text_at(digest, "source"));
    put_real(run, "wall_s", digest_wall_s(digest));
    put_amount(run, "ranks", number_at(json_object_get(digest, "job"), "ranks"));
    put_amount(run, "threads", number_at(digest, "workers"));
    json_object_set(run, "job", json_object_get(digest, "job"));
    put(result, key, run);
    if (digest_flaw(digest))
        note_add(result, "%s %s, so its time is not that of the whole program",
                 text_at(digest, "source"), digest_flaw(digest));
}

static void put_usage(json_t *result, const char *name, const json_t *a, const json_t *b)
{
    g_autofree char *key = g_strconcat(name, "_s", NULL);
    json_t *usage = json_object();
    put_change(usage, number_at(a, key), number_at(b, key), number_at(result, "change_s"));
    put(result, name, usage);
}

/* More computing on a machine that is as busy also waits longer, which is not the machine's doing.
 */
static void put_contention(json_t *result)
{
    const json_t *queue = json_object_get(result, "run_queue"),
                 *cpu = json_object_get(result, "cpu");
    const double change_s = number_at(queue, "change_s");
    const double expected_s =
        number_at(queue, "a_s") * number_at(cpu, "b_s") / number_at(cpu, "a_s");
    const double beyond_s = number_at(queue, "b_s") - expected_s;
    put_real(result, "by_contention_s", CLAMP(beyond_s, fmin(change_s, 0), fmax(change_s, 0)));
}

json_t *diff_of(json_t *a, json_t *b, struct error *err)
{
    json_auto_t *digests = json_pack("[OO]", a, b), *result = json_object();
    const double change_s = digest_wall_s(b) - digest_wall_s(a);
    put_array(result, "notes");
    put_run(result, "a", a);
    put_run(result, "b", b);
    put_real(result, "change_s", change_s);
    put_real(result, "change", share_of(change_s, digest_wall_s(a)));
    put_usage(result, "run_queue", a, b);
    put_usage(result, "cpu", a, b);
    put_contention(result);
    diff_put_changes(a, b, result);
    if (!put_regions(digests, result, err))
        return NULL;
    put_real(result, "by_work_s", sum_known(json_object_get(result, "regions"), "by_work_s"));
    return json_incref(result);
}
