#include "lib/timeline/row.h"

#define BLOCK 256
#define SIGNPOST_STEP 16

#define FLOOR(row, turn) g_array_index((row)->floors, uint32_t, (turn) / BLOCK)

void row_init(struct index_row *row, const GArray *paths)
{
    *row = (struct index_row){.paths = paths,
                              .times_ns = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                              .turns = g_array_new(FALSE, FALSE, sizeof(struct turn)),
                              .signposts_ns = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                              .floors = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    row_add(row, INT64_MIN, (struct turn){DOING_UNKNOWN, .is_cut = true});
}

void row_clear(void *data)
{
    struct index_row *row = data;
    g_free(row->label);
    g_free(row->host);
    g_free(row->sketch);
    g_array_unref(row->times_ns);
    g_array_unref(row->turns);
    g_array_unref(row->signposts_ns);
    g_array_unref(row->floors);
}

void row_add(struct index_row *row, int64_t time_ns, struct turn turn)
{
    const guint number = row->turns->len;
    const uint32_t depth = PATH_AT(row->paths, turn.path)->depth;
    g_array_append_val(row->times_ns, time_ns);
    g_array_append_val(row->turns, turn);
    if (number % SIGNPOST_STEP == 0)
        g_array_append_val(row->signposts_ns, time_ns);
    if (number % BLOCK == 0)
        g_array_append_val(row->floors, depth);
    FLOOR(row, number) = MIN(FLOOR(row, number), depth);
}

/* It gallops, so a sweep from left to right costs little more than its number of steps. */
static guint search(const GArray *times_ns, int64_t time_ns, guint low)
{
    const int64_t *at_ns = &g_array_index(times_ns, int64_t, 0);
    guint stride = SIGNPOST_STEP;
    for (; stride < times_ns->len - low && at_ns[low + stride] <= time_ns; stride *= 4)
        low += stride;
    for (guint left = MIN(stride, times_ns->len - low); left > 1; left -= left / 2)
        low += (at_ns[low + left / 2] <= time_ns) * (left / 2);
    return low;
}

guint row_turn_at(const struct index_row *row, int64_t time_ns, guint at_least)
{
    return search(row->times_ns, time_ns, at_least);
}

guint row_turn_near(const struct index_row *row, int64_t time_ns, guint at_least)
{
    const guint turn = search(row->signposts_ns, time_ns, at_least / SIGNPOST_STEP) * SIGNPOST_STEP,
                last = row->turns->len - 1;
    for (guint ahead = 0; ahead <= SIGNPOST_STEP; ahead += SIGNPOST_STEP / 2) {
        __builtin_prefetch(&ROW_TIME_NS(row, MIN(turn + ahead, last)));
        __builtin_prefetch(&ROW_TURN(row, MIN(turn + ahead, last)));
    }
    return turn;
}

uint32_t row_floor(const struct index_row *row, guint first, guint last)
{
    uint32_t least = UINT32_MAX;
    for (guint turn = first; turn <= last;) {
        const bool is_block = turn % BLOCK == 0 && last - turn >= BLOCK;
        least = MIN(least, is_block ? FLOOR(row, turn) : ROW_PATH(row, turn)->depth);
        turn += is_block ? BLOCK : 1;
    }
    return least;
}

guint row_reach(const struct index_row *row, guint turn, uint32_t depth, bool is_forwards)
{
    const guint end = is_forwards ? row->turns->len - 1 : 0;
    while (turn != end) {
        const guint next = is_forwards ? turn + 1 : turn - 1, block = next - next % BLOCK;
        if (FLOOR(row, next) >= depth)
            turn = is_forwards ? MIN(block + BLOCK - 1, end) : block;
        else if (ROW_PATH(row, next)->depth >= depth)
            turn = next;
        else
            break;
    }
    return turn;
}
