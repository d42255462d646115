/* Users' turns, in the queue and in the workers' threads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <event2/thread.h>
#include <glib.h>

#include "daemon/base/shares.h"
#include "daemon/base/workers.h"

/* Each of the users always has more to do, at `cost_us[uid]` a turn. */
static void play(struct shares *shares, int turns, const int64_t *cost_us, int64_t *used_us)
{
    for (uid_t uid; turns--;) {
        void *item = shares_pop(shares, &uid);
        shares_charge(shares, uid, cost_us[uid]);
        used_us[uid] += cost_us[uid];
        shares_push(shares, uid, item);
    }
}

static void time_is_shared_whatever_the_items_and_the_past(void **state)
{
    static const int64_t cost_us[] = {1000, 10, 70};
    int64_t alone_us[3] = {0}, used_us[3] = {0};
    struct shares *shares = shares_create(1);
    for (int i = 0; i < 500; i++)
        shares_push(shares, 0, state);
    play(shares, 10000, cost_us, alone_us);
    shares_push(shares, 1, state);
    shares_push(shares, 2, state);
    play(shares, 10000, cost_us, used_us);
    assert_in_range(used_us[0], used_us[1] - 2000, used_us[1] + 2000);
    assert_in_range(used_us[2], used_us[1] - 100, used_us[1] + 100);
    shares_destroy(shares);
}

static void a_user_at_the_limit_is_passed_over(void **state)
{
    uid_t uid;
    int first, second;
    struct shares *shares = shares_create(1);
    shares_push(shares, 7, &first);
    shares_push(shares, 7, state);
    shares_push(shares, 7, &second);
    shares_remove(shares, 7, state);
    assert_ptr_equal(shares_pop(shares, &uid), &first);
    shares_hold(shares, 7, 1);
    assert_null(shares_pop(shares, &uid));
    shares_hold(shares, 7, -1);
    assert_ptr_equal(shares_pop(shares, &uid), &second);
    assert_null(shares_pop(shares, &uid));
    shares_destroy(shares);
}

static void await_token(void *tokens)
{
    assert_non_null(g_async_queue_timeout_pop(tokens, UINT64_C(60) * G_USEC_PER_SEC));
}

static void give_tokens(void *tokens)
{
    for (int i = 0; i < 10; i++)
        g_async_queue_push(tokens, tokens);
}

static void nothing(void *task G_GNUC_UNUSED)
{
}

static void long_tasks_of_one_user_leave_a_thread_for_another(void **state G_GNUC_UNUSED)
{
    evthread_use_pthreads();
    struct event_base *base = event_base_new();
    struct workers *workers = workers_create(base, 3, 2);
    g_autoptr(GAsyncQueue) tokens = g_async_queue_new();
    for (int i = 0; i < 10; i++)
        workers_submit_for(workers, 1, await_token, nothing, tokens);
    workers_submit_for(workers, 2, give_tokens, nothing, tokens);
    while (workers_are_busy(workers))
        event_base_loop(base, EVLOOP_ONCE | EVLOOP_NO_EXIT_ON_EMPTY);
    assert_int_equal(g_async_queue_length(tokens), 0);
    workers_destroy(workers);
    event_base_free(base);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_is_shared_whatever_the_items_and_the_past),
        cmocka_unit_test(a_user_at_the_limit_is_passed_over),
        cmocka_unit_test(long_tasks_of_one_user_leave_a_thread_for_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
