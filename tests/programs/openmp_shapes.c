/* OpenMP constructs with known counts. Usage: openmp_shapes SCENARIO. Sleeps stand for work, so
 * that times hold on a busy machine; what the program measures itself it prints as "NAME VALUE". */
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perfd.h"

#define THREADS 3
#define STEPS 5

static atomic_long total;

static void mark(const char *name)
{
    perfd_begin(name);
    total++;
    perfd_end(name);
}

static void constructs(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest_lock;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest_lock);
    for (int step = 0; step < STEPS; step++) {
        perfd_begin("step");
#pragma omp parallel num_threads(THREADS) /* first region */
        {
#pragma omp for schedule(dynamic) /* dynamic loop */
            for (int i = 0; i < 10; i++)
                mark("dynamic");
#pragma omp for schedule(static) nowait
            for (int i = 0; i < 7; i++)
                mark("static");
#pragma omp single nowait
            mark("alone");
#pragma omp sections
            {
#pragma omp section
                mark("section");
#pragma omp section
                mark("section");
            }
#pragma omp critical
            mark("guarded");
#pragma omp barrier
            omp_set_lock(&lock);
            if (!omp_test_lock(&lock))
                mark("locked");
            omp_unset_lock(&lock);
            omp_set_nest_lock(&nest_lock);
            omp_set_nest_lock(&nest_lock);
            mark("locked");
            omp_unset_nest_lock(&nest_lock);
            omp_unset_nest_lock(&nest_lock);
        }
#pragma omp parallel num_threads(2) /* second region */
        mark("second");
        perfd_end("step");
    }
}

/* The last thread is slow, and long serial phases lie between the regions and after them. */
static void imbalance(void)
{
    double waited_s = 0, idle_s = 0;
    for (int step = 0; step < 2; step++) {
        double arrived[THREADS];
        perfd_begin("step");
#pragma omp parallel num_threads(THREADS)
        {
            usleep(omp_get_thread_num() == THREADS - 1 ? 150000 : 1000);
            arrived[omp_get_thread_num()] = omp_get_wtime();
        }
        const double joined = omp_get_wtime();
        perfd_end("step");
        for (int i = 0; i < THREADS; i++)
            waited_s += joined - arrived[i];
        usleep(400000);
        idle_s += (THREADS - 1) * (omp_get_wtime() - joined);
    }
    printf("waited_s %f\nidle_s %f\n", waited_s, idle_s);
}

static void hold(const char *word)
{
    puts(word);
    fflush(stdout);
    getchar();
}

/* Each line of input lets it go one step further. */
static void stages(void)
{
    for (int round = 0; round < 2; round++) {
        perfd_begin("step");
#pragma omp parallel num_threads(THREADS)
        if (omp_get_thread_num() == 0)
            hold("inside");
        perfd_end("step");
        hold("outside");
    }
}

static long fibonacci(int n)
{
    long a = n, b = 0;
    perfd_begin("fibonacci");
    if (n >= 2) {
#pragma omp task shared(a) /* left task */
        a = fibonacci(n - 1);
#pragma omp task shared(b) /* right task */
        b = fibonacci(n - 2);
#pragma omp taskwait
    }
    perfd_end("fibonacci");
    return a + b;
}

static void recursion(void)
{
#pragma omp parallel
#pragma omp master
    total = fibonacci(18);
}

static void untied(void)
{
#pragma omp parallel
#pragma omp master
    for (int i = 0; i < 500; i++) {
#pragma omp task untied
        {
            perfd_begin("moving");
#pragma omp task
            mark("child");
#pragma omp taskyield
            mark("middle");
#pragma omp taskwait
            perfd_end("moving");
        }
    }
}

/* All tasks run while their threads are in the region's last barrier. */
static void late_tasks(void)
{
    double worked_s = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
    {
        perfd_begin("producer");
        for (int i = 0; i < 8; i++) {
#pragma omp task
            {
                const double start = omp_get_wtime();
                usleep(50000);
                const double took_s = omp_get_wtime() - start;
#pragma omp atomic
                worked_s += took_s;
            }
        }
        perfd_end("producer");
    }
    printf("worked_s %f\n", worked_s);
}

static void task_forms(void)
{
    int token = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp master
    {
#pragma omp task if (0)
        mark("undeferred");
#pragma omp task depend(out : token)
        mark("source");
#pragma omp taskwait depend(in : token)
#pragma omp taskloop num_tasks(4)
        for (int i = 0; i < 12; i++)
            mark("chunk");
        mark("after");
    }
#pragma omp task
    mark("orphan");
#pragma omp taskwait
    total += token;
}

static void nested(void)
{
    omp_set_max_active_levels(2);
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2)
        {
            const char *name = omp_get_thread_num() ? "right" : "left";
            perfd_begin(name);
#pragma omp parallel num_threads(THREADS)
            mark("leaf");
            perfd_end(name);
        }
    }
}

static void teams(void)
{
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(1)
    mark("leaf");
}

/* Deeper than the stretch in which a worker finds its way down. */
static void deep(void)
{
    for (int i = 0; i < 150; i++)
        perfd_begin(i % 2 ? "odd" : "even");
#pragma omp parallel num_threads(THREADS)
    mark("leaf");
    for (int i = 150; i-- > 0;)
        perfd_end(i % 2 ? "odd" : "even");
}

static void unrecorded(void)
{
    perfd_begin("step");
    perfd_recording(0);
#pragma omp parallel num_threads(THREADS)
    {
        mark("hidden");
#pragma omp barrier
#pragma omp master
        {
            perfd_begin("hidden");
            perfd_recording(1);
#pragma omp task if (0)
            mark("in task");
            perfd_end("hidden");
        }
    }
    perfd_end("step");
}

static void forking(void)
{
#pragma omp parallel num_threads(THREADS)
    mark("parent");
    if (fork() == 0) {
#pragma omp parallel num_threads(THREADS)
        mark("child");
        exit(0);
    }
    wait(NULL);
}

/* Many short regions of changing size, for a reporter that looks in as often as it can. */
static void churn(void)
{
    for (int step = 0; step < 3000; step++) {
        perfd_begin(step % 2 ? "odd" : "even");
#pragma omp parallel num_threads(2 + step % 3)
        mark("leaf");
        perfd_end(step % 2 ? "odd" : "even");
        usleep(50);
    }
}

static void crowded(void)
{
    for (int step = 0; step < 400; step++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", step);
        perfd_begin(name);
#pragma omp parallel num_threads(THREADS)
        {
#pragma omp task
            mark("leaf");
#pragma omp barrier
        }
        perfd_end(name);
    }
}

static void binding(void)
{
    cpu_set_t used;
    CPU_ZERO(&used);
#pragma omp parallel num_threads(2)
    {
        cpu_set_t own;
        sched_getaffinity(0, sizeof own, &own);
#pragma omp critical
        CPU_OR(&used, &used, &own);
    }
    printf("cpus %d\n", CPU_COUNT(&used));
}

static void serial(void)
{
    mark("serial");
}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    {"constructs", constructs}, {"imbalance", imbalance},
    {"stages", stages},         {"recursion", recursion},
    {"untied", untied},         {"late_tasks", late_tasks},
    {"task_forms", task_forms}, {"nested", nested},
    {"teams", teams},           {"deep", deep},
    {"unrecorded", unrecorded}, {"forking", forking},
    {"churn", churn},           {"crowded", crowded},
    {"binding", binding},       {"serial", serial},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            printf("total %ld\n", (long)total);
            return 0;
        }
    }
    return 2;
}
