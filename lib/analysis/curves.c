/* Each counter over time, on an even grid: the least, mean and most of the processes. */
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/base/text.h"
#include "lib/model/history.h"

#define STEPS_MAX 240
#define STEP_MIN_NS 250000000
#define CURVES_MAX 64

/* One process's: each value is a sum over its weight. */
struct own_curve {
    double sums[STEPS_MAX], weights[STEPS_MAX];
};

struct curve {
    const struct counter *counter; /* the first of its name */
    double min[STEPS_MAX], sum[STEPS_MAX], max[STEPS_MAX];
    uint32_t processes[STEPS_MAX];
    bool is_estimated;
};

struct plot {
    int64_t start_ns, step_ns;
    int steps;
    GPtrArray *curves;
    bool has_more;
};

/* Shares a slice out among the steps that it overlaps. */
static void share_out(const struct plot *plot, const struct slice *slice, struct own_curve *own,
                      double sum, double weight)
{
    const int64_t from_ns = MAX(slice->start_ns - plot->start_ns, 0);
    const int64_t to_ns = MAX(slice->end_ns - plot->start_ns, from_ns + 1);
    for (int64_t i = from_ns / plot->step_ns; i < plot->steps && i * plot->step_ns < to_ns; i++) {
        const int64_t overlap_ns =
            MIN(to_ns, (i + 1) * plot->step_ns) - MAX(from_ns, i * plot->step_ns);
        const double share = (double)overlap_ns / (double)(to_ns - from_ns);
        own->sums[i] += sum * share;
        own->weights[i] += weight * share;
    }
}

static const struct counter *counter_at(const struct process *process, guint index)
{
    return &g_array_index(process->counters, struct counter, index);
}

/* A rate is over the time for which it was counted; for the kernel's totals, that is all. */
static double weight_of(const struct counter *counter, const struct change *change)
{
    return change->type == CHANGE_SAMPLES ? (double)change->count
           : counter->kind == WIRE_CHOSEN ? seconds_of(change->count)
                                          : 0;
}

/* `owns` has one for each counter, and a last one for the time that slices cover. */
static void read_slices(const struct plot *plot, const struct process *process,
                        struct own_curve *owns)
{
    g_autoptr(GArray) changes = changes_create();
    for (guint s = 0; s < process->slices->len; s++) {
        const struct slice *slice = history_at(process, s);
        share_out(plot, slice, &owns[process->counters->len], 0,
                  seconds_of(slice->end_ns - slice->start_ns));
        changes_unpack(slice->changes, g_array_set_size(changes, 0));
        for (guint i = 0; i < changes->len; i++) {
            const struct change *change = &g_array_index(changes, struct change, i);
            if ((change->type == CHANGE_COUNTER || change->type == CHANGE_SAMPLES) &&
                change->index < process->counters->len)
                share_out(plot, slice, &owns[change->index], change->amount,
                          weight_of(counter_at(process, change->index), change));
        }
    }
}

static struct curve *curve_for(struct plot *plot, const struct counter *counter)
{
    for (guint i = 0; i < plot->curves->len; i++) {
        struct curve *curve = plot->curves->pdata[i];
        if (curve->counter->metric == counter->metric && curve->counter->kind == counter->kind)
            return curve;
    }
    plot->has_more |= plot->curves->len == CURVES_MAX;
    if (plot->has_more)
        return NULL;
    struct curve *curve = g_new0(struct curve, 1);
    curve->counter = counter;
    g_ptr_array_add(plot->curves, curve);
    return curve;
}

/* A level holds until its next sample. A sliver of a step would give a wild rate. */
static void add_own(const struct plot *plot, struct curve *curve, const struct own_curve *own,
                    const double *covered_s)
{
    const enum wire_counter_kind kind = curve->counter->kind;
    double value = NAN;
    for (int i = 0; i < plot->steps; i++) {
        const double weight = kind == WIRE_CUMULATIVE ? covered_s[i] : own->weights[i];
        const double least_s = kind == WIRE_CUMULATIVE ? seconds_of(plot->step_ns) / 10 : 0;
        value = weight > least_s ? own->sums[i] / weight : kind == WIRE_GAUGE ? value : NAN;
        if (!isfinite(value) || covered_s[i] <= 0)
            continue;
        curve->min[i] = curve->processes[i] ? fmin(curve->min[i], value) : value;
        curve->max[i] = curve->processes[i] ? fmax(curve->max[i], value) : value;
        curve->sum[i] += value;
        curve->processes[i]++;
    }
}

static void add_process(struct plot *plot, const struct process *process)
{
    const guint count = process->counters->len;
    g_autofree struct own_curve *owns = g_new0(struct own_curve, count + 1);
    read_slices(plot, process, owns);
    for (guint i = 0; i < count; i++) {
        struct curve *curve = curve_for(plot, counter_at(process, i));
        if (!curve)
            continue;
        curve->is_estimated |= counter_at(process, i)->is_estimated;
        add_own(plot, curve, &owns[i], owns[count].weights);
    }
}

static void put_values(json_t *list, const struct plot *plot, const struct curve *curve,
                       const double *values)
{
    for (int i = 0; i < plot->steps; i++) {
        const double value = values[i] / (values == curve->sum ? MAX(curve->processes[i], 1) : 1);
        json_array_append_new(list, curve->processes[i] && isfinite(value) ? json_real(value)
                                                                           : json_null());
    }
}

static void put_curve(json_t *object, const struct plot *plot, const struct curve *curve)
{
    const enum wire_counter_kind kind = curve->counter->kind;
    put(object, "name", text_json(curve->counter->metric->name));
    put(object, "is_rate", json_boolean(kind == WIRE_CUMULATIVE || kind == WIRE_CHOSEN));
    put(object, "is_system", json_boolean(kind == WIRE_CUMULATIVE || kind == WIRE_GAUGE));
    put(object, "estimated", json_boolean(curve->is_estimated));
    put_values(put_array(object, "min"), plot, curve, curve->min);
    put_values(put_array(object, "mean"), plot, curve, curve->sum);
    put_values(put_array(object, "max"), plot, curve, curve->max);
}

bool analyse_curves(const struct scope *scope, const json_t *options G_GNUC_UNUSED, json_t *result,
                    struct error *err G_GNUC_UNUSED)
{
    const int64_t span_ns = scope_span_ns(scope);
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func(g_free);
    struct plot plot = {scope->job->start_ns, STEP_MIN_NS, .curves = curves};
    while (span_ns / plot.step_ns >= STEPS_MAX)
        plot.step_ns *= 2;
    plot.steps = (int)(span_ns / plot.step_ns) + 1;
    for (guint i = 0; i < scope->members->len; i++)
        if (scope_member(scope, i)->process->slices->len)
            add_process(&plot, scope_member(scope, i)->process);
    put_real(result, "step_s", seconds_of(plot.step_ns));
    put(result, "has_more", json_boolean(plot.has_more));
    json_t *list = put_array(result, "curves");
    for (guint i = 0; i < curves->len; i++)
        put_curve(add_object(list), &plot, curves->pdata[i]);
    return true;
}
