#include "client-lib/common/workroom.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client-lib/common/nap.h"

#define STACK_BYTES ((size_t)1 << 20)
#define RETRY_NS 20000

/* The lock is the process id of its holder, so a forked child does not wait for a thread that it
 * does not have. */
static _Atomic pid_t holder;

static void lock(void)
{
    const pid_t self = getpid();
    while (atomic_exchange(&holder, self) == self)
        nap(RETRY_NS);
}

#ifdef __x86_64__
void call_on_stack(void *data, void (*work)(void *), void *stack_end);
__asm__(".pushsection .text\n"
        ".type call_on_stack, @function\n"
        "call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size call_on_stack, . - call_on_stack\n"
        ".popsection");

static void run(void (*work)(void *), void *data)
{
    static char *stack = MAP_FAILED;
    if (stack == MAP_FAILED)
        stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        work(data);
    else
        call_on_stack(data, work, stack + STACK_BYTES);
}
#else
static void run(void (*work)(void *), void *data)
{
    work(data);
}
#endif

void workroom_run(void (*work)(void *), void *data)
{
    lock();
    run(work, data);
    atomic_store(&holder, 0);
}
