#include "client-lib/core/estimates.h"

#include "client-lib/core/client.h"

/* Times in ticks, each inclusive. Of a path or, summed, of its children. */
struct claim {
    uint64_t measured; /* here or further in */
    uint64_t kept;     /* on top of that, so as not to take back what was reported */
    uint64_t wanted;   /* on top of both */
};

struct entry {
    struct reading reading;
    uint32_t parent;
    struct claim own;
    struct claim children;
    double kept_share; /* how much of their claims its children get, as is the next */
    double wanted_share;
    uint64_t total;
    uint64_t self; /* what its children leave of the total */
};

struct ledger {
    size_t bytes;
    struct entry entries[];
};

static uint64_t excess(uint64_t amount, uint64_t over)
{
    return amount > over ? amount - over : 0;
}

static bool make_room(struct thread *thread, uint32_t count)
{
    struct ledger *ledger = thread->ledger;
    const size_t needed = sizeof *ledger + count * sizeof(struct entry);
    if (ledger && ledger->bytes >= needed)
        return true;
    const size_t bytes = needed + needed / 2;
    ledger = pages_grow(ledger, ledger ? ledger->bytes : 0, bytes);
    if (!ledger)
        return false;
    ledger->bytes = bytes;
    thread->ledger = ledger;
    POKE(thread->has_ledger, true);
    return true;
}

static void make_claim(struct entry *entry, const struct perfd_node *node)
{
    const uint64_t calls_before = entry->reading.calls,
                   guessed_before = entry->reading.guessed_ticks;
    const struct reading *reading = &entry->reading;
    entry->reading = reading_of(node);
    const uint64_t measured = reading->closed_ticks + reading->open_ticks;
    entry->own = (struct claim){.measured = measured};
    if (!reading->guessed_ticks && !(PEEK(node->state) & NODE_UNTIMED))
        return;

    struct claim *own = &entry->own;
    own->measured += excess(entry->children.measured, measured);
    const uint64_t inside = entry->children.measured + entry->children.kept + entry->self;
    own->kept = excess(inside > entry->total ? inside : entry->total, own->measured);
    if (reading->calls != calls_before || reading->guessed_ticks != guessed_before)
        own->wanted = excess(measured + reading->guessed_ticks, own->measured + own->kept);
}

static void claim_upwards(struct ledger *ledger, const struct thread *thread, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        ledger->entries[i].children = (struct claim){0};
    for (const struct node_block *block = ACQUIRE(thread->last_block); block;
         block = block->older) {
        for (uint32_t i = ACQUIRE(block->count); i-- > 0;) {
            const struct perfd_node *node = &block->nodes[i];
            if (node->index >= count)
                continue;
            struct entry *entry = &ledger->entries[node->index];
            make_claim(entry, node);
            if (!node->parent)
                continue;
            entry->parent = node->parent->index;
            struct claim *sum = &ledger->entries[entry->parent].children;
            sum->measured += entry->own.measured;
            sum->kept += entry->own.kept;
            sum->wanted += entry->own.wanted;
        }
    }
}

static double share_of(uint64_t claimed, uint64_t room)
{
    return claimed <= room ? 1 : (double)room / (double)(claimed + 1);
}

static void grant_downwards(struct ledger *ledger, uint32_t count)
{
    for (struct entry *entry = ledger->entries; entry < ledger->entries + count; entry++) {
        entry->total = entry->own.measured;
        if (entry != ledger->entries) {
            struct entry *parent = &ledger->entries[entry->parent];
            entry->total += (uint64_t)((double)entry->own.kept * parent->kept_share) +
                            (uint64_t)((double)entry->own.wanted * parent->wanted_share);
            parent->self = excess(parent->self, entry->total);
        }
        const struct claim *children = &entry->children;
        const uint64_t room = excess(entry->total, children->measured);
        entry->kept_share = share_of(children->kept, room);
        entry->wanted_share =
            share_of(children->wanted, excess(room, children->kept + entry->self));
        entry->self = entry->total;
    }
}

static bool update(struct thread *thread, uint32_t count)
{
    if (!make_room(thread, count))
        return false;
    claim_upwards(thread->ledger, thread, count);
    grant_downwards(thread->ledger, count);
    return true;
}

bool estimates_begin(struct thread *thread)
{
    if (thread->ledger)
        return true;
    uint32_t count = 0;
    for (struct tree_walk walk = tree_walk(thread); tree_next(&walk);)
        count++;
    return update(thread, count);
}

bool estimates_update(struct thread *thread, uint32_t count)
{
    return thread->ledger && update(thread, count);
}

struct reading estimates_reading(const struct thread *thread, const struct perfd_node *node)
{
    const struct entry *entry = &thread->ledger->entries[node->index];
    struct reading reading = entry->reading;
    reading.closed_ticks = entry->total - reading.open_ticks;
    return reading;
}
