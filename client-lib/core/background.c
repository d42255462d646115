#include "client-lib/core/background.h"

#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/core/client.h"
#include "client-lib/core/float_traps.h"
#include "lib/wire/procfs.h"

#define STACK_BYTES ((size_t)256 << 10)
#define KEEPER_PERIOD_US 10000

/* Newer than some systems' headers; the numbers are the same on all 64-bit machines. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE 2
#endif

static FAST_TLS volatile bool is_starting;

bool background_is_starting(void)
{
    return is_starting;
}

static int add_tls_size(struct dl_phdr_info *info, size_t info_size, void *total)
{
    (void)info_size;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += info->dlpi_phdr[i].p_memsz + info->dlpi_phdr[i].p_align;
    return 0;
}

static int start_with_signals_blocked(pthread_t *thread, const pthread_attr_t *attributes,
                                      void *(*run)(void *), void *data)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const uint64_t float_modes = float_traps_hold(); /* a thread inherits them */
    is_starting = true;
    int error = pthread_create(thread, attributes, run, data);
    is_starting = false;
    float_traps_restore(float_modes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int background_start(pthread_t *thread, void *(*run)(void *), void *data)
{
    /* The program's thread-local variables come out of the stack. They are measured only once:
     * in a forked child the loader's lock may be held for ever. */
    if (!client.background_stack_bytes) {
        client.background_stack_bytes = STACK_BYTES;
        dl_iterate_phdr(add_tls_size, &client.background_stack_bytes);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, client.background_stack_bytes);
    int error = start_with_signals_blocked(thread, &attributes, run, data);
    pthread_attr_destroy(&attributes);
    return error;
}

static void close_all(int listing_fd)
{
    struct procfs_listing listing = {.fd = listing_fd};
    for (int fd; (fd = procfs_next(&listing)) >= 0;)
        if (fd != listing_fd)
            close(fd);
    close(listing_fd);
}

extern void AnnotateIgnoreWritesBegin(const char *file, int line) __attribute__((weak));
extern void AnnotateIgnoreWritesEnd(const char *file, int line) __attribute__((weak));

bool background_isolate_descriptors(void)
{
    /* A race detector knows one table, and would take ours for races on the program's numbers. */
    if (AnnotateIgnoreWritesBegin)
        return false;
    if (syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        return true;
    /* Before Linux 5.9: copy the table, then close the copies, or the program's pipes would never
     * see their end. */
    if (access("/proc/thread-self/fd", R_OK) != 0 || syscall(SYS_unshare, CLONE_FILES) != 0)
        return false;
    close(STDIN_FILENO); /* so that a full table has room for the listing */
    close_all(open("/proc/thread-self/fd", O_RDONLY | O_DIRECTORY));
    return true;
}

#ifdef __SANITIZE_THREAD__
#define ATOMICS_ARE_SEEN true /* by scripts/races, which is to watch this thread too */
#else
#define ATOMICS_ARE_SEEN false
#endif

void background_hide_from_race_detector(bool is_hidden)
{
    /* They cover reads too. */
    if (!ATOMICS_ARE_SEEN && AnnotateIgnoreWritesBegin && AnnotateIgnoreWritesEnd)
        (is_hidden ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd)(__FILE__, __LINE__);
}

bool background_is_alone(int *wait_status)
{
    char first;
    struct procfs_stat stat;
    /* The link goes with the first thread, and asking for it adds nothing to the process's I/O. */
    if (readlink("/proc/self/exe", &first, 1) > 0 || !procfs_stat(0, &stat))
        return false;
    *wait_status = stat.wait_status;
    return stat.state == 'Z' && stat.threads == 2 && atomic_load(&client.keeper_pid) != getpid();
}

void background_await_release(pid_t tid)
{
    for (int i = 0; i < 1000 && syscall(SYS_tgkill, getpid(), tid, 0) == 0; i++)
        usleep(100);
}

/* The dead first thread still counts, as do this one and the reporter. */
static bool program_has_threads(const struct procfs_stat *stat)
{
    bool has_reporter = atomic_load(&client.reporter.state) == REPORTER_RUNNING;
    return stat->state != 'Z' || stat->threads > 2u + has_reporter;
}

/* The reporter cannot do this itself: exit handlers need the program's descriptors. */
static void *keep(void *unused)
{
    struct procfs_stat stat;
    threads_work_for_perfd(true);
    pthread_detach(pthread_self());
    while (procfs_stat(0, &stat) && program_has_threads(&stat))
        usleep(stat.state == 'Z' ? KEEPER_PERIOD_US : 20 * KEEPER_PERIOD_US);
    /* With the reporter gone, the last thread to return exits the process, as without perfd. */
    perfd_reporter_suspend();
    threads_work_for_perfd(false);
    return unused;
}

void keeper_start(void)
{
    pthread_t keeper;
    if (atomic_exchange(&client.keeper_pid, getpid()) == getpid())
        return;
    if (start_with_signals_blocked(&keeper, NULL, keep, NULL) != 0)
        perfd_reporter_suspend();
}
