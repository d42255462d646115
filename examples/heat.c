/* Heat spreading over a plate, with each MPI rank holding a band of rows. Rank 0 gets twice the
 * rows of any other, so the profile has an imbalance to show.
 *
 *     mpicc -O2 -g heat.c -o heat $(pkg-config --cflags --libs perfd)
 *     perfctl run -- mpirun -np 2 ./heat [SECONDS]
 */
#include <mpi.h>
#include <perfd.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 1024,
    ROWS = 256,
    STEPS_PER_CHECK = 20
};

typedef double row[COLUMNS];

struct band {
    int rows; /* rows 0 and rows + 1 are copies of the neighbours' edges */
    int above, below;
    row *now, *next;
};

static struct band band_create(int rank, int ranks)
{
    struct band band = {
        .rows = rank == 0 ? 2 * ROWS : ROWS,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
    };
    band.now = calloc(band.rows + 2, sizeof(row));
    band.next = calloc(band.rows + 2, sizeof(row));
    if (!band.now || !band.next) {
        fprintf(stderr, "heat: out of memory\n");
        exit(1);
    }
    for (int i = 0; i < band.rows + 2; i++)
        for (int j = 0; j < COLUMNS; j++)
            band.now[i][j] = band.next[i][j] = j == 0 ? 100 : 20;
    return band;
}

static void exchange(struct band *band)
{
    PERFD_BEGIN("exchange");
    MPI_Sendrecv(band->now[1], COLUMNS, MPI_DOUBLE, band->above, 0, band->now[band->rows + 1],
                 COLUMNS, MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(band->now[band->rows], COLUMNS, MPI_DOUBLE, band->below, 1, band->now[0], COLUMNS,
                 MPI_DOUBLE, band->above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    PERFD_END("exchange");
}

static void relax(struct band *band)
{
    PERFD_BEGIN("relax");
    row *now = band->now, *next = band->next;
    for (int i = 1; i <= band->rows; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
    band->now = next;
    band->next = now;
    double cells = (double)band->rows * (COLUMNS - 2);
    perfd_work(4 * cells, 2 * sizeof(double) * cells);
    PERFD_END("relax");
}

/* The plate only warms, so no change is negative. */
static double largest_change(const struct band *band)
{
    PERFD_BEGIN("check");
    double largest = 0;
    for (int i = 1; i <= band->rows; i++)
        for (int j = 0; j < COLUMNS; j++)
            if (band->now[i][j] - band->next[i][j] > largest)
                largest = band->now[i][j] - band->next[i][j];
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    perfd_counter("largest change", largest);
    PERFD_END("check");
    return largest;
}

static void solve(struct band *band, int rank, double seconds)
{
    PERFD_BEGIN("solve");
    double start = MPI_Wtime(), elapsed = 0;
    for (long steps = 0, printed_s = 0; elapsed < seconds;) {
        for (int i = 0; i < STEPS_PER_CHECK; i++, steps++) {
            exchange(band);
            relax(band);
        }
        double change = largest_change(band);
        elapsed = MPI_Wtime() - start;
        MPI_Bcast(&elapsed, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        while (rank == 0 && printed_s < (long)elapsed) {
            printf("after %ld s: %ld steps, largest change %.5f\n", ++printed_s, steps, change);
            fflush(stdout);
        }
    }
    PERFD_END("solve");
}

int main(int argc, char **argv)
{
    char *rest = "";
    double seconds = argc > 1 ? strtod(argv[1], &rest) : 10;
    if (argc > 2 || *rest || !(seconds > 0)) {
        fprintf(stderr, "usage: heat [SECONDS]\n");
        return 2;
    }
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    struct band band = band_create(rank, ranks);
    solve(&band, rank, seconds);
    free(band.now);
    free(band.next);
    MPI_Finalize();
    return 0;
}
