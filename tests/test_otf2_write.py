"""The OTF2 archives of real jobs, as otf2-print and python3-otf2 read them."""

import json
import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest

from harness import (
    PROGRAMS,
    descendants,
    mpirun,
    need,
    paths,
    shared_path,
    wait_gone,
)
from harness.scenarios import live_report
from kits import kokkos_kit

ARCHIVE = ["traces", "traces.def", "traces.otf2"]
RANKS = [f"MPI Rank {rank}" for rank in range(4)]
ALONE = {"LD_PRELOAD": None}


def export(box, source, *options, **more):
    return box.perfctl("export", source, "--format", "otf2", *options, **more)


def trace(box, *command, options=(), **more):
    box.perfctl("run", "--trace", "--exact", "-o", "job", *options, "--", *command, **more)
    return box.work / "job"


def accept(box, folder):
    done = box.run(need("otf2-print"), "--silent", "-Werror", folder / "traces.otf2", env=ALONE)
    assert done.stderr == ""


def read(box, folder):
    accept(box, folder)
    script, anchor = PROGRAMS / "otf2_facts.py", folder / "traces.otf2"
    facts = box.run("/usr/bin/python3", script, anchor, env=ALONE, timeout=600).json()
    assert facts["faults"] == []
    header = box.run("otf2-print", "-I", anchor, env=ALONE).stdout
    facts["complete"] = re.search(r"MPI_COMMUNICATION_COMPLETE\n.* (\w+)", header)[1] == "true"
    return facts


def assert_same_profile(box, directory):
    def counts(source):
        rows = paths(box.json("report", source, "--tree"))
        return {path: (row["kind"], row["calls"], row["bytes_sent"]) for path, row in rows.items()}

    assert counts(directory / "traces.otf2") == counts(directory)


def pair(messages, size):
    return {"messages": messages, "bytes": size, "unmatched": 0}


def assert_roots_agree(facts):
    """The root of the ring's broadcast moves on in each round."""
    [by_rank] = facts["collectives"]
    rounds = list(zip(*by_rank.values(), strict=False))
    assert len(rounds) > 40
    assert all(len({root for _, root, _, _ in ends}) == 1 for ends in rounds)


@pytest.mark.slow
@pytest.mark.plain_only
def test_lammps(box):
    truth = json.loads(shared_path("workloads/lammps_counts.json").read_text())
    command = [*mpirun(2), need("lmp"), "-in", shared_path("workloads/in.lj"), "-log", "none"]
    directory = trace(box, *command, timeout=600)
    facts = read(box, directory)
    for rank, counts in truth["ranks"].items():
        found = facts["calls"][f"MPI Rank {rank}"]
        assert {"MPI_Send", "MPI_Irecv", "MPI_Wait", "MPI_Allreduce"} <= found.keys()
        assert found == {name: counts[name] for name in found}
    for key, messages in truth["messages_sent"].items():
        name = "MPI Rank {} -> MPI Rank {}".format(*key.split("->"))
        assert facts["pairs"][name] == pair(messages, truth["bytes_sent"][key])
    assert (facts["complete"], facts["open_requests"]) == (True, 0)
    assert_same_profile(box, directory)


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_every_kind_of_communication(box, mpi):
    directory = trace(box, *mpirun(4, mpi), box.compile("otf2_mpi.c", mpi=mpi))
    facts = read(box, directory)
    expected = {(0, 1): (3, 300), (1, 2): (3, 300), (2, 3): (3, 300), (3, 0): (3, 300)}
    expected |= {(2, 0): (1, 10), (3, 1): (1, 10), (0, 3): (1, 20)}
    assert facts["pairs"] == {
        f"{RANKS[sender]} -> {RANKS[receiver]}": pair(*figures)
        for (sender, receiver), figures in expected.items()
    }
    assert (facts["complete"], facts["open_requests"]) == (True, 0)
    assert facts["comms"][0] == "MPI_COMM_WORLD" not in facts["comms"][1:]
    for by_rank in facts["collectives"]:
        for ends in zip(*by_rank.values(), strict=True):
            assert len({(operation, blocks) for operation, _, blocks, _ in ends}) == 1
    roots = [
        [roots.get(rank) for rank in RANKS]
        for by_rank in facts["collectives"]
        if (roots := {rank: end[1] for rank, ends in by_rank.items() for end in ends if end[1]})
    ]
    assert sorted(roots, key=str) == [
        [RANKS[0], None, RANKS[0], None],
        [RANKS[2]] * 4,
        ["self", RANKS[0], "this group", RANKS[0]],
        [None, RANKS[1], None, RANKS[1]],
    ]
    assert facts["one_sided"] == [
        ["RmaPut", RANKS[0], RANKS[3], 24],
        ["RmaGet", RANKS[1], RANKS[2], 12],
        ["RmaAtomic", RANKS[1], RANKS[2], 4],
    ]
    events = {"MpiRequestCancelled": 4, "NonBlockingCollectiveComplete": 8, "RmaGroupSync": 16}
    events |= {"RmaWinCreate": 4, "RmaWinDestroy": 4, "RmaRequestLock": 1, "RmaReleaseLock": 1}
    assert {name: facts["events"].get(name) for name in events} == events
    roles = {"MPI_Send": "POINT2POINT", "MPI_Bcast": "COLL_ONE2ALL", "MPI_Ireduce": "COLL_ALL2ONE"}
    roles |= {"MPI_Ibarrier": "BARRIER", "MPI_Put": "RMA", "MPI_Wait": "FUNCTION"}
    assert {name: facts["regions"][name] for name in roles} == {
        name: ["MPI", role] for name, role in roles.items()
    }
    assert_same_profile(box, directory)


