#include "client-lib/core/usage.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/core/arena.h"
#include "client-lib/core/kept_files.h"
#include "client-lib/core/memory_left.h"
#include "lib/wire/procfs.h"

#define TASKS_MAX 8192
/* Room for about 32 threads: a slice reads no more, whatever the program has. */
#define DIRECTORY_BYTES_PER_SLICE 1024
#define MEMORY_LEFT_EVERY_SAMPLES 10
#define MEMORY_LEFT_EVERY_BYTES (4 << 20)

static bool book_read(struct usage *usage, ssize_t length)
{
    usage->own_read_bytes += length > 0 ? (uint64_t)length : 0;
    return length > 0;
}

bool usage_read_text(struct usage *usage, const char *path, char *text, size_t size)
{
    return book_read(usage, procfs_read(path, text, size));
}

bool usage_read_kept(struct usage *usage, const char *path, char *text, size_t size)
{
    return book_read(usage, kept_files_read(path, text, size));
}

double usage_number_after(const char *text, const char *marker)
{
    const char *at = strstr(text, marker);
    char *end = NULL;
    const double number = at ? (double)strtoull(at + strlen(marker), &end, 10) : NAN;
    return end && *end && end > at + strlen(marker) ? number : NAN;
}

/* Threads keep their order from sweep to sweep, so the search starts where this one should be. */
static uint64_t waited_before(const struct run_queue_sweep *sweep, pid_t tid)
{
    for (size_t i = 0; i < sweep->previous_count; i++) {
        const struct task_wait *task =
            &sweep->previous[(sweep->current_count + i) % sweep->previous_count];
        if (task->tid == tid)
            return task->waited_ns;
    }
    return 0;
}

static void sweep_task(struct usage *usage, pid_t tid)
{
    struct run_queue_sweep *sweep = &usage->sweep;
    char path[64], text[128];
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", (int)tid);
    /* A kernel that keeps no such statistics says "0 0 0". */
    if (sweep->current_count == TASKS_MAX || !usage_read_kept(usage, path, text, sizeof text) ||
        strcmp(text, "0 0 0\n") == 0 || !strchr(text, ' '))
        return;
    uint64_t waited_ns = (uint64_t)usage_number_after(text, " "),
             before_ns = waited_before(sweep, tid);
    sweep->total_ns += waited_ns >= before_ns ? waited_ns - before_ns : waited_ns;
    sweep->current[sweep->current_count++] = (struct task_wait){tid, waited_ns};
    sweep->is_known = true;
}

static void begin_next_sweep(struct run_queue_sweep *sweep)
{
    struct task_wait *spare = sweep->previous;
    if (sweep->current_count < sweep->previous_count) /* some are of threads that have ended */
        kept_files_close();
    sweep->previous = sweep->current;
    sweep->previous_count = sweep->current_count;
    sweep->current = spare;
    sweep->current_count = 0;
    sweep->position = 0;
}

static double run_queue_seconds(struct usage *usage, pid_t own_tid)
{
    struct run_queue_sweep *sweep = &usage->sweep;
    _Alignas(struct dirent64) char entries[DIRECTORY_BYTES_PER_SLICE + sizeof(struct dirent64)];
    const ssize_t size = sweep->current ? kept_files_list("/proc/self/task", sweep->position,
                                                          entries, DIRECTORY_BYTES_PER_SLICE)
                                        : -1;
    if (size < 0)
        return NAN;
    for (long at = 0; at < size;) {
        const struct dirent64 *entry = (const void *)(entries + at);
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (tid > 0 && tid != own_tid)
            sweep_task(usage, tid);
        sweep->position = entry->d_off;
        at += entry->d_reclen;
    }
    if (size < DIRECTORY_BYTES_PER_SLICE - 32) /* another entry would have fitted */
        begin_next_sweep(sweep);
    return sweep->is_known ? (double)sweep->total_ns / 1e9 : NAN;
}

static double cpu_seconds(const struct rusage *used)
{
    return (double)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) +
           (double)(used->ru_utime.tv_usec + used->ru_stime.tv_usec) / 1e6;
}

static bool has_grown(const struct usage *usage, const double *values, enum usage_counter counter)
{
    return values[counter] - usage->baseline[counter] != usage->latest[counter];
}

