#include "lib/analysis/core/score_costs.h"

#include <glib.h>

#include "lib/analysis/core/options.h"

/* The lowest figures of `bench/run` on the machine of docs/benchmarks.md, in nanoseconds. */
#define TSC_READ_NS 12.6
#define MONOTONIC_READ_NS 24.0

/* From `bench/run applications`. Nearly all MPI calls that are only counted are polls. */
#define MPI_TIMED_BEYOND_READS_NS 50.0
#define MPI_POLL_NS 10.0
#define MPI_COLD_NS 1300.0
#define MPI_COLD_BELOW_PER_S 10000

static const struct calibration {
    double beyond_reads; /* of a timed call */
    double counted;
    double dropped;
} calibrations[WIRE_KIND_COUNT] = {
    [WIRE_REGION] = {3, 9, 2},       [WIRE_FUNCTION] = {5, 17, 10},
    [WIRE_MPI] = {20, 22, 14},       [WIRE_LIBRARY] = {45, 57, 32},
    [WIRE_OPENMP] = {10, 33, 28},    [WIRE_PARALLEL_FOR] = {45, 60, 38},
    [WIRE_PYTHON] = {140, 105, 100},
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

/* The kinds with no row are Kokkos's other events, which take the way of a kernel. */
struct call_costs call_costs_of(enum wire_kind kind, double read_s)
{
    const struct calibration *ns =
        &calibrations[calibrations[kind].dropped > 0 ? kind : WIRE_PARALLEL_FOR];
    return (struct call_costs){2 * read_s + ns->beyond_reads / 1e9, ns->counted / 1e9,
                               ns->dropped / 1e9};
}

double calls_cost_s(struct call_costs costs, uint64_t calls, uint64_t timed_calls)
{
    const uint64_t timed = MIN(timed_calls, calls);
    return (double)timed * costs.timed_s + (double)(calls - timed) * costs.counted_s;
}

double mpi_calls_cost_s(double read_s, uint64_t calls, uint64_t timed_calls, double thread_s)
{
    const bool are_cold = (double)calls < MPI_COLD_BELOW_PER_S * thread_s;
    const double timed_s =
        are_cold ? MPI_COLD_NS / 1e9 : 2 * read_s + MPI_TIMED_BEYOND_READS_NS / 1e9;
    return calls_cost_s((struct call_costs){.timed_s = timed_s, .counted_s = MPI_POLL_NS / 1e9},
                        calls, timed_calls);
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
