/* Programs whose functions take a known CPU time. */
#include <dlfcn.h>
#include <threads.h>

#include "burn.h"
#include "scenario.h"

static APART void heavy(double seconds)
{
    BURN(seconds); /* the heavy line */
}

static APART void light(double seconds)
{
    BURN(seconds);
}

static void shares(char **arguments)
{
    (void)arguments;
    heavy(0.6);
    sleep_s(0.3);
    light(0.2);
}

static void regions(char **arguments)
{
    (void)arguments;
    light(0.1);
    perfd_begin("solve");
    heavy(0.3);
    perfd_begin("wait");
    sleep_s(0.2);
    perfd_end("wait");
    perfd_end("solve");
}

/* Each phase goes on until the test has seen it. */
static void phases(char **arguments)
{
    while (access(arguments[0], F_OK) != 0)
        heavy(0.02);
    while (access(arguments[1], F_OK) != 0)
        light(0.02);
}

static void *heavy_thread(void *unused)
{
    heavy(0.2);
    return unused;
}

static int light_thread(void *unused)
{
    light(0.2);
    return unused != NULL;
}

static void *idle_thread(void *unused)
{
    sleep_s(0.2);
    return unused;
}

static void threads(char **arguments)
{
    (void)arguments;
    thrd_t iso;
    pthread_t posix[] = {start_thread(heavy_thread, NULL), start_thread(heavy_thread, NULL),
                         start_thread(idle_thread, NULL)};
    CHECK(thrd_create(&iso, light_thread, NULL) == thrd_success);
    for (size_t i = 0; i < COUNT(posix); i++)
        pthread_join(posix[i], NULL);
    CHECK(thrd_join(iso, NULL) == thrd_success);
}

/* One worker, and one child that only starts a helper program. */
static void forks(char **arguments)
{
    visit("parent", 1);
    pid_t worker = fork();
    if (worker == 0) {
        heavy(0.3);
        _exit(0);
    }
    pid_t helper = fork();
    if (helper == 0) {
        execl("/bin/sh", "sh", "-c", arguments[0], (char *)NULL);
        _exit(1);
    }
    CHECK(wait_status(worker) == 0 && wait_status(helper) == 0);
}

static void *open_plugin(const char *path, double seconds)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    void (*run)(double);
    *(void **)&run = dlsym(library, "run");
    run(seconds);
    dlclose(library);
    return *(void **)&run;
}

/* The second takes the place of the first many times in each slice. */
static void plugins(char **arguments)
{
    int shared_address = 0;
    for (int i = 0; i < 15; i++)
        shared_address += open_plugin(arguments[0], 0.03) == open_plugin(arguments[1], 0.01);
    CHECK(shared_address > 0);
}

static APART void by_left(double seconds)
{
    heavy(seconds);
}

static APART void by_right(double seconds)
{
    volatile char large_frame[100000] __attribute__((aligned(64)));
    large_frame[0] = 0;
    heavy(seconds + large_frame[0]);
}

static APART void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        light(0.1);
    __asm__ volatile("");
}

static void callers(char **arguments)
{
    (void)arguments;
    by_left(0.3);
    by_right(0.1);
    recurse(1000);
}

/* Hand-written code whose unwind table points far from the stack. */
void misdescribed(long rounds);
#ifdef __x86_64__
__asm__(".pushsection .text\n.type misdescribed, @function\nmisdescribed:\n.cfi_startproc\n"
        ".cfi_def_cfa %rdi, 8\n1: dec %rdi\njnz 1b\nret\n.cfi_endproc\n"
        ".size misdescribed, . - misdescribed\n.popsection");
#endif

static void wrong_tables(char **arguments)
{
    (void)arguments;
    for (double end_s = cpu_s() + 0.2; cpu_s() < end_s;)
        misdescribed(1000000);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"shares", shares},   {"regions", regions},
        {"phases", phases},   {"threads", threads},
        {"forks", forks},     {"plugins", plugins},
        {"callers", callers}, {"wrong-tables", wrong_tables},
    };
    (void)argc;
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
