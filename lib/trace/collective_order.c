#include "lib/trace/collective_order.h"

#include "lib/base/compare.h"
#include "lib/base/hash.h"
#include "lib/trace/needs.h"
#include "lib/trace/rosters.h"

#define UNKNOWN_NS (-1)

struct key {
    uint64_t number;
    uint32_t owner;
};

struct part {
    int64_t begin_ns, end_ns;
    uint32_t member, host;
};

struct gathering {
    struct key key; /* the collective's number, and its communicator */
    const struct roster *roster;
    enum trace_collective operation;
    uint32_t root; /* a member, or TRACE_NONE */
    bool moves_data;
    bool is_at_odds; /* the parts are not of one collective */
    int64_t first_end_ns;
    GArray *parts;
    GList link;
};

/* A nonblocking collective, which any thread of its process may complete. */
struct posting {
    struct key key; /* the request, and the process */
    int64_t begin_ns;
};

struct collective_order {
    const struct trace *trace;
    const uint32_t *hosts;
    struct shifts *shifts;
    GPtrArray *rosters;
    GPtrArray *entries; /* by location: when each of its open calls began */
    GHashTable *postings;
    GHashTable *unfinished;
    GQueue oldest_first;
};

static guint hash_key(const void *data)
{
    const struct key *key = data;
    return hash_pair(key->owner, key->number);
}

static gboolean is_same_key(const void *one, const void *other)
{
    const struct key *a = one, *b = other;
    return a->number == b->number && a->owner == b->owner;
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
        .postings = g_hash_table_new_full(hash_key, is_same_key, g_free, NULL),
        .unfinished = g_hash_table_new(hash_key, is_same_key),
    };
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
        if ((part->member >= gathering->roster->first_group_size) == of_second_group &&
            (!of_root || part->member == gathering->root))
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
    const struct roster *roster = gathering->roster;
    const struct need need =
        need_of(gathering->operation, roster->is_window, gathering->moves_data);
    const bool has_two_groups = roster->first_group_size < roster->size;
    if (need.shape != NEED_UNKNOWN && !need.may_leave_early && !gathering->is_at_odds) {
        g_array_sort(gathering->parts, compare_members);
        tell(self, gathering, need.shape, false, has_two_groups);
        if (has_two_groups)
            tell(self, gathering, need.shape, true, false);
    }
    g_queue_unlink(&self->oldest_first, &gathering->link);
    g_hash_table_remove(self->unfinished, gathering);
    g_array_unref(gathering->parts);
    g_free(gathering);
}

static void finish_before(struct collective_order *self, int64_t time_ns)
{
    for (struct gathering *oldest;
         (oldest = g_queue_peek_head(&self->oldest_first)) && oldest->first_end_ns < time_ns;)
        finish(self, oldest);
}

static struct gathering *gathering_for(struct collective_order *self, const struct roster *roster,
                                       const struct trace_event *event)
{
    const struct gathering like = {
        .key = {event->collective.number, event->collective.comm},
        .roster = roster,
        .operation = event->collective.operation,
        .root = TRACE_NONE,
        .first_end_ns = event->time_ns,
    };
    struct gathering *gathering = g_hash_table_lookup(self->unfinished, &like);
    if (gathering)
        return gathering;
    gathering = g_memdup2(&like, sizeof like);
    gathering->parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    gathering->link.data = gathering;
    g_queue_push_tail_link(&self->oldest_first, &gathering->link);
    g_hash_table_add(self->unfinished, gathering);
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
    gathering->is_at_odds |= gathering->operation != event->collective.operation;
    gathering->moves_data |= event->collective.bytes_sent || event->collective.bytes_received;
    if (gathering->root == TRACE_NONE)
        gathering->root = roster_member(roster, event->collective.root);
    if (gathering->parts->len == roster->size)
        finish(self, gathering);
}

/* By the call's entry, since TRACE_COLLECTIVE_BEGIN follows the calls of a reduction's function. */
static int64_t innermost_entry_ns(const GArray *entries)
{
    return entries->len ? g_array_index(entries, int64_t, entries->len - 1) : UNKNOWN_NS;
}

static void post(struct collective_order *self, uint32_t location, uint64_t request)
{
    const struct posting posting = {{request, TRACE_LOCATION(self->trace, location)->process},
                                    innermost_entry_ns(self->entries->pdata[location])};
    g_hash_table_add(self->postings, g_memdup2(&posting, sizeof posting));
}

static int64_t take_begin_ns(struct collective_order *self, uint32_t location, uint64_t request)
{
    if (!request)
        return innermost_entry_ns(self->entries->pdata[location]);
    const struct key key = {request, TRACE_LOCATION(self->trace, location)->process};
    const struct posting *posting = g_hash_table_lookup(self->postings, &key);
    const int64_t begin_ns = posting ? posting->begin_ns : UNKNOWN_NS;
    g_hash_table_remove(self->postings, &key);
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
    g_hash_table_unref(self->unfinished);
    g_free(self);
}
