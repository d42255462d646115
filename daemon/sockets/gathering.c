#include "daemon/sockets/gathering.h"

#include <glib.h>
#include <stdatomic.h>

#define QUIET_US 20000
#define LASTS_US 2000000
#define HURRIED_US 300000
#define ROUND_US 10000 /* from its first report to its last */
#define LEFT_MAX_NS 100000000

static _Atomic int64_t until_us;
static _Thread_local int64_t read_us;
static _Thread_local bool has_joined;

static struct {
    GMutex lock; /* for the rest */
    GCond hurried;
    int64_t slice_us; /* 0 if no round may be left */
    int64_t hurried_until_us;
    unsigned sleepers;
} rounds;

int64_t gathering_renew(int64_t slice_ns)
{
    g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&rounds.lock);
    until_us = g_get_monotonic_time() + LASTS_US;
    rounds.slice_us = slice_ns <= LEFT_MAX_NS ? slice_ns / 1000 : 0;
    return 1000 * rounds.slice_us;
}

bool gathering_hurry(void)
{
    g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&rounds.lock);
    rounds.hurried_until_us = g_get_monotonic_time() + HURRIED_US;
    if (rounds.sleepers)
        g_cond_broadcast(&rounds.hurried);
    return rounds.sleepers > 0;
}

bool gathering_is_due(void)
{
    const int64_t before_us = read_us;
    read_us = g_get_monotonic_time();
    return read_us - before_us > QUIET_US && read_us < until_us;
}

void gathering_join(void)
{
    has_joined = true;
}

/* Ranks report when the monotonic clock reaches a multiple of their slice. False if it is not the
 * time to leave a round. */
static bool await_next_round(void)
{
    g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&rounds.lock);
    const int64_t slice_us = rounds.slice_us;
    if (!slice_us || read_us / slice_us % 2 || read_us < rounds.hurried_until_us)
        return false;
    const int64_t end_us = (read_us / slice_us + 1) * slice_us + MIN(ROUND_US, slice_us / 4);
    rounds.sleepers++;
    while (read_us >= rounds.hurried_until_us &&
           g_cond_wait_until(&rounds.hurried, &rounds.lock, end_us))
        continue;
    rounds.sleepers--;
    read_us = g_get_monotonic_time();
    return true;
}

void gathering_pause(void)
{
    if (has_joined && gathering_is_due() && !await_next_round())
        g_usleep(GATHERING_MS * 1000UL);
}
