#include "lib/trace/collective_order.h"

#include "lib/base/compare.h"
#include "lib/base/hash.h"
#include "lib/trace/assemblies.h"

#define UNKNOWN_NS (-1)

struct part {
    int64_t begin_ns, end_ns;
    uint32_t member, host;
};

struct gathering {
    struct assembly assembly;
    int64_t first_end_ns;
    GArray *parts;
};

/* A nonblocking collective, which any thread of its process may complete. */
struct posting {
    uint64_t request;
    uint32_t process;
    int64_t begin_ns;
};

struct collective_order {
    const struct trace *trace;
    const uint32_t *hosts;
    struct shifts *shifts;
    GPtrArray *rosters;
    GPtrArray *entries; /* by location: when each of its open calls began */
    GHashTable *postings;
    struct assemblies unfinished;
};

static guint hash_posting(const void *key)
{
    const struct posting *posting = key;
    return hash_pair(posting->process, posting->request);
}

static gboolean is_same_posting(const void *one, const void *other)
{
    const struct posting *a = one, *b = other;
    return a->request == b->request && a->process == b->process;
}

struct collective_order *collective_order_create(const struct trace *trace, const uint32_t *hosts,
                                                 struct shifts *shifts)
{
    struct collective_order *self = g_new(struct collective_order, 1);
    *self = (struct collective_order){
        .trace = trace,
        .hosts = hosts,
        .shifts = shifts,
        .rosters = rosters_create(),
        .entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .postings = g_hash_table_new_full(hash_posting, is_same_posting, g_free, NULL),
    };
    assemblies_init(&self->unfinished);
    for (guint i = 0; i < trace->locations->len; i++)
        g_ptr_array_add(self->entries, g_array_new(FALSE, FALSE, sizeof(int64_t)));
    return self;
}

static int compare_members(const void *one, const void *other)
{
    const struct part *a = one, *b = other;
    return COMPARE(a->member, b->member);
}

static void add_mark(GArray *marks, const struct part *part, bool is_end)
{
    const struct chain_mark mark = {is_end ? part->end_ns : part->begin_ns, part->host, is_end};
    if (mark.time_ns != UNKNOWN_NS)
        g_array_append_val(marks, mark);
}

/* Of the members of one group, or of the root alone if it is among them. */
static void add_marks(GArray *marks, const struct gathering *gathering, bool of_second_group,
                      bool of_root, bool is_end)
{
    for (guint i = 0; i < gathering->parts->len; i++) {
        const struct part *part = &g_array_index(gathering->parts, struct part, i);
        if ((part->member >= gathering->assembly.roster->first_group_size) == of_second_group &&
            (!of_root || part->member == gathering->assembly.root))
            add_mark(marks, part, is_end);
    }
}

static void tell(struct collective_order *self, const struct gathering *gathering,
                 enum need_shape shape, bool second_waits, bool second_is_awaited)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct chain_mark));
    for (guint i = 0; shape == EACH_NEEDS_LOWER && i < gathering->parts->len; i++) {
        add_mark(marks, &g_array_index(gathering->parts, struct part, i), true);
        add_mark(marks, &g_array_index(gathering->parts, struct part, i), false);
    }
    if (shape != EACH_NEEDS_LOWER) {
        add_marks(marks, gathering, second_is_awaited, shape == ALL_NEED_ROOT, false);
        add_marks(marks, gathering, second_waits, shape == ROOT_NEEDS_ALL, true);
    }
    shifts_add_collective(self->shifts, marks);
}

static void finish(struct collective_order *self, struct gathering *gathering)
{
    const struct roster *roster = gathering->assembly.roster;
    const struct need need = assembly_need(&gathering->assembly);
    const bool has_two_groups = roster->first_group_size < roster->size;
    if (need.shape != NEED_UNKNOWN && !need.may_leave_early) {
        g_array_sort(gathering->parts, compare_members);
        tell(self, gathering, need.shape, false, has_two_groups);
        if (has_two_groups)
            tell(self, gathering, need.shape, true, false);
    }
    assemblies_close(&self->unfinished, &gathering->assembly);
    g_array_unref(gathering->parts);
    g_free(gathering);
}

