/* Threads that come and go and use all of the API, until stdin gets a line. Prints their turns. */
#include <stdatomic.h>
#include <stdbool.h>

#include "scenario.h"

#define TURNS_PER_THREAD 20

static atomic_bool is_over;
static atomic_long turns;

static void take_turn(long turn)
{
    char name[32];
    snprintf(name, sizeof name, "name-%ld", turn / 8 % 500);
    perfd_begin("turn");
    perfd_begin(name);
    perfd_parameter_int("n", turn % 3);
    perfd_work(1, 8);
    perfd_end(name);
    perfd_counter("turn", (double)turn);
    perfd_metadata("latest", name);
    perfd_rewind_begin("attempt");
    for (int i = 0; i < 300; i++) {
        PERFD_BEGIN("hot");
        PERFD_END("hot");
    }
    (turn % 2 ? perfd_rewind_keep : perfd_rewind_discard)("attempt");
    perfd_end("turn");
}

/* The program's own atomics are relaxed, so that they hide no race of perfd's. */
static void *work(void *unused)
{
    for (int i = 0; i < TURNS_PER_THREAD; i++) {
        take_turn(atomic_fetch_add_explicit(&turns, 1, memory_order_relaxed));
        usleep(10000);
    }
    return unused;
}

static void *start_workers(void *unused)
{
    do
        pthread_join(start_thread(work, NULL), NULL);
    while (!atomic_load_explicit(&is_over, memory_order_relaxed));
    return unused;
}

int main(void)
{
    pthread_t starters[3];
    for (size_t i = 0; i < COUNT(starters); i++)
        starters[i] = start_thread(start_workers, NULL);
    hold();
    is_over = true;
    for (size_t i = 0; i < COUNT(starters); i++)
        pthread_join(starters[i], NULL);
    printf("turns %ld\n", atomic_load(&turns));
    return 0;
}
