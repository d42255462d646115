/* The analyses on jobs built by hand, where a tick is a millisecond. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/analysis/analysis.h"
#include "lib/analysis/core/trace_use.h"
#include "lib/model/history.h"
#include "lib/model/rank_set.h"

#define SECOND INT64_C(1000000000)

static struct job *job;
static json_t *result;

static int set_up(void **state G_GNUC_UNUSED)
{
    job = job_create();
    job->id = "7";
    job->state = JOB_FINISHED;
    job->start_ns = g_get_real_time() * 1000 - 100 * SECOND;
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    json_decref(g_steal_pointer(&result));
    job_destroy(job);
    return 0;
}

static const struct path *root_path(void)
{
    return job->lists.paths->pdata[0];
}

static struct thread *add_thread(struct process *process, uint64_t ticks)
{
    struct thread *thread = process_add_thread(process);
    if (thread->nodes->len == 0)
        thread_add_node(thread, NO_INDEX, root_path());
    struct node *root = thread_node(thread, 0);
    root->calls = root->timed_calls = 1;
    root->closed_ticks = ticks;
    return thread;
}

static struct process *add_process(int32_t rank)
{
    struct process *process = process_create(job->processes->len + 1);
    process->rank = rank;
    process->pid = 100 + (pid_t)job->processes->len;
    process->seconds_per_tick = 1e-3;
    process->start_ns = job->start_ns;
    process->latest_ns = job->start_ns + 100 * SECOND;
    process->ending = WIRE_EXITED;
    job_add_process(job, process);
    return process;
}

static struct thread *add_rank(int32_t rank, uint64_t ticks)
{
    return add_thread(add_process(rank), ticks);
}

static uint32_t add_node(struct thread *thread, uint32_t parent, const struct region *region,
                         uint64_t site_offset, uint64_t ticks)
{
    struct site like = {.module = "/bin/app", .build_id = "", .offset = site_offset};
    const struct site *site = site_offset ? definitions_site(job->definitions, &like) : NULL;
    const struct path *path =
        definitions_path(job->definitions, thread_node(thread, parent)->path, region, site);
    uint32_t index = thread_add_node(thread, parent, path);
    struct node *node = thread_node(thread, index);
    node->calls = node->timed_calls = 1;
    node->closed_ticks = node->min_ticks = node->max_ticks = ticks;
    return index;
}

static uint32_t call(struct thread *thread, uint32_t parent, const char *name, uint64_t ticks)
{
    enum wire_kind kind = g_str_has_prefix(name, "MPI_") ? WIRE_MPI : WIRE_REGION;
    return add_node(thread, parent, definitions_region(job->definitions, kind, name), 0, ticks);
}

static void add_amount(struct thread *thread, uint32_t node, const char *metric, double amount)
{
    thread_value(thread, node, definitions_metric(job->definitions, metric))->amount += amount;
}

/* JSON with ' for ", to be readable in C. */
static json_t *parse(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *value = json_loads(quoted, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    return value;
}

static void run(const char *analysis, const char *options)
{
    json_auto_t *request = parse(options);
    struct error err;
    json_decref(result);
    result = analysis_run(analysis, job, request, &err);
    if (!result)
        fail_msg("%s", err.message);
}

static void assert_refused(const char *analysis, const char *options, const char *reason)
{
    json_auto_t *request = parse(options);
    struct error err;
    assert_null(analysis_run(analysis, job, request, &err));
    if (!strstr(err.message, reason))
        fail_msg("\"%s\" lacks \"%s\"", err.message, reason);
}

static json_t *element(const json_t *array, const char *step)
{
    if (g_ascii_isdigit(*step))
        return json_array_get(array, strtoul(step, NULL, 10));
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!g_strcmp0(json_string_value(json_object_get(json_array_get(array, i), "name")), step))
            return json_array_get(array, i);
    return NULL;
}

/* "regions/solve/calls": in an array, a step is an index or a row's name. */
static json_t *at(const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    json_t *value = result;
    for (char **step = steps; *step; step++)
        value = json_is_array(value) ? element(value, *step) : json_object_get(value, *step);
    return value;
}

static void expect(const char *path, const char *text)
{
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(9);
    json_auto_t *expected = parse(text);
    g_autofree char *wanted = json_dumps(expected, flags);
    g_autofree char *found = json_dumps(at(path), flags);
    if (g_strcmp0(wanted, found) != 0)
        fail_msg("%s is %s, not %s", path, found ? found : "missing", wanted);
}

