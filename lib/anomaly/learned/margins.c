/* Nothing is labelled, so all rests on medians: what most runs do most of the time is usual. */
#include "lib/anomaly/learned/margins.h"

#include <math.h>

#define JOB_MARGIN_MIN 0.11f
#define RANK_MARGIN_MIN 0.10f
#define MIX_LIMIT_MIN 0.02f
/* Deviations in a margin, each about 3.4 sd of normal noise. A rank's are taken high in their
 * range, since of two ranks one may be the job's pace itself. */
#define JOB_SPREADS 5.0f
#define RANK_SPREADS 2.7f

static GArray *floats(void)
{
    return g_array_new(FALSE, FALSE, sizeof(float));
}

static void add(GArray *values, float value)
{
    if (!isnan(value))
        g_array_append_val(values, value);
}

void margins_reset(struct model *model)
{
    model->mix_limit = INFINITY;
    model->job_margin = model->wait_margin = JOB_MARGIN_MIN;
    model->rank_margin = RANK_MARGIN_MIN;
}

/* Anomalies are on the slow side, so the spread is taken on the other. */
static void measure_run(const struct lessons *lessons, GArray *paces, GArray *spreads,
                        GArray *errors)
{
    g_autoptr(GArray) slowness = floats();
    for (guint i = 0; i < lessons->list->len; i++) {
        const struct lesson *lesson = lesson_at(lessons, i);
        add(slowness, lesson->job.slowness);
        for (uint32_t node = 0; node < lesson->frame->count; node++)
            add(errors, lesson->verdicts[node].mix_error);
    }
    add(paces, quantile_of(slowness, 0.5));
    add(spreads, quantile_of(slowness, 0.5) - quantile_of(slowness, 0.25));
}

/* Of two runs neither can be called odd, so this median is the upper one. */
static float upper_median(GArray *values)
{
    quantile_of(values, 0); /* sorts */
    return g_array_index(values, float, values->len / 2);
}

static void measure_job(struct model *model, const GPtrArray *runs)
{
    g_autoptr(GArray) paces = floats();
    g_autoptr(GArray) spreads = floats();
    g_autoptr(GArray) errors = floats();
    for (guint run = 0; run < runs->len; run++)
        measure_run(runs->pdata[run], paces, spreads, errors);
    model->job_usual = upper_median(paces);
    const float between = 2 * (model->job_usual - quantile_of(paces, 0.25));
    model->job_margin = fmaxf(hypotf(JOB_SPREADS * upper_median(spreads), between), JOB_MARGIN_MIN);
    model->mix_limit = fmaxf(2 * quantile_of(errors, 0.9), MIX_LIMIT_MIN);
}

/* Phases differ in how long they wait, so the usual is high among a run's windows. */
static void measure_waiting(struct model *model, const GPtrArray *runs)
{
    g_autoptr(GArray) highs = floats();
    for (guint run = 0; run < runs->len; run++) {
        const struct lessons *lessons = runs->pdata[run];
        g_autoptr(GArray) values = floats();
        for (guint i = 0; i < lessons->list->len; i++)
            add(values, lesson_at(lessons, i)->job.waiting);
        add(highs, quantile_of(values, 0.9));
    }
    model->wait_usual = highs->len ? upper_median(highs) : 0;
    model->wait_margin = fmaxf(
        model->wait_usual / 2 + 2 * (model->wait_usual - quantile_of(highs, 0.25)), JOB_MARGIN_MIN);
}

/* A rank's median slowness beyond the job, over one run. */
struct weight {
    guint run;
    int32_t rank;
    enum post post;
    float beyond;
};

static void weigh_ranks(const struct lessons *lessons, guint run, GArray *weights, GArray *noise)
{
    const struct frame *last = lesson_at(lessons, lessons->list->len - 1)->frame;
    for (uint32_t node = 0; node < last->count; node++) {
        g_autoptr(GArray) values = floats();
        int32_t rank = 0;
        for (guint i = 0; i < lessons->list->len; i++) {
            const struct lesson *lesson = lesson_at(lessons, i);
            if (node >= lesson->frame->count || !lesson->frame->samples[node].is_known)
                continue;
            add(values, lesson->verdicts[node].slowness - lesson->job.slowness);
            rank = lesson->frame->samples[node].rank;
        }
        const struct weight weight = {run, rank, post_of(rank, last->ranks),
                                      quantile_of(values, 0.5)};
        for (guint i = 0; i < values->len; i++)
            add(noise, fabsf(g_array_index(values, float, i) - weight.beyond));
        if (values->len)
            g_array_append_val(weights, weight);
    }
}

static const struct weight *weight_at(const GArray *weights, guint index)
{
    return &g_array_index(weights, struct weight, index);
}

static float outlier_bound(const GArray *weights)
{
    g_autoptr(GArray) sizes = floats();
    for (guint i = 0; i < weights->len; i++)
        add(sizes, fabsf(weight_at(weights, i)->beyond));
    return fmaxf(3 * quantile_of(sizes, 0.5), RANK_MARGIN_MIN);
}

/* A rank that is heavy in several runs is so by design. */
static bool recurs(const GArray *weights, const struct weight *weight, float bound)
{
    for (guint i = 0; i < weights->len; i++) {
        const struct weight *other = weight_at(weights, i);
        if (other->run != weight->run && other->rank == weight->rank && other->beyond > bound)
            return true;
    }
    return false;
}

/* The heaviest rank that the typical run has at this post. */
static float usual_at(const GArray *weights, guint runs, enum post post)
{
    const float bound = outlier_bound(weights);
    g_autoptr(GArray) heaviest = floats();
    for (guint run = 0; run < runs; run++) {
        float most = NAN;
        for (guint i = 0; i < weights->len; i++) {
            const struct weight *weight = weight_at(weights, i);
            if (weight->run != run || (post != POST_OTHER && weight->post != post))
                continue;
            if (weight->beyond <= bound || post == POST_FIRST || (post == POST_LAST && runs > 1) ||
                (weight->post == POST_OTHER && recurs(weights, weight, bound)))
                most = fmaxf(most, weight->beyond);
        }
        add(heaviest, most);
    }
    return fmaxf(quantile_of(heaviest, 0.5), 0);
}

void margins_measure(struct model *model, const GPtrArray *runs)
{
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(struct weight));
    g_autoptr(GArray) noise = floats();
    measure_job(model, runs);
    measure_waiting(model, runs);
    for (guint run = 0; run < runs->len; run++)
        weigh_ranks(runs->pdata[run], run, weights, noise);
    model->rank_margin = fmaxf(RANK_SPREADS * quantile_of(noise, 0.8), RANK_MARGIN_MIN);
    const float others = usual_at(weights, runs->len, POST_OTHER);
    for (int post = 0; post < POST_COUNT; post++)
        model->rank_usual[post] = fmaxf(usual_at(weights, runs->len, (enum post)post), others);
}
