/* One thread's counters. Whoever holds a meter's lock may use all of it. */
#ifndef PERFD_CORE_COUNTERS_METER_H
#define PERFD_CORE_COUNTERS_METER_H

#include "client-lib/core/counters_plan.h"

/* Who holds the lock. Each has descriptors of its own. */
enum holder {
    HELD_BY_NONE,
    HELD_BY_THREAD,
    HELD_BY_REPORTER,
};

/* A running total. The times are the kernel's, and else 0. */
struct input {
    double count; /* NAN if it could not be read */
    uint64_t enabled_ns;
    uint64_t running_ns;
    bool is_apportioned;
};

/* What a counter has seen, to be scaled up by the time for which it had no register. */
struct estimate {
    double seen;
    double enabled_ns;
    double missed_ns;
};

/* One event of the kernel's. A descriptor is used only while it still has the event's id. */
struct tap {
    int fds[HELD_BY_REPORTER + 1]; /* by holder; -1 for none */
    uint64_t id;
};

enum tap_owner {
    TAPS_CLOSED,
    TAPS_OF_REPORTER,
    TAPS_OF_THREAD,
    TAPS_SHARED, /* the thread's, and the reporter has tried to get copies */
};

typedef void meter_errand(struct meter *meter);

struct meter {
    struct meter *next;
    _Atomic pid_t tid; /* 0 while it is free */
    _Atomic enum holder holder;
    atomic_bool missed_step; /* so `place` is in doubt */
    _Atomic uint32_t errand_state;
    meter_errand *errand;

    struct thread *thread;    /* NULL for a thread that has had no event */
    struct perfd_node *place; /* of that tree */
    const struct plan *plan;  /* NULL while it counts nothing */
    enum tap_owner tap_owner;
    bool lacks_descriptors; /* the thread could open none, so the reporter reads for it */
    uint64_t cpu_ns;        /* at the reporter's last look */
    uint64_t read_bytes;    /* which are no I/O of the program's */
    struct tap taps[KERNEL_EVENTS_MAX];
    struct tap stale_taps[KERNEL_EVENTS_MAX]; /* of an earlier plan, for the thread to close */
    struct input now[INPUTS_MAX];
    struct input last[INPUTS_MAX];
    uint64_t last_ticks[COUNTERS_AT_ONCE_MAX];
    struct meter_total {
        struct estimate estimate;
        double handed_in; /* to the tally */
        unsigned doubts;
        bool was_read;
        bool is_fresh; /* read since it was last handed in */
    } totals[TALLIES_MAX];
};

/* counters_meter.c. False if the lock cannot be had within `patience_ns`. */
bool meter_lock(struct meter *meter, enum holder holder, uint64_t patience_ns);
void meter_unlock(struct meter *meter);

/* Have the reporter run `errand` on the caller's locked meter. False if it did not in time. */
bool meter_ask(struct meter *meter, meter_errand *errand);

/* Book what the last plan has counted, and follow `plan`, which may be NULL. */
void meter_follow(struct meter *meter, const struct plan *plan);

/* The innermost of `node` and its callers at which the plan reads, or the root. */
struct perfd_node *meter_place(const struct meter *meter, struct perfd_node *node);

/* counters_booking.c: read, and book on `place`. At a step, what cannot be read is given up. */
void meter_book(struct meter *meter, uint64_t ticks, bool is_step);

/* Begin anew from the values of now, for the banks that have their bit set. */
void meter_rebase(struct meter *meter, unsigned banks);

/* Add to the process's tallies what is new. */
void meter_hand_in(struct meter *meter);

/* The thread's running total of the plan's counter; NAN if it has none. */
double meter_total(const struct meter *meter, size_t index);

/* counters_inputs.c: fill `now` for those banks. */
void meter_read(struct meter *meter, unsigned banks);
bool meter_thread_lives(const struct meter *meter);

/* counters_taps.c. The holder's descriptors are meant, unless the reporter is asked. */
void taps_open(struct meter *meter);
void taps_close(struct meter *meter);
void taps_close_held(struct meter *meter, enum holder holder);
void taps_close_stale(struct meter *meter);
void taps_read(struct meter *meter, enum holder holder);
meter_errand taps_read_as_reporter;

/* For the reporter, after a reading: open what it was too busy to, or lost when it started again.
 */
void taps_mend(struct meter *meter);

/* For the thread: read with its own descriptors from now on. Counts start from 0. */
void taps_take_over(struct meter *meter);

/* counters_threads.c. For the reporter: give a meter to each thread that has none. */
void meters_sweep(void);

/* The meter's thread has ended. */
void meter_release(struct meter *meter);

/* counters_choice.c. False if the lock on choosing cannot be had. */
bool counters_lock_choice(bool is_reporter);
void counters_unlock_choice(void);

/* counters_spelling.c. For the reporter, with the first thread's meter, which guards sde's bank. */
void counters_check_spelling(const struct meter *meter);

/* counters_report.c: the tallies that have been added to were counted until now. */
void counters_note_time(void);

#define METER_PATIENCE_NS (200 * NS_PER_MS)
#define ALL_BANKS (~0u)

#endif
