#include "client-lib/core/forks.h"

#include <errno.h>
#include <sys/mman.h>

#include "client-lib/core/client.h"

void forks_prepare(void)
{
    _Atomic uint32_t *none = NULL;
    if (atomic_load(&client.reporter.delivery.unheard_forks))
        return;
    const int saved_errno = errno;
    void *page =
        mmap(NULL, sizeof *none, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED &&
        !atomic_compare_exchange_strong(&client.reporter.delivery.unheard_forks, &none, page))
        munmap(page, sizeof *none);
    errno = saved_errno;
}

void forks_note_unheard(void)
{
    _Atomic uint32_t *count = atomic_load(&client.reporter.delivery.unheard_forks);
    if (count && client.identity.parent_id)
        atomic_fetch_add(count, 1);
}

void forks_warn_of_unheard(void)
{
    _Atomic uint32_t *count = atomic_load(&client.reporter.delivery.unheard_forks);
    if (!count || client.identity.parent_id)
        return;
    for (uint32_t left = atomic_exchange(count, 0); left > 0; left--)
        perfd_warn("unheard-fork", "a forked process could not send its last report (no memory or "
                                   "descriptor to spare, or no daemon?), so calls may be missing");
}
