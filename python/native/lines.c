/* Choosing the functions whose lines are measured. */
#include "python/native/api.h"
#include "python/native/lines_parts.h"

_Atomic uint32_t lines_epoch;
bool lines_are_wanted;

static PyObject *marked; /* the code of @perfd.lines, by address */
static bool is_running;

static const struct lines_hook *lines_hook(void)
{
    return python.minor >= 12 ? &lines_monitor_hook : &lines_trace_hook;
}

static bool is_marked(PyObject *code)
{
    PyObject *address = marked ? PyLong_FromVoidPtr(code) : NULL;
    const bool is_found = address && PyDict_GetItem(marked, address);
    Py_XDECREF(address);
    PyErr_Clear();
    return is_found;
}

bool lines_may_go_on(const struct perfd_name *function, bool is_marked)
{
    return is_running && perfd_lines_are_chosen(function, is_marked);
}

void lines_judge(struct callee *callee, PyObject *code)
{
    const uint32_t epoch = lines_current_epoch();
    struct callee_lines *lines = &callee->lines;
    lines->is_marked = is_marked(code);
    const bool is_wanted = lines_may_go_on(callee->region, lines->is_marked);
    if (is_wanted && !lines->listing) {
        const bool was_busy = this_line_stack.is_busy;
        this_line_stack.is_busy = true;
        lines->listing = lines_listing(callee->region, code);
        this_line_stack.is_busy = was_busy;
    }
    lines->is_chosen = is_wanted && lines->listing;
    lines->epoch = epoch;
    if (lines->is_chosen)
        lines_hook()->watch(code);
}

void lines_take_stock(void)
{
    lines_are_wanted = is_running && (marked || perfd_lines_have_patterns());
    lines_leave_unchosen();
}

static void begin_epoch(void)
{
    atomic_fetch_add(&lines_epoch, 1);
    lines_take_stock();
    lines_hook()->renew();
}

void lines_forget_frames(void)
{
    if (!lines_are_wanted)
        return;
    lines_clear();
    lines_hook()->nudge();
}

void lines_stop(void)
{
    if (!is_running)
        return;
    is_running = false;
    if (lines_current_epoch())
        atomic_fetch_add(&lines_epoch, 1);
    lines_take_stock();
    lines_hook()->stop();
}

static PyObject *start_lines(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    static bool has_started;
    if (!has_started) {
        has_started = true;
        is_running = lines_hook()->start();
        if (is_running && perfd_lines_have_patterns())
            begin_epoch();
    }
    return interpreter_none();
}

static PyObject *mark_lines(PyObject *module, PyObject *code)
{
    (void)module;
    if (!is_running || is_marked(code))
        return interpreter_none();
    if (!marked && !(marked = PyDict_New()))
        return NULL;
    PyObject *address = PyLong_FromVoidPtr(code);
    const bool is_added = address && PyDict_SetItem(marked, address, code) == 0;
    Py_XDECREF(address);
    if (!is_added)
        return NULL;
    begin_epoch();
    return interpreter_none();
}

bool lines_add(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"start_lines", start_lines, METH_NOARGS, NULL},
        {"mark_lines", mark_lines, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
