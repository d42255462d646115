#include "lib/base/folders.h"

#include <ftw.h>
#include <stdio.h>

#define WALK_DESCRIPTORS 16
#define WALK_FLAGS (FTW_DEPTH | FTW_PHYS | FTW_MOUNT)
#define BLOCK_BYTES 512

static _Thread_local uint64_t walked_bytes; /* nftw passes no context */

static int add_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)path, (void)place;
    if (kind != FTW_NS)
        walked_bytes += (uint64_t)status->st_blocks * BLOCK_BYTES;
    return 0;
}

uint64_t folder_bytes(const char *path)
{
    walked_bytes = 0;
    nftw(path, add_entry, WALK_DESCRIPTORS, WALK_FLAGS);
    return walked_bytes;
}

static int remove_inner(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    if (place->level > 0)
        remove(path);
    return 0;
}

void folder_empty(const char *path)
{
    nftw(path, remove_inner, WALK_DESCRIPTORS, WALK_FLAGS);
}

void folder_remove(const char *path)
{
    folder_empty(path);
    remove(path);
}
