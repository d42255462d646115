/* The exported symbols. A library may have a function of its own under such a name, with any
 * parameters, so each symbol is only a jump along its route, which keeps every argument. */
#ifndef PERFD_IO_ENTRY_H
#define PERFD_IO_ENTRY_H

/* It leaves the function's record in a scratch register, for io_first_call. */
/* clang-format off */
#if defined(__x86_64__)
#define IO_JUMP(record) "endbr64\n lea " record "(%rip), %r11\n jmp *(%r11)\n"
#elif defined(__aarch64__)
#define IO_JUMP(record)                                                                            \
    "hint 34\n adrp x17, " record "\n add x17, x17, :lo12:" record "\n ldr x16, [x17]\n br x16\n"
#endif

#define IO_ASSEMBLY(name, code)                                                                    \
    __asm__(".pushsection .text\n .p2align 4\n .globl " name "\n .type " name ", %function\n"      \
            name ":\n .cfi_startproc\n" code ".cfi_endproc\n"                                      \
            ".size " name ", . - " name "\n .popsection")
/* clang-format on */

/* The route until it is known: it asks io_route, and goes on there. */
__attribute__((visibility("hidden"))) void io_first_call(void);

#endif
