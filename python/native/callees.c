#include "python/native/callees.h"

#define CODE_IS_GENERATOR 0x20
#define CODE_IS_COROUTINE 0x80
#define CODE_IS_ASYNC_GENERATOR 0x200

bool callees_show_imports;
Py_ssize_t callees_extra_index;

static const char *const hidden_packages[] = {
    "perfd",
    "scorep",
    "runpy",
    "zipimport",
    "importlib._bootstrap",
    "importlib._bootstrap_external",
    "_frozen_importlib",
    "_frozen_importlib_external",
};

static bool is_hidden(const char *module)
{
    for (size_t i = 0; i < sizeof hidden_packages / sizeof *hidden_packages; i++) {
        size_t length = strlen(hidden_packages[i]);
        if (strncmp(module, hidden_packages[i], length) == 0 &&
            (!module[length] || module[length] == '.'))
            return true;
    }
    return false;
}

/* The workers of multiprocessing and mpi4py.futures run the script under other names. */
static const char *shown_module(const char *module)
{
    const bool is_script = strcmp(module, "__mp_main__") == 0 || strcmp(module, "__worker__") == 0;
    return is_script ? "__main__" : module;
}

const struct perfd_name *callees_region(const char *module, const char *qualname, const char *file,
                                        uint32_t line)
{
    if (is_hidden(module))
        return NULL;
    char *text;
    if (asprintf(&text, "%s:%s", shown_module(module), qualname) < 0)
        return NULL;
    const struct perfd_name *region = perfd_intern_at(WIRE_PYTHON, text, file, line);
    free(text);
    return region;
}

/* A greenlet that was never finished may still point to it. */
static void destroy(void *extra)
{
    struct callee *callee = extra;
    if (callee && !callee->open_calls && !callee->open_builtins && !callee->parked) {
        free(callee->sites);
        free(callee);
    }
}

bool callees_load(void)
{
    callees_extra_index = python.request_extra(destroy);
    if (callees_extra_index < 0)
        PyErr_SetString(PyExc_ImportError, "other tools have taken all slots of code objects");
    return callees_extra_index >= 0;
}

static char *module_of(PyObject *frame)
{
    PyObject *globals = interpreter_attribute(frame, "f_globals");
    bool is_dict = globals && PyDict_Check(globals);
    char *name = is_dict ? interpreter_text(PyDict_GetItemString(globals, "__name__")) : NULL;
    Py_XDECREF(globals);
    return name;
}

static enum callee_style style_of(PyObject *code)
{
    long flags = interpreter_number(code, "co_flags");
    return flags & CODE_IS_GENERATOR         ? CALLEE_GENERATOR
           : flags & CODE_IS_COROUTINE       ? CALLEE_COROUTINE
           : flags & CODE_IS_ASYNC_GENERATOR ? CALLEE_ASYNC_GENERATOR
                                             : CALLEE_PLAIN;
}

/* The standard library and every site-packages lie in such a folder. */
static bool is_installed(const char *file)
{
    return strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ||
           strstr(file, "<frozen ") == file;
}

static bool is_library_body(const char *module, const char *qualname, const char *file)
{
    return !callees_show_imports && strcmp(qualname, "<module>") == 0 && is_installed(file) &&
           strcmp(shown_module(module), "__main__") != 0;
}

static void describe(struct callee *callee, PyObject *code, PyObject *frame)
{
    char *module = module_of(frame);
    char *qualname = interpreter_text_of(code, python.minor >= 11 ? "co_qualname" : "co_name");
    char *file = interpreter_text_of(code, "co_filename");
    callee->first_line = (uint32_t)interpreter_number(code, "co_firstlineno");
    if (qualname && file)
        callee->region =
            callees_region(module ? module : basename(file), qualname, file, callee->first_line);
    callee->is_library_body = callee->region && module && is_library_body(module, qualname, file);
    callee->code = code;
    callee->style = style_of(code);
    callee->is_contextlib = module && strcmp(module, "contextlib") == 0;
    free(module);
    free(qualname);
    free(file);
}

struct callee *callees_add_code(PyObject *code, PyObject *frame)
{
    struct callee *callee = calloc(1, sizeof *callee);
    if (!callee)
        return NULL;
    describe(callee, code, frame ? frame : interpreter_frame());
    /* A garbage collection meanwhile may have let another thread get here first. */
    if (!callees_peek(code) && python.set_extra(code, callees_extra_index, callee) == 0)
        return callee;
    PyErr_Clear();
    free(callee);
    return callees_peek(code);
}
