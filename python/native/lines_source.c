/* A function's source text. The file may have changed since Python read it, so its text is taken
 * only if it compiles to the very code that runs. None of this is written in Python, where the
 * program's signal handlers could raise exceptions in it. */
#include "python/native/lines_parts.h"

#include <sys/stat.h>

#define FILE_BYTES_MAX (16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static PyObject *compiled_files; /* by name: the bytes, and their code */

static long higher(long a, long b)
{
    return a > b ? a : b;
}

/* Python 3.9 has no co_lines. */
static long last_in_table(PyObject *code)
{
    PyObject *table = interpreter_attribute(code, "co_lnotab");
    long line = interpreter_number(code, "co_firstlineno"), last = line;
    for (Py_ssize_t i = 1; table && i < PyBytes_Size(table); i += 2)
        last = higher(last, line += (signed char)PyBytes_AsString(table)[i]);
    Py_XDECREF(table);
    return last;
}

/* The highest of the item `index` of all that the method yields; 0 if there is no such method. */
static long highest_of(PyObject *code, const char *method, Py_ssize_t index)
{
    PyObject *items = PyObject_CallMethod(code, method, NULL);
    long last = 0;
    for (PyObject *item; items && (item = PyIter_Next(items)); Py_DECREF(item))
        if (PyTuple_GetItem(item, index) != Py_None)
            last = higher(last, PyLong_AsLong(PyTuple_GetItem(item, index)));
    Py_XDECREF(items);
    PyErr_Clear();
    return last;
}

static long last_line(PyObject *code)
{
    if (python.minor < 10)
        return last_in_table(code);
    return higher(highest_of(code, "co_lines", 2), highest_of(code, "co_positions", 1));
}

static bool are_equal(PyObject *a, PyObject *b)
{
    const bool is_equal = a && b && PyObject_RichCompareBool(a, b, Py_EQ) == 1;
    PyErr_Clear();
    return is_equal;
}

/* Before 3.11, equal code may stand on different lines. */
static bool is_same(PyObject *code, PyObject *other)
{
    if (!are_equal(code, other))
        return false;
    const char *name = python.minor < 10 ? "co_lnotab" : "co_linetable";
    PyObject *a = interpreter_attribute(code, name), *b = interpreter_attribute(other, name);
    const bool has_same_lines = are_equal(a, b);
    Py_XDECREF(a);
    Py_XDECREF(b);
    return has_same_lines;
}

static bool contains(PyObject *outer, PyObject *code)
{
    if (Py_TYPE(outer) != Py_TYPE(code))
        return false;
    PyObject *constants = interpreter_attribute(outer, "co_consts");
    bool is_found = is_same(outer, code);
    for (Py_ssize_t i = 0; !is_found && constants && i < PyTuple_Size(constants); i++)
        is_found = contains(PyTuple_GetItem(constants, i), code);
    Py_XDECREF(constants);
    return is_found;
}

static PyObject *module_member(const char *module, const char *name)
{
    return interpreter_attribute(PyDict_GetItemString(PyImport_GetModuleDict(), module), name);
}

/* The program has had the compiler's warnings already. */
static PyObject *compile_quietly(PyObject *bytes)
{
    PyObject *filters = module_member("warnings", "filters");
    if (!filters)
        filters = module_member("_warnings", "filters");
    PyObject *ignore = Py_BuildValue("sOOOi", "ignore", Py_None, PyExc_Warning, Py_None, 0);
    const bool is_quiet = filters && ignore && PyList_Insert(filters, 0, ignore) == 0;
    PyErr_Clear();
    PyObject *code = Py_CompileString(PyBytes_AsString(bytes), "<perfd>", Py_file_input);
    PyErr_Clear();
    if (is_quiet)
        Py_XDECREF(PyObject_CallMethod(filters, "remove", "(O)", ignore));
    PyErr_Clear();
    Py_XDECREF(ignore);
    Py_XDECREF(filters);
    return code;
}

