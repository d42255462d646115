#include "client-lib/common/slots.h"

#include <sys/mman.h>
#include <unistd.h>

#include "client-lib/common/segments.h"

#if defined(__x86_64__)
#define RELOCATION_CALL R_X86_64_JUMP_SLOT
#define RELOCATION_ADDRESS R_X86_64_GLOB_DAT
#define RELOCATION_DATA R_X86_64_64
#else
#define RELOCATION_CALL R_AARCH64_JUMP_SLOT
#define RELOCATION_ADDRESS R_AARCH64_GLOB_DAT
#define RELOCATION_DATA R_AARCH64_ABS64
#endif

struct walk {
    const struct object *object;
    bool wants_data;
    import_visitor visit;
    const void *context;
    struct dynamic dynamic;
};

/* The word may be in AddressSanitizer's own records, which it guards. */
__attribute__((no_sanitize("address"), noinline)) void *import_target(const struct import *import)
{
    return *import->slot;
}

static bool walk_table(const struct walk *walk, const ElfW(Rela) * table, size_t first,
                       size_t bytes)
{
    for (size_t i = first; table && i < bytes / sizeof *table; i++) {
        const ElfW(Xword) type = ELF64_R_TYPE(table[i].r_info);
        const uintptr_t slot = walk->object->base + table[i].r_offset;
        const bool is_wanted = type == RELOCATION_CALL || type == RELOCATION_ADDRESS ||
                               (type == RELOCATION_DATA && walk->wants_data);
        if (!is_wanted || table[i].r_addend || slot % sizeof(void *))
            continue;
        const ElfW(Sym) *symbol = &walk->dynamic.symbols[ELF64_R_SYM(table[i].r_info)];
        const struct import import = {
            .object = walk->object,
            .symbol = walk->dynamic.strings + symbol->st_name,
            .is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
            .is_own = symbol->st_shndx != SHN_UNDEF,
            .is_call = type == RELOCATION_CALL,
            .slot = (void **)slot,
        };
        if (walk->visit(&import, walk->context))
            return true;
    }
    return false;
}

/* The relative relocations come first, and name no symbol. */
static bool walk_object(struct walk walk)
{
    const struct dynamic *dynamic = &walk.dynamic;
    return object_dynamic(walk.object, &walk.dynamic) &&
           (walk_table(&walk, dynamic->relocations, dynamic->relative_count,
                       dynamic->relocation_bytes) ||
            walk_table(&walk, dynamic->calls, 0, dynamic->call_bytes));
}

bool slots_each(const struct object *object, import_visitor visit, const void *context)
{
    return walk_object(
        (struct walk){.object = object, .wants_data = true, .visit = visit, .context = context});
}

struct assignment {
    const struct import *import;
    void *address;
};

/* It is a visitor so that no other thread, of any adapter, seals the page meanwhile. */
static bool write_slot(const struct object *first, void *context)
{
    const struct assignment *assignment = context;
    const struct object *object = assignment->import->object;
    const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t page = (uintptr_t)assignment->import->slot & -page_size;
    const ElfW(Phdr) *relro = object_segment(object, PT_GNU_RELRO);
    const uintptr_t start = relro ? object->base + relro->p_vaddr : 0;
    const bool is_sealed =
        relro && page >= (start & -page_size) && page < ((start + relro->p_memsz) & -page_size);
    (void)first;
    if (!is_sealed || mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) == 0)
        __atomic_store_n(assignment->import->slot, assignment->address, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect((void *)page, page_size, PROT_READ);
    return true;
}

void import_rebind(const struct import *import, void *address)
{
    const struct object *object = import->object;
    const ElfW(Phdr) *segment = segment_holding(object->headers, object->header_count, object->base,
                                                (uintptr_t)import->slot);
    if (segment && segment->p_flags & PF_W)
        objects_each(write_slot, &(struct assignment){import, address});
}

static bool redirect(const struct import *import, const void *context)
{
    void *(*const *choose)(const struct import *) = context;
    if (import->is_own)
        return false;
    void *address = (*choose)(import);
    if (address != *import->slot)
        import_rebind(import, address);
    return false;
}

void slots_redirect(const struct object *object, void *(*choose)(const struct import *import))
{
    walk_object((struct walk){.object = object, .visit = redirect, .context = &choose});
}