def test_two_launches_in_one_job(box):
    launch = " ".join([*mpirun(2), str(box.compile("stepper.c", mpi="openmpi"))])
    facts = read(box, trace(box, "sh", "-c", f"echo 3 | {launch}; echo 5 | {launch}"))
    assert facts["comms"].count("MPI_COMM_WORLD") == 2
    messages = {name: figures["messages"] for name, figures in facts["pairs"].items()}
    assert sorted(messages.values()) == [3, 3, 5, 5]
    assert all(re.fullmatch(r".* (of launch \d) -> .* \1", name) for name in messages)


@pytest.mark.parametrize("ranks", [(), ("--ranks", "0-1")])
def test_windows_leave_the_order_of_messages_and_collectives_right(box, ranks):
    program = box.compile("otf2_mpi.c", mpi="openmpi")
    job = box.spawn("perfctl", "run", "-o", "job", "--", *mpirun(4), program, "ring")
    job.expect("round")
    for _ in range(2):
        box.perfctl("trace", "start", "job", *ranks)
        job.expect("round", job.stdout.count("round") + 2)
        box.perfctl("trace", "stop", "job")
    (box.work / "stop").touch()
    job.wait()
    facts = read(box, box.work / "job")
    assert facts["pairs"]["MPI Rank 0 -> MPI Rank 1"]["messages"] > 50
    assert not facts["complete"]
    assert facts["processes"].keys() >= set(RANKS)
    assert sorted(facts["calls"]) == (RANKS[:2] if ranks else RANKS)
    assert_roots_agree(facts)


def test_a_rewind_on_one_rank_takes_the_other_ends_with_it(box):
    program = box.compile("otf2_mpi.c", mpi="openmpi")
    facts = read(box, trace(box, *mpirun(4), program, "rewind"))
    # Of 60 rounds, rank 0 discards 8: their sends, their receives and 8 postings of later ones.
    assert [ends["messages"] for _, ends in sorted(facts["pairs"].items())] == [52, 60, 60, 44]
    assert {ends["unmatched"] for ends in facts["pairs"].values()} == {0}
    assert facts["calls"]["MPI Rank 1"]["MPI_Bcast"] == 60
    assert not facts["complete"]
    assert_roots_agree(facts)


def test_parameters_and_counters(box):
    script = ["begin solve", "int n 64", "string mode 007", "visit 2 inner", "int n -1"]
    script += ["counter residual 0.25", "end solve", "begin solve", "int n 64", "end solve"]
    directory = trace(box, box.compile("driver.c"), input="\n".join([*script, "sleep 0.3\n"]))
    facts = read(box, directory)
    settings = [["n", 64], ["mode", "007"], ["mode", "007"], ["n", -1], ["n", 64]]
    assert facts["parameters"] == [["solve", *setting] for setting in settings]
    assert list(facts["calls"].values()) == [{"solve": 2, "inner": 2}]
    assert facts["values"]["residual"] == [0.25]
    assert min(facts["values"]["rss_bytes"]) > 100_000
    assert_same_profile(box, directory)


def test_openmp_tasks(box):
    program = box.compile("openmp_shapes.c", compiler="clang", flags=("-fopenmp",))
    directory = trace(box, program, "untied", env={"KMP_BLOCKTIME": 0, "OMP_NUM_THREADS": 3})
    facts = read(box, directory)
    assert facts["regions"]["omp parallel"] == ["OPENMP", "PARALLEL"]
    assert facts["regions"]["omp task"] == ["OPENMP", "TASK"]
    assert [process["threads"] for process in facts["processes"].values()] == [3]
    assert_same_profile(box, directory)


@pytest.mark.slow
def test_kokkos(box):
    directory = trace(box, kokkos_kit.real_program(box))
    assert ["KOKKOS", "LOOP"] in read(box, directory)["regions"].values()
    assert_same_profile(box, directory)


