/* Reading a meter's inputs, from its own thread or from the reporter. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "client-lib/core/counters_meter.h"
#include "client-lib/core/fork_gate.h"
#include "lib/wire/procfs.h"

/* Of /proc/PID/stat, counted from the one after the name. */
#define MINOR_FAULTS_FIELD 8
#define MAJOR_FAULTS_FIELD 10

/* The kernel's number for a thread's CPU clock; pthread_getcpuclockid needs a live pthread_t. */
static clockid_t clock_of(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

/* 0 if the thread is gone. */
static uint64_t cpu_ns_of(const struct meter *meter)
{
    struct timespec time;
    if (gated_clock_gettime(clock_of(PEEK(meter->tid)), &time) != 0)
        return 0;
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec + 1;
}

bool meter_thread_lives(const struct meter *meter)
{
    return cpu_ns_of(meter) != 0;
}

static const char *read_task_file(struct meter *meter, const char *file, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)PEEK(meter->tid), file);
    const ssize_t length = procfs_read(path, text, size);
    meter->read_bytes += length > 0 ? (uint64_t)length : 0;
    return length > 0 ? text : "";
}

static double number_at(const char *text)
{
    return text ? (double)strtoull(text + 1, NULL, 10) : NAN;
}

static double faults_of(struct meter *meter)
{
    char text[1024];
    const char *at = strrchr(read_task_file(meter, "stat", text, sizeof text), ')');
    double faults = 0;
    for (int field = 1; field <= MAJOR_FAULTS_FIELD; field++) {
        at = at ? strchr(at + 1, ' ') : NULL;
        if (field == MINOR_FAULTS_FIELD || field == MAJOR_FAULTS_FIELD)
            faults += number_at(at);
    }
    return faults;
}

static double switches_of(struct meter *meter)
{
    char text[8192];
    const char *at = strstr(read_task_file(meter, "status", text, sizeof text), "\nvoluntary_ctxt");
    const char *first = at ? strchr(at, ':') : NULL;
    return number_at(first) + number_at(first ? strchr(first + 1, ':') : NULL);
}

/* A thread that has not run since the last look has nothing new. */
static __attribute__((noinline)) void read_software_of_other(struct meter *meter)
{
    const uint64_t cpu_ns = cpu_ns_of(meter);
    for (size_t i = 0; cpu_ns && i < meter->plan->count; i++) {
        const enum software_counter which = meter->plan->counters[i].software;
        if (meter->plan->recipes[i].bank != BANK_SOFTWARE)
            continue;
        meter->now[i].count = which == SOFTWARE_TASK_CLOCK    ? (double)cpu_ns
                              : cpu_ns == meter->cpu_ns       ? meter->last[i].count
                              : which == SOFTWARE_PAGE_FAULTS ? faults_of(meter)
                                                              : switches_of(meter);
    }
    meter->cpu_ns = cpu_ns;
}

static void read_software_of_self(struct meter *meter)
{
    struct rusage used;
    bool has_usage = false;
    for (size_t i = 0; i < meter->plan->count; i++) {
        const enum software_counter which = meter->plan->counters[i].software;
        if (meter->plan->recipes[i].bank != BANK_SOFTWARE)
            continue;
        if (which == SOFTWARE_TASK_CLOCK)
            meter->now[i].count = (double)cpu_ns_of(meter);
        else if (has_usage || (has_usage = getrusage(RUSAGE_THREAD, &used) == 0))
            meter->now[i].count =
                (double)(which == SOFTWARE_PAGE_FAULTS ? used.ru_minflt + used.ru_majflt
                                                       : used.ru_nvcsw + used.ru_nivcsw);
    }
}

static void read_papi(struct meter *meter, enum bank bank)
{
    double values[COUNTERS_AT_ONCE_MAX];
    for (size_t i = 0; i < COUNTERS_AT_ONCE_MAX; i++)
        values[i] = NAN;
    client.counters.papi->read(bank, values);
    for (size_t i = 0; i < meter->plan->count; i++)
        if (meter->plan->recipes[i].bank == bank)
            meter->now[i].count = values[i];
}

/* A reporter that was started again has lost the descriptors of the one before. */
static void read_distant(struct meter *meter)
{
    if (client.counters.distant_tid == atomic_load(&client.reporter.tid))
        read_papi(meter, BANK_DISTANT);
}

void meter_read(struct meter *meter, unsigned banks)
{
    const struct plan *plan = meter->plan;
    const bool is_own = PEEK(meter->holder) == HELD_BY_THREAD;
    banks &= plan->banks;
    if (PEEK(meter->tid) != client.identity.pid) /* the first thread reads for the process */
        banks &= ~(1u << BANK_DIRECT | 1u << BANK_DISTANT);
    for (size_t i = 0; i < plan->count; i++)
        meter->now[i] = (struct input){.count = NAN};
    for (size_t i = 0; i < plan->event_count; i++)
        meter->now[FIRST_KERNEL_INPUT + i] = (struct input){.count = NAN};
    if (banks & 1u << BANK_KERNEL && is_own && meter->tap_owner >= TAPS_OF_THREAD)
        taps_read(meter, HELD_BY_THREAD);
    else if (banks & 1u << BANK_KERNEL && meter->tap_owner != TAPS_CLOSED)
        meter_ask(meter, taps_read_as_reporter);
    if (banks & 1u << BANK_DIRECT)
        read_papi(meter, BANK_DIRECT);
    if (banks & 1u << BANK_DISTANT)
        meter_ask(meter, read_distant);
    if (banks & 1u << BANK_SOFTWARE)
        (is_own ? read_software_of_self : read_software_of_other)(meter);
}