static void finish_before(struct collective_order *self, int64_t time_ns)
{
    for (struct gathering *oldest;
         (oldest = assemblies_oldest(&self->unfinished)) && oldest->first_end_ns < time_ns;)
        finish(self, oldest);
}

static struct gathering *gathering_for(struct collective_order *self, const struct roster *roster,
                                       const struct trace_event *event)
{
    const uint64_t number = event->collective.number;
    struct gathering *gathering =
        assemblies_find(&self->unfinished, event->collective.comm, number);
    if (gathering)
        return gathering;
    gathering = g_new(struct gathering, 1);
    gathering->first_end_ns = event->time_ns;
    gathering->parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    assemblies_open(&self->unfinished, &gathering->assembly, roster, event, number);
    return gathering;
}

static void seat(struct collective_order *self, uint32_t location, const struct trace_event *event,
                 int64_t begin_ns)
{
    const struct trace *trace = self->trace;
    const struct roster *roster = roster_of(self->rosters, trace, event->collective.comm);
    const int32_t rank = TRACE_PROCESS(trace, TRACE_LOCATION(trace, location)->process)->rank;
    const struct part part = {begin_ns, MAX(event->time_ns, 0), roster_member(roster, rank),
                              self->hosts[location]};
    if (part.member == TRACE_NONE)
        return;
    struct gathering *gathering = gathering_for(self, roster, event);
    g_array_append_val(gathering->parts, part);
    if (assembly_join(&gathering->assembly, event))
        finish(self, gathering);
}

/* By the call's entry, since TRACE_COLLECTIVE_BEGIN follows the calls of a reduction's function. */
static int64_t innermost_entry_ns(const GArray *entries)
{
    return entries->len ? g_array_index(entries, int64_t, entries->len - 1) : UNKNOWN_NS;
}

static void post(struct collective_order *self, uint32_t location, uint64_t request)
{
    const struct posting posting = {request, TRACE_LOCATION(self->trace, location)->process,
                                    innermost_entry_ns(self->entries->pdata[location])};
    g_hash_table_add(self->postings, g_memdup2(&posting, sizeof posting));
}

static int64_t take_begin_ns(struct collective_order *self, uint32_t location, uint64_t request)
{
    if (!request)
        return innermost_entry_ns(self->entries->pdata[location]);
    const struct posting like = {request, TRACE_LOCATION(self->trace, location)->process, 0};
    const struct posting *posting = g_hash_table_lookup(self->postings, &like);
    const int64_t begin_ns = posting ? posting->begin_ns : UNKNOWN_NS;
    g_hash_table_remove(self->postings, &like);
    return begin_ns;
}

void collective_order_take(struct collective_order *self, uint32_t location,
                           const struct trace_event *event)
{
    GArray *entries = self->entries->pdata[location];
    finish_before(self, event->time_ns - SHIFT_PATIENCE_NS);
    if (event->type == TRACE_ENTER) {
        const int64_t entry_ns =
            event->call.flags & CALL_CONTINUED ? UNKNOWN_NS : MAX(event->time_ns, 0);
        g_array_append_val(entries, entry_ns);
    } else if (event->type == TRACE_LEAVE && entries->len) {
        g_array_set_size(entries, entries->len - 1);
    } else if (event->type == TRACE_COLLECTIVE_POSTED) {
        post(self, location, event->request);
    } else if (event->type == TRACE_COLLECTIVE_END) {
        const int64_t begin_ns = take_begin_ns(self, location, event->collective.request);
        /* A guess from their order could move the clocks for calls that never met. */
        if (event->collective.comm != TRACE_NONE && event->collective.number)
            seat(self, location, event, begin_ns);
    }
}

void collective_order_destroy(struct collective_order *self)
{
    finish_before(self, INT64_MAX);
    g_ptr_array_unref(self->rosters);
    g_ptr_array_unref(self->entries);
    g_hash_table_unref(self->postings);
    assemblies_clear(&self->unfinished);
    g_free(self);
}
