/* Things that a program can do which perfd's handlers, thread or memory might get in the way of. */
#include <dlfcn.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "scenario.h"

static void on_signal(int number)
{
    CHECK(number == SIGUSR1 && write(STDOUT_FILENO, "handled\n", 8) == 8);
}

/* As Python's subprocess does before exec. */
static void vfork_child_resets_a_handler(char **arguments)
{
    (void)arguments;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESETHAND},
              NULL);
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        signal(SIGUSR1, SIG_DFL); /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    }
    CHECK(wait_status(child) == 0);
    raise(SIGUSR1);
}

static void signal_in_sigsuspend(char **arguments)
{
    (void)arguments;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    sigprocmask(SIG_BLOCK, &all, NULL);
    kill(getpid(), SIGTERM);
    sigsuspend(&none);
    say("survived");
}

static void *print_later(void *unused)
{
    sleep_s(0.2);
    say("result accepted");
    return unused;
}

/* With the daemon stopped, the last report takes longer than the other thread sleeps. */
static void abort_beside_a_thread(char **arguments)
{
    (void)arguments;
    visit("work", 1);
    hold();
    start_thread(print_later, NULL);
    abort();
}

static void print_lockable_size(char **arguments)
{
    (void)arguments;
    char line[256];
    visit("work", 1);
    sleep_s(0.15);
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmSize:", 7) == 0) /* what mlockall holds against the limit */
            printf("lockable_kb %ld\n", strtol(line + 7, NULL, 10));
    fclose(status);
}

static void brief_peak(char **arguments)
{
    (void)arguments;
    const size_t size = 60 << 20;
    munmap(
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
        size);
}

static void *load(void *path)
{
    CHECK(dlopen(path, RTLD_NOW));
    return NULL;
}

static void load_in_a_thread_and_leave(char **arguments)
{
    pthread_join(start_thread(load, arguments[0]), NULL);
    printf("buffered\n");
    pthread_exit(NULL);
}

static void child_leaves_by_the_system_call(char **arguments)
{
    (void)arguments;
    pid_t child = fork();
    if (child == 0)
        syscall(SYS_exit, 7);
    printf("%d\n", WEXITSTATUS(wait_status(child)));
}

static jmp_buf way_out;

static void jump_out(int number)
{
    longjmp(way_out, number); /* NOLINT(bugprone-signal-handler) */
}

static void *change_group(void *unused)
{
    CHECK(setgid(getgid()) == 0);
    return unused;
}

/* setgid waits for every thread to take the signal that the sampler shares. */
static void jump_out_of_a_handler(char **arguments)
{
    (void)arguments;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = jump_out, .sa_flags = SA_ONSTACK}, NULL);
    if (!setjmp(way_out))
        raise(SIGUSR1);
    pthread_join(start_thread(change_group, NULL), NULL);
    say("changed");
}

static void *visit_and_work(void *unused)
{
    visit("a name that both threads use", 1);
    burn_cpu_s(0.15);
    return unused;
}

static void two_busy_threads(char **arguments)
{
    (void)arguments;
    pthread_t one = start_thread(visit_and_work, NULL), other = start_thread(visit_and_work, NULL);
    pthread_join(one, NULL);
    pthread_join(other, NULL);
}

static void *work_briefly(void *unused)
{
    burn_cpu_s(0.001);
    return unused;
}

static void many_brief_threads(char **arguments)
{
    (void)arguments;
    for (int i = 0; i < 1500; i++)
        pthread_join(start_thread(work_briefly, NULL), NULL);
}

static void *copy_a_mebibyte(void *unused)
{
    static char bytes[1 << 20];
    const int fd = open("/dev/zero", O_RDWR);
    CHECK(read(fd, bytes, sizeof bytes) > 0 && write(fd, bytes, sizeof bytes) > 0);
    close(fd);
    return unused;
}

/* The parent moves one mebibyte in a thread that ends and two itself, and each child moves one. */
static void children_move_bytes(char **arguments)
{
    (void)arguments;
    visit("work", 1);
    pthread_join(start_thread(copy_a_mebibyte, NULL), NULL);
    hold();
    for (int i = 0; i < 2; i++) {
        const pid_t child = fork();
        if (child == 0) {
            visit("work", 1);
            copy_a_mebibyte(NULL);
            exit(0);
        }
        CHECK(wait_status(child) == 0);
        hold();
        copy_a_mebibyte(NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"vfork", vfork_child_resets_a_handler},
        {"sigsuspend", signal_in_sigsuspend},
        {"abort", abort_beside_a_thread},
        {"lockable", print_lockable_size},
        {"peak", brief_peak},
        {"raw-exit", child_leaves_by_the_system_call},
        {"jump", jump_out_of_a_handler},
        {"busy", two_busy_threads},
        {"brief", many_brief_threads},
        {"io", children_move_bytes},
        {"load", load_in_a_thread_and_leave},
    };
    (void)argc;
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
