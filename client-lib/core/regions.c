/* Entering and leaving: the hot path. It takes no lock, makes no system call and allocates nothing;
 * all that is not the usual case is in detours.c. */
#include <string.h>

#include "client-lib/core/client.h"
#include "client-lib/core/detours.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))

/* NULL when the detour must be taken. */
INLINE struct perfd_node *try_enter(const struct perfd_name *region, const void *site)
{
    struct thread *thread = this_thread;
    if (!LIKELY(thread && !PEEK(client.recording_off)))
        return NULL;
    const struct perfd_node *parent = PEEK(thread->current);
    for (struct perfd_node *node = *tree_bucket(thread, parent, region, site); LIKELY(node);
         node = node->chain) {
        if (LIKELY(node->region == region && node->parent == parent && node->site == site &&
                   (!site || node->module_epoch == PEEK(client.modules.epoch)))) {
            tree_open(thread, node, client_ticks());
            return node;
        }
    }
    return NULL;
}

INLINE void begin(const struct perfd_name *region)
{
    if (!LIKELY(try_enter(region, NULL)))
        detour_begin(region);
}

INLINE void end(const struct perfd_name *region)
{
    struct thread *thread = this_thread;
    struct perfd_node *node = thread ? PEEK(thread->current) : NULL;
    if (LIKELY(node && node->region == region && !node->skipped))
        tree_close(thread, node, client_ticks());
    else
        detour_end(region, region->text);
}

static struct name_key region_key(const char *text)
{
    return (struct name_key){.text = text ? text : "(null)", .kind = WIRE_REGION};
}

static const struct perfd_name *region_named(const char *text)
{
    const struct perfd_name *region = names_intern(region_key(text), NEED_ORDINARY);
    return region ? region : &client.overflow;
}

static __attribute__((noinline, cold)) const struct perfd_name *
resolve(struct perfd_literal *literal)
{
    const struct perfd_name *region = region_named(literal->text);
    __atomic_store_n(&literal->name, region, __ATOMIC_RELEASE);
    return region;
}

INLINE const struct perfd_name *region_of(struct perfd_literal *literal)
{
    const struct perfd_name *region = __atomic_load_n(&literal->name, __ATOMIC_ACQUIRE);
    return LIKELY(region) ? region : resolve(literal);
}

void perfd_begin_literal(struct perfd_literal *literal)
{
    begin(region_of(literal));
}

void perfd_end_literal(struct perfd_literal *literal)
{
    end(region_of(literal));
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
    const struct perfd_name *open = this_thread ? PEEK(this_thread->current)->region : NULL;
    if (LIKELY(open && open->kind == WIRE_REGION && strcmp(open->text, key.text) == 0))
        end(open);
    else
        detour_end(names_find(key), key.text);
}

struct perfd_node *perfd_enter(const struct perfd_name *region, const void *site)
{
    struct perfd_node *node = try_enter(region, site);
    return LIKELY(node) ? node : detour_enter(region, site);
}

void perfd_leave(struct perfd_node *node)
{
    struct thread *thread = this_thread;
    if (LIKELY(thread && PEEK(thread->current) == node && !node->skipped))
        tree_close(thread, node, client_ticks());
    else if (node)
        detour_leave(node);
}

int perfd_recording(int on)
{
    return !atomic_exchange(&client.recording_off, !on);
}
