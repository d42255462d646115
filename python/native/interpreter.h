/* One binary serves every Python from 3.9 on. It keeps to the stable ABI; what it needs beyond that
 * is declared here, and looked up or checked when the module is loaded. Unless a comment says
 * otherwise, every function in this folder needs the GIL. */
#ifndef PERFD_PYTHON_INTERPRETER_H
#define PERFD_PYTHON_INTERPRETER_H

#define Py_LIMITED_API 0x03090000
#include <Python.h>
#include <stdbool.h>

#include "client-lib/core/adapter.h"

/* Type flags that joined the stable ABI later, or not yet. */
#define TYPE_HAS_VECTORCALL (1UL << 11)
#define TYPE_IS_METHOD_DESCRIPTOR (1UL << 17)

typedef int profile_function(PyObject *data, PyObject *frame, int event, PyObject *argument);
typedef int audit_function(const char *event, PyObject *arguments, void *data);

struct interpreter {
    int minor; /* of the version */
    PyTypeObject *function_type;
    PyTypeObject *method_type;
    PyTypeObject *builtin_method_type; /* the one subtype of PyCFunction_Type */
    PyObject *(*frame_code)(PyObject *frame);
    PyObject *(*frame_back)(PyObject *frame);
    int (*frame_line)(PyObject *frame);
    int (*frame_lasti)(PyObject *frame);            /* NULL before 3.11 */
    PyObject *(*function_code)(PyObject *function); /* borrowed, as is the next */
    PyObject *(*method_function)(PyObject *method);
    Py_ssize_t (*request_extra)(void (*destroy)(void *));
    int (*get_extra)(PyObject *code, Py_ssize_t index, void **extra);
    int (*set_extra)(PyObject *code, Py_ssize_t index, void *extra);
    void (*set_profile)(profile_function *function, PyObject *data);
    int (*add_audit_hook)(audit_function *function, void *data);
    PyThreadState *(*first_thread)(PyInterpreterState *interpreter);
    PyThreadState *(*next_thread)(PyThreadState *thread);
    PyObject *(*thread_frame)(PyThreadState *thread);
    void (*enter_tracing)(PyThreadState *thread); /* NULL before 3.11, as is the next */
    void (*leave_tracing)(PyThreadState *thread);
    int (*set_trace)(PyThreadState *thread, profile_function *function,
                     PyObject *data); /* or NULL */
    /* Like Py_AddPendingCall, but any thread may run it. NULL in versions not known to have it. */
    int (*add_pending_anywhere)(PyInterpreterState *, int (*function)(void *), void *, int flags);
};

extern struct interpreter python;

/* False, with an ImportError, if this Python lacks something. */
bool interpreter_load(void);

struct builtin_layout {
    PyObject head;
    PyMethodDef *definition;
    PyObject *self;
    PyObject *module;
};

struct descriptor_layout {
    PyObject head;
    PyObject *type;
    PyObject *name;
    PyObject *qualname;
    PyMethodDef *definition;
};

/* NULL unless `callable` is a function or method written in C. */
static inline PyMethodDef *interpreter_definition(PyObject *callable)
{
    const PyTypeObject *type = Py_TYPE(callable);
    if (type == &PyCFunction_Type || type == python.builtin_method_type)
        return ((struct builtin_layout *)callable)->definition;
    return type == &PyMethodDescr_Type ? ((struct descriptor_layout *)callable)->definition : NULL;
}

/* Borrowed from the frame. */
static inline PyObject *interpreter_code(PyObject *frame)
{
    PyObject *code = python.frame_code(frame);
    Py_DECREF(code);
    return code;
}

/* The running frame and a frame's caller: borrowed, or NULL. */
PyObject *interpreter_frame(void);
PyObject *interpreter_caller(PyObject *frame);

/* The macros of newer headers take None for immortal. */
PyObject *interpreter_none(void);

/* These accept NULL and leave no exception: a new reference or NULL; the number or 0; UTF-8 to be
 * freed, or NULL if `text` is no string. */
PyObject *interpreter_attribute(PyObject *object, const char *name);
long interpreter_number(PyObject *object, const char *name);
char *interpreter_text(PyObject *text);
char *interpreter_text_of(PyObject *object, const char *name);

#endif
