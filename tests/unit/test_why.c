/* Diagnoses of jobs built by hand: those that are too large, too long or too rare to run. */
#include "tests/unit/running_job.h"

static struct job *job;
static json_t *result;

static int tear_down(void **state G_GNUC_UNUSED)
{
    json_decref(g_steal_pointer(&result));
    g_clear_pointer(&job, job_destroy);
    return 0;
}

static const json_t *finding(void)
{
    return json_array_get(json_object_get(result, "findings"), 0);
}

static const json_t *place(size_t index)
{
    return json_array_get(json_object_get(finding(), "places"), index);
}

static void expect(const char *verdict, const char *kind, const char *ranks, bool is_hung)
{
    json_decref(result);
    result = ask_why(job);
    if (!text_is(result, "verdict", verdict) || !text_is(finding(), "kind", kind))
        fail_msg("%s, %s: %s", text_at(result, "verdict"), text_at(finding(), "kind"),
                 text_at(result, "summary"));
    assert_string_equal(text_at(finding(), "ranks_text"), ranks ? ranks : "no rank");
    assert_int_equal(!isnan(number_at(result, "hung_s")), is_hung);
}

static void block(int rank, const char *name, double for_s, struct wait wait)
{
    enter(job, main_thread(job, rank), name, for_s);
    await(job, main_thread(job, rank), wait);
}

static void receive(int rank, int source, double for_s)
{
    block(rank, "MPI_Recv", for_s, (struct wait){WIRE_RECEIVE, source, .tag = 7});
}

static void collective(int rank, const char *name, int root, uint32_t count, double for_s)
{
    block(rank, name, for_s,
          (struct wait){WIRE_COLLECTIVE, root, WIRE_NONE, .count = count, .collective = 21});
}

static uint32_t set_counter(int rank, const char *name, enum wire_counter_kind kind, double value)
{
    struct process *process = rank_of(job, rank);
    struct counter *counter =
        process_counter(process, definitions_metric(job->definitions, name), kind);
    counter->value = value;
    return (uint32_t)(counter - (struct counter *)process->counters->data);
}

static void add_slice(int rank, int until_s, const struct change *changes, guint count)
{
    g_autoptr(GArray) list = g_array_append_vals(changes_create(), changes, count);
    rank_of(job, rank)->latest_ns = job->start_ns + until_s * SECOND;
    history_append(job, rank_of(job, rank), list);
}

/* It left MPI `for_s` ago, and has had this change in each second since. */
static void leave(int rank, int for_s, struct change each_second)
{
    const uint32_t node = add_call(job, main_thread(job, rank), "MPI_Barrier", 0.1);
    add_slice(rank, LIFE_S - for_s, &(struct change){CHANGE_NODE, 0, node, .count = 1}, 1);
    for (int second = LIFE_S - for_s + 1; second <= LIFE_S; second++)
        add_slice(rank, second, &each_second, 1);
}

static struct change using(int rank, const char *counter, double amount)
{
    return (struct change){CHANGE_COUNTER, .index = set_counter(rank, counter, WIRE_CUMULATIVE, 0),
                           .amount = amount};
}

static void a_ring_of_1024_is_one_line(void **state G_GNUC_UNUSED)
{
    job = running_job(1024);
    for (int rank = 0; rank < 1024; rank++)
        receive(rank, (rank + 1) % 1024, 38);
    expect("deadlock", "cycle", "ranks 0-1023", true);
    assert_string_equal(text_at(result, "summary"), "no MPI call has completed for 38.0 s; cycle 0 "
                                                    "-> 1 -> 2 -> ... -> 1023 -> 0 of 1,024 ranks");
    assert_string_equal(text_at(place(0), "call"), "MPI_Recv(source=rank+1, tag=7, WORLD)");
    assert_null(place(1));
}

