/* A meter's descriptors of perf_event.
 *
 * The reporter opens them in its own table, where the program cannot notice them. A thread that
 * reads at its own steps needs them in the program's, and the reporter then reads copies of those.
 */
#include <fcntl.h>
#include <math.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/core/counters_meter.h"
#include "lib/wire/kernel_events.h"

/* Above the numbers that most programs reach, so that theirs stay as they would be. */
#define FIRST_OWN_FD 512

/* Of the limit on open files: the part that the threads may take from the program, and what the
 * reporter keeps for its other work. */
#define OWN_FD_DIVISOR 4
#define SPARE_FDS 32

/* Newer than some systems' headers; the numbers are the same on all 64-bit machines. */
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_open 434
#define SYS_pidfd_getfd 438
#endif

/* Plain system calls throughout: the C library's may be wrapped, and may cancel the thread. */
static uint64_t id_of(int fd)
{
    uint64_t id = 0;
    return fd >= 0 && syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

/* The program may have closed it, and opened something else under its number. */
static bool is_intact(const struct tap *tap, enum holder holder)
{
    return tap->id && id_of(tap->fds[holder]) == tap->id;
}

/* `fd`, or -1 once it is closed for being more than that holder may have. */
static int within_allowance(int fd, enum holder holder)
{
    struct rlimit limit;
    if (fd < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        (holder == HELD_BY_THREAD ? (rlim_t)fd < FIRST_OWN_FD + limit.rlim_cur / OWN_FD_DIVISOR
                                  : (rlim_t)fd + SPARE_FDS < limit.rlim_cur))
        return fd;
    syscall(SYS_close, fd);
    return -1;
}

static int moved_up(int fd)
{
    const long moved = syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, FIRST_OWN_FD);
    syscall(SYS_close, fd);
    return (int)moved;
}

static bool open_held(struct meter *meter, enum holder holder)
{
    bool has_all = true;
    for (size_t i = 0; i < meter->plan->event_count; i++) {
        int fd = kernel_event_open(meter->plan->events[i], PEEK(meter->tid));
        if (fd >= 0 && holder == HELD_BY_THREAD)
            fd = moved_up(fd);
        fd = within_allowance(fd, holder);
        meter->taps[i] = (struct tap){{-1, -1, -1}, id_of(fd)};
        meter->taps[i].fds[holder] = fd;
        has_all &= fd >= 0;
    }
    meter->tap_owner = holder == HELD_BY_THREAD ? TAPS_OF_THREAD : TAPS_OF_REPORTER;
    return has_all;
}

static void open_as_reporter(struct meter *meter)
{
    if (open_held(meter, HELD_BY_REPORTER) || !meter_thread_lives(meter))
        return;
    for (size_t i = 0; i < meter->plan->count; i++) {
        const struct planned *counter = &meter->plan->counters[i];
        if (meter->plan->recipes[i].bank != BANK_KERNEL)
            continue;
        for (unsigned term = 0; term < counter->term_count; term++)
            if (!meter->taps[counter->inputs[term] - FIRST_KERNEL_INPUT].id)
                atomic_fetch_or(&plan_tally(meter->plan, i)->doubts, DOUBT_LEFT_OUT);
    }
}

void taps_open(struct meter *meter)
{
    if (plan_uses(meter->plan, BANK_KERNEL))
        meter_ask(meter, open_as_reporter);
}

void taps_close_held(struct meter *meter, enum holder holder)
{
    for (struct tap *tap = meter->taps; tap < meter->taps + KERNEL_EVENTS_MAX; tap++) {
        if (is_intact(tap, holder)) {
            /* The thread's descriptors are out of the reporter's reach, but their registers are
             * not. */
            if (holder == HELD_BY_REPORTER && reporter_is_caller())
                syscall(SYS_ioctl, tap->fds[holder], PERF_EVENT_IOC_DISABLE, 0);
            syscall(SYS_close, tap->fds[holder]);
        }
        tap->fds[holder] = -1;
    }
}

static void close_as_reporter(struct meter *meter)
{
    taps_close_held(meter, HELD_BY_REPORTER);
}

/* What the reporter cannot close is kept in mind, for the thread to close later. */
static void set_aside(struct meter *meter)
{
    for (size_t i = 0; i < KERNEL_EVENTS_MAX; i++)
        if (meter->taps[i].id && meter->taps[i].fds[HELD_BY_THREAD] >= 0)
            meter->stale_taps[i] = meter->taps[i];
}

