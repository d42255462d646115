#include "lib/waits/collectives.h"

#include "lib/waits/collective_rules.h"

struct collectives {
    const struct trace *trace;
    struct findings *findings;
    GPtrArray *rosters;
    struct assemblies unfinished;
    uint64_t seats;
    uint32_t limit;
};

struct collectives *collectives_create(const struct trace *trace, struct findings *findings,
                                       uint32_t limit)
{
    struct collectives *collectives = g_new(struct collectives, 1);
    *collectives = (struct collectives){
        .trace = trace,
        .findings = findings,
        .rosters = rosters_create(),
        .limit = limit,
    };
    assemblies_init(&collectives->unfinished);
    return collectives;
}

static void finish(struct collectives *collectives, struct meeting *meeting)
{
    struct assembly *assembly = &meeting->assembly;
    const uint32_t size = assembly->roster->size;
    meeting_judge(meeting);
    if (assembly->arrived == size && !assembly->is_at_odds)
        collectives->findings->collectives++;
    else
        collectives->findings->lone_collective_calls += assembly->arrived;
    for (uint32_t i = 0; i < size; i++)
        if (meeting->parts[i])
            operation_free(meeting->parts[i]);
    collectives->seats -= size;
    assemblies_close(&collectives->unfinished, assembly);
    g_free(meeting->parts);
    g_free(meeting);
}

void collectives_destroy(struct collectives *collectives)
{
    for (struct meeting *oldest; (oldest = assemblies_oldest(&collectives->unfinished));)
        finish(collectives, oldest);
    assemblies_clear(&collectives->unfinished);
    g_ptr_array_unref(collectives->rosters);
    g_free(collectives);
}

void collectives_give_up(struct collectives *collectives, struct operation *part)
{
    collectives->findings->lone_collective_calls++;
    operation_free(part);
}

static struct meeting *meeting_for(struct collectives *collectives, const struct roster *roster,
                                   const struct trace_event *event, uint64_t number)
{
    struct assemblies *unfinished = &collectives->unfinished;
    struct meeting *meeting = assemblies_find(unfinished, event->collective.comm, number);
    if (meeting)
        return meeting;
    while (collectives->seats + roster->size > collectives->limit && assemblies_oldest(unfinished))
        finish(collectives, assemblies_oldest(unfinished));
    meeting = g_new(struct meeting, 1);
    meeting->parts = g_new0(struct operation *, roster->size);
    assemblies_open(unfinished, &meeting->assembly, roster, event, number);
    collectives->seats += roster->size;
    return meeting;
}

static void seat(struct collectives *collectives, struct roster *roster, uint32_t member,
                 struct operation *part)
{
    const struct trace_event *event = &part->event;
    uint64_t *number = &roster->numbers[member];
    *number = event->collective.number ? event->collective.number : *number + 1;
    struct meeting *meeting = meeting_for(collectives, roster, event, *number);
    if (meeting->parts[member]) {
        meeting->assembly.is_at_odds = true;
        collectives_give_up(collectives, part);
        return;
    }
    meeting->parts[member] = part;
    if (assembly_join(&meeting->assembly, event))
        finish(collectives, meeting);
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
