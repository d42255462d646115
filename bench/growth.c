/* growth THREADS PATHS SECONDS: each thread visits its call paths, all of them in every slice. The
 * first prints what a pair costs it in each pass. */
#define _GNU_SOURCE
#include <perfd.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "rounds.h"

#define LEAVES 100
#define BRANCHES_MAX 1000
#define PASSES_A_SECOND 20

static char names[BRANCHES_MAX][16];
static long branches, passes;

static void visit_all(void)
{
    for (long branch = 0; branch < branches; branch++) {
        perfd_begin(names[branch]);
        for (int leaf = 1; leaf < LEAVES; leaf++) {
            perfd_begin(names[leaf]);
            perfd_end(names[leaf]);
        }
        perfd_end(names[branch]);
    }
}

static void *run(void *is_first)
{
    for (long pass = 0; pass < passes; pass++) {
        const double start_ns = cpu_ns();
        visit_all();
        if (is_first)
            printf("pair %.3f\n", (cpu_ns() - start_ns) / (double)(branches * LEAVES));
        usleep(1000000 / PASSES_A_SECOND);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const long count = strtol(argv[1], NULL, 10);
    branches = strtol(argv[2], NULL, 10) / LEAVES;
    passes = strtol(argv[3], NULL, 10) * PASSES_A_SECOND;
    if (count < 1 || branches > BRANCHES_MAX)
        return 2;
    for (int i = 0; i < BRANCHES_MAX; i++)
        snprintf(names[i], sizeof names[i], "region %d", i);
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    for (long i = 1; threads && i < count; i++)
        pthread_create(&threads[i], NULL, run, NULL);
    run(names);
    for (long i = 1; threads && i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return 0;
}
