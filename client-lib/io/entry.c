#include "client-lib/io/entry.h"

/* Each keeps the registers that may hold arguments. */
/* clang-format off */
#if defined(__x86_64__)
IO_ASSEMBLY("io_first_call",
    ".hidden io_first_call\n"
    "endbr64\n"
    ".irp r, rax, rdi, rsi, rdx, rcx, r8, r9\n"
    "  push %\\r\n"
    "  .cfi_adjust_cfa_offset 8\n"
    ".endr\n"
    "sub $128, %rsp\n"
    ".cfi_adjust_cfa_offset 128\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "  movups %xmm\\n, 16 * \\n(%rsp)\n"
    ".endr\n"
    "mov %r11, %rdi\n"
    "call io_route\n"
    "mov %rax, %r11\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "  movups 16 * \\n(%rsp), %xmm\\n\n"
    ".endr\n"
    "add $128, %rsp\n"
    ".cfi_adjust_cfa_offset -128\n"
    ".irp r, r9, r8, rcx, rdx, rsi, rdi, rax\n"
    "  pop %\\r\n"
    "  .cfi_adjust_cfa_offset -8\n"
    ".endr\n"
    "jmp *%r11\n");
#elif defined(__aarch64__)
IO_ASSEMBLY("io_first_call",
    ".hidden io_first_call\n"
    "hint 34\n"
    "sub sp, sp, 208\n"
    ".cfi_adjust_cfa_offset 208\n"
    "stp x8, x30, [sp, 192]\n"
    ".cfi_rel_offset x30, 200\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "  str q\\n, [sp, 16 * \\n]\n"
    "  str x\\n, [sp, 128 + 8 * \\n]\n"
    ".endr\n"
    "mov x0, x17\n"
    "bl io_route\n"
    "mov x16, x0\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "  ldr q\\n, [sp, 16 * \\n]\n"
    "  ldr x\\n, [sp, 128 + 8 * \\n]\n"
    ".endr\n"
    "ldp x8, x30, [sp, 192]\n"
    ".cfi_restore x30\n"
    "add sp, sp, 208\n"
    ".cfi_adjust_cfa_offset -208\n"
    "br x16\n");
#endif
/* clang-format on */
