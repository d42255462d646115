/* `main` calls `step`, which calls MPI and 14 phases of 12 kernels each. A report has the records
 * that libperfd's would have, in its order: bytes of MPI calls, peers, samples and the system's
 * counters too. */
#include "rank.h"

#include <inttypes.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define RECORD(out, type, ...)                                                                     \
    put_record(out, type, (const uint64_t[]){__VA_ARGS__},                                         \
               COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

#define STEP_NS 10000000
#define MESSAGE_BYTES 4096
#define SAMPLE_NS 10000000
#define PHASE_PATHS 13
#define SHARES 1000 /* of a step: more than the weights of its leaves add up to */

static const char *const mpi_calls[] = {
    "MPI_Isend",   "MPI_Irecv",   "MPI_Waitall",  "MPI_Allreduce", "MPI_Send",      "MPI_Recv",
    "MPI_Wait",    "MPI_Bcast",   "MPI_Sendrecv", "MPI_Reduce",    "MPI_Allgather", "MPI_Alltoall",
    "MPI_Barrier", "MPI_Scatter", "MPI_Gather",   "MPI_Scan",
};

static const char *const counters[] = {
    WIRE_CPU_S,
    WIRE_RUN_QUEUE_S,
    WIRE_REPORTER_CPU_S,
    WIRE_MINOR_FAULTS,
    WIRE_MAJOR_FAULTS,
    WIRE_VOLUNTARY_SWITCHES,
    WIRE_INVOLUNTARY_SWITCHES,
    WIRE_IO_READ_BYTES,
    WIRE_IO_WRITTEN_BYTES,
    WIRE_RSS_BYTES,
    WIRE_PEAK_RSS_BYTES,
};
static const double counter_rates[] = {0.998, 0.0013, 0.0007, 100, 0, 10, 20, 0, 0};

/* A path's name has its number. */
enum {
    MAIN = 1,
    STEP,
    FIRST_MPI,
    FIRST_PHASE = FIRST_MPI + COUNT_OF(mpi_calls),
    BYTES_NAME = PATHS + 1,
    MODULE_NAME,
    FIRST_COUNTER_NAME,
};

static bool is_mpi(int path)
{
    return path >= FIRST_MPI && path < FIRST_PHASE;
}

static bool is_phase(int path)
{
    return path >= FIRST_PHASE && (path - FIRST_PHASE) % PHASE_PATHS == 0;
}

static int parent_of(int path)
{
    if (path <= STEP)
        return path - 1;
    return is_mpi(path) || is_phase(path) ? STEP : path - (path - FIRST_PHASE) % PHASE_PATHS;
}

static const char *name_of(int path)
{
    static char name[32];
    if (path < FIRST_PHASE)
        return path == MAIN ? "main" : path == STEP ? "step" : mpi_calls[path - FIRST_MPI];
    snprintf(name, sizeof name, "%s_%d", is_phase(path) ? "phase" : "kernel", path);
    return name;
}

static uint64_t calls_of(const struct rank *rank, int path)
{
    if (path <= MAIN)
        return 1;
    return rank->steps * (path == STEP || is_phase(path) ? 1 : 1 + path * path % 23);
}

static uint32_t next_random(struct rank *rank)
{
    rank->random = rank->random * 6364136223846793005u + 2 * (uint64_t)rank->number + 1;
    return (uint32_t)(rank->random >> 32);
}

/* Times have 3 % of noise. */
void rank_run_slice(struct rank *rank)
{
    const uint64_t slice_ns = rank->world->slice_ns;
    uint64_t gains[PATHS + 1] = {0};
    rank->elapsed_ns += slice_ns;
    rank->steps = rank->elapsed_ns / STEP_NS;
    for (int path = PATHS; path >= STEP; path--) {
        const uint64_t usual_ns = slice_ns / SHARES * (1 + path % 8);
        gains[path] += usual_ns + (usual_ns / 32 * (next_random(rank) >> 16) >> 16);
        gains[parent_of(path)] += gains[path];
        rank->ticks[path] += gains[path];
    }
}

static void put_record(struct wire_writer *out, unsigned type, const uint64_t *fields, size_t count)
{
    const size_t begun = wire_record_begin(out, type);
    for (size_t i = 0; i < count; i++)
        wire_put_uint(out, fields[i]);
    wire_record_end(out, begun);
}

static void put_text(struct wire_writer *out, unsigned type, int id, int kind, const char *text)
{
    const size_t begun = wire_record_begin(out, type);
    wire_put_uint(out, id);
    wire_put_uint(out, kind);
    wire_put_string(out, text);
    wire_record_end(out, begun);
}

static void put_process(const struct rank *rank, struct wire_writer *out)
{
    const char *const texts[] = {rank->world->token, "step", "simulated", "", "monotonic"};
    const size_t begun = wire_record_begin(out, WIRE_PROCESS);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        wire_put_string(out, texts[i]);
    wire_put_uint(out, 0);
    wire_put_uint(out, rank->world->start_ns);
    wire_put_uint(out, rank->world->slice_ns);
    wire_put_uint(out, rank->number + 1);
    wire_record_end(out, begun);
    for (int path = MAIN; path <= PATHS; path++)
        put_text(out, WIRE_NAME, path, is_mpi(path) ? WIRE_MPI : WIRE_REGION, name_of(path));
    put_text(out, WIRE_NAME, BYTES_NAME, WIRE_TEXT, WIRE_BYTES_SENT);
    put_text(out, WIRE_NAME, MODULE_NAME, WIRE_TEXT, "/nonexistent/simulated");
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        put_text(out, WIRE_NAME, FIRST_COUNTER_NAME + (int)i, WIRE_TEXT, counters[i]);
}

static void put_tree(struct rank *rank, struct wire_writer *out, bool is_full)
{
    for (int path = MAIN; is_full && path <= PATHS; path++)
        RECORD(out, WIRE_NODE, path, parent_of(path), path, 0, 0, 0);
    for (int path = PATHS; path > MAIN; path--) {
        const uint64_t calls = calls_of(rank, path), usual_ns = STEP_NS / SHARES * (1 + path % 8);
        /* Each slice is as likely as any before it to have a new shortest or longest call. */
        if (is_full || next_random(rank) % rank->sequence < 2)
            RECORD(out, WIRE_TOTALS, path, calls, calls, rank->ticks[path], usual_ns / 32,
                   200 * usual_ns);
        else
            RECORD(out, WIRE_PROGRESS, path, calls, rank->ticks[path]);
        if (is_mpi(path))
            RECORD(out, WIRE_METRIC, path, BYTES_NAME, 2 * calls * MESSAGE_BYTES);
    }
    for (int path = MAIN; path >= 0; path--) {
        RECORD(out, WIRE_FRAME, path, rank->elapsed_ns);
        if (is_full)
            RECORD(out, WIRE_TOTALS, path, 1, 1, 0, 1, 0);
    }
}

static void put_pairs(const struct rank *rank, struct wire_writer *out)
{
    const int size = rank->world->size;
    const int first = rank->number < PEERS / 2 ? 0 : rank->number - PEERS / 2;
    for (int peer = first; peer <= first + PEERS && peer < size; peer++)
        if (peer != rank->number)
            RECORD(out, WIRE_PAIR, peer, rank->steps, rank->steps * MESSAGE_BYTES);
}

static void put_samples(struct rank *rank, struct wire_writer *out, bool is_full)
{
    bool is_new[SPOTS] = {0};
    for (uint64_t i = 0; i < rank->world->slice_ns / SAMPLE_NS; i++) {
        const uint32_t spot = next_random(rank) % SPOTS;
        rank->samples[spot]++;
        is_new[spot] = true;
    }
    for (int spot = 0; spot < SPOTS; spot++) {
        if (is_full)
            RECORD(out, WIRE_SPOT, spot, PATHS - spot, 0, MODULE_NAME, 0, 4096 + 64 * spot);
        if (is_full || is_new[spot])
            RECORD(out, WIRE_SAMPLES, spot, rank->samples[spot], rank->samples[spot] * SAMPLE_NS);
    }
}

static void put_counters(const struct rank *rank, struct wire_writer *out)
{
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const bool is_gauge = i >= COUNT_OF(counter_rates);
        const size_t begun = wire_record_begin(out, WIRE_COUNTER);
        wire_put_uint(out, FIRST_COUNTER_NAME + i);
        wire_put_uint(out, is_gauge ? WIRE_GAUGE : WIRE_CUMULATIVE);
        wire_put_number(out, is_gauge ? 1e9 : counter_rates[i] * (double)rank->elapsed_ns / 1e9);
        wire_record_end(out, begun);
    }
}

