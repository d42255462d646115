/* The limit is that of a control chart for single values. It takes the spread from the steps
 * between one run and the next, so a slowdown that stays does not pass for noise. */
#include "lib/analysis/compare/diff.h"
#include "lib/analysis/compare/lineup.h"
#include "lib/analysis/core/result.h"
#include "lib/base/compare.h"
#include "lib/base/fields.h"

/* Three standard deviations of normal noise, in median steps. */
#define STEPS_ALLOWED 3.145

/* With fewer runs, the two steps around one outlier can be the median. */
#define ROBUST_RUNS_MIN 5

/* Sorts them. */
static double median(GArray *values)
{
    g_array_sort(values, compare_double);
    const double *sorted = (const double *)values->data;
    return (sorted[(values->len - 1) / 2] + sorted[values->len / 2]) / 2;
}

/* The lower of two medians, since one outlier makes two large steps. NAN for a single run. */
static double typical_step(const GArray *times)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 1; i < times->len; i++) {
        const double step =
            fabs(g_array_index(times, double, i) - g_array_index(times, double, i - 1));
        g_array_append_val(steps, step);
    }
    g_array_sort(steps, compare_double);
    return steps->len ? g_array_index(steps, double, (steps->len - 1) / 2) : NAN;
}

/* How far the spread of the `sorted` times may lift the limit above their median. */
static double spread_max_s(const GArray *sorted, double median_s, double threshold)
{
    const double slowest_s = g_array_index(sorted, double, sorted->len - 1);
    return sorted->len < ROBUST_RUNS_MIN ? slowest_s * (1 + threshold) - median_s : INFINITY;
}

static GArray *put_runs(const json_t *earlier, json_t *runs)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        const json_t *digest = json_array_get(earlier, i);
        const double wall_s = digest_wall_s(digest);
        json_t *run = add_object(runs);
        put_text(run, "source", text_at(digest, "source"));
        put_real(run, "wall_s", wall_s);
        put_text(run, "left_out_because", digest_flaw(digest));
        if (!digest_flaw(digest) && isfinite(wall_s))
            g_array_append_val(times, wall_s);
    }
    return times;
}

json_t *diff_gate(const json_t *earlier, const json_t *b, double threshold, struct error *err)
{
    json_auto_t *gate = json_object();
    g_autoptr(GArray) times = put_runs(earlier, put_array(gate, "runs"));
    if (!times->len) {
        error_set(err, ERROR_INVALID,
                  "--fail-above needs an earlier run that ended well, and %s %s",
                  text_or(json_array_get(earlier, 0), "source", ""),
                  text_or(json_array_get(json_object_get(gate, "runs"), 0), "left_out_because",
                          "has no time"));
        return NULL;
    }
    const double steps_s = STEPS_ALLOWED * typical_step(times);
    const double median_s = median(times);
    const double most_s = spread_max_s(times, median_s, threshold);
    const double spread_s = steps_s > most_s ? most_s : steps_s;
    const double limit_s = median_s + fmax(threshold * median_s, spread_s);
    const double wall_s = digest_wall_s(b);
    put_count(gate, "counted", times->len);
    put_real(gate, "threshold", threshold);
    put_real(gate, "median_s", median_s);
    put_real(gate, "spread_s", spread_s);
    put_real(gate, "limit_s", limit_s);
    put_real(gate, "change", wall_s / median_s - 1);
    put(gate, "passed", json_boolean(!digest_flaw(b) && wall_s <= limit_s));
    put_text(gate, "verdict",
             digest_flaw(b)                        ? "incomplete"
             : wall_s > limit_s                    ? "regression"
             : wall_s > median_s * (1 + threshold) ? "within_spread"
                                                   : "within_threshold");
    return json_incref(gate);
}
