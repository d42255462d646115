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
#define LANES 4

static const unsigned windows[] = {SHORT, LONG};

/* The figures of several paths side by side, so that the compiler works on them at once. A lane
 * that no path has is all zeros. */
struct block {
    float calls[LONG][LANES], bytes[LONG][LANES]; /* by slice, in a ring */
    float sums[2][LANES], byte_sums[LANES];       /* of each window, and of the short one */
    float rates[LANES], byte_rates[LANES];        /* usual, for a slice */
    float errors[2][LANES];                       /* usual, for each window */
    float byte_errors[LANES];                     /* the same, as a logarithm */
};

struct part {
    uint32_t path;
    uint8_t block, lane;
    bool is_ignored;
    bool is_aside;
};

struct mix {
    GArray *parts; /* by path */
    GArray *blocks;
    uint64_t slices;
    uint64_t age;       /* of the phase */
    unsigned doubts;    /* slices in a row */
    float error_weight; /* of the slice at hand */
};

struct mix *mix_create(void)
{
    struct mix *mix = g_new0(struct mix, 1);
    mix->parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    mix->blocks = g_array_new(FALSE, TRUE, sizeof(struct block));
    return mix;
}

void mix_destroy(struct mix *mix)
{
    g_array_unref(mix->parts);
    g_array_unref(mix->blocks);
    g_free(mix);
}

static struct part *part_at(const struct mix *mix, guint index)
{
    return &g_array_index(mix->parts, struct part, index);
}

static struct block *block_at(const struct mix *mix, guint index)
{
    return &g_array_index(mix->blocks, struct block, index);
}

static void add_part(struct mix *mix, guint at, const struct graph_call *call)
{
    bool is_taken[PARTS_MAX] = {0};
    for (guint i = 0; i < mix->parts->len; i++)
        is_taken[part_at(mix, i)->block * LANES + part_at(mix, i)->lane] = true;
    unsigned place = 0;
    while (is_taken[place])
        place++;
    const struct part part = {call->path->id, (uint8_t)(place / LANES), place % LANES,
                              call_role_of(call->path->region) == ROLE_POLL, call->is_aside};
    g_array_insert_val(mix->parts, at, part);
    g_array_set_size(mix->blocks, MAX(mix->blocks->len, part.block + 1U));
    struct block *block = block_at(mix, part.block);
    block->errors[0][part.lane] = block->errors[1][part.lane] = 0.5f;
}

/* Only for one with no calls in the ring. */
static void remove_part(struct mix *mix, guint at)
{
    struct block *block = block_at(mix, part_at(mix, at)->block);
    const unsigned lane = part_at(mix, at)->lane;
    for (unsigned slice = 0; slice < LONG; slice++)
        block->bytes[slice][lane] = 0;
    block->byte_sums[lane] = block->rates[lane] = block->byte_rates[lane] = 0;
    block->errors[0][lane] = block->errors[1][lane] = block->byte_errors[lane] = 0;
    g_array_remove_index(mix->parts, at);
}

static void sum_up(const struct mix *mix)
{
    unsigned newer_at[SHORT], older_at[SHORT];
    for (unsigned back = 0; back < SHORT; back++) {
        newer_at[back] = (mix->slices % LONG + LONG - back) % LONG;
        older_at[back] = (newer_at[back] + SHORT) % LONG;
    }
    for (guint i = 0; i < mix->blocks->len; i++) {
        struct block *block = block_at(mix, i);
        float newer[LANES] = {0}, older[LANES] = {0}, bytes[LANES] = {0};
#pragma GCC unroll 8
        for (unsigned back = 0; back < SHORT; back++) {
            for (unsigned lane = 0; lane < LANES; lane++) {
                newer[lane] += block->calls[newer_at[back]][lane];
                older[lane] += block->calls[older_at[back]][lane];
                bytes[lane] += block->bytes[newer_at[back]][lane];
            }
        }
        for (unsigned lane = 0; lane < LANES; lane++) {
            block->sums[0][lane] = newer[lane];
            block->sums[1][lane] = older[lane] + newer[lane];
            block->byte_sums[lane] = bytes[lane];
        }
    }
}

/* Another thread may keep its own time, as a heartbeat does. Its calls would then look like a new
 * mix whenever the first thread slows, so they count only while that makes none. */
static bool has_first_thread(const struct mix *mix)
{
    for (guint i = 0; i < mix->parts->len; i++) {
        const struct part *part = part_at(mix, i);
        const struct block *block = block_at(mix, part->block);
        if (!part->is_aside &&
            (block->sums[1][part->lane] > 0 || block->rates[part->lane] >= SELDOM))
            return true;
    }
    return false;
}

static void record(struct mix *mix, const struct graph_node *node)
{
    const bool skips_aside = has_first_thread(mix);
    const unsigned now = ++mix->slices % LONG;
    for (guint i = 0; i < mix->blocks->len; i++) {
        memset(block_at(mix, i)->calls[now], 0, sizeof(float[LANES]));
        memset(block_at(mix, i)->bytes[now], 0, sizeof(float[LANES]));
    }
    guint at = 0;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count;
         call++) {
        while (at < mix->parts->len && part_at(mix, at)->path < call->path->id)
            at++;
        if (at == mix->parts->len || part_at(mix, at)->path != call->path->id) {
            if (call->calls == 0 || mix->parts->len == PARTS_MAX)
                continue;
            add_part(mix, at, call);
        }
        const struct part *part = part_at(mix, at++);
        if (!part->is_ignored && !(skips_aside && part->is_aside)) {
            block_at(mix, part->block)->calls[now][part->lane] = call->calls;
            block_at(mix, part->block)->bytes[now][part->lane] = call->bytes;
        }
    }
}

