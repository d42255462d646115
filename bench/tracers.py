"""A traced pair beside uftrace, EZTrace and LTTng. Each round runs every tracer once."""

import contextlib
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from workbench import Figure, Workbench, cpu_of_children_s, need, ratio, sized

ROUNDS = sized(5, 1)
PAIRS = sized(2_000_000, 200_000)
OWN_PAIRS = 5 * PAIRS  # long enough for the reporter to reach its steady state
Times = dict[str, float]


def build(bench: Workbench, name: str, *flags: str, compiler: str = "cc", link: str = "") -> Path:
    return bench.compile("tracers.c", *flags, compiler=compiler, link=link).rename(bench.dir / name)


def spent_ns(bench: Workbench) -> float:
    """The CPU time of the daemon, and of all the commands so far with their children."""
    daemon_clock = ~bench.daemon.pid << 3 | 2  # as clock_getcpuclockid makes it
    return cpu_of_children_s() * 1e9 + time.clock_gettime_ns(daemon_clock)


def timed(bench: Workbench, *command: object) -> Times:
    """The program's two figures, and as "all" the CPU time that it took to trace it."""
    before_ns = spent_ns(bench)
    found = re.findall(r"^(limit|pair) ([\d.]+)$", bench.run(*command), re.MULTILINE)
    return {name: float(ns) for name, ns in found} | {"all": spent_ns(bench) - before_ns}


def timed_in_all(bench: Workbench, pairs: int, *command: object) -> Times:
    """Here "all" is for each pair, less the program's other loop and a run of one pair."""
    idle_ns = timed(bench, *command, 1)["all"]
    times = timed(bench, *command, pairs)
    return times | {"all": (times["all"] - idle_ns) / pairs - times["limit"]}


def require_size(folder: Path, tracer: str) -> None:
    """A peer that wrote less than two bytes an event has not traced the loop."""
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    shutil.rmtree(folder)
    if size < 4 * PAIRS:
        raise RuntimeError(f"{tracer} wrote only {size} bytes")


def with_perfd(bench: Workbench, program: Path) -> Times:
    """Without `perfctl run`, which would go on to make an archive of the spool."""
    before = bench.ask("status")["trace_events"]
    times = timed_in_all(bench, OWN_PAIRS, "env", "PERFD_TRACE=on", "PERFD_TRACE_WAIT=1", program)
    events = bench.ask("status")["trace_events"] - before
    if events < 2 * OWN_PAIRS:
        raise RuntimeError(f"only {events} events reached the spool")
    return times


def with_uftrace(bench: Workbench, program: Path) -> Times:
    out = bench.dir / "out"
    times = timed_in_all(bench, PAIRS, "uftrace", "record", "--no-libcall", "-d", out, program)
    require_size(out, "uftrace")
    return times


def with_eztrace(bench: Workbench, program: Path) -> Times:
    out = bench.dir / "out"
    out.mkdir()
    times = timed(bench, "eztrace", "-t", "pthread", "-o", out, program, PAIRS)
    require_size(out, "EZTrace")
    return {"pair": times["pair"] - timed(bench, program, PAIRS)["pair"]}


def with_lttng(bench: Workbench, program: Path) -> Times:
    out, session = bench.dir / "out", f"perfd-bench-{os.getpid()}"
    lttng = ("lttng", "--no-sessiond")
    bench.run(*lttng, "create", session, "--output", out)
    try:
        sizes = ("--subbuf-size", "8M", "--num-subbuf", 8)
        bench.run(*lttng, "enable-channel", "-u", "-s", session, *sizes, "calls")
        bench.run(*lttng, "enable-event", "-u", "-s", session, "-c", "calls", "lttng_ust_cyg*")
        bench.run(*lttng, "start", session)
        preload = "LD_PRELOAD=liblttng-ust-cyg-profile-fast.so.1"
        times = timed(bench, "env", preload, program, PAIRS)
    finally:
        bench.run(*lttng, "destroy", session)
    require_size(out, "LTTng")
    return times


@contextlib.contextmanager
def lttng_daemon(bench: Workbench) -> Iterator[None]:
    """Root has one for the whole machine, so this one ends at once if that is running."""
    bench.env["LTTNG_HOME"] = str(bench.dir)
    command = ["lttng-sessiond", "--no-kernel", "--quiet"]
    with subprocess.Popen(command, env=bench.env) as daemon:
        try:
            for _ in range(100):
                with contextlib.suppress(RuntimeError):
                    bench.run("lttng", "--no-sessiond", "list")
                    break
                time.sleep(0.1)
            yield
        finally:
            daemon.terminate()


def measure(bench: Workbench) -> Iterator[Figure]:
    need("uftrace", "eztrace", "lttng", "lttng-sessiond")
    runs: dict[str, tuple[Callable[[Workbench, Path], Times], Path]] = {
        "regions": (with_perfd, build(bench, "regions", "-DREGIONS", link="perfd")),
        "functions": (with_perfd, build(bench, "functions", compiler="perfd-cc")),
        "uftrace": (with_uftrace, build(bench, "profiled", "-pg")),
        "EZTrace": (with_eztrace, build(bench, "locks", "-DLOCKS")),
        "LTTng": (with_lttng, build(bench, "hooked", "-finstrument-functions")),
    }
    with lttng_daemon(bench):
        rounds = [{k: run(bench, at) for k, (run, at) in runs.items()} for _ in range(ROUNDS)]

    def column(name: str, what: str = "pair") -> list[float]:
        return [times[name][what] for times in rounds]

    own, limit = column("regions"), column("regions", "limit")
    for peer in ("uftrace", "EZTrace", "LTTng"):
        yield ratio("a traced region", own, peer, column(peer), 0.5)
    yield ratio("a traced region, in the rank", own, "two clock reads", limit, 1.5)
    in_all, peer = column("regions", "all"), "uftrace with its recorder"
    yield ratio("a traced region, with the daemon", in_all, peer, column("uftrace", "all"), 0.6)
    yield ratio("a traced function", column("functions"), "uftrace", column("uftrace"), 0.5)
