/* Where clients and perfctl find a daemon, and whom they trust to be one. */
#ifndef PERFD_WIRE_RUNTIME_DIR_H
#define PERFD_WIRE_RUNTIME_DIR_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <sys/un.h>

#define RUNTIME_DIR_SYSTEM "/run/perfd"

/* $PERFD_RUNTIME_DIR alone if it is set; else the user's directories, then the system's.
 * A daemon of the user's own belongs in the first. */
struct runtime_dirs {
    char paths[3][PATH_MAX];
    size_t count;
    bool from_environment;
};

void runtime_dirs_find(struct runtime_dirs *dirs);

/* The calling user, root, or the service user that owns RUNTIME_DIR_SYSTEM. */
bool runtime_dir_trusts(uid_t owner);

/* Open a runtime directory with O_PATH. Returns -1 with errno; EPERM means an untrusted owner. */
int runtime_dir_open(const char *path);

/* The address of the socket `name` in a directory. It holds for as long as `dir_fd` is open, since
 * a path too long for a socket address is reached through that descriptor. */
void runtime_dir_address(const char *path, int dir_fd, const char *name,
                         struct sockaddr_un *address);

/* Connect a close-on-exec stream socket, with `flags` such as SOCK_NONBLOCK, to `name` in `path`.
 * Returns -1 with errno; EPERM means an untrusted directory or listener. */
int runtime_dir_connect(const char *path, const char *name, int flags);

/* `path` made absolute against the working directory. False if it does not fit. */
bool absolute_path(const char *path, char out[PATH_MAX]);

#endif
