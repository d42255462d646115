#include "python/native/suspensions.h"

#include "python/native/hook.h"

static PyObject *parked; /* frame -> its region entries, as bytes */

/* The generator of a @contextmanager yields in order to run the body of a `with`. */
static bool is_context_manager(PyObject *frame, const struct callee *callee)
{
    if (callee->style != CALLEE_GENERATOR && callee->style != CALLEE_ASYNC_GENERATOR)
        return false;
    PyObject *back = interpreter_caller(frame);
    const struct callee *driver = back ? callees_of_frame(back) : NULL;
    return driver && driver->is_contextlib;
}

static bool acts_for_its_caller(PyObject *frame, const struct callee *callee)
{
    return callee->style == CALLEE_PLAIN
               ? !callee->region || callee->is_contextlib
               : callee->is_contextlib || is_context_manager(frame, callee);
}

PyObject *suspensions_owner(void)
{
    for (PyObject *frame = interpreter_frame(); frame; frame = interpreter_caller(frame)) {
        const struct callee *callee = callees_of_frame(frame);
        if (!callee || !acts_for_its_caller(frame, callee))
            return callee && callee->style != CALLEE_PLAIN ? frame : NULL;
    }
    return NULL;
}

/* The index of the innermost Python function below `limit`, if it is that of `frame`. */
static uint32_t entry_of(const struct stack *stack, uint32_t limit, PyObject *frame)
{
    const void *key = hook()->key(frame);
    while ((limit = stack_function_below(stack, limit)) != STACK_ABSENT)
        if (!stack->entries[limit].caller)
            return stack->entries[limit].key == key ? limit : STACK_ABSENT;
        else if (stack->entries[limit].caller->code != interpreter_code(frame))
            break;
    return STACK_ABSENT;
}

void suspensions_watch(struct stack *stack)
{
    PyObject *owner = suspensions_owner();
    if (!owner)
        return;
    uint32_t limit = stack->depth;
    for (PyObject *frame = interpreter_frame(); frame != owner; frame = interpreter_caller(frame)) {
        uint32_t index = entry_of(stack, limit, frame);
        limit = index == STACK_ABSENT ? limit : index;
    }
    struct callee *callee = callees_of_frame(owner);
    callee->is_watched = true;
    if (entry_of(stack, limit, owner) != STACK_ABSENT)
        return;
    stack_insert(stack, limit, (struct entry){.key = hook()->key(owner), .callee = callee});
    hook()->update();
}

/* An asynchronous generator also yields whenever it awaits. */
static bool is_own_yield(const struct callee *callee, PyObject *value)
{
    if (callee->style != CALLEE_ASYNC_GENERATOR)
        return true;
    char *type = interpreter_text_of((PyObject *)Py_TYPE(value), "__name__");
    bool is_own = type && strcmp(type, "async_generator_wrapped_value") == 0;
    free(type);
    return is_own;
}

static bool park(const struct stack *stack, uint32_t first, PyObject *frame)
{
    PyObject *entries = PyBytes_FromStringAndSize((const char *)&stack->entries[first],
                                                  (stack->depth - first) * sizeof(struct entry));
    bool is_parked = entries && (parked || (parked = PyDict_New())) &&
                     PyDict_SetItem(parked, frame, entries) == 0;
    Py_XDECREF(entries);
    PyErr_Clear();
    return is_parked;
}

void suspensions_yield(struct stack *stack, uint32_t index, PyObject *frame, PyObject *value)
{
    struct callee *callee = stack->entries[index].callee;
    for (uint32_t top; (top = stack_function_below(stack, stack->depth)) != index;)
        stack_take_out(stack, top);
    bool keeps_open = is_context_manager(frame, callee) && is_own_yield(callee, value);
    if (!keeps_open && index + 1 < stack->depth && park(stack, index + 1, frame)) {
        callee->parked++;
        callee->is_watched = true;
        stack_suspend(stack, index + 1);
        stack->depth = index + 1;
    }
    stack_take_out(stack, index);
}

void suspensions_resume(struct stack *stack, struct callee *callee, PyObject *frame)
{
    PyObject *bytes = frame ? PyDict_GetItem(parked, frame) : NULL;
    if (!bytes)
        return;
    const uint32_t first = stack->depth;
    const char *entries = PyBytes_AsString(bytes);
    for (Py_ssize_t at = 0; at < PyBytes_Size(bytes); at += sizeof(struct entry)) {
        struct entry entry;
        memcpy(&entry, entries + at, sizeof entry);
        stack_push(stack, entry, false);
    }
    stack_resume(stack, first);
    callee->parked--;
    PyDict_DelItem(parked, frame);
}

bool suspensions_are_pending(void)
{
    return parked && PyDict_Size(parked) > 0;
}
