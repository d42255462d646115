"""What a call of each kind costs, beside what `perfctl filter suggest` says that it costs."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from launches import KOKKOS
from workbench import Figure, Workbench, sized

ROUNDS = sized(21, 3)
CALLS = 100_000
PYTHON_LOOP = """
import sys, time

def hot():
    pass

rounds, calls = map(int, sys.argv[1:])
for _ in range(rounds):
    start_ns = time.thread_time_ns()
    for _ in range(calls):
        hot()
    print("call", (time.thread_time_ns() - start_ns) / calls)
"""


@dataclass(frozen=True)
class Workload:
    what: str
    region: str
    bare: Sequence[object]
    measured: Sequence[object]
    options: Sequence[str] = ()


def build(bench: Workbench, kind: str, *flags: str, compiler: str = "cc", link: str = "") -> str:
    program = bench.compile("costs.c", f"-DKIND_{kind}", *flags, compiler=compiler, link=link)
    return str(program.rename(program.with_name(f"{kind}-{compiler}")))


def workloads(bench: Workbench) -> Iterator[Workload]:
    region = build(bench, "REGION", link="perfd")
    yield Workload("a region", "hot", [build(bench, "NONE")], [region])
    function = build(bench, "FUNCTION", compiler="perfd-cc")
    yield Workload("a function", "hot", [build(bench, "FUNCTION")], [function])
    mpi = ["mpirun.openmpi", "-np", "1", build(bench, "MPI", compiler="mpicc.openmpi")]
    yield Workload("an MPI call", "MPI_Test", mpi, mpi)
    blas = [build(bench, "LIBRARY", "-lblas")]
    yield Workload("a library call", "cblas_ddot", blas, blas, ["--wrap", "blas"])
    openmp = [build(bench, "OPENMP", "-fopenmp", compiler="clang")]
    yield Workload("an OpenMP construct", "omp single", openmp, openmp)
    kokkos = [build(bench, "KOKKOS", *KOKKOS, compiler="c++")]
    yield Workload("a Kokkos kernel", "hot", kokkos, kokkos)
    (bench.dir / "loop.py").write_text(PYTHON_LOOP)
    measured = ["python3", "-m", "perfd", "loop.py"]
    yield Workload("a Python function", "__main__:hot", ["python3", "loop.py"], measured)


def added_ns(bench: Workbench, work: Workload, bare_ns: float, *options: str) -> list[float]:
    command = ["perfctl", "run", "--no-sample", *options, *work.options, "--", *work.measured]
    return [ns - bare_ns for ns in bench.rounds(*command, ROUNDS, CALLS)["call"]]


def estimate_ns(bench: Workbench, work: Workload, key: str) -> float:
    row = next(r for r in bench.ask("filter", "suggest")["regions"] if r["name"] == work.region)
    if row["visits"] != ROUNDS * CALLS:
        raise RuntimeError(f"not every call of {work.region} was counted")
    return float(row[key]) / (ROUNDS * CALLS) * 1e9


def compare(what: str, ns: list[float], estimate: float) -> Figure:
    errors = [max(one, estimate) / max(min(one, estimate), 0.1) for one in ns]
    measured = f"{statistics.median(ns):.1f} ns added"
    return Figure(what, measured, f"estimate: {estimate:.1f} ns", errors, "x off")


def measure(bench: Workbench) -> Iterator[Figure]:
    for work in workloads(bench):
        bare_ns = statistics.median(bench.rounds(*work.bare, ROUNDS, CALLS)["call"])
        timed = added_ns(bench, work, bare_ns, "--exact")
        timed_ns = estimate_ns(bench, work, "estimated_overhead_s")
        dropped_ns = timed_ns - estimate_ns(bench, work, "estimated_saving_s")
        yield compare(f"{work.what}, timed", timed, timed_ns)
        thinned = added_ns(bench, work, bare_ns)
        yield compare(
            "the same, by default", thinned, estimate_ns(bench, work, "estimated_overhead_s")
        )
        (bench.dir / "hot.filter").write_text(f'exclude "{work.region}"\n')
        yield compare(
            "the same, dropped", added_ns(bench, work, bare_ns, "--filter=hot.filter"), dropped_ns
        )
