#include "lib/wire/runtime_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

bool absolute_path(const char *path, char out[PATH_MAX])
{
    size_t used = 0;
    if (path[0] != '/') {
        if (!getcwd(out, PATH_MAX - 1))
            return false;
        used = strlen(out);
        if (out[used - 1] != '/')
            out[used++] = '/';
    }
    return (size_t)snprintf(out + used, PATH_MAX - used, "%s", path) < PATH_MAX - used;
}

static bool is_own_directory(const char *path)
{
    struct stat status;
    return path && path[0] == '/' && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid();
}

void runtime_dirs_find(struct runtime_dirs *dirs)
{
    const char *chosen = secure_getenv("PERFD_RUNTIME_DIR");
    dirs->count = 0;
    dirs->from_environment = chosen && chosen[0];
    if (dirs->from_environment) {
        if (!absolute_path(chosen, dirs->paths[0]))
            snprintf(dirs->paths[0], PATH_MAX, "%s", chosen);
        dirs->count = 1;
        return;
    }
    char lasting[32];
    struct stat status;
    const char *session = secure_getenv("XDG_RUNTIME_DIR");
    bool has_session = is_own_directory(session);
    snprintf(lasting, sizeof lasting, "/tmp/perfd-%u", (unsigned)geteuid());
    /* The login manager removes /run/user/UID at logout, and a job may outlive that. */
    bool lasting_first =
        !has_session || (strncmp(session, "/run/user/", 10) == 0 &&
                         (lstat(lasting, &status) != 0 || status.st_uid == geteuid()));
    dirs->count = has_session ? 2 : 1;
    snprintf(dirs->paths[!lasting_first], PATH_MAX, "%s", lasting);
    if (has_session)
        snprintf(dirs->paths[lasting_first], PATH_MAX, "%s/perfd", session);
    snprintf(dirs->paths[dirs->count++], PATH_MAX, "%s", RUNTIME_DIR_SYSTEM);
}

bool runtime_dir_trusts(uid_t owner)
{
    struct stat system;
    return owner == geteuid() || owner == 0 ||
           (stat(RUNTIME_DIR_SYSTEM, &system) == 0 && system.st_uid == owner);
}

static int close_and_fail(int fd, int error)
{
    close(fd);
    errno = error;
    return -1;
}

int runtime_dir_open(const char *path)
{
    struct stat status;
    int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, &status) != 0 || !runtime_dir_trusts(status.st_uid)))
        return close_and_fail(fd, EPERM);
    return fd;
}

void runtime_dir_address(const char *path, int dir_fd, const char *name,
                         struct sockaddr_un *address)
{
    const size_t room = sizeof address->sun_path;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if ((size_t)snprintf(address->sun_path, room, "%s/%s", path, name) >= room)
        snprintf(address->sun_path, room, "/proc/thread-self/fd/%d/%s", dir_fd, name);
}

static int connect_to_trusted(const struct sockaddr_un *address, int flags)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (fd < 0)
        return -1;
    if (connect(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        return close_and_fail(fd, errno);
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !runtime_dir_trusts(peer.uid))
        return close_and_fail(fd, EPERM);
    return fd;
}

int runtime_dir_connect(const char *path, const char *name, int flags)
{
    struct sockaddr_un address;
    int dir_fd = runtime_dir_open(path);
    if (dir_fd < 0)
        return -1;
    runtime_dir_address(path, dir_fd, name, &address);
    int fd = connect_to_trusted(&address, flags);
    if (fd < 0)
        return close_and_fail(dir_fd, errno);
    close(dir_fd);
    return fd;
}
