/* The module is not linked to libperfd. It loads only into a process that has the library already,
 * so it can neither bring in a second copy nor start one under plain python. */
#include "python/native/api.h"
#include "python/native/stack.h"

static bool (*const parts[])(PyObject *module) = {
    annotations_add, greenlets_add, instrumenter_add, lines_add, regions_add, wrappers_add,
};

char *api_text(PyObject *text)
{
    PyObject *converted = PyUnicode_Check(text) ? NULL : PyObject_Str(text);
    if (!converted && !PyUnicode_Check(text))
        return NULL;
    char *copy = interpreter_text(converted ? converted : text);
    Py_XDECREF(converted);
    if (!copy)
        PyErr_NoMemory();
    return copy;
}

PyObject *api_add_type(PyObject *module, PyType_Spec *spec)
{
    PyObject *type = PyType_FromSpec(spec);
    /* The reference is kept, since threads may outlive the module. */
    return type && PyObject_SetAttrString(module, strrchr(spec->name, '.') + 1, type) == 0 ? type
                                                                                           : NULL;
}

static bool load_once(void)
{
    static bool is_loaded;
    if (PyInterpreterState_GetID(PyInterpreterState_Get()) != 0) {
        PyErr_SetString(PyExc_ImportError, "perfd records only the main interpreter");
        return false;
    }
    is_loaded = is_loaded || (interpreter_load() && callees_load() && stack_load());
    return is_loaded;
}

__attribute__((visibility("default"))) PyObject *PyInit__native(void);

PyObject *PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "perfd._native",
                                     .m_size = -1};
    PyObject *module = load_once() ? PyModule_Create(&definition) : NULL;
    for (size_t i = 0; module && i < sizeof parts / sizeof *parts; i++)
        if (!parts[i](module))
            Py_CLEAR(module);
    return module;
}