def test_python_with_a_forked_worker(box):
    (box.work / "app.py").write_text(
        "import os\n\ndef work():\n    pass\n\nchild = os.fork()\nwork()\nchild and os.wait()\n"
    )
    directory = trace(box, "/usr/bin/python3", "-m", "perfd", "app.py")
    facts = read(box, directory)
    [name] = [name for name in facts["regions"] if name.endswith("work")]
    assert facts["sources"][name] == [str(box.work / "app.py"), 3]
    parent, child = facts["processes"]
    assert facts["processes"][child]["creator"] == parent
    assert facts["calls"][parent][name] == facts["calls"][child][name] == 1
    assert_same_profile(box, directory)


def test_an_archive_of_score_p_keeps_its_events(box):
    original = shared_path("formats/otf2/ping-pong-papi/traces.otf2")
    export(box, original, "-o", "copy")
    before, after = read(box, original.parent), read(box, box.work / "copy")
    for key in ("calls", "pairs", "values", "complete"):
        assert after[key] == before[key]
    header = box.run("otf2-print", "-G", "copy/traces.otf2", env=ALONE).stdout
    assert "SYNCHRONOUS_STRICT" in header


def kill_everything(box, visits):
    """The directory of a job that died with its daemon and perfctl, once all was in the spool."""
    command = ["run", "--trace", "--exact", "-o", "job", "--", box.compile("driver.c")]
    job = box.spawn("perfctl", *command, env={"PERFD_TRACE_WAIT": 1})
    job.send(f"begin outer\nvisit {visits} inner\nsay done\n")
    job.expect("done")
    live_report(box, {"outer": 1})
    export(box, "job", "-o", "live")
    victims = [job.popen.pid, box.daemon_pid(), *descendants(job.popen.pid)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in set(victims):
            os.kill(pid, number)
    for pid in victims:
        wait_gone(pid)
    shutil.rmtree(box.work / "live")
    return box.work / "job"


def test_export_after_everything_was_killed(box):
    directory = kill_everything(box, 1000)
    assert export(box, "job").stdout == "wrote job/traces.otf2\n"
    assert list(read(box, directory)["calls"].values()) == [{"outer": 1, "inner": 1000}]
    assert export(box, "job").stdout == "replaced job/traces.otf2\n"
    assert not list(directory.glob(".*"))


def test_what_is_in_the_way_is_kept(box):
    trace(box, box.compile("driver.c"), input="visit 1 inner\n")
    notes = box.work / "out/traces/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    assert "notes.txt" in export(box, "job", "-o", "out", "--force", check=False).stderr
    assert notes.read_text() == "mine"
    notes.rename(box.work / "out/traces.def")
    refusal = export(box, "job", "-o", "out", check=False)
    assert (refusal.returncode, "traces.def exists" in refusal.stderr) == (1, True)
    assert (box.work / "out/traces.def").read_text() == "mine"
    export(box, "job", "-o", "out/traces.otf2", "--force")
    assert sorted(os.listdir(box.work / "out")) == ARCHIVE
    accept(box, box.work / "out")


def test_a_misspelt_format_gets_the_nearest_name(box):
    done = box.perfctl("export", "--format", "OFT2", check=False)
    assert (done.returncode, "did you mean otf2?" in done.stderr) == (2, True)


@pytest.mark.parametrize("visits", [1000, 500_000])
def test_a_failed_write_leaves_the_earlier_archive(box, visits):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    trace(box, box.compile("driver.c"), input=f"visit {visits} inner\n")
    export(box, "job", "-o", "out")
    done = export(box, "job", "-o", "out", "--force", check=False, preexec_fn=limit_files)
    assert done.returncode == 1
    assert done.stderr == "perfctl: cannot write out/traces.otf2: File too large\n"
    assert sorted(os.listdir(box.work / "out")) == ARCHIVE
    accept(box, box.work / "out")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.sanitize_first(1)
def test_an_export_that_is_stopped_leaves_no_archive(box, number):
    kill_everything(box, 4_000_000)
    out = box.work / "out"
    out.mkdir()
    process = box.spawn("perfctl", "export", "job", "--format", "otf2", "-o", out)
    children = Path(f"/proc/{process.popen.pid}/task/{process.popen.pid}/children")
    while not any(out.glob(".*/traces")):  # the writer has begun
        assert process.popen.poll() is None
    writers = children.read_text().split()
    os.kill(int(writers[0]), signal.SIGSTOP)
    process.signal(number)
    assert process.wait(check=False).returncode == -number
    wait_gone(int(writers[0]))
    assert [name[0] for name in os.listdir(out)] == (["."] if number == signal.SIGKILL else [])
    export(box, "job", "-o", out)
    assert sorted(os.listdir(out)) == ARCHIVE
