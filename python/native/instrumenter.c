/* Switching the recording of Python calls on and off. */
#include "python/native/api.h"
#include "python/native/hook.h"
#include "python/native/lines.h"
#include "python/native/suspensions.h"

bool instrumenter_is_on;

static PyObject *set_instrumenter(PyObject *module, PyObject *on)
{
    (void)module;
    const int is_on = PyObject_IsTrue(on), was_on = instrumenter_is_on;
    if (is_on < 0)
        return NULL;
    instrumenter_is_on = is_on;
    /* A profile hook that rested is needed again, whatever the state. */
    if (is_on != was_on || hook() == &profile_hook)
        hook()->update();
    return PyBool_FromLong(was_on);
}

static PyObject *is_instrumenting(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyBool_FromLong(instrumenter_is_on);
}

static PyObject *show_imports(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    callees_show_imports = true;
    return interpreter_none();
}

static PyObject *rest(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    if (!instrumenter_is_on && !lines_are_wanted && !suspensions_owner() &&
        !suspensions_are_pending())
        hook()->rest();
    return interpreter_none();
}

static PyObject *adopt(PyObject *module, PyObject *frame)
{
    (void)module;
    struct callee *callee = callees_of_frame(frame);
    if (callee && callee->region)
        stack_push(&this_stack, (struct entry){.key = hook()->key(frame), .callee = callee}, true);
    return interpreter_none();
}

static PyObject *step_aside(PyObject *module, PyObject *profiler)
{
    (void)module, (void)profiler;
    hook()->rest();
    return interpreter_none();
}

static PyObject *join(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    if (hook() == &profile_hook)
        hook()->update();
    return interpreter_none();
}

static PyObject *stop(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    instrumenter_is_on = false;
    lines_stop();
    hook()->stop();
    return interpreter_none();
}

bool instrumenter_add(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"set_instrumenter", set_instrumenter, METH_O, NULL},
        {"is_instrumenting", is_instrumenting, METH_NOARGS, NULL},
        {"show_imports", show_imports, METH_NOARGS, NULL},
        {"rest", rest, METH_NOARGS, NULL},
        {"adopt", adopt, METH_O, NULL},
        {"step_aside", step_aside, METH_O, NULL},
        {"join", join, METH_VARARGS, NULL},
        {"stop", stop, METH_NOARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
