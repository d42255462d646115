#include "client-lib/compiler/image.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/common/hash.h"
#include "client-lib/common/segments.h"

#define EXECUTABLE "/proc/thread-self/exe"
#define DELETED " (deleted)"

struct image image_from(const struct dl_phdr_info *info)
{
    return (struct image){info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum, info->dlpi_name};
}

struct search {
    uintptr_t address;
    struct image *found;
};

static int check_image(struct dl_phdr_info *info, size_t size, void *data)
{
    const struct search *search = data;
    (void)size;
    if (!segment_in(info, search->address))
        return 0;
    *search->found = image_from(info);
    return 1;
}

bool image_locate(const void *address, struct image *image)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) == 0) {
        const ElfW(Ehdr) *header = object.dlfo_map_start;
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
            *image = (struct image){object.dlfo_link_map->l_addr,
                                    (const void *)((const char *)header + header->e_phoff),
                                    header->e_phnum, object.dlfo_link_map->l_name};
            return true;
        }
    }
#endif
    return dl_iterate_phdr(check_image, &(struct search){(uintptr_t)address, image});
}

static const char *read_link(const char *link, char path[PATH_MAX])
{
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return path;
}

static bool is_deleted(const char *path)
{
    size_t length = strlen(path);
    return length > strlen(DELETED) && strcmp(path + length - strlen(DELETED), DELETED) == 0;
}

const char *image_name(const struct image *image, char path[PATH_MAX])
{
    const char *name = image->loader_name;
    if (!name[0]) {
        name = read_link(EXECUTABLE, path);
        if (is_deleted(path))
            path[strlen(path) - strlen(DELETED)] = '\0';
    }
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static uint64_t hash_segments(const struct image *image)
{
    return hash_bytes(HASH_START, image->segments, image->segment_count * sizeof(ElfW(Phdr)));
}

/* Tools that edit a binary leave note segments that are not loaded. */
static const char *loaded_note(const struct image *image, const ElfW(Phdr) * note)
{
    const ElfW(Phdr) *end = image->segments + image->segment_count;
    for (const ElfW(Phdr) *at = image->segments; note->p_type == PT_NOTE && at < end; at++)
        if (at->p_type == PT_LOAD && note->p_vaddr >= at->p_vaddr &&
            note->p_vaddr + note->p_filesz <= at->p_vaddr + at->p_filesz &&
            note->p_vaddr - at->p_vaddr == note->p_offset - at->p_offset)
            return (const char *)(image->bias + note->p_vaddr);
    return NULL;
}

uint64_t image_fingerprint(const struct image *image)
{
    uint64_t hash = hash_segments(image);
    for (size_t i = 0; i < image->segment_count; i++) {
        const char *note = loaded_note(image, &image->segments[i]);
        if (note)
            hash = hash_bytes(hash, note, image->segments[i].p_filesz);
    }
    return hash;
}

static bool has_at(const struct image_file *file, uint64_t offset, const void *bytes, size_t size)
{
    return image_file_holds(file, offset, size) && memcmp(file->bytes + offset, bytes, size) == 0;
}

static bool is_file_of(const struct image_file *file, const struct image *image)
{
    const ElfW(Ehdr) *header = (const void *)file->bytes;
    if (file->size < sizeof *header ||
        !has_at(file, header->e_phoff, image->segments, image->segment_count * sizeof(ElfW(Phdr))))
        return false;
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const char *note = loaded_note(image, segment);
        if (note && !has_at(file, segment->p_offset, note, segment->p_filesz))
            return false;
    }
    return true;
}

static bool map_path(const char *path, const struct image *image, struct image_file *file)
{
    struct stat status;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    void *bytes = syscall(SYS_fstat, fd, &status) == 0 && S_ISREG(status.st_mode)
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : MAP_FAILED;
    syscall(SYS_close, fd);
    if (bytes == MAP_FAILED)
        return false;
    uint64_t identity = hash_word(hash_word(HASH_START, status.st_dev), status.st_ino);
    identity = hash_word(identity, (uint64_t)status.st_ctim.tv_sec);
    identity = hash_word(identity, (uint64_t)status.st_ctim.tv_nsec);
    *file = (struct image_file){bytes, (size_t)status.st_size, identity};
    if (is_file_of(file, image))
        return true;
    image_unmap_file(file);
    return false;
}

/* The kernel's name for the first segment's file, which holds after a chdir or a rename. */
static const char *mapped_path(const struct image *image, char path[PATH_MAX])
{
    const ElfW(Phdr) *first = image->segments;
    while (first->p_type != PT_LOAD)
        first++;
    uintptr_t start = image->bias + first->p_vaddr, mask = (uintptr_t)getpagesize() - 1;
    char link[80];
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, start & ~mask,
             (start + first->p_filesz + mask) & ~mask);
    return read_link(link, path);
}

bool image_map_file(const struct image *image, struct image_file *file)
{
    char path[PATH_MAX];
    if (!image->loader_name[0] && map_path(EXECUTABLE, image, file))
        return true;
    if (map_path(mapped_path(image, path), image, file))
        return true;
    /* A file that is open still has a name in /proc, but any other is by now a different one. */
    return (!is_deleted(path) || strncmp(image->loader_name, "/proc/", strlen("/proc/")) == 0) &&
           map_path(image->loader_name, image, file);
}

void image_unmap_file(const struct image_file *file)
{
    munmap((void *)file->bytes, file->size);
}

void image_release_pages(const struct image_file *file)
{
    madvise((void *)file->bytes, file->size, MADV_DONTNEED);
}
