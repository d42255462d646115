/* The exported MPI symbols. Each jumps through its slot, so that the arguments and the return
 * address arrive untouched whatever their types are. An empty slot leads to entry_dispatch.
 *
 * They are exported as NAME@PERFD_MPI, a version that is not the default. The dynamic loader binds
 * plain references to a library's first version all the same, but dlsym and the link editor do not
 * see it. So a program that looks for MPI finds none where there is none, and --as-needed never
 * drops the real library in favour of this one. */
#include "client-lib/mpi/entries.generated.h"

#if defined(__x86_64__)
#include <cet.h>

.macro jump index
    _CET_ENDBR
    movq entry_slots + 8 * \index(%rip), %r11
    testq %r11, %r11
    jz 1f
    jmp *%r11
1:  movl $\index, %r11d
    jmp dispatch
.endm

/* No wrapped function takes a floating-point argument. */
.macro dispatch_body
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    pushq %\register
    .cfi_adjust_cfa_offset 8
    .endr
    movl %r11d, %edi
    movq 56(%rsp), %rsi
    call entry_dispatch
    movq %rax, %r11
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    popq %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
.endm

#elif defined(__aarch64__)

.macro jump index
    adrp x16, entry_slots + 8 * \index
    add x16, x16, :lo12:entry_slots + 8 * \index
    ldar x16, [x16]
    cbz x16, 1f
    br x16
1:  mov w17, \index
    b dispatch
.endm

.macro dispatch_body
    stp x29, x30, [sp, -80]!
    .cfi_def_cfa_offset 80
    .cfi_offset x29, -80
    .cfi_offset x30, -72
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov w0, w17
    mov x1, x30
    bl entry_dispatch
    mov x16, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x29, x30, [sp], 80
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x16
.endm

#else
#error "the MPI adapter needs x86-64 or AArch64"
#endif

.macro entry index, name
    .globl perfd_\name
    .type perfd_\name, %function
    .symver perfd_\name, \name@PERFD_MPI
    .p2align 4
perfd_\name:
    .cfi_startproc
    jump \index
    .cfi_endproc
    .size perfd_\name, . - perfd_\name
.endm

    .text
    .type dispatch, %function
dispatch:
    .cfi_startproc
    dispatch_body
    .cfi_endproc
    .size dispatch, . - dispatch

    .globl entry_code_start, entry_code_end
    .hidden entry_code_start, entry_code_end
entry_code_start:
#define ENTRY(index, name) entry index, name;
    ENTRIES(ENTRY)
entry_code_end:

    .section .note.GNU-stack, "", %progbits
