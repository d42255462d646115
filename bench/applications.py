"""What the defaults cost real programs. Their wall times vary by more than that, so the parts are
added up, and paired runs only check the sum."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median, quantiles

from idle import ns_and_wakeups
from inputs import elk_input, hpcc_input, melt
from sampling import query, signal_percents
from workbench import Figure, Workbench

ROUNDS = 12
UNIT_ROUNDS = 3
MPIRUN = "mpirun.openmpi -np 2"
POLLS = ("MPI_Test", "MPI_Iprobe", "MPI_Improbe")
COLD_BELOW = 10_000  # calls of one name in a second


def lammps(bench: Workbench) -> str:
    (bench.dir / "melt").write_text(melt(20, "run 200"))
    return "lmp -in melt -log none -screen none"


def hpcc(bench: Workbench) -> str:
    (bench.dir / "hpccinf.txt").write_text(hpcc_input(1000, 2))
    return "hpcc"


def elk(bench: Workbench) -> str:
    (bench.dir / "elk.in").write_text(elk_input())
    return "elk-lapw"


PROGRAMS: list[tuple[str, Callable[[Workbench], str], float]] = [
    ("LAMMPS", lammps, 1),
    ("hpcc", hpcc, 2),
    ("Elk", elk, 1),
]


@dataclass(frozen=True)
class Units:
    call_ns: dict[str, float]  # by the names that unit_costs.c prints
    signal_percent: float

    @staticmethod
    def measure(bench: Workbench) -> "Units":
        job = ["mpirun.openmpi", "-np", 1, bench.compile("unit_costs.c", compiler="mpicc.openmpi")]
        added: dict[str, list[float]] = {}
        for _ in range(UNIT_ROUNDS):
            bare = bench.rounds(*job)
            for kind, ns in bench.rounds("perfctl", "run", "--no-sample", "--", *job).items():
                added.setdefault(kind, []).append(median(ns) - median(bare[kind]))
        call_ns = {kind: max(median(ns), 0) for kind, ns in added.items()}
        return Units(call_ns, max(median(signal_percents(bench, "pc")), 0))

    def calls_s(self, name: str, calls: int, cpu_s: float) -> float:
        pace = "cold" if calls / cpu_s < COLD_BELOW else "hot"
        return calls * self.call_ns["poll" if name.startswith(POLLS) else pace] / 1e9


def wall_s(bench: Workbench, command: str, *runner: str) -> float:
    """Of mpirun. What `perfctl run` does before and after it has a row of its own."""
    script = f"TIMEFORMAT=%R; {{ time {MPIRUN} {command} >/dev/null 2>&1; }} 2>&1"
    return float(bench.run(*runner, "bash", "-c", script))


def measured_run(bench: Workbench, command: str, units: Units) -> tuple[float, dict[str, float]]:
    """Its wall time, and each part of its cost in percent of the ranks' CPU time."""
    daemon_ns = ns_and_wakeups(bench.daemon.pid)[0]
    seconds = wall_s(bench, command, "perfctl", "run", "--quiet", "--")
    daemon_ns = ns_and_wakeups(bench.daemon.pid)[0] - daemon_ns
    used = query(bench, "SELECT name, sum(value) AS amount FROM counters GROUP BY name")
    report, cpu_s = bench.ask("report"), used["cpu_s"]
    rows = [row for row in report["regions"] if row["kind"] == "mpi"]
    if not rows:
        raise RuntimeError(f"the MPI calls of {command} were not recorded")
    calls_s = sum(units.calls_s(row["name"], row["calls"], cpu_s) for row in rows)
    return seconds, {
        "calls": 100 * calls_s / cpu_s,
        "samples": units.signal_percent,
        "reporters": 100 * used["reporter_cpu_s"] / cpu_s,
        "daemon": 100 * daemon_ns / 1e9 / cpu_s,
    }


def interval(seconds: Sequence[float], base_s: Sequence[float]) -> tuple[float, float]:
    """The 95 % interval of the mean slowdown in percent, by resampling the pairs."""
    logs = [math.log(one / other) for one, other in zip(seconds, base_s, strict=True)]
    draw = random.Random(0)
    cuts = quantiles([fmean(draw.choices(logs, k=len(logs))) for _ in range(4000)], n=40)
    return 100 * math.expm1(cuts[0]), 100 * math.expm1(cuts[-1])


def figures(
    bench: Workbench, name: str, command: str, units: Units, at_most: float
) -> Iterator[Figure]:
    times_s: dict[str, list[float]] = {"bare": [], "perfd": [], "control": []}
    parts = []
    for turn in range(ROUNDS):
        for kind in (list(times_s) * 2)[turn % 3 :][:3]:
            if kind == "perfd":
                seconds, percents = measured_run(bench, command, units)
                parts.append(percents)
            else:
                seconds = wall_s(bench, command)
            times_s[kind].append(seconds)
    sums = [sum(percents.values()) for percents in parts]
    listed = ", ".join(f"{key} {median(one[key] for one in parts):.2f}" for key in parts[0])
    bare = f"bare: {median(times_s['bare']):.2f} s"
    yield Figure(f"{name} on 2 ranks, added up", f"{listed} %", bare, sums, "%", at_most)
    low, high = interval(times_s["perfd"], times_s["bare"])
    control = "bare against bare: {:+.1f} to {:+.1f} %".format(
        *interval(times_s["control"], times_s["bare"])
    )
    what = "paired runs: the interval's lower end less that sum"
    yield Figure(what, f"{low:+.1f} to {high:+.1f} %", control, [low - median(sums)], "points", 0)


def measure(bench: Workbench) -> Iterator[Figure]:
    units = Units.measure(bench)
    for kind, what in (
        ("poll", "a poll"),
        ("hot", "a call of a message"),
        ("cold", "the same, cold"),
    ):
        yield Figure(f"added to {what}", "", "", [units.call_ns[kind]], "ns")
    for name, prepare, at_most in PROGRAMS:
        yield from figures(bench, name, prepare(bench), units, at_most)
