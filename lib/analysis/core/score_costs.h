/* What one call costs the program that makes it, and what it adds to a trace. */
#ifndef PERFD_ANALYSIS_CORE_SCORE_COSTS_H
#define PERFD_ANALYSIS_CORE_SCORE_COSTS_H

#include <jansson.h>
#include <math.h>

#include "lib/base/error.h"
#include "lib/model/process.h"

/* OTF2's enter and leave records, each with its time stamp. */
#define TRACE_BYTES_PER_VISIT 24

/* The signal and its handler, in the virtual machine of docs/benchmarks.md. */
#define SAMPLE_COST_S 8e-6

/* Of one read. */
struct clock_costs {
    double tsc_s;
    double monotonic_s;
};

struct call_costs {
    double timed_s;
    double counted_s; /* when the client only counts it */
    double dropped_s; /* when a filter drops it */
};

struct clock_costs clock_costs_calibrated(void);

/* From the options "tsc_read_s" and "monotonic_read_s", or else the calibration's. */
bool clock_costs_read(struct clock_costs *costs, const json_t *options, struct error *err);

/* `clock` is a process's. */
double clock_read_s(const struct clock_costs *costs, const char *clock);

struct call_costs call_costs_of(enum wire_kind kind, double read_s);

double calls_cost_s(struct call_costs costs, uint64_t calls, uint64_t timed_calls);

/* Of an MPI call as programs make it, so often in each second of their threads' time. The others
 * are of the cheapest call in a loop. */
struct call_costs mpi_call_costs_of(const char *name, double calls_per_s, double read_s);

/* The calls that a filter dropped are in no row, and still cost something. */
double dropped_calls_cost_s(const struct process *process);

#endif
