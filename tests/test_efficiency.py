"""The POP efficiencies of perfctl ranks."""

import pytest

from harness import mpirun, wait_for
from harness.scenarios import figures

KEYS = ("parallel", "load_balance", "communication")


def run(box, *arguments, options=()):
    program = box.compile("uneven.c", mpi="openmpi")
    return box.perfctl("run", "-o", "out", *options, "--", *mpirun(3), program, *arguments).stdout


@pytest.mark.parametrize("extra", ["alone", "workers"])
@pytest.mark.sanitize_with(extra="workers")
def test_efficiencies_agree_with_the_programs_own_clock(box, extra):
    own = figures(run(box, extra))
    useful = [own[f"useful{rank}"] for rank in range(3)]
    runtime, mean = max(own[f"all{rank}"] for rank in range(3)), sum(useful) / 3
    truth = [mean / runtime, mean / max(useful), max(useful) / runtime]
    found = box.json("ranks", "out")["efficiency"]
    assert [found[key] for key in KEYS] == pytest.approx(truth, rel=0.05)
    assert (found["useful_max_rank"], found["unknown_because"]) == (2, None)
    assert f"load balance {100 * found['load_balance']:.1f} %" in box.perfctl("ranks", "out").stdout
    assert box.json("ranks", "out", "--rank", 1)["efficiency"]["load_balance"] == 1


def assert_unknown(box, source, words):
    found = box.json("ranks", source)["efficiency"]
    assert [found[key] for key in KEYS] == [None] * 3
    assert words in found["unknown_because"]


def test_a_job_without_mpi_has_none(box):
    experiment = box.record("true")
    assert_unknown(box, experiment, "no rank has called MPI")
    assert "efficiency" not in box.perfctl("ranks", experiment).stdout


def test_several_threads_in_mpi_leave_them_unknown(box):
    run(box, "thread")
    assert_unknown(box, "out", "several threads")
    assert "efficiency is unknown: several threads" in box.perfctl("ranks", "out").stdout


def test_filtered_mpi_calls_leave_them_unknown(box):
    (box.work / "filter").write_text("exclude MPI_Barrier\n")
    run(box, options=["--filter", "filter"])
    assert_unknown(box, "out", "a filter")


def test_the_last_second_of_a_running_job(box):
    job = box.spawn("perfctl", "run", "--", *mpirun(2), box.compile("stepper.c", mpi="openmpi"))
    job.expect("pid1")

    def has_settled():
        """Rank 0 waits for input, which is not MPI, and rank 1 is in MPI_Bcast."""
        found = box.json("ranks", "--last", "1s")["efficiency"]
        return [found[key] for key in KEYS] == pytest.approx([0.5, 0.5, 1], abs=1e-3)

    wait_for(has_settled, "a window with one rank at work")


def test_steps_add_up(box):
    program = box.compile("uneven.c", mpi="openmpi")
    launches = (" ".join(map(str, [*mpirun(size), program])) for size in (1, 2))
    box.perfctl("run", "--trace", "-o", "out", "--", "sh", "-c", " && ".join(launches))
    selections = ([], ["--step", 0], ["--step", 1])
    both, first, second = (box.json("ranks", "out", *some)["efficiency"] for some in selections)
    assert first["load_balance"] == 1 > second["load_balance"]
    for key in ("runtime_s", "useful_mean_s", "useful_max_s"):
        assert both[key] == pytest.approx(first[key] + second[key])
    both, first, second = (box.json("waits", "out", *some) for some in selections)
    assert (first["waited_s"], second["waited_s"]) == (0, both["waited_s"])
    lengths = [result["critical_path"]["seconds"] for result in (first, second)]
    assert both["critical_path"]["seconds"] == pytest.approx(sum(lengths))
