#include "client-lib/core/parking.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "client-lib/core/bystanders.h"
#include "client-lib/core/client.h"
#include "lib/wire/procfs.h"

#define SWEEP_EVERY_NS (300 * NS_PER_MS)
#define TASKS_MAX 1022

static struct {
    uint64_t calls; /* digests, of which 0 stands for none */
    uint64_t sleeps;
    uint64_t due_ns;
    atomic_bool holds_all;
} state;

static uint64_t mix(uint64_t digest, uint64_t value)
{
    return (digest ^ value) * HASH_MULTIPLIER + 1;
}

static const struct perfd_node *open_mpi_call(const struct thread *thread)
{
    const struct perfd_node *node = ACQUIRE(thread->current);
    return node && node->region->kind == WIRE_MPI ? node : NULL;
}

static uint64_t digest_of_calls(void)
{
    uint64_t digest = 0;
    for (const struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next)) {
        const struct perfd_node *call = open_mpi_call(at);
        digest = call ? mix(mix(digest, (uintptr_t)call), PEEK(call->calls)) : digest;
    }
    return digest;
}

static bool is_in_mpi(pid_t tid)
{
    for (const struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
        if (PEEK(at->tid) == tid && open_mpi_call(at))
            return true;
    return false;
}

static bool read_task(pid_t tid, const char *file, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)tid, file);
    return usage_read_text(&client.usage, path, text, size);
}

/* pthread_join waits on a shared futex, whose value is the other thread's id. */
static bool is_parked(pid_t tid)
{
    char text[256], *at = text;
    if (!read_task(tid, "syscall", text, sizeof text) || strtol(text, &at, 10) != SYS_futex)
        return false;
    uint64_t arguments[4];
    for (size_t i = 0; i < 4; i++)
        arguments[i] = strtoull(at, &at, 16);
    const int operation = (int)arguments[1], command = operation & FUTEX_CMD_MASK;
    const pid_t value = (pid_t)arguments[2];
    return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && !arguments[3] &&
           (operation & FUTEX_PRIVATE_FLAG ||
            (value > 0 && syscall(SYS_tgkill, getpid(), value, 0) == 0));
}

/* Adds how often it has gone to sleep. */
static uint64_t add_task(uint64_t digest, pid_t tid)
{
    static const char key[] = "\nvoluntary_ctxt_switches:";
    static char text[8192];
    if (tid == PEEK(client.reporter.tid) || bystanders_is_mpis(tid) || is_in_mpi(tid))
        return digest;
    const char *sleeps =
        is_parked(tid) && read_task(tid, "status", text, sizeof text) ? strstr(text, key) : NULL;
    return sleeps ? mix(mix(digest, (uint64_t)tid), strtoull(sleeps + strlen(key), NULL, 10)) : 0;
}

/* 0 unless all are parked. */
static uint64_t sweep(void)
{
    struct procfs_listing listing = {
        .fd = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (listing.fd < 0)
        return 0;
    uint64_t digest = 1;
    long tasks = 0;
    for (pid_t tid; digest && (tid = procfs_next(&listing)) >= 0;)
        digest = ++tasks > TASKS_MAX ? 0 : add_task(digest, tid);
    close(listing.fd);
    return listing.size < 0 ? 0 : digest;
}

/* Its handler may release one. */
static bool has_alarm(void)
{
    struct itimerval timer;
    return getitimer(ITIMER_REAL, &timer) != 0 || timerisset(&timer.it_value);
}

/* Threads are read one after another, so it takes two equal sweeps to know that none has run. */
void parking_review(void)
{
    const uint64_t calls = PEEK(client.identity.is_thread_multiple) ? digest_of_calls() : 0;
    const uint64_t now_ns = clock_monotonic_ns();
    const bool stands_still = calls && calls == state.calls;
    if (stands_still && now_ns < state.due_ns)
        return;
    const uint64_t sleeps = stands_still && !has_alarm() ? sweep() : 0;
    POKE(state.holds_all, sleeps && sleeps == state.sleeps);
    state.calls = calls;
    state.sleeps = sleeps;
    state.due_ns = now_ns + SWEEP_EVERY_NS;
}

bool parking_holds_all(void)
{
    return PEEK(state.holds_all) && digest_of_calls() == state.calls;
}
