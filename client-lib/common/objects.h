/* The loaded ELF objects, read from their dynamic sections.
 *
 * dlsym would wait for another thread's constructors, take memory and reset dlerror. Nothing here
 * does, and since the C library can be wrapped too, nothing calls it but for dl_iterate_phdr. */
#ifndef PERFD_COMMON_OBJECTS_H
#define PERFD_COMMON_OBJECTS_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Valid during a visit, and afterwards for as long as the object stays loaded. */
struct object {
    const char *path; /* empty for the program */
    uintptr_t base;
    const ElfW(Phdr) * headers;
    unsigned header_count;
    unsigned order; /* of loading, from 0 */
};

/* Visit the objects in order, until the visitor returns true; returns whether it did. No object
 * comes or goes meanwhile. A visitor may use this module, but must not call the loader. */
bool objects_each(bool (*visit)(const struct object *object, void *context), void *context);

bool object_of(const void *address, struct object *object);
bool object_at(unsigned order, struct object *object);
unsigned objects_count(void);

/* How many objects came with the program. They are the first, and never go. */
unsigned objects_at_startup(void);

/* The counts of all loads and unloads so far. */
void objects_changes(unsigned long long *loads, unsigned long long *unloads);

/* The object that was asked for when this one was loaded: itself, or one that depends on it. */
struct object object_root(const struct object *object);

const ElfW(Phdr) * object_segment(const struct object *object, ElfW(Word) type);

/* The entries of the dynamic section that are used here; 0 for one that is absent. */
struct dynamic {
    const ElfW(Dyn) * entries;
    const char *strings;
    const ElfW(Sym) * symbols;
    const uint32_t *hash, *gnu_hash;
    const ElfW(Half) * versions;
    const ElfW(Verdef) * version_names;
    const ElfW(Verneed) * version_needs;
    const ElfW(Rela) * relocations, *calls;
    size_t relocation_bytes, relative_count, call_bytes, soname;
};

/* False when it has no symbols. */
bool object_dynamic(const struct object *object, struct dynamic *dynamic);

/* The name that programs link it by, or else its file's name. */
const char *object_name(const struct object *object);

/* What follows `prefix` in `text`; NULL when it does not begin so. */
const char *text_after(const char *text, const char *prefix);
bool text_equals(const char *text, const char *other);

#endif
