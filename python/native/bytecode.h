/* What a call in the code of Python 3.12 or later calls. */
#ifndef PERFD_PYTHON_BYTECODE_H
#define PERFD_PYTHON_BYTECODE_H

#include "python/native/interpreter.h"

/* Whether the call at `offset` is written `name(...)`, where `name` is a global or built-in name
 * and is also the `__name__` of `callable`. When in doubt, no. */
bool bytecode_calls_global(PyObject *code, Py_ssize_t offset, PyObject *callable);

#endif
