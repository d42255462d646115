#include "lib/analysis/core/score_costs.h"

#include <glib.h>

#include "lib/analysis/core/options.h"
#include "lib/model/polls.h"

/* The lowest figures of `bench/run` on the machine of docs/benchmarks.md, in nanoseconds. */
#define TSC_READ_NS 12.6
#define MONOTONIC_READ_NS 24.0

/* From `bench/run applications`. */
#define MPI_COLD_NS 800.0
#define MPI_COLD_BELOW_PER_S 10000

struct calibration {
    double beyond_reads; /* of a timed call */
    double counted;
    double dropped;
};

static const struct calibration mpi_poll = {26, 12, 0}, mpi_message = {58, 58, 0};

/* From `bench/run costs`. */
static const struct calibration calibrations[WIRE_KIND_COUNT] = {
    [WIRE_REGION] = {3, 9, 2},       [WIRE_FUNCTION] = {5, 17, 10},
    [WIRE_MPI] = {28, 30, 40},       [WIRE_LIBRARY] = {70, 85, 50},
    [WIRE_OPENMP] = {15, 38, 33},    [WIRE_PARALLEL_FOR] = {70, 90, 55},
    [WIRE_PYTHON] = {230, 240, 230},
};

static bool read_cost(const json_t *options, const char *key, double *cost_s, struct error *err)
{
    int64_t ns = 0;
    if (!option_duration(options, key, &ns, err))
        return false;
    if (ns) /* whole nanoseconds are too coarse */
        *cost_s = MIN(json_number_value(json_object_get(options, key)), 1);
    return true;
}

struct clock_costs clock_costs_calibrated(void)
{
    return (struct clock_costs){TSC_READ_NS / 1e9, MONOTONIC_READ_NS / 1e9};
}

bool clock_costs_read(struct clock_costs *costs, const json_t *options, struct error *err)
{
    *costs = clock_costs_calibrated();
    return read_cost(options, "tsc_read_s", &costs->tsc_s, err) &&
           read_cost(options, "monotonic_read_s", &costs->monotonic_s, err);
}

double clock_read_s(const struct clock_costs *costs, const char *clock)
{
    return g_strcmp0(clock, "tsc") == 0 ? costs->tsc_s : costs->monotonic_s;
}

static struct call_costs costs_from(const struct calibration *ns, double read_s)
{
    return (struct call_costs){2 * read_s + ns->beyond_reads / 1e9, ns->counted / 1e9,
                               ns->dropped / 1e9};
}

/* The kinds with no row are Kokkos's other events, which take the way of a kernel. */
struct call_costs call_costs_of(enum wire_kind kind, double read_s)
{
    return costs_from(&calibrations[calibrations[kind].dropped > 0 ? kind : WIRE_PARALLEL_FOR],
                      read_s);
}

double calls_cost_s(struct call_costs costs, uint64_t calls, uint64_t timed_calls)
{
    const uint64_t timed = MIN(timed_calls, calls);
    return (double)timed * costs.timed_s + (double)(calls - timed) * costs.counted_s;
}

/* A call that was only counted was hot at the time, however rare its name is in the whole. */
struct call_costs mpi_call_costs_of(const char *name, double calls_per_s, double read_s)
{
    struct call_costs costs =
        costs_from(poll_kind_of(name) == POLL_SHORT ? &mpi_poll : &mpi_message, read_s);
    if (calls_per_s < MPI_COLD_BELOW_PER_S)
        costs.timed_s = MPI_COLD_NS / 1e9;
    return costs;
}

double dropped_calls_cost_s(const struct process *process)
{
    double sum_s = 0;
    for (guint i = 0; i < process->filtered->len; i++) {
        const struct filtered_name *name =
            &g_array_index(process->filtered, struct filtered_name, i);
        sum_s += (double)name->calls * call_costs_of(name->region->kind, 0).dropped_s;
    }
    return sum_s;
}
