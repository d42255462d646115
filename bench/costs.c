/* A loop of the cheapest call of one kind, which -DKIND_... picks. Usage: costs ROUNDS CALLS */
#include <stdlib.h>

#define UNHOOKED __attribute__((no_instrument_function))

UNHOOKED static inline double cpu_ns(void);
UNHOOKED static inline void read_clock(void);

#include "rounds.h"

static volatile double sink;

#if defined KIND_REGION
#include <perfd.h>
#define CALL                                                                                       \
    PERFD_BEGIN("hot");                                                                            \
    sink = 1;                                                                                      \
    PERFD_END("hot")
#elif defined KIND_MPI
#include <mpi.h>
#define CALL MPI_Test(&request, &is_done, MPI_STATUS_IGNORE)
#elif defined KIND_LIBRARY
double cblas_ddot(int n, const double *x, int x_step, const double *y, int y_step);
#define CALL sink = cblas_ddot(1, &(double){1}, 1, &(double){1}, 1)
#elif defined KIND_OPENMP
#define CALL _Pragma("omp single nowait") sink = 1
#elif defined KIND_KOKKOS
#include <Kokkos_Core.hpp>
#define CALL Kokkos::parallel_for("hot", 1, [](int) { sink = 1; })
#elif defined KIND_FUNCTION
static __attribute__((noinline)) void hot(void)
{
    sink = 1;
}
#define CALL hot()
#else
#define CALL sink = 1
#endif

UNHOOKED int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[1], NULL, 10), calls = strtol(argv[2], NULL, 10);
#ifdef KIND_MPI
    MPI_Request request = MPI_REQUEST_NULL;
    int is_done;
    MPI_Init(NULL, NULL);
#elif defined KIND_KOKKOS
    Kokkos::ScopeGuard kokkos(argc, argv);
#endif
    for (long round = 0; round < rounds; round++) {
        TIME_LOOP("reads", calls / 10, read_clock(); read_clock());
        TIME_LOOP("call", calls, CALL);
    }
#ifdef KIND_MPI
    MPI_Finalize();
#endif
    return 0;
}
