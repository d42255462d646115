/* Entering and leaving: the hot path. It takes no lock, makes no system call and allocates nothing;
 * all that is not the usual case is in detours.c. */
#include <string.h>

#include "client-lib/core/backtraces.h"
#include "client-lib/core/calls.h"
#include "client-lib/core/detours.h"
#include "client-lib/core/recent_names.h"
#include "client-lib/core/skips.h"

/* NULL when the call needs more than the usual. */
INLINE struct perfd_node *admitted(struct thread *thread, const struct perfd_name *region,
                                   const void *site)
{
    if (!LIKELY(thread) || !LIKELY(!client_is_off()) || !LIKELY(!perfd_lane_.open))
        return NULL;
    const uint32_t epoch = PEEK(client.epoch);
    struct perfd_node **recent = tree_recent(thread, region, site), *node = *recent;
    if (tree_is_child(node, PEEK(thread->current), region, site) && LIKELY(node->epoch == epoch))
        return node;
    node = tree_known_child(thread, region, site, epoch, 0);
    if (node)
        *recent = node;
    return node;
}

/* What is left of the hot path: a call that the filter always drops, or one inside such a region.
 */
static __attribute__((noinline)) void begin_otherwise(const struct perfd_name *region)
{
    drops_settle();
    struct thread *thread = this_thread;
    struct perfd_node *node;
    if (drops_try(region))
        perfd_lane_.open = region;
    else if ((node = admitted(thread, region, NULL)))
        calls_open(thread, node);
    else
        detour_begin(region);
}

static __attribute__((noinline)) struct perfd_node *enter_otherwise(const struct perfd_name *region,
                                                                    const void *site)
{
    if (region && region->kind != WIRE_REGION && drops_try(region))
        return NULL;
    drops_settle();
    struct thread *thread = this_thread;
    struct perfd_node *node = admitted(thread, region, site);
    return node ? calls_open(thread, node) : detour_enter(region, site);
}

static __attribute__((noinline)) void end_otherwise(const struct perfd_name *region)
{
    if (!perfd_end_dropped_(region) && !skips_end_dropped(this_thread, region))
        detour_end(region, region->text);
}

INLINE void begin(const struct perfd_name *region)
{
    struct thread *thread = this_thread;
    struct perfd_node *node = admitted(thread, region, NULL);
    if (LIKELY(node))
        calls_open(thread, node);
    else
        begin_otherwise(region);
}

INLINE void end(const struct perfd_name *region)
{
    struct thread *thread = this_thread;
    struct perfd_node *node = LIKELY(thread) ? PEEK(thread->current) : NULL;
    if (LIKELY(node) && LIKELY(node->region == region) && calls_is_plain(node) &&
        LIKELY(!perfd_lane_.open))
        calls_close(thread, node);
    else
        end_otherwise(region);
}

static struct name_key region_key(const char *text)
{
    return (struct name_key){.text = text ? text : "(null)", .kind = WIRE_REGION};
}

static __attribute__((noinline)) const struct perfd_name *intern_region(struct name_key key)
{
    const struct perfd_name *region = names_intern(key, NEED_ORDINARY);
    if (region && this_thread)
        recent_names_add(this_thread, key.text, region);
    return region ? region : &client.overflow;
}

INLINE const struct perfd_name *region_named(const char *text)
{
    const struct name_key key = region_key(text);
    const struct perfd_name *region = recent_names_find(this_thread, key.text);
    return LIKELY(region) ? region : intern_region(key);
}

static __attribute__((noinline, cold)) void resolve(struct perfd_literal *literal,
                                                    void (*then)(struct perfd_literal *))
{
    __atomic_store_n(&literal->name, region_named(literal->text), __ATOMIC_RELEASE);
    then(literal);
}

void perfd_begin_literal(struct perfd_literal *literal)
{
    const struct perfd_name *region = __atomic_load_n(&literal->name, __ATOMIC_ACQUIRE);
    if (LIKELY(region))
        begin(region);
    else
        resolve(literal, perfd_begin_literal);
}

void perfd_end_literal(struct perfd_literal *literal)
{
    const struct perfd_name *region = __atomic_load_n(&literal->name, __ATOMIC_ACQUIRE);
    if (LIKELY(region))
        end(region);
    else
        resolve(literal, perfd_end_literal);
}

const void *perfd_begin_handle(const char *name)
{
    const struct perfd_name *region = region_named(name);
    begin(region);
    return region;
}

void perfd_end_handle(const void *handle)
{
    end(handle);
}

void perfd_begin(const char *name)
{
    begin(region_named(name));
}

void perfd_end(const char *name)
{
    const struct name_key key = region_key(name);
    const struct perfd_name *open = perfd_lane_.open;
    if (!open && this_thread)
        open = PEEK(this_thread->current)->region;
    if (LIKELY(open && open->kind == WIRE_REGION && strcmp(open->text, key.text) == 0))
        end(open);
    else
        detour_end(names_find(key), key.text);
}

struct perfd_node *perfd_enter(const struct perfd_name *region, const void *site)
{
    struct thread *thread = this_thread;
    struct perfd_node *node = admitted(thread, region, site);
    return LIKELY(node) ? calls_open(thread, node) : enter_otherwise(region, site);
}

static __attribute__((noinline)) struct perfd_node *
enter_mpi_otherwise(const struct perfd_name *region, const void *site, uintptr_t depth)
{
    struct perfd_node *node = perfd_enter(region, site);
    const struct thread *thread = this_thread;
    if (node && site && thread && PEEK(thread->current) == node && node->parent == thread->root &&
        node->region == region)
        backtraces_note(node, depth);
    return node;
}

struct perfd_node *perfd_enter_mpi(const struct perfd_name *region, const void *site)
{
    const uintptr_t depth = (uintptr_t)__builtin_dwarf_cfa();
    struct thread *thread = this_thread;
    struct perfd_node *node = admitted(thread, region, site);
    return LIKELY(node && (backtraces_know(node, depth) || node->parent != thread->root))
               ? calls_open(thread, node)
               : enter_mpi_otherwise(region, site, depth);
}

struct perfd_node *perfd_enter_judged(const struct perfd_name *region, struct perfd_verdict verdict)
{
    struct thread *thread = this_thread;
    if (thread && region && thread->context.pending_region == region) {
        thread->context.pending_region = NULL;
        return detour_enter_judged(thread, region, NULL, &thread->context.pending);
    }
    if (verdict.is_recorded)
        return perfd_enter(region, NULL);
    if (region && !drops_try(region))
        detour_drop(region);
    return NULL;
}

void perfd_leave(struct perfd_node *node)
{
    struct thread *thread = this_thread;
    if (LIKELY(thread) && LIKELY(PEEK(thread->current) == node) && calls_is_plain(node) &&
        LIKELY(!perfd_lane_.open))
        calls_close(thread, node);
    else if (node)
        detour_leave(node);
}