static void one_of_1024_is_missing_from_a_collective(void **state G_GNUC_UNUSED)
{
    job = running_job(1024);
    for (int rank = 0; rank < 1024; rank++)
        if (rank != 700)
            collective(rank, "MPI_Allreduce", WIRE_NONE, 1, 38);
    receive(700, 3, 38);
    expect("deadlock", "cycle", "ranks 3,700", true);
    assert_string_equal(text_at(place(0), "ranks_text"), "rank 700");
    assert_string_equal(text_at(place(1), "call"), "MPI_Allreduce(WORLD) #21");
    assert_string_equal(text_at(place(1), "note"), "missing: rank 700");
}

static void the_odd_count_of_a_reduction_is_blamed(void **state G_GNUC_UNUSED)
{
    job = running_job(3);
    for (int rank = 0; rank < 3; rank++)
        collective(rank, "MPI_Reduce", 0, rank == 0 ? 5 : 4, 9);
    expect("deadlock", "mismatch", "rank 0", true);
    assert_string_equal(text_at(place(0), "call"), "MPI_Reduce(count=5, root=0, WORLD) #21");
}

static void a_collective_that_all_are_in_is_never_hung(void **state G_GNUC_UNUSED)
{
    for (int for_s = 60; for_s <= 600; for_s *= 10) {
        tear_down(NULL);
        job = running_job(4);
        for (int rank = 0; rank < 4; rank++)
            collective(rank, "MPI_Alltoall", WIRE_NONE, 0, for_s);
        expect(for_s == 60 ? "healthy" : "stalled", "long_call", NULL, false);
    }
}

static void a_broadcast_may_need_only_its_root(void **state G_GNUC_UNUSED)
{
    job = running_job(3);
    collective(1, "MPI_Bcast", 0, 1, 0.5 * LIFE_S);
    receive(2, 1, 0.5 * LIFE_S);
    json_auto_t *answer = ask_why(job);
    assert_false(text_is(answer, "verdict", "deadlock"));
}

static void a_cycle_outlasts_what_may_be_in_transit(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    for (int rank = 0; rank < 2; rank++) {
        block(rank, "MPI_Send", 30, (struct wait){WIRE_SEND, 1 - rank, .tag = 7});
        set_counter(rank, WIRE_RSS_BYTES, WIRE_GAUGE, 2e9);
    }
    expect("deadlock", "cycle", "ranks 0-1", true);
    add_call(job, main_thread(job, 0), "MPI_Irecv", 0);
    expect("healthy", "unsettled", NULL, false);
    assert_false(flag_at(result, "settled"));
    assert_float_equal(number_at(finding(), "ask_again_s"), 70, 1e-3);
}

static void a_large_collective_may_be_over_for_one_who_is_missing(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    collective(0, "MPI_Allreduce", WIRE_NONE, 100000000, 30);
    receive(1, 0, 30);
    set_counter(0, WIRE_RSS_BYTES, WIRE_GAUGE, 2e9);
    expect("healthy", "unsettled", NULL, false);
    g_array_index(main_thread(job, 0)->waits, struct wait, 0).count = 3;
    expect("deadlock", "cycle", "ranks 0-1", true);
}

static void a_message_that_was_sent_may_yet_arrive(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    receive(0, 1, 30);
    receive(1, 0, 30);
    set_counter(0, WIRE_RSS_BYTES, WIRE_GAUGE, 2e9);
    thread_pair(main_thread(job, 0), 1)->bytes = 1000000000;
    expect("healthy", "unsettled", NULL, false);
    thread_value(main_thread(job, 1), 0, definitions_metric(job->definitions, WIRE_BYTES_RECEIVED))
        ->amount = 1e9;
    expect("deadlock", "cycle", "ranks 0-1", true);
}

static void reports_that_do_not_overlap_make_no_cycle(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    receive(0, 1, 30);
    receive(1, 0, 30);
    rank_of(job, 1)->latest_ns -= 40 * SECOND;
    expect("healthy", "none", NULL, false);
    assert_false(flag_at(result, "settled"));
    rank_of(job, 1)->halt = HALT_SIGNAL;
    expect("stalled", "stopped", "rank 1", true);
    assert_float_equal(number_at(finding(), "waited_s"), 30, 1e-3);
}

