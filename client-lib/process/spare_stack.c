#include "client-lib/process/spare_stack.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client-lib/process/next.h"

/* Handlers of the program that ask for SA_ONSTACK run here too. Unused pages cost no memory. */
#define SPARE_STACK_BYTES ((size_t)1 << 20)

static void *spare_stack;

void spare_stack_install(void)
{
    stack_t old;
    int saved_errno = errno;
    if (next()->sigaltstack(NULL, &old) != 0 || !(old.ss_flags & SS_DISABLE))
        return;
    void *pages = mmap(NULL, SPARE_STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED) {
        spare_stack = pages;
        mprotect(pages, (size_t)getpagesize(), PROT_NONE);
        next()->sigaltstack(&(stack_t){.ss_sp = pages, .ss_size = SPARE_STACK_BYTES}, NULL);
    }
    errno = saved_errno;
}

INTERPOSED int sigaltstack(const stack_t *ss, stack_t *oss)
{
    int result = next()->sigaltstack(ss, oss);
    if (result == 0 && ss && !(ss->ss_flags & SS_DISABLE))
        signals_note_stack(ss->ss_size);
    if (result == 0 && oss && spare_stack && oss->ss_sp == spare_stack)
        *oss = (stack_t){.ss_flags = SS_DISABLE};
    return result;
}
