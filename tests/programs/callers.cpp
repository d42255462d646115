// Prints the return address of each of its calls to here(), with the caller and line to expect.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <link.h>

__attribute__((noinline)) static void here(const char *caller, int line)
{
    uintptr_t address = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
    std::printf("%ju %d %s\n", static_cast<uintmax_t>(address - _r_debug.r_map->l_addr), line,
                caller);
}

// A call that never returns is its caller's last instruction, so its return address lies outside.
[[noreturn]] __attribute__((noinline)) static void leave(const char *caller, int line)
{
    uintptr_t address = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
    std::printf("%ju %d %s\n", static_cast<uintmax_t>(address - _r_debug.r_map->l_addr), line,
                caller);
    std::exit(0);
}

namespace physics
{
template <typename Real> struct Solver {
    __attribute__((noinline)) void step(Real, int)
    {
        here("physics::Solver<double>::step", __LINE__);
    }
};
} // namespace physics

extern "C" __attribute__((noinline)) void finish()
{
    leave("finish", __LINE__);
}

int main()
{
    here("main", __LINE__);
    physics::Solver<double>().step(1, 2);
    finish();
}
