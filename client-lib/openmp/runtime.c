#include "client-lib/openmp/runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>

#include "client-lib/common/segments.h"

struct span {
    uintptr_t start;
    uintptr_t size;
};

static const char *const symbols[RUNTIME_FUNCTION_COUNT] = {
    [RUNTIME_SINGLE] = "__kmpc_single",
    [RUNTIME_SET_LOCK] = "__kmpc_set_lock",
    [RUNTIME_SET_NEST_LOCK] = "__kmpc_set_nest_lock",
};

static struct span functions[RUNTIME_FUNCTION_COUNT];
static struct span code; /* empty if the runtime is linked into the program */

static bool contains(struct span span, const void *address)
{
    return (uintptr_t)address - span.start < span.size;
}

static int find_code(struct dl_phdr_info *info, size_t size, void *inside)
{
    (void)size;
    const ElfW(Phdr) *segment = info->dlpi_name[0] ? segment_in(info, (uintptr_t)inside) : NULL;
    if (segment)
        code = (struct span){info->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    return code.size > 0;
}

static struct span span_of(const void *function)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (!function || !dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return (struct span){0};
    return (struct span){(uintptr_t)function, symbol->st_size};
}

void runtime_init(const void *inside)
{
    Dl_info info;
    dl_iterate_phdr(find_code, (void *)inside);
    const char *path = code.size && dladdr(inside, &info) ? info.dli_fname : NULL;
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return;
    for (size_t i = 0; i < RUNTIME_FUNCTION_COUNT; i++)
        functions[i] = span_of(dlsym(handle, symbols[i]));
    dlclose(handle);
}

bool runtime_is_in(enum runtime_function function, const void *address)
{
    return contains(functions[function], address);
}

const void *runtime_site(const void *address)
{
    return contains(code, address) ? NULL : address;
}
