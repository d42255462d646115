#include "client-lib/core/first_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client-lib/core/client.h"

/* Opening a pipe must not hold up the program. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* NULL, or why not. */
static const char *read_whole(int fd, const char *path, struct first_filter *first)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISCHR(status.st_mode)))
        return "it is not a plain file";
    if (status.st_size > FILTER_BYTES_MAX)
        return "it is over the limit of 4 MiB";
    if (!status.st_size)
        return NULL;
    const size_t size = (size_t)status.st_size, path_size = strlen(path) + 1;
    char *text = pages_map(size + path_size);
    if (!text)
        return "there is no memory for it";
    for (ssize_t got = 1; got && first->size<size; first->size += got> 0 ? (size_t)got : 0)
        if ((got = read(fd, text + first->size, size - first->size)) < 0 && errno != EINTR)
            return "it cannot be read";
    first->text = text;
    first->path = memcpy(text + size, path, path_size);
    return NULL;
}

static int open_default(char path[PATH_MAX])
{
    const struct runtime_dirs *dirs = &client.reporter.delivery.dirs;
    int fd = -1;
    for (size_t i = 0; i < dirs->count && fd < 0; i++) {
        const int dir_fd = runtime_dir_open(dirs->paths[i]);
        if (dir_fd < 0)
            continue;
        fd = openat(dir_fd, WIRE_DEFAULT_FILTER, OPEN_FLAGS | O_NOFOLLOW);
        snprintf(path, PATH_MAX, "%.4000s/" WIRE_DEFAULT_FILTER, dirs->paths[i]);
        close(dir_fd);
    }
    return fd;
}

bool first_filter_read(struct first_filter *first)
{
    char found[PATH_MAX];
    const char *named = client_setting("PERFD_FILTER"), *path = named ? named : found;
    *first = (struct first_filter){.is_default = !named};
    const int fd = named ? open(named, OPEN_FLAGS) : open_default(found);
    const char *failure = NULL;
    if (fd >= 0) {
        failure = read_whole(fd, path, first);
        close(fd);
    } else if (named) {
        failure = errno == ENOENT ? "there is no such file" : "it cannot be opened";
    }
    if (failure)
        perfd_warn("PERFD_FILTER", "the filter %.200s was ignored: %s", path, failure);
    return first->text && first->size;
}
