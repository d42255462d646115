#include "client-lib/core/bystanders.h"

#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/common/segments.h"
#include "client-lib/core/background.h"
#include "client-lib/core/client.h"

#define MPI_THREADS_MAX 64

/* Their threads only serve a call that another thread has made. */
static const char *const servants[] = {
    "libgomp", "libomp", "libiomp",  "libnvomp",       "libopenblas", "libscipy_openblas",
    "libblis", "libmkl", "libcuda.", "libhsa-runtime", "libjemalloc", "libucs.",
};

static FAST_TLS enum perfd_thread_owner own_owner;
static atomic_int count;
static _Atomic pid_t mpi_threads[MPI_THREADS_MAX];
static bool is_forked;
static pthread_key_t exit_key;
static bool has_exit_key;

struct search {
    uintptr_t address;
    bool is_servant;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    (void)size;
    const bool contains = segment_in(info, search->address);
    const char *slash = contains ? strrchr(info->dlpi_name, '/') : NULL;
    for (size_t i = 0; slash && i < sizeof servants / sizeof *servants; i++)
        search->is_servant |= strncmp(slash + 1, servants[i], strlen(servants[i])) == 0;
    return contains;
}

void bystanders_leave(void)
{
    if (own_owner != PERFD_OWNED_BY_PROGRAM)
        return;
    own_owner = PERFD_OWNED_BY_OTHERS;
    atomic_fetch_sub(&count, 1);
}

static void replace_mpi_thread(pid_t old, pid_t new)
{
    for (size_t i = 0; i < MPI_THREADS_MAX; i++)
        if (atomic_compare_exchange_strong(&mpi_threads[i], &(pid_t){old}, new))
            return;
}

bool bystanders_is_mpis(pid_t tid)
{
    for (size_t i = 0; i < MPI_THREADS_MAX; i++)
        if (atomic_load(&mpi_threads[i]) == tid)
            return !is_forked;
    return false;
}

static void at_thread_exit(void *unused)
{
    (void)unused;
    if (own_owner == PERFD_OWNED_BY_MPI)
        replace_mpi_thread((pid_t)syscall(SYS_gettid), 0);
    bystanders_leave();
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
}

enum perfd_thread_owner perfd_thread_owner(uintptr_t start)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* In a forked child the loader's lock may be held for ever. */
    if (is_forked || background_is_starting())
        return PERFD_OWNED_BY_OTHERS;
    /* Not in the new thread, which ThreadSanitizer may not have met yet. */
    pthread_once(&once, create_exit_key);
    if (own_owner == PERFD_OWNED_BY_MPI || perfd_open_kind() == WIRE_MPI)
        return PERFD_OWNED_BY_MPI;
    struct search search = {.address = start};
    dl_iterate_phdr(visit, &search);
    return search.is_servant ? PERFD_OWNED_BY_OTHERS : PERFD_OWNED_BY_PROGRAM;
}

/* With no key a thread counts for ever, which errs on the side of letting the job run. */
void perfd_thread_begins(enum perfd_thread_owner owner)
{
    own_owner = owner;
    if (owner == PERFD_OWNED_BY_OTHERS)
        return;
    if (has_exit_key)
        pthread_setspecific(exit_key, &exit_key);
    if (owner == PERFD_OWNED_BY_PROGRAM)
        atomic_fetch_add(&count, 1);
    else if (has_exit_key)
        replace_mpi_thread(0, (pid_t)syscall(SYS_gettid));
}

bool bystanders_exist(void)
{
    return atomic_load(&count) > 0;
}

void bystanders_after_fork(void)
{
    is_forked = true;
    own_owner = PERFD_OWNED_BY_OTHERS;
    atomic_store(&count, 0);
}
