/* Fitting clocks to probes, and shifting hosts so that no message arrives early. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "lib/trace/shifts.h"

#define US 1000
#define MS 1000000
#define SECOND INT64_C(1000000000)
#define HOSTS 5
#define MESSAGES 4000

struct network {
    double drift, wander; /* the drift swings by `wander`, once in about ten minutes */
    int down_ns, up_ns;   /* the least delays */
    int queue_ns;         /* on the way up, for all but one probe in four */
};

static int64_t true_lead_ns(const struct network *network, int64_t at_ns)
{
    return -7 * SECOND + llround((double)at_ns * network->drift +
                                 network->wander * 100e9 * sin((double)at_ns / 100e9));
}

static GArray *probes_over(const struct network *network, int count, int64_t pause_ns)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GArray *probes = g_array_new(FALSE, FALSE, sizeof(struct clock_probe));
    for (int i = 0; i < count; i++) {
        const int64_t at_ns = 100 * SECOND + i * pause_ns, lead_ns = true_lead_ns(network, at_ns);
        const int queued_ns = i % 4 ? g_rand_int_range(random, 0, network->queue_ns + 1) : 0;
        const struct clock_probe probe = {
            at_ns, lead_ns - network->down_ns - g_rand_int_range(random, 0, 4 * US),
            lead_ns + network->up_ns + g_rand_int_range(random, 0, 4 * US) + queued_ns};
        g_array_append_val(probes, probe);
    }
    return probes;
}

static int64_t worst_error_ns(const struct network *network, int count, int64_t pause_ns)
{
    g_autoptr(GArray) probes = probes_over(network, count, pause_ns);
    struct time_map *map = time_map_of_probes(probes);
    int64_t worst_ns = 0;
    for (int64_t at = 100 * SECOND; at < 100 * SECOND + count * pause_ns; at += pause_ns / 3)
        worst_ns = MAX(worst_ns, ABS(time_map_apply(map, at) - at - true_lead_ns(network, at)));
    time_map_destroy(map);
    return worst_ns;
}

static void test_a_queue_in_one_direction_does_not_move_the_fit(void **state G_GNUC_UNUSED)
{
    const struct network network = {100e-6, 0, 30 * US, 30 * US, 50 * MS};
    assert_in_range(worst_error_ns(&network, 200, SECOND), 0, 10 * US);
}

static void test_a_drift_that_changes_is_followed_for_a_day(void **state G_GNUC_UNUSED)
{
    const struct network network = {-100e-6, 1e-6, 30 * US, 30 * US, 0};
    assert_in_range(worst_error_ns(&network, 21600, 4 * SECOND), 0, 15 * US);
}

static void test_the_stated_errors_hold_on_a_lopsided_path(void **state G_GNUC_UNUSED)
{
    const struct network network = {100e-6, 0, 5 * US, 400 * US, MS};
    for (int count = 1; count <= 16; count++) {
        g_autoptr(GArray) probes = probes_over(&network, count, SECOND);
        const int64_t at_ns = (100 + count) * SECOND;
        const struct clock_fit fit = clock_fit((void *)probes->data, probes->len, at_ns);
        assert_in_range(ABS(fit.lead_ns - true_lead_ns(&network, at_ns)), 0, fit.error_ns);
        assert_true(fabs(fit.slope - network.drift) <= fit.slope_error);
        assert_true(count < 9 || fit.error_ns < 500 * US);
        const int64_t far_ns = at_ns + 1000 * SECOND;
        assert_in_range(clock_fit_to_child(&fit, clock_fit_to_parent(&fit, far_ns)), far_ns - 1,
                        far_ns + 1);
    }
}

static void test_probes_after_a_restart_of_the_child_are_left_out(void **state G_GNUC_UNUSED)
{
    const struct network network = {100e-6, 0, 30 * US, 30 * US, 0};
    g_autoptr(GArray) probes = probes_over(&network, 10, SECOND);
    const struct clock_probe rebooted = {SECOND, 200 * SECOND, 200 * SECOND + 60 * US};
    g_array_append_val(probes, rebooted);
    struct time_map *map = time_map_of_probes(probes);
    const int64_t at_ns = 107 * SECOND, to_ns = at_ns + true_lead_ns(&network, at_ns);
    assert_in_range(time_map_apply(map, at_ns), to_ns - 10 * US, to_ns + 10 * US);
    time_map_destroy(map);
}