static void expect_names(const char *path, const char *names)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(at(path)); i++)
        g_string_append_printf(
            found, "%s%s", i ? " " : "",
            json_string_value(json_object_get(json_array_get(at(path), i), "name")));
    assert_string_equal(found->str, names);
}

static void expect_one_warning(const char *part)
{
    run("summary", "{}");
    assert_int_equal(json_array_size(at("job/warnings")), 1);
    if (!strstr(json_string_value(at("job/warnings/0")), part))
        fail_msg("\"%s\" lacks \"%s\"", json_string_value(at("job/warnings/0")), part);
}

static void recursion_counts_once(void **state G_GNUC_UNUSED)
{
    struct thread *thread = add_rank(0, 1000);
    uint32_t outer = call(thread, 0, "a", 800);
    uint32_t inner = call(thread, call(thread, outer, "b", 500), "a", 200);
    call(thread, call(thread, 0, "c", 100), "a", 50);
    add_amount(thread, outer, WIRE_FLOPS, 1);
    add_amount(thread, inner, WIRE_FLOPS, 10);
    run("report", "{}");
    expect_names("regions", "a b (root) c");
    expect("regions/a/calls", "3");
    expect("regions/a/inclusive_s", "0.85");
    expect("regions/a/exclusive_s", "0.55");
    expect("regions/a/shortest_s", "0.05");
    expect("regions/a/longest_s", "0.8");
    expect("regions/a/counters", "{'flops': {'inclusive': 11, 'exclusive': 11}}");
    expect("regions/b/counters", "{'flops': {'inclusive': 10, 'exclusive': 0}}");
    expect("regions/c/counters", "{}");
    expect("job/warnings", "[]");
}

static void exclusive_time_is_never_negative(void **state G_GNUC_UNUSED)
{
    struct thread *thread = add_rank(0, 100);
    uint32_t child = call(thread, call(thread, 0, "parent", 50), "child", 51);
    thread_node(thread, child)->calls = 9;
    call(add_rank(1, 100), 0, "parent", 30);
    run("report", "{}");
    expect("regions/parent/exclusive_s", "0.03");
    expect("regions/parent/estimated", "false");
    expect("regions/child/estimated", "true");
}

static void spread_counts_idle_ranks_as_zero(void **state G_GNUC_UNUSED)
{
    call(add_rank(2, 1000), 0, "work", 900);
    call(add_rank(0, 1000), 0, "work", 100);
    call(add_rank(0, 1000), 0, "work", 200);
    call(add_rank(1, 1000), 0, "other", 1);
    call(add_rank(NO_RANK, 9000), 0, "work", 5000);
    run("report", "{'by_rank': true, 'by_thread': true}");
    expect("job/ranks", "3");
    expect("regions/work/exclusive_s", "6.2");
    expect("regions/work/exclusive_min_s", "0.0");
    expect("regions/work/exclusive_mean_s", "0.4");
    expect("regions/work/exclusive_max_s", "0.9");
    expect("regions/work/exclusive_max_rank", "2");
    expect("regions/work/by_rank/0/calls", "2");
    expect("regions/work/by_rank/none/exclusive_s", "5.0");
    expect("regions/work/by_thread/0.1/exclusive_s", "0.2");
    assert_null(at("regions/work/by_rank/1"));
    run("report", "{'rank': '0,2'}");
    expect("regions/work/exclusive_min_s", "0.3");
    expect_names("regions", "(root) work");
    run("report", "{'rank': 'none'}");
    expect("regions/work/exclusive_max_s", "null");
}

static void a_job_without_ranks_is_rank_zero(void **state G_GNUC_UNUSED)
{
    call(add_rank(NO_RANK, 10), 0, "work", 5);
    call(add_rank(NO_RANK, 10), 0, "work", 5);
    add_rank(NO_RANK, 99999);
    run("report", "{'by_rank': true}");
    expect("job/ranks", "1");
    expect("total_s", "0.02");
    expect("regions/work/by_rank/0/calls", "2");
}

