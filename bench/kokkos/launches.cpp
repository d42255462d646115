// The cost of launching an empty kernel. Usage: launches ROUNDS LAUNCHES
#include <Kokkos_Core.hpp>
#include <cstdlib>

#include "../rounds.h"

namespace tools = Kokkos::Tools::Experimental;

struct Nothing {
    void operator()(int) const
    {
    }
};

static void use_empty_tool()
{
    tools::set_begin_parallel_for_callback([](const char *, uint32_t, uint64_t *) {});
    tools::set_end_parallel_for_callback([](uint64_t) {});
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    const Kokkos::ScopeGuard guard(argc, argv);
    if (argc != 3)
        return 2;
    const long rounds = std::atol(argv[1]), launches = std::atol(argv[2]);
    const tools::EventSet perfd = tools::get_callbacks();
    for (long round = 0; round < rounds; round++) {
        use_empty_tool();
        TIME_LOOP("empty", launches, Kokkos::parallel_for("empty", 1, Nothing{}));
        tools::set_callbacks(perfd);
        TIME_LOOP("recorded", launches, Kokkos::parallel_for("recorded", 1, Nothing{}));
        TIME_LOOP("unlabelled", launches, Kokkos::parallel_for(1, Nothing{}));
        TIME_LOOP("filtered", launches, Kokkos::parallel_for("filtered", 1, Nothing{}));
    }
}
