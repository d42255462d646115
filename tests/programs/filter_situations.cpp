/* Calls under threads, fork, OpenMP and exceptions. Build it with -finstrument-functions: only the
 * functions in `app` get hooks. */
#include <omp.h>
#include <perfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <thread>

#define UNHOOKED __attribute__((no_instrument_function))
#define CALLED __attribute__((noinline))

static const int THREADS = 4;

namespace app
{

CALLED void leaf()
{
}

CALLED void branch()
{
    PERFD_SCOPE("inner");
    leaf();
}

CALLED void thrower()
{
    leaf();
    throw 1;
}

CALLED void passer()
{
    PERFD_SCOPE("guarded");
    thrower();
}

CALLED void catcher()
{
    try {
        passer();
    } catch (int) {
        leaf();
    }
}

CALLED void team()
{
#pragma omp parallel num_threads(3)
    leaf();
}

} // namespace app

UNHOOKED static void step()
{
    PERFD_BEGIN("step");
    app::branch();
    PERFD_END("step");
}

UNHOOKED static void steps(int count)
{
    for (int i = 0; i < count; i++)
        step();
}

static std::atomic<int> started;
static std::atomic<bool> is_over;
static std::atomic<long> steps_taken;

UNHOOKED static void counted_steps()
{
    for (started++; started < THREADS;)
        std::this_thread::yield();
    steps(5000);
}

/* The second half begins at the end of input. */
UNHOOKED static void steps_twice()
{
    steps(5000);
    if (++started == THREADS) {
        puts("ready");
        fflush(stdout);
    }
    while (!is_over)
        usleep(1000);
    steps(5000);
}

UNHOOKED static void endless_steps()
{
    while (!is_over) {
        steps(200);
        steps_taken += 200;
        usleep(100);
    }
}

UNHOOKED static void in_threads(void (*body)())
{
    std::thread threads[THREADS];
    for (std::thread &thread : threads)
        thread = std::thread(body);
    while (getchar() != EOF)
        continue;
    is_over = true;
    for (std::thread &thread : threads)
        thread.join();
    printf("%ld\n", steps_taken.load());
}

UNHOOKED static void forks()
{
    perfd_begin("outer");
    perfd_end("outer");
    PERFD_SCOPE("outer");
    steps(3);
    if (fork() == 0) {
        steps(10);
        return;
    }
    wait(nullptr);
    steps(1);
}

UNHOOKED static void teams()
{
    for (const char *name : {"setup", "solve", "solve", "solve"}) {
        perfd::scope scope(name);
        app::team();
    }
}

UNHOOKED static void exceptions()
{
    for (int i = 0; i < 3; i++) {
        app::catcher();
        app::leaf();
    }
}

UNHOOKED int main(int, char **argv)
{
    if (strcmp(argv[1], "counted") == 0)
        in_threads(counted_steps);
    else if (strcmp(argv[1], "twice") == 0)
        in_threads(steps_twice);
    else if (strcmp(argv[1], "endless") == 0)
        in_threads(endless_steps);
    else if (strcmp(argv[1], "fork") == 0)
        forks();
    else if (strcmp(argv[1], "teams") == 0)
        teams();
    else
        exceptions();
    return 0;
}
