"""What the Python hook adds to a call, beside what cProfile adds."""

from collections.abc import Iterator
from pathlib import Path

from workbench import HERE, Figure, Workbench, ratio

ROUNDS = 3
PASSES = 100
CALLS = 15_000
PYTHONS = [Path("/usr/bin/python3"), HERE.parent / "build/pythons/newest/bin/python3"]


def added_ns(bench: Workbench, python: Path, profiler: str, loop: str, *options: str) -> float:
    script = HERE / "python_calls_loop.py"
    run = ["perfctl", "run", "-q", *options, "--"]
    return bench.rounds(*run, python, script, profiler, loop, PASSES, CALLS)["added"][0]


def compare(
    bench: Workbench, python: Path, loop: str, *options: str
) -> tuple[list[float], str, list[float]]:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        theirs.append(added_ns(bench, python, "cProfile", loop))
        ours.append(added_ns(bench, python, "perfd", loop, *options))
    return ours, "cProfile", theirs


def check_calls(bench: Workbench, name: str, expected: int) -> None:
    rows = [row for row in bench.ask("report")["regions"] if row["name"] == name]
    if sum(row["calls"] for row in rows) != expected:
        raise RuntimeError(f"{name} does not have {expected} calls")


def measure(bench: Workbench) -> Iterator[Figure]:
    (bench.dir / "rules").write_text("exclude __main__:filtered\n")
    for python in filter(Path.exists, PYTHONS):
        version = bench.run(python, "-V").strip()
        has_monitoring = int(version.split(".")[1]) >= 12
        yield ratio(f"a call, {version}", *compare(bench, python, "functions"), 0.7)
        check_calls(bench, "__main__:empty", PASSES * CALLS)
        times = compare(bench, python, "functions", "--exact")
        yield ratio("the same, every call timed", *times, None)
        yield ratio("the same, of a C function", *compare(bench, python, "builtins"), None)
        check_calls(bench, "builtins:abs", PASSES * CALLS)
        times = compare(bench, python, "filtered_functions", "--filter", "rules")
        yield ratio("the same, of a filtered function", *times, 0.05 if has_monitoring else None)
        check_calls(bench, "__main__:filtered", 0)
