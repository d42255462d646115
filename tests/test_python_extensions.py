"""Extension modules that were built with perfd-cc, in the tree of the Python that calls them."""

from harness import calls
from kits.pythons import EACH_HOOK, MAIN, WITH_PACKAGES, interpreter, profile, write

EXTENSION = """
#include <Python.h>

static long square(long number)
{
    return number * number;
}

static PyObject *sum_squares(PyObject *module, PyObject *count)
{
    const long end = PyLong_AsLong(count);
    long sum = 0;
    if (PyErr_Occurred())
        return NULL;
    for (long i = 0; i < end; i++)
        sum += square(i);
    return PyLong_FromLong(sum);
}

static PyObject *call_once(PyObject *function)
{
    Py_INCREF(function);
    PyObject *result = PyObject_CallNoArgs(function);
    Py_DECREF(function);
    return result;
}

static PyObject *call_back(PyObject *module, PyObject *function)
{
    return call_once(function);
}

static PyMethodDef methods[] = {
    {"sum_squares", sum_squares, METH_O, NULL},
    {"call_back", call_back, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "inside", .m_methods = methods};

PyMODINIT_FUNC PyInit_inside(void)
{
    return PyModuleDef_Init(&definition);
}
"""
SCRIPT = """
    import inside, threading
    def inner():
        return inside.sum_squares(3)
    def failing():
        inside.sum_squares("no number")
    def numbers():
        yield inside.sum_squares(2)
        yield inside.call_back(inner)
    def outer():
        try:
            inside.call_back(failing)
        except TypeError:
            print(inside.sum_squares(10), inside.call_back(inner), *numbers())
    outer()
    thread = threading.Thread(target=inner)
    thread.start()
    thread.join()
"""
PRINTED = "285 5 1 5\n"
STARTERS = (MAIN, "threading:", "_contextvars:")
SUM = "inside:sum_squares>sum_squares"
BACK = "inside:call_back>call_back>call_once"


def build(box, python):
    question = "import sysconfig; print(sysconfig.get_path('include'), end='')"
    headers = box.run(interpreter(python), "-c", question).stdout
    source = write(box, EXTENSION, "inside.c")
    box.run("perfd-cc", "-O2", "-shared", "-fPIC", "-I", headers, source, "-o", "inside.so")


def functions(report):
    """The calls of C functions by path, from the script's outermost function on."""
    found = {}
    for row in report["paths"]:
        path = [name for name in row["path"] if not name.startswith(STARTERS)]
        if row["kind"] == "function":
            found[">".join(path).replace("__main__:", "")] = row["calls"]
    return {path: count for path, count in found.items() if "importlib" not in path}


@EACH_HOOK
def test_c_and_python_functions_nest_in_each_other(box, python):
    build(box, python)
    result, report = profile(box, python, SCRIPT)
    assert (result.stdout, result.stderr, report["job"]["warnings"]) == (PRINTED, "", [])
    expected = {f"outer>{BACK}>failing>{SUM}": 1}
    squares = {"outer": 10, "outer>numbers": 2, "inner": 3}
    for caller, count in [("outer", 2), ("outer>numbers", 1)]:
        expected[f"{caller}>inside:call_back>call_back"] = expected[f"{caller}>{BACK}"] = count
        squares[f"{caller}>{BACK}>inner"] = 3
    for caller, count in squares.items():
        expected |= {f"{caller}>{SUM}": 1, f"{caller}>{SUM}>square": count}
    assert functions(report) == expected


@EACH_HOOK
def test_it_runs_silently_under_plain_python(box, python):
    build(box, python)
    result = box.run(interpreter(python), write(box, SCRIPT))
    assert (result.stdout, result.stderr) == (PRINTED, "")
    assert sorted(path.name for path in box.work.iterdir()) == [
        "inside.c",
        "inside.so",
        "script.py",
    ]


@WITH_PACKAGES
def test_a_greenlet_may_switch_inside_c(box, python):
    build(box, python)
    source = """
        import greenlet, inside
        def pause():
            greenlet.getcurrent().parent.switch()
        def other():
            inside.call_back(pause)
            inside.sum_squares(4)
        child = greenlet.greenlet(other)
        child.switch()
        inside.sum_squares(5)
        child.switch()
    """
    found = functions(profile(box, python, source)[1])
    assert {path: count for path, count in found.items() if path.endswith(">square")} == {
        f"{SUM}>square": 5,
        f"other>{SUM}>square": 4,
    }


def test_without_the_python_hook_the_c_functions_still_show(box):
    build(box, "debian")
    directory = box.record(interpreter("debian"), write(box, SCRIPT))
    assert calls(box.json("report", directory))["square"] == 21