static void a_rank_may_stop_before_it_reports_the_end_of_its_start(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    receive(0, 1, 30);
    enter(job, main_thread(job, 1), "MPI_Init", 0.5);
    rank_of(job, 1)->uses_mpi = false;
    rank_of(job, 1)->latest_ns -= 30 * SECOND;
    rank_of(job, 1)->halt = HALT_SIGNAL;
    expect("stalled", "stopped", "rank 1", true);

    job->state = JOB_KILLED;
    rank_of(job, 0)->ending = rank_of(job, 1)->ending = WIRE_VANISHED;
    expect("killed", "kill", "rank 0", false);
    assert_float_equal(number_at(finding(), "ended_s"), LIFE_S, 1e-3);
}

static void a_suspended_job_is_not_hung(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    rank_of(job, 0)->halt = rank_of(job, 1)->halt = HALT_SIGNAL;
    expect("stalled", "stopped", "ranks 0-1", false);
}

static void ranks_on_other_nodes_may_be_at_work(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    rank_of(job, 0)->size = rank_of(job, 1)->size = 4;
    receive(0, WIRE_ANY, 30);
    receive(1, 0, 30);
    expect("healthy", "long_call", NULL, false);
    g_array_index(main_thread(job, 0)->waits, struct wait, 0).peer = 1;
    expect("deadlock", "cycle", "ranks 0-1", false);
}

static void another_thread_may_yet_send(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    receive(0, 1, 30);
    receive(1, 0, 30);
    rank_of(job, 1)->is_thread_multiple = true;
    leave(1, 30, using(1, WIRE_CPU_S, 2));
    expect("stalled", "working", "rank 1", false);
}

static void an_idle_thread_leaves_a_doubt(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    receive(0, 1, 40);
    receive(1, 0, 40);
    add_call(job, add_thread(job, 1), "MPI_Init_thread", 1);
    leave(1, 40, using(1, WIRE_CPU_S, 1));
    expect("stalled", "cycle", "ranks 0-1", false);
    rank_of(job, 1)->is_parked = true;
    expect("deadlock", "cycle", "ranks 0-1", true);
}

static void a_dead_rank_is_told_before_anyone_misses_it(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    rank_of(job, 1)->ending = WIRE_VANISHED;
    rank_of(job, 1)->latest_ns -= 20 * SECOND;
    expect("stalled", "dead", "rank 1", false);
    receive(0, 1, 19);
    expect("stalled", "dead", "rank 1", true);
}

static void a_rank_may_leave_while_another_still_finalises(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    collective(0, "MPI_Finalize", WIRE_NONE, 0, 30);
    add_call(job, main_thread(job, 1), "MPI_Finalize", 1);
    rank_of(job, 1)->ending = WIRE_EXITED;
    json_auto_t *answer = ask_why(job);
    assert_string_equal(text_at(answer, "verdict"), "healthy");
}

static void a_rank_outside_mpi_is_told_by_what_it_does(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *counter;
        double amount;
        const char *kind;
        bool is_hung;
    } cases[] = {
        {WIRE_CPU_S, 0, "asleep", true},
        {WIRE_VOLUNTARY_SWITCHES, 100, "asleep", false},
        {WIRE_CPU_S, 1, "busy", false},
        {WIRE_RUN_QUEUE_S, 1, "busy", false},
        {WIRE_IO_READ_BYTES, 100, "working", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        tear_down(NULL);
        job = running_job(2);
        receive(0, 1, 40);
        leave(1, 40, using(1, cases[i].counter, cases[i].amount));
        expect("stalled", cases[i].kind, "rank 1", cases[i].is_hung);
    }
}

static void a_usual_wait_is_no_stall(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    add_call(job, main_thread(job, 0), "MPI_Recv", 20);
    receive(0, 1, 40);
    leave(1, 40, using(1, WIRE_CPU_S, 1));
    expect("healthy", "phase", NULL, false);
}

static void the_first_to_finish_a_shared_phase_is_not_stalled(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    receive(0, 1, 30);
    leave(1, 300, using(1, WIRE_CPU_S, 1));
    expect("healthy", "phase", NULL, false);
}

