// Exceptions, and regions that do not nest with functions. Usage: exceptions SCENARIO
#include <cstdio>
#include <cstring>
#include <ctime>
#include <perfd.h>
#include <unistd.h>

#define CALLED static __attribute__((noinline))

static volatile long sink;

CALLED void leaf()
{
    sink = sink + 1;
}

CALLED void roomy()
{
    volatile char room[4000];
    room[0] = 1;
    sink = sink + room[0];
}

CALLED void thrower()
{
    if (sink >= 0)
        throw 1;
}

struct Cleanup {
    __attribute__((noinline)) ~Cleanup()
    {
        leaf();
    }
};

CALLED void with_cleanup()
{
    const Cleanup cleanup;
    thrower();
}

CALLED void rethrower()
{
    try {
        with_cleanup();
    } catch (...) {
        roomy();
        throw;
    }
}

CALLED void scoped()
{
    PERFD_SCOPE("scope");
    thrower();
}

CALLED void throws()
{
    static void (*const volatile table[])() = {thrower, roomy, thrower, leaf};
    for (int i = 0; i < 20; i++) {
        try {
            rethrower();
        } catch (int) {
            PERFD_BEGIN("handler");
            PERFD_END("handler");
        }
        try {
            scoped();
        } catch (int) {
            roomy();
        }
    }
    for (int i = 0; i < 20 + sink % 1; i++) {
        try {
            table[i % 4]();
        } catch (int) {
        }
    }
}

CALLED void nest(int depth)
{
    if (depth == 4)
        thrower();
    if (depth != 2) {
        nest(depth + 1);
        sink = sink + 1;
        return;
    }
    try {
        nest(depth + 1);
    } catch (int) {
    }
    roomy();
}

CALLED void recursion()
{
    for (int i = 0; i < 10; i++)
        nest((int)(sink % 1));
}

CALLED void pause_after_catch()
{
    try {
        with_cleanup();
    } catch (int) {
    }
    usleep(50000);
}

CALLED void start(const char *name)
{
    perfd_begin(name);
}

CALLED void stop(const char *name)
{
    perfd_end(name);
    leaf();
}

struct Timer {
    __attribute__((noinline)) Timer()
    {
        start("timer");
        perfd_parameter_int("n", 1);
    }
    __attribute__((noinline)) ~Timer()
    {
        stop("timer");
    }
};

CALLED void helpers()
{
    for (int i = 0; i < 10; i++) {
        start("phase");
        {
            const Timer timer;
            usleep(2000);
            roomy();
        }
        stop("phase");
    }
}

CALLED void start_unrecorded()
{
    perfd_recording(0);
    start("unseen");
    leaf();
    perfd_recording(1);
}

CALLED void switched_off()
{
    for (int i = 0; i < 3; i++) {
        start_unrecorded();
        roomy();
        stop("unseen");
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {
        {"throws", throws},
        {"recursion", recursion},
        {"pause_after_catch", pause_after_catch},
        {"helpers", helpers},
        {"switched_off", switched_off},
    };
    for (const auto &scenario : scenarios) {
        if (argc == 2 && strcmp(argv[1], scenario.name) == 0) {
            scenario.run();
            return 0;
        }
    }
    return 2;
}
