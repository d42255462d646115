#include "python/native/monitor.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <structmember.h>

#include "client-lib/core/adapter.h"
#include "python/native/lines.h"

struct monitor monitor = {.epoch = 1};

/* The ids that Python has not set aside for debuggers, coverage, cProfile and optimisers. */
static const int free_tools[] = {4, 3};

struct callback {
    PyObject head;
    PyObject *(*vectorcall)(PyObject *, PyObject *const *, size_t, PyObject *);
    monitor_callback *function;
};

static PyObject *callback_type;
static PyInterpreterState *interpreter;
static atomic_bool is_open, is_stale, is_listening;

static void settle(PyObject *result)
{
    Py_XDECREF(result);
    PyErr_Clear();
}

void monitor_renew(void)
{
    atomic_store(&is_stale, false);
    lines_monitor_renew();
    monitor.epoch++;
    settle(PyObject_CallMethod(monitor.module, "restart_events", NULL));
}

static int renew_if_stale(void *unused)
{
    (void)unused;
    if (atomic_load(&is_stale) && atomic_load(&is_open))
        monitor_renew();
    return 0;
}

/* In the reporter thread, without the GIL. */
static void on_new_filter(void)
{
    atomic_store(&is_listening, true);
    atomic_store(&is_stale, true);
    if (atomic_load(&is_open) && python.add_pending_anywhere)
        python.add_pending_anywhere(interpreter, renew_if_stale, NULL, 0);
    else if (atomic_load(&is_open))
        Py_AddPendingCall(renew_if_stale, NULL);
    atomic_store(&is_listening, false);
}

static void after_fork(void)
{
    atomic_store(&is_listening, false);
}

static PyObject *call(PyObject *self, PyObject *const *arguments, size_t count, PyObject *names)
{
    (void)count, (void)names;
    PyObject *result = ((struct callback *)self)->function(arguments);
    /* None is immortal wherever there is a sys.monitoring. */
    if (!LIKELY(result == Py_None))
        Py_IncRef(result);
    return result;
}

static PyObject *refuse_call(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)self, (void)arguments, (void)keywords;
    return PyErr_Format(PyExc_TypeError, "only sys.monitoring may call this");
}

static PyObject *make_callback_type(void)
{
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(struct callback, vectorcall), READONLY, NULL},
        {0},
    };
    static PyType_Slot slots[] = {{Py_tp_members, members}, {Py_tp_call, refuse_call}, {0}};
    static PyType_Spec spec = {"perfd._native.Callback", sizeof(struct callback), 0,
                               Py_TPFLAGS_DEFAULT | TYPE_HAS_VECTORCALL, slots};
    return PyType_FromSpec(&spec);
}

int monitor_take_tool(const char *name)
{
    for (size_t i = 0; i < sizeof free_tools / sizeof *free_tools; i++) {
        PyObject *result =
            PyObject_CallMethod(monitor.module, "use_tool_id", "is", free_tools[i], name);
        settle(result);
        if (result)
            return free_tools[i];
    }
    return -1;
}

bool monitor_open(void)
{
    if (monitor.module)
        return atomic_load(&is_open);
    monitor.module = PySys_GetObject("monitoring");
    Py_XINCREF(monitor.module);
    monitor.disable = interpreter_attribute(monitor.module, "DISABLE");
    if (!monitor.disable || !(callback_type = make_callback_type()) ||
        (monitor.tool = monitor_take_tool("perfd")) < 0) {
        PyErr_Clear();
        perfd_warn("python-tools", "Python calls are missing: other tools have taken the ids 3 "
                                   "and 4 of sys.monitoring");
        return false;
    }
    interpreter = PyInterpreterState_Get();
    atomic_store(&is_open, true);
    pthread_atfork(NULL, NULL, after_fork);
    perfd_set_listener(on_new_filter);
    return true;
}

long monitor_register(int tool, const char *event, monitor_callback *callback)
{
    PyObject *events = interpreter_attribute(monitor.module, "events");
    long bit = interpreter_number(events, event);
    struct callback *object = (void *)PyType_GenericAlloc((PyTypeObject *)callback_type, 0);
    PyObject *result = NULL;
    if (object) {
        object->vectorcall = call;
        object->function = callback;
        result = PyObject_CallMethod(monitor.module, "register_callback", "ilN", tool, bit, object);
    }
    Py_XDECREF(events);
    settle(result);
    return result ? bit : 0;
}

void monitor_set_events(long events)
{
    settle(PyObject_CallMethod(monitor.module, "set_events", "il", monitor.tool, events));
}

void monitor_close(void)
{
    if (!atomic_exchange(&is_open, false))
        return;
    while (atomic_load(&is_listening))
        sched_yield();
    monitor_set_events(0);
}
