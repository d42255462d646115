/* Snapshots, history and the state of a job. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/model/history.h"

#define SLICE_NS INT64_C(100000000)

static struct job *job_with_nodes(uint32_t count)
{
    struct job *job = job_create();
    struct process *process = process_create(1);
    struct thread *thread = process_add_thread(process);
    for (uint32_t i = 0; i < count; i++)
        thread_add_node(thread, i ? 0 : NO_INDEX, job->lists.paths->pdata[0]);
    job_add_process(job, process);
    return job;
}

static struct node *node_of(const struct job *job, uint32_t index)
{
    const struct process *process = job->processes->pdata[0];
    return thread_node(process->threads->pdata[0], index);
}

static void a_snapshot_does_not_see_later_edits(void **state)
{
    (void)state;
    struct job *job = job_with_nodes(1), *snapshot = job_snapshot(job);
    job_edit_process(job, 0);
    node_of(job, 0)->calls = 5;
    definitions_region(job->definitions, WIRE_REGION, "later");
    assert_int_equal(job->lists.regions->len, 2);
    job_destroy(job);
    assert_int_equal(node_of(snapshot, 0)->calls, 0);
    assert_int_equal(snapshot->lists.regions->len, 1);
    assert_string_equal(node_of(snapshot, 0)->path->region->name, WIRE_ROOT_NAME);
    job_destroy(snapshot);
}

/* Slice number n has n calls on every node, so the calls of a window tell where it begins. */
static void check_history(uint32_t nodes, int64_t slices, double tolerance)
{
    struct job *job = job_with_nodes(nodes);
    g_autoptr(GArray) changes = changes_create();
    for (int64_t n = 1; n <= slices; n++) {
        struct process *process = job_edit_process(job, 0);
        g_array_set_size(changes, 0);
        for (uint32_t index = 0; index < nodes; index++) {
            const struct change change = {CHANGE_NODE, 0, index, .count = n, .total = SLICE_NS};
            g_array_append_val(changes, change);
        }
        process->latest_ns = n * SLICE_NS;
        history_append(job, process, changes);
        assert_in_range(process->slices->len, 1, 2048 + 16);
    }
    const struct process *process = job->processes->pdata[0];
    size_t bytes = 0;
    for (guint i = 0; i < process->slices->len; i++)
        bytes += g_bytes_get_size(g_array_index(process->slices, struct slice, i).changes);
    assert_in_range(bytes, 1, 600 << 10);

    for (int64_t asked = 1; asked <= slices; asked = asked * 3 / 2 + 1) {
        int64_t covered_ns;
        struct job *window = history_window(job, asked * SLICE_NS, &covered_ns);
        int64_t covered = covered_ns / SLICE_NS, before = slices - covered;
        assert_true((double)llabs(covered - asked) <= tolerance * (double)asked);
        assert_int_equal(node_of(window, nodes - 1)->calls,
                         (slices * (slices + 1) - before * (before + 1)) / 2);
        assert_int_equal(node_of(window, nodes - 1)->closed_ticks, covered_ns);
        job_destroy(window);
    }
    job_destroy(job);
}

static void a_day_of_small_slices_stays_bounded_and_exact(void **state)
{
    (void)state;
    check_history(1, 864000, 0.01);
}

static void large_slices_are_bounded_in_bytes(void **state)
{
    (void)state;
    check_history(200, 6000, 0.06);
}

static int64_t any_size(GRand *random)
{
    const uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return g_rand_int_range(random, 0, 8) ? (int64_t)(bits >> g_rand_int_range(random, 0, 64)) : 0;
}

/* Long runs of nodes, with gaps, other threads and amounts between them. */
static GArray *random_changes(GRand *random)
{
    GArray *changes = changes_create();
    const int rarity = 1 << g_rand_int_range(random, 0, 12);
    struct change change = {CHANGE_NODE, .index = 0};
    for (int count = g_rand_int_range(random, 0, 1500); count > 0; count--) {
        change.index += g_rand_int_range(random, 0, rarity) ? 1 : g_rand_int_range(random, 1, 4);
        change.thread += !g_rand_int_range(random, 0, 4 * rarity);
        change.amount = g_rand_int_range(random, 0, rarity) ? 0 : g_rand_int(random) / 4.0;
        change.count = any_size(random) >> rarity % 61;
        change.total = any_size(random);
        g_array_append_val(changes, change);
    }
    return changes;
}

static void assert_holds(GBytes *packed, const GArray *expected)
{
    g_autoptr(GArray) changes = changes_create();
    changes_unpack(packed, changes);
    assert_int_equal(changes->len, expected->len);
    if (changes->len)
        assert_memory_equal(changes->data, expected->data, changes->len * sizeof(struct change));
}

static void packed_changes_merge_as_unpacked_ones_combine(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GArray) one = random_changes(random), other = random_changes(random);
        g_autoptr(GBytes) packed = changes_pack(one), more = changes_pack(other);
        g_autoptr(GBytes) merged = changes_merge(packed, more);
        assert_holds(packed, one);

        g_autoptr(GBytes) cut =
            g_bytes_new(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed) * round / 300);
        g_autoptr(GArray) start = changes_create();
        changes_unpack(cut, start);
        assert_in_range(start->len, 0, one->len);
        if (start->len)
            assert_memory_equal(start->data, one->data, start->len * sizeof(struct change));

        changes_combine(g_array_append_vals(one, other->data, other->len));
        assert_holds(merged, one);
    }
}

