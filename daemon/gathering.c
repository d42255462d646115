#include "daemon/gathering.h"

#include <glib.h>
#include <stdatomic.h>

#define QUIET_US 20000
#define LASTS_US 2000000

static _Atomic int64_t until_us;
static _Thread_local int64_t read_us;
static _Thread_local bool has_joined;

void gathering_renew(void)
{
    until_us = g_get_monotonic_time() + LASTS_US;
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

void gathering_pause(void)
{
    if (has_joined && gathering_is_due())
        g_usleep(GATHERING_MS * 1000UL);
}