static PyObject *read_file(PyObject *name)
{
    PyObject *path = PyUnicode_EncodeFSDefault(name), *bytes = NULL;
    struct stat about;
    const bool is_plain = path && stat(PyBytes_AsString(path), &about) == 0 &&
                          S_ISREG(about.st_mode) && about.st_size <= FILE_BYTES_MAX;
    FILE *file = is_plain ? fopen(PyBytes_AsString(path), "rbe") : NULL;
    if (file && (bytes = PyBytes_FromStringAndSize(NULL, about.st_size)) &&
        fread(PyBytes_AsString(bytes), 1, (size_t)about.st_size, file) != (size_t)about.st_size)
        Py_CLEAR(bytes);
    if (file)
        fclose(file);
    Py_XDECREF(path);
    return bytes;
}

/* A notebook keeps its cells there. */
static PyObject *read_linecache(PyObject *name)
{
    PyObject *cache = module_member("linecache", "cache"), *nothing = PyUnicode_FromString("");
    PyObject *entry = cache && PyDict_Check(cache) ? PyDict_GetItem(cache, name) : NULL;
    const bool has_lines = nothing && entry && PyTuple_Check(entry) && PyTuple_Size(entry) == 4;
    PyObject *text = has_lines ? PyUnicode_Join(nothing, PyTuple_GetItem(entry, 2)) : NULL;
    PyObject *bytes = text ? PyUnicode_AsUTF8String(text) : NULL;
    Py_XDECREF(text);
    Py_XDECREF(nothing);
    Py_XDECREF(cache);
    return bytes;
}

static PyObject *bytes_if_true(PyObject *compiled, PyObject *code)
{
    Py_XINCREF(compiled);
    const bool is_true = compiled && contains(PyTuple_GetItem(compiled, 1), code);
    PyObject *bytes = is_true ? PyTuple_GetItem(compiled, 0) : NULL;
    Py_XINCREF(bytes);
    Py_XDECREF(compiled);
    return bytes;
}

static PyObject *source_from(PyObject *(*read)(PyObject *), PyObject *name, PyObject *code)
{
    PyObject *bytes = read(name);
    PyErr_Clear();
    PyObject *known = PyDict_GetItem(compiled_files, name);
    const bool is_new = bytes && !(known && are_equal(bytes, PyTuple_GetItem(known, 0)));
    PyObject *module = is_new ? compile_quietly(bytes) : NULL;
    PyObject *compiled = module ? PyTuple_Pack(2, bytes, module) : NULL;
    if (compiled)
        PyDict_SetItem(compiled_files, name, compiled);
    PyObject *source = bytes_if_true(compiled, code);
    Py_XDECREF(compiled);
    Py_XDECREF(module);
    Py_XDECREF(bytes);
    return source;
}

/* The bytes of the file that `code` was compiled from, or NULL. */
static PyObject *source_of(PyObject *code)
{
    if (!compiled_files)
        compiled_files = PyDict_New();
    PyObject *name = compiled_files ? interpreter_attribute(code, "co_filename") : NULL;
    PyObject *source = name ? bytes_if_true(PyDict_GetItem(compiled_files, name), code) : NULL;
    if (name && !source)
        source = source_from(read_file, name, code);
    if (name && !source)
        source = source_from(read_linecache, name, code);
    Py_XDECREF(name);
    return source;
}

/* Lines `first` to `last`, with "\n" between them however the file ends its own. */
static char *excerpt(const char *at, long first, long last)
{
    char *text = malloc(strlen(at) + 1), *end = text;
    if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        at += strlen(BYTE_ORDER_MARK);
    for (long line = 1; text && at[0] && line <= last; line++) {
        const size_t length = strcspn(at, "\r\n");
        if (line > first)
            *end++ = '\n';
        if (line >= first)
            end = mempcpy(end, at, length);
        at += length;
        at += at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0';
    }
    if (text)
        *end = '\0';
    return text;
}

struct perfd_listing *lines_listing(const struct perfd_name *function, PyObject *code)
{
    const int saved_errno = errno;
    const long first = higher(interpreter_number(code, "co_firstlineno"), 1);
    const long last = higher(last_line(code), first);
    PyObject *source = source_of(code);
    char *text = source ? excerpt(PyBytes_AsString(source), first, last) : NULL;
    char *file = interpreter_text_of(code, "co_filename");
    struct perfd_listing *listing =
        perfd_lines_listing(function, file, (uint32_t)first, (uint32_t)(last - first + 1), text);
    free(file);
    free(text);
    Py_XDECREF(source);
    PyErr_Clear();
    errno = saved_errno;
    return listing;
}
