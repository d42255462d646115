/* Line events from the trace hook. Any trace function slows every instruction, so the profile hook
 * puts this one in only while a chosen function itself runs. */
#include <pthread.h>
#include <time.h>

#include "python/native/hook.h"
#include "python/native/lines_parts.h"

#define EVENT_LINE 2

static int slot_index;
static atomic_bool is_open;
static atomic_int visitors; /* threads of perfd's that are on their way into the interpreter */

static int on_trace(PyObject *data, PyObject *frame, int event, PyObject *argument);

/* The slot is written directly, since Python's function would run the audit hooks each time. Before
 * 3.11 there is more to keep in step, which only that function can reach. */
static void set_tracing(PyThreadState *thread, bool is_on)
{
    profile_function **slot = (profile_function **)thread + slot_index;
    profile_function *wanted = is_on ? on_trace : NULL;
    if (*slot == wanted || (*slot && *slot != on_trace))
        return;
    if (LIKELY(python.enter_tracing))
        *slot = wanted;
    else if (python.set_trace && python.set_trace(thread, wanted, NULL) != 0)
        PyErr_Clear();
}

static void follow_top(void)
{
    PyThreadState *thread = PyThreadState_Get();
    const bool is_chosen = lines_top_is_chosen();
    set_tracing(thread, is_chosen);
    if (is_chosen && ((profile_function **)thread)[slot_index] != on_trace) {
        perfd_lines_leave(&this_line_stack.top->cursor);
        perfd_warn("python-tracer", "lines are missing where the program had a tracer of its own, "
                                    "such as a debugger or coverage; Python 3.12 can serve both");
    }
}

/* It may have been sys.settrace. */
void lines_trace_builtin_end(void)
{
    if (lines_top_is_chosen())
        follow_top();
}

void lines_trace_give_way(void)
{
    if (!lines_current_epoch())
        return;
    lines_clear();
    follow_top();
}

static __attribute__((noinline)) void catch_up(void)
{
    profile_hook.update();
    if (profile_hook_is_in_place())
        lines_rebuild();
    else
        lines_clear();
    follow_top();
}

static int on_trace(PyObject *data, PyObject *frame, int event, PyObject *argument)
{
    (void)data, (void)argument;
    if (event != EVENT_LINE)
        return 0;
    if (lines_are_stale() || !lines_top_is(frame))
        catch_up();
    if (LIKELY(lines_top_is(frame) && lines_top_is_chosen()))
        perfd_lines_hit(&this_line_stack.top->cursor,
                        (uint32_t)PyFrame_GetLineNumber((PyFrameObject *)frame));
    return 0;
}

void lines_trace_call(PyObject *frame, struct callee *callee)
{
    if (lines_are_stale())
        lines_rebuild();
    else if (lines_choose(callee, callee ? (PyObject *)callee->code : NULL) ||
             lines_top_is_chosen())
        lines_push(frame, callee, callee && callee->style != CALLEE_PLAIN ? frame : NULL);
    else
        return;
    follow_top();
}

void lines_trace_return(PyObject *frame)
{
    const bool was_stale = lines_are_stale();
    if (was_stale)
        lines_rebuild();
    if (lines_top_is(frame))
        lines_pop();
    else if (!was_stale)
        return;
    follow_top();
}

/* Leaving the state of tracing makes a thread look at its hooks again. */
static void nudge_thread(PyThreadState *thread)
{
    set_tracing(thread, true);
    if (python.enter_tracing && python.leave_tracing) {
        python.enter_tracing(thread);
        python.leave_tracing(thread);
    }
}

static void nudge(void)
{
    nudge_thread(PyThreadState_Get());
}

static void nudge_all(void)
{
    PyThreadState *thread = python.first_thread(PyInterpreterState_Get());
    for (; thread; thread = python.next_thread(thread))
        nudge_thread(thread);
}

static void renew(void)
{
    profile_hook.update();
    nudge_all();
}

/* In a thread of perfd's, which must run no Python code. A pending call would not do: only the
 * main thread runs it, and only once it has given up the GIL. */
static void on_order(void)
{
    atomic_fetch_add(&visitors, 1);
    if (atomic_load(&is_open)) {
        const PyGILState_STATE state = PyGILState_Ensure();
        atomic_fetch_add(&lines_epoch, 1);
        lines_take_stock();
        nudge_all();
        PyGILState_Release(state);
    }
    atomic_fetch_sub(&visitors, 1);
}

static void after_fork(void)
{
    atomic_store(&visitors, 0);
}

static bool start(void)
{
    slot_index = profile_hook_slot() + 1;
    if (!slot_index)
        return false;
    atomic_store(&is_open, true);
    pthread_atfork(NULL, NULL, after_fork);
    perfd_lines_listen(on_order, true);
    return true;
}

static void stop(void)
{
    atomic_store(&is_open, false);
    while (atomic_load(&visitors)) {
        PyThreadState *own = PyEval_SaveThread();
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        PyEval_RestoreThread(own);
    }
    set_tracing(PyThreadState_Get(), false);
}

static void watch(PyObject *code)
{
    (void)code;
}

const struct lines_hook lines_trace_hook = {start, renew, nudge, watch, stop};
