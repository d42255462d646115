#include "client-lib/core/pending.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/wire/pending_room.h"
#include "lib/wire/runtime_dir.h"
#include "schema/wire.h"

/* Or the write would raise SIGXFSZ. */
static bool may_grow_to(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

static bool write_all(int fd, const uint8_t *data, size_t size)
{
    for (ssize_t written; size > 0 && (written = write(fd, data, size)) > 0; data += written)
        size -= (size_t)written;
    return size == 0;
}

static bool write_file(int dir_fd, const char *name, const uint8_t *data, size_t size)
{
    int fd = openat(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    /* A system daemon must read it. Others cannot: its name is random, in a folder that they may
     * not list. */
    fchmod(fd, 0644);
    const bool is_written = write_all(fd, data, size);
    return close(fd) == 0 && is_written;
}

/* Nobody can list a shared folder, so a user's processes count what they have left there in the
 * length of a file. One that is not theirs counts for nothing, or another could shut them out. */
static bool take_room(int dir_fd, const uint8_t *report, size_t size)
{
    char name[32];
    struct stat status;
    if (fstat(dir_fd, &status) != 0 || !(status.st_mode & S_IWOTH))
        return true;
    snprintf(name, sizeof name, "%u" PENDING_TALLY_SUFFIX, (unsigned)geteuid());
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    const int fd = openat(dir_fd, name, flags, 0600);
    if (fd < 0)
        return true;
    bool fits = true;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && status.st_nlink == 1) {
        const struct pending_room room = pending_room_of(fd, size);
        const uint64_t units = pending_room_units(room, size);
        fits = (uint64_t)status.st_size + units <= room.allowed_units;
        if (fits && may_grow_to((uint64_t)status.st_size + units))
            write_all(fd, report, units);
    }
    close(fd);
    return fits;
}

static int open_folder(const char *runtime_dir)
{
    const int runtime_fd = runtime_dir_open(runtime_dir);
    if (runtime_fd < 0)
        return -1;
    const int fd = openat(runtime_fd, WIRE_PENDING_DIR, O_PATH | O_DIRECTORY | O_CLOEXEC);
    close(runtime_fd);
    return fd;
}

bool pending_leave(const char *runtime_dir, uint64_t process_id, const uint8_t *report, size_t size)
{
    char draft[32], name[sizeof draft + sizeof WIRE_PENDING_SUFFIX];
    const int dir_fd = may_grow_to(size) ? open_folder(runtime_dir) : -1;
    if (dir_fd < 0)
        return false;
    snprintf(draft, sizeof draft, "%016" PRIx64, process_id);
    snprintf(name, sizeof name, "%s" WIRE_PENDING_SUFFIX, draft);
    const bool is_left = take_room(dir_fd, report, size) &&
                         write_file(dir_fd, draft, report, size) &&
                         renameat(dir_fd, draft, dir_fd, name) == 0;
    if (!is_left)
        unlinkat(dir_fd, draft, 0);
    close(dir_fd);
    return is_left;
}
