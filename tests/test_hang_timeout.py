"""`perfctl run --hang-timeout` reports and ends what hangs, and nothing else."""

import os
import shlex
import signal

import pytest

from harness import PROGRAMS, is_alive, mpirun, wait_for
from kits.troubles import KILLING, Job, command

LOOK_ALIKES = ["steady", "phase", "overlaps", "long_collective"]


@pytest.fixture(scope="module")
def jobs(module_box):
    box = module_box
    script = f"{shlex.join(map(str, command(box, 'sleeps')))}; touch went-on"
    hangs = shlex.join(map(str, command(box, "missing")))
    deaf = f"trap '' TERM; {hangs}; sleep 60 & echo $! >late; wait"
    commands = {name: command(box, f"{name} 5") for name in LOOK_ALIKES} | {
        "thread": [*mpirun(2), "/usr/bin/python3", PROGRAMS / "hang.py", "5"],
        "sleeping-thread": [*mpirun(2), "/usr/bin/python3", PROGRAMS / "hang.py", "5", "asleep"],
        "idle-threads": [*mpirun(2), "/usr/bin/python3", PROGRAMS / "hang.py"],
        "deadlock": command(box, "missing", 2, "mpich"),
        "script": ["sh", "-c", script],
        "deaf": ["sh", "-c", deaf],
        "stopped": command(box, "steady 1000"),
        "busy": command(box, "serial 1000"),
        "helped": command(box, "helped"),
        "tight": command(box, "polls"),
    }
    # It is at work, and out of perfd's sight.
    loop = "LD_PRELOAD= exec timeout 6 sh -c 'while :; do :; done'"
    (box.work / "helper").write_text(f"#!/bin/sh\n({loop})\nexit 0\n")
    (box.work / "helper").chmod(0o755)
    box.start_daemon()
    started = {name: Job(box, name, words, KILLING) for name, words in commands.items()}
    started["reported"] = Job(box, "reported", command(box, "missing"), KILLING[:2])
    pid = started["stopped"].pid(1)
    started["stopped"].wait_reports(2)
    os.kill(pid, signal.SIGSTOP)
    return started


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("deadlock", "cycle 0 -> 1 -> 0"),
        ("script", "stalled: rank 1 has been asleep outside MPI"),
        ("stopped", "stalled: rank 1 has been stopped by a signal"),
        ("tight", "rank 1 polls for what no rank can send"),
    ],
)
def test_a_hung_job_is_reported_and_ended(jobs, name, words):
    job = jobs[name]
    pids = [job.pid(0), job.pid(1)]
    result = job.runner.wait(check=False)
    assert result.returncode == 124
    assert result.stderr.count(words) == 1, result.stderr
    assert words in (job.directory / "hang.txt").read_text()
    assert not any(map(is_alive, pids)) and not (job.box.work / "went-on").exists()


def test_threads_that_nothing_can_wake_leave_no_doubt(jobs):
    result = jobs["idle-threads"].runner.wait(check=False)
    assert result.returncode == 124 and "deadlock: no MPI call" in result.stderr


@pytest.mark.parametrize(
    ("name", "words"), [("reported", "deadlock: "), ("busy", "is left running")]
)
def test_a_report_alone_ends_nothing(jobs, name, words):
    job = jobs[name]
    wait_for(lambda: words in job.runner.stderr)
    wait_for(lambda: job.why()["findings"][0]["waited_s"] > 4.5)
    assert is_alive(job.pid(0)) and job.runner.stderr.count(words) == 1
    if name == "busy":
        assert job.why()["findings"][0]["function"] == "spin"
    job.runner.signal(signal.SIGTERM)


@pytest.mark.parametrize("name", [*LOOK_ALIKES, "thread", "sleeping-thread"])
def test_a_job_that_only_looks_hung_runs_to_its_end(jobs, name):
    stderr = jobs[name].runner.wait().stderr
    assert "deadlock" not in stderr and "stalled" not in stderr


def test_a_rank_that_waits_for_a_busy_program_is_not_ended(jobs):
    assert "ending job" not in jobs["helped"].runner.wait().stderr


def test_what_outlives_sigterm_is_killed_with_all_that_it_has_started_since(jobs):
    job = jobs["deaf"]
    assert job.runner.wait(check=False).returncode == 124
    late = int((job.box.work / "late").read_text())
    wait_for(lambda: not is_alive(late), timeout=10)


def test_neither_a_suspension_nor_a_restart_of_the_daemon_is_a_hang(box):
    job = Job(box, "out", command(box, "steady 4"), KILLING)
    pids = [job.pid(0), job.pid(1)]
    job.wait_reports(2)
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: job.why()["job"]["age_s"] > 2)
    result = job.why()
    assert (result["verdict"], result["ranks"], result["hung_s"]) == ("stalled", [0, 1], None)
    for pid in pids:
        os.kill(pid, signal.SIGCONT)
    box.stop_daemon(signal.SIGKILL)
    assert "stalled" not in job.runner.wait().stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--hang-timeout", "soon"], 'must be a time of 1s or more, such as 10m, not "soon"'),
        (["--hang-timeout", "0"], "1s or more"),
        (["--hang-timeout", "1m", "--hang-action", "stop"], "must be report or kill"),
        (["--hang-action", "kill"], "needs a --hang-timeout"),
    ],
)
def test_a_wrong_option_starts_nothing(box, options, words):
    result = box.perfctl("run", *options, "--", "touch", "ran", check=False)
    assert result.returncode == 2 and words in result.stderr and not list(box.work.iterdir())
