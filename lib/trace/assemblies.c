#include "lib/trace/assemblies.h"

#include "lib/base/hash.h"

static guint hash_assembly(const void *key)
{
    const struct assembly *assembly = key;
    return hash_pair(assembly->comm, assembly->number);
}

static gboolean is_same_assembly(const void *one, const void *other)
{
    const struct assembly *a = one, *b = other;
    return a->comm == b->comm && a->number == b->number;
}

void assemblies_init(struct assemblies *assemblies)
{
    *assemblies = (struct assemblies){.open = g_hash_table_new(hash_assembly, is_same_assembly)};
}

void assemblies_clear(struct assemblies *assemblies)
{
    g_hash_table_unref(assemblies->open);
}

void *assemblies_find(const struct assemblies *assemblies, uint32_t comm, uint64_t number)
{
    const struct assembly like = {.number = number, .comm = comm};
    return g_hash_table_lookup(assemblies->open, &like);
}

void *assemblies_oldest(const struct assemblies *assemblies)
{
    const GList *first = assemblies->oldest_first.head;
    return first ? first->data : NULL;
}

void assemblies_open(struct assemblies *assemblies, struct assembly *assembly,
                     const struct roster *roster, const struct trace_event *event, uint64_t number)
{
    *assembly = (struct assembly){
        .number = number,
        .comm = event->collective.comm,
        .roster = roster,
        .operation = event->collective.operation,
        .root = TRACE_NONE,
        .link.data = assembly,
    };
    g_queue_push_tail_link(&assemblies->oldest_first, &assembly->link);
    g_hash_table_add(assemblies->open, assembly);
}

void assemblies_close(struct assemblies *assemblies, struct assembly *assembly)
{
    g_queue_unlink(&assemblies->oldest_first, &assembly->link);
    g_hash_table_remove(assemblies->open, assembly);
}

bool assembly_join(struct assembly *assembly, const struct trace_event *event)
{
    assembly->is_at_odds |= assembly->operation != event->collective.operation;
    assembly->moves_data |= event->collective.bytes_sent || event->collective.bytes_received;
    if (assembly->root == TRACE_NONE)
        assembly->root = roster_member(assembly->roster, event->collective.root);
    return ++assembly->arrived == assembly->roster->size;
}

struct need assembly_need(const struct assembly *assembly)
{
    if (assembly->is_at_odds)
        return (struct need){.shape = NEED_UNKNOWN};
    return need_of(assembly->operation, assembly->roster->is_window, assembly->moves_data);
}
