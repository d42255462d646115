"""Prints the nanoseconds of thread CPU time that each profiler adds to a call, round by round."""

import cProfile
import sys
import time
from collections.abc import Callable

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


def ns_per_call(loop: Callable[[int], None], calls: int) -> float:
    start = time.thread_time_ns()
    loop(calls)
    return (time.thread_time_ns() - start) / calls


def main(profiler: str, name: str, calls: int) -> None:
    """One profiler to a process: a tool of sys.monitoring leaves traces even when it is off."""
    loop = globals()[name]
    loop(calls)
    bare_ns = min(ns_per_call(loop, calls) for _ in range(3))
    with cProfile.Profile() if profiler == "cProfile" else perfd.instrumenter(True):
        print("added", min(ns_per_call(loop, calls) for _ in range(3)) - bare_ns)


main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
