"""Prints the nanoseconds of thread CPU time that a profiler adds to a call."""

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


def ns_per_call(loop: Callable[[int], None], passes: int, calls: int) -> float:
    """Of the fastest pass, which is the one that the machine disturbed least."""
    times = []
    for _ in range(passes):
        start = time.thread_time_ns()
        loop(calls)
        times.append(time.thread_time_ns() - start)
    return min(times) / calls


def main(profiler: str, name: str, passes: int, calls: int) -> None:
    """One profiler to a process: a tool of sys.monitoring leaves traces even when it is off."""
    bare_ns = ns_per_call(globals()[name], passes, calls)
    with cProfile.Profile() if profiler == "cProfile" else perfd.instrumenter(True):
        print("added", ns_per_call(globals()[name], passes, calls) - bare_ns)


main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