struct message {
    uint32_t sender, receiver;
    int64_t sent_ns, received_ns;
};

static int compare_later_ends(const void *left, const void *right)
{
    const struct message *a = left, *b = right;
    const int64_t lead = MAX(a->sent_ns, a->received_ns) - MAX(b->sent_ns, b->received_ns);
    return (lead > 0) - (lead < 0);
}

/* Returns how many arrive early afterwards, and checks that the warning covers them. */
static unsigned early_after_shifting(struct message *messages, size_t count, int64_t most_ns)
{
    struct time_map *maps[HOSTS];
    for (int host = 0; host < HOSTS; host++)
        maps[host] = time_map_create();
    struct shifts *shifts = shifts_create(maps, HOSTS);
    qsort(messages, count, sizeof *messages, compare_later_ends);
    for (const struct message *m = messages; m < messages + count; m++)
        shifts_add(shifts, m->sender, m->sent_ns, m->receiver, m->received_ns);
    const uint64_t told = shifts_finish(shifts);
    unsigned early = 0;
    for (const struct message *m = messages; m < messages + count; m++) {
        const int64_t sent_ns = time_map_apply(maps[m->sender], m->sent_ns);
        early += time_map_apply(maps[m->receiver], m->received_ns) < sent_ns;
        assert_in_range(ABS(sent_ns - m->sent_ns), 0, most_ns);
    }
    assert_true(told >= early && !told == !early);
    for (int host = 0; host < HOSTS; host++)
        time_map_destroy(maps[host]);
    return early;
}

static void test_no_message_arrives_early_whatever_the_fits_errors(void **state G_GNUC_UNUSED)
{
    static struct message messages[MESSAGES];
    for (guint32 seed = 0; seed < 50; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        double errors[HOSTS], drifts[HOSTS], now = 5 * MS;
        for (int host = 0; host < HOSTS; host++) {
            errors[host] = g_rand_double_range(random, -500 * US, 500 * US);
            drifts[host] = g_rand_double_range(random, -20e-6, 20e-6);
        }
        unsigned early = 0;
        for (struct message *m = messages; m < messages + MESSAGES; m++) {
            now += g_rand_double(random) * (g_rand_int_range(random, 0, 100) ? MS : 200 * MS);
            m->sender = (uint32_t)g_rand_int_range(random, 0, HOSTS);
            m->receiver = (m->sender + (uint32_t)g_rand_int_range(random, 1, HOSTS)) % HOSTS;
            const double then =
                now + (g_rand_boolean(random) ? 2 * US : g_rand_double(random) * MS);
            m->sent_ns = llround(now * (1 + drifts[m->sender]) + errors[m->sender]);
            m->received_ns = llround(then * (1 + drifts[m->receiver]) + errors[m->receiver]);
            early += m->received_ns < m->sent_ns;
        }
        assert_true(early > MESSAGES / 10);
        assert_int_equal(early_after_shifting(messages, MESSAGES, 1500 * US), 0);
    }
}

static void test_messages_in_order_move_nothing(void **state G_GNUC_UNUSED)
{
    struct message messages[] = {{0, 1, 0, 5 * US}, {1, 0, 6 * US, 9 * US}};
    assert_int_equal(early_after_shifting(messages, 2, 0), 0);
}

static void test_messages_that_contradict_each_other_are_counted(void **state G_GNUC_UNUSED)
{
    struct message messages[] = {{0, 1, 20 * US, 10 * US}, {1, 0, 30 * US, 15 * US}};
    assert_int_equal(early_after_shifting(messages, 2, 0), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_queue_in_one_direction_does_not_move_the_fit),
        cmocka_unit_test(test_a_drift_that_changes_is_followed_for_a_day),
        cmocka_unit_test(test_the_stated_errors_hold_on_a_lopsided_path),
        cmocka_unit_test(test_probes_after_a_restart_of_the_child_are_left_out),
        cmocka_unit_test(test_no_message_arrives_early_whatever_the_fits_errors),
        cmocka_unit_test(test_messages_in_order_move_nothing),
        cmocka_unit_test(test_messages_that_contradict_each_other_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