static void steps_add_up_unless_one_is_picked(void **state G_GNUC_UNUSED)
{
    for (int step = 0; step < 2; step++) {
        struct process *process = add_process(0);
        process->step = step ? "second" : "first";
        struct thread *thread = add_thread(process, 100);
        call(thread, 0, "MPI_Send", step ? 20 : 10);
        *thread_pair(thread, 1) = (struct pair){.peer = 1, .messages = 1, .bytes = 8 << step};
    }
    run("comm", "{}");
    expect("pairs", "[{'from': 0, 'to': 1, 'messages': 2, 'bytes': 24}]");
    run("report", "{'step': 1}");
    expect("regions/MPI_Send/inclusive_s", "0.02");
    assert_refused("report", "{'step': 2}", "no step");
}

static void kinds_split_rows_and_sites_merge(void **state G_GNUC_UNUSED)
{
    struct thread *thread = add_rank(0, 100);
    const struct region *send = definitions_region(job->definitions, WIRE_MPI, "MPI_Send");
    add_amount(thread, add_node(thread, 0, send, 0x10, 40), WIRE_BYTES_SENT, 5e9);
    add_amount(thread, add_node(thread, 0, send, 0x20, 30), WIRE_BYTES_SENT, 1);
    add_node(thread, 0, definitions_region(job->definitions, WIRE_REGION, "MPI_Send"), 0, 5);
    run("report", "{'tree': true}");
    expect_names("paths", "(root) MPI_Send MPI_Send");
    expect("paths/0/bytes_sent", "0");
    expect("paths/1/bytes_sent", "5000000001");
    expect("paths/1/counters", "{}");
    expect("paths/2/kind", "'region'");
    run("report", "{'sites': true}");
    expect_names("regions", "MPI_Send MPI_Send (root) MPI_Send");
    expect("regions/1/site/offset", "32");
}

static void a_cut_tree_keeps_its_callers(void **state G_GNUC_UNUSED)
{
    struct thread *thread = add_rank(0, 1000);
    call(thread, 0, "small", 100);
    call(thread, call(thread, 0, "big", 800), "leaf", 790);
    run("report", "{'tree': true}");
    expect_names("paths", "(root) big leaf small");
    expect("paths/leaf/parent", "1");
    expect("paths/(root)/parent", "null");
    run("report", "{'tree': true, 'sort': 'self', 'top': 1}");
    expect_names("paths", "(root) big leaf");
    expect("omitted", "1");
    run("report", "{'tree': true, 'depth': 1}");
    expect_names("paths", "(root) big small");
}

static void a_window_has_only_its_slices(void **state G_GNUC_UNUSED)
{
    struct process *process = add_process(0);
    struct thread *thread = add_thread(process, 10000);
    uint32_t phases[] = {call(thread, 0, "early", 5000), call(thread, 0, "late", 5000)};
    for (int second = 0; second < 10; second++) {
        g_autoptr(GArray) changes = changes_create();
        struct change root = {.type = CHANGE_NODE, .total = 1000};
        struct change phase = {CHANGE_NODE, 0, phases[second / 5], 0, 1, 900, 0};
        g_array_append_val(changes, root);
        g_array_append_val(changes, phase);
        process->latest_ns = process->start_ns + (second + 1) * SECOND;
        history_append(job, process, changes);
    }
    run("report", "{'last_s': 2.9}");
    expect("window", "{'requested_s': 2.9, 'covered_s': 3.0}");
    expect_names("regions", "late (root)");
    expect("regions/late/inclusive_s", "2.7");
    expect("regions/late/longest_s", "null");
    expect("job/wall_s", "10.0");
    run("ranks", "{'last_s': 3}");
    expect("ranks/0/wall_s", "3.0");
}

static void wrong_options_are_refused(void **state G_GNUC_UNUSED)
{
    call(add_rank(0, 10), 0, "work", 5);
    assert_refused("report", "{'tree': 1}", "true or false");
    assert_refused("report", "{'ask_names': 1}", "ask_names");
    assert_refused("report", "{'top': -1}", "whole number");
    assert_refused("report", "{'last_s': 0}", "positive");
    assert_refused("report", "{'sort': 'speed'}", "the keys are self, total");
    assert_refused("ranks", "{'rank': 5}", "it has rank 0");
    assert_refused("ranks", "{'rank': '3-1'}", "no list of ranks");
    assert_refused("ranks", "{'rank': '99999999999'}", "no list of ranks");
    assert_refused("nonsense", "{}", "no analysis");
}

static void an_empty_job_has_empty_answers(void **state G_GNUC_UNUSED)
{
    run("report", "{'tree': true, 'by_rank': true, 'last_s': 1}");
    expect("paths", "[]");
    expect("job/ranks", "0");
    run("stacks", "{}");
    expect("stacks", "[]");
    expect_one_warning("no process reported");
    add_rank(NO_RANK, 10);
    run("summary", "{}");
    expect("job/warnings", "[]");
}

