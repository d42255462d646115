#include "client-lib/common/objects.h"

#include <gnu/libc-version.h>

#include "client-lib/common/segments.h"

struct walk {
    bool (*visit)(const struct object *object, void *context);
    void *context;
    unsigned seen;
};

struct search {
    const void *key;
    struct object found;
};

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool text_equals(const char *text, const char *other)
{
    const char *rest = text_after(text, other);
    return rest && !*rest;
}

static int step(struct dl_phdr_info *info, size_t size, void *data)
{
    struct walk *walk = data;
    const struct object object = {info->dlpi_name, info->dlpi_addr, info->dlpi_phdr,
                                  info->dlpi_phnum, walk->seen++};
    (void)size;
    return walk->visit(&object, walk->context);
}

bool objects_each(bool (*visit)(const struct object *object, void *context), void *context)
{
    return dl_iterate_phdr(step, &(struct walk){visit, context, 0});
}

static int read_changes(struct dl_phdr_info *info, size_t size, void *data)
{
    unsigned long long **counts = data;
    (void)size;
    *counts[0] = info->dlpi_adds;
    *counts[1] = info->dlpi_subs;
    return 1;
}

void objects_changes(unsigned long long *loads, unsigned long long *unloads)
{
    dl_iterate_phdr(read_changes, (unsigned long long *[]){loads, unloads});
}

static bool holds_address(const struct object *object, void *context)
{
    struct search *search = context;
    search->found = *object;
    return segment_holding(object->headers, object->header_count, object->base,
                           (uintptr_t)search->key);
}

bool object_of(const void *address, struct object *object)
{
    struct search search = {.key = address};
    const bool found = objects_each(holds_address, &search);
    *object = search.found;
    return found;
}

static bool has_order(const struct object *object, void *context)
{
    struct search *search = context;
    search->found = *object;
    return object->order == *(const unsigned *)search->key;
}

bool object_at(unsigned order, struct object *object)
{
    struct search search = {.key = &order};
    const bool found = objects_each(has_order, &search);
    *object = search.found;
    return found;
}

static bool count_one(const struct object *object, void *count)
{
    *(unsigned *)count = object->order + 1;
    return false;
}

unsigned objects_count(void)
{
    unsigned count = 0;
    objects_each(count_one, &count);
    return count;
}

const ElfW(Phdr) * object_segment(const struct object *object, ElfW(Word) type)
{
    for (unsigned i = 0; i < object->header_count; i++)
        if (object->headers[i].p_type == type)
            return &object->headers[i];
    return NULL;
}

static void read_entry(struct dynamic *dynamic, const ElfW(Dyn) * entry, uintptr_t base)
{
    const uintptr_t value = entry->d_un.d_val;
    /* The loader adds the base to some of the addresses, and to none in a read-only section. */
    const void *pointer = (const void *)(value < base ? value + base : value);
    switch (entry->d_tag) {
        /* clang-format off */
    case DT_STRTAB:    dynamic->strings = pointer; break;
    case DT_SYMTAB:    dynamic->symbols = pointer; break;
    case DT_HASH:      dynamic->hash = pointer; break;
    case DT_GNU_HASH:  dynamic->gnu_hash = pointer; break;
    case DT_VERSYM:    dynamic->versions = pointer; break;
    case DT_VERDEF:    dynamic->version_names = pointer; break;
    case DT_VERNEED:   dynamic->version_needs = pointer; break;
    case DT_RELA:      dynamic->relocations = pointer; break;
    case DT_JMPREL:    dynamic->calls = pointer; break;
    case DT_RELASZ:    dynamic->relocation_bytes = value; break;
    case DT_RELACOUNT: dynamic->relative_count = value; break;
    case DT_PLTRELSZ:  dynamic->call_bytes = value; break;
    case DT_SONAME:    dynamic->soname = value; break;
    default:           break;
        /* clang-format on */
    }
}

bool object_dynamic(const struct object *object, struct dynamic *dynamic)
{
    const ElfW(Phdr) *segment = object_segment(object, PT_DYNAMIC);
    if (!segment)
        return false;
    *dynamic = (struct dynamic){.entries = (const void *)(object->base + segment->p_vaddr)};
    for (const ElfW(Dyn) *entry = dynamic->entries; entry->d_tag != DT_NULL; entry++)
        read_entry(dynamic, entry, object->base);
    return dynamic->strings && dynamic->symbols;
}

static const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

const char *object_name(const struct object *object)
{
    struct dynamic dynamic;
    return object_dynamic(object, &dynamic) && dynamic.soname ? dynamic.strings + dynamic.soname
                                                              : file_name(object->path);
}

static bool answers_to(const struct object *object, const char *wanted)
{
    return text_equals(wanted, object->path) || text_equals(wanted, object_name(object)) ||
           text_equals(wanted, file_name(object->path));
}

static bool is_named(const struct object *object, void *context)
{
    struct search *search = context;
    search->found = *object;
    return answers_to(object, search->key);
}

/* Of several copies of a library, its name means the first. */
static bool is_meant_by(const struct object *object, const char *wanted)
{
    struct search first = {.key = wanted};
    return objects_each(is_named, &first) && first.found.order == object->order;
}

static bool is_or_needs(const struct object *object, void *context)
{
    struct search *search = context;
    const struct object *needed = search->key;
    struct dynamic dynamic;
    search->found = *object;
    if (object->order >= needed->order)
        return true;
    if (!object_dynamic(object, &dynamic))
        return false;
    for (const ElfW(Dyn) *entry = dynamic.entries; entry->d_tag != DT_NULL; entry++) {
        const char *wanted = entry->d_tag == DT_NEEDED ? dynamic.strings + entry->d_un.d_val : NULL;
        if (wanted && answers_to(needed, wanted) && is_meant_by(needed, wanted))
            return true;
    }
    return false;
}

/* An earlier object that needs this one came with it, or this one would have come sooner. */
struct object object_root(const struct object *object)
{
    struct object root = *object;
    struct search search = {.key = &root};
    while (objects_each(is_or_needs, &search) && search.found.order < root.order)
        root = search.found;
    return root;
}

static bool keep_last_before(const struct object *object, void *context)
{
    struct search *search = context;
    if (object->order >= *(const unsigned *)search->key)
        return true;
    search->found = *object;
    return false;
}

/* Constructors may have opened libraries already. What came with the program descends from the
 * program or from a preload, and those precede the C library. */
static bool count_startup(const struct object *first, void *context)
{
    unsigned *count = context;
    struct object libc;
    struct search last = {.key = count};
    (void)first;
    object_of((const void *)gnu_get_libc_version, &libc);
    for (*count = -1u;;) {
        objects_each(keep_last_before, &last);
        const unsigned root = object_root(&last.found).order;
        if (root <= libc.order)
            break;
        *count = root;
    }
    *count = last.found.order + 1;
    return true;
}

unsigned objects_at_startup(void)
{
    static _Atomic unsigned known;
    unsigned count = known;
    if (!count) {
        objects_each(count_startup, &count);
        known = count;
    }
    return count;
}
