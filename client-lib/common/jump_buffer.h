/* Where a longjmp will land. glibc scrambles the stack pointer in a jmp_buf with a secret of the
 * process, and the layout is no promise of its. */
#ifndef PERFD_COMMON_JUMP_BUFFER_H
#define PERFD_COMMON_JUMP_BUFFER_H

#include <setjmp.h>
#include <stdint.h>

#if defined(__x86_64__)
static inline uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer)
{
    uintptr_t secret, word = (uintptr_t)buffer->__jmpbuf[6];
    __asm__("movq %%fs:0x30, %0" : "=r"(secret));
    return (word >> 17 | word << 47) ^ secret;
}
#else
static __attribute__((noinline, unused)) uintptr_t
jump_buffer_sp(const struct __jmp_buf_tag *buffer)
{
    jmp_buf own;
    uintptr_t here;
    _setjmp(own);
    __asm__ volatile("mov %0, sp" : "=r"(here));
    return buffer->__jmpbuf[13] ^ own->__jmpbuf[13] ^ here;
}
#endif

#endif
