/* A launcher under `perfctl run`, however deep in scripts, lets perfctl arrange for other nodes. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/wire/launcher.h"

#define OWN_WORDS 4

/* Asking first shows that perfctl works in this environment; after an exec it would be too late. */
static bool is_wanted(char **words)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status = -1;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (posix_spawn(&child, words[0], &actions, NULL, words, environ) == 0)
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

static void hand_over(char *perfctl, int argc, char **argv)
{
    char command[] = "launch", ask[] = "ask", start[] = "start";
    char **words = calloc((size_t)argc + OWN_WORDS + 1, sizeof *words);
    if (!words)
        return;
    char *own[OWN_WORDS] = {perfctl, command, ask, (char *)getauxval(AT_EXECFN)};
    memcpy(words, own, sizeof own);
    memcpy(words + OWN_WORDS, argv, (size_t)argc * sizeof *argv);
    if (is_wanted(words)) {
        words[2] = start;
        syscall(SYS_execve, perfctl, words, environ); /* a launcher has no last report to make */
    }
    free(words);
}

/* glibc passes a constructor the arguments of main. */
__attribute__((constructor)) static void notice_launcher(int argc, char **argv)
{
    char path[PATH_MAX] = "";
    const int saved_errno = errno;
    char *perfctl = secure_getenv(LAUNCH_RUNNER_VARIABLE);
    if (perfctl && argc > 0 && readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
        launch_program_at(path) != LAUNCH_BY_OTHER)
        hand_over(perfctl, argc, argv);
    errno = saved_errno;
}
