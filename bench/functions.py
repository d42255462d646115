"""A call of an instrumented function, every call timed, beside two clock reads."""

from collections.abc import Iterator

from workbench import Figure, Workbench, ratio, sized

ROUNDS = sized(41, 3)
CALLS = 400_000
LIMIT = "two clock reads"


def measure(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("functions.c", compiler="perfd-cc")
    ns = bench.rounds("perfctl", "run", "--exact", "--", program, ROUNDS, CALLS)

    rows = [row for row in bench.ask("report")["regions"] if row["kind"] == "function"]
    calls = sum(row["calls"] for row in rows if row["name"] != "main")
    if calls != 3 * ROUNDS * CALLS or any(row["estimated"] for row in rows):
        raise RuntimeError("not every call was counted and timed")

    nested = [time / 4 for time in ns["nested"]]
    yield ratio("an instrumented function", ns["leaf"], LIMIT, ns["limit"], 1.5)
    yield ratio("the same, in a tree of four", nested, LIMIT, ns["limit"], 1.5)
    yield ratio("the same, inlined", ns["inlined"], LIMIT, ns["limit"], 1.5)
