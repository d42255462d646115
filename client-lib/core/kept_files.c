#include "client-lib/core/kept_files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/core/threads.h"

#define KEPT_MAX 16
#define DESCRIPTORS_MIN 64 /* under a lower limit, sockets need the room */

struct kept {
    char path[40];
    int fd;
};

static struct kept files[KEPT_MAX];
static FAST_TLS size_t count, capacity;

void kept_files_begin(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= DESCRIPTORS_MIN)
        capacity = KEPT_MAX;
}

/* Out of the list if it is there, else newly opened. */
static int take(const char *path)
{
    for (size_t i = 0; i < count; i++) {
        const int fd = files[i].fd;
        if (strcmp(files[i].path, path) == 0) {
            files[i] = files[--count];
            return fd;
        }
    }
    return open(path, O_RDONLY | O_CLOEXEC);
}

static ssize_t give_back(const char *path, int fd, ssize_t result)
{
    if (result >= 0 && count < capacity && strlen(path) < sizeof files->path) {
        memcpy(files[count].path, path, strlen(path) + 1);
        files[count++].fd = fd;
    } else if (fd >= 0) {
        close(fd);
    }
    return result;
}

ssize_t kept_files_read(const char *path, char *text, size_t size)
{
    const int fd = take(path);
    const ssize_t length = fd < 0 ? -1 : pread(fd, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return give_back(path, fd, length);
}

ssize_t kept_files_list(const char *path, off_t position, void *entries, size_t size)
{
    const int fd = take(path);
    const bool is_ready = fd >= 0 && lseek(fd, position, SEEK_SET) >= 0;
    return give_back(path, fd, is_ready ? syscall(SYS_getdents64, fd, entries, size) : -1);
}

void kept_files_close(void)
{
    while (count)
        close(files[--count].fd);
}
