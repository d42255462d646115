/* What is left out at the edges of a trace, against a naive reader that matches ends by order. */
#include "lib/trace/numbers.h"
#include "lib/trace/strays.h"
#include "tests/unit/listed_events.h"
#include "tests/unit/scratch.h"

#define RANKS 3
#define THREADS 2
#define LOCATIONS (RANKS * THREADS)
#define COUNT 40
#define SEEDS 300

struct made {
    struct trace trace;
    GArray *events[LOCATIONS];
};

static struct trace_cursor *open_cursor(struct trace *trace, uint32_t location,
                                        struct error *err G_GNUC_UNUSED)
{
    return listed_events_open(((struct made *)trace)->events[location]);
}

static void destroy_made(struct trace *trace)
{
    for (size_t i = 0; i < LOCATIONS; i++)
        g_array_unref(((struct made *)trace)->events[i]);
    g_free(trace);
}

static struct made *make_trace(void)
{
    struct made *made = g_new0(struct made, 1);
    trace_init(&made->trace);
    made->trace.open = open_cursor;
    made->trace.destroy = destroy_made;
    struct trace_comm world = {.step = "", .members = g_array_new(false, false, sizeof(int32_t))};
    for (int32_t rank = 0; rank < RANKS; rank++) {
        struct trace_process process = {.step = "", .rank = rank, .size = RANKS, .uses_mpi = true};
        g_array_append_val(made->trace.processes, process);
        g_array_append_val(world.members, rank);
    }
    g_array_append_val(made->trace.comms, world);
    for (uint32_t i = 0; i < LOCATIONS; i++) {
        struct trace_location location = {.process = i / THREADS};
        g_array_append_val(made->trace.locations, location);
        made->events[i] = g_array_new(false, false, sizeof(struct trace_event));
    }
    return made;
}

/* With `loses`, any event may be missing. */
static void add(struct made *made, GRand *dice, int rank, bool loses, struct trace_event event)
{
    if (!loses || g_rand_int_range(dice, 0, 5))
        g_array_append_val(made->events[rank * THREADS + g_rand_int_range(dice, 0, THREADS)],
                           event);
}

/* Rank 0 sends to rank 1, and all take part in a barrier. A request tells what it is for. */
static void add_round(struct made *made, GRand *dice, bool loses, uint32_t number)
{
    uint64_t request = g_rand_boolean(dice) ? number : 0;
    struct trace_event event = {.type = TRACE_SEND,
                                .message = {.peer = 1, .sequence = number, .request = request}};
    add(made, dice, 0, loses, event);
    event.type = TRACE_RECEIVE;
    event.message.peer = 0;
    if (request) {
        add(made, dice, 0, loses,
            (struct trace_event){.type = TRACE_SEND_DONE, .request = request});
        add(made, dice, 1, loses,
            (struct trace_event){.type = TRACE_RECEIVE_POSTED, .request = request});
    }
    add(made, dice, 1, loses, event);
    for (int rank = 0; rank < RANKS; rank++)
        add(made, dice, rank, loses,
            (struct trace_event){.type = TRACE_COLLECTIVE_END, .collective.number = number});
}

/* By number: whether it is there. */
struct kept {
    bool ends[2][COUNT + 1];
    bool sends_done[COUNT + 1];
    bool posted[COUNT + 1];
    bool needs_posting[COUNT + 1];
    bool barriers[RANKS][COUNT + 1];
    unsigned strays;
};

static void keep(struct kept *kept, uint32_t rank, const struct trace_event *event)
{
    if (event->type == TRACE_SEND || event->type == TRACE_RECEIVE)
        kept->ends[rank][event->message.sequence] = true;
    if (event->type == TRACE_RECEIVE)
        kept->needs_posting[event->message.sequence] = event->message.request != 0;
    if (event->type == TRACE_SEND_DONE)
        kept->sends_done[event->request] = true;
    if (event->type == TRACE_RECEIVE_POSTED)
        kept->posted[event->request] = true;
    if (event->type == TRACE_COLLECTIVE_END)
        kept->barriers[rank][event->collective.number] = true;
}

