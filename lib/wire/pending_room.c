#include "lib/wire/pending_room.h"

#include <sys/param.h>
#include <sys/vfs.h>

#define SHARES 16
#define UNIT_BYTES_MIN 4096

/* A file system that states no limit has 0 blocks or files. */
struct pending_room pending_room_of(int fd, uint64_t more_bytes)
{
    struct statfs status;
    if (fstatfs(fd, &status) != 0 || status.f_blocks == 0)
        return (struct pending_room){UNIT_BYTES_MIN, UINT64_MAX};
    const uint64_t bytes = status.f_blocks * (uint64_t)status.f_bsize;
    const uint64_t unit_bytes = MAX(status.f_files ? bytes / status.f_files : 0, UNIT_BYTES_MIN);
    const bool is_crowded = status.f_bavail * (uint64_t)status.f_bsize < bytes / 2 + more_bytes ||
                            status.f_ffree < status.f_files / 2;
    return (struct pending_room){unit_bytes, is_crowded ? bytes / unit_bytes / SHARES : UINT64_MAX};
}

uint64_t pending_room_units(struct pending_room room, uint64_t file_bytes)
{
    return MAX((file_bytes + room.unit_bytes - 1) / room.unit_bytes, 1);
}
