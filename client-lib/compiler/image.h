/* An executable or library as it is loaded, and the file that it came from. Only system calls are
 * used to read it, since the program may have replaced malloc and open. */
#ifndef PERFD_COMPILER_IMAGE_H
#define PERFD_COMPILER_IMAGE_H

#include <limits.h>

#include "client-lib/compiler/elf_file.h"

struct image {
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const char *loader_name; /* "" for the executable */
};

struct image image_from(const struct dl_phdr_info *info);

/* False for an address in no module. From glibc 2.35 on, this takes no lock. */
bool image_locate(const void *address, struct image *image);

/* The last part of the file's name, which points into `path` or the loader's record. */
const char *image_name(const struct image *image, char path[PATH_MAX]);

/* A hash of the layout and the build id. */
uint64_t image_fingerprint(const struct image *image);

/* False when the file cannot be read, or is no longer the one that was loaded. */
bool image_map_file(const struct image *image, struct image_file *file);
void image_unmap_file(const struct image_file *file);

/* Let the pages that were read go, so that they do not count as the program's memory. */
void image_release_pages(const struct image_file *file);

#endif
