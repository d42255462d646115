/* The program that perfctl doctor measures. It ships built, since compute nodes often have no
 * compiler, and finds MPI and OpenMP at run time, so that it starts where they are missing. */
#include "cli/doctor/doctor_probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client-lib/core/adapter.h"

static double now_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Prints a time that is surely inside the region "nap", and one that surely contains it. */
static int regions(const char *unused)
{
    (void)unused;
    for (int i = 0; i < PROBE_CALLS; i++) {
        perfd_begin(PROBE_REGION);
        perfd_end(PROBE_REGION);
    }
    const double before_s = now_s(CLOCK_MONOTONIC);
    perfd_begin("nap");
    const double start_s = now_s(CLOCK_MONOTONIC);
    usleep(20000);
    const double inner_s = now_s(CLOCK_MONOTONIC) - start_s;
    perfd_end("nap");
    printf("%.9f %.9f\n", inner_s, now_s(CLOCK_MONOTONIC) - before_s);
    return EXIT_SUCCESS;
}

static void read_clock(int times)
{
    while (times-- > 0)
        perfd_ticks();
}

static void mark_region(int times)
{
    while (times-- > 0) {
        PERFD_BEGIN(PROBE_REGION);
        PERFD_END(PROBE_REGION);
    }
}

/* The best of several rounds, which is the one that nothing interrupted. */
static double cost_s(void (*repeat)(int times))
{
    enum {
        ROUNDS = 20,
        TIMES = 5000
    };
    double best_s = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double start_s = now_s(CLOCK_MONOTONIC);
        repeat(TIMES);
        const double each_s = (now_s(CLOCK_MONOTONIC) - start_s) / TIMES;
        if (round == 0 || each_s < best_s)
            best_s = each_s;
    }
    return best_s;
}

static int costs(const char *unused)
{
    (void)unused;
    const double read_s = cost_s(read_clock);
    printf("%g %g\n", read_s, cost_s(mark_region));
    return EXIT_SUCCESS;
}

/* Exported, so that it keeps its name in a stripped installation. */
int probe_spin(const char *unused);
int probe_spin(const char *unused)
{
    (void)unused;
    perfd_begin(PROBE_REGION);
    const double start_s = now_s(CLOCK_THREAD_CPUTIME_ID);
    while (now_s(CLOCK_THREAD_CPUTIME_ID) - start_s < PROBE_SPIN_S)
        for (volatile int i = 0; i < 200000; i++)
            continue;
    perfd_end(PROBE_REGION);
    return EXIT_SUCCESS;
}

static void mark_once(void *unused)
{
    (void)unused;
    mark_region(1);
}

/* What gcc makes of a parallel region. */
static int openmp(const char *unused)
{
    (void)unused;
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) =
        dlsym(RTLD_DEFAULT, "GOMP_parallel");
    if (!parallel)
        return EXIT_FAILURE;
    parallel(mark_once, NULL, PROBE_THREADS, 0);
    return EXIT_SUCCESS;
}

static int write_file(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    return fd >= 0 && write(fd, "x", 1) == 1 && close(fd) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Prints the file and the version's first line, or nothing if there is no such MPI. */
static int describe_mpi(const char *library)
{
    static char version[16384]; /* twice the most that any MPI writes */
    const struct link_map *map;
    int length;
    void *handle = dlopen(library, RTLD_LAZY | RTLD_GLOBAL);
    int (*get_version)(char *, int *) = handle ? dlsym(handle, "PMPI_Get_library_version") : NULL;
    if (get_version && get_version(version, &length) == 0 &&
        dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0)
        printf("%s\n%.*s\n", map->l_name, (int)strcspn(version, ",\n"), version);
    return EXIT_SUCCESS;
}

static int start_mpi(const char *library)
{
    /* One process needs neither Open MPI's daemon nor a network. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self", 1);
    setenv("UCX_TLS", "self,sm", 1);
    /* What a program's own calls are bound to: libperfd-mpi hides these from plain dlsym. */
    int (*init)(int *, char ***) = dlvsym(RTLD_DEFAULT, "MPI_Init", "PERFD_MPI");
    int (*finalize)(void) = init ? dlvsym(RTLD_DEFAULT, "MPI_Finalize", "PERFD_MPI") : NULL;
    if (!finalize || !dlopen(library, RTLD_LAZY | RTLD_GLOBAL)) {
        fprintf(stderr, "%s\n", dlerror());
        return EXIT_FAILURE;
    }
    return init(NULL, NULL) == 0 && finalize() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct {
    const char *name;
    int (*run)(const char *operand);
} actions[] = {
    {"regions", regions},  {"costs", costs},   {"spin", probe_spin},           {"openmp", openmp},
    {"write", write_file}, {"mpi", start_mpi}, {"describe-mpi", describe_mpi},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof actions / sizeof *actions; i++)
        if (strcmp(argv[1], actions[i].name) == 0)
            return actions[i].run(argc > 2 ? argv[2] : "");
    fputs("this program is a part of perfctl doctor\n", stderr);
    return EXIT_FAILURE;
}
