#include "client-lib/openmp/gomp.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>

#include "client-lib/core/adapter.h"
#include "client-lib/openmp/imports.h"
#include "client-lib/openmp/loaded.h"

#define GOMP_SONAME "libgomp.so.1"

/* With OMP_PROC_BIND, libgomp pins the first thread to its first place. libomp would take that for
 * all that the process may use, and run every thread there. */
static void widen_affinity(void *gomp)
{
    int (*count_places)(void) = dlsym(gomp, "omp_get_num_places");
    int (*count_cpus)(int) = dlsym(gomp, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = dlsym(gomp, "omp_get_place_proc_ids");
    cpu_set_t allowed;
    if (!count_places || !count_cpus || !list_cpus || count_places() < 2 ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (int place = 0; place < count_places(); place++) {
        int cpus[CPU_SETSIZE];
        if (count_cpus(place) > CPU_SETSIZE)
            return;
        list_cpus(place, cpus);
        for (int i = 0; i < count_cpus(place); i++)
            CPU_SET(cpus[i], &allowed);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void check_import(const struct import *import, void *libomp)
{
    if (!dlvsym(libomp, import->name, import->version))
        perfd_warn("openmp-mixed",
                   "%.200s uses %.100s, which libomp does not have in gcc's form; two OpenMP "
                   "runtimes share the work, so check the results or run without --openmp",
                   import->importer, import->name);
}

static bool check_imports(const struct loaded *loaded, void *libomp)
{
    imports_visit(loaded, GOMP_SONAME, check_import, libomp);
    return false;
}

static bool take_over_in(const struct loaded *loaded, void *gomp)
{
    if (!loaded_symbol(loaded, "GOMP_parallel"))
        return false;
    if (loaded_symbol(loaded, "__kmpc_fork_call")) {
        widen_affinity(gomp);
        loaded_find(check_imports, loaded->handle);
    }
    return true; /* the first definition is the one that is used */
}

void gomp_hand_over(void)
{
    void *gomp = dlopen(GOMP_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    if (!gomp)
        return;
    loaded_find(take_over_in, gomp);
    dlclose(gomp);
}

/* Python's wheels bring copies under names such as libgomp-a34b3233.so.1. */
static int is_gomp(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(info->dlpi_name, "/libgomp") != NULL;
}

/* Many programs link libgomp and never fork a team. Those that did still have its workers. */
static bool has_spare_threads(void)
{
    enum {
        DOT_ENTRIES = 2,
        MAIN_AND_REPORTER = 2
    };
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > DOT_ENTRIES + MAIN_AND_REPORTER;
}

void gomp_hint(void)
{
    if (dl_iterate_phdr(is_gomp, NULL) && has_spare_threads() &&
        !dlsym(RTLD_DEFAULT, "__kmpc_fork_call"))
        perfd_warn("openmp-gomp", "OpenMP is not recorded: the program uses gcc's libgomp, which "
                                  "reports nothing to tools; perfctl run --openmp shows it");
}