static void a_master_may_wait_for_its_workers(void **state G_GNUC_UNUSED)
{
    job = running_job(4);
    receive(0, WIRE_ANY, 100);
    for (int rank = 1; rank < 4; rank++)
        leave(rank, 100, using(rank, WIRE_CPU_S, 1));
    expect("healthy", "phase", NULL, false);
}

static void a_late_rank_has_more_work_or_less_cpu(void **state G_GNUC_UNUSED)
{
    job = running_job(2);
    job->state = JOB_FINISHED;
    for (int rank = 0; rank < 2; rank++) {
        add_call(job, main_thread(job, rank), "MPI_Allreduce", rank ? 0 : 500);
        set_counter(rank, WIRE_CPU_S, WIRE_CUMULATIVE, 500);
        set_counter(rank, WIRE_RUN_QUEUE_S, WIRE_CUMULATIVE, 0);
    }
    expect("imbalance", "imbalance", "rank 1", false);
    assert_float_equal(number_at(finding(), "saving_s"), 250, 1e-3);
    set_counter(1, WIRE_RUN_QUEUE_S, WIRE_CUMULATIVE, 500);
    expect("contention", "cpu", "rank 1", false);
    assert_float_equal(number_at(finding(), "queued_share"), 0.5, 1e-6);
    assert_string_equal(text_at(finding(), "cause"), "others");
}

static void grow(int rank, double (*bytes_at)(int second))
{
    const uint32_t counter = set_counter(rank, WIRE_RSS_BYTES, WIRE_GAUGE, bytes_at(LIFE_S));
    set_counter(rank, WIRE_MEMORY_LEFT_BYTES, WIRE_GAUGE, 6e9);
    for (int second = 1; second <= LIFE_S; second++)
        add_slice(rank, second,
                  &(struct change){CHANGE_SAMPLES, .index = counter, .count = 1,
                                   .amount = bytes_at(second)},
                  1);
}

static double leak(int second)
{
    return 1e8 + 1e6 * second;
}

static double plateau(int second)
{
    return leak(MIN(second, 700));
}

static double one_step(int second)
{
    return second > 900 ? 2e9 : 1e9;
}

static void only_steady_growth_has_a_time_left(void **state G_GNUC_UNUSED)
{
    job = running_job(4);
    grow(0, leak);
    grow(1, plateau);
    grow(2, one_step);
    grow(3, leak);
    expect("contention", "memory", "ranks 0,3", false);
    assert_float_equal(number_at(finding(), "bytes_per_s"), 1e6, 1);
    assert_float_equal(number_at(finding(), "time_left_s"), 3000, 0.1);
}

#define TEST(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_ring_of_1024_is_one_line),
        TEST(one_of_1024_is_missing_from_a_collective),
        TEST(the_odd_count_of_a_reduction_is_blamed),
        TEST(a_collective_that_all_are_in_is_never_hung),
        TEST(a_broadcast_may_need_only_its_root),
        TEST(a_cycle_outlasts_what_may_be_in_transit),
        TEST(a_large_collective_may_be_over_for_one_who_is_missing),
        TEST(a_message_that_was_sent_may_yet_arrive),
        TEST(reports_that_do_not_overlap_make_no_cycle),
        TEST(a_rank_may_stop_before_it_reports_the_end_of_its_start),
        TEST(a_suspended_job_is_not_hung),
        TEST(ranks_on_other_nodes_may_be_at_work),
        TEST(another_thread_may_yet_send),
        TEST(an_idle_thread_leaves_a_doubt),
        TEST(a_dead_rank_is_told_before_anyone_misses_it),
        TEST(a_rank_may_leave_while_another_still_finalises),
        TEST(a_rank_outside_mpi_is_told_by_what_it_does),
        TEST(a_usual_wait_is_no_stall),
        TEST(the_first_to_finish_a_shared_phase_is_not_stalled),
        TEST(a_master_may_wait_for_its_workers),
        TEST(a_late_rank_has_more_work_or_less_cpu),
        TEST(only_steady_growth_has_a_time_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
