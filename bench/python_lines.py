"""What line profiling adds to a line, beside what line_profiler adds."""

from collections.abc import Iterator
from pathlib import Path

from python_calls import PYTHONS
from workbench import HERE, Figure, Workbench, python_in, ratio, sized

ROUNDS = sized(5, 1)
PASSES = 400
TURNS = 1000


def added_ns(bench: Workbench, python: list[object], profiler: str, loop: str) -> float:
    script = HERE / "python_lines_loop.py"
    run = ["perfctl", "run", "-q", "--", *python, script, profiler, loop, PASSES, TURNS]
    return bench.rounds(*run)["added"][0]


def check_hits(bench: Workbench) -> None:
    (function,) = bench.ask("lines")["functions"]
    if [line["hits"] for line in function["lines"][3:]] != [PASSES * TURNS] * 4:
        raise RuntimeError(f"the lines of the loop do not have {PASSES * TURNS} hits")


def compare(bench: Workbench, python: Path) -> Iterator[Figure]:
    theirs, ours, others = [], [], []
    for _ in range(ROUNDS):
        theirs.append(added_ns(bench, [python], "line_profiler", "chosen"))
        ours.append(added_ns(bench, [python], "perfd", "chosen"))
        check_hits(bench)
        others.append(added_ns(bench, [python, "-m", "perfd"], "perfd", "not_chosen"))
    yield ratio(f"a line, {bench.run(python, '-V').strip()}", ours, "line_profiler", theirs, 0.3)
    yield ratio("the same, of a function that is not chosen", others, "line_profiler", theirs, 0.03)


def measure(bench: Workbench) -> Iterator[Figure]:
    for folder in PYTHONS:
        yield from compare(bench, python_in(folder, "line_profiler"))
