/* The reporter's estimates for thinned paths, on seeded trees whose calls take made-up times. A
 * window is the difference of two reports, so what holds between neighbours holds for `--last`. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <sys/mman.h>

#include "client-lib/core/estimates.h"

enum {
    NODES = 8,
    REPORTS = 40,
    SEEDS = 300
};

static struct perfd_node nodes[NODES];
static struct reading readings[NODES];
static uint64_t reported[NODES];
static struct node_block block = {.nodes = nodes, .count = NODES};
static struct thread thread = {.first_block = &block, .last_block = &block};

struct reading reading_of(const struct perfd_node *node)
{
    return readings[node->index];
}

void *pages_grow(void *old, size_t old_size, size_t size)
{
    return old ? mremap(old, old_size, size, MREMAP_MAYMOVE)
               : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void plant(const uint32_t *parents, unsigned thinned_bits)
{
    for (uint32_t i = 0; i < NODES; i++) {
        nodes[i].index = i;
        nodes[i].parent = i ? &nodes[parents[i]] : NULL;
        POKE(nodes[i].state, thinned_bits >> i & 1 ? NODE_UNTIMED : 0);
        readings[i] = (struct reading){0};
        reported[i] = 0;
    }
    assert_true(estimates_begin(&thread) && estimates_update(&thread, NODES));
}

/* Checks the window since the last report. */
static void report(void)
{
    int64_t room[NODES];
    assert_true(estimates_update(&thread, NODES));
    for (uint32_t i = 0; i < NODES; i++) {
        const uint64_t total = estimates_reading(&thread, &nodes[i]).closed_ticks;
        assert_true(total >= readings[i].closed_ticks && total >= reported[i]);
        room[i] = (int64_t)(total - reported[i]);
        if (i && (room[nodes[i].parent->index] -= room[i]) < 0)
            fail_msg("the children of node %u take longer than it", nodes[i].parent->index);
        reported[i] = total;
    }
}

static void a_long_child_leaves_its_thinned_parent_the_time_that_it_had(void **state)
{
    (void)state;
    plant((uint32_t[NODES]){[2] = 1}, 1 << 1);
    readings[0] = (struct reading){.calls = 1, .closed_ticks = 1000};
    readings[1] = (struct reading){.calls = 100, .guessed_ticks = 900};
    report();
    readings[0].closed_ticks += 510;
    readings[1] = (struct reading){.calls = 101, .guessed_ticks = 909};
    readings[2] = (struct reading){.calls = 1, .closed_ticks = 500};
    report();
    assert_in_range(reported[1], 900 + 500, 1510);
}

/* Returns how long the call really took. A guess is from a tenth to three times that. */
// NOLINTNEXTLINE(misc-no-recursion)
static uint64_t call(GRand *random, uint32_t index)
{
    uint64_t ticks = g_rand_int_range(random, 1, g_rand_int_range(random, 0, 30) ? 100 : 10000);
    for (uint32_t i = index + 1; i < NODES; i++)
        if (nodes[i].parent == &nodes[index] && g_rand_int_range(random, 0, 3))
            ticks += call(random, i);
    readings[index].calls++;
    if (PEEK(nodes[index].state) & NODE_UNTIMED && g_rand_int_range(random, 0, 4))
        readings[index].guessed_ticks += ticks * g_rand_int_range(random, 1, 30) / 10;
    else
        readings[index].closed_ticks += ticks;
    return ticks;
}

static void children_fit_into_their_parent_between_any_two_reports(void **state)
{
    (void)state;
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        uint32_t parents[NODES] = {0};
        for (int i = 1; i < NODES; i++)
            parents[i] = g_rand_int_range(random, 0, i);
        plant(parents, g_rand_int(random) & ~1u);
        for (int i = 0; i < REPORTS; i++) {
            for (int calls = g_rand_int_range(random, 0, 10); calls--;)
                call(random, 0);
            report();
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_child_leaves_its_thinned_parent_the_time_that_it_had),
        cmocka_unit_test(children_fit_into_their_parent_between_any_two_reports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
