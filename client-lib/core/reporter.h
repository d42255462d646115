/* The background thread that reports every slice, and when the process ends. */
#ifndef PERFD_CORE_REPORTER_H
#define PERFD_CORE_REPORTER_H

#include <pthread.h>

#include "client-lib/core/delivery.h"
#include "client-lib/core/reporter_mark.h"

enum reporter_state {
    REPORTER_UNSTARTED,
    REPORTER_STARTING,
    REPORTER_RUNNING,
    REPORTER_STOPPING,
    REPORTER_ABSENT, /* refused or suspended: whoever ends the process sends the last report */
    REPORTER_STANDING_IN,
};

struct ending {
    _Alignas(8) enum wire_ending how;
    int status;
};

/* It is woken through futexes, since it shares no descriptor with the program. */
struct reporter {
    _Atomic enum reporter_state state;
    atomic_bool awaits_event;
    atomic_bool is_urgent; /* the next report is due at once */
    _Atomic struct ending ending;
    _Atomic uint32_t wakeups;
    _Atomic uint32_t requested; /* last reports asked for */
    _Atomic uint32_t served;
    _Atomic uint64_t deadline_ns;
    _Atomic pid_t tid;
    pthread_t thread;
    bool has_private_descriptors;
    struct delivery delivery;
};

/* Does nothing after the first time. */
void reporter_start(void);

/* For a sampled child. It sends nothing until it has an event, or has run for SAMPLES_WORTH_NS. */
void reporter_start_dormant(void);
bool reporter_is_dormant(void);

/* Waits for a thread that is still starting, and may hold locks that the child would inherit. */
void reporter_before_fork(void);

/* Unless it is sampled, a forked child has no reporter until its first event. */
void reporter_after_fork(struct reporter *reporter);

/* Async-signal-safe, and keeps errno. */
void reporter_wake(void);

/* The next report is due at once. */
void reporter_hurry(void);

/* Whether a thread waits for the last report, so that all other work must give way. */
bool reporter_is_awaited(void);

/* WIRE_RUNNING until a last report is asked for. */
enum wire_ending reporter_ending(void);

#endif
