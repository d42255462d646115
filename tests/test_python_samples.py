"""How samples read under a Python function."""

import re

import pytest

from kits.pythons import EACH_HOOK, interpreter, profile

pytestmark = pytest.mark.sanitize_with(python="debian")

BUSY = """
    import time
    def until(seconds, work):
        end = time.thread_time() + seconds
        while time.thread_time() < end:
            work()
"""


def sampled_in(report, name):
    (row,) = [row for row in report["paths"] if row["name"] == name]
    return row["samples"]


@EACH_HOOK
@pytest.mark.parametrize("mode", ["pc", "stacks"])
def test_the_interpreter_is_one_row(box, python, mode):
    source = """
    def loop():
        table = {}
        for i in range(100000):
            table[i % 999] = f"{i}", i * 2.5
    until(0.4, loop)
    """
    _, report = profile(box, python, BUSY + source, run_options=["--sample", mode])
    samples = sampled_in(report, "__main__:loop")
    names = [sample["name"] for sample in samples]
    assert "(python)" in names
    assert not [name for name in names if re.match(r"_?Py|(lib)?python", name)]
    stack, seen = [], set()
    for sample in samples:
        stack[sample["depth"] :] = [sample["name"]]
        assert stack[-2:] != ["(python)", "(python)"] and tuple(stack) not in seen
        seen.add(tuple(stack))


@pytest.mark.parametrize(
    ("python", "name"),
    [
        ("debian", r"\(numpy\.core\._multiarray_umath\)"),
        ("debian-venv", "LONG_remainder"),
        ("newest", "LONG_remainder"),
    ],
)
def test_a_ufunc_shows_under_the_function_that_used_it(box, python, name):
    if box.run(interpreter(python), "-c", "import numpy", check=False).returncode:
        pytest.skip(f"build/pythons/{python} has no numpy")
    source = """
    import numpy
    x, y = numpy.arange(20000) ** 4, numpy.arange(20000) + 1
    def remainders():
        x % y
    until(0.4, remainders)
    """
    _, report = profile(box, python, BUSY + source)
    assert re.match(name, sampled_in(report, "__main__:remainders")[0]["name"])
