"""Prints the nanoseconds of thread CPU time that a line profiler adds to a line."""

import importlib
import sys
import time
from collections.abc import Callable

import perfd

LINES_PER_TURN = 5


def chosen(turns: int) -> None:
    table, total = {0: 1}, 0
    for i in range(turns):
        value = table[0]
        total += value
        total ^= i
        total &= 0xFF


def not_chosen(turns: int) -> None:
    total = 0
    for i in range(turns):
        value = leaf()
        total += value
        total ^= i
        total &= 0xFF


def leaf() -> int:
    return 1


def ns_per_line(loop: Callable[[int], None], passes: int, turns: int) -> float:
    """Of the fastest pass, which is the one that the machine disturbed least."""
    times = []
    for _ in range(passes):
        start = time.thread_time_ns()
        loop(turns)
        times.append(time.thread_time_ns() - start)
    return min(times) / turns / LINES_PER_TURN


def main(profiler: str, name: str, passes: int, turns: int) -> None:
    """The time before is that of plain Python, unless it was started with -m perfd."""
    bare_ns = ns_per_line(globals()[name], passes, turns)
    if profiler == "line_profiler":
        importlib.import_module(profiler).LineProfiler(chosen).enable_by_count()
    else:
        perfd.instrumenter(True)
        perfd.lines(chosen)
    print("added", ns_per_line(globals()[name], passes, turns) - bare_ns)


main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
