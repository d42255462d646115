/* A slice cuts through an iteration, so its counts are never quite in proportion. That error does
 * not grow with the window, while a real change does; and its usual size is learnt. */
#include "lib/anomaly/mix.h"

#include <math.h>

#include "lib/anomaly/hindsight.h"

#define PARTS_MAX 256
#define SHORT (HINDSIGHT + 1)
#define LONG (2 * SHORT)
#define MEMORY 48
#define DOUBTFUL_ERRORS 2.5f
#define CHANGED_ERRORS 4.0f
#define DOUBTED_WEIGHT 0.2f
#define DOUBTS_MAX (LONG + 2) /* longer than one odd slice stays in a window */
#define SELDOM 0.1f           /* calls a slice */
#define BYTES_FACTOR 1.3f

static const unsigned windows[] = {SHORT, LONG};

struct part {
    uint32_t path;
    bool is_ignored;
    bool is_aside;
    float calls[LONG], bytes[LONG]; /* by slice, in a ring */
    float sums[2], byte_sum;        /* of each window, and of the short one */
    float rate, byte_rate;          /* usual, for a slice */
    float errors[2];                /* usual, for each window */
    float byte_error;               /* the same, as a logarithm */
};

struct mix {
    GArray *parts; /* by path */
    uint64_t slices;
    uint64_t age;       /* of the phase */
    unsigned doubts;    /* slices in a row */
    float error_weight; /* of the slice at hand */
};

struct mix *mix_create(void)
{
    struct mix *mix = g_new0(struct mix, 1);
    mix->parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    return mix;
}

void mix_destroy(struct mix *mix)
{
    g_array_unref(mix->parts);
    g_free(mix);
}

static struct part *part_at(const struct mix *mix, guint index)
{
    return &g_array_index(mix->parts, struct part, index);
}

static void sum_up(const struct mix *mix)
{
    unsigned newer_at[SHORT], older_at[SHORT];
    for (unsigned back = 0; back < SHORT; back++) {
        newer_at[back] = (mix->slices % LONG + LONG - back) % LONG;
        older_at[back] = (newer_at[back] + SHORT) % LONG;
    }
    for (guint i = 0; i < mix->parts->len; i++) {
        struct part *part = part_at(mix, i);
        float newer = 0, older = 0, bytes = 0;
#pragma GCC unroll 8
        for (unsigned back = 0; back < SHORT; back++) {
            newer += part->calls[newer_at[back]];
            older += part->calls[older_at[back]];
            bytes += part->bytes[newer_at[back]];
        }
        part->sums[0] = newer;
        part->sums[1] = older + newer;
        part->byte_sum = bytes;
    }
}

/* Another thread may keep its own time, as a heartbeat does. Its calls would then look like a new
 * mix whenever the first thread slows, so they count only while that makes none. */
static bool has_first_thread(const struct mix *mix)
{
    for (guint i = 0; i < mix->parts->len; i++) {
        const struct part *part = part_at(mix, i);
        if (!part->is_aside && (part->sums[1] > 0 || part->rate >= SELDOM))
            return true;
    }
    return false;
}

static void record(struct mix *mix, const struct graph_node *node)
{
    const bool skips_aside = has_first_thread(mix);
    const unsigned now = ++mix->slices % LONG;
    for (guint i = 0; i < mix->parts->len; i++)
        part_at(mix, i)->calls[now] = part_at(mix, i)->bytes[now] = 0;
    guint at = 0;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count;
         call++) {
        while (at < mix->parts->len && part_at(mix, at)->path < call->path->id)
            at++;
        if (at == mix->parts->len || part_at(mix, at)->path != call->path->id) {
            if (call->calls == 0 || mix->parts->len == PARTS_MAX)
                continue;
            const struct part part = {call->path->id, call_role_of(call->path->region) == ROLE_POLL,
                                      call->is_aside, .errors = {0.5f, 0.5f}};
            g_array_insert_val(mix->parts, at, part);
        }
        if (!part_at(mix, at)->is_ignored && !(skips_aside && part_at(mix, at)->is_aside)) {
            part_at(mix, at)->calls[now] = call->calls;
            part_at(mix, at)->bytes[now] = call->bytes;
        }
    }
}

