/* File I/O of known amounts, in the setting that its argument names. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), _exit(1)))

static char data[8192];
static volatile size_t unknown_size = 100; /* so that fortified builds call the checking forms */
static volatile int unknown_flags = O_RDONLY;
static volatile sig_atomic_t ticks;
static int shared_fd;

static int create(const char *path)
{
    const int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
    struct stat facts;
    CHECK(fd >= 0 && fstat(fd, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    return fd;
}

static void descriptors(void)
{
    const struct iovec parts[] = {{data, 30}, {data + 30, 70}};
    int fd = create("data");
    CHECK(write(fd, data, 1000) == 1000 && write(fd, data, 24) == 24);
    CHECK(pwrite(fd, data, 500, 2000) == 500 && writev(fd, parts, 2) == 100);
    CHECK(pwritev(fd, parts, 1, 0) == 30 && fsync(fd) == 0 && close(fd) == 0);
    CHECK((fd = open("data", unknown_flags)) >= 0);
    CHECK(read(fd, data, unknown_size) == 100 && pread(fd, data, unknown_size, 2450) == 50);
    CHECK(readv(fd, parts, 2) == 100 && preadv(fd, parts, 2, 2490) == 10);
    CHECK(read(fd, data, sizeof data) == 2300 && read(fd, data, 1) == 0);
    CHECK(write(fd, data, 5) == -1 && errno == EBADF);
    errno = EDOM;
    CHECK(close(fd) == 0 && errno == EDOM);
    CHECK(open("missing", O_RDONLY) == -1 && errno == ENOENT);

    int ends[2];
    CHECK(pipe(ends) == 0 && ends[0] == fd);
    CHECK(write(ends[1], data, 7) == 7 && read(ends[0], data, 7) == 7);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(write(ends[1], data, 7) == 7 && read(ends[0], data, 7) == 7 && close(ends[0]) == 0);
}

static void streams(void)
{
    FILE *file = fopen("text", "w");
    char *line = NULL;
    size_t room = 0;
    int number = 0;
    CHECK(file && fprintf(file, "%d %.1f\n", 12345, 2.5) == 10 && fputs("second\n", file) >= 0);
    CHECK(fputc('x', file) == 'x' && fwrite(data, 8, 100, file) == 100 && fclose(file) == 0);
    CHECK((file = fopen("text", "r")) && fscanf(file, "%d", &number) == 1 && number == 12345);
    CHECK(fgets(data, (int)unknown_size, file) && getline(&line, &room, file) == 7);
    CHECK(fgetc(file) == 'x' && fread(data, 16, unknown_size, file) == 50 && fgetc(file) == EOF);
    CHECK(fclose(file) == 0);
    free(line);
    CHECK((file = fmemopen(data, 100, "w")) && fputc('x', file) == 'x' && fclose(file) == 0);
}

/* The same stream is a pipe, then a file, then a pipe again. */
static void redirected(void)
{
    int ends[2];
    const int fd = create("log");
    CHECK(pipe(ends) == 0);
    for (int round = 0; round < 3; round++)
        CHECK(dup2(round == 1 ? fd : ends[1], 1) == 1 && printf("%d\n", round) == 2 &&
              fflush(stdout) == 0);
}

static void on_tick(int number)
{
    ticks += pwrite(shared_fd, &number, 1, 0) == 1;
}

static void handlers(void)
{
    long writes = 0;
    shared_fd = create("data");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; ticks < 500; writes++) {
        free(malloc(unknown_size * 1000));
        CHECK(pwritev(shared_fd, &(struct iovec){data, 3}, 1, 0) == 3);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%d %ld\n", ticks, writes);
}

static void children(void)
{
    const int fd = create("data");
    int status;
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0)
        _exit(write(fd, data, 1000) != 1000 || close(fd) != 0);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    if ((child = fork()) == 0) {
        CHECK(close(fd) == 0 && dup2(create("log"), 1) == 1);
        execl("/bin/sh", "sh", "-c", "echo text", (char *)NULL);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    if ((child = fork()) == 0)
        _exit(write(fd, data, 20) != 20);
    CHECK(waitpid(child, &status, 0) == child && status == 0 && write(fd, data, 3) == 3);
}

static void *read_until_cancelled(void *fd)
{
    while (read(*(int *)fd, data, 1) >= 0)
        continue;
    return NULL;
}

static void cancelled(void)
{
    int ends[2], fds[2] = {create("data")};
    CHECK(pipe(ends) == 0);
    fds[1] = ends[0];
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, read_until_cancelled, &fds[i]) == 0);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
    }
}

static void before_libraries(int argc, char **argv, char **environment)
{
    (void)environment;
    if (argc == 2 && strcmp(argv[1], "early") == 0)
        CHECK(write(create("early"), "early", 5) == 5);
}

__attribute__((used,
               section(".preinit_array"))) static void (*earliest)(int, char **,
                                                                   char **) = before_libraries;

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } settings[] = {{"descriptors", descriptors}, {"streams", streams},
                    {"redirected", redirected},   {"handlers", handlers},
                    {"children", children},       {"cancelled", cancelled}};
    for (size_t i = 0; argc == 2 && i < sizeof settings / sizeof *settings; i++)
        if (strcmp(argv[1], settings[i].name) == 0)
            settings[i].run();
    return 0;
}
