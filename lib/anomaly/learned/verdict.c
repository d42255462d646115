#include "lib/anomaly/learned/verdict.h"

#include <math.h>

#include "lib/anomaly/scorer.h"
#include "lib/base/compare.h"

#define COST_SCALE 0.25f   /* of the outputs */
#define LEAST_COST_S 1e-8f /* so that no time has a logarithm */
#define COST_RANGE 30
#define STRANGE_LIMITS 3
#define DEGREE_SLACK 0.1f
#define IDLE_SHARE 0.02f    /* of a window: work below it is too little to be slow */
#define MIX_IMPORTANCE 0.5f /* in all, beside 1 or more for the costs */
#define WAITING_MAX 0.99f   /* of a window */
#define SCALING_SLACK 0.25f /* by which slowness may fall short of the ratio of rank counts */

static int compare_floats(const void *left, const void *right)
{
    const float a = *(const float *)left, b = *(const float *)right;
    return COMPARE(a, b);
}

float quantile_of(GArray *values, double share)
{
    g_array_sort(values, compare_floats);
    return values->len ? g_array_index(values, float, (guint)(share * (values->len - 1))) : NAN;
}

enum post post_of(int32_t rank, uint32_t ranks)
{
    return rank <= 0 ? POST_FIRST : (uint32_t)rank + 1 == ranks ? POST_LAST : POST_OTHER;
}

float sample_cost(const struct sample *sample, unsigned path)
{
    return logf(sample->seconds[path] / sample->units[path] + LEAST_COST_S);
}

/* A network is not to be trusted outside what it has seen, so the inputs stop there. */
void sample_example(const struct model *model, const struct sample *sample, struct example *example)
{
    const unsigned own = model_layout(model).neighbours;
    for (unsigned i = 0; i < model->network.inputs; i++) {
        const float seen = CLAMP(sample->inputs[i], model->input_low[i], model->input_high[i]);
        example->inputs[i] = (seen - model->input_mean[i]) / model->input_scale[i];
        example->targets[i] = (sample->inputs[i] - model->input_mean[i]) / model->input_scale[i];
        example->importance[i] = MIX_IMPORTANCE / (float)own;
    }
    for (unsigned i = 0; i < model->path_count; i++) {
        const bool is_timed = sample->units[i] > 0;
        example->targets[own + i] =
            is_timed ? (sample_cost(sample, i) - model->cost_mean[i]) / COST_SCALE : 0;
        example->importance[own + i] = is_timed ? sqrtf(model->shares[i]) : 0;
    }
}

/* The worst of any path's share of the calls over the whole window, and of the bytes. */
static float mix_error_of(const struct model *model, const float *targets, const float *outputs)
{
    const struct layout layout = model_layout(model);
    float errors[NETWORK_WIDTH_MAX] = {0};
    for (unsigned i = 0; i < layout.neighbours; i++)
        errors[i] = (outputs[i] - targets[i]) * model->input_scale[i];
    float worst = fabsf(errors[layout.bytes]);
    for (unsigned i = 0; i < model->path_count; i++)
        worst = MAX(worst, fabsf(errors[layout.early + i] + errors[layout.late + i]) / 2);
    return worst;
}

/* With other neighbours, the same mix of MPI calls stands for other work. */
static bool has_other_neighbours(const struct model *model, const struct sample *sample)
{
    const unsigned at = model_layout(model).degree;
    return model_is_bare(model) && (sample->inputs[at] < model->input_low[at] - DEGREE_SLACK ||
                                    sample->inputs[at] > model->input_high[at] + DEGREE_SLACK);
}

static void rebuild(const struct model *model, const struct sample *sample, float *expected_s,
                    struct verdict *verdict)
{
    struct example example = {0};
    float outputs[NETWORK_WIDTH_MAX];
    sample_example(model, sample, &example);
    network_apply(&model->network, example.inputs, outputs);
    const float *costs = outputs + model_layout(model).neighbours;
    float taken_s = IDLE_SHARE * sample->covered_s + LEAST_COST_S, usual_s = taken_s;
    for (unsigned i = 0; i < model->path_count; i++) {
        const float cost = model->cost_mean[i] + COST_SCALE * costs[i];
        usual_s += expected_s[i] = sample->units[i] * expf(CLAMP(cost, -COST_RANGE, COST_RANGE));
        taken_s += sample->seconds[i];
    }
    verdict->slowness = logf(taken_s / usual_s);
    verdict->mix_error =
        mix_error_of(model, example.targets, outputs) + (float)has_other_neighbours(model, sample);
}

/* The mean of the ranks near the median, which is steadier than the median itself. */
static struct job_verdict measure_job(const struct model *model, const struct verdict *verdicts,
                                      uint32_t count)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
    uint32_t familiar = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!isnan(verdicts[i].slowness))
            g_array_append_val(values, verdicts[i].slowness);
        familiar += verdicts[i].mix_error <= model->mix_limit;
    }
    const float median = quantile_of(values, 0.5);
    const float reach = model->rank_usual[POST_OTHER] + model->rank_margin;
    float sum = 0, near = 0;
    for (guint i = 0; i < values->len; i++) {
        const float distance = g_array_index(values, float, i) - median;
        sum += fabsf(distance) <= reach ? distance : 0;
        near += (float)(fabsf(distance) <= reach);
    }
    return (struct job_verdict){median + sum / MAX(near, 1), NAN,
                                .is_familiar = 2 * familiar > values->len};
}

