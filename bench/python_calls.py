"""What the Python hook adds to a call, beside what cProfile, viztracer and an empty hook add."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench import HERE, Figure, Workbench, python_in, ratio, sized

ROUNDS = sized(3, 1)
PASSES = sized(100, 20)
CALLS = 15_000
PYTHONS = ("peers/debian-venv", "peers/newest")
PEER, LIMIT = "cProfile", "an empty C hook"


def added_ns(bench: Workbench, python: Path, profiler: str, loop: str, *options: str) -> float:
    script = HERE / "python_calls_loop.py"
    run = ["perfctl", "run", "-q", *options, "--"]
    return bench.rounds(*run, python, script, profiler, loop, PASSES, CALLS)["added"][0]


def take_turns(
    bench: Workbench, python: Path, loop: str, *options: str, peers: Sequence[str] = (PEER,)
) -> dict[str, list[float]]:
    """perfd comes last, so the latest job is its."""
    ns = {name: list[float]() for name in (*peers, "perfd")}
    for _ in range(ROUNDS):
        for name in peers:
            ns[name].append(added_ns(bench, python, name, loop))
        ns["perfd"].append(added_ns(bench, python, "perfd", loop, *options))
    return ns


def beside(what: str, ns: dict[str, list[float]], at_most: float | None = None) -> Figure:
    return ratio(what, ns["perfd"], PEER, ns[PEER], at_most)


def check_calls(bench: Workbench, name: str, expected: int) -> None:
    rows = [row for row in bench.ask("report")["regions"] if row["name"] == name]
    if sum(row["calls"] for row in rows) != expected:
        raise RuntimeError(f"{name} does not have {expected} calls")


def compare(bench: Workbench, python: Path) -> Iterator[Figure]:
    version = bench.run(python, "-V").strip()
    has_monitoring = int(version.split(".")[1]) >= 12
    others = ["viztracer"] if has_monitoring else ["viztracer", LIMIT]
    ns = take_turns(bench, python, "functions", peers=[*others, PEER])
    check_calls(bench, "__main__:empty", PASSES * CALLS)
    yield beside(f"a call, {version}", ns, 0.7)
    for name in others:
        yield ratio("the same", ns["perfd"], name, ns[name], None)
    yield beside("the same, every call timed", take_turns(bench, python, "functions", "--exact"))
    yield beside("the same, of a C function", take_turns(bench, python, "builtins"))
    check_calls(bench, "builtins:abs", PASSES * CALLS)
    ns = take_turns(bench, python, "filtered_functions", "--filter", "rules")
    check_calls(bench, "__main__:filtered", 0)
    yield beside("the same, of a filtered function", ns, 0.05 if has_monitoring else None)


def measure(bench: Workbench) -> Iterator[Figure]:
    (bench.dir / "rules").write_text("exclude __main__:filtered\n")
    bench.compile("python_hook.c", "-shared", "-fPIC")
    for folder in PYTHONS:
        yield from compare(bench, python_in(folder, "viztracer"))