static void each_trouble_is_told_once(void **state G_GNUC_UNUSED)
{
    for (int32_t rank = 3; rank >= 0; rank--) {
        struct process *process = add_process(rank);
        call(add_thread(process, 10), 0, "work", 5);
        struct warning warning = {"unbalanced", "an end had no begin", 2};
        if (rank != 1)
            g_array_append_val(process->warnings, warning);
    }
    expect_one_warning("ranks 0,2-3: an end had no begin (6 times)");
}

static void missing_processes_are_told(void **state G_GNUC_UNUSED)
{
    struct process *process = add_process(1);
    call(add_thread(process, 10), 0, "work", 5);
    process->size = INT32_MAX;
    expect_one_warning("ranks 0,2-2147483646 of 2147483647 never reported");
    process->size = 0;
    process->ending = WIRE_VANISHED;
    expect_one_warning("rank 1: 1 process ended with no last report");
    process->ending = WIRE_RUNNING;
    process->latest_ns = process->start_ns;
    job->state = JOB_RUNNING;
    expect_one_warning("rank 1: 1 process went silent");
}

static void mpi_share_leaves_workers_out(void **state G_GNUC_UNUSED)
{
    struct process *process = add_process(0);
    call(add_thread(process, 1000), 0, "MPI_Recv", 750);
    call(add_thread(process, 1000), 0, "work", 1000);
    run("ranks", "{}");
    expect("ranks/0/mpi_share", "0.75");
    expect("ranks/0/compute_s", "0.25");
    expect("ranks/0/cpu_s", "null");
}

static void open_call(struct thread *thread, uint32_t node, uint64_t ticks)
{
    uint32_t root = 0;
    if (thread->stack->len == 0)
        g_array_append_val(thread->stack, root);
    g_array_append_val(thread->stack, node);
    thread_node(thread, node)->open_ticks = ticks;
}

static void a_ring_is_one_stack(void **state G_GNUC_UNUSED)
{
    for (int32_t rank = 0; rank < 4000; rank++) {
        struct thread *thread = add_rank(rank, 10000);
        open_call(thread, call(thread, 0, rank == 7 ? "work" : "MPI_Recv", 0), 1000 + rank);
        struct wait wait = {.operation = WIRE_RECEIVE, .peer = rank + 1, .tag = WIRE_ANY};
        if (rank != 7)
            g_array_append_val(thread->waits, wait);
    }
    run("stacks", "{}");
    assert_int_equal(json_array_size(at("stacks")), 2);
    expect("stacks/0/ranks_text", "'ranks 0-6,8-3999'");
    expect("stacks/0/frames/0/open_min_s", "1.0");
    expect("stacks/0/frames/0/open_max_s", "4.999");
    expect("stacks/0/waiting/7/ranks", "[8]");
    expect("stacks/0/waiting/7/waits/0/peer", "9");
    expect("stacks/0/waiting/7/waits/0/tag", "'any'");
    expect("stacks/1/waiting", "[]");
}

static void depth_needs_no_stack(void **state G_GNUC_UNUSED)
{
    struct thread *thread = add_rank(0, 100001);
    for (uint32_t node = 0; node < 100000;) {
        node = call(thread, node, "down", 100000 - node);
        open_call(thread, node, 0);
    }
    run("report", "{}");
    expect("regions/down/inclusive_s", "100.0");
    expect("regions/down/exclusive_s", "100.0");
    run("report", "{'tree': true, 'top': 10001}");
    expect("paths/10000/depth", "10000");
    run("stacks", "{'depth': 3}");
    expect("stacks/0/frames/0/depth", "1");
    expect("stacks/0/frames/1/depth", "99999");
}

/* The definition of inclusive time, node by node. */
static uint64_t outermost_ticks(const struct thread *thread, const char *name)
{
    uint64_t ticks = 0;
    for (uint32_t i = 1; i < thread->nodes->len; i++) {
        int open = 0;
        for (const struct path *path = thread_node(thread, i)->path; path; path = path->parent)
            open += strcmp(path->region->name, name) == 0;
        if (open == 1 && strcmp(thread_node(thread, i)->path->region->name, name) == 0)
            ticks += node_ticks(thread_node(thread, i));
    }
    return ticks;
}

