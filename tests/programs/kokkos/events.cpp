// Each kind of event that a real Kokkos makes, with the names that the compiler gives.
#include <Kokkos_Core.hpp>
#include <Kokkos_DualView.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>
#include <stdexcept>

struct Fill {
};

namespace physics
{
template <class T, int N> struct Push {
    void operator()(int) const
    {
    }
    void operator()(Fill, int) const
    {
    }
};
} // namespace physics

static void launch()
{
    int sum = 0;
    Kokkos::parallel_for(4, physics::Push<double, 3>{});
    Kokkos::parallel_for(Kokkos::RangePolicy<Fill>(0, 4), physics::Push<float, 2>{});
    Kokkos::parallel_reduce(
        "sum", 4, [](int i, int &part) { part += i; }, sum);
    Kokkos::parallel_scan("prefix", 4, [](int i, int &part, bool) { part += i; });
    std::printf("sum %d\n", sum);
}

static void move_data()
{
    Kokkos::DualView<double *> field("field", 1000);
    field.modify_host();
    field.sync_device();
    const Kokkos::View<char *> a("a", 5000000), b("b", 5000000);
    Kokkos::deep_copy(a, b);
}

static void fail()
{
    Kokkos::Profiling::pushRegion("attempt");
    try {
        Kokkos::parallel_for("failing", 1, [](int) { throw std::runtime_error("no"); });
    } catch (const std::runtime_error &) {
        Kokkos::Profiling::popRegion();
    }
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    const Kokkos::ScopeGuard guard(argc, argv);
    Kokkos::Tools::declareMetadata("mesh", "fine");
    Kokkos::Profiling::ProfilingSection section("setup");
    if (std::getenv("FAIL"))
        fail();
    section.start();
    Kokkos::Profiling::pushRegion("step");
    launch();
    section.stop();
    Kokkos::parallel_for(4, [](int) {});
    Kokkos::Profiling::popRegion();
    Kokkos::Profiling::markEvent("checkpoint");
    move_data();
}
