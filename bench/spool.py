"""What an event takes of the disk and of the daemon, and how many the daemon takes in a second."""

import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workbench import HERE, Figure, Workbench, sized

ROUNDS = sized(5, 1)
PAIRS = sized(20_000_000, 1_000_000)
TARGET_NS = 33.3  # 30 million events a second
STEADY_RATE = 32e6
STEADY_PAIRS = sized(50_000_000, 1_000_000)  # twelve times what a process can hold back
TEXT = HERE.parent / "docs" / "architecture.md"
TEXT_PASSES = sized(10, 1)


@dataclass(frozen=True)
class Run:
    output: str
    events: int
    spool_bytes: int
    daemon_ns: int


def tracing_ns(bench: Workbench) -> int:
    """The CPU time of the daemon's threads that receive and write; the rest keep the profile."""
    return sum(
        int((thread / "schedstat").read_text().split()[0])
        for thread in Path(f"/proc/{bench.daemon.pid}/task").iterdir()
        if (thread / "comm").read_text().startswith(("spooler", "ZMQ"))
    )


def trace(bench: Workbench, *command: object) -> Run:
    """Without `perfctl run`, which would go on to make an archive."""
    before, before_ns = bench.ask("status"), tracing_ns(bench)
    output = bench.run("env", "PERFD_TRACE=on", *command)
    ns, after = tracing_ns(bench), bench.ask("status")
    for folder in list(bench.dir.rglob("spool")):
        shutil.rmtree(folder, ignore_errors=True)
    events, size = (after[key] - before[key] for key in ("trace_events", "trace_bytes"))
    return Run(output, events, size, ns - before_ns)


def daemon_cost(what: str, runs: list[Run]) -> Figure:
    return Figure(what, "", "", [run.daemon_ns / run.events for run in runs], "ns")


def measure_size(bench: Workbench) -> Iterator[Figure]:
    bench.env["PERFD_SYSTEM_HEADERS"] = "1"
    program = bench.compile("spool_text.cpp", "-O1", "-std=c++17", compiler="perfd-c++")
    runs = [trace(bench, "PERFD_TRACE_WAIT=1", program, TEXT, TEXT_PASSES) for _ in range(ROUNDS)]
    sizes = [run.spool_bytes / run.events for run in runs]
    events = f"{runs[0].events / 1e6:.0f} million events"
    yield Figure("an event of a C++ program in the spool", events, "", sizes, "bytes", 3)
    yield daemon_cost("the daemon's CPU time for it", runs)


def flood(bench: Workbench, program: Path, pairs: int, rate: float) -> tuple[Run, int]:
    """Also returns how many events were dropped."""
    run = trace(bench, program, pairs, rate)
    dropped = bench.ask("jobs")["jobs"][0]["dropped_events"]
    if run.events + dropped < 2 * pairs:
        raise RuntimeError("events are neither in the spool nor counted as dropped")
    return run, dropped


def rate_figures(
    what: str, floods: list[tuple[Run, int]], at_most_ns: float | None
) -> Iterator[Figure]:
    ns = [float(run.output) for run, _ in floods]
    rate = f"{1e3 / statistics.median(ns):.0f} million a second"
    yield Figure(what, rate, "", ns, "ns", at_most_ns)
    dropped = sum(dropped for _, dropped in floods)
    allowed = None if at_most_ns is None else 0
    yield Figure("those dropped, in all runs", "", "", [dropped], "events", allowed)


def measure_rate(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("spool_flood.c", link="perfd")
    steady = [flood(bench, program, STEADY_PAIRS, STEADY_RATE) for _ in range(ROUNDS)]
    yield from rate_figures("time between events into one daemon", steady, TARGET_NS)
    yield daemon_cost("the daemon's CPU time for each", [run for run, _ in steady])
    fastest = [flood(bench, program, PAIRS, 0) for _ in range(ROUNDS)]
    yield from rate_figures("the same, as fast as a thread makes them", fastest, None)


def measure(bench: Workbench) -> Iterator[Figure]:
    yield from measure_size(bench)
    yield from measure_rate(bench)
