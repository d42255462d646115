"""perfctl waits on real programs. tests/unit/test_waits*.c have the exact cases."""

import csv
import io
import re

import pytest

from harness import calls, mpirun, need, paths, shared_path, wait_for

pytestmark = pytest.mark.sanitize_with(delayed="openmpi")

RANKS = range(4)

# For each phase of programs/delays.c: the pattern, the call, and whom each rank there needs.
PHASES = {
    "receive": ("late_sender", "MPI_Recv", {0: [1]}),
    "large_send": ("late_receiver", "MPI_Send", {2: [3]}),
    "eager_send": (None, None, {}),
    "posted_in_time": ("absent_receiver", "MPI_Send", {2: [3]}),
    "wait_for_send": ("late_receiver", "MPI_Wait", {1: [0]}),
    "wait_for_all": ("late_sender", "MPI_Waitall", {0: [1, 2, 3]}),
    "exchange": ("late_sender", "MPI_Sendrecv", {2: [3]}),
    "probe": ("late_sender", "MPI_Probe", {3: [0]}),
    "matching_probe": ("late_sender", "MPI_Mprobe", {1: [2]}),
    "barrier": ("barrier", "MPI_Barrier", dict.fromkeys(RANKS, RANKS)),
    "allreduce": ("all_to_all", "MPI_Allreduce", dict.fromkeys(RANKS, RANKS)),
    "broadcast": ("late_broadcast", "MPI_Bcast", {rank: [3] for rank in RANKS}),
    "reduce": ("early_reduce", "MPI_Reduce", {2: RANKS}),
    "scan": ("early_scan", "MPI_Scan", {rank: range(rank + 1) for rank in RANKS}),
    "nonblocking": ("all_to_all", "MPI_Wait", {rank: [0] for rank in RANKS}),
    "fence": ("fence", "MPI_Win_fence", dict.fromkeys(RANKS, RANKS)),
    "across": ("all_to_all", "MPI_Allreduce", {0: [1, 3], 1: [0, 2], 2: [1, 3], 3: [0, 2]}),
}
DELAY_S = 0.15
NOISE_S = DELAY_S / 5


def trace(box, name, *command, **options):
    return box.perfctl("run", "--trace", "-o", name, "--", *command, **options)


@pytest.fixture(scope="module", params=["openmpi", "mpich"])
def delayed(request, module_box):
    """The experiment, and when each rank came to each phase by the program's own clock."""
    mpi = request.param
    output = trace(module_box, mpi, *mpirun(4, mpi), module_box.compile("delays.c", mpi=mpi)).stdout
    lines = (line.split() for line in output.splitlines())
    return mpi, {(phase, int(rank)): int(ns) / 1e9 for phase, rank, ns in lines}


@pytest.mark.parametrize("phase", PHASES)
def test_a_delay_comes_back_on_the_right_rank(module_box, delayed, phase):
    experiment, arrived = delayed
    pattern, call, needs = PHASES[phase]
    truth = {}
    for rank, others in needs.items():
        last = max(others, key=lambda other: arrived[phase, other])
        truth[pattern, call, rank, last] = arrived[phase, last] - arrived[phase, rank]
    found = {
        (row["pattern"], row["region"], row["rank"], row["caused_by"]): row["seconds"]
        for row in module_box.json("waits", experiment)["waits"]
        if row["path"][0] == phase and (phase, row["region"]) != ("posted_in_time", "MPI_Barrier")
    }
    for key in truth.keys() | found.keys():
        if max(truth.get(key, 0), found.get(key, 0)) > NOISE_S:
            assert found.get(key) == pytest.approx(truth.get(key), rel=0.05), key


def test_everything_is_matched_and_no_wait_outlasts_its_call(module_box, delayed):
    result = module_box.json("waits", delayed[0])
    assert result["job"]["warnings"] == []
    assert (result["messages"], set(result["unmatched"].values())) == (12, {0})
    profile = paths(module_box.json("report", delayed[0], "--tree", "--by-rank"))
    for row in result["waits"]:
        inside = profile[tuple(row["path"])]["by_rank"][str(row["rank"])]["inclusive_s"]
        assert row["seconds"] <= inside * 1.001
    assert sum(row["seconds"] for row in result["waits"]) == pytest.approx(result["waited_s"])


def test_the_critical_path_runs_through_the_sleepers(module_box, delayed):
    result = module_box.json("waits", delayed[0])
    critical = result["critical_path"]
    assert critical["seconds"] == pytest.approx(result["traced_s"] / 4, rel=0.2)
    seconds = {(row["region"], row["rank"]): row["seconds"] for row in critical["paths"]}
    for place in [("receive", 1), ("large_send", 3), ("probe", 0), ("allreduce", 2), ("fence", 3)]:
        assert seconds[place] >= DELAY_S


