"""A launch of an empty Kokkos kernel, recorded and filtered out, beside an empty tool."""

from collections.abc import Iterator

from workbench import Figure, Workbench, ratio, sized

ROUNDS = sized(41, 3)
LAUNCHES = 100_000
KOKKOS = ["-isystem", "/usr/include/trilinos", "-ltrilinos_kokkoscore", "-ldl"]
BASE = "with an empty tool"


def measure(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("kokkos/launches.cpp", *KOKKOS, compiler="c++")
    (bench.dir / "rules").write_text("exclude filtered\n")
    ns = bench.rounds(
        "perfctl", "run", "--exact", "--filter", "rules", "--", program, ROUNDS, LAUNCHES
    )

    rows = bench.ask("report")["regions"]
    calls = {row["name"]: row["calls"] for row in rows if row["kind"] == "parallel_for"}
    if calls != dict.fromkeys(["recorded", "Nothing"], ROUNDS * LAUNCHES):
        raise RuntimeError(f"the wrong launches were recorded: {calls}")

    yield ratio("a Kokkos launch, fenced and timed", ns["recorded"], BASE, ns["empty"], None)
    yield ratio("the same, with no label", ns["unlabelled"], BASE, ns["empty"], None)
    yield ratio("a Kokkos launch, filtered out", ns["filtered"], BASE, ns["empty"], None)
