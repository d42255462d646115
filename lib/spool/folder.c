#include "lib/spool/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MEASURE_EVERY_US 100000
#define RESERVE_SHARE 8 /* of a small file system */

static void measure(struct folder *folder)
{
    struct statvfs status;
    folder->measured_us = g_get_monotonic_time();
    folder->written_since = 0;
    if (statvfs(folder->dir, &status) != 0 || status.f_blocks == 0) {
        folder->free_bytes = UINT64_MAX / 2;
        return;
    }
    folder->free_bytes = (uint64_t)status.f_bavail * status.f_frsize;
    folder->reserve = MIN(folder->disk->limits.reserve_bytes,
                          (uint64_t)status.f_blocks * status.f_frsize / RESERVE_SHARE);
}

/* Others write too, so a measurement is good only for a part of the room that it found. */
static uint64_t room_lacking(struct folder *folder, const struct frame *frame)
{
    if (folder->written_since > folder->free_bytes / 16 ||
        g_get_monotonic_time() - folder->measured_us > MEASURE_EVERY_US)
        measure(folder);
    const uint64_t size = frame->records_size + frame->body_size;
    const uint64_t reserve = frame->body_size ? folder->reserve : folder->reserve / 2;
    const uint64_t needed = folder->written_since + size + reserve;
    return needed - MIN(needed, folder->free_bytes);
}

static uint64_t allowance_left(const struct folder *folder, bool for_events)
{
    const struct spool_allowance *allowance = folder->allowance;
    const int64_t end = for_events ? allowance->events_end : allowance->end,
                  written = allowance->written;
    return end > written ? (uint64_t)end - (uint64_t)written : 0;
}

/* Sets `shortfall`. Returns 0 if there is room, and else the errno for it. */
static int find_room(struct folder *folder, const struct frame *frame)
{
    const uint64_t size = frame->records_size + frame->body_size;
    const uint64_t unallowed = size - MIN(size, allowance_left(folder, frame->body_size));
    const uint64_t lacking = room_lacking(folder, frame);
    folder->shortfall = MAX(lacking, unallowed);
    return lacking ? ENOSPC : unallowed ? EDQUOT : 0;
}

uint64_t folder_room(const struct folder *folder)
{
    const uint64_t room =
        folder->free_bytes - MIN(folder->free_bytes, folder->written_since + folder->reserve);
    return MIN(room, allowance_left(folder, true));
}

static int make(struct folder *folder)
{
    if (!folder->is_made && mkdir(folder->dir, 0700) != 0 && errno != EEXIST)
        return errno;
    folder->is_made = folder->is_made || g_file_test(folder->dir, G_FILE_TEST_IS_DIR);
    return folder->is_made ? 0 : ENOTDIR;
}

bool folder_write(struct folder *folder, struct output *output, uint64_t offset,
                  const struct frame *frame)
{
    const uint64_t before = output->file.size;
    const bool overwrites = offset && offset < before;
    int error = make(folder);
    folder->shortfall = 0;
    if (!error && !overwrites)
        error = find_room(folder, frame);
    if (!error)
        error = output_write(&folder->disk->outputs, folder->dir, output, offset, frame);
    if (!folder->shortfall && (error == ENOSPC || error == EDQUOT))
        folder->shortfall = frame->records_size + frame->body_size;
    if (error)
        folder->state.error = error;
    folder->allowance->written += (int64_t)(output->file.size - before);
    folder->written_since += output->file.size - before;
    folder->state.counts.bytes += output->file.size - before;
    return !error;
}

bool folder_mark_trimmed(struct folder *folder, uint64_t process)
{
    const struct spool_file sign = {.process = process, .kind = SPOOL_TRIMMED};
    g_autofree char *path = spool_file_path(folder->dir, &sign);
    const int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    const int fd = make(folder) ? -1 : open(path, flags, 0600);
    return fd >= 0 && close(fd) == 0;
}

bool folder_trim(struct folder *folder, const struct spool_file *file)
{
    g_autofree char *path = spool_file_path(folder->dir, file);
    if (!folder_mark_trimmed(folder, file->process) || (unlink(path) != 0 && errno != ENOENT))
        return false;
    folder->state.counts.bytes -= file->size;
    folder->allowance->written -= (int64_t)file->size;
    folder->measured_us = 0;
    return true;
}

void folder_clear(struct folder *folder)
{
    g_free(folder->dir);
}
