/* The bytes that the process has read and written.
 *
 * The kernel adds to these all that a child has moved once it is waited for, and the child has
 * reported that itself. A thread's own figures never have it, but they go with the thread, and cost
 * a file each. So they are read only to set the children's part apart. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/core/usage.h"
#include "lib/wire/procfs.h"

static const char *const keys[IO_DIRECTIONS] = {[IO_READ] = "rchar: ", [IO_WRITTEN] = "wchar: "};

static bool read_process(struct usage *usage, double *bytes)
{
    char text[512];
    const double own_bytes = (double)usage->own_read_bytes;
    const bool is_read = usage_read_kept(usage, "/proc/self/io", text, sizeof text);
    for (size_t i = 0; i < IO_DIRECTIONS; i++)
        bytes[i] = usage_number_after(text, keys[i]) - (i == IO_READ ? own_bytes : 0);
    return is_read;
}

static void add_thread(struct usage *usage, pid_t tid, double *sums)
{
    char path[64], text[512];
    snprintf(path, sizeof path, "/proc/self/task/%d/io", (int)tid);
    if (tid == (pid_t)syscall(SYS_gettid))
        sums[IO_READ] -= (double)usage->own_read_bytes;
    if (usage_read_text(usage, path, text, sizeof text))
        for (size_t i = 0; i < IO_DIRECTIONS; i++)
            sums[i] += usage_number_after(text, keys[i]);
}

static void add_threads(struct usage *usage, double *sums)
{
    struct procfs_listing listing = {
        .fd = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (listing.fd < 0)
        return;
    for (pid_t tid; (tid = procfs_next(&listing)) >= 0;)
        add_thread(usage, tid, sums);
    close(listing.fd);
}

/* What the process had at the last sample, and its threads no longer have, is that of ended ones.
 */
static bool set_children_apart(struct usage *usage, double *bytes)
{
    struct io_shares *shares = &usage->io;
    double live[IO_DIRECTIONS] = {0};
    add_threads(usage, live);
    if (!read_process(usage, bytes))
        return false;
    for (size_t i = 0; i < IO_DIRECTIONS; i++) {
        if (isgreater(shares->own[i] - live[i], shares->of_ended_threads[i]))
            shares->of_ended_threads[i] = shares->own[i] - live[i];
        shares->of_children[i] = bytes[i] - live[i] - shares->of_ended_threads[i];
    }
    return true;
}

/* Every child has page faults, which the kernel adds up in the same step as its bytes. */
void usage_read_io(struct usage *usage, double bytes[IO_DIRECTIONS])
{
    struct io_shares *shares = &usage->io;
    struct rusage children = {0};
    if (!read_process(usage, bytes))
        return;
    getrusage(RUSAGE_CHILDREN, &children);
    if (children.ru_minflt != shares->children_faults && !set_children_apart(usage, bytes))
        return;
    shares->children_faults = children.ru_minflt;
    for (size_t i = 0; i < IO_DIRECTIONS; i++)
        shares->own[i] = bytes[i] -= shares->of_children[i];
}
