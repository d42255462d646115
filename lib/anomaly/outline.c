#include "lib/anomaly/outline.h"

#include "lib/anomaly/graph.h"

/* A thread keeps all its paths while it has no more than either. */
#define PATHS_OF_THREAD 32
#define PATHS_OF_ALL_RANKS 4096
#define LIGHT_SHARE 0.01 /* of a slice; a sixth of the least loss that is abnormal */

static void clear_thread(void *thread)
{
    g_array_unref(((struct thread_outline *)thread)->owners);
}

struct outline *outline_create(void)
{
    struct outline *outline = g_new(struct outline, 1);
    outline->threads = g_array_new(FALSE, FALSE, sizeof(struct thread_outline));
    g_array_set_clear_func(outline->threads, clear_thread);
    return outline;
}

void outline_destroy(struct outline *outline)
{
    if (outline)
        g_array_unref(outline->threads);
    g_free(outline);
}

/* An open call's weight is not known yet. */
static bool is_light_work(const struct node *node, double light_ticks)
{
    return !node->open_ticks && (double)node_ticks(node) < light_ticks &&
           call_role_of(node->path->region) == ROLE_WORK;
}

/* Leaves NO_INDEX for the new nodes that their callers take in. */
static void choose(struct thread_outline *outline, const struct thread *thread, uint32_t first,
                   double light_ticks)
{
    uint32_t *owners = (uint32_t *)outline->owners->data;
    for (uint32_t i = first; i < thread->nodes->len; i++)
        owners[i] = NO_INDEX;
    for (uint32_t i = thread->nodes->len; i-- > first;) {
        const struct node *node = thread_node(thread, i);
        const bool may_join =
            i && node->parent &&
            (node->parent >= outline->counts[1] || owners[node->parent] != node->parent);
        if (owners[i] == NO_INDEX && may_join && is_light_work(node, light_ticks))
            continue;
        owners[i] = i;
        if (i && node->parent >= first)
            owners[node->parent] = node->parent;
    }
}

static void extend_thread(struct thread_outline *outline, const struct thread *thread,
                          double light_ticks)
{
    const uint32_t first = outline->owners->len;
    if (first < thread->nodes->len) {
        g_array_set_size(outline->owners, thread->nodes->len);
        choose(outline, thread, first, light_ticks);
    }
    uint32_t *owners = (uint32_t *)outline->owners->data;
    for (uint32_t i = first; i < thread->nodes->len; i++)
        if (owners[i] == NO_INDEX)
            owners[i] = owners[thread_node(thread, i)->parent];
    outline->counts[1] = outline->counts[0];
    outline->counts[0] = first;
}

void outline_extend(struct outline *outline, const struct process *process, double covered_s)
{
    const uint32_t few = MAX(PATHS_OF_THREAD, PATHS_OF_ALL_RANKS / MAX(process->size, 1));
    const double light_ticks =
        process->seconds_per_tick > 0 ? LIGHT_SHARE * covered_s / process->seconds_per_tick : 0;
    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];
        if (i == outline->threads->len) {
            const struct thread_outline added = {.owners =
                                                     g_array_new(FALSE, FALSE, sizeof(uint32_t))};
            g_array_append_val(outline->threads, added);
        }
        extend_thread(&g_array_index(outline->threads, struct thread_outline, i), thread,
                      thread->nodes->len > few ? light_ticks : 0);
    }
}