void taps_close_stale(struct meter *meter)
{
    for (struct tap *tap = meter->stale_taps; tap < meter->stale_taps + KERNEL_EVENTS_MAX; tap++) {
        if (is_intact(tap, HELD_BY_THREAD))
            syscall(SYS_close, tap->fds[HELD_BY_THREAD]);
        tap->id = 0;
    }
}

void taps_close(struct meter *meter)
{
    if (meter->tap_owner == TAPS_OF_REPORTER || meter->tap_owner == TAPS_SHARED)
        meter_ask(meter, close_as_reporter);
    set_aside(meter);
    if (PEEK(meter->holder) == HELD_BY_THREAD)
        taps_close_stale(meter);
    for (size_t i = 0; i < KERNEL_EVENTS_MAX; i++)
        meter->taps[i].id = 0;
    meter->tap_owner = TAPS_CLOSED;
}

void taps_take_over(struct meter *meter)
{
    taps_close(meter);
    if (open_held(meter, HELD_BY_THREAD))
        return;
    taps_close(meter);
    meter->lacks_descriptors = true;
    taps_open(meter);
}

void taps_mend(struct meter *meter)
{
    const bool is_lost = meter->taps[0].id && meter->taps[0].fds[HELD_BY_REPORTER] >= 0 &&
                         isnan(meter->now[FIRST_KERNEL_INPUT].count);
    if (!plan_uses(meter->plan, BANK_KERNEL) || (meter->tap_owner != TAPS_CLOSED && !is_lost))
        return;
    if (meter->tap_owner == TAPS_SHARED) {
        taps_close_held(meter, HELD_BY_REPORTER);
        meter->tap_owner = TAPS_OF_THREAD;
        return;
    }
    taps_close(meter);
    taps_open(meter);
    meter_rebase(meter, 1u << BANK_KERNEL);
}

/* Needs Linux 5.6. Without copies, the thread's counts come in at its next step. */
static void copy_for_reporter(struct meter *meter)
{
    const long process = syscall(SYS_pidfd_open, client.identity.pid, 0);
    meter->tap_owner = TAPS_SHARED;
    if (process < 0)
        return;
    for (struct tap *tap = meter->taps; tap < meter->taps + meter->plan->event_count; tap++) {
        const long copy = syscall(SYS_pidfd_getfd, process, tap->fds[HELD_BY_THREAD], 0);
        const int fd = within_allowance((int)copy, HELD_BY_REPORTER);
        if (id_of(fd) == tap->id)
            tap->fds[HELD_BY_REPORTER] = fd;
        else if (fd >= 0)
            syscall(SYS_close, fd);
    }
    syscall(SYS_close, process);
}

static bool read_tap(struct meter *meter, size_t index, enum holder holder)
{
    struct kernel_reading reading;
    const struct tap *tap = &meter->taps[index];
    if (!is_intact(tap, holder) ||
        syscall(SYS_read, tap->fds[holder], &reading, sizeof reading) != sizeof reading)
        return false;
    meter->read_bytes += sizeof reading;
    meter->now[FIRST_KERNEL_INPUT + index] = (struct input){.count = (double)reading.count,
                                                            .enabled_ns = reading.enabled_ns,
                                                            .running_ns = reading.running_ns};
    return true;
}

void taps_read_as_reporter(struct meter *meter)
{
    taps_read(meter, HELD_BY_REPORTER);
}

void taps_read(struct meter *meter, enum holder holder)
{
    if (holder == HELD_BY_REPORTER && meter->tap_owner == TAPS_OF_THREAD)
        copy_for_reporter(meter);
    bool has_all = true;
    for (size_t i = 0; i < meter->plan->event_count; i++)
        has_all &= read_tap(meter, i, holder);
    if (has_all || holder == HELD_BY_REPORTER)
        return;
    /* The copies still count, until the step that is under way has opened new ones. */
    meter_ask(meter, taps_read_as_reporter);
    if (isnan(meter->now[FIRST_KERNEL_INPUT].count))
        perfd_warn(
            "closed-counter",
            "the program closed the descriptors of its counters, so some counts are missing");
    meter->tap_owner = TAPS_OF_REPORTER;
}
