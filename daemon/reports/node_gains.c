#include "daemon/reports/node_gains.h"

void node_gains_extend(struct node_gains *gains, uint32_t node)
{
    const uint32_t count = node / GAINS_PER_GROUP + 1;
    if (!gains->groups) {
        gains->groups = gains->first;
        gains->capacity = G_N_ELEMENTS(gains->first);
    }
    if (count > gains->capacity) {
        struct gain_group *groups = g_new(struct gain_group, gains->capacity = 2 * count);
        memcpy(groups, gains->groups, gains->count * sizeof *groups);
        node_gains_clear(gains);
        gains->groups = groups;
    }
    while (gains->count < count)
        gains->groups[gains->count++].used = 0;
}

void node_gains_clear(struct node_gains *gains)
{
    if (gains->groups != gains->first)
        g_free(gains->groups);
}

void node_gains_flush(struct node_gains *gains, uint32_t thread, GArray *changes)
{
    guint next = changes->len, count = 0;
    for (uint32_t i = 0; i < gains->count; i++)
        count += (guint)__builtin_popcountll(gains->groups[i].used);
    g_array_set_size(changes, next + count);
    for (uint32_t i = 0; i < gains->count; i++) {
        const struct gain_group *group = &gains->groups[i];
        for (uint64_t used = group->used; used; used &= used - 1) {
            const unsigned at = (unsigned)__builtin_ctzll(used);
            g_array_index(changes, struct change, next++) = (struct change){
                CHANGE_NODE, thread, i * GAINS_PER_GROUP + at,
                .count = (int64_t)group->gains[at].calls, .total = (int64_t)group->gains[at].ticks};
        }
    }
    gains->count = 0;
}
