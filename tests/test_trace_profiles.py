"""The profile rebuilt from a trace, as spool and as archive, equals the live one of the run."""

import sys

import pytest

from harness import PROGRAMS, calls, mpirun, need, paths, shared_path
from kits import kokkos_kit

COLUMNS = ("bytes_received", "collective_bytes", "one_sided_bytes")
HOOKED = ("-O2", "-finstrument-functions", "-pthread", "-w")
ROUNDING_S = 2e-9  # of each call, as a trace has whole nanoseconds


def figures(box, source):
    """Counts, and seconds, by path and rank."""
    report = box.json("report", source, "--tree", "--by-rank")
    assert report["job"]["dropped_events"] == 0
    counts, seconds = {}, {}
    for path, row in paths(report).items():
        for rank, own in row["by_rank"].items():
            amounts = [own["counters"].get(name, {}).get("exclusive", 0) for name in COLUMNS]
            counts[path, rank] = (own["calls"], row["kind"], own["bytes_sent"], *amounts)
            seconds[path, rank] = own["inclusive_s"]
    pairs = box.json("comm", source)["pairs"]
    samples = [(row["name"], row["samples"], row["sum"]) for row in report["counters"]]
    return (
        counts,
        seconds,
        pairs,
        [sample for sample in samples if "kokkos" not in sample[0].lower()],
    )


def check(box, *command, options=(), **more):
    box.perfctl("run", "-o", "out", "--trace", "--exact", *options, "--", *command, **more)
    counts, seconds, *rest = figures(box, "out")
    assert len(counts) > 1
    for source in ("out/spool", "out/traces.otf2"):
        rebuilt_counts, rebuilt_seconds, *rebuilt_rest = figures(box, source)
        assert rebuilt_counts == counts, source
        assert rebuilt_rest == rest, source
        for key, live_s in seconds.items():
            slack_s = ROUNDING_S * max(counts[key][0], 10)
            assert rebuilt_seconds[key] == pytest.approx(live_s, rel=1e-3, abs=slack_s), (
                source,
                key,
            )


@pytest.mark.slow
@pytest.mark.plain_only
def test_lammps(box):
    script = shared_path("workloads/in.lj")
    command = [need("lmp"), "-in", script, "-log", "none", "-var", "steps", 200]
    check(box, *mpirun(2), *command, timeout=600)


@pytest.mark.parametrize(
    "scenario", ["jumps", "raw_jumps", "threads", "forks", "exits", "switches"]
)
@pytest.mark.sanitize_with(scenario=["jumps", "forks", "switches"])
def test_compiler_hooks(box, scenario):
    check(box, box.compile("functions/calls.c", link=None, flags=HOOKED), scenario)


@pytest.mark.parametrize("scenario", ["throws", "recursion", "helpers"])
def test_exceptions(box, scenario):
    check(
        box, box.compile("functions/exceptions.cpp", link="perfd-compiler", flags=HOOKED), scenario
    )


@pytest.mark.parametrize("scenario", ["constructs", "untied", "nested", "forking"])
def test_openmp(box, scenario):
    program = box.compile("openmp_shapes.c", compiler="clang", flags=["-fopenmp"])
    check(box, program, scenario, env={"OMP_NUM_THREADS": 3})


def test_forks(box):
    check(box, box.compile("lifecycle.c", flags=["-pthread"]), "forks")


def test_python_generators(box):
    check(box, sys.executable, "-m", "perfd", PROGRAMS / "python_walk.py", 1)


@pytest.mark.plain_only
def test_kokkos(box):
    check(box, kokkos_kit.real_program(box))


def test_parameters_and_counters(box):
    script = (
        "begin solve,int n 1,string by cg,begin dot,end dot,int n 2,counter residual 0.5,sleep 5,"
        "end solve,begin solve,int n 2,recording 0,begin dot,end dot,recording 1,"
        "counter residual 2,"
    )
    check(box, box.compile("driver.c"), input=script.replace(",", "\n"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario", ["send_modes", "nobody", "completions", "persistent", "probes"]
)
def test_messages(box, scenario):
    check(box, *mpirun(4), box.compile("mpi_messages.c", link="perfd-mpi", mpi="openmpi"), scenario)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["rooted", "topologies", "intercommunicators", "one_sided"])
def test_collectives(box, scenario):
    check(box, *mpirun(4), box.compile("mpi_collectives.c", link=None, mpi="openmpi"), scenario)


def test_steps_have_the_numbers_of_the_live_job(box):
    launch = " ".join(map(str, [*mpirun(2), box.compile("stepper.c", mpi="openmpi")]))
    command = f"for steps in 1 2 3 4; do echo $steps | {launch}; done"
    box.perfctl("run", "-o", "out", "--trace", "--", "sh", "-c", command)
    for source in ("out", "out/spool", "out/traces.otf2"):
        reports = [box.json("report", source, "--step", step) for step in range(4)]
        assert [calls(report)["step"] for report in reports] == [2, 4, 6, 8], source
