"""`perfctl why` on real jobs, whose troubles are written into them."""

import contextlib
import csv
import io
import os
import re
import signal
from types import SimpleNamespace

import pytest

from harness import PROGRAMS, mpirun
from kits.troubles import Job, command, line_of, places

pytestmark = pytest.mark.schemas

PYTHON = "/usr/bin/python3"

# By name: the scenario, its ranks and its MPI; then the verdict, its kind and those at fault.
HANGS = {
    "missing": (("missing", 4), "deadlock", "cycle", [0, 1]),
    "missing-mpich": (("missing", 2, "mpich"), "deadlock", "cycle", [0, 1]),
    "sends": (("sends", 3), "deadlock", "cycle", [0, 1, 2]),
    "wrong-tag": (("wrong_tag", 2), "deadlock", "cycle", [0, 1]),
    "unfinished": (("unfinished", 2), "deadlock", "cycle", [0, 1]),
    "mismatch": (("mismatch", 3), "deadlock", "mismatch", [2]),
    "half": (("half", 4), "deadlock", "cycle", [1, 3]),
    "polls": (("polls 0.001", 2), "deadlock", "polling", [0, 1]),
    "sleeps": (("sleeps", 3), "stalled", "asleep", [1]),
    "python": (None, "deadlock", "cycle", [0, 1]),
}


def kill_ranks(job):
    for row in job.box.json("ranks", job.directory)["ranks"]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(row["pid"], signal.SIGKILL)


@pytest.fixture(scope="module")
def hangs(module_box):
    """Each job's answers while it hangs, and after its ranks have had SIGKILL."""
    box = module_box
    python = [*mpirun(2), PYTHON, "-m", "perfd", PROGRAMS / "hang.py"]
    commands = {name: command(box, *row[0]) if row[0] else python for name, row in HANGS.items()}
    box.start_daemon()
    jobs = {name: Job(box, name, words) for name, words in commands.items()}
    seen = {}
    for name, job in jobs.items():
        live, finding = job.wait_finding(HANGS[name][2])
        seen[name] = SimpleNamespace(job=job, live=live, finding=finding, text=job.text())
        kill_ranks(job)
    for name, job in jobs.items():
        job.runner.wait(check=False)
        seen[name].dead = job.why()
    return seen


@pytest.mark.parametrize("name", HANGS)
def test_a_hang_has_its_verdict_while_it_lasts_and_after_the_kill(hangs, name):
    _, verdict, kind, ranks = HANGS[name]
    live, dead = hangs[name].live, hangs[name].dead
    assert (live["verdict"], live["ranks"]) == (verdict, ranks)
    found = {finding["kind"]: finding for finding in dead["findings"]}
    assert dead["verdict"] == ("deadlock" if verdict == "deadlock" else "killed")
    assert found[kind]["ranks"] == ranks and dead["hung_s"] is None
    stopped_for_s = found["kill"]["ended_s"] - found["kill"]["progress_s"]
    assert (stopped_for_s > 1) == (name != "half")


def test_a_deadlock_has_its_cycle_arguments_and_lines(hangs):
    for line in (
        r"deadlock: no MPI call has completed for \S+ s; cycle 0 -> 1 -> 0",
        rf"  rank 1 +MPI_Recv\(source=0, tag=7, WORLD\) +troubles.c:{line_of('missing')} missing",
        rf"  ranks 0,2-3 +MPI_Allreduce\(WORLD\) #2 +troubles.c:{line_of('reduce')} reduce"
        " +missing: rank 1",
    ):
        assert re.search(f"^{line}$", hangs["missing"].text, re.M), hangs["missing"].text
    assert hangs["sends"].finding["cycle"] == [0, 1, 2]
    assert "MPI_Sendrecv" in hangs["sends"].finding["advice"]


def test_requests_polls_and_communicators_are_spelled_out(hangs):
    def call(name, ranks):
        return places(hangs[name].finding)[ranks]["call"]

    assert call("wrong-tag", "rank 1").startswith("MPI_Waitall(source=0, tag=3, WORLD")
    assert call("unfinished", "rank 0") == "MPI_Wait(MPI_Ibarrier, WORLD) #2"
    assert call("mismatch", "rank 2") == "MPI_Bcast(root=0, WORLD) #2"
    assert call("half", "rank 1") == "MPI_Recv(source=ANY, tag=ANY, comm{1,3})"
    poller = places(hangs["polls"].finding)["rank 1"]
    assert (poller["state"], poller["call"]) == ("polling", "MPI_Iprobe(source=0, tag=9, WORLD)")
    assert poller["site"]["line"] == line_of("polls")
    sleeper = places(hangs["sleeps"].finding)["rank 1"]
    assert (sleeper["state"], sleeper["call"]) == ("asleep", "MPI_Allreduce(WORLD) #1")


