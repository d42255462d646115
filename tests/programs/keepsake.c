/* Two ranks that leave something in every part of an experiment. Rank 0 holds once, for orders.
 * With an argument they go on for ever, through so many call paths that the store has a journal. */
#include <mpi.h>

#include "burn.h"
#include "scenario.h"

#define STEPS 200
#define HOLD_STEP 2
#define FIRST_SLOW_STEP 130
#define SLOW_STEPS 15
#define FAN 34

static APART void relax(void)
{
    BURN(0.002);
}

static void solve(int rank, int step)
{
    const int is_slow = rank == 1 && step >= FIRST_SLOW_STEP && step < FIRST_SLOW_STEP + SLOW_STEPS;
    PERFD_BEGIN("solve");
    perfd_work(2e6, 8e6);
    relax();
    sleep_s(is_slow ? 0.15 : 0.05);
    PERFD_END("solve");
}

static void exchange(int rank)
{
    double halo[16] = {0};
    perfd_begin("exchange");
    perfd_parameter_int("cells", COUNT(halo));
    MPI_Sendrecv_replace(halo, COUNT(halo), MPI_DOUBLE, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, halo, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    perfd_end("exchange");
}

static void fan_out(void)
{
    char outer[32], inner[32];
    for (int i = 0; i < FAN * FAN; i++) {
        snprintf(outer, sizeof outer, "block %d", i / FAN);
        snprintf(inner, sizeof inner, "tile %d", i % FAN);
        perfd_begin(outer);
        visit(inner, 1);
        perfd_end(outer);
    }
}

int main(int argc, char **argv)
{
    int rank;
    const int is_crowded = argc > 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    perfd_metadata("mesh", "64 × 64");
    perfd_end("never begun");
    for (int step = 0; step < STEPS || is_crowded; step++) {
        if (step == HOLD_STEP && rank == 0 && !is_crowded)
            hold();
        perfd_begin("step");
        solve(rank, step);
        visit("tiny", 3);
        exchange(rank);
        perfd_counter("residual", 1.0 / (step + 1));
        perfd_end("step");
        if (is_crowded)
            fan_out();
    }
    return MPI_Finalize();
}
