/* Which executable or library an address is in, as of now. */
#ifndef PERFD_CORE_MODULES_H
#define PERFD_CORE_MODULES_H

#include <link.h>

#include "client-lib/core/names.h"

#define MODULES_BUILD_ID_SIZE 129

/* One load of one file. The same file at the same address is the same module. */
struct module {
    const struct module *older;
    uintptr_t bias; /* an address less this is the address in the ELF file */
    const struct perfd_name *path;
    const struct perfd_name *build_id;
};

struct modules {
    const struct module *_Atomic newest;
    _Atomic uint32_t epoch; /* counts unloads */
};

/* In hex; "" for a module that has none. */
void modules_read_build_id(const struct dl_phdr_info *info, char hex[MODULES_BUILD_ID_SIZE]);

/* Takes the loader's lock, so not for a signal handler. NULL for an address in no module. */
const struct module *modules_find(const void *address);

#endif
