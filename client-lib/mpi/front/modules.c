#include "client-lib/mpi/front/modules.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define RELOCATION_CALL R_X86_64_JUMP_SLOT
#define RELOCATION_ADDRESS R_X86_64_GLOB_DAT
#else
#define RELOCATION_CALL R_AARCH64_JUMP_SLOT
#define RELOCATION_ADDRESS R_AARCH64_GLOB_DAT
#endif

struct search {
    unsigned order;
    uintptr_t address;
    unsigned seen;
    struct module *found;
};

static void *to_pointer(uintptr_t address)
{
    return (void *)address;
}

static bool contains(const struct dl_phdr_info *info, uintptr_t address)
{
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &info->dlpi_phdr[i];
        if (header->p_type == PT_LOAD &&
            address - info->dlpi_addr - header->p_vaddr < header->p_memsz)
            return true;
    }
    return false;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    const unsigned order = search->seen++;
    if (order != search->order && !(search->address && contains(info, search->address)))
        return 0;
    *search->found =
        (struct module){info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum, order};
    return 1;
}

bool module_at(unsigned order, struct module *module)
{
    return dl_iterate_phdr(visit, &(struct search){.order = order, .found = module});
}

bool module_of(const void *address, struct module *module)
{
    struct search search = {.order = UINT_MAX, .address = (uintptr_t)address, .found = module};
    return dl_iterate_phdr(visit, &search);
}

unsigned module_count(void)
{
    struct module unused;
    struct search search = {.order = UINT_MAX, .found = &unused};
    dl_iterate_phdr(visit, &search);
    return search.seen;
}

void *module_hold(const struct module *module)
{
    return dlopen(module->path[0] ? module->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

void *module_symbol(const struct module *module, const char *name)
{
    void *handle = module_hold(module);
    if (!handle)
        return NULL;
    void *symbol = dlsym(handle, name);
    dlclose(handle);
    return symbol;
}

static const ElfW(Phdr) * find_header(const struct module *module, ElfW(Word) type)
{
    for (unsigned i = 0; i < module->header_count; i++)
        if (module->headers[i].p_type == type)
            return &module->headers[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct module *module, ElfW(Sxword) tag)
{
    const ElfW(Phdr) *header = find_header(module, PT_DYNAMIC);
    if (!header)
        return 0;
    for (const ElfW(Dyn) *item = to_pointer(module->base + header->p_vaddr); item->d_tag; item++)
        if (item->d_tag == tag)
            return item->d_un.d_val;
    return 0;
}

/* The loader adds the base to these addresses, unless the dynamic section is read-only. */
static const void *dynamic_pointer(const struct module *module, ElfW(Sxword) tag)
{
    const uintptr_t value = dynamic_value(module, tag);
    return to_pointer(value && value < module->base ? value + module->base : value);
}

const char *module_soname(const struct module *module)
{
    const char *strings = dynamic_pointer(module, DT_STRTAB);
    const uintptr_t offset = dynamic_value(module, DT_SONAME);
    return strings && offset ? strings + offset : module->path;
}

static void write_slot(const struct module *module, void **slot, void *address)
{
    const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t page = (uintptr_t)slot & -page_size;
    const ElfW(Phdr) *relro = find_header(module, PT_GNU_RELRO);
    const uintptr_t start = relro ? module->base + relro->p_vaddr : 0;
    const bool sealed =
        relro && page >= (start & -page_size) && page < ((start + relro->p_memsz) & -page_size);

    /* Or one thread could seal the page again just before another writes to it. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!sealed || mprotect(to_pointer(page), page_size, PROT_READ | PROT_WRITE) == 0)
        __atomic_store_n(slot, address, __ATOMIC_RELEASE);
    if (sealed)
        mprotect(to_pointer(page), page_size, PROT_READ);
    pthread_mutex_unlock(&lock);
}

static void rebind_table(const struct module *module, const ElfW(Rela) * table, size_t first,
                         size_t bytes, void *(*rebind)(const struct import *import))
{
    const ElfW(Sym) *symbols = dynamic_pointer(module, DT_SYMTAB);
    const char *strings = dynamic_pointer(module, DT_STRTAB);
    if (!table || !symbols || !strings)
        return;
    for (size_t i = first; i < bytes / sizeof *table; i++) {
        const ElfW(Xword) type = ELF64_R_TYPE(table[i].r_info);
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        if ((type != RELOCATION_CALL && type != RELOCATION_ADDRESS) ||
            symbol->st_shndx != SHN_UNDEF)
            continue;
        const struct import import = {strings + symbol->st_name,
                                      ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
                                      to_pointer(module->base + table[i].r_offset)};
        void *address = rebind(&import);
        if (address != *import.slot)
            write_slot(module, import.slot, address);
    }
}

void module_rebind(const struct module *module, void *(*rebind)(const struct import *import))
{
    /* The first DT_RELACOUNT relocations name no symbol. */
    rebind_table(module, dynamic_pointer(module, DT_RELA), dynamic_value(module, DT_RELACOUNT),
                 dynamic_value(module, DT_RELASZ), rebind);
    rebind_table(module, dynamic_pointer(module, DT_JMPREL), 0, dynamic_value(module, DT_PLTRELSZ),
                 rebind);
}
