"""What the Python hook adds to a call, every call timed, beside what cProfile adds."""

from collections.abc import Iterator
from pathlib import Path

from workbench import HERE, Figure, Workbench, ratio

ROUNDS = 7
CALLS = 200_000
PYTHONS = [Path("/usr/bin/python3"), HERE.parent / "build/pythons/newest/bin/python3"]


def added_ns(bench: Workbench, python: Path, profiler: str, loop: str, *options: str) -> float:
    script = HERE / "python_calls_loop.py"
    run = ["perfctl", "run", "-q", "--exact", "--no-sample", *options, "--"]
    return bench.rounds(*run, python, script, profiler, loop, CALLS)["added"][0]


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
    if sum(row["calls"] for row in rows if not row["estimated"]) != expected:
        raise RuntimeError(f"{name} does not have {expected} timed calls")


def measure(bench: Workbench) -> Iterator[Figure]:
    (bench.dir / "rules").write_text("exclude __main__:filtered\n")
    for python in filter(Path.exists, PYTHONS):
        version = bench.run(python, "-V").strip()
        has_monitoring = int(version.split(".")[1]) >= 12
        yield ratio(f"a call, {version}", *compare(bench, python, "functions"), 0.7)
        check_calls(bench, "__main__:empty", 3 * CALLS)
        yield ratio("the same, of a C function", *compare(bench, python, "builtins"), None)
        check_calls(bench, "builtins:abs", 3 * CALLS)
        times = compare(bench, python, "filtered_functions", "--filter", "rules")
        yield ratio("the same, of a filtered function", *times, 0.05 if has_monitoring else None)
        check_calls(bench, "__main__:filtered", 0)
