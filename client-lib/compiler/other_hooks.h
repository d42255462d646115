/* The hooks that perfd's stand in front of: those of a library of the program's, or of another
 * tool. */
#ifndef PERFD_COMPILER_OTHER_HOOKS_H
#define PERFD_COMPILER_OTHER_HOOKS_H

typedef void hook_function(void *function, void *call_site);

/* NULL once it is known that only the C library's empty ones follow. */
extern __attribute__((visibility("hidden"))) hook_function *_Atomic other_enter_hook;
extern __attribute__((visibility("hidden"))) hook_function *_Atomic other_exit_hook;

#endif
