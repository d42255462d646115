/* Where each thread is, or was last seen. Threads in one state on one call path make a group. */
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/base/text.h"

struct sighting {
    const struct member *member;
    const struct thread *thread; /* NULL when all of the process's threads have ended */
    bool is_silent;
};

/* Sightings that have the same key, in the order of their ranks. */
struct grouping {
    GPtrArray *groups; /* GArray of struct sighting, in order of first appearance */
    GHashTable *by_key;
};

static struct grouping grouping_create(void)
{
    return (struct grouping){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

/* Takes `key`. */
static void grouping_add(struct grouping *grouping, char *key, const struct sighting *sighting)
{
    GArray *group = g_hash_table_lookup(grouping->by_key, key);
    if (!group) {
        group = g_array_new(FALSE, FALSE, sizeof(struct sighting));
        g_ptr_array_add(grouping->groups, group);
    }
    g_hash_table_insert(grouping->by_key, key, group);
    g_array_append_vals(group, sighting, 1);
}

static GPtrArray *grouping_finish(struct grouping *grouping)
{
    g_hash_table_unref(grouping->by_key);
    return grouping->groups;
}

static const struct sighting *sighting_at(const GArray *group, guint index)
{
    return &g_array_index(group, struct sighting, index);
}

/* The root is at depth 0, and is no frame. */
static uint32_t depth_of(const struct sighting *sighting)
{
    return sighting->thread ? sighting->thread->stack->len - 1 : 0;
}

static const struct node *frame_at(const struct sighting *sighting, uint32_t depth)
{
    return thread_node(sighting->thread, g_array_index(sighting->thread->stack, uint32_t, depth));
}

static char *place_key(const struct sighting *sighting)
{
    const struct process *process = sighting->member->process;
    uint32_t depth = depth_of(sighting);
    return g_strdup_printf("%d %d %d %u %u %u", process->ending, process->status,
                           sighting->is_silent, sighting->member->step, depth,
                           depth ? frame_at(sighting, depth)->path->id : 0);
}

static char *waits_key(const struct thread *thread)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%u", thread->wait_total);
    for (guint i = 0; i < thread->waits->len; i++) {
        const struct wait *wait = &g_array_index(thread->waits, struct wait, i);
        g_string_append_printf(key, ";%d %d %d %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT,
                               wait->operation, wait->peer, wait->tag, wait->comm_id,
                               wait->collective);
    }
    return g_string_free(key, FALSE);
}

static void sight_process(struct grouping *places, const struct scope *scope,
                          const struct member *member)
{
    const GPtrArray *threads = member->process->threads;
    struct sighting sighting = {member, NULL, scope_is_silent(scope, member->process)};
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = threads->pdata[i];
        if (thread->stack->len == 0)
            continue;
        sighting.thread = thread;
        grouping_add(places, place_key(&sighting), &sighting);
    }
    if (!sighting.thread)
        grouping_add(places, place_key(&sighting), &sighting);
}

static void put_ranks(json_t *object, const GArray *group)
{
    g_autoptr(GArray) ranks = rank_set_create();
    for (guint i = 0; i < group->len; i++)
        rank_set_add(ranks, sighting_at(group, i)->member->rank);
    rank_set_put(ranks, object);
}

static void put_threads(json_t *object, const GArray *group)
{
    json_t *threads = put_array(object, "threads");
    for (guint i = 0; i < group->len; i++) {
        const struct sighting *sighting = sighting_at(group, i);
        json_t *thread = add_object(threads);
        put_rank(thread, "rank", sighting->member->rank);
        put_id(thread, "pid", sighting->member->process->pid);
        put_id(thread, "tid", sighting->thread ? sighting->thread->tid : 0);
        put_text(thread, "thread_name", sighting->thread ? sighting->thread->name : NULL);
    }
}

/* Of a call that is not being timed, a process tells 0 or the least that it can have lasted. */
static void put_frame(json_t *frame, const GArray *group, uint32_t depth)
{
    double shortest_s = NAN;
    double longest_s = NAN;
    bool is_bound = false;
    for (guint i = 0; i < group->len; i++) {
        const struct sighting *sighting = sighting_at(group, i);
        double open_s = (double)frame_at(sighting, depth)->open_ticks *
                        sighting->member->process->seconds_per_tick;
        is_bound |= node_is_estimated(frame_at(sighting, depth));
        shortest_s = fmin(shortest_s, open_s);
        longest_s = fmax(longest_s, open_s);
    }
    const struct path *path = frame_at(sighting_at(group, 0), depth)->path;
    put(frame, "name", text_json(path->region->name));
    put_text(frame, "kind", region_kind_name(path->region->kind));
    put_count(frame, "depth", depth);
    put_real(frame, "open_min_s", is_bound && shortest_s == 0 ? NAN : shortest_s);
    put_real(frame, "open_max_s", is_bound && longest_s == 0 ? NAN : longest_s);
    put(frame, "open_at_least", json_boolean(is_bound));
    put_site(frame, path->site);
}

