"""How old a live answer is, and how long a new filter takes to reach all processes."""

import subprocess
import time
from collections.abc import Iterator

from cluster.daemons import wait_until
from startup import wall_ms
from workbench import Figure, Workbench, sized

RANKS = sized(128, 4)
ROUNDS = sized(21, 2)
APART_S = 0.137  # no multiple of a slice


def ticks(bench: Workbench) -> list[int]:
    rows = bench.ask("report", "--by-rank")["regions"]
    parts = (row["by_rank"].values() for row in rows if row["name"] == "tick")
    return [rank["calls"] for ranks in parts for rank in ranks]


def age_ms(bench: Workbench, start_ns: int) -> float:
    """Of the rank that lags most, when the answer has arrived."""
    time.sleep(APART_S)
    oldest_ms = min(ticks(bench))
    return (time.monotonic_ns() - start_ns) / 1e6 - oldest_ms


def filter_ms(bench: Workbench, turn: int) -> float:
    """It fails unless every rank has applied the filter."""
    time.sleep(APART_S)
    (bench.dir / "rules").write_text(f"exclude other_{turn}\n")
    return wall_ms(bench, "perfctl", "filter", "set", "rules")


def measure(bench: Workbench) -> Iterator[Figure]:
    program, start_ns = bench.compile("live.c", link="perfd"), time.monotonic_ns()
    words = ["perfctl", "run", "--quiet", "--", "mpirun.openmpi", "-np", RANKS, program, start_ns]
    command = [str(word) for word in words]
    with subprocess.Popen(command, cwd=bench.dir, env=bench.env, stdin=subprocess.DEVNULL):
        try:
            wait_until(lambda: bool(bench.ask("jobs")["jobs"]))
            if not wait_until(lambda: len(ticks(bench)) == RANKS):
                raise RuntimeError("not all ranks have reported")
            ages = [age_ms(bench, start_ns) for _ in range(ROUNDS)]
            waits = [filter_ms(bench, turn) for turn in range(ROUNDS)]
        finally:
            (bench.dir / "stop").touch()
    for what, ms in ("the age of a live `report`", ages), ("`perfctl filter set`", waits):
        yield Figure(f"{what}, {RANKS} ranks", f"at worst {max(ms):,.0f} ms", "", ms, "ms", 500)
