/* The ways in which a process multiplies, changes and ends. Each first visits "before" 3 times. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>

#include "scenario.h"

static char *self;
static atomic_int stop, is_interning;

static void at_exit(void)
{
    visit("handler", 1);
    puts("handler ran");
}

static void *exit_now(void *unused)
{
    visit("thread", 2);
    exit(7);
    return unused;
}

static void end_by(char **arguments)
{
    const char *how = arguments[0];
    CHECK(atexit(at_exit) == 0);
    puts("buffered");
    perfd_begin("open");
    if (strcmp(how, "_exit") == 0)
        _exit(7);
    if (strcmp(how, "_Exit") == 0)
        _Exit(7);
    if (strcmp(how, "quick_exit") == 0)
        quick_exit(7);
    if (strcmp(how, "thread") == 0)
        pthread_join(start_thread(exit_now, NULL), NULL);
    exit(7);
}

static void *outlive(void *first_thread)
{
    pthread_join(*(pthread_t *)first_thread, NULL);
    sleep_s(0.3);
    visit("thread", 2);
    puts("buffered by the last thread");
    return NULL;
}

static void main_leaves(char **arguments)
{
    static pthread_t first_thread;
    first_thread = pthread_self();
    CHECK(atexit(at_exit) == 0);
    puts("buffered by main");
    if (arguments[0])
        start_thread(outlive, &first_thread);
    pthread_exit(NULL);
}

static void forks(char **arguments)
{
    (void)arguments;
    perfd_begin("parent");
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (child == 0) {
            visit("child", 5);
            perfd_end("parent");
            if (i == 0)
                exit(0);
            _exit(0);
        }
        CHECK(wait_status(child) == 0);
    }
    perfd_end("parent");
    visit("after", 4);
    CHECK(wait(NULL) == -1 && errno == ECHILD);
}

static void *intern_names(void *unused)
{
    for (unsigned i = 0; !atomic_load(&stop); i++) {
        char name[32];
        snprintf(name, sizeof name, "name %u", i % 2000);
        visit(name, 1);
        atomic_store(&is_interning, 1);
    }
    return unused;
}

/* A lock that another thread holds at the fork must not stop the child. */
static void forks_beside_threads(char **arguments)
{
    (void)arguments;
    pthread_t thread = start_thread(intern_names, NULL);
    /* A thread's start takes a lock of AddressSanitizer's, which a fork would leave locked. */
    while (!atomic_load(&is_interning))
        sleep_s(0.001);
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();
        if (child == 0) {
            visit("child", 1);
            _exit(0);
        }
        CHECK(wait_status(child) == 0);
    }
    atomic_store(&stop, 1);
    pthread_join(thread, NULL);
}

/* As a pool ends its workers. */
static void workers_signalled(char **arguments)
{
    int ready[2];
    char byte;
    CHECK(pipe(ready) == 0);
    pid_t child = fork();
    if (child == 0) {
        visit("child", 5);
        CHECK(write(ready[1], "", 1) == 1);
        pause();
    }
    CHECK(read(ready[0], &byte, 1) == 1);
    hold();
    kill(child, atoi(arguments[0]));
    printf("worker ended by %d\n", WTERMSIG(wait_status(child)));
}

static int vfork_and_exec(const char *program)
{
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execl(program, program, "successor", (char *)NULL);
        _exit(42);
    }
    return WEXITSTATUS(wait_status(child));
}

static void spawns(char **arguments)
{
    char *command[] = {self, "successor", NULL}, line[16];
    pid_t child;
    (void)arguments;
    CHECK(vfork_and_exec(self) == 0);
    CHECK(vfork_and_exec("/no/such/program") == 42);
    CHECK(posix_spawn(&child, self, NULL, NULL, command, environ) == 0 && wait_status(child) == 0);
    CHECK(WEXITSTATUS(system("exit 5")) == 5);
    FILE *pipe = popen("echo hello", "r");
    CHECK(pipe && fgets(line, sizeof line, pipe) && pclose(pipe) == 0);
    visit("after", 4);
    hold();
}

static void exec_by(const char *how, char *program)
{
    char *command[] = {program, "successor", "two words", "", NULL};
    if (strcmp(how, "execl") == 0)
        execl(program, program, "successor", "two words", "", (char *)NULL);
    else if (strcmp(how, "execlp") == 0)
        execlp(program, program, "successor", "two words", "", (char *)NULL);
    else if (strcmp(how, "execle") == 0)
        execle(program, program, "successor", "two words", "", (char *)NULL, environ);
    else if (strcmp(how, "execv") == 0)
        execv(program, command);
    else if (strcmp(how, "execvp") == 0)
        execvp(program, command);
    else if (strcmp(how, "execvpe") == 0)
        execvpe(program, command, environ);
    else if (strcmp(how, "execve") == 0)
        execve(program, command, environ);
    else if (strcmp(how, "fexecve") == 0)
        fexecve(open(program, O_RDONLY | O_CLOEXEC), command, environ);
    else if (strcmp(how, "execveat") == 0)
        execveat(AT_FDCWD, program, command, environ, 0);
}

static void execs(char **arguments)
{
    exec_by(arguments[0], self);
    CHECK(!"the exec succeeded");
}

static void exec_fails(char **arguments)
{
    perfd_begin("open");
    exec_by(arguments[0], "/no/such/program");
    printf("errno %d\n", errno);
    visit("after", 4);
    hold();
    perfd_end("open");
}

static void successor(char **arguments)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    CHECK(sigisemptyset(&blocked));
    visit("successor", 2);
    while (*arguments)
        printf("[%s]\n", *arguments++);
}

/* As a service detaches itself. */
static void detaches(char **arguments)
{
    (void)arguments;
    sleep_s(0.1); /* past the first report */
    visit("before", 1);
    CHECK(daemon(1, 1) == 0);
    visit("detached", 2);
    say("detached");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"end-by", end_by},
        {"main-leaves", main_leaves},
        {"forks", forks},
        {"forks-beside-threads", forks_beside_threads},
        {"workers-signalled", workers_signalled},
        {"spawns", spawns},
        {"execs", execs},
        {"exec-fails", exec_fails},
        {"successor", successor},
        {"detaches", detaches},
    };
    (void)argc;
    self = argv[0];
    visit("before", 3);
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
