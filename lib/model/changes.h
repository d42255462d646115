/* What a slice holds. docs/schema.md gives the packed form. */
#ifndef PERFD_MODEL_CHANGES_H
#define PERFD_MODEL_CHANGES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum change_type {
    CHANGE_NODE = 1,     /* thread, index of the node: calls and ticks */
    CHANGE_VALUE = 2,    /* thread, index of the node, metric: ticks read, and amount */
    CHANGE_PAIR = 3,     /* thread, index is the peer: messages and bytes */
    CHANGE_COUNTER = 4,  /* index of the counter: ns counted and amount, if it adds up */
    CHANGE_SAMPLES = 5,  /* index of the counter: samples and their sum, if it is not */
    CHANGE_SPOT = 6,     /* thread, index of the spot: samples and nanoseconds */
    CHANGE_FILTERED = 7, /* index of the filtered name: calls that were not recorded */
};

/* Changes with equal keys (the first four fields) add up. */
struct change {
    uint32_t type;
    uint32_t thread;
    uint32_t index;
    uint32_t metric;
    int64_t count;
    int64_t total;
    double amount;
};

/* The parent's own time just before each entry of a node. */
struct call_lead {
    uint64_t ticks;
    uint32_t count; /* those entries, less ones that came in a burst with the call before */
};

/* Other code runs before a call if the stretch before that led to the same node than if it led to
 * another, such as a reduction in every second step. */
enum lead_kind {
    LEAD_AFTER_OTHER,
    LEAD_AFTER_SAME,
    LEAD_KINDS
};

/* What a slice's source may know of a node besides: it tells the time of whole calls from that of a
 * call which the slice cuts. It is not stored. */
struct call_timing {
    uint32_t thread;
    uint32_t node;
    bool is_open;        /* at the slice's end */
    uint64_t open_ticks; /* of the innermost: since its entry or, in a trace, its latest child */
    struct call_lead leads[LEAD_KINDS]; /* in a trace */
};

GArray *changes_create(void);

/* Sort by key, and add up those that are equal. */
void changes_combine(GArray *changes);

/* The same in place; returns how many are left. Up to CHANGES_FEW are sorted quickly. */
#define CHANGES_FEW 64
guint changes_combine_list(struct change *list, guint count);

/* Both are combined, and `sum` stays so. */
void changes_add(GArray *sum, const GArray *more);

/* Combines `changes` first. */
GBytes *changes_pack(GArray *changes);

/* Append to `changes`. Damaged bytes end the list early; indexes are not checked. */
void changes_unpack(GBytes *packed, GArray *changes);

/* The sum of two packed lists. */
GBytes *changes_merge(GBytes *one, GBytes *other);

#endif
