/* Shifting hosts so that no rank leaves a collective before those that it needs have entered. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/trace/causality.h"
#include "tests/unit/listed_events.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define HOSTS 4
#define RANKS 8
#define ROUNDS 40

struct plan {
    enum trace_collective operation;
    int first_group; /* the number of its members */
    bool is_nonblocking;
    uint64_t bytes;
};

/* Members have their world ranks in reverse, and neighbours are on different hosts. */
struct played {
    struct trace trace;
    struct plan plan;
    const char *hosts[RANKS];
    GArray *events[RANKS];
    int64_t begin_ns[ROUNDS][RANKS], end_ns[ROUNDS][RANKS]; /* by member, on its host's clock */
};

static struct trace_cursor *open_cursor(struct trace *trace, uint32_t location,
                                        struct error *err G_GNUC_UNUSED)
{
    return listed_events_open(((struct played *)trace)->events[location]);
}

static void destroy(struct trace *trace)
{
    for (int i = 0; i < RANKS; i++)
        g_array_unref(((struct played *)trace)->events[i]);
    g_free(trace);
}

static int32_t rank_of(int member)
{
    return RANKS - 1 - member;
}

static struct played *played_create(struct plan plan)
{
    struct played *self = g_new0(struct played, 1);
    self->trace = (struct trace){.open = open_cursor, .destroy = destroy};
    self->plan = plan;
    trace_init(&self->trace);
    const struct trace_comm comm = {.members = g_array_new(FALSE, FALSE, sizeof(int32_t)),
                                    .other_members = g_array_new(FALSE, FALSE, sizeof(int32_t))};
    g_array_append_val(self->trace.comms, comm);
    for (int i = 0; i < RANKS; i++) {
        self->hosts[i] = trace_text(&self->trace, &"abcd"[i % HOSTS], 1);
        self->events[i] = g_array_new(FALSE, FALSE, sizeof(struct trace_event));
        const struct trace_process process = {.host = self->hosts[i], .rank = rank_of(i)};
        const struct trace_location location = {.process = (uint32_t)i};
        g_array_append_val(self->trace.processes, process);
        g_array_append_val(self->trace.locations, location);
        g_array_append_val(i < plan.first_group ? comm.members : comm.other_members, process.rank);
    }
    return self;
}

/* As MPI defines it. The root of a round is the member of that number. */
static bool needs(const struct plan *plan, int round, int waiter, int awaited)
{
    if (plan->first_group < RANKS && (waiter < plan->first_group) == (awaited < plan->first_group))
        return false;
    switch (plan->operation) {
    case COLLECTIVE_BCAST:
        return awaited == round % RANKS;
    case COLLECTIVE_REDUCE:
        return waiter == round % RANKS;
    case COLLECTIVE_SCAN:
        return awaited < waiter;
    case COLLECTIVE_ALLREDUCE:
        return plan->bytes;
    default:
        return plan->operation == COLLECTIVE_BARRIER;
    }
}

static void add_call(struct played *self, int round, int member)
{
    const int64_t begin_ns = self->begin_ns[round][member], end_ns = self->end_ns[round][member];
    const uint64_t request = self->plan.is_nonblocking;
    const struct trace_event events[] = {
        {.type = TRACE_ENTER, .time_ns = begin_ns},
        {.type = TRACE_COLLECTIVE_POSTED, .time_ns = begin_ns, .request = request},
        {.type = TRACE_LEAVE, .time_ns = begin_ns},
        {.type = TRACE_ENTER, .time_ns = end_ns},
        {.type = TRACE_COLLECTIVE_END,
         .time_ns = end_ns,
         .collective = {0, self->plan.operation, rank_of(round % RANKS), (uint64_t)round + 1,
                        self->plan.bytes, 0, request}},
        {.type = TRACE_LEAVE, .time_ns = end_ns},
    };
    g_array_append_vals(self->events[member], events, request ? 4 : 1);
    g_array_append_vals(self->events[member], events + 4, 2);
}

/* Now and then a rank loses its core, so that the others are long gone when it comes or leaves. */
static int64_t delay_ns(GRand *random)
{
    const bool is_held_up = g_rand_int_range(random, 0, 12) == 0;
    return 2 * US + g_rand_int_range(random, 0, is_held_up ? 300 * MS : 50 * US);
}

