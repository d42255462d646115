#include "client-lib/mpi/front/backends.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "client-lib/common/slots.h"
#include "client-lib/core/adapter.h"
#include "client-lib/mpi/front/entries.h"
#include "client-lib/mpi/front/handles.h"

/* Twice the largest MPI_MAX_LIBRARY_VERSION_STRING of any MPI. */
#define VERSION_SIZE 16384

/* A library has a backend's binary interface if both its soname and its own word say so. */
static const struct family {
    const char *backend;
    const char *soname_end;
    const char *version_mark;
} families[] = {
    {"openmpi", ".so.40", "Open MPI"},
    {"mpich", ".so.12", "MPICH"}, /* also MVAPICH and Cray MPICH */
    {"mpich", ".so.12", "Intel(R) MPI"},
};

/* No lock is held here: loader calls take the loader's lock, and a thread that holds that one may
 * be calling MPI from a constructor. Threads that race do the same work with the same result. */
static void *_Atomic chosen_library; /* its PMPI_Init */
static const struct backend *_Atomic chosen_backend;

static bool ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

static const struct family *identify(const struct object *library)
{
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (!ends_with(object_name(library), families[i].soname_end))
            continue;
        int (*get_version)(char *, int *) = object_symbol(library, "PMPI_Get_library_version");
        char version[VERSION_SIZE] = "";
        int length = 0;
        if (get_version && get_version(version, &length) == 0 &&
            strstr(version, families[i].version_mark))
            return &families[i];
    }
    return NULL;
}

/* Backends lie in a folder beside this library, or right beside it in the build tree. */
static const struct backend *open_backend(const struct family *family)
{
    struct object self;
    char folder[PATH_MAX], path[PATH_MAX + 64];
    void *handle = object_of(entry_code_start, &self) ? object_hold(&self) : NULL;
    if (!handle || dlinfo(handle, RTLD_DI_ORIGIN, folder) != 0)
        return NULL;
    (void)snprintf(path, sizeof path, "%s/mpi-%s.so", folder, family->backend);
    void *backend = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!backend) {
        (void)snprintf(path, sizeof path, "%s/" PACKAGE "/mpi-%s.so", folder, family->backend);
        backend = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return backend ? dlsym(backend, BACKEND_SYMBOL) : NULL;
}

static void warn_unknown(const struct object *library)
{
    perfd_warn("mpi-unknown",
               "MPI calls into %s are not recorded: it is an unknown MPI or a set of serial stubs; "
               "run with Open MPI or MPICH to see them",
               library->path);
}

void backends_check_order(unsigned entry)
{
    /* dlsym passes over this library, so these differ only if a definition comes before it. */
    void *first = dlsym(RTLD_DEFAULT, entry_name(entry));
    struct object owner, self;
    if (!first || first == dlsym(RTLD_NEXT, entry_name(entry)) || !object_of(first, &owner) ||
        !object_of(entry_code_start, &self) || owner.order > self.order)
        return;
    perfd_warn("mpi-order",
               "MPI figures are incomplete: %s defines %s ahead of libperfd-mpi; link or preload "
               "libperfd-mpi before it",
               owner.path[0] ? owner.path : "the program", entry_name(entry));
}

static const struct backend *load_backend(const struct object *library, const struct family *family)
{
    const struct backend *backend = open_backend(family);
    if (!backend) {
        const char *reason = dlerror();
        perfd_warn("mpi-backend",
                   "MPI calls are not recorded: the backend for %s cannot be loaded (%s); build "
                   "perfd with --with-mpi=MPICC",
                   family->version_mark, reason ? reason : "not found");
        return NULL;
    }
    if (!backend->attach(object_hold(library))) {
        warn_unknown(library);
        return NULL;
    }
    for (unsigned function = 0; function < FUNCTION_COUNT; function++)
        if (backend->wrap_profiling(function)) /* a look-up that fails costs most */
            backends_check_order(function);
    return backend;
}

/* `owner` is the MPI library, its Fortran binding, or another tool that is linked to it. */
static const struct backend *backend_for(const struct object *owner)
{
    void *init = object_symbol(owner, "PMPI_Init");
    if (init && init == chosen_library && chosen_backend)
        return chosen_backend;

    struct object library;
    const struct family *family = init && object_of(init, &library) ? identify(&library) : NULL;
    if (!family) {
        warn_unknown(owner);
        return NULL;
    }
    void *earlier = NULL;
    if (!atomic_compare_exchange_strong(&chosen_library, &earlier, init) && earlier != init) {
        perfd_warn("mpi-second",
                   "MPI calls into %s are not recorded: the process used another "
                   "MPI library first",
                   library.path);
        return NULL;
    }
    const struct backend *backend = load_backend(&library, family);
    if (backend)
        chosen_backend = backend;
    return backend;
}

static void *wrap_profiling_import(const struct import *import)
{
    const int function = import->symbol[0] == 'P' ? entry_of_function(import->symbol + 1) : -1;
    void *wrapper = function >= 0 ? chosen_backend->wrap_profiling((unsigned)function) : NULL;
    return wrapper ? wrapper : *import->slot;
}

/* A Fortran binding converts handles, sentinels and array descriptors and then calls C, mostly by
 * the PMPI_ names. Leading those calls through the C wrappers gives them the converted arguments,
 * with no knowledge here of any binding's conventions. */
static void rebind_fortran(const struct object *owner)
{
    static const char *const marks[] = {"pmpi_init_", "pmpi_init_f08_", "pmpir_init_f08_"};
    static void *_Atomic done[sizeof marks / sizeof *marks];
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        void *mark = object_symbol(owner, marks[i]);
        struct object binding;
        if (mark && mark != done[i] && object_of(mark, &binding)) {
            slots_redirect(&binding, wrap_profiling_import);
            done[i] = mark;
        }
    }
}

void *backends_wrap(unsigned entry, void *next, const struct object *owner)
{
    const struct backend *backend = backend_for(owner);
    void *wrapper = backend ? backend->wrap(entry, next) : NULL;
    if (wrapper && entry >= FUNCTION_COUNT)
        rebind_fortran(owner);
    return wrapper ? wrapper : next;
}
