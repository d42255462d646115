"""Prints the nanoseconds of thread CPU time that a profiler adds to a call."""

import contextlib
import cProfile
import ctypes
import importlib
import sys
import time
from collections.abc import Callable, Iterator

import perfd


def empty() -> None:
    pass


def filtered() -> None:
    pass


def functions(calls: int) -> None:
    for _ in range(calls):
        empty()


def builtins(calls: int) -> None:
    for _ in range(calls):
        abs(0)


def filtered_functions(calls: int) -> None:
    for _ in range(calls):
        filtered()


def ns_per_call(loop: Callable[[int], None], passes: int, calls: int) -> float:
    """Of the fastest pass, which is the one that the machine disturbed least."""
    times = []
    for _ in range(passes):
        start = time.thread_time_ns()
        loop(calls)
        times.append(time.thread_time_ns() - start)
    return min(times) / calls


@contextlib.contextmanager
def empty_hook() -> Iterator[None]:
    ctypes.pythonapi.PyEval_SetProfile(ctypes.CDLL("./python_hook").on_event, None)
    yield


@contextlib.contextmanager
def viztracer() -> Iterator[None]:
    """It writes no file."""
    tracer = importlib.import_module("viztracer").VizTracer(verbose=0, register_global=False)
    tracer.start()
    yield
    tracer.stop()


PROFILERS: dict[str, Callable[[], contextlib.AbstractContextManager[object]]] = {
    "perfd": lambda: perfd.instrumenter(True),
    "cProfile": cProfile.Profile,
    "viztracer": viztracer,
    "an empty C hook": empty_hook,
}


def main(profiler: str, name: str, passes: int, calls: int) -> None:
    """One profiler to a process: a tool of sys.monitoring leaves traces even when it is off."""
    bare_ns = ns_per_call(globals()[name], passes, calls)
    with PROFILERS[profiler]():
        print("added", ns_per_call(globals()[name], passes, calls) - bare_ns)


main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
