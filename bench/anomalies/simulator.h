/* A simulated bulk-synchronous MPI program. Every rank goes through the same list of operations,
 * which is played for all ranks at once and then written rank by rank. Times are in seconds. */
#ifndef BENCH_SIMULATOR_H
#define BENCH_SIMULATOR_H

#include <glib.h>
#include <math.h>
#include <stdbool.h>

enum part {
    MAIN,
    STEP,
    HALO,
    SOLVE,
    CHECKPOINT,
    FORCES, /* the three kernels of every step */
    FLUXES,
    UPDATE,
    SETUP,
    REBUILD,
    RELAX,
    INIT, /* MPI calls from here on */
    FINALIZE,
    SENDRECV,
    IRECV,
    ISEND,
    WAITALL,
    ALLREDUCE,
    BARRIER,
    FILE_WRITE,
    REGION_COUNT
};
enum {
    KERNELS = 3,
    PHASES = 3
};
extern const char *const region_names[REGION_COUNT];

/* What a program is, whatever its number of ranks and whichever run of it this is. */
struct shape {
    bool is_bare;     /* as an unmodified binary: only MPI calls are recorded */
    bool is_blocking; /* MPI_Sendrecv, or else MPI_Irecv, MPI_Isend and MPI_Waitall */
    int directions;   /* 2 on a ring, 4 on a torus */
    int node_size;
    int message_bytes;
    int reduce_every, rebuild_every, checkpoint_every, phase_every; /* in steps */
    double step_s;                                                  /* of computing */
    double kernel_s[PHASES][KERNELS];
    double relax_s, rebuild_s, checkpoint_s;
    double noise;  /* the relative standard deviation of a call */
    double uneven; /* a rank's work differs from the mean by up to this share */
    double drift, drift_period_s;
};

struct operation {
    enum {
        OPEN,
        CLOSE,
        CALL
    } kind;
    enum part region;
    int direction;
    double *ends; /* of a call, by rank; a call begins when the last has ended */
};

enum fault_kind {
    SLOW_RANK,
    SLOW_NODE,
    SLOW_LINK,
    STALL,
    ALL_SLOW,
    RANK_FROM_START,
    ALL_FROM_START,
    LINK_FROM_START,
    FAULT_KIND_COUNT
};

struct fault {
    enum fault_kind kind;
    double slowdown;   /* the share added to the time that a step computes */
    double duration_s; /* at least; a fault lasts for whole steps */
    int rank;          /* the victim; for a node or a link, one of its ranks */
    int far_node;      /* of a link */
    int kernel;        /* the one that takes all the added time, or -1 */
    double since_s;    /* on the victim's clock */
    double start_s, end_s;
    double added_s[REGION_COUNT];
    bool *is_hit; /* by rank */
};

struct rank {
    double work, drift_angle; /* its own */
    double speed, wander;     /* in this step */
};

struct run {
    struct shape shape;
    int size, columns;
    struct rank *ranks;
    const double *now; /* by rank */
    GArray *operations;
    GRand *random;
    int step;
    struct fault *faults;
    int fault_count, faults_begun;
    struct fault *fault; /* the one in force, or NULL */
    double next_fault_s;
};

static inline double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static inline int node_of(const struct run *run, int rank)
{
    return rank / run->shape.node_size;
}

static inline int phase_of(const struct run *run)
{
    return run->step / run->shape.phase_every % PHASES;
}

/* program.c. Plays a whole run; false if the words make no sense. `numbers` are the ranks, the
 * seconds (more, if the faults need it), and the seeds of the shape and of the run. */
bool program_play(struct run *run, char **numbers, char **faults);

/* machine.c. A message that goes in a direction comes from the neighbour in `direction ^ 1`. */
int machine_neighbour(const struct run *run, int rank, int direction);
void machine_set_speeds(struct run *run);
void machine_mark(struct run *run, int kind, enum part region);
void machine_compute(struct run *run, enum part region, double seconds);
void machine_exchange(struct run *run);
void machine_collect(struct run *run, enum part region, double seconds);

/* faults.c. The two that take a call's time return what the fault in force adds to it. */
bool fault_parse(struct fault *fault, const char *text);
void faults_before_step(struct run *run);
double fault_on_compute(struct run *run, int rank, enum part region, double seconds);
double fault_on_message(struct run *run, int from, int to, double sent_s);
void faults_print(const struct run *run);

/* archive.c. Nothing after `until_s` is written, and open regions are closed there. */
bool archive_write(const struct run *run, const char *dir, double until_s);

#endif