static void random_trees_add_up(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"a", "b", "c"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t inclusive_a = 0;
    for (int32_t rank = 0; rank < 50; rank++) {
        struct thread *thread = add_rank(rank, 1000000);
        uint64_t unspent[60] = {1000000};
        for (int32_t node = 1; node < (int32_t)G_N_ELEMENTS(unspent); node++) {
            int32_t parent = g_rand_int_range(random, 0, node);
            unspent[node] = unspent[parent] * (uint64_t)g_rand_int_range(random, 0, 9) / 10;
            unspent[parent] -= unspent[node];
            call(thread, (uint32_t)parent, names[g_rand_int_range(random, 0, 3)], unspent[node]);
        }
        inclusive_a += outermost_ticks(thread, "a");
    }
    run("report", "{}");
    assert_int_equal(json_real_value(at("regions/a/inclusive_s")) * 1e3 + 0.5, inclusive_a);
    run("report", "{'tree': true}");
    double exclusive_s = 0;
    for (size_t i = 0; i < json_array_size(at("paths")); i++)
        exclusive_s +=
            json_real_value(json_object_get(json_array_get(at("paths"), i), "exclusive_s"));
    assert_int_equal(exclusive_s * 1e3 + 0.5, 50 * 1000000);
}

static void phrases_of_ranks_parse_back(void **state G_GNUC_UNUSED)
{
    for (uint32_t members = 1; members < 1 << 13; members++) {
        g_autoptr(GArray) set = rank_set_create();
        for (int32_t rank = 0; rank < 13; rank++)
            if (members >> rank & 1)
                rank_set_add(set, rank);
        g_autofree char *phrase = rank_set_phrase(set);
        g_autoptr(GArray) parsed = rank_set_parse(strchr(phrase, ' '));
        assert_non_null(parsed);
        for (int32_t rank = 0; rank < 15; rank++)
            assert_int_equal(rank_set_has(parsed, rank), members >> rank & 1);
    }
}

static void a_counter_is_partial_although_it_outlasts_the_first_thread(void **state G_GNUC_UNUSED)
{
    struct process *process = add_process(0);
    add_thread(process, 1000);
    call(add_thread(process, 100000), 0, "work", 90000);
    struct counter *counter =
        process_counter(process, definitions_metric(job->definitions, "cycles"), WIRE_CHOSEN);
    counter->value = 5;
    counter->counted_ns = 50 * SECOND;
    run("counters", "{}");
    expect("counted/0/partial", "true");
    counter->counted_ns = 100 * SECOND;
    run("counters", "{}");
    expect("counted/0/partial", "false");
}

static void a_crash_is_dumped_well_before_the_recorders_forget_it(void **state G_GNUC_UNUSED)
{
    struct process *crashed = add_process(0), *survivor = add_process(1);
    const int64_t crash_ns = crashed->latest_ns;
    crashed->ending = WIRE_ABORTED;
    survivor->ending = WIRE_RUNNING;
    crashed->trace = (struct process_trace){.is_on = true, .keep_ns = 4 * SECOND, .events = 1};
    survivor->trace = crashed->trace;
    assert_false(trace_outlives_crash(job, 0, crash_ns + SECOND / 2));
    assert_true(trace_outlives_crash(job, 0, crash_ns + SECOND));
    assert_false(trace_outlives_crash(job, crash_ns + SECOND, crash_ns + 2 * SECOND));
    assert_false(trace_outlives_crash(job, 0, crash_ns + 10 * SECOND));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(recursion_counts_once),
        TEST(exclusive_time_is_never_negative),
        TEST(spread_counts_idle_ranks_as_zero),
        TEST(a_job_without_ranks_is_rank_zero),
        TEST(steps_add_up_unless_one_is_picked),
        TEST(kinds_split_rows_and_sites_merge),
        TEST(a_cut_tree_keeps_its_callers),
        TEST(a_window_has_only_its_slices),
        TEST(wrong_options_are_refused),
        TEST(an_empty_job_has_empty_answers),
        TEST(each_trouble_is_told_once),
        TEST(missing_processes_are_told),
        TEST(mpi_share_leaves_workers_out),
        TEST(a_counter_is_partial_although_it_outlasts_the_first_thread),
        TEST(a_crash_is_dumped_well_before_the_recorders_forget_it),
        TEST(a_ring_is_one_stack),
        TEST(depth_needs_no_stack),
        TEST(random_trees_add_up),
        TEST(phrases_of_ranks_parse_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
