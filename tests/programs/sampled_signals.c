/* Programs that would notice a sampler's signal. Each fails a CHECK, or dies, if it does. */
#include <poll.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>

#include "burn.h"
#include "scenario.h"

static volatile sig_atomic_t caught[NSIG];

static APART void heavy(double seconds)
{
    BURN(seconds);
}

static void count(int number)
{
    caught[number] = caught[number] + 1;
}

static void sleeps(char **arguments)
{
    (void)arguments;
    for (int i = 0; i < 300; i++) {
        heavy(0.0007);
        sleep_s(0.0001);
        CHECK(poll(NULL, 0, i % 8 == 0) == 0);
    }
}

static void own_timers(char **arguments)
{
    (void)arguments;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = count}, NULL);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN};
    CHECK(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 50000000}}, NULL) == 0);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 50000}}, NULL) == 0);
    heavy(0.2);
    while (!caught[SIGPROF] || !caught[SIGRTMIN])
        heavy(0.01);
    for (int number = 1; number < NSIG; number++)
        CHECK(caught[number] == (number == SIGPROF || number == SIGRTMIN));
}

static void resets(char **arguments)
{
    (void)arguments;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_IGN);
    heavy(0.1);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    heavy(0.1);
}

static void blocks(char **arguments)
{
    (void)arguments;
    sigset_t all, pending;
    struct signalfd_siginfo information;
    memset(&all, 0xff, sizeof all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    heavy(0.2);
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGRTMIN - 1) != 1);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    CHECK(read(fd, &information, sizeof information) == -1 && errno == EAGAIN);
    sigemptyset(&all);
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000000}, &all) == 0);
}

static void *busy_thread(void *unused)
{
    heavy(0.2);
    return unused;
}

/* The C library carries this to the other threads by the signal that the sampler shares. */
static void changes_user(char **arguments)
{
    (void)arguments;
    pthread_t thread = start_thread(busy_thread, NULL);
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        CHECK(setuid(getuid()) == 0);
        sleep_s(0.005);
    }
}

static void burn_in_handler(int number)
{
    for (volatile int round = 0; round < 30000000; round = round + 1) {
    }
    count(number);
}

static void on_signal_stack(void (*handler)(int), size_t size)
{
    const size_t page = (size_t)getpagesize();
    char *pages =
        mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages, page, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = pages + page, .ss_size = size}, NULL) == 0);
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK}, shown;
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &shown) == 0);
    CHECK(sigismember(&shown.sa_mask, SIGRTMIN - 1) != 1);
}

static volatile size_t frame_bytes;

static void measure_frame(int number)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    frame_bytes = (uintptr_t)stack.ss_sp + stack.ss_size - (uintptr_t)&number;
}

/* It has room for the frame of one signal, and not of two. */
static void small_stack(char **arguments)
{
    (void)arguments;
    on_signal_stack(measure_frame, 1 << 20);
    raise(SIGUSR1);
    on_signal_stack(burn_in_handler, frame_bytes + 1024 < 2048 ? 2048 : frame_bytes + 1024);
    raise(SIGUSR1);
    CHECK(caught[SIGUSR1] == 1);
    heavy(0.2);
}

static void exec_in_handler(int number)
{
    burn_in_handler(number);
    execl("/proc/self/exe", "sampled_signals", "unblocks", (char *)NULL);
}

/* Samples wait while a handler runs on a signal stack, so one is pending at this exec. */
static void execs(char **arguments)
{
    (void)arguments;
    on_signal_stack(exec_in_handler, 8192); /* samples are held once any stack is small */
    on_signal_stack(exec_in_handler, 1 << 20);
    raise(SIGUSR1);
    CHECK(!"exec returned");
}

static void unblocks(char **arguments)
{
    (void)arguments;
    heavy(0.2);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"sleeps", sleeps}, {"own-timers", own_timers},     {"resets", resets},
        {"blocks", blocks}, {"changes-user", changes_user}, {"small-stack", small_stack},
        {"execs", execs},   {"unblocks", unblocks},
    };
    (void)argc;
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
