/* What a wrapper made by `perfctl wrap create` needs of libperfd-library.so.0.
 *
 * Users keep their wrappers across releases, so nothing here may change, only be added. A wrapper
 * holds no logic: it is a table of functions, and for each a few instructions that lead to
 * perfd_wrap_call. One source file defines it:
 *
 *     static const struct perfd_wrap_function functions[] = {{"solve", 0, "solve", 16, 0}};
 *     PERFD_WRAPPER(functions, libraries, 0);
 *     PERFD_WRAP_ENTRY(0, "solve@PERFD_WRAP");
 *
 * Its version script names PERFD_WRAP first. The loader binds plain references to a library's first
 * version even where that is not the default, while dlsym and the link editor do not see it. */
#ifndef PERFD_WRAP_H
#define PERFD_WRAP_H

#define PERFD_WRAP_VERSION "PERFD_WRAP"
#define PERFD_WRAP_STATE_WORDS 8
/* Each function has this many entries. The first is exported; the rest serve one library each. */
#define PERFD_WRAP_WAYS 4
#define PERFD_WRAP_ENTRY_BYTES 16

struct perfd_wrap_function {
    const char *symbol;
    const char *version; /* or NULL */
    const char *region;
    unsigned stack_bytes; /* at least as many as its arguments take on the stack */
    unsigned detail;      /* for the extension */
};

struct perfd_wrapper {
    unsigned interface; /* 1 */
    unsigned count;
    const struct perfd_wrap_function *functions; /* by symbol, in strcmp's order */
    const char *const *libraries; /* "libz" stands for libz.so.1; ends with NULL. NULL for any. */
    const void *extension;        /* only in wrappers that ship with perfd */
    const char *entries;
    void *(*states)[PERFD_WRAP_STATE_WORDS];
    struct perfd_wrapper *next;
};

__attribute__((visibility("default"))) void perfd_wrap_register(struct perfd_wrapper *wrapper);

#if defined(__x86_64__)
#define PERFD_WRAP_ASM_COMMON "leaq perfd_wrapper(%rip), %r11; jmp *perfd_wrap_call@GOTPCREL(%rip)"
#define PERFD_WRAP_ASM_WAY(number) "endbr64; movl $(" number "), %r10d; jmp perfd_common"
#elif defined(__aarch64__)
#define PERFD_WRAP_ASM_COMMON                                                                      \
    "adrp x10, perfd_wrapper; add x10, x10, :lo12:perfd_wrapper;"                                  \
    "adrp x16, :got:perfd_wrap_call; ldr x16, [x16, :got_lo12:perfd_wrap_call]; br x16"
#define PERFD_WRAP_ASM_WAY(number)                                                                 \
    "hint 34; movz w9, (" number ") & 0xffff; movk w9, (" number ") >> 16, lsl 16; b perfd_common"
#else
#error "library wrappers need x86-64 or AArch64"
#endif

#define PERFD_WRAP_ASM(code)                                                                       \
    __asm__(".pushsection perfd_code, \"ax\", %progbits\n" code "\n.popsection")

#define PERFD_WRAPPER(table, library_names, extra)                                                 \
    extern __attribute__((visibility("hidden"))) const char perfd_entries[];                       \
    static void *perfd_states[sizeof(table) / sizeof(table)[0]][PERFD_WRAP_STATE_WORDS];           \
    __attribute__((visibility("hidden"))) struct perfd_wrapper perfd_wrapper = {                   \
        1,                                                                                         \
        sizeof(table) / sizeof(table)[0],                                                          \
        table,                                                                                     \
        library_names,                                                                             \
        extra,                                                                                     \
        perfd_entries,                                                                             \
        perfd_states,                                                                              \
        0};                                                                                        \
    __attribute__((constructor)) static void perfd_start(void)                                     \
    {                                                                                              \
        perfd_wrap_register(&perfd_wrapper);                                                       \
    }                                                                                              \
    PERFD_WRAP_ASM("perfd_common: .cfi_startproc;" PERFD_WRAP_ASM_COMMON "; .cfi_endproc\n"        \
                   ".globl perfd_entries; .hidden perfd_entries; .balign 16; perfd_entries:")

/* One for each function, in the table's order. */
#define PERFD_WRAP_ENTRY(index, export)                                                            \
    PERFD_WRAP_ASM(                                                                                \
        ".globl perfd_entry_" #index "; .type perfd_entry_" #index ", %function\n"                 \
        ".symver perfd_entry_" #index                                                              \
        ", " export "\n"                                                                           \
                    "perfd_entry_" #index ": .cfi_startproc\n"                                     \
                    ".irp way, 0, 1, 2, 3\n" PERFD_WRAP_ASM_WAY(                                   \
                        "4 * " #index                                                              \
                        " + \\way") "\n"                                                           \
                                    ".balign 16\n.endr\n.cfi_endproc; .size perfd_entry_" #index   \
                                    ", 64")

#endif
