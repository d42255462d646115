"""An enter and exit pair, every call timed, beside the two clock reads that it needs."""

from collections.abc import Iterator

from workbench import Figure, Workbench, ratio, sized

ROUNDS = sized(41, 3)
PAIRS = 400_000
LIMIT = "two clock reads"


def measure(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("regions.c", link="perfd")
    ns = bench.rounds("perfctl", "run", "--exact", "--", program, ROUNDS, PAIRS)

    rows = [row for row in bench.ask("report")["regions"] if row["kind"] == "region"]
    if sum(row["calls"] for row in rows) != 4 * ROUNDS * PAIRS or any(r["estimated"] for r in rows):
        raise RuntimeError("not every call was counted and timed")

    nested = [time / 4 for time in ns["nested"]]
    yield ratio("`PERFD_BEGIN`, `PERFD_END`", ns["literal"], LIMIT, ns["limit"], 1.25)
    yield ratio("the same, in a tree of four", nested, LIMIT, ns["limit"], 1.25)
    yield ratio("`perfd_begin`, `perfd_end`", ns["string"], LIMIT, ns["limit"], 1.5)
    yield ratio("the same, over 1,024 names", ns["siblings"], LIMIT, ns["limit"], None)