/* How many slices' worth of the usual calls the window has. */
static float pace_of(const struct mix *mix, unsigned which)
{
    float calls = 0, rate = 0;
    for (guint i = 0; i < mix->parts->len; i++) {
        const struct part *part = part_at(mix, i);
        if (part->rate >= SELDOM) {
            calls += part->sums[which];
            rate += part->rate;
        }
    }
    return rate > 0 ? calls / rate : 0;
}

/* A checkpoint is no phase: the calls after it are those of before. */
static bool is_burst(const struct mix *mix, const struct part *part, unsigned window)
{
    unsigned slices = 0;
    for (unsigned back = 0; back < window; back++)
        slices += part->calls[(mix->slices + LONG - back) % LONG] > 0;
    return part->rate < SELDOM && slices < SHORT - 2;
}

static void learn_error(const struct mix *mix, float *usual, float errors, float unit)
{
    *usual += mix->error_weight * (MIN(errors, DOUBTFUL_ERRORS) * unit - *usual);
}

static float count_errors(const struct mix *mix, struct part *part, unsigned which, float pace)
{
    const float calls = part->sums[which], expected = pace * part->rate;
    const float unit = MAX(1.25f * part->errors[which], 0.5f) + 0.02f * MAX(calls, expected);
    const float errors = fabsf(calls - expected) / unit;
    learn_error(mix, &part->errors[which], errors, unit);
    return errors > DOUBTFUL_ERRORS && is_burst(mix, part, windows[which]) ? DOUBTFUL_ERRORS
                                                                           : errors;
}

static float byte_errors(const struct mix *mix, struct part *part)
{
    const float calls = part->sums[0], bytes = part->byte_sum;
    if (calls < 3 || part->rate < SELDOM || bytes <= 0 || part->byte_rate <= 0)
        return 0;
    const float unit =
        MAX(1.25f * part->byte_error, logf(BYTES_FACTOR) / CHANGED_ERRORS) + 0.25f / calls;
    const float errors = fabsf(logf(bytes / calls * part->rate / part->byte_rate)) / unit;
    learn_error(mix, &part->byte_error, errors, unit);
    return errors;
}

/* Unlike fmaxf it is no call. */
static float higher(float most, float errors)
{
    return errors > most ? errors : most;
}

static float most_errors(const struct mix *mix)
{
    float most = 0;
    for (unsigned which = 0; which < G_N_ELEMENTS(windows); which++) {
        const float pace = pace_of(mix, which);
        for (guint i = 0; i < mix->parts->len; i++)
            most = higher(most, count_errors(mix, part_at(mix, i), which, pace));
    }
    for (guint i = 0; i < mix->parts->len; i++)
        most = higher(most, byte_errors(mix, part_at(mix, i)));
    return most;
}

/* From the slice that has just left the short window. A path that has long been unused makes room.
 */
static void learn_rates(struct mix *mix)
{
    const unsigned then = (mix->slices + LONG - SHORT) % LONG;
    const float weight = (mix->doubts ? DOUBTED_WEIGHT : 1) / (float)MIN(mix->age - SHORT, MEMORY);
    for (guint i = mix->parts->len; i-- > 0;) {
        struct part *part = part_at(mix, i);
        part->rate += weight * (part->calls[then] - part->rate);
        part->byte_rate += weight * (part->bytes[then] - part->byte_rate);
        if (part->rate < 1e-4f && !part->is_ignored && part->sums[1] == 0)
            g_array_remove_index(mix->parts, i);
    }
}

enum mix_verdict mix_take(struct mix *mix, const struct graph_node *node)
{
    record(mix, node);
    sum_up(mix);
    if (++mix->age > SHORT)
        learn_rates(mix);
    if (mix->age < LONG)
        return MIX_DOUBTFUL;
    /* Learn slowly from what is doubtful, or a change would become usual before it is sure. */
    mix->error_weight =
        (mix->doubts ? DOUBTED_WEIGHT : 1) / (float)MIN(mix->age - SHORT + 2, MEMORY);
    const float errors = most_errors(mix);
    mix->doubts = errors > DOUBTFUL_ERRORS ? mix->doubts + 1 : 0;
    if (errors > CHANGED_ERRORS || mix->doubts > DOUBTS_MAX)
        return MIX_CHANGED;
    return mix->doubts ? MIX_DOUBTFUL : MIX_SAME;
}

void mix_restart(struct mix *mix)
{
    mix->age = mix->doubts = 0;
}
