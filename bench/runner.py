"""Runs each benchmark in a process of its own, so that one that fails or hangs costs no other."""

import os
import pkgutil
import signal
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from workbench import SMOKE, Figure, LackError, Workbench

PATIENCE = 3  # times its usual duration, and
PATIENCE_S = 300


@dataclass(frozen=True)
class Benchmark:
    name: str
    measure: str  # MODULE:FUNCTION, which takes a Workbench and yields figures
    seconds: int  # by itself, on two idle cores
    is_timed: bool = True  # if not, other work cannot change its figures


@dataclass
class Outcome:
    name: str
    figures: list[Figure] = field(default_factory=list)
    trouble: str = ""
    seconds: float = 0

    def misses(self) -> int:
        return sum(figure.is_missed() for figure in self.figures)

    def rows(self, is_smoke: bool) -> list[list[str]]:
        rows = [figure.cells() for figure in self.figures]
        if is_smoke:
            rows = [[*row[:-1], ""] for row in rows]
        return rows + ([[self.trouble, "", "", "", "", "NO"]] if self.trouble else [])


def give_up(*_: object) -> None:
    raise TimeoutError("it took far longer than it should")


def trouble_of(error: BaseException) -> str:
    first_line = str(error).partition("\n")[0][:200]
    if isinstance(error, LackError):
        return f"not run: it lacks {first_line}"
    traceback.print_exception(error)
    return f"failed: {type(error).__name__}: {first_line}"


def attempt(benchmark: Benchmark, limit_s: int) -> Outcome:
    outcome, start_s = Outcome(benchmark.name), time.monotonic()
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(limit_s)
    try:
        measure = pkgutil.resolve_name(benchmark.measure)
        with Workbench(Path(os.environ["PERFD_PREFIX"]).resolve()) as bench:
            for figure in measure(bench):
                figure.cells()  # one with no results fails here, and not in the tables
                outcome.figures.append(figure)
    except Exception as error:
        outcome.trouble = trouble_of(error)
    signal.alarm(0)
    outcome.seconds = time.monotonic() - start_s
    return outcome


def side_by_side(group: Sequence[Benchmark]) -> Iterator[Outcome]:
    limit_s = PATIENCE * sum(one.seconds for one in group) + PATIENCE_S
    with ExitStack() as stack:
        names: dict[Future[Outcome], str] = {
            stack.enter_context(ProcessPoolExecutor(1)).submit(attempt, one, limit_s): one.name
            for one in group
        }
        for done in as_completed(names):
            error = done.exception()
            yield Outcome(names[done], trouble=trouble_of(error)) if error else done.result()


def run_all(chosen: Sequence[Benchmark], is_smoke: bool) -> Iterator[Outcome]:
    """Each timed one has the machine to itself. The others come last, and together."""
    os.environ[SMOKE] = "1" * is_smoke
    groups = [[one] for one in chosen if one.is_timed]
    groups.append([one for one in chosen if not one.is_timed])
    start_s, count = time.monotonic(), 0
    for group in filter(None, groups):
        print(f"running {', '.join(one.name for one in group)}", file=sys.stderr)
        for outcome in side_by_side(group):
            count += 1
            verdict = f"missed {outcome.misses()}" if outcome.misses() and not is_smoke else "done"
            print(
                f"{outcome.name}: {outcome.trouble or verdict} in {outcome.seconds:.0f} s "
                f"({count} of {len(chosen)}, {(time.monotonic() - start_s) / 60:.1f} min in all)",
                file=sys.stderr,
            )
            yield outcome