/* Fewer ranks than in training may share the same work, and are a chance draw of uneven ranks. */
static void score_job(const struct model *model, uint32_t ranks, struct job_verdict *job)
{
    const float fewer = logf((float)model->least_ranks / (float)MAX(ranks, 1));
    float excess = job->slowness - model->job_usual, margin = model->job_margin;
    if (fewer > 0) {
        job->is_scaled = excess > MAX(fewer - SCALING_SLACK, fewer / 2);
        excess -= job->is_scaled ? fewer : 0;
        margin += model->rank_usual[POST_OTHER] / sqrtf((float)MAX(ranks, 1));
    }
    if (job->is_familiar)
        job->score = SCORE_ABNORMAL * MAX(excess, 0) / margin;
}

/* More ranks wait longer for each other, by an amount that training has not shown. */
static void score_waiting(const struct model *model, const struct frame *frame,
                          struct job_verdict *job)
{
    float share = NAN;
    uint32_t known = 0;
    for (const struct sample *at = frame->samples; at < frame->samples + frame->count; at++) {
        share = at->is_known ? fminf(share, at->waited_s / at->covered_s) : share;
        known += at->is_known;
    }
    job->waiting = known == frame->ranks && known > 1 ? -logf(1 - MIN(share, WAITING_MAX)) : NAN;
    job->wait_score =
        job->is_familiar && !isnan(job->waiting) && frame->ranks <= model->most_ranks
            ? SCORE_ABNORMAL * MAX(job->waiting - model->wait_usual, 0) / model->wait_margin
            : NAN;
}

/* Few ranks tell the job's pace only roughly, so a light one does not make the others slow. */
static void score_rank(const struct model *model, const struct frame *frame,
                       const struct job_verdict *job, uint32_t index, struct verdict *verdict)
{
    const float doubt = 2 * model->rank_usual[POST_OTHER] / sqrtf((float)frame->ranks);
    const float pace = job->slowness + CLAMP(model->job_usual - job->slowness, 0, doubt);
    const float usual = model->rank_usual[post_of(frame->samples[index].rank, frame->ranks)];
    const bool is_familiar = verdict->mix_error <= model->mix_limit;
    verdict->beyond = verdict->slowness - pace;
    /* A rank with calls all of its own has unknown costs. */
    if (verdict->mix_error <= STRANGE_LIMITS * model->mix_limit || !job->is_familiar)
        verdict->rank_score = SCORE_ABNORMAL * MAX(verdict->beyond - usual, 0) /
                              (model->rank_margin * (is_familiar ? 1.0f : 2.0f));
    verdict->job_score = job->score;
    verdict->score = fmaxf(verdict->rank_score, job->score);
}

/* `pace` is the slowness that is no loss. */
static void name_paths(const struct model *model, const float *taken_s, const float *expected_s,
                       float pace, struct path_share *paths)
{
    float sum_s = 0;
    for (size_t i = 0; i < CELL_PATHS; i++)
        paths[i] = (struct path_share){NO_INDEX, 0};
    for (unsigned i = 0; i < model->path_count; i++) {
        const float lost_s = taken_s[i] - expected_s[i] * expf(pace);
        if (lost_s > 0)
            path_shares_add(paths, CELL_PATHS, (struct path_share){i, lost_s});
        sum_s += MAX(lost_s, 0);
    }
    for (size_t i = 0; sum_s > 0 && i < CELL_PATHS; i++)
        paths[i].seconds /= sum_s;
}

/* Where the whole job is slow, a rank's own weight is no part of its loss. */
static void explain(const struct model *model, const struct frame *frame,
                    const struct job_verdict *job, const float *expected_s,
                    struct verdict *verdicts)
{
    const size_t paths = model->path_count;
    const float fewer = job->is_scaled ? logf((float)model->least_ranks / (float)frame->ranks) : 0;
    const float usual = model->job_usual + fewer;
    const float shared = job->score >= SCORE_NOTABLE ? job->slowness - usual : 0;
    float all_taken_s[MODEL_PATHS_MAX] = {0}, all_expected_s[MODEL_PATHS_MAX] = {0};
    for (size_t i = 0; i < frame->count * paths; i++) {
        all_taken_s[i % paths] += frame->samples[i / paths].seconds[i % paths];
        all_expected_s[i % paths] += expected_s[i];
    }
    for (uint32_t i = 0; i < frame->count; i++) {
        struct verdict *verdict = &verdicts[i];
        const bool is_own = verdict->rank_score >= SCORE_NOTABLE;
        const float excess = shared + (is_own ? verdict->beyond : 0);
        verdict->lost_share = 1 - expf(-excess);
        name_paths(model, is_own ? frame->samples[i].seconds : all_taken_s,
                   is_own ? expected_s + i * paths : all_expected_s,
                   is_own ? verdict->slowness - excess : usual, verdict->paths);
    }
}

struct job_verdict verdict_of_frame(const struct model *model, const struct frame *frame,
                                    struct verdict *verdicts)
{
    const size_t paths = model->path_count;
    g_autofree float *expected_s = g_new0(float, frame->count *paths + 1);
    for (uint32_t i = 0; i < frame->count; i++) {
        verdicts[i] = (struct verdict){NAN, NAN, NAN, NAN, NAN, NAN, .lost_share = NAN};
        if (frame->samples[i].is_known)
            rebuild(model, &frame->samples[i], expected_s + i * paths, &verdicts[i]);
    }
    struct job_verdict job = measure_job(model, verdicts, frame->count);
    score_job(model, frame->ranks, &job);
    score_waiting(model, frame, &job);
    for (uint32_t i = 0; i < frame->count; i++)
        if (frame->samples[i].is_known)
            score_rank(model, frame, &job, i, &verdicts[i]);
    explain(model, frame, &job, expected_s, verdicts);
    return job;
}
