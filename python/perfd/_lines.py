"""Line profiling: `@perfd.lines`, and following PERFD_LINES and `perfctl lines on`."""

from __future__ import annotations

import sys

from . import _instrumenter
from ._backend import backend, failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Function = TypeVar("Function")

_WRAPPERS_MAX = 100  # a mock has every attribute


def start() -> None:
    if sys.hexversion < 0x030C0000:  # each thread has hooks of its own
        _instrumenter.follow_threads()
    backend.start_lines()


def _code_of(function: object) -> object:
    """That of the innermost function, under other decorators."""
    code = None
    for _ in range(_WRAPPERS_MAX):
        code = getattr(function, "__code__", code)
        inner = [getattr(function, name, None) for name in ("__wrapped__", "__func__", "fget")]
        function = next((found for found in inner if found is not None), None)
        if function is None:
            break
    return code


def lines(function: Function) -> Function:
    """Measure the hits and the time of each line of `function`, which is returned unchanged."""
    if failure:
        return function
    code = _code_of(function)
    if isinstance(code, type(start.__code__)):
        start()
        backend.mark_lines(code)
    else:
        backend.warn(f"@perfd.lines ignored a {type(function).__name__}: it is no Python function")
    return function
