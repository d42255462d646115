#include "lib/timeline/row.h"

#define BLOCK 256

#define FLOOR(row, turn) g_array_index((row)->floors, uint32_t, (turn) / BLOCK)

void row_init(struct index_row *row, const GArray *paths)
{
    *row = (struct index_row){.paths = paths,
                              .times_ns = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                              .turns = g_array_new(FALSE, FALSE, sizeof(struct turn)),
                              .floors = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    row_add(row, INT64_MIN, (struct turn){DOING_UNKNOWN, .is_cut = true});
}

void row_clear(void *data)
{
    struct index_row *row = data;
    g_free(row->label);
    g_free(row->host);
    g_array_unref(row->times_ns);
    g_array_unref(row->turns);
    g_array_unref(row->floors);
}

void row_add(struct index_row *row, int64_t time_ns, struct turn turn)
{
    const guint number = row->turns->len;
    const uint32_t depth = PATH_AT(row->paths, turn.path)->depth;
    g_array_append_val(row->times_ns, time_ns);
    g_array_append_val(row->turns, turn);
    if (number % BLOCK == 0)
        g_array_append_val(row->floors, depth);
    FLOOR(row, number) = MIN(FLOOR(row, number), depth);
}

/* It gallops, so a sweep from left to right costs little more than its number of steps. */
guint row_turn_at(const struct index_row *row, int64_t time_ns, guint at_least)
{
    const guint count = row->turns->len;
    guint low = at_least, stride = 1;
    for (; stride < count - low && ROW_TIME_NS(row, low + stride) <= time_ns; stride *= 4)
        low += stride;
    for (guint left = MIN(stride, count - low); left > 1; left -= left / 2)
        low += ROW_TIME_NS(row, low + left / 2) <= time_ns ? left / 2 : 0;
    return low;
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