/* The first `alike` nodes, and then others, which rise, fall or come in no order. */
static GArray *alike_changes(GRand *random, uint32_t alike)
{
    GArray *changes = changes_create();
    const uint32_t count = alike + g_rand_int_range(random, 0, 40), order = g_rand_int(random) % 3;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = i < alike || order == 0 ? i
                               : order == 1            ? 99 - i
                                                       : g_rand_int(random) % 100;
        g_array_append_val(changes, ((struct change){CHANGE_NODE, .index = index,
                                                     .count = g_rand_int_range(random, 1, 999)}));
    }
    return changes;
}

static void added_changes_have_the_sum_of_each_key_in_order(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t round = 0; round < 500; round++) {
        int64_t counts[100] = {0};
        g_autoptr(GArray) sum = changes_create();
        for (int report = 0; report < 5; report++) {
            g_autoptr(GArray) more = alike_changes(random, round % 2 * round % 20);
            for (guint i = 0; i < more->len; i++)
                counts[g_array_index(more, struct change, i).index] +=
                    g_array_index(more, struct change, i).count;
            changes_combine(more);
            changes_add(sum, more);
        }
        g_autoptr(GArray) expected = changes_create();
        for (uint32_t i = 0; i < G_N_ELEMENTS(counts); i++)
            if (counts[i])
                g_array_append_val(expected,
                                   ((struct change){CHANGE_NODE, .index = i, .count = counts[i]}));
        assert_int_equal(sum->len, expected->len);
        assert_memory_equal(sum->data, expected->data, sum->len * sizeof(struct change));
    }
}

static void the_processes_of_a_job_share_a_bound(void **state)
{
    (void)state;
    enum {
        PROCESSES = 100,
        NODES = 200,
        SLICES = 250,
        BRIEF = 10000
    };
    struct job *job = job_create();
    g_autoptr(GArray) changes = changes_create();
    for (uint32_t i = 0; i < NODES; i++)
        g_array_append_val(changes, ((struct change){CHANGE_NODE, 0, i, .total = SLICE_NS}));
    for (uint64_t id = 1; id <= PROCESSES + BRIEF; id++)
        job_add_process(job, process_create(id));
    size_t bytes = 0;
    for (uint32_t n = 0; n < SLICES * PROCESSES; n++) {
        struct process *process = job_edit_process(job, n % PROCESSES);
        process->latest_ns += SLICE_NS;
        history_append(job, process, changes);
    }
    for (uint32_t i = 0; i < PROCESSES; i++) {
        const GArray *slices = ((struct process *)job->processes->pdata[i])->slices;
        for (guint s = 0; s < slices->len; s++)
            bytes += g_bytes_get_size(g_array_index(slices, struct slice, s).changes);
    }
    assert_in_range(bytes, 10 << 20, 16 << 20);
    job_destroy(job);
}

struct end {
    enum wire_ending ending;
    int status;
    int at_ms;
    bool is_runner;
    bool is_forked;
    bool is_rank;
};

static enum job_state state_after(struct end first, struct end second)
{
    const struct end ends[] = {first, second};
    struct job *job = job_create();
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        struct process *process = process_create(i + 1);
        process->ending = ends[i].ending;
        process->status = ends[i].status;
        process->latest_ns = ends[i].at_ms * INT64_C(1000000);
        process->slice_ns = SLICE_NS;
        process->is_runner = ends[i].is_runner;
        process->uses_mpi = ends[i].is_rank;
        process->parent_id = ends[i].is_forked;
        job_add_process(job, process);
    }
    job_settle(job);
    enum job_state state = job->state;
    job_destroy(job);
    return state;
}

static void the_first_to_end_badly_decides_the_state(void **state)
{
    (void)state;
    const struct end running = {.ending = WIRE_RUNNING}, clean = {.ending = WIRE_EXITED};
    const struct end crash = {WIRE_SIGNALLED, SIGSEGV, .at_ms = 1000, .is_rank = true};
    const struct end killed_early = {WIRE_SIGNALLED, SIGTERM, .at_ms = 500, .is_rank = true};
    const struct end killed_late = {WIRE_SIGNALLED, SIGTERM, .at_ms = 2000, .is_rank = true};
    const struct end vanished = {WIRE_VANISHED, .at_ms = 950, .is_rank = true};
    const struct end worker = {WIRE_SIGNALLED, SIGTERM, .is_forked = true};
    const struct end good_runner = {WIRE_EXITED, .is_runner = true};
    const struct end bad_runner = {WIRE_EXITED, 1, .is_runner = true};
    const struct end lost_runner = {WIRE_VANISHED, .at_ms = 100, .is_runner = true};
    const struct end clean_late = {WIRE_EXITED, .at_ms = 2000};
    assert_int_equal(state_after(crash, running), JOB_RUNNING);
    assert_int_equal(state_after(killed_late, crash), JOB_FAILED);
    assert_int_equal(state_after(crash, killed_early), JOB_KILLED);
    assert_int_equal(state_after(vanished, crash), JOB_FAILED);
    assert_int_equal(state_after(clean, worker), JOB_FINISHED);
    assert_int_equal(state_after(good_runner, crash), JOB_FINISHED);
    assert_int_equal(state_after(bad_runner, clean), JOB_FAILED);
    assert_int_equal(state_after(bad_runner, vanished), JOB_KILLED);
    assert_int_equal(state_after(lost_runner, clean), JOB_KILLED);
    assert_int_equal(state_after(lost_runner, clean_late), JOB_FINISHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_does_not_see_later_edits),
        cmocka_unit_test(a_day_of_small_slices_stays_bounded_and_exact),
        cmocka_unit_test(large_slices_are_bounded_in_bytes),
        cmocka_unit_test(packed_changes_merge_as_unpacked_ones_combine),
        cmocka_unit_test(added_changes_have_the_sum_of_each_key_in_order),
        cmocka_unit_test(the_processes_of_a_job_share_a_bound),
        cmocka_unit_test(the_first_to_end_badly_decides_the_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
