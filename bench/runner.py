"""Runs each benchmark in a process of its own, so that one that fails or hangs costs no other."""

import os
import pkgutil
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from workbench import SMOKE, Figure, LackError, Workbench

PATIENCE = 3  # times its usual duration, and
PATIENCE_S = 300


class Company(Enum):
    ALONE = "has the machine to itself"
    FOREGROUND = "runs beside the fillers, which give way to it"
    FILLER = "times nothing, and takes the idle time of the others"


@dataclass(frozen=True)
class Benchmark:
    name: str
    measure: str  # MODULE:FUNCTION, which takes a Workbench and yields figures
    seconds: int  # by itself, on two idle cores
    company: Company = Company.ALONE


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
        if benchmark.company == Company.FILLER:
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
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


@contextmanager
def started(benchmark: Benchmark, usual_s: int) -> Iterator[Callable[[], Outcome]]:
    """Gives a function that waits for its outcome."""
    print(f"running {benchmark.name}", file=sys.stderr)
    with ProcessPoolExecutor(1) as process:
        future = process.submit(attempt, benchmark, PATIENCE * usual_s + PATIENCE_S)

        def wait() -> Outcome:
            error = future.exception()
            return Outcome(benchmark.name, trouble=trouble_of(error)) if error else future.result()

        yield wait


def in_turn(chosen: Sequence[Benchmark], company: Company) -> Iterator[Outcome]:
    for benchmark in (one for one in chosen if one.company == company):
        with started(benchmark, benchmark.seconds) as wait:
            yield wait()


def in_order(chosen: Sequence[Benchmark]) -> Iterator[Outcome]:
    yield from in_turn(chosen, Company.ALONE)
    rest_s = sum(one.seconds for one in chosen if one.company != Company.ALONE)
    with ExitStack() as stack:
        fillers = (one for one in chosen if one.company == Company.FILLER)
        waits = [stack.enter_context(started(one, rest_s)) for one in fillers]
        yield from in_turn(chosen, Company.FOREGROUND)
        yield from (wait() for wait in waits)


def run_all(chosen: Sequence[Benchmark], is_smoke: bool) -> Iterator[Outcome]:
    os.environ[SMOKE] = "1" * is_smoke
    start_s = time.monotonic()
    for count, outcome in enumerate(in_order(chosen), 1):
        verdict = f"missed {outcome.misses()}" if outcome.misses() and not is_smoke else "done"
        print(
            f"{outcome.name}: {outcome.trouble or verdict}; {outcome.seconds:.0f} s "
            f"({count} of {len(chosen)}, {(time.monotonic() - start_s) / 60:.1f} min in all)",
            file=sys.stderr,
        )
        yield outcome
