/* Each greenlet has a stack of its own, which waits in a capsule while others run. */
#include "python/native/api.h"
#include "python/native/lines.h"
#include "python/native/stack.h"

static void destroy(PyObject *capsule)
{
    struct stack *stack = PyCapsule_GetPointer(capsule, NULL);
    while (stack->depth)
        entry_count(&stack->entries[--stack->depth], -1);
    free(stack->entries);
    free(stack);
}

static PyObject *swap_stack(PyObject *module, PyObject *next)
{
    (void)module;
    struct stack none = {0};
    struct stack *incoming = next == Py_None ? &none : PyCapsule_GetPointer(next, NULL);
    struct stack *outgoing = incoming ? calloc(1, sizeof *outgoing) : NULL;
    PyObject *capsule = outgoing ? PyCapsule_New(outgoing, NULL, destroy) : NULL;
    if (!capsule) {
        free(outgoing);
        return PyErr_Occurred() ? NULL : PyErr_NoMemory();
    }
    stack_suspend(&this_stack, 0);
    *outgoing = this_stack;
    this_stack = *incoming;
    *incoming = (struct stack){0};
    stack_resume(&this_stack, 0);
    lines_forget_frames();
    return capsule;
}

bool greenlets_add(PyObject *module)
{
    static PyMethodDef functions[] = {{"swap_stack", swap_stack, METH_O, NULL}, {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
