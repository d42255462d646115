"""What the defaults cost real programs. Their wall times vary by more than that, so the parts are
added up, and paired runs only check the sum."""

import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev

from idle import ns_and_wakeups
from inputs import elk_input, hpcc_input, melt
from sampling import query, signal_percents
from workbench import Figure, Workbench, need, sized

PROGRAM_S = sized(72, 0)
EMPTY_ROUNDS = sized(20, 2)
UNIT_ROUNDS = sized(300, 10)
MPIRUN = "mpirun.openmpi -np 2"
PROFILED_ROUNDS = sized(3, 1)
PERIOD_NS = 100_000
PERF = ["perf", "record", "-e", "cpu-clock", "-c", PERIOD_NS, "--no-buildid", "-o", "perf.data"]
OWN_LIBRARY = re.compile(r"/(libperfd[^/]*|mpi-openmpi\.so)\)$")
UNITS = {
    "poll": "a poll",
    "timed poll": "the same, timed",
    "hot": "a call of a message",
    "cold": "the same, after 8 MB of other data",
}


def lammps(bench: Workbench) -> str:
    (bench.dir / "melt").write_text(melt(16, f"run {sized(800, 10)}"))
    return "lmp -in melt -log none -screen none"


def hpcc(bench: Workbench) -> str:
    (bench.dir / "hpccinf.txt").write_text(hpcc_input(sized(2000, 200), 2))
    return "hpcc"


def elk(bench: Workbench) -> str:
    (bench.dir / "elk.in").write_text(elk_input(sized(12, 1)))
    return "elk-lapw"


PROGRAMS: list[tuple[str, Callable[[Workbench], str], float]] = [
    ("LAMMPS", lammps, 1),
    ("hpcc", hpcc, 2),
    ("Elk", elk, 1),
]


def wall_s(bench: Workbench, command: str, *runner: object) -> float:
    """Of mpirun alone."""
    script = f"TIMEFORMAT=%R; {{ time {MPIRUN} {command} >/dev/null 2>&1; }} 2>&1"
    return float(bench.run(*runner, "bash", "-c", script))


@dataclass(frozen=True)
class Run:
    wall_s: float
    around_s: float  # of `perfctl run`, before and after mpirun
    ranks_s: float  # CPU time, as are the next two
    reporters_s: float
    daemon_s: float
    stated_s: float
    calls: int

    @staticmethod
    def measure(bench: Workbench, command: str, *watcher: object) -> "Run":
        daemon_ns, start_s = ns_and_wakeups(bench.daemon.pid)[0], time.monotonic()
        seconds = wall_s(bench, command, *watcher, "perfctl", "run", "--quiet", "--")
        around_s = time.monotonic() - start_s - seconds
        daemon_ns = ns_and_wakeups(bench.daemon.pid)[0] - daemon_ns
        used = query(bench, "SELECT name, sum(value) AS amount FROM counters GROUP BY name")
        report = bench.ask("report")
        calls = sum(row["calls"] for row in report["regions"] if row["kind"] == "mpi")
        if not calls:
            raise RuntimeError(f"the MPI calls of {command} were not recorded")
        cpu_s = used["cpu_s"], used["reporter_cpu_s"], daemon_ns / 1e9
        return Run(seconds, around_s, *cpu_s, report["overhead"]["estimated_s"], calls)


def call_ns(bench: Workbench, command: str) -> float:
    """What a call costs in this program, with its caches: by perf's samples in perfd's code."""
    calls = Run.measure(bench, command, *PERF, "--").calls
    lines = bench.run("perf", "script", "-i", "perf.data", "-F", "comm,ip,dso").splitlines()
    of_ranks = [line for line in lines if line.split()[0] == command.split()[0]]
    if not of_ranks:
        raise RuntimeError(f"perf has no samples of {command}")
    return sum(bool(OWN_LIBRARY.search(line)) for line in of_ranks) * PERIOD_NS / calls


@dataclass(frozen=True)
class Pairs:
    runs: list[Run]
    bare_s: list[float]

    @staticmethod
    def measure(bench: Workbench, command: str, rounds: int, seconds: float = 0) -> "Pairs":
        """At least `rounds`, and more while they fit. The bare runs are side by side in twos."""
        pairs, start_s = Pairs([], []), time.monotonic()
        while (count := len(pairs.runs)) < rounds or (
            (time.monotonic() - start_s) * (count + 2) / count < seconds
        ):
            pairs.runs.append(Run.measure(bench, command))
            pairs.bare_s.extend(wall_s(bench, command) for _ in range(2))
            pairs.runs.append(Run.measure(bench, command))
        return pairs

    def lost_ms(self) -> list[float]:
        return [1e3 * (run.wall_s - s) for run, s in zip(self.runs, self.bare_s, strict=True)]


def awaited_s(bench: Workbench) -> list[float]:
    """The daemon's CPU time from the first rank's return from `main` to the end of mpirun."""
    reading = f"{bench.compile('ending.c', compiler='mpicc.openmpi')} {bench.daemon.pid}"
    job = ["bash", "-c", f"{MPIRUN} {reading} rank && LD_PRELOAD= {reading}"]
    runs = [bench.rounds("perfctl", "run", "--", *job)["cpu_s"] for _ in range(EMPTY_ROUNDS)]
    return [max(cpu_s) - min(cpu_s) for cpu_s in runs]