/* `strays` NULL keeps all. */
static struct kept sift(struct made *made, struct strays *strays)
{
    struct kept kept = {0};
    for (uint32_t i = 0; i < LOCATIONS; i++) {
        for (guint k = 0; k < made->events[i]->len; k++) {
            const struct trace_event *event =
                &g_array_index(made->events[i], struct trace_event, k);
            if (strays && strays_have(strays, i, event))
                kept.strays++;
            else
                keep(&kept, i / THREADS, event);
        }
    }
    return kept;
}

static void assert_order_matches(const bool *one, const bool *other)
{
    for (size_t a = 1, b = 1;; a++, b++) {
        while (a <= COUNT && !one[a])
            a++;
        while (b <= COUNT && !other[b])
            b++;
        if (a > COUNT || b > COUNT)
            return;
        assert_int_equal(a, b);
    }
}

static void check(const struct kept *all, const struct kept *kept)
{
    assert_order_matches(kept->ends[0], kept->ends[1]);
    for (size_t rank = 0; rank < RANKS; rank++)
        assert_order_matches(kept->barriers[rank], kept->barriers[(rank + 1) % RANKS]);
    for (size_t n = 1; n <= COUNT; n++) {
        assert_int_equal(kept->sends_done[n], all->sends_done[n] && kept->ends[0][n]);
        assert_true(!kept->needs_posting[n] || kept->posted[n]);
        if (all->ends[0][n] && all->ends[1][n] && (all->posted[n] || !all->needs_posting[n]))
            assert_true(kept->ends[0][n] && kept->ends[1][n]);
        if (all->barriers[0][n] && all->barriers[1][n] && all->barriers[2][n])
            assert_true(kept->barriers[0][n]);
    }
}

static void play(bool loses)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        struct made *made = make_trace();
        for (uint32_t number = 1; number <= COUNT; number++)
            add_round(made, dice, loses, number);
        struct strays *strays = strays_find(&made->trace, NULL, NULL);
        const struct kept all = sift(made, NULL);
        const struct kept kept = sift(made, strays);
        check(&all, &kept);
        assert_int_equal(kept.strays > 0, loses);
        assert_int_equal(strays_all_is_matched(strays), !loses);
        strays_destroy(strays);
        trace_close(&made->trace);
    }
}

static void a_whole_trace_has_no_strays(void **state G_GNUC_UNUSED)
{
    play(false);
}

static void order_matches_the_rest_and_whole_pairs_stay(void **state G_GNUC_UNUSED)
{
    play(true);
}

static void the_last_send_before_a_hang_stays(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    struct made *made = make_trace();
    add_round(made, dice, false, 1);
    add(made, dice, 0, false,
        (struct trace_event){.type = TRACE_SEND, .message = {.peer = 1, .sequence = 2}});
    struct strays *strays = strays_find(&made->trace, NULL, NULL);
    assert_int_equal(sift(made, strays).strays, 0);
    assert_false(strays_all_is_matched(strays));
    strays_destroy(strays);
    trace_close(&made->trace);
}

static void numbers_that_follow_each_other_take_no_memory(void **state G_GNUC_UNUSED)
{
    struct numbers numbers = {0};
    for (uint64_t n = 1000; n < 100000; n += 2) {
        numbers_add(&numbers, n + 1, n + 1);
        numbers_add(&numbers, n, n);
    }
    assert_true(!numbers.earlier || numbers.earlier->len < 32);
    struct numbers gaps = {0};
    numbers_add_gaps(&gaps, &numbers);
    assert_true(numbers_have(&gaps, 1) && numbers_have(&gaps, 999));
    assert_int_equal(gaps.highest, 999);
    numbers_clear(&numbers);
    numbers_clear(&gaps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_trace_has_no_strays),
        cmocka_unit_test(order_matches_the_rest_and_whole_pairs_stay),
        cmocka_unit_test(the_last_send_before_a_hang_stays),
        cmocka_unit_test(numbers_that_follow_each_other_take_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
