/* Call patterns for compiler hooks. Usage: calls SCENARIO */
#include <alloca.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CALLED static __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
#define UNHOOKED static __attribute__((no_instrument_function, noinline))

#define STACK_BYTES (64 << 10)

static volatile long sink;
static sigjmp_buf landing;

CALLED void leaf(void)
{
    sink++;
}

/* Its frame reaches below those that a jump has just abandoned. */
CALLED void roomy(void)
{
    volatile char room[4000];
    room[0] = 1;
    sink += room[0];
    leaf();
}

INLINED void inlined(void)
{
    leaf();
}

CALLED int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

CALLED void growing(int bytes)
{
    volatile char *room = alloca((size_t)bytes);
    room[0] = 1;
    inlined();
}

CALLED long many_arguments(long a, long b, long c, long d, long e, long f, long g, long h)
{
    leaf();
    return a + b + c + d + e + f + g + h;
}

static long (*volatile with_many_arguments)(long, long, long, long, long, long, long,
                                            long) = many_arguments;
static long comparisons;

CALLED int compare(const void *left, const void *right)
{
    comparisons++;
    return *(const int *)left - *(const int *)right;
}

CALLED void plain(void)
{
    int numbers[100];
    errno = EDOM;
    for (int i = 0; i < 100; i++) {
        numbers[i] = i * 37 % 100;
        sink = with_many_arguments(1, 2, 3, 4, 5, 6, 7, 8);
        inlined();
        growing(1 + numbers[i] * 1000);
    }
    sink = fibonacci((int)(sink % 1) + 5);
    if (errno != EDOM)
        abort();
    qsort(numbers, 100, sizeof *numbers, compare);
    printf("%ld\n", comparisons);
}

CALLED void jumper(void)
{
    if (sink >= 0)
        siglongjmp(landing, 1);
}

INLINED void on_the_way(void)
{
    jumper();
}

CALLED void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        jumper();
    sink++;
}

UNHOOKED double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

CALLED void jumps(void)
{
    for (volatile int i = 0; i < 50; i++) {
        if (!sigsetjmp(landing, 0))
            descend(3);
        roomy();
        if (!sigsetjmp(landing, 0))
            on_the_way();
        leaf();
    }
    if (!sigsetjmp(landing, 0))
        descend(1);
    double start = seconds();
    usleep(50000);
    printf("%f\n", seconds() - start);
}

/* This kind of jump goes through no library, so only the stack shows it. */
static void *raw_landing[5];

CALLED void raw_jumper(void)
{
    __builtin_longjmp(raw_landing, 1);
}

CALLED void raw_descend(int depth)
{
    if (depth > 1)
        raw_descend(depth - 1);
    else if (sink >= 0)
        raw_jumper();
    sink++;
}

CALLED void raw_jumps(void)
{
    for (volatile int i = 0; i < 50; i++) {
        if (!__builtin_setjmp(raw_landing))
            raw_descend(2);
        if (i % 2)
            roomy();
    }
}

CALLED void *worker(void *count)
{
    for (long i = 0; i < (long)count; i++)
        leaf();
    return NULL;
}

CALLED void quit_thread(void)
{
    pthread_exit(NULL);
}

CALLED void farewell(void *unused)
{
    (void)unused;
    roomy();
}

CALLED void *quitter(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    quit_thread();
    return NULL;
}

CALLED void threads(void)
{
    pthread_t ids[9];
    pthread_key_t key;
    pthread_key_create(&key, farewell);
    for (int i = 0; i < 8; i++)
        pthread_create(&ids[i], NULL, worker, (void *)10000);
    pthread_create(&ids[8], NULL, quitter, &key);
    for (int i = 0; i < 9; i++)
        pthread_join(ids[i], NULL);
}

CALLED pid_t spawn(void)
{
    return fork();
}

CALLED void forks(void)
{
    leaf();
    pid_t child = spawn();
    roomy();
    if (child)
        waitpid(child, NULL, 0);
}

CALLED void last_words(void)
{
    leaf();
}

CALLED void give_up(void)
{
    exit(0);
}

CALLED void exits(void)
{
    atexit(last_words);
    give_up();
}

static volatile sig_atomic_t ticks;

CALLED void in_handler(void)
{
    ticks++;
}

CALLED void handler(int number)
{
    (void)number;
    in_handler();
}

CALLED void jumping_handler(int number)
{
    (void)number;
    ticks++;
    siglongjmp(landing, 1);
}

UNHOOKED void tick_every(long us, void (*function)(int))
{
    /* AddressSanitizer loses track at a jump from a signal stack that it does not know. */
    const int flags = function == jumping_handler ? 0 : SA_ONSTACK;
    const struct sigaction action = {.sa_handler = function, .sa_flags = flags};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, us}, {0, us}}, NULL);
}

CALLED void interrupted(void)
{
    long turns = 0;
    tick_every(50, handler);
    for (; ticks < 3000; turns++)
        roomy();
    tick_every(0, SIG_IGN);
    printf("%ld %d\n", turns, ticks);
}

/* The handler's stack lies above the frames that it interrupts. */
CALLED void signal_stack(void)
{
    char stack[STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    interrupted();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

CALLED void timeouts(void)
{
    if (!sigsetjmp(landing, 1))
        tick_every(50, jumping_handler);
    while (ticks < 2000)
        roomy();
    tick_every(0, SIG_IGN);
    fibonacci((int)(sink % 1));
}

static ucontext_t scheduler, task;

CALLED void yield(void)
{
    swapcontext(&task, &scheduler);
}

CALLED void coroutine(void)
{
    leaf();
    yield();
}

/* The task is never finished, and its stack is gone before the next call. */
CALLED void *coroutines(void *stack)
{
    getcontext(&task);
    task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&task, coroutine, 0);
    swapcontext(&scheduler, &task);
    munmap(stack, STACK_BYTES);
    roomy();
    return NULL;
}

CALLED void switches(void)
{
    void *stacks[2];
    for (int i = 0; i < 2; i++)
        stacks[i] =
            mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread; /* its own stack is likely to lie below the task's */
    pthread_create(&thread, NULL, coroutines, stacks[0]);
    pthread_join(thread, NULL);
    coroutines(stacks[1]);
}

CALLED void dive(int depth)
{
    if (depth > 1)
        dive(depth - 1);
    leaf();
}

CALLED void deep(void)
{
    leaf();
    for (int i = 0; i < 3; i++)
        dive(5000);
    leaf();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"plain", plain},
        {"jumps", jumps},
        {"raw_jumps", raw_jumps},
        {"threads", threads},
        {"forks", forks},
        {"exits", exits},
        {"interrupted", interrupted},
        {"signal_stack", signal_stack},
        {"timeouts", timeouts},
        {"switches", switches},
        {"deep", deep},
    };
    for (size_t i = 0; argc == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