@dataclass(frozen=True)
class Units:
    loop_ns: dict[str, list[float]]  # by the keys of UNITS
    signal_percent: float
    empty: Pairs  # of a job that only starts and ends
    awaited_s: list[float]  # of the daemon's CPU time; that job's lost time has it already

    @staticmethod
    def measure(bench: Workbench) -> "Units":
        program = bench.compile("unit_costs.c", compiler="mpicc.openmpi")
        job = ["--", "mpirun.openmpi", "-np", 1, program, UNIT_ROUNDS]
        loop_ns = bench.rounds("perfctl", "run", "--no-sample", *job)
        exact_ns = bench.rounds("perfctl", "run", "--no-sample", "--exact", *job)
        return Units(
            loop_ns | {"timed poll": exact_ns["poll"]},
            max(median(signal_percents(bench, "pc")), 0),
            Pairs.measure(bench, str(program), EMPTY_ROUNDS),
            awaited_s(bench),
        )

    def percents(self, run: Run, each_ns: float) -> dict[str, float]:
        return {
            "calls": 100 * run.calls * each_ns / 1e9 / run.ranks_s,
            "samples": self.signal_percent,
            "reporters": 100 * run.reporters_s / run.ranks_s,
            "daemon": 100 * run.daemon_s / run.ranks_s,
        }

    def once_percent(self, run: Run) -> float:
        """The job's start and end, less the daemon's part in them."""
        lost_s = max(median(self.empty.lost_ms()), 0) / 1e3
        return 100 * (lost_s / run.wall_s - median(self.awaited_s) / run.ranks_s)

    def figures(self) -> Iterator[Figure]:
        for kind, what in UNITS.items():
            yield Figure(f"added to {what}", "", "", self.loop_ns[kind], "ns")
        runs, bare = self.empty.runs, f"bare: {1e3 * median(self.empty.bare_s):.0f} ms"
        reporters = f"reporters: {1e3 * median(run.reporters_s for run in runs):.1f} ms"
        daemon_ms = [1e3 * run.daemon_s for run in runs]
        yield Figure(
            "a job that only starts and ends: daemon's CPU", "", reporters, daemon_ms, "ms"
        )
        awaited_ms = [1e3 * seconds for seconds in self.awaited_s]
        yield Figure("the same: what its ranks wait for of that", "", "", awaited_ms, "ms")
        yield Figure("the same: added to `mpirun`'s time", "", bare, self.empty.lost_ms(), "ms")


def interval(seconds: Sequence[float], base_s: Sequence[float]) -> tuple[float, float]:
    """Student's 95 % interval of the mean slowdown, in percent."""
    logs = [math.log(one / other) for one, other in zip(seconds, base_s, strict=True)]
    freedom = len(logs) - 1
    quantile = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3  # Fisher's series
    margin = quantile * stdev(logs) / math.sqrt(len(logs))
    return 100 * math.expm1(fmean(logs) - margin), 100 * math.expm1(fmean(logs) + margin)


def against_sum(pairs: Pairs, percent: float) -> Figure:
    low, high = interval([run.wall_s for run in pairs.runs], pairs.bare_s)
    control = "bare against bare: {:+.1f} to {:+.1f} %".format(
        *interval(pairs.bare_s[1::2], pairs.bare_s[::2])
    )
    what = "paired runs: how far that sum is outside their interval"
    measured = f"{len(pairs.runs)} pairs: {low:+.1f} to {high:+.1f} %"
    return Figure(what, measured, control, [max(low - percent, percent - high, 0)], "points", 0)


def against_report(pairs: Pairs, parts: list[dict[str, float]]) -> Figure:
    stated = [100 * run.stated_s / run.ranks_s for run in pairs.runs]
    ours = [one["calls"] + one["samples"] + one["reporters"] for one in parts]
    return Figure(
        "the cost that its report states",
        f"{median(stated):.2f} %",
        f"calls, samples and reporters: {median(ours):.2f} %",
        [max(one / other, other / one) for one, other in zip(stated, ours, strict=True)],
        "x off",
        1.5,
    )


def figures(
    name: str, pairs: Pairs, each_ns: list[float], units: Units, at_most: float
) -> Iterator[Figure]:
    parts = [units.percents(run, median(each_ns)) for run in pairs.runs]
    sums = [sum(percents.values()) for percents in parts]
    listed = ", ".join(f"{key} {median(one[key] for one in parts):.2f}" for key in parts[0])
    bare = f"bare: {median(pairs.bare_s):.2f} s"
    yield Figure(f"{name} on 2 ranks, added up", f"{listed} %", bare, sums, "%", at_most)
    calls = f"{median(run.calls for run in pairs.runs):,.0f} calls"
    yield Figure("one of its calls", calls, "", each_ns, "ns")
    totals = [one + units.once_percent(run) for one, run in zip(sums, pairs.runs, strict=True)]
    yield Figure("the sum with the job's start and end", "", "", totals, "%")
    yield against_sum(pairs, median(totals))
    yield against_report(pairs, parts)
    around_ms = [1e3 * run.around_s for run in pairs.runs]
    yield Figure("`perfctl run` before and after it", "", "", around_ms, "ms")


def measure(bench: Workbench) -> Iterator[Figure]:
    need("mpirun.openmpi", "lmp", "hpcc", "elk-lapw", "perf")
    units = Units.measure(bench)
    yield from units.figures()
    for name, prepare, at_most in PROGRAMS:
        command = prepare(bench)
        each_ns = [call_ns(bench, command) for _ in range(PROFILED_ROUNDS)]
        yield from figures(
            name, Pairs.measure(bench, command, 4, PROGRAM_S), each_ns, units, at_most
        )
