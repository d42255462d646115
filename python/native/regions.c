/* The program's named regions. */
#include "python/native/api.h"
#include "python/native/suspensions.h"

struct region {
    PyObject head;
    const struct perfd_name *name; /* NULL once PERFD_MEMORY is used up */
    PyObject *text;
};

/* The one argument, borrowed; or NULL, with an exception. */
static PyObject *take_name(PyObject *arguments, PyObject *keywords, const char *format,
                           const struct perfd_name **name)
{
    static char *names[] = {"name", NULL};
    PyObject *text;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, format, names, &text))
        return NULL;
    char *copy = api_text(text);
    *name = copy ? perfd_intern(WIRE_REGION, copy) : NULL;
    free(copy);
    return PyErr_Occurred() ? NULL : text;
}

static PyObject *begin(const struct perfd_name *name)
{
    struct stack *stack = &this_stack;
    suspensions_watch(stack);
    stack_push(stack, (struct entry){.key = name}, true);
    return interpreter_none();
}

static PyObject *end(const struct perfd_name *name, PyObject *text)
{
    struct stack *stack = &this_stack;
    uint32_t index = stack_find(stack, name);
    if (index != STACK_ABSENT) {
        stack_take_out(stack, index);
    } else {
        char *copy = text ? api_text(text) : NULL;
        PyErr_Clear();
        perfd_warn("stray-end", "the end of \"%.150s\" was ignored, since it was not open",
                   copy ? copy : "");
        free(copy);
    }
    return interpreter_none();
}

static PyObject *begin_named(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    (void)module;
    const struct perfd_name *name;
    PyObject *text = take_name(arguments, keywords, "O:begin", &name);
    return text ? begin(name) : NULL;
}

static PyObject *end_named(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    (void)module;
    const struct perfd_name *name;
    PyObject *text = take_name(arguments, keywords, "O:end", &name);
    return text ? end(name, text) : NULL;
}

static int region_init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    struct region *region = (struct region *)self;
    PyObject *text = take_name(arguments, keywords, "O:region", &region->name);
    if (!text)
        return -1;
    Py_IncRef(text);
    Py_XDECREF(region->text);
    region->text = text;
    return 0;
}

static void region_destroy(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(((struct region *)self)->text);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF((PyObject *)type);
}

static PyObject *region_enter(PyObject *self, PyObject *unused)
{
    (void)unused;
    return begin(((struct region *)self)->name);
}

static PyObject *region_exit(PyObject *self, PyObject *exception)
{
    (void)exception;
    const struct region *region = (struct region *)self;
    return end(region->name, region->text);
}

bool regions_add(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"begin", (PyCFunction)(void (*)(void))begin_named, METH_VARARGS | METH_KEYWORDS,
         "Enter the region with this name."},
        {"end", (PyCFunction)(void (*)(void))end_named, METH_VARARGS | METH_KEYWORDS,
         "Leave the innermost open region with this name."},
        {0},
    };
    static PyMethodDef methods[] = {
        {"__enter__", region_enter, METH_NOARGS, NULL},
        {"__exit__", region_exit, METH_VARARGS, NULL},
        {0},
    };
    static PyType_Slot slots[] = {
        {Py_tp_new, PyType_GenericNew},
        {Py_tp_init, region_init},
        {Py_tp_dealloc, region_destroy},
        {Py_tp_methods, methods},
        {0},
    };
    static PyType_Spec spec = {"perfd._native.Region", sizeof(struct region), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    return PyModule_AddFunctions(module, functions) == 0 && api_add_type(module, &spec);
}
