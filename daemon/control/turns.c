#include "daemon/control/turns.h"

#include "daemon/base/shares.h"
#include "daemon/base/state.h"

#define ROUND_US 5000

struct turns {
    struct shares *queue;
    struct event *timer;
    void (*step)(void *item);
};

static void plan_round(struct turns *turns)
{
    if (!evtimer_pending(turns->timer, NULL))
        timer_start(turns->timer, 0);
}

static void run_round(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct turns *turns = data;
    int64_t now_us = g_get_monotonic_time();
    for (const int64_t end_us = now_us + ROUND_US; now_us < end_us;) {
        uid_t uid;
        void *item = shares_pop(turns->queue, &uid);
        if (!item)
            return;
        const int64_t start_us = now_us;
        turns->step(item);
        now_us = g_get_monotonic_time();
        shares_charge(turns->queue, uid, now_us - start_us);
    }
    plan_round(turns);
}

struct turns *turns_create(struct event_base *base, unsigned holds_max, void (*step)(void *item))
{
    struct turns *turns = g_new(struct turns, 1);
    *turns = (struct turns){shares_create(holds_max), evtimer_new(base, run_round, turns), step};
    return turns;
}

void turns_destroy(struct turns *turns)
{
    event_free(turns->timer);
    shares_destroy(turns->queue);
    g_free(turns);
}

void turns_push(struct turns *turns, uid_t uid, void *item)
{
    shares_push(turns->queue, uid, item);
    plan_round(turns);
}

void turns_remove(struct turns *turns, uid_t uid, void *item)
{
    shares_remove(turns->queue, uid, item);
}

void turns_hold(struct turns *turns, uid_t uid, int change)
{
    shares_hold(turns->queue, uid, change);
    if (change < 0)
        plan_round(turns);
}
