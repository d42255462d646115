#include "lib/anomaly/learned/frame.h"

#include <math.h>

#define FILLED_SHARE 0.8f /* of a window's slices, which must have figures */
#define BYTES_WEIGHT 0.1f /* so that a fifth more bytes counts as 2 % of other calls do */

static struct doings sum_blocks(const struct stretch *stretch, uint32_t node, int first, int count)
{
    struct doings sum = {0};
    for (int block = first; block < first + count; block++) {
        const struct doings *part =
            &g_array_index(stretch->blocks[block].doings, struct doings, node);
        sum.rank = part->slices > 0 ? part->rank : sum.rank;
        sum.slices += part->slices;
        sum.covered_s += part->covered_s;
        sum.waited_s += part->waited_s;
        sum.calls += part->calls;
        sum.messages += part->messages;
        sum.bytes += part->bytes;
        sum.degree = MAX(sum.degree, part->degree);
        for (unsigned i = 0; i < stretch->model->path_count; i++) {
            sum.paths[i].seconds += part->paths[i].seconds;
            sum.paths[i].calls += part->paths[i].calls;
            sum.paths[i].inner_calls += part->paths[i].inner_calls;
            sum.paths[i].polls += part->paths[i].polls;
        }
    }
    return sum;
}

static void fill_mix(const struct stretch *stretch, uint32_t node, int first,
                     const struct doings *whole, float *mix)
{
    const struct doings half = sum_blocks(stretch, node, first, WINDOW_BLOCKS / 2);
    const struct doings *doings = half.calls > 0 ? &half : whole;
    for (unsigned i = 0; i < stretch->model->path_count; i++)
        mix[i] = doings->paths[i].calls / doings->calls;
}

static void fill_sample(const struct stretch *stretch, uint32_t node, struct sample *sample)
{
    const struct model *model = stretch->model;
    const struct layout layout = model_layout(model);
    const struct doings sum = sum_blocks(stretch, node, 0, WINDOW_BLOCKS);
    if (sum.slices < FILLED_SHARE * (float)(WINDOW_BLOCKS * model->block_slices) || sum.calls <= 0)
        return;
    sample->rank = sum.rank;
    sample->covered_s = sum.covered_s;
    sample->waited_s = sum.waited_s;
    fill_mix(stretch, node, 0, &sum, sample->inputs + layout.early);
    fill_mix(stretch, node, WINDOW_BLOCKS / 2, &sum, sample->inputs + layout.late);
    sample->inputs[layout.bytes] = BYTES_WEIGHT * log1pf(sum.bytes / MAX(sum.messages, 1));
    sample->inputs[layout.degree] = log1pf(sum.degree);
    sample->inputs[layout.ranks] = logf((float)stretch->ranks);
    for (unsigned i = 0; i < model->path_count; i++) {
        const float units = sum.paths[i].calls + sum.paths[i].inner_calls;
        /* The time of a loop that polls is a wait. */
        if (model->shares[i] <= 0 || units < 0.5f || sum.paths[i].polls > 4 * units)
            continue;
        sample->seconds[i] = sum.paths[i].seconds;
        sample->units[i] = units;
        sample->is_known = true;
    }
}

static void add_mix(const struct layout *layout, const struct sample *from, float weight,
                    float *mix)
{
    for (unsigned i = 0; i < layout->late; i++)
        mix[i] += weight * (from->inputs[layout->early + i] + from->inputs[layout->late + i]) / 2;
}

/* The mean over a rank's edges, by their messages. A rank with none stands in for itself. */
static void fill_neighbours(const struct stretch *stretch, struct frame *frame)
{
    const struct layout layout = model_layout(stretch->model);
    g_autofree float *weights = g_new0(float, frame->count + 1);
    for (const struct block *block = stretch->blocks; block < stretch->blocks + WINDOW_BLOCKS;
         block++) {
        for (guint i = 0; i < block->links->len; i++) {
            const struct link *link = &g_array_index(block->links, struct link, i);
            if (link->to >= frame->count || !frame->samples[link->to].is_known)
                continue;
            add_mix(&layout, &frame->samples[link->to], link->messages,
                    frame->samples[link->from].inputs + layout.neighbours);
            weights[link->from] += link->messages;
        }
    }
    for (uint32_t node = 0; node < frame->count; node++) {
        float *mix = frame->samples[node].inputs + layout.neighbours;
        if (weights[node] <= 0)
            add_mix(&layout, &frame->samples[node], weights[node] = 1, mix);
        for (unsigned i = 0; i < stretch->model->path_count; i++)
            mix[i] /= weights[node];
    }
}

struct frame *frame_create(const struct stretch *stretch)
{
    const size_t paths = stretch->model->path_count, inputs = stretch->model->network.inputs;
    const uint32_t count = stretch->blocks[0].doings->len;
    struct frame *frame = g_new(struct frame, 1);
    *frame = (struct frame){count, stretch->ranks, g_new0(struct sample, count),
                            g_new0(float, count *(inputs + 2 * paths))};
    for (uint32_t i = 0; i < count; i++) {
        float *numbers = frame->numbers + i * (inputs + 2 * paths);
        frame->samples[i] = (struct sample){
            .inputs = numbers, .seconds = numbers + inputs, .units = numbers + inputs + paths};
        fill_sample(stretch, i, &frame->samples[i]);
    }
    fill_neighbours(stretch, frame);
    return frame;
}

void frame_destroy(struct frame *frame)
{
    g_free(frame->samples);
    g_free(frame->numbers);
    g_free(frame);
}