/* The file with the peak costs many times more, and without page faults there is no new one. */
static void read_memory(struct usage *usage, double *values)
{
    static char text[16 << 10]; /* all of the user's groups are listed first */
    if (usage->latest[USAGE_PEAK_RSS] > 0 && !has_grown(usage, values, USAGE_MINOR_FAULTS) &&
        !has_grown(usage, values, USAGE_MAJOR_FAULTS) &&
        usage_read_kept(usage, "/proc/thread-self/statm", text, sizeof text)) {
        values[USAGE_RSS] = usage_number_after(text, " ") * getpagesize();
        values[USAGE_PEAK_RSS] = usage->latest[USAGE_PEAK_RSS];
        if (values[USAGE_RSS] <= values[USAGE_PEAK_RSS])
            return;
    }
    usage_read_kept(usage, "/proc/thread-self/status", text, sizeof text);
    values[USAGE_RSS] = usage_number_after(text, "VmRSS:") * 1024;
    values[USAGE_PEAK_RSS] = usage_number_after(text, "VmHWM:") * 1024;
}

static void read_all(struct usage *usage, bool in_reporter_thread, double *values)
{
    struct rusage all = {0}, own = {0};
    if (in_reporter_thread)
        getrusage(RUSAGE_THREAD, &own);
    getrusage(RUSAGE_SELF, &all);
    values[USAGE_CPU] = cpu_seconds(&all) - cpu_seconds(&own);
    values[USAGE_REPORTER_CPU] = cpu_seconds(&own);
    values[USAGE_MINOR_FAULTS] = (double)(all.ru_minflt - own.ru_minflt);
    values[USAGE_MAJOR_FAULTS] = (double)(all.ru_majflt - own.ru_majflt);
    values[USAGE_VOLUNTARY_SWITCHES] = (double)(all.ru_nvcsw - own.ru_nvcsw);
    values[USAGE_INVOLUNTARY_SWITCHES] = (double)(all.ru_nivcsw - own.ru_nivcsw);
    values[USAGE_RUN_QUEUE] =
        run_queue_seconds(usage, in_reporter_thread ? (pid_t)syscall(SYS_gettid) : 0);
    usage_read_io(usage, &values[USAGE_IO_READ]);
    read_memory(usage, values);
}

void usage_begin(struct usage *usage, bool since_fork)
{
    /* A forked child finds its parent's tables, and uses them again. */
    struct task_wait *previous = usage->sweep.previous, *current = usage->sweep.current;
    if (!previous && (previous = pages_map(sizeof *previous * 2 * TASKS_MAX)))
        current = previous + TASKS_MAX;
    *usage = (struct usage){.sweep = {.previous = previous, .current = current}};
    if (!since_fork)
        read_all(usage, false, usage->baseline);
    usage->baseline[USAGE_RSS] = usage->baseline[USAGE_PEAK_RSS] = 0;
    if (isnan(usage->baseline[USAGE_RUN_QUEUE])) /* a new thread has no statistics yet */
        usage->baseline[USAGE_RUN_QUEUE] = 0;
}

/* A process of a steady size pays nothing for it. */
static void sample_memory_left(struct usage *usage, double rss)
{
    usage->memory_left = NAN;
    if (rss < usage->memory_left_rss)
        usage->memory_left_rss = rss;
    if (++usage->memory_left_age < MEMORY_LEFT_EVERY_SAMPLES ||
        !(rss > usage->memory_left_rss + MEMORY_LEFT_EVERY_BYTES))
        return;
    usage->memory_left = memory_left_read(usage);
    usage->memory_left_rss = rss;
    usage->memory_left_age = 0;
}

void usage_sample(struct usage *usage, bool in_reporter_thread)
{
    double values[USAGE_COUNT];
    read_all(usage, in_reporter_thread, values);
    sample_memory_left(usage, in_reporter_thread ? values[USAGE_RSS] : NAN);
    for (size_t i = 0; i < USAGE_COUNT; i++) {
        double value = values[i] - usage->baseline[i];
        /* The reporter's share is read an instant apart from the whole, so the rest can dip. */
        if (i >= USAGE_RSS || isnan(value) || !isgreater(usage->latest[i], value))
            usage->latest[i] = value;
    }
}
