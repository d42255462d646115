// Overloaded functions; or, given a library, threads that throw, load, allocate and fork.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "burn.h"

namespace physics
{
struct Solver {
    static APART void step(int tenths)
    {
        BURN(0.1 * tenths);
    }
    static APART void step(double seconds)
    {
        BURN(seconds);
    }
    static APART void finish(double seconds)
    {
        BURN(seconds);
    }
};
} // namespace physics

static APART void fail(int depth)
{
    std::string held(100, 'x');
    if (depth == 0)
        throw std::runtime_error(held);
    fail(depth - 1);
}

static void throw_often()
{
    while (cpu_s() < 0.5) {
        try {
            fail(5);
        } catch (const std::runtime_error &) {
        }
    }
}

static void load_often(const char *library)
{
    while (cpu_s() < 0.5)
        dlclose(dlopen(library, RTLD_NOW));
}

static bool fork_once()
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        physics::Solver::step(1);
        physics::Solver::step(0.2);
        physics::Solver::finish(0.1);
        return 0;
    }
    std::thread thrower(throw_often), loader(load_often, argv[1]);
    bool forks_work = true;
    for (int i = 0; i < 50; i++)
        forks_work = fork_once() && forks_work;
    load_often(argv[1]);
    thrower.join();
    loader.join();
    return forks_work ? 0 : 1;
}
