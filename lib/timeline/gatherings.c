#include "lib/timeline/gatherings.h"

#include "lib/analysis/core/result.h"

void gatherings_init(struct gatherings *gatherings)
{
    *gatherings = (struct gatherings){g_array_new(FALSE, FALSE, sizeof(struct arrival)),
                                      g_array_new(FALSE, FALSE, sizeof(struct gathered))};
}

void gatherings_clear(struct gatherings *gatherings)
{
    g_array_unref(gatherings->arrivals);
    g_array_unref(gatherings->gathered);
}

void gatherings_add(struct gatherings *gatherings, uint32_t process, uint32_t row,
                    const struct trace_event *event, int64_t entered_ns)
{
    const struct arrival arrival = {
        entered_ns, event->collective.number,   event->collective.comm, row,
        process,    event->collective.operation};
    if (arrival.comm != TRACE_NONE)
        g_array_append_val(gatherings->arrivals, arrival);
}

static int by_member(const void *a, const void *b)
{
    const struct arrival *left = a, *right = b;
    return left->process != right->process ? COMPARE(left->process, right->process)
           : left->comm != right->comm     ? COMPARE(left->comm, right->comm)
                                           : COMPARE(left->entered_ns, right->entered_ns);
}

static int by_collective(const void *a, const void *b)
{
    const struct arrival *left = a, *right = b;
    return left->comm != right->comm       ? COMPARE(left->comm, right->comm)
           : left->number != right->number ? COMPARE(left->number, right->number)
                                           : COMPARE(left->row, right->row);
}

/* Those with no number go by the order in which they were begun, which is the same for all members.
 * One whose entry was not seen has counted, and then leaves. */
static void number_arrivals(struct gatherings *gatherings)
{
    g_array_sort(gatherings->arrivals, by_member);
    struct arrival before = {.comm = TRACE_NONE};
    guint kept = 0;
    for (guint i = 0; i < gatherings->arrivals->len; i++) {
        struct arrival arrival = *ARRIVAL(gatherings, i);
        const bool follows = before.comm == arrival.comm && before.process == arrival.process;
        if (!arrival.number)
            arrival.number = follows ? before.number + 1 : 1;
        if (arrival.entered_ns != NOT_SEEN)
            *ARRIVAL(gatherings, kept++) = arrival;
        before = arrival;
    }
    g_array_set_size(gatherings->arrivals, kept);
}

/* Returns how many arrivals, from `first` on, have one communicator and number. */
static guint gather(struct gatherings *gatherings, const struct trace *trace, guint first)
{
    const struct arrival *head = ARRIVAL(gatherings, first);
    const struct trace_comm *comm = TRACE_COMM(trace, head->comm);
    struct gathered all = {{head->entered_ns, head->entered_ns, 0}, first, .latest = first};
    all.members = trace_comm_size(comm);
    bool is_one = true;
    for (const struct arrival *each = head;
         first + all.count < gatherings->arrivals->len && each->comm == head->comm &&
         each->number == head->number;
         each++, all.count++) {
        is_one &= each->operation == head->operation;
        all.latest = each->entered_ns > all.entries.to_ns ? first + all.count : all.latest;
        all.entries.from_ns = MIN(all.entries.from_ns, each->entered_ns);
        all.entries.to_ns = MAX(all.entries.to_ns, each->entered_ns);
    }
    if (is_one && all.count > 1 && all.count <= all.members)
        g_array_append_val(gatherings->gathered, all);
    return all.count;
}

void gatherings_join(struct gatherings *gatherings, const struct trace *trace)
{
    number_arrivals(gatherings);
    g_array_sort(gatherings->arrivals, by_collective);
    for (guint i = 0; i < gatherings->arrivals->len;)
        i += gather(gatherings, trace, i);
    intervals_sort(gatherings->gathered);
}
