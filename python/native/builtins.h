/* Functions and methods written in C, known by their definitions. */
#ifndef PERFD_PYTHON_BUILTINS_H
#define PERFD_PYTHON_BUILTINS_H

#include "python/native/callees.h"

/* `definition` is that of `callable`. The result lives for ever; NULL without memory. */
struct callee *builtins_callee(PyObject *callable, const PyMethodDef *definition);

#endif
