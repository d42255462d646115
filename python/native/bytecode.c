/* Opcodes and their effects change with each version. So what a call calls is found by its place in
 * the source, and opcodes are learnt from the compiler. */
#include "python/native/bytecode.h"

struct span {
    int line, last_line, column, end_column;
};

struct instruction {
    int opcode; /* -1 for none */
    int argument;
};

static struct span span_at(PyObject *spans, Py_ssize_t index)
{
    struct span span;
    PyObject *item = PyList_GetItem(spans, index);
    if (item &&
        PyArg_ParseTuple(item, "iiii", &span.line, &span.last_line, &span.column, &span.end_column))
        return span;
    PyErr_Clear();
    return (struct span){0};
}

/* The first of the instructions that give the call at `index` its function, provided that the
 * function is written as one word of `length` bytes. Else -1. */
static Py_ssize_t start_of_word(PyObject *spans, Py_ssize_t index, Py_ssize_t length)
{
    const struct span call = span_at(spans, index);
    Py_ssize_t start = -1;
    while (call.line && index-- > 0) {
        const struct span span = span_at(spans, index);
        const bool begins_alike = span.line == call.line && span.column == call.column;
        if (begins_alike && span.last_line == span.line && span.end_column - span.column == length)
            start = index;
        else if (start >= 0 || (begins_alike && memcmp(&span, &call, sizeof span) != 0))
            break;
    }
    return start;
}

static PyObject *spans_of(PyObject *code)
{
    PyObject *positions = PyObject_CallMethod(code, "co_positions", NULL);
    PyObject *spans = positions ? PySequence_List(positions) : NULL;
    Py_XDECREF(positions);
    PyErr_Clear();
    return spans;
}

static struct instruction instruction_at(PyObject *code, Py_ssize_t index)
{
    struct instruction found = {-1, 0};
    PyObject *bytes = interpreter_attribute(code, "co_code");
    if (bytes && index >= 0 && 2 * index + 1 < PyBytes_Size(bytes)) {
        const unsigned char *at = (unsigned char *)PyBytes_AsString(bytes) + 2 * index;
        found = (struct instruction){at[0], at[1]};
    }
    Py_XDECREF(bytes);
    return found;
}

/* That of the first instruction on the second line. */
static int opcode_in(const char *source)
{
    PyObject *code = Py_CompileString(source, "<perfd>", Py_file_input);
    PyObject *spans = code ? spans_of(code) : NULL;
    int opcode = -1;
    for (Py_ssize_t i = 0; spans && opcode < 0 && i < PyList_Size(spans); i++)
        if (span_at(spans, i).line == 2)
            opcode = instruction_at(code, i).opcode;
    Py_XDECREF(spans);
    Py_XDECREF(code);
    PyErr_Clear();
    return opcode;
}

/* The index in co_names of the global that it loads, or -1. */
static int global_loaded_by(struct instruction instruction)
{
    static int load_global = -1, load_name = -1;
    if (load_name < 0) {
        load_global = opcode_in("global a\na\n");
        load_name = opcode_in("\na\n");
    }
    return instruction.opcode < 0              ? -1
           : instruction.opcode == load_global ? instruction.argument >> 1
           : instruction.opcode == load_name   ? instruction.argument
                                               : -1;
}

static bool has_name_at(PyObject *code, int index, const char *name)
{
    PyObject *names = interpreter_attribute(code, "co_names");
    char *found = names && index >= 0 ? interpreter_text(PyTuple_GetItem(names, index)) : NULL;
    const bool is_equal = found && strcmp(found, name) == 0;
    free(found);
    Py_XDECREF(names);
    PyErr_Clear();
    return is_equal;
}

bool bytecode_calls_global(PyObject *code, Py_ssize_t offset, PyObject *callable)
{
    char *name = interpreter_text_of(callable, "__name__");
    PyObject *spans = name ? spans_of(code) : NULL;
    const Py_ssize_t start =
        spans ? start_of_word(spans, offset / 2, (Py_ssize_t)strlen(name)) : -1;
    const bool is_global =
        start >= 0 && has_name_at(code, global_loaded_by(instruction_at(code, start)), name);
    Py_XDECREF(spans);
    free(name);
    return is_global;
}
