/* Which part of a loaded ELF object an address is in. */
#ifndef PERFD_COMMON_SEGMENTS_H
#define PERFD_COMMON_SEGMENTS_H

#include <link.h>
#include <stdint.h>

/* NULL when the object, which is loaded at `base`, does not hold it. */
static inline const ElfW(Phdr) *
    segment_holding(const ElfW(Phdr) * segments, unsigned count, uintptr_t base, uintptr_t address)
{
    for (const ElfW(Phdr) *at = segments; at < segments + count; at++)
        if (at->p_type == PT_LOAD && address - base - at->p_vaddr < at->p_memsz)
            return at;
    return NULL;
}

/* The same for a visitor of dl_iterate_phdr. */
static inline const ElfW(Phdr) * segment_in(const struct dl_phdr_info *info, uintptr_t address)
{
    return segment_holding(info->dlpi_phdr, info->dlpi_phnum, info->dlpi_addr, address);
}

#endif
