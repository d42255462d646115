/* perfd_wrap_call: every entry of every wrapper comes here, with the program's arguments in place.
 * It keeps all argument and result registers and copies the arguments on the stack, so it serves
 * any signature. The return address is never changed, so exceptions and debuggers pass through.
 *
 * dlsym: its answer for RTLD_NEXT and RTLD_DEFAULT depends on the return address, so it must be
 * reached by a jump. */
#include "client-lib/library/call.h"

#define PC_RELATIVE_32 0x1b

.macro function name
    .globl \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    .globl call_return_point
    .hidden call_return_point

#if defined(__x86_64__)
#include <cet.h>

#define FIELD(offset) offset - CALL_SIZE(%rbp)

.macro transfer instruction, is_saving, register, offset
    .if \is_saving
    \instruction %\register, FIELD(\offset)
    .else
    \instruction FIELD(\offset), %\register
    .endif
.endm

.macro arguments is_saving
    .set at, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    transfer movq, \is_saving, \register, at
    .set at, at + 8
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    transfer movups, \is_saving, xmm\number, (CALL_VECTORS+16*\number)
    .endr
.endm

/* A long double result stays on the x87 stack, which perfd does not use. */
.macro results is_saving
    transfer movq, \is_saving, rax, CALL_RESULTS
    transfer movq, \is_saving, rdx, (CALL_RESULTS+8)
    transfer movups, \is_saving, xmm0, (CALL_RESULTS+16)
    transfer movups, \is_saving, xmm1, (CALL_RESULTS+32)
.endm

function perfd_wrap_call
    .cfi_personality PC_RELATIVE_32, call_unwind
    _CET_ENDBR
    pushq %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset rbp, -16
    movq %rsp, %rbp
    .cfi_def_cfa_register rbp
    subq $CALL_SIZE, %rsp
    arguments 1
    movq %r11, FIELD(CALL_WRAPPER)
    movq %r10, FIELD(CALL_ENTRY)
    movq 8(%rbp), %rax
    movq %rax, FIELD(CALL_CALLER)
    leaq 16(%rbp), %rax
    movq %rax, FIELD(CALL_STACK)
    movq %rsp, %rdi
    call call_begin
    testb %al, %al
    jz 3f

    movq FIELD(CALL_STACK_BYTES), %rcx
    jrcxz 2f
1:  pushq 8(%rbp, %rcx)
    subq $8, %rcx
    jnz 1b
2:  arguments 0
    call *FIELD(CALL_TARGET)
call_return_point:
    results 1
    leaq FIELD(0), %rdi
    call call_end
    results 0
    .cfi_remember_state
    leave
    .cfi_def_cfa rsp, 8
    .cfi_restore rbp
    ret

3:  .cfi_restore_state
    arguments 0
    movq FIELD(CALL_TARGET), %r11
    leave
    .cfi_def_cfa rsp, 8
    .cfi_restore rbp
    jmp *%r11
end perfd_wrap_call

function dlsym
    _CET_ENDBR
    movq (%rsp), %rdx
    .irp register, rdi, rsi, rdx
    pushq %\register
    .cfi_adjust_cfa_offset 8
    .endr
    call loader_choose_dlsym
    .irp register, rdx, rsi, rdi
    popq %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%rax
end dlsym

#elif defined(__aarch64__)

#define FIELD(offset) [x29, 16 + offset]

.macro arguments instruction
    \instruction x0, x1, FIELD(0)
    \instruction x2, x3, FIELD(16)
    \instruction x4, x5, FIELD(32)
    \instruction x6, x7, FIELD(48)
    \instruction x8, x9, FIELD(64)
    \instruction q0, q1, FIELD(CALL_VECTORS)
    \instruction q2, q3, FIELD(CALL_VECTORS + 32)
    \instruction q4, q5, FIELD(CALL_VECTORS + 64)
    \instruction q6, q7, FIELD(CALL_VECTORS + 96)
.endm

.macro results instruction
    \instruction x0, x1, FIELD(CALL_RESULTS)
    \instruction q0, q1, FIELD(CALL_RESULTS + 16)
    \instruction q2, q3, FIELD(CALL_RESULTS + 48)
.endm

.macro open_frame bytes
    stp x29, x30, [sp, -\bytes]!
    .cfi_def_cfa_offset \bytes
    .cfi_offset x29, -\bytes
    .cfi_offset x30, 8 - \bytes
    mov x29, sp
    .cfi_def_cfa_register x29
.endm

.macro close_frame bytes
    mov sp, x29
    ldp x29, x30, [sp], \bytes
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
.endm

    .set frame_bytes, CALL_SIZE + 16

function perfd_wrap_call
    .cfi_personality PC_RELATIVE_32, call_unwind
    open_frame frame_bytes
    arguments stp
    stp x10, x9, FIELD(CALL_WRAPPER)
    add x9, x29, frame_bytes
    stp x30, x9, FIELD(CALL_CALLER)
    add x0, x29, 16
    bl call_begin
    tbz w0, 0, 3f

    ldr x9, FIELD(CALL_STACK_BYTES)
    ldr x10, FIELD(CALL_STACK)
    cbz x9, 2f
1:  subs x9, x9, 16
    ldr q16, [x10, x9]
    str q16, [sp, -16]!
    b.ne 1b
2:  arguments ldp
    ldr x16, FIELD(CALL_TARGET)
    blr x16
call_return_point:
    results stp
    add x0, x29, 16
    bl call_end
    results ldp
    .cfi_remember_state
    close_frame frame_bytes
    ret

3:  .cfi_restore_state
    arguments ldp
    ldr x16, FIELD(CALL_TARGET)
    close_frame frame_bytes
    br x16
end perfd_wrap_call

function dlsym
    open_frame 32
    stp x0, x1, [sp, 16]
    mov x2, x30
    bl loader_choose_dlsym
    mov x16, x0
    ldp x0, x1, [sp, 16]
    close_frame 32
    br x16
end dlsym

#else
#error "library wrappers need x86-64 or AArch64"
#endif

    .section .note.GNU-stack, "", %progbits
