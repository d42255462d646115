#include "client-lib/core/modules.h"

#include <errno.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

#include "client-lib/common/segments.h"
#include "client-lib/core/client.h"
#include "client-lib/core/source_sites.h"

#define BUILD_ID_BYTES_MAX (MODULES_BUILD_ID_SIZE / 2)

struct search {
    uintptr_t address;
    const struct module *found;
};

static size_t aligned(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static void read_build_id(const char *notes, const ElfW(Phdr) * segment, char *hex)
{
    const size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = aligned(at + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            note->n_descsz <= BUILD_ID_BYTES_MAX && content + note->n_descsz <= segment->p_memsz &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            for (size_t i = 0; i < note->n_descsz; i++) {
                *hex++ = "0123456789abcdef"[(unsigned char)notes[content + i] >> 4];
                *hex++ = "0123456789abcdef"[notes[content + i] & 15];
            }
            *hex = '\0';
            return;
        }
        at = aligned(content + note->n_descsz, alignment);
    }
}

void modules_read_build_id(const struct dl_phdr_info *info, char hex[MODULES_BUILD_ID_SIZE])
{
    const ElfW(Phdr) *segments = info->dlpi_phdr;
    hex[0] = '\0';
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            read_build_id((const char *)(info->dlpi_addr + segments[i].p_vaddr), &segments[i], hex);
}

static const struct perfd_name *path_of(const struct dl_phdr_info *info)
{
    char path[PATH_MAX] = "";
    if (info->dlpi_name[0])
        return perfd_intern(WIRE_TEXT, absolute_path(info->dlpi_name, path) ? path : "");
    ssize_t length = readlink("/proc/thread-self/exe", path, sizeof path - 1);
    return perfd_intern(WIRE_TEXT, length > 0 ? path : "");
}

static const struct module *intern(const struct module *like)
{
    for (const struct module *at = ACQUIRE(client.modules.newest); at; at = at->older)
        if (at->bias == like->bias && at->path == like->path && at->build_id == like->build_id)
            return at;
    struct module *module = client_take(sizeof *module, alignof(struct module), NEED_ESSENTIAL);
    if (module) {
        *module = *like;
        module->older = PEEK(client.modules.newest);
        PUBLISH(client.modules.newest, module); /* the loader's lock keeps out other writers */
    }
    return module;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    (void)size;
    if (!segment_in(info, search->address))
        return 0;

    char build_id[MODULES_BUILD_ID_SIZE];
    modules_read_build_id(info, build_id);
    const struct module module = {
        .bias = info->dlpi_addr,
        .path = path_of(info),
        .build_id = perfd_intern(WIRE_TEXT, build_id),
    };
    search->found = intern(&module);
    return 1;
}

const struct module *modules_find(const void *address)
{
    int saved_errno = errno;
    struct search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(visit, &search);
    errno = saved_errno;
    return search.found ? search.found : source_sites_find(address);
}

void perfd_modules_changed(void)
{
    atomic_fetch_add(&client.modules.epoch, 1);
    client_next_epoch();
}
