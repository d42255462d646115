/* Programs that change, or depend on, the state of their process. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "scenario.h"

#define SEVERAL_SLICES_S 0.35

static void descriptors(char **arguments)
{
    (void)arguments;
    sleep_s(SEVERAL_SLICES_S);
    for (int fd = 0; fd < 2048; fd++)
        if (fcntl(fd, F_GETFD) != -1)
            printf("%d is open\n", fd);
}

/* Every number that perfd could have held is given to a socket, which must stay silent. */
static void closes_all(char **arguments)
{
    int ends[100][2];
    char byte;
    (void)arguments;
    sleep_s(SEVERAL_SLICES_S);
    closefrom(3);
    for (size_t i = 0; i < COUNT(ends); i++)
        CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends[i]) == 0);
    visit("after", 4);
    hold();
    for (size_t i = 0; i < 2 * COUNT(ends); i++)
        CHECK(read(ends[i / 2][i % 2], &byte, 1) == -1 && errno == EAGAIN);
}

/* The reader of a pipe sees its end only if no copy of the descriptor lives on in perfd. */
static void closes_stdout(char **arguments)
{
    char byte;
    (void)arguments;
    CHECK(close(STDOUT_FILENO) == 0);
    CHECK(read(STDIN_FILENO, &byte, 1) == 0);
}

static void uses_all_descriptors(char **arguments)
{
    int opened = 0;
    (void)arguments;
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    while (open("/dev/null", O_RDONLY) >= 0)
        opened++;
    printf("opened %d\n", opened);
    sleep_s(SEVERAL_SLICES_S);
    visit("after", 4);
}

static void unshares(char **arguments)
{
    (void)arguments;
    sleep_s(SEVERAL_SLICES_S);
    say(unshare(CLONE_NEWUSER) == 0 ? "unshared" : strerror(errno));
    visit("after", 4);
    hold();
}

static void forgets_everything(char **arguments)
{
    (void)arguments;
    CHECK(clearenv() == 0 && chdir("/") == 0);
    umask(0777);
    hold();
    visit("after", 4);
}

static void plain(char **arguments)
{
    (void)arguments;
    sleep_s(SEVERAL_SLICES_S);
    visit("after", 4);
    say("done");
}

#ifndef WITHOUT_PERFD
#define KEEPS_ERRNO(call)                                                                          \
    do {                                                                                           \
        errno = EDOM;                                                                              \
        call;                                                                                      \
        CHECK(errno == EDOM);                                                                      \
    } while (0)

static void *call_everything(void *unused)
{
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", i);
        KEEPS_ERRNO(perfd_begin(name));
        KEEPS_ERRNO(PERFD_BEGIN("literal"));
        KEEPS_ERRNO(perfd_parameter_int("i", i));
        KEEPS_ERRNO(perfd_parameter_string("name", name));
        KEEPS_ERRNO(perfd_work(1, 2));
        KEEPS_ERRNO(PERFD_END("literal"));
        KEEPS_ERRNO(perfd_counter(name, i));
        KEEPS_ERRNO(perfd_metadata(name, name));
        KEEPS_ERRNO(perfd_recording(i % 7));
        KEEPS_ERRNO(perfd_end("never begun"));
        KEEPS_ERRNO(perfd_end(name));
    }
    return unused;
}

static void keeps_errno(char **arguments)
{
    (void)arguments;
    call_everything(NULL);
    pthread_join(start_thread(call_everything, NULL), NULL);
    pid_t child;
    KEEPS_ERRNO(child = fork());
    if (child == 0) {
        KEEPS_ERRNO(visit("child", 1));
        _exit(0);
    }
    CHECK(wait_status(child) == 0);
}
#endif

/* Known amounts for the process counters; it prints what the kernel counted for this thread. */
static void consumes(char **arguments)
{
    enum {
        MEGABYTE = 1 << 20
    };
    struct rusage usage;
    (void)arguments;
    burn_cpu_s(0.4);
    char *memory = mmap(NULL, 64 * MEGABYTE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, 64 * MEGABYTE, MADV_NOHUGEPAGE);
    memset(memory, 1, 64 * MEGABYTE);
    int fd = open("data", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < 8; i++)
        CHECK(write(fd, memory, MEGABYTE) == MEGABYTE);
    for (int i = 0; i < 20; i++)
        CHECK(pread(fd, memory, MEGABYTE, 0) == MEGABYTE);
    for (int i = 0; i < 200; i++)
        sleep_s(0.001);
    getrusage(RUSAGE_THREAD, &usage);
    printf("cpu_s %.6f\n", seconds_on(CLOCK_THREAD_CPUTIME_ID));
    printf("minor_faults %ld\nvoluntary_switches %ld\n", usage.ru_minflt, usage.ru_nvcsw);
}

static void *burn(void *unused)
{
    burn_cpu_s(0.3);
    hold();
    return unused;
}

/* Two threads on one core: while either runs, the other waits in the run queue. */
static void contends(char **arguments)
{
    cpu_set_t one;
    (void)arguments;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t thread = start_thread(burn, NULL);
    burn_cpu_s(0.3);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"descriptors", descriptors},
        {"closes-all", closes_all},
        {"closes-stdout", closes_stdout},
        {"uses-all-descriptors", uses_all_descriptors},
        {"unshares", unshares},
        {"forgets-everything", forgets_everything},
        {"plain", plain},
#ifndef WITHOUT_PERFD
        {"keeps-errno", keeps_errno},
#endif
        {"consumes", consumes},
        {"contends", contends},
    };
    (void)argc;
    if (argv[1] && strcmp(argv[1], "errno-at-start") == 0)
        return errno;
    visit("before", 3);
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