/* Of a stack deeper than `limit`, the two ends say most: which phase, and what call. */
static void put_frames(json_t *object, const GArray *group, uint32_t limit)
{
    uint32_t innermost = depth_of(sighting_at(group, 0));
    put_count(object, "depth", innermost);
    json_t *frames = put_array(object, "frames");
    for (uint32_t depth = 1; depth <= innermost; depth++)
        if (depth <= limit / 2 || innermost - depth < limit - limit / 2)
            put_frame(add_object(frames), group, depth);
}

static json_t *argument_json(int32_t value)
{
    if (value == WIRE_NONE)
        return NULL;
    return value == WIRE_ANY ? json_string("any") : json_integer(value);
}

static void put_wait(json_t *object, const struct wait *wait)
{
    g_autofree char *id = g_strdup_printf("%016" G_GINT64_MODIFIER "x", wait->comm_id);
    put_text(object, "operation", operation_name(wait->operation));
    put(object, "peer", argument_json(wait->peer));
    put(object, "tag", argument_json(wait->tag));
    put_text(object, "comm", wait->comm_name);
    put_text(object, "comm_id", wait->comm_id ? id : NULL);
    put_text(object, "comm_members", wait->comm_members);
    put_text(object, "posted_by", wait->posted_by);
    put(object, "collective", wait->collective ? json_integer((json_int_t)wait->collective) : NULL);
}

static void put_call(json_t *call, const GArray *group)
{
    const struct thread *thread = sighting_at(group, 0)->thread;
    put_ranks(call, group);
    put_count(call, "waits_total", MAX(thread->wait_total, thread->waits->len));
    json_t *waits = put_array(call, "waits");
    for (guint i = 0; i < thread->waits->len; i++)
        put_wait(add_object(waits), &g_array_index(thread->waits, struct wait, i));
}

/* Arguments split a group's innermost call and not the group, or a ring of a thousand ranks that
 * each wait for a neighbour would be a thousand stacks. */
static void put_calls(json_t *object, const GArray *group)
{
    struct grouping grouping = grouping_create();
    for (guint i = 0; i < group->len; i++) {
        const struct sighting *sighting = sighting_at(group, i);
        if (depth_of(sighting) && sighting->thread->waits->len)
            grouping_add(&grouping, waits_key(sighting->thread), sighting);
    }
    g_autoptr(GPtrArray) alike = grouping_finish(&grouping);
    json_t *calls = put_array(object, "waiting");
    for (guint i = 0; i < alike->len; i++)
        put_call(add_object(calls), alike->pdata[i]);
}

static void put_group(json_t *object, const struct scope *scope, const GArray *group,
                      uint32_t limit)
{
    const struct sighting *first = sighting_at(group, 0);
    int64_t seen_ns = INT64_MAX;
    for (guint i = 0; i < group->len; i++)
        seen_ns = MIN(seen_ns, sighting_at(group, i)->member->process->latest_ns);
    put_ranks(object, group);
    put_count(object, "step", first->member->step);
    put_ending(object, scope->job, first->member->process);
    put(object, "silent", json_boolean(first->is_silent));
    put_real(object, "seen_at_s", seconds_of(MAX(seen_ns - scope->job->start_ns, 0)));
    put_threads(object, group);
    put_frames(object, group, limit);
    put_calls(object, group);
}

bool analyse_stacks(const struct scope *scope, const json_t *options, json_t *result,
                    struct error *err)
{
    uint32_t limit = NO_LIMIT;
    if (!option_limit(options, "depth", &limit, err))
        return false;
    struct grouping places = grouping_create();
    for (guint i = 0; i < scope->members->len && !(scope->job->lacks & LACKS_HISTORY); i++)
        sight_process(&places, scope, scope_member(scope, i));
    g_autoptr(GPtrArray) groups = grouping_finish(&places);

    uint64_t frames = 0;
    for (guint i = 0; i < groups->len; i++)
        frames += MIN(depth_of(sighting_at(groups->pdata[i], 0)), limit);
    if (!result_fits(frames, "use --depth or --rank", err))
        return false;
    json_t *stacks = put_array(result, "stacks");
    for (guint i = 0; i < groups->len; i++)
        put_group(add_object(stacks), scope, groups->pdata[i], limit);
    return true;
}
