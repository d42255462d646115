/* The ELF objects that this process has loaded. */
#ifndef PERFD_MPI_MODULES_H
#define PERFD_MPI_MODULES_H

#include <link.h>
#include <stdbool.h>

struct module {
    const char *path; /* empty for the program */
    ElfW(Addr) base;
    const ElfW(Phdr) * headers;
    unsigned header_count;
    unsigned order; /* of loading, from 0 */
};

/* A word in which the loader keeps the address of a symbol that the module does not define. */
struct import {
    const char *name;
    bool weak;
    void **slot;
};

bool module_at(unsigned order, struct module *module);
bool module_of(const void *address, struct module *module);
unsigned module_count(void);

/* A dlopen handle, which keeps the module loaded; or NULL. */
void *module_hold(const struct module *module);

/* Look `name` up in the module and in those that it depends on. */
void *module_symbol(const struct module *module, const char *name);

/* The name that programs link it by, or else its path. */
const char *module_soname(const struct module *module);

/* Replace each import's address with what `rebind` returns for it. */
void module_rebind(const struct module *module, void *(*rebind)(const struct import *import));

#endif