void rank_put_report(struct rank *rank, struct wire_writer *out, bool is_full)
{
    const struct world *world = rank->world;
    wire_put_preamble(out, WIRE_REPORT);
    RECORD(out, WIRE_HEADER, world->start_ns + rank->number, ++rank->sequence,
           WIRE_USES_MPI | (is_full ? WIRE_FULL : 0), rank->elapsed_ns, rank->elapsed_ns,
           world->start_ns + rank->elapsed_ns, 2 * (uint64_t)rank->number, world->size,
           WIRE_RUNNING, 0, 0);
    if (is_full)
        put_process(rank, out);
    put_text(out, WIRE_THREAD, 0, rank->number + 1, "simulated");
    put_tree(rank, out, is_full);
    put_pairs(rank, out);
    put_samples(rank, out, is_full);
    put_counters(rank, out);
}

void ranks_print_totals(const struct rank *ranks, int count, FILE *out)
{
    for (int path = MAIN; path <= PATHS; path++) {
        uint64_t calls = 0, ns = 0;
        for (const struct rank *rank = ranks; rank < ranks + count; rank++) {
            calls += calls_of(rank, path);
            ns += path == MAIN ? rank->elapsed_ns : rank->ticks[path];
        }
        fprintf(out, "%s %" PRIu64 " %" PRIu64 "\n", name_of(path), calls, ns);
    }
}
