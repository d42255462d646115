"""What perfd adds to an MPI poll and to a short message, beside what EZTrace adds."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from workbench import Figure, Workbench, need, ratio, sized

RUNS = sized(5, 1)
ROUNDS = 25
CALLS = sized(50_000, 10)
PEER_ROUNDS = 5  # it writes every call to disk
WARMING_ROUNDS = 12  # perfd times every call of a loop's first 100 ms
POLLS = ("MPI_Test", "MPI_Testany", "MPI_Iprobe")

Columns = dict[str, list[float]]


def job(ranks: int, *command: object) -> list[object]:
    spinning = ("--bind-to", "core", "--mca", "mpi_yield_when_idle", "0")
    return ["mpirun.openmpi", "-np", ranks, *spinning, *command]


def with_perfd(bench: Workbench, program: Path, ranks: int, *options: str) -> Columns:
    rounds = WARMING_ROUNDS + ROUNDS
    ns = bench.rounds("perfctl", "run", *options, "--", *job(ranks, program, rounds, CALLS))
    calls = {row["name"]: row["calls"] for row in bench.ask("report")["regions"]}
    if any(calls[name] != rounds * CALLS for name in ns if name.startswith("MPI_")):
        raise RuntimeError(f"not every call was counted once: {calls}")
    return {name: times[WARMING_ROUNDS:] for name, times in ns.items()}


def with_eztrace(bench: Workbench, program: Path, ranks: int) -> Columns:
    out = bench.dir / "out"
    out.mkdir()
    eztrace = ("eztrace", "-t", "openmpi", "-o", out)
    ns = bench.rounds(*job(ranks, *eztrace, program, PEER_ROUNDS, CALLS))
    size = sum(path.stat().st_size for path in out.rglob("*"))
    shutil.rmtree(out)
    if size < 4 * PEER_ROUNDS * CALLS:
        raise RuntimeError(f"EZTrace wrote only {size} bytes")
    return ns


def medians(runs: list[Columns], name: str) -> list[float]:
    return [median(ns[name]) for ns in runs]


def added(runs: list[Columns], name: str) -> list[float]:
    """For each run, the median of what its rounds took more than by the PMPI_ name."""
    return [
        median(seen - bare for seen, bare in zip(ns[name], ns[f"P{name}"], strict=True))
        for ns in runs
    ]


def bare(runs: list[Columns], name: str) -> str:
    return f"(bare: {median(medians(runs, f'P{name}')):.0f} ns)"


def measure_polls(bench: Workbench) -> Iterator[Figure]:
    need("eztrace")
    program = bench.compile("mpi_calls.c", compiler="mpicc.openmpi")
    ours, exact, theirs = [], [], []
    for _ in range(RUNS):
        ours.append(with_perfd(bench, program, 1))
        exact.append(with_perfd(bench, program, 1, "--exact"))
        theirs.append(with_eztrace(bench, program, 1))
    for name in POLLS:
        what, target = f"added to `{name}` {bare(ours, name)}", None if "any" in name else 0.5
        yield ratio(what, added(ours, name), "two clock reads", medians(ours, "limit"), target)
    own, peer = added(ours, "MPI_Test"), added(theirs, "MPI_Test")
    yield ratio("added to `MPI_Test`", own, "EZTrace", peer, None)
    yield ratio("the same, every call timed", added(exact, "MPI_Test"), "EZTrace", peer, None)


def measure_ping_pong(bench: Workbench) -> Iterator[Figure]:
    need("eztrace")
    program = bench.compile("mpi_calls.c", compiler="mpicc.openmpi")
    ours, theirs = [], []
    for _ in range(RUNS):
        ours.append(with_perfd(bench, program, 2))
        theirs.append(with_eztrace(bench, program, 2))
    what = f"added to a message of 8 bytes {bare(ours, 'MPI_Send')}"
    yield ratio(what, added(ours, "MPI_Send"), "EZTrace", added(theirs, "MPI_Send"), 0.2)