def test_python_is_placed_by_the_line_of_its_call(hangs):
    source = [line.strip() for line in (PROGRAMS / "hang.py").read_text().splitlines()]
    receive, barrier = (
        1 + source.index("world.recv(source=0, tag=7)"),
        1 + source.index("world.Barrier()"),
    )
    for line in (
        rf"  rank 1 +MPI_Mprobe\(source=0, tag=7, WORLD\) +hang.py:{receive} exchange",
        rf"  rank 0 +MPI_Barrier\(WORLD\) #1 +hang.py:{barrier} exchange +missing: rank 1",
    ):
        assert re.search(rf"^{line}$", hangs["python"].text, re.MULTILINE), hangs["python"].text
    job = hangs["python"].job
    assert f"exchange (hang.py:{receive})" in job.box.perfctl("stacks", job.directory).stdout


def test_a_job_of_which_half_goes_on_is_not_hung(hangs):
    assert hangs["half"].live["hung_s"] is None


def test_csv_has_a_row_for_each_finding(hangs):
    job = hangs["sends"].job
    rows = csv.DictReader(io.StringIO(job.box.perfctl("why", job.directory, "--csv").stdout))
    assert [row["verdict"] for row in rows] == ["deadlock", "killed"]


@pytest.fixture(scope="module")
def others(module_box, hangs):
    """Jobs that do not hang, started once those that do are out of the way."""
    box = module_box
    cpu = str(min(os.sched_getaffinity(0)))
    commands = {
        "steady": command(box, "steady 2"),
        "lopsided": command(box, "lopsided 3"),
        "crowded": [*mpirun(2), "taskset", "-c", cpu, *command(box, "computes 3")[-3:]],
        "leaks": command(box, "leaks 30"),
        "crashes": command(box, f"crashes {signal.SIGSEGV:d}", 3),
        "vanishes": command(box, f"crashes {signal.SIGKILL:d}", 3),
        "aborts": command(box, "aborts", 2, "mpich"),
    }
    return {name: Job(box, name, words) for name, words in commands.items()}


def ended(job):
    job.runner.wait(check=False)
    result = job.why()
    return result, {finding["kind"]: finding for finding in result["findings"]}


def test_memory_that_grows_has_its_rate_and_the_time_left(others):
    _, finding = others["leaks"].wait_finding("memory")
    kill_ranks(others["leaks"])
    assert (finding["verdict"], finding["ranks"]) == ("contention", [1])
    if not others["leaks"].box.sanitized:
        assert finding["bytes_per_s"] == pytest.approx(20e6, rel=0.3)
    assert 0 < finding["left_bytes"] < os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert finding["time_left_s"] == pytest.approx(finding["left_bytes"] / finding["bytes_per_s"])


def test_a_steady_job_is_healthy_unless_the_machine_is_busy(others):
    result, found = ended(others["steady"])
    rows = others["steady"].box.json("ranks", others["steady"].directory)["ranks"]
    is_busy = any(row["run_queue_s"] >= 0.24 * row["wall_s"] for row in rows)
    assert result["verdict"] == "healthy" or (is_busy and set(found) == {"cpu"}), result


def test_imbalance_at_two_ranks(others):
    result, found = ended(others["lopsided"])
    assert (result["verdict"], result["ranks"]) == ("imbalance", [1])
    rows = others["lopsided"].box.json("report", others["lopsided"].directory)["regions"]
    (steps,) = (row["calls"] / 2 - 1 for row in rows if row["name"] == "MPI_Allreduce")
    assert found["imbalance"]["saving_s"] == pytest.approx(steps * (0.2 - 0.125), rel=0.25)


def test_ranks_on_one_core(others):
    _, found = ended(others["crowded"])
    assert (found["cpu"]["cause"], found["cpu"]["ranks"]) == ("ranks", [0, 1])
    assert f"ranks 0-1 share 1 CPU ({min(os.sched_getaffinity(0))})" in found["cpu"]["evidence"][0]


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("crashes", "crashed", "rank 1 died of SIGSEGV"),
        ("vanishes", "killed", "rank 1 vanished"),
        ("aborts", "crashed", "rank 1 called MPI_Abort(5)"),
    ],
)
def test_who_went_first(others, name, verdict, words):
    result, _ = ended(others[name])
    assert (result["verdict"], result["ranks"]) == (verdict, [1])
    assert result["summary"].startswith(words)
    assert result["findings"][0]["places"][0]["ranks"] == [1]


def test_an_imported_profile_can_show_imbalance_but_no_hang(others):
    job = others["lopsided"]
    job.runner.wait()
    job.box.perfctl("export", job.directory, "--format", "cubex", "-o", "lopsided.cubex")
    result = job.box.json("why", "lopsided.cubex")
    assert [(one["kind"], one["ranks"]) for one in result["findings"]] == [("imbalance", [1])]


def test_the_manual_has_every_key(hangs, others):
    def keys(value):
        if isinstance(value, list):
            return set().union(*map(keys, value))
        if isinstance(value, dict):
            return set(value).union(*(keys(value[key]) for key in value.keys() - {"job", "site"}))
        return set()

    results = [seen.dead for seen in hangs.values()] + [ended(job)[0] for job in others.values()]
    manual = "".join((PROGRAMS.parents[1] / f"docs/{n}.md").read_text() for n in ("why", "reports"))
    assert not {key for key in keys(results) if f"`{key}`" not in manual}
