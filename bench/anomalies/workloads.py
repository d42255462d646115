"""The real programs, their inputs, and what each is disturbed by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from inputs import hpcc_input, melt
from workbench import Workbench

from . import disturbances
from .disturbances import Disturbance

HPCC_ORDER = 5000
MELT = melt(16, "thermo_style custom step", "thermo_modify flush yes", "thermo 20", "run 200000")


@dataclass(frozen=True)
class Workload:
    ranks: int
    prepare: Callable[[Workbench, int], Sequence[object]]  # returns a rank's command
    disturbances: Sequence[Disturbance]
    shows_progress: bool = True
    is_traced: bool = True  # for the baselines
    needs_all_ranks: Callable[[Workbench], bool] = lambda _: True  # just now


def lammps(bench: Workbench, _: int) -> Sequence[object]:
    (bench.dir / "melt").write_text(MELT)
    return ["lmp", "-in", "melt", "-log", "none"]


def hpcc(bench: Workbench, ranks: int) -> Sequence[object]:
    (bench.dir / "hpccinf.txt").write_text(hpcc_input(HPCC_ORDER, ranks))
    return ["hpcc"]


def hpcc_needs_all_ranks(bench: Workbench) -> bool:
    """In its Single sections one rank works, and slowing another slows nothing."""
    output = (bench.dir / "hpccoutf.txt").read_text(encoding="utf-8")
    return not output.rpartition("Begin of ")[2].startswith("Single")


def halo(bench: Workbench, ranks: int) -> Sequence[object]:
    (bench.dir / disturbances.ADDED).write_bytes(bytes(8 * len(disturbances.KERNELS) * ranks))
    program = bench.compile("anomalies/halo.c", compiler="mpicc.openmpi", link="perfd")
    return [program, disturbances.ADDED, 6000]


OUTSIDE = [disturbances.cpu_hog, disturbances.memory_hog, disturbances.stop]
INSIDE = [disturbances.slow_rank, disturbances.slow_quarter, disturbances.all_slow]
WORKLOADS = {
    "LAMMPS": Workload(2, lammps, OUTSIDE),
    # It polls millions of times a second, so its trace would take gigabytes.
    "hpcc": Workload(
        2,
        hpcc,
        OUTSIDE,
        shows_progress=False,
        is_traced=False,
        needs_all_ranks=hpcc_needs_all_ranks,
    ),
    "halo": Workload(32, halo, [*INSIDE, disturbances.stop]),
}