static float sum_of(const float lanes[LANES])
{
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

/* How many slices' worth of the usual calls each window has. */
static void find_paces(const struct mix *mix, float paces[2])
{
    float sums[2][LANES] = {0}, rates[LANES] = {0};
    for (guint i = 0; i < mix->blocks->len; i++) {
        const struct block *block = block_at(mix, i);
        for (unsigned lane = 0; lane < LANES; lane++) {
            const float counts = (float)(block->rates[lane] >= SELDOM);
            sums[0][lane] += counts * block->sums[0][lane];
            sums[1][lane] += counts * block->sums[1][lane];
            rates[lane] += counts * block->rates[lane];
        }
    }
    for (unsigned which = 0; which < 2; which++)
        paces[which] = sum_of(rates) > 0 ? sum_of(sums[which]) / sum_of(rates) : 0;
}

/* A checkpoint is no phase: the calls after it are those of before. */
static bool is_burst(const struct mix *mix, const struct block *block, unsigned lane,
                     unsigned window)
{
    unsigned slices = 0;
    for (unsigned back = 0; back < window; back++)
        slices += block->calls[(mix->slices + LONG - back) % LONG][lane] > 0;
    return block->rates[lane] < SELDOM && slices < SHORT - 2;
}

static float learnt_error(float usual, float weight, float error, float unit)
{
    return usual + weight * (MIN(error, DOUBTFUL_ERRORS * unit) - usual);
}

/* The most of the block's paths; 0 unless one is doubtful. */
static float count_errors(const struct mix *mix, struct block *block, unsigned which, float pace)
{
    const float weight = mix->error_weight;
    float errors[LANES], usual[LANES], most = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
        const float calls = block->sums[which][lane], expected = pace * block->rates[lane];
        const float before = block->errors[which][lane], error = fabsf(calls - expected);
        const float unit = MAX(1.25f * before, 0.5f) + 0.02f * MAX(calls, expected);
        errors[lane] = error / unit;
        usual[lane] = learnt_error(before, weight, error, unit);
    }
    memcpy(block->errors[which], usual, sizeof usual);
    if (MAX(MAX(errors[0], errors[1]), MAX(errors[2], errors[3])) <= DOUBTFUL_ERRORS)
        return 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        if (errors[lane] > DOUBTFUL_ERRORS && !is_burst(mix, block, lane, windows[which]))
            most = MAX(most, errors[lane]);
    return most;
}

static float byte_errors(const struct mix *mix, struct block *block, unsigned lane)
{
    const float calls = block->sums[0][lane], bytes = block->byte_sums[lane];
    if (bytes <= 0 || calls < 3 || block->rates[lane] < SELDOM || block->byte_rates[lane] <= 0)
        return 0;
    float *usual = &block->byte_errors[lane];
    const float unit = MAX(1.25f * *usual, logf(BYTES_FACTOR) / CHANGED_ERRORS) + 0.25f / calls;
    const float error = fabsf(logf(bytes * block->rates[lane] / (calls * block->byte_rates[lane])));
    *usual = learnt_error(*usual, mix->error_weight, error, unit);
    return error / unit;
}

/* Unlike fmaxf it is no call. */
static float higher(float most, float errors)
{
    return errors > most ? errors : most;
}

static float most_errors(const struct mix *mix)
{
    float most = 0, paces[2];
    find_paces(mix, paces);
    for (guint i = 0; i < mix->blocks->len; i++) {
        for (unsigned which = 0; which < G_N_ELEMENTS(windows); which++)
            most = higher(most, count_errors(mix, block_at(mix, i), which, paces[which]));
        const bool has_bytes = sum_of(block_at(mix, i)->byte_sums) > 0;
        for (unsigned lane = 0; has_bytes && lane < LANES; lane++)
            most = higher(most, byte_errors(mix, block_at(mix, i), lane));
    }
    return most;
}

/* From the slice that has just left the short window. */
static void learn_rates(struct mix *mix)
{
    const unsigned then = (mix->slices + LONG - SHORT) % LONG;
    const float weight = (mix->doubts ? DOUBTED_WEIGHT : 1) / (float)MIN(mix->age - SHORT, MEMORY);
    for (guint i = 0; i < mix->blocks->len; i++) {
        struct block *block = block_at(mix, i);
        float calls[LANES], bytes[LANES];
        memcpy(calls, block->calls[then], sizeof calls);
        memcpy(bytes, block->bytes[then], sizeof bytes);
        for (unsigned lane = 0; lane < LANES; lane++) {
            block->rates[lane] += weight * (calls[lane] - block->rates[lane]);
            block->byte_rates[lane] += weight * (bytes[lane] - block->byte_rates[lane]);
        }
    }
}

/* A path that has long been unused makes room. */
static void remove_unused(struct mix *mix)
{
    for (guint i = mix->parts->len; i-- > 0;) {
        const struct part *part = part_at(mix, i);
        const struct block *block = block_at(mix, part->block);
        if (block->rates[part->lane] < 1e-4f && !part->is_ignored &&
            block->sums[1][part->lane] == 0)
            remove_part(mix, i);
    }
}

enum mix_verdict mix_take(struct mix *mix, const struct graph_node *node)
{
    record(mix, node);
    sum_up(mix);
    if (++mix->age > SHORT) {
        learn_rates(mix);
        remove_unused(mix);
    }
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
