/* What the process has used of the machine, less what the reporter thread has. */
#ifndef PERFD_CORE_USAGE_H
#define PERFD_CORE_USAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum usage_counter {
    USAGE_CPU,
    USAGE_RUN_QUEUE,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_VOLUNTARY_SWITCHES,
    USAGE_INVOLUNTARY_SWITCHES,
    USAGE_IO_READ,
    USAGE_IO_WRITTEN,
    USAGE_REPORTER_CPU,
    USAGE_RSS, /* from here on they are not cumulative */
    USAGE_PEAK_RSS,
    USAGE_COUNT
};

struct task_wait {
    pid_t tid;
    uint64_t waited_ns;
};

/* The kernel gives run-queue time only by thread, so it is summed in sweeps over the threads. */
struct run_queue_sweep {
    struct task_wait *previous;
    struct task_wait *current;
    size_t previous_count;
    size_t current_count;
    off_t position;
    uint64_t total_ns;
    bool is_known;
};

/* In the order of their counters. */
enum {
    IO_READ,
    IO_WRITTEN,
    IO_DIRECTIONS
};

/* Whose the bytes are that the kernel counts for the process. */
struct io_shares {
    double own[IO_DIRECTIONS];
    double of_ended_threads[IO_DIRECTIONS]; /* a part of those */
    double of_children[IO_DIRECTIONS];
    long children_faults; /* when theirs were set apart */
};

struct usage {
    double baseline[USAGE_COUNT];
    double latest[USAGE_COUNT];
    double memory_left;       /* NAN except in the sample in which it was read */
    double memory_left_rss;   /* what the process had then */
    unsigned memory_left_age; /* in samples */
    uint64_t own_read_bytes;
    struct run_queue_sweep sweep;
    struct io_shares io;
};

/* Count from now, since exec does not reset the kernel's figures; or from the fork, which does. */
void usage_begin(struct usage *usage, bool since_fork);

/* procfs_read and kept_files_read, whose bytes do not count as the program's. */
bool usage_read_text(struct usage *usage, const char *path, char *text, size_t size);
bool usage_read_kept(struct usage *usage, const char *path, char *text, size_t size);

/* The number that follows the first `marker`. NAN if there is none, or the text was cut in it. */
double usage_number_after(const char *text, const char *marker);

/* Without those of the children that the process has waited for; NAN where they cannot be read. */
void usage_read_io(struct usage *usage, double bytes[IO_DIRECTIONS]);

/* Fills `usage->latest`, with NAN for what cannot be read here. */
void usage_sample(struct usage *usage, bool in_reporter_thread);

#endif
