/* Line events from sys.monitoring, under a tool id of their own, so that they and the events of
 * calls are switched off independently. Any other function is heard of once in an epoch. */
#include "python/native/lines_parts.h"
#include "python/native/monitor.h"

static int tool = -1;
static long events_everywhere, events_of_chosen;
static uint32_t renewed_epoch;

static bool is_chosen(PyObject *code)
{
    return lines_choose(callees_of_code(code, NULL), code);
}

static PyObject *enter(PyObject *code, bool is_resumed)
{
    if (this_line_stack.is_busy)
        return Py_None;
    struct callee *callee = callees_of_code(code, NULL);
    const bool is_wanted = lines_choose(callee, code);
    if (lines_are_stale())
        lines_rebuild();
    else if (is_wanted)
        lines_push(code, callee, is_resumed ? interpreter_frame() : NULL);
    return is_wanted ? Py_None : monitor.disable;
}

/* Whether the top of the stack is now the running call of `code`. */
static __attribute__((noinline)) bool catch_up(PyObject *code)
{
    if (this_line_stack.is_busy || !(is_chosen(code) || lines_are_stale()))
        return false;
    lines_rebuild();
    return lines_top_is(code);
}

static inline bool is_on_top(PyObject *code)
{
    return LIKELY(!lines_are_stale() && lines_top_is(code) && !this_line_stack.is_busy) ||
           catch_up(code);
}

static PyObject *let_go(PyObject *code)
{
    return this_line_stack.is_busy || is_chosen(code) ? Py_None : monitor.disable;
}

static PyObject *on_line(PyObject *const *event)
{
    if (!is_on_top(event[0]))
        return let_go(event[0]);
    perfd_lines_hit(&this_line_stack.top->cursor, (uint32_t)PyLong_AsLong(event[1]));
    return Py_None;
}

static PyObject *on_leave(PyObject *const *event)
{
    if (!is_on_top(event[0]))
        return let_go(event[0]);
    lines_pop();
    return Py_None;
}

static PyObject *on_start(PyObject *const *event)
{
    return enter(event[0], false);
}

static PyObject *on_resume(PyObject *const *event)
{
    return enter(event[0], true);
}

/* The events of exceptions cannot be switched off. */
static PyObject *on_throw(PyObject *const *event)
{
    enter(event[0], true);
    return Py_None;
}

static PyObject *on_unwind(PyObject *const *event)
{
    if (is_on_top(event[0]))
        lines_pop();
    return Py_None;
}

static const struct {
    const char *event;
    monitor_callback *callback;
    long *set;
} callbacks[] = {
    {"PY_START", on_start, &events_everywhere}, {"PY_RESUME", on_resume, &events_everywhere},
    {"PY_THROW", on_throw, &events_everywhere}, {"PY_UNWIND", on_unwind, &events_everywhere},
    {"LINE", on_line, &events_of_chosen},       {"PY_RETURN", on_leave, &events_of_chosen},
    {"PY_YIELD", on_leave, &events_of_chosen},
};

static bool take_tool(void)
{
    if ((tool = monitor_take_tool("perfd lines")) < 0) {
        perfd_warn("python-line-tools", "lines are missing: other tools have taken the ids 3 or 4 "
                                        "of sys.monitoring");
        return false;
    }
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
        *callbacks[i].set |= monitor_register(tool, callbacks[i].event, callbacks[i].callback);
    return true;
}

static void set_events(long events)
{
    if (tool >= 0)
        Py_XDECREF(PyObject_CallMethod(monitor.module, "set_events", "il", tool, events));
    PyErr_Clear();
}

static void watch(PyObject *code)
{
    Py_XDECREF(PyObject_CallMethod(monitor.module, "set_local_events", "iOl", tool, code,
                                   events_of_chosen));
    PyErr_Clear();
}

static void nudge(void)
{
}

/* A function that is running on another thread will send no PY_START. */
static void watch_running(void)
{
    PyThreadState *thread = python.first_thread(PyInterpreterState_Get());
    PyObject *frames = PyList_New(0);
    for (; frames && thread; thread = python.next_thread(thread)) {
        for (PyObject *frame = python.thread_frame(thread), *back; frame; frame = back) {
            PyList_Append(frames, frame);
            back = python.frame_back(frame);
            Py_DECREF(frame);
        }
    }
    /* Only now, since other threads may run while a function's source is read. */
    for (Py_ssize_t i = 0; frames && i < PyList_Size(frames); i++) {
        PyObject *frame = PyList_GetItem(frames, i);
        lines_choose(callees_of_frame(frame), interpreter_code(frame));
    }
    Py_XDECREF(frames);
    PyErr_Clear();
}

void lines_monitor_renew(void)
{
    if (renewed_epoch == lines_current_epoch())
        return;
    renewed_epoch = lines_current_epoch();
    lines_take_stock();
    if (tool < 0 && !(lines_are_wanted && take_tool()))
        return;
    set_events(lines_are_wanted ? events_everywhere : 0);
    if (!this_line_stack.is_busy)
        lines_rebuild();
    watch_running();
}

/* In the reporter thread. The renewal that follows each order does the rest. */
static void on_order(void)
{
    atomic_fetch_add(&lines_epoch, 1);
}

static bool start(void)
{
    if (!monitor_open())
        return false;
    perfd_lines_listen(on_order, false);
    return true;
}

static void stop(void)
{
    set_events(0);
}

const struct lines_hook lines_monitor_hook = {start, monitor_renew, nudge, watch, stop};
