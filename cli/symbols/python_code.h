/* Names for the machine code under a Python function, which its author did not write. */
#ifndef PERFD_CLI_SYMBOLS_PYTHON_CODE_H
#define PERFD_CLI_SYMBOLS_PYTHON_CODE_H

#include <stdbool.h>

/* Whether the module at `path` is CPython: its executable or libpython. */
bool python_code_is_interpreter(const char *path);

/* One name for all of the interpreter, or for all of an extension module that has no symbols, as in
 * "(numpy.core._multiarray_umath)". NULL for any other module. The caller frees it with g_free. */
char *python_code_name(const char *path);

#endif
