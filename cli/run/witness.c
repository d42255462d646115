#include "cli/run/witness.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/wire/procfs.h"

/* A batch system signals a job's processes one after another. */
#define SENDER_LOOP_US 10000

struct witness {
    pid_t pid;
    int lifeline_fd;
    uint64_t seen;
};

/* Another program, so that a signal sent to every perfctl by name passes it by. */
static pid_t spawn_reader(int fd)
{
    char program[] = "/bin/cat";
    char *argv[] = {program, NULL}, *no_environment[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    pid_t pid;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int error = posix_spawn(&pid, program, &actions, &attributes, argv, no_environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error ? -1 : pid;
}

static bool begin(struct witness *witness)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return false;
    witness->pid = spawn_reader(lifeline[0]);
    witness->lifeline_fd = lifeline[1];
    close(lifeline[0]);
    if (witness->pid < 0)
        close(lifeline[1]);
    return witness->pid > 0;
}

static void end(const struct witness *witness)
{
    close(witness->lifeline_fd);
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
}

struct witness *witness_create(void)
{
    struct witness witness = {0};
    return begin(&witness) ? g_memdup2(&witness, sizeof witness) : NULL;
}

void witness_destroy(struct witness *witness)
{
    end(witness);
    g_free(witness);
}

static uint64_t pending_signals(pid_t pid)
{
    static const char marker[] = "ShdPnd:";
    char status[8192];
    g_autofree char *path = g_strdup_printf("/proc/%d/status", (int)pid);
    procfs_read(path, status, sizeof status);
    const char *at = strstr(status, marker);
    return at ? g_ascii_strtoull(at + strlen(marker), NULL, 16) : 0;
}

bool witness_saw(struct witness *witness, int number)
{
    const uint64_t bit = UINT64_C(1) << (number - 1);
    if (!((witness->seen | pending_signals(witness->pid)) & bit))
        g_usleep(SENDER_LOOP_US);
    /* A pending signal cannot be cleared from outside, so a fresh process takes over. */
    struct witness fresh = *witness;
    if (pending_signals(witness->pid) && begin(&fresh)) {
        fresh.seen |= pending_signals(witness->pid);
        end(witness);
        *witness = fresh;
    }
    bool saw = witness->seen & bit;
    witness->seen &= ~bit;
    return saw;
}
