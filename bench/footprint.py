"""The resident memory that `perfctl run` adds to an MPI rank, shared library pages included."""

from collections.abc import Iterator
from statistics import median

from workbench import Figure, Workbench, sized

ROUNDS = sized(5, 1)


def resident_mb(output: str) -> float:
    return int(output.split()[1]) * 1024 / 1e6


def measure(bench: Workbench) -> Iterator[Figure]:
    job = ["mpirun.openmpi", "-np", "2", bench.compile("footprint.c", compiler="mpicc.openmpi")]
    bare, measured = [], []
    for _ in range(ROUNDS):
        bare.append(resident_mb(bench.run(*job)))
        measured.append(resident_mb(bench.run("perfctl", "run", "--", *job)))
    if not any(row["name"] == "MPI_Waitall" for row in bench.ask("report")["regions"]):
        raise RuntimeError("the job's MPI calls were not recorded")

    yield Figure(
        "memory added to a rank",
        f"{median(measured):.1f} MB",
        f"bare: {median(bare):.1f} MB",
        [one - other for one, other in zip(measured, bare, strict=True)],
        "MB",
        6,
    )
