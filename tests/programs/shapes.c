/* Call trees and thread counts of unusual size. */
#include <setjmp.h>
#include <stdatomic.h>

#include "scenario.h"

static pthread_barrier_t barrier;
static pthread_key_t key;
static atomic_int stop, holding;

static void descend(long depth)
{
    PERFD_BEGIN("recurse");
    if (depth > 1)
        descend(depth - 1);
    else
        hold();
    PERFD_END("recurse");
}

static void deep(char **arguments)
{
    double start = now_s();
    descend(atol(arguments[0]));
    printf("elapsed %.9f\n", now_s() - start);
}

static void *meet(void *unused)
{
    PERFD_BEGIN("worker");
    visit("step", 10);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    PERFD_END("worker");
    return unused;
}

static void many_threads(char **arguments)
{
    static pthread_t threads[1000];
    (void)arguments;
    pthread_barrier_init(&barrier, NULL, COUNT(threads) + 1);
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(meet, NULL);
    pthread_barrier_wait(&barrier);
    hold();
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

static void *short_task(void *unused)
{
    PERFD_BEGIN("task");
    visit("step", 2);
    PERFD_END("task");
    return unused;
}

static void short_threads(char **arguments)
{
    for (long left = atol(arguments[0]); left > 0; left -= 4) {
        pthread_t threads[4];
        for (size_t i = 0; i < COUNT(threads); i++)
            threads[i] = start_thread(short_task, NULL);
        for (size_t i = 0; i < COUNT(threads); i++)
            pthread_join(threads[i], NULL);
    }
}

/* Times itself, from its first event to its last. */
static void *timed_thread(void *name)
{
    pthread_setname_np(pthread_self(), name);
    double start = now_s();
    perfd_begin(name);
    for (int i = 0; i < 10; i++) {
        PERFD_BEGIN("compute");
        burn_cpu_s(0.01);
        visit("tiny", 10000);
        PERFD_END("compute");
        PERFD_BEGIN("rest");
        sleep_s(0.1);
        PERFD_END("rest");
    }
    perfd_end(name);
    sleep_s(0.5);
    printf("%s %.9f\n", (const char *)name, now_s() - start);
    return NULL;
}

static void timed(char **arguments)
{
    (void)arguments;
    double start = now_s();
    pthread_t first = start_thread(timed_thread, "first");
    sleep_s(0.3);
    double second_start = now_s();
    pthread_t second = start_thread(timed_thread, "second");
    PERFD_BEGIN("join");
    pthread_join(first, NULL);
    printf("around-first %.9f\n", now_s() - start);
    pthread_join(second, NULL);
    printf("around-second %.9f\n", now_s() - second_start);
    PERFD_END("join");
    printf("shapes %.9f\n", now_s() - start);
}

static void *hammer(void *count)
{
    while (!atomic_load(&stop)) {
        PERFD_BEGIN("outer");
        PERFD_BEGIN("inner");
        PERFD_END("inner");
        PERFD_END("outer");
        ++*(long *)count;
    }
    return NULL;
}

static void busy(char **arguments)
{
    (void)arguments;
    long count = 0;
    pthread_t thread = start_thread(hammer, &count);
    hold();
    atomic_store(&stop, 1);
    pthread_join(thread, NULL);
    printf("count %ld\n", count);
}

static void *distinct_names(void *count)
{
    for (long i = 0; i < *(long *)count; i++) {
        char name[64];
        snprintf(name, sizeof name, "a name that is used only once, number %ld", i);
        perfd_begin(name);
        visit("inside", 1);
        perfd_end(name);
    }
    return NULL;
}

static void names(char **arguments)
{
    long count = atol(arguments[0]), thread_count = atol(arguments[1]);
    pthread_t threads[200];
    CHECK(thread_count <= (long)COUNT(threads));
    visit("early", 1);
    for (long i = 0; i < thread_count; i++)
        threads[i] = start_thread(distinct_names, &count);
    if (thread_count == 0)
        distinct_names(&count);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    visit("early", 1);
}

static void *hold_a_tree(void *unused)
{
    visit("holder", 1);
    atomic_fetch_add(&holding, 1);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void *outlive_the_holders(void *unused)
{
    pthread_t holders[200];
    pthread_barrier_init(&barrier, NULL, COUNT(holders) + 1);
    for (size_t i = 0; i < COUNT(holders); i++)
        holders[i] = start_thread(hold_a_tree, NULL);
    while (atomic_load(&holding) < (int)COUNT(holders))
        sleep_s(0.001);
    perfd_begin("late");
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < COUNT(holders); i++)
        pthread_join(holders[i], NULL);
    visit("inside", 1);
    perfd_end("late");
    return unused;
}

/* A thread begins a region while others hold all the memory, and ends it when they are gone. */
static void late_tree(char **arguments)
{
    (void)arguments;
    visit("early", 1);
    pthread_join(start_thread(outlive_the_holders, NULL), NULL);
}

static void branch(long depth)
{
    for (int side = 0; depth > 0 && side < 2; side++) {
        perfd_begin(side ? "left" : "right");
        branch(depth - 1);
        perfd_end(side ? "left" : "right");
    }
}

static void binary_tree(char **arguments)
{
    branch(atol(arguments[0]));
}

static void in_destructor(void *unused)
{
    (void)unused;
    visit("destructor", 1);
}

static void *end_badly(void *how)
{
    pthread_setspecific(key, how);
    perfd_end("entered before perfd looked");
    perfd_begin(how);
    pthread_barrier_wait(&barrier);
    if (strcmp(how, "exits") == 0)
        pthread_exit(NULL);
    if (strcmp(how, "cancelled") == 0)
        pause();
    return NULL;
}

static void thread_endings(char **arguments)
{
    static char *const ways[] = {"returns", "exits", "cancelled"};
    (void)arguments;
    pthread_key_create(&key, in_destructor);
    pthread_barrier_init(&barrier, NULL, 2);
    for (size_t i = 0; i < COUNT(ways); i++) {
        pthread_t thread = start_thread(end_badly, ways[i]);
        pthread_barrier_wait(&barrier);
        if (strcmp(ways[i], "cancelled") == 0)
            pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    PERFD_BEGIN("afterwards");
    sleep_s(1);
    PERFD_END("afterwards");
}

static void jump_out(void)
{
    static jmp_buf target;
    PERFD_BEGIN("try");
    if (setjmp(target) == 0) {
        PERFD_BEGIN("skipped");
        longjmp(target, 1);
    }
    PERFD_END("try");
}

static void jumps(char **arguments)
{
    (void)arguments;
    for (int i = 0; i < 100; i++)
        jump_out();
    visit("afterwards", 1);
}

static void null_arguments(char **arguments)
{
    (void)arguments;
    perfd_begin("outer");
    visit(NULL, 1);
    perfd_parameter_int(NULL, 1);
    perfd_parameter_string(NULL, NULL);
    perfd_counter(NULL, 1);
    perfd_metadata(NULL, NULL);
    perfd_metadata("key", NULL);
    perfd_end("outer");
    visit("afterwards", 1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"deep", deep},
        {"many-threads", many_threads},
        {"short-threads", short_threads},
        {"timed", timed},
        {"busy", busy},
        {"names", names},
        {"late-tree", late_tree},
        {"binary-tree", binary_tree},
        {"thread-endings", thread_endings},
        {"jumps", jumps},
        {"null-arguments", null_arguments},
    };
    (void)argc;
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
