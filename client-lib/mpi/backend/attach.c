/* The backend as libperfd-mpi sees it. */
#include <dlfcn.h>
#include <string.h>

#include "client-lib/mpi/backend/wrappers.h"

FAST_TLS struct fortran_call fortran_call;
const struct perfd_name *function_regions[FUNCTION_COUNT];
const struct perfd_name *metric_names[METRIC_COUNT];
void *_Atomic next_entries[ENTRY_COUNT];
void *profiling_functions[FUNCTION_COUNT];

struct call fortran_enter(unsigned function, const void *site)
{
    struct call call = {0};
    call_enter(&call, function, site); /* one binding may be written on top of another */
    fortran_call = (struct fortran_call){function + 1, call.node};
    return call;
}

void fortran_leave(const struct call *call)
{
    fortran_call.function_plus_one = 0;
    call_leave(call);
}

/* The calls that poll or only start something: MPI_Test, MPI_Iprobe, MPI_Isend and their kin. */
static bool returns_at_once(const char *name)
{
    static const char *const beginnings[] = {"Test", "Start", "Request_", "Win_test", "Cancel"};
    for (size_t i = 0; i < sizeof beginnings / sizeof *beginnings; i++)
        if (strncmp(name, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return name[0] == 'I' && strncmp(name, "Init", 4) != 0 && strncmp(name, "Inter", 5) != 0;
}

static bool attach(void *library)
{
    static const char *const metrics[METRIC_COUNT] = {
        [METRIC_RECEIVED] = WIRE_BYTES_RECEIVED,   [METRIC_COLLECTIVE] = WIRE_COLLECTIVE_BYTES,
        [METRIC_ONE_SIDED] = WIRE_ONE_SIDED_BYTES, [METRIC_READ] = WIRE_BYTES_READ,
        [METRIC_WRITTEN] = WIRE_BYTES_WRITTEN,
    };
    if (!library || !library_bind(library))
        return false;
    for (unsigned metric = METRIC_NONE + 1; metric < METRIC_COUNT; metric++)
        metric_names[metric] = perfd_intern(WIRE_TEXT, metrics[metric]);
    for (unsigned i = 0; i < FUNCTION_COUNT; i++) {
        const char *name = functions[i].profiling_name;
        if (name) {
            profiling_functions[i] = dlsym(library, name);
            function_regions[i] = perfd_intern(WIRE_MPI, name + 1);
            if (returns_at_once(name + strlen("PMPI_")))
                perfd_never_waits(function_regions[i]);
        }
    }
    return true;
}

static void *wrap(unsigned entry, void *next)
{
    next_entries[entry] = next;
    if (entry < FUNCTION_COUNT && !entry_wrappers[entry])
        perfd_warn("mpi-newer", "calls of MPI 4 are not recorded: perfd was built with an older "
                                "mpi.h; build it again with this MPI");
    return entry_wrappers[entry];
}

static void *wrap_profiling(unsigned function)
{
    return profiling_functions[function] ? functions[function].profiling_wrapper : NULL;
}

__attribute__((visibility("default")))
const struct backend perfd_mpi_backend = {attach, wrap, wrap_profiling};
