#include "lib/waits/collectives.h"

#include "lib/base/hash.h"
#include "lib/trace/rosters.h"
#include "lib/waits/collective_rules.h"

struct gathering {
    uint64_t number;
    uint32_t comm;
    uint32_t arrived;
    bool is_at_odds; /* the parts are not of one collective */
    struct meeting meeting;
    GList link;
};

struct collectives {
    const struct trace *trace;
    struct findings *findings;
    GPtrArray *rosters;
    GHashTable *unfinished;
    GQueue by_age;
    uint64_t seats;
    uint32_t limit;
};

static guint hash_gathering(const void *key)
{
    const struct gathering *gathering = key;
    return hash_pair(gathering->comm, gathering->number);
}

static gboolean is_same_gathering(const void *one, const void *other)
{
    const struct gathering *a = one;
    const struct gathering *b = other;
    return a->comm == b->comm && a->number == b->number;
}

struct collectives *collectives_create(const struct trace *trace, struct findings *findings,
                                       uint32_t limit)
{
    struct collectives *collectives = g_new(struct collectives, 1);
    *collectives = (struct collectives){
        .trace = trace,
        .findings = findings,
        .rosters = rosters_create(),
        .unfinished = g_hash_table_new(hash_gathering, is_same_gathering),
        .limit = limit,
    };
    return collectives;
}

static void finish(struct collectives *collectives, struct gathering *gathering)
{
    const struct meeting *meeting = &gathering->meeting;
    if (!gathering->is_at_odds)
        meeting_judge(meeting);
    if (gathering->arrived == meeting->size && !gathering->is_at_odds)
        collectives->findings->collectives++;
    else
        collectives->findings->lone_collective_calls += gathering->arrived;
    for (uint32_t i = 0; i < meeting->size; i++)
        if (meeting->parts[i])
            operation_free(meeting->parts[i]);
    collectives->seats -= meeting->size;
    g_queue_unlink(&collectives->by_age, &gathering->link);
    g_hash_table_remove(collectives->unfinished, gathering);
    g_free(meeting->parts);
    g_free(gathering);
}

void collectives_destroy(struct collectives *collectives)
{
    while (collectives->by_age.head)
        finish(collectives, collectives->by_age.head->data);
    g_hash_table_unref(collectives->unfinished);
    g_ptr_array_unref(collectives->rosters);
    g_free(collectives);
}

void collectives_give_up(struct collectives *collectives, struct operation *part)
{
    collectives->findings->lone_collective_calls++;
    operation_free(part);
}

static struct gathering *gathering_for(struct collectives *collectives, const struct roster *roster,
                                       const struct trace_event *event, uint64_t number)
{
    const struct gathering like = {.number = number, .comm = event->collective.comm};
    struct gathering *gathering = g_hash_table_lookup(collectives->unfinished, &like);
    if (gathering)
        return gathering;
    while (collectives->by_age.head && collectives->seats + roster->size > collectives->limit)
        finish(collectives, collectives->by_age.head->data);
    gathering = g_memdup2(&like, sizeof like);
    gathering->meeting = (struct meeting){
        .operation = event->collective.operation,
        .is_on_window = roster->is_window,
        .root = TRACE_NONE,
        .size = roster->size,
        .first_group_size = roster->first_group_size,
        .parts = g_new0(struct operation *, roster->size),
    };
    gathering->link.data = gathering;
    g_queue_push_tail_link(&collectives->by_age, &gathering->link);
    g_hash_table_add(collectives->unfinished, gathering);
    collectives->seats += roster->size;
    return gathering;
}

static void seat(struct collectives *collectives, struct roster *roster, uint32_t member,
                 struct operation *part)
{
    const struct trace_event *event = &part->event;
    uint64_t *number = &roster->numbers[member];
    *number = event->collective.number ? event->collective.number : *number + 1;
    struct gathering *gathering = gathering_for(collectives, roster, event, *number);
    struct meeting *meeting = &gathering->meeting;
    if (meeting->parts[member]) {
        gathering->is_at_odds = true;
        collectives_give_up(collectives, part);
        return;
    }
    meeting->parts[member] = part;
    gathering->is_at_odds |= meeting->operation != event->collective.operation;
    if (meeting->root == TRACE_NONE)
        meeting->root = roster_member(roster, event->collective.root);
    if (++gathering->arrived == meeting->size)
        finish(collectives, gathering);
}

void collectives_add(struct collectives *collectives, struct operation *part)
{
    uint32_t comm = part->event.collective.comm;
    struct roster *roster =
        comm == TRACE_NONE ? NULL : roster_of(collectives->rosters, collectives->trace, comm);
    int32_t rank = TRACE_PROCESS(collectives->trace, part->process)->rank;
    uint32_t member = roster ? roster_member(roster, rank) : TRACE_NONE;
    if (roster && roster->size < 2)
        operation_free(part);
    else if (member == TRACE_NONE)
        collectives_give_up(collectives, part);
    else
        seat(collectives, roster, member, part);
}
