"""Calls that a filter drops, calls that are only counted, and a long filter beside a short one."""

from collections.abc import Iterator
from pathlib import Path

from workbench import Figure, Workbench, ratio

RUNS = 5
ROUNDS = 15
CALLS = 400_000
HOOKS = "empty hooks"
LIMIT = "two clock reads"

Columns = dict[str, list[float]]


def run(bench: Workbench, program: Path, columns: Columns, rules: str, *options: str) -> None:
    (bench.dir / "bench.filter").write_text(rules, encoding="utf-8")
    command = ["perfctl", "run", "--filter", "bench.filter", *options, "--", program]
    for name, ns in bench.rounds(*command, ROUNDS, CALLS).items():
        columns.setdefault(name, []).extend(ns)
    calls = {row["name"]: row["calls"] for row in bench.ask("report")["regions"]}
    if calls["kept"] != ROUNDS * CALLS or calls.get("dropped") or calls.get("dropped_function"):
        raise RuntimeError(f"the calls were not filtered and counted as they should be: {calls}")


def in_limits(columns: Columns, name: str) -> list[float]:
    """Two runs are compared through the clock reads of the same round, which cancel any drift."""
    typical = sorted(columns["limit"])[len(columns["limit"]) // 2]
    return [ns * typical / limit for ns, limit in zip(columns[name], columns["limit"], strict=True)]


def measure(bench: Workbench) -> Iterator[Figure]:
    hooks = bench.compile("empty_hooks.c", "-shared", "-fPIC")
    program = bench.compile("filters.c", str(hooks), compiler="perfd-cc")
    one = "exclude dropped.*\n"
    many = "".join(f"exclude other_{i}_[a-z]+\n" for i in range(999)) + one
    short: Columns = {}
    long: Columns = {}
    thinned: Columns = {}
    for _ in range(RUNS):
        run(bench, program, short, one, "--exact")
        run(bench, program, long, many, "--exact")
        run(bench, program, thinned, one)

    yield ratio("filtered `PERFD_BEGIN`, `PERFD_END`", short["dropped"], HOOKS, short["hooks"], 0.5)
    yield ratio(
        "one increment in memory, which bounds it", short["increment"], HOOKS, short["hooks"], None
    )
    yield ratio("filtered function", short["dropped_function"], HOOKS, short["hooks"], 2)
    yield ratio("hot pair, mostly only counted", thinned["kept"], LIMIT, thinned["limit"], 0.4)
    yield ratio("hot function, the same", thinned["kept_function"], LIMIT, thinned["limit"], None)
    for what, name in ("recorded pair", "kept"), ("filtered function", "dropped_function"):
        yield ratio(
            f"{what}, 1,000 rules", in_limits(long, name), "1 rule", in_limits(short, name), 1.05
        )
