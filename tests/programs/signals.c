/* Signals that end a program, and programs that handle their own. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "scenario.h"

static volatile sig_atomic_t caught;
static sigjmp_buf recovery;
static struct sigaction previous;

static void count(int number)
{
    (void)number;
    caught++;
}

static void raises(char **arguments)
{
    raise(atoi(arguments[0]));
    say("survived");
}

static void waits(char **arguments)
{
    (void)arguments;
    hold();
}

static volatile char *forbidden_page(void)
{
    return mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *write_to_forbidden_page(void *unused)
{
    *forbidden_page() = 1;
    return unused;
}

static long overflow_stack(long depth)
{
    volatile char frame[512] = {1};
    return depth < 0 ? 0 : overflow_stack(depth + 1) + frame[depth % 512];
}

static void faults(char **arguments)
{
    const char *how = arguments[0];
    int ends[2];
    if (strcmp(how, "write") == 0)
        write_to_forbidden_page(NULL);
    if (strcmp(how, "thread") == 0)
        pthread_join(start_thread(write_to_forbidden_page, NULL), NULL);
    if (strcmp(how, "bus") == 0)
        *(volatile char *)mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0) = 1;
    if (strcmp(how, "trap") == 0)
        __builtin_trap();
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "stack") == 0)
        printf("%ld\n", overflow_stack(0));
    if (strcmp(how, "pipe") == 0)
        CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "", 1) == 1);
    say("survived");
}

static void print_dispositions(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    stack_t stack;
    CHECK(sigaltstack(NULL, &stack) == 0);
    printf("signal stack %d %zu\n", stack.ss_flags, stack.ss_size);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK(sigaction(number, NULL, &action) == 0);
        const char *handler = action.sa_handler == SIG_DFL   ? "default"
                              : action.sa_handler == SIG_IGN ? "ignored"
                              : action.sa_handler == count   ? "count"
                                                             : "a stranger";
        int flags = action.sa_flags & (SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER);
        printf("%d %s %#x %d\n", number, handler, flags, sigismember(&blocked, number));
    }
}

static void dispositions(char **arguments)
{
    (void)arguments;
    print_dispositions();
    CHECK(signal(SIGTERM, count) == SIG_DFL);
    CHECK(sysv_signal(SIGHUP, count) == SIG_DFL);
    CHECK(signal(SIGSEGV, SIG_IGN) == SIG_DFL);
    CHECK(signal(SIGKILL, count) == SIG_ERR && errno == EINVAL);
    CHECK(sigaction(1000, NULL, &previous) == -1 && errno == EINVAL);
    print_dispositions();
    raise(SIGTERM);
    raise(SIGHUP);
    raise(SIGSEGV);
    CHECK(caught == 2);
    CHECK(signal(SIGTERM, SIG_DFL) == count);
    CHECK(signal(SIGSEGV, SIG_DFL) == SIG_IGN);
    print_dispositions();
}

static void restore_and_raise(int number)
{
    CHECK(write(STDOUT_FILENO, "handler\n", 8) == 8);
    sigaction(number, &previous, NULL);
    raise(number);
}

/* As the crash handlers of MPI libraries and interpreters do. */
static void reraises(char **arguments)
{
    struct sigaction action = {.sa_handler = restore_and_raise};
    CHECK(sigaction(atoi(arguments[0]), &action, &previous) == 0);
    raises(arguments);
}

static void one_shot(char **arguments)
{
    struct sigaction action = {.sa_handler = count, .sa_flags = SA_RESETHAND};
    CHECK(sigaction(atoi(arguments[0]), &action, NULL) == 0);
    raises(arguments);
    raises(arguments);
}

static void jump_back(int number, siginfo_t *info, void *context)
{
    (void)context;
    siglongjmp(recovery, number == SIGSEGV && info->si_code == SEGV_ACCERR ? 1 : 2);
}

/* As garbage collectors do. */
static void recovers(char **arguments)
{
    struct sigaction action = {.sa_sigaction = jump_back, .sa_flags = SA_SIGINFO};
    (void)arguments;
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
    switch (sigsetjmp(recovery, 1)) {
    case 0:
        write_to_forbidden_page(NULL);
        break;
    case 1:
        visit("recovered", 1);
        break;
    default:
        say("wrong details");
    }
}

/* A signal that the program blocks must stay pending, and not land in a thread of perfd's. */
static void takes_with_sigwait(char **arguments)
{
    sigset_t all;
    (void)arguments;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    static const int numbers[] = {SIGTERM, SIGINT, SIGUSR1, SIGALRM, SIGCHLD, SIGPIPE};
    for (size_t i = 0; i < COUNT(numbers); i++)
        kill(getpid(), numbers[i]);
    sleep_s(0.25);
    for (size_t i = 0; i < COUNT(numbers); i++)
        printf("%d\n", sigtimedwait(&all, NULL, &(struct timespec){0}));
}

/* Counts one signal for as long as the test likes. */
static void counts(char **arguments)
{
    CHECK(signal(atoi(arguments[0]), count) != SIG_ERR);
    say("counting");
    while (!caught)
        usleep(1000);
    hold();
    printf("caught %d\n", (int)caught);
}

static void visit_in_handler(int number)
{
    visit("handler", 1);
    count(number);
}

static void regions_in_handler(char **arguments)
{
    long rounds = 0;
    (void)arguments;
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = visit_in_handler}, NULL) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; caught < 2000; rounds++) {
        char name[32];
        snprintf(name, sizeof name, "name %ld", rounds % 5000);
        visit(name, 1);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", rounds + caught);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"raises", raises},     {"waits", waits},
        {"faults", faults},     {"dispositions", dispositions},
        {"reraises", reraises}, {"one-shot", one_shot},
        {"recovers", recovers}, {"sigwait", takes_with_sigwait},
        {"counts", counts},     {"regions-in-handler", regions_in_handler},
    };
    (void)argc;
    visit("before", 3);
    perfd_begin("open");
    int status = run_scenario(scenarios, COUNT(scenarios), argv);
    perfd_end("open");
    return status;
}