static void play_round(struct played *self, int round, const int64_t *errors_ns, GRand *random)
{
    int64_t begin_ns[RANKS];
    for (int i = 0; i < RANKS; i++)
        begin_ns[i] = (round + 1) * 700 * MS + delay_ns(random);
    for (int i = 0; i < RANKS; i++) {
        int64_t free_ns = begin_ns[i];
        for (int other = 0; other < RANKS; other++)
            if (needs(&self->plan, round, i, other))
                free_ns = MAX(free_ns, begin_ns[other]);
        self->begin_ns[round][i] = begin_ns[i] + errors_ns[i % HOSTS];
        self->end_ns[round][i] = free_ns + delay_ns(random) + errors_ns[i % HOSTS];
        add_call(self, round, i);
    }
}

/* The fit is wrong by another amount in each round, so each has to be mended by itself. */
static struct played *play(struct plan plan, guint32 seed, int error_ns)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct played *self = played_create(plan);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t errors_ns[HOSTS];
        for (int host = 0; host < HOSTS; host++)
            errors_ns[host] = g_rand_int_range(random, -error_ns, error_ns + 1);
        play_round(self, round, errors_ns, random);
    }
    return self;
}

static int64_t shifted(const struct played *self, GHashTable *maps, int member, int64_t time_ns)
{
    return maps ? time_map_apply(g_hash_table_lookup(maps, self->hosts[member]), time_ns) : time_ns;
}

static unsigned early_ends(const struct played *self, GHashTable *maps)
{
    unsigned early = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < RANKS; i++)
            for (int other = 0; other < RANKS; other++)
                early += needs(&self->plan, round, i, other) &&
                         shifted(self, maps, i, self->end_ns[round][i]) <
                             shifted(self, maps, other, self->begin_ns[round][other]);
    return early;
}

static const struct plan binding[] = {
    {COLLECTIVE_BARRIER, RANKS, false, 0}, {COLLECTIVE_ALLREDUCE, RANKS, false, 8},
    {COLLECTIVE_BCAST, RANKS, false, 8},   {COLLECTIVE_REDUCE, RANKS, false, 8},
    {COLLECTIVE_SCAN, RANKS, false, 8},    {COLLECTIVE_ALLREDUCE, RANKS, true, 8},
    {COLLECTIVE_BARRIER, 3, false, 0},     {COLLECTIVE_BCAST, 3, true, 8},
    {COLLECTIVE_REDUCE, 5, false, 8},
};

static void test_nobody_leaves_before_those_it_needs_have_entered(void **state G_GNUC_UNUSED)
{
    for (guint32 seed = 0; seed < 10 * G_N_ELEMENTS(binding); seed++) {
        struct played *self = play(binding[seed % G_N_ELEMENTS(binding)], seed, 500 * US);
        g_autoptr(GHashTable) maps = causality_maps(&self->trace, NULL);
        assert_true(early_ends(self, NULL) > 0);
        assert_int_equal(early_ends(self, maps), 0);
        assert_int_equal(self->trace.warnings->len, 0);
        trace_close(&self->trace);
    }
}

static void assert_moves_nothing(struct played *self)
{
    g_autoptr(GHashTable) maps = causality_maps(&self->trace, NULL);
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < RANKS; i++)
            assert_int_equal(shifted(self, maps, i, self->end_ns[round][i]),
                             self->end_ns[round][i]);
    assert_int_equal(self->trace.warnings->len, 0);
    trace_close(&self->trace);
}

static void test_ranks_that_may_leave_early_move_nothing(void **state G_GNUC_UNUSED)
{
    for (guint32 i = 0; i < G_N_ELEMENTS(binding); i++)
        assert_moves_nothing(play(binding[i], i, 0));
    assert_moves_nothing(play((struct plan){COLLECTIVE_ALLREDUCE, RANKS, false, 0}, 1, 500 * US));
    assert_moves_nothing(play((struct plan){COLLECTIVE_ALLTOALLV, RANKS, false, 8}, 1, 500 * US));
}

static void test_what_needs_too_much_is_warned_of(void **state G_GNUC_UNUSED)
{
    for (int error_ns = 4 * MS; error_ns < 50 * MS; error_ns *= 10) {
        struct played *self = play(binding[0], 1, error_ns);
        g_autoptr(GHashTable) maps = causality_maps(&self->trace, NULL);
        assert_true(early_ends(self, maps) > 0);
        assert_int_equal(self->trace.warnings->len, 1);
        trace_close(&self->trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nobody_leaves_before_those_it_needs_have_entered),
        cmocka_unit_test(test_ranks_that_may_leave_early_move_nothing),
        cmocka_unit_test(test_what_needs_too_much_is_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
