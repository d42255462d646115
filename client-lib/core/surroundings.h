/* What the process runs with, so that two runs can be told apart: see docs/comparing.md. */
#ifndef PERFD_CORE_SURROUNDINGS_H
#define PERFD_CORE_SURROUNDINGS_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

#include "lib/wire/scheduler.h"

#define SURROUNDINGS_CPUS_MAX 8192

/* Lines of text. One that has overflowed is not reported: a part would pass for the whole. */
struct lines_buffer {
    size_t length;
    bool is_whole;
    char text[64 << 10];
};

struct surroundings {
    cpu_set_t reported_cpus[SURROUNDINGS_CPUS_MAX / CPU_SETSIZE];
    struct lines_buffer modules, environment, binding;
    char scheduler_ids[SCHEDULER_IDS_MAX];
};

struct report;

/* At the start, while no other thread changes the environment. */
void surroundings_init(struct surroundings *surroundings);

void surroundings_report(struct surroundings *surroundings, struct report *report);

#endif
