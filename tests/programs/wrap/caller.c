/* Calls libshapes in the way that its argument names, and prints every result. */
#include <complex.h>
#include <errno.h>
#include <perfd.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "shapes.h"

static jmp_buf landing;

static int in_region(int value)
{
    perfd_begin("callback");
    value = add(value, 1);
    perfd_end("callback");
    return value;
}

static void values(void)
{
    struct big big;
    for (int i = 0; i < 40; i++)
        big.cells[i] = i * i;
    big = grow(3, big, 5);
    for (int i = 0; i < 40; i++)
        printf("%ld ", big.cells[i]);
    printf("%a\n",
           many(1, 2.5, 3, 4.5f, 5, 6.5, 7, 8.5, 9, 10.5, 11, 12.5, 13, 14, 15, 16, 17, 18));
    printf("%La\n", extended(1, 3, 1e-18L));
    const double _Complex z = turn(1 + 2 * I);
    const struct pair pair = swap((struct pair){1.5, 2}, (struct pair){3.5, 4});
    printf("%a %a %a %ld\n", creal(z), cimag(z), pair.x, pair.n);
    errno = EDOM;
    const int before = errno_through(ERANGE), after = errno;
    printf("%d %d %d %d\n", before, after, sum(3, 1, 2, 3), add_by_jump(1, 2));
    perfd_begin("outer");
    printf("%d\n", apply(in_region, 1));
    perfd_end("outer");
}

static int jump_out(int value)
{
    longjmp(landing, value);
}

static int jump_within(int value)
{
    if (!setjmp(landing))
        apply(jump_out, 1);
    return add(value, 1);
}

static void jumps(void)
{
    for (volatile int round = 0; round < 3; round++)
        if (!setjmp(landing))
            apply(jump_out, 1);
    perfd_begin("after");
    printf("%d\n", apply(jump_within, 1));
    perfd_end("after");
}

static int wait_for_cancel(int value)
{
    pthread_cancel(pthread_self());
    return pause() + value;
}

static void clean_up(void *unused)
{
    printf("%d %p\n", count(), unused);
}

static void *work(void *unused)
{
    for (int i = 0; i < 10000; i++)
        add(i, i);
    pthread_cleanup_push(clean_up, NULL);
    apply(wait_for_cancel, 0);
    pthread_cleanup_pop(0);
    return unused;
}

static void threads(void)
{
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, &result);
        printf("%d\n", result == PTHREAD_CANCELED);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "values") == 0)
        values();
    else if (strcmp(argv[1], "jumps") == 0)
        jumps();
    else if (strcmp(argv[1], "threads") == 0)
        threads();
    else
        printf("%d\n", descend(100));
    return 0;
}
