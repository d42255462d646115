// Implicit steps of the heat equation on a rod, solved by conjugate gradients. It knows nothing of
// perfd. Usage: cg [STEPS [ITERATIONS [CELLS_PER_RANK]]]
//
//     mpicxx -O2 -I/usr/include/trilinos cg.cpp -ltrilinos_kokkoscore -ldl -o cg
//     perfctl run -- mpirun -np 2 ./cg
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>
#include <cstdlib>
#include <mpi.h>

using Vector = Kokkos::View<double *>; // with a ghost cell at each end
using Kokkos::Profiling::popRegion;
using Kokkos::Profiling::pushRegion;

static Kokkos::RangePolicy<> cells_of(const Vector &x)
{
    return {1, x.size() - 1};
}

// Launched with no label, so it is known by its type.
struct Source {
    Vector u;
    KOKKOS_FUNCTION void operator()(int i) const
    {
        u(i) += i % 7;
    }
};

static void update_ghosts(const Vector &x, const Vector &edges)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int left = (rank + size - 1) % size, right = (rank + 1) % size, last = x.size() - 2;
    Kokkos::parallel_for(
        "pack", 2, KOKKOS_LAMBDA(int side) { edges(side) = x(side ? last : 1); });
    Kokkos::fence();
    for (int side = 0; side < 2; side++)
        MPI_Sendrecv(edges.data() + side, 1, MPI_DOUBLE, side ? right : left, side,
                     edges.data() + 3 - side, 1, MPI_DOUBLE, side ? left : right, side,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    Kokkos::parallel_for(
        "unpack", 2, KOKKOS_LAMBDA(int side) { x(side ? last + 1 : 0) = edges(2 + side); });
}

static void spmv(const Vector &y, const Vector &x)
{
    Kokkos::parallel_for(
        "spmv", cells_of(x),
        KOKKOS_LAMBDA(int i) { y(i) = x(i) + 50 * (2 * x(i) - x(i - 1) - x(i + 1)); });
}

static void axpby(double a, const Vector &x, double b, const Vector &y)
{
    Kokkos::parallel_for(
        "axpby", cells_of(x), KOKKOS_LAMBDA(int i) { y(i) = a * x(i) + b * y(i); });
}

static double dot(const Vector &x, const Vector &y)
{
    double sum = 0;
    Kokkos::parallel_reduce(
        "dot", cells_of(x), KOKKOS_LAMBDA(int i, double &part) { part += x(i) * y(i); }, sum);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

// Replaces the right-hand side by the solution.
static void solve(const Vector &u, long iterations)
{
    pushRegion("cg_solve");
    const Vector r("r", u.size()), p("p", u.size()), q("q", u.size()), edges("edges", 4);
    Kokkos::deep_copy(r, u);
    Kokkos::deep_copy(p, u);
    axpby(0, r, 0, u);
    double rr = dot(r, r);
    for (long i = 0; i < iterations; i++) {
        update_ghosts(p, edges);
        spmv(q, p);
        const double pq = dot(p, q), alpha = pq > 0 ? rr / pq : 0, old_rr = rr;
        axpby(alpha, p, 1, u);
        axpby(-alpha, q, 1, r);
        rr = dot(r, r);
        axpby(1, r, old_rr > 0 ? rr / old_rr : 0, p);
    }
    popRegion();
}

static double simulate(long steps, long iterations, long cells)
{
    const Vector u("u", cells + 2);
    Kokkos::Profiling::ProfilingSection heating("heating");
    for (long step = 0; step < steps; step++) {
        pushRegion("timestep");
        heating.start();
        Kokkos::parallel_for(cells_of(u), Source{u});
        heating.stop();
        solve(u, iterations);
        popRegion();
    }
    return dot(u, u);
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Kokkos::initialize(argc, argv);
    const auto argument = [&](int i, long usual) { return i < argc ? std::atol(argv[i]) : usual; };
    const double energy = simulate(argument(1, 120), argument(2, 20), argument(3, 200000));
    if (rank == 0)
        std::printf("energy %.9e\n", energy);
    Kokkos::finalize();
    MPI_Finalize();
}