def test_the_archive_gives_the_same_answer(module_box, delayed):
    own, other = (
        module_box.json("waits", source) for source in (delayed[0], f"{delayed[0]}/traces.otf2")
    )
    assert own["waits"] == other["waits"]
    assert own["critical_path"] == other["critical_path"]


def test_text_csv_and_options(module_box, delayed):
    experiment = delayed[0]
    text = module_box.perfctl("waits", experiment, "--top", 0).stdout
    assert re.search(r"rank 2 +rank 3 +late receiver +large_send > MPI_Send\n", text)
    assert "The critical path is" in text
    everything = module_box.json("waits", experiment)["waits"]
    rows = csv.DictReader(io.StringIO(module_box.perfctl("waits", experiment, "--csv").stdout))
    assert [row["path"].split(" > ") for row in rows] == [row["path"] for row in everything]
    some = module_box.json("waits", experiment, "--rank", 2, "--top", 3)["waits"]
    assert [row["seconds"] for row in some] == [
        row["seconds"] for row in everything if row["rank"] == 2
    ][:3]
    for option, words in [("--rank", "no rank 9"), ("--step", 'no step "9"')]:
        assert words in module_box.perfctl("waits", experiment, option, 9, check=False).stderr


def test_a_job_with_no_trace_is_told_how_to_get_one(box):
    answer = box.perfctl("waits", box.record("true"), check=False)
    assert answer.returncode == 1
    assert "--trace" in answer.stderr


def test_a_running_job_shows_what_it_has_just_done(box):
    program = box.compile("stepper.c", mpi="openmpi")
    job = box.spawn("perfctl", "run", "--trace", "--", *mpirun(2), program)
    job.expect("pid1")
    for total in (10, 20):
        job.send("10\n")
        job.expect(f"steps {total}\n")
        result = box.json("waits")
        assert result["job"]["state"] == "running"
        assert 2 * total - 2 <= result["messages"] <= 2 * total  # rank 1 may be in its last step
    (wait,) = (row for row in result["waits"] if row["region"] == "MPI_Bcast")
    assert (wait["kind"], wait["rank"], wait["caused_by"]) == ("collective", 1, 0)


def test_a_window_of_a_running_job(box):
    program = box.compile("stepper.c", mpi="openmpi")
    job = box.spawn("perfctl", "run", "-o", "out", "--", *mpirun(2), program)
    job.send("7\n")
    job.expect("steps 7\n")
    identity = box.wait_job("running")["id"]
    wait_for(lambda: calls(box.json("report")).get("MPI_Bcast") == 3, "rank 1 in its next Bcast")
    box.perfctl("trace", "start", identity)
    job.send("10\n")
    job.expect("steps 17\n")
    wait_for(lambda: calls(box.json("report")).get("MPI_Bcast") == 5, "rank 1 in its next Bcast")
    box.perfctl("trace", "stop", identity)
    result = box.json("waits", identity)
    assert (result["messages"], result["unmatched"]["sends"]) == (20, 0)


def test_an_archive_of_score_p(box):
    result = box.json("waits", shared_path("formats/otf2/ping-pong-papi/traces.otf2"))
    assert (result["messages"], set(result["unmatched"].values())) == (16, {0})
    assert {(row["kind"], row["region"]) for row in result["waits"]} <= {
        ("late_sender", "MPI_Recv"),
        ("late_receiver", "MPI_Send"),
    }
    assert all(row["caused_by"] == 1 - row["rank"] for row in result["waits"])
    assert 0 < result["waited_s"] < result["critical_path"]["seconds"] <= result["job"]["wall_s"]


@pytest.mark.slow
@pytest.mark.plain_only
def test_lammps_waits_for_its_slow_rank_inside_mpi_send(box):
    text = shared_path("workloads/in.lj").read_text()
    text = re.sub("(?m)^lattice", "processors 2 1 1\nlattice", text)
    half = "region half block 0 10 INF INF INF INF\ncreate_atoms 1 region half"
    (box.work / "in.lj").write_text(re.sub("(?m)^create_atoms.*", half, text))
    command = [need("lmp"), "-in", "in.lj", "-log", "none", "-var", "steps", 200]
    trace(box, "out", *mpirun(2), *command, timeout=600)
    result = box.json("waits", "out")
    assert set(result["unmatched"].values()) == {0}
    worst = result["waits"][0]
    assert (worst["kind"], worst["region"]) == ("late_receiver", "MPI_Send")
    assert (worst["rank"], worst["caused_by"]) == (1, 0)
    slow, fast = result["ranks"]
    assert slow["critical_s"] > fast["critical_s"]
    assert box.json("ranks", "out")["efficiency"]["useful_max_rank"] == 0
