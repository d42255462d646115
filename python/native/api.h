/* The parts of the module perfd._native, which _native.pyi describes. Each adds its functions and
 * types to `module`, or returns false with an exception. */
#ifndef PERFD_PYTHON_API_H
#define PERFD_PYTHON_API_H

#include "python/native/interpreter.h"

bool annotations_add(PyObject *module);
bool greenlets_add(PyObject *module);
bool instrumenter_add(PyObject *module);
bool lines_add(PyObject *module);
bool regions_add(PyObject *module);
bool wrappers_add(PyObject *module);

/* `str(text)` as UTF-8 to be freed, or NULL with an exception. */
char *api_text(PyObject *text);

/* Makes the type, and adds it under the last part of its name. Borrowed, or NULL. */
PyObject *api_add_type(PyObject *module, PyType_Spec *spec);

#endif
