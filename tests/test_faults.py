"""Whatever happens to the daemon, the job goes on and its counts come out exact."""

import os
import re
import resource
import shutil
import signal
import sqlite3
import time

import pytest

from faults.jobs import CALLS_IN_A_STAGE, SHAPES, Job
from faults.limits import first_free_fd
from harness import Result, calls, descendants, mpirun, need, regions, wait_for, wait_gone
from harness.scenarios import figures, final_report, live_report, script, tell, wait_stored
from kits import wire
from kits.false_clock import Clock


@pytest.fixture
def driver(box):
    return box.compile("driver.c")


@pytest.fixture
def stepper(box):
    return [*mpirun(2), box.compile("stepper.c", link="perfd-mpi", mpi="openmpi")]


def take_steps(job, steps, total):
    job.send(f"{steps}\n")
    job.expect(f"steps {total}\n")


def assert_exact(box, source, steps):
    report = box.json("report", source, "--by-rank")
    assert (report["job"]["state"], report["job"]["dropped_events"]) == ("finished", 0)
    by_rank = regions(report)["MPI_Sendrecv"]["by_rank"]
    assert {rank: row["calls"] for rank, row in by_rank.items()} == {"0": steps, "1": steps}
    assert [pair["bytes"] for pair in box.json("comm", source)["pairs"]] == [steps * 128] * 2
    assert len(box.jobs()) == 1


def test_run_restarts_a_killed_daemon(box, stepper):
    job = box.spawn("perfctl", "run", "-o", "out", "--", *stepper)
    for total in (100, 200, 300):
        take_steps(job, 100, total)
        live_report(box, {"step": 2 * total})
        box.stop_daemon(signal.SIGKILL)
        wait_for(box.daemon_pid, "a new daemon")
    take_steps(job, 100, 400)
    job.wait()
    assert_exact(box, "out", 400)


def test_the_daemon_is_killed_just_as_the_job_ends(box, driver):
    run = box.spawn("perfctl", "run", "-o", "out", "--", driver)
    tell(run, "visit 5 a")
    os.kill(box.daemon_pid(), signal.SIGKILL)
    run.send(script("visit 5 a", "exit 3"))
    assert run.wait(check=False).returncode == 3
    report = box.json("report", "out")
    assert (report["job"]["state"], calls(report)) == ("failed", {"a": 10})


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_daemon_restarted_by_hand_takes_up_the_job(box, daemon, stepper, number):
    job = box.spawn(*stepper)
    take_steps(job, 100, 100)
    identity = live_report(box, {"step": 200})["job"]["id"]
    wait_stored(box)
    box.stop_daemon(number)
    take_steps(job, 100, 200)
    box.start_daemon()
    assert live_report(box, {"step": 400})["job"]["state"] == "running"
    take_steps(job, 100, 300)
    assert job.wait().stderr == ""
    box.wait_job("finished")
    assert_exact(box, identity, 300)


def test_a_job_that_ends_with_no_daemon_is_completed_by_the_next(box, daemon, stepper):
    job = box.spawn(*stepper)
    take_steps(job, 100, 100)
    identity = live_report(box, {"step": 200})["job"]["id"]
    wait_stored(box)
    box.stop_daemon(signal.SIGKILL)
    take_steps(job, 100, 200)
    assert job.wait().stderr == ""
    box.start_daemon()
    box.wait_job("finished")
    assert_exact(box, identity, 200)


def test_a_crash_with_no_daemon_is_kept_too(box, daemon, driver):
    program = box.spawn(driver)
    tell(program, "begin open")
    live_report(box, {"open": 1})
    wait_stored(box)
    box.stop_daemon(signal.SIGKILL)
    tell(program, "visit 4 late")
    program.signal(signal.SIGSEGV)
    assert program.popen.wait(60) == -signal.SIGSEGV
    box.start_daemon()
    assert calls(final_report(box)) == {"open": 1, "late": 4}


def test_a_daemon_that_starts_late_gets_everything(box, driver):
    program = box.spawn(driver)
    tell(program, "visit 5 early", "sleep 0.3")
    box.start_daemon()
    assert live_report(box, {"early": 5})["job"]["state"] == "running"


def test_a_daemon_that_lost_its_state_gets_everything_again(box, daemon, driver):
    program = box.spawn(driver)
    tell(program, "visit 5 early", "begin open")
    live_report(box, {"early": 5})
    box.stop_daemon(signal.SIGKILL)
    shutil.rmtree(box.state)
    box.start_daemon()
    live_report(box, {"early": 5, "open": 1})
    tell(program, "end open")
    program.wait()
    assert calls(final_report(box)) == {"early": 5, "open": 1}


@pytest.mark.slow
def test_kills_at_any_moment_leave_exact_counts(box):
    run = box.spawn("perfctl", "run", "-o", "out", "--", box.compile("shapes.c"), "busy")
    run.expect("ready")
    for pause in (0, 0.02, 1.05, 0.1, 0.55):
        wait_for(box.daemon_pid, "a daemon")
        time.sleep(pause)
        box.stop_daemon(signal.SIGKILL)
    count = figures(run.wait().stdout)["count"]
    assert calls(box.json("report", "out")) == {"outer": count, "inner": count}


@pytest.mark.slow
def test_after_sigkill_to_everything_the_directory_tells_the_story(box, stepper):
    job = box.spawn("perfctl", "run", "-o", "out", "--", *stepper)
    take_steps(job, 100, 100)
    for _ in range(30):  # 3 s in which the machine runs: a stall uses up only one of these
        time.sleep(0.1)
    victims = [job.pid, box.daemon_pid(), *descendants(job.pid)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in victims:
            os.kill(pid, number)
    for pid in victims:
        wait_gone(pid)

    report = box.json("report", "out", "--by-rank")
    assert (report["job"]["state"], calls(report)["MPI_Sendrecv"]) == ("killed", 200)
    for rank in regions(report)["solve"]["by_rank"].values():
        assert rank["inclusive_s"] >= 1  # at most the last 2 s are lost
    where = {
        rank: [frame["name"] for frame in group["frames"]]
        for group in box.json("stacks", "out")["stacks"]
        for rank in group["ranks"]
    }
    assert where == {0: ["solve", "input"], 1: ["solve", "MPI_Bcast"]}
    assert "end was not saved here" in str(report["job"]["warnings"])
    database = sqlite3.connect(box.work / "out" / "profile.db")
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    database.close()
    assert box.jobs()[0]["state"] == "killed"
    box.start_daemon()
    box.wait_job("killed")


def test_a_killed_rank_is_noticed_and_keeps_what_it_reported(box, daemon, stepper):
    job = box.spawn(*stepper)
    take_steps(job, 100, 100)
    live_report(box, {"step": 200})
    os.kill(int(figures(job.stdout)["pid1"]), signal.SIGKILL)
    job.popen.wait(60)
    report = final_report(box)
    assert (report["job"]["state"], calls(report)["step"]) == ("killed", 200)


def test_the_job_outlives_a_killed_perfctl(box, driver):
    run = box.spawn("perfctl", "run", "-o", "out", "--", driver)
    tell(run, "visit 5 a")
    run.signal(signal.SIGKILL)
    wait_gone(run.pid)
    run.send(script("visit 5 a"))
    run.close_stdin()
    final_report(box)
    assert calls(box.json("report", "out")) == {"a": 10}


def test_a_stopped_daemon_holds_nobody_up(box, daemon, driver):
    program = box.spawn(driver, env={"PERFD_SLICE": "10ms"})
    tell(program, "visit 1 first")
    live_report(box, {"first": 1})
    os.kill(daemon, signal.SIGSTOP)
    names = [f"{i} {'x' * 500}" for i in range(3000)]  # more than a socket's buffer holds
    tell(program, *(f"visit 1 {name}" for name in names), "sleep 0.2", "visit 1 last")
    assert program.wait().stderr == ""
    os.kill(daemon, signal.SIGCONT)
    report = final_report(box)
    assert calls(report) == dict.fromkeys(["first", *names, "last"], 1)
    assert report["job"]["state"] == "finished"


def test_a_program_starts_and_ends_beside_a_stopped_daemon(box, daemon, driver):
    os.kill(daemon, signal.SIGSTOP)
    assert box.run(driver, input=script("visit 3 a")) == Result(0, "", "")
    os.kill(daemon, signal.SIGCONT)
    assert calls(final_report(box)) == {"a": 3}


def test_a_daemon_that_was_stopped_catches_up(box, daemon, driver):
    program = box.spawn(driver, env={"PERFD_SLICE": "10ms"})
    tell(program, "visit 1 a")
    live_report(box, {"a": 1})
    os.kill(daemon, signal.SIGSTOP)
    tell(program, *(f"visit 1 {i} {'x' * 500}" for i in range(3000)), "sleep 0.2", "visit 1 a")
    os.kill(daemon, signal.SIGCONT)
    assert len(calls(live_report(box, {"a": 2}))) == 3001


@pytest.mark.slow
def test_run_returns_the_status_though_its_daemon_is_stopped(box, driver):
    run = box.spawn("perfctl", "run", "-o", "out", "--", driver)
    tell(run, "visit 5 a")
    daemon = box.daemon_pid()
    os.kill(daemon, signal.SIGSTOP)
    run.send(script("visit 5 a", "exit 3"))
    assert run.wait(check=False).returncode == 3
    os.kill(daemon, signal.SIGCONT)
    final_report(box)
    assert calls(box.json("report", "out")) == {"a": 10}


def test_removing_the_directory_does_not_harm_the_job(box, driver):
    run = box.spawn("perfctl", "run", "-o", "out", "--", driver)
    tell(run, "visit 5 a")
    live_report(box, {"a": 5})
    shutil.rmtree(box.work / "out")
    tell(run, "visit 5 a")
    run.wait()
    assert calls(final_report(box)) == {"a": 10}


def test_a_restarted_daemon_never_shows_a_dead_job_as_running(box, daemon, driver):
    """The question waits in the socket, so it is the first thing that the daemon sees to."""
    program = box.spawn(driver)
    tell(program, "visit 5 a")
    wait_stored(box)
    box.stop_daemon(signal.SIGKILL)
    program.signal(signal.SIGKILL)
    program.wait(check=False)
    options = [f"--setenv={name}" for name in box.env if "SAN_" in name or name == "LD_PRELOAD"]
    options += [f"--listen={box.runtime}/control.sock", "perfd", "--runtime-dir", box.runtime]
    holder = box.spawn(need("systemd-socket-activate"), *options)
    wait_for(lambda: "Listening on" in holder.stderr, "the socket")
    with wire.Control(box.runtime) as control:
        assert control.ask("job.summary")["result"]["job"]["state"] == "killed"


@pytest.mark.parametrize("step_s", [3600, -3600])
def test_a_job_keeps_its_time_when_the_clock_is_set_between_two_daemons(box, driver, step_s):
    """Of the processes that only the second daemon hears, one began before that and one after."""
    clock = Clock(box)
    box.start_daemon(env=clock.env)
    start_s, env = time.monotonic(), clock.env | {"PERFD_JOB": "one"}
    programs = [box.spawn(driver, env=env)]
    tell(programs[0], "visit 1 a")
    wait_stored(box)
    box.stop_daemon(signal.SIGKILL)
    for seconds in (step_s, 0):
        programs.append(box.spawn(driver, env=env))
        tell(programs[-1], "visit 1 a")
        clock.step(seconds)
    for program in programs:
        program.wait()
    box.start_daemon(env=clock.env)
    report = final_report(box)
    assert calls(report) == {"a": 3}
    assert 0 < report["job"]["wall_s"] < time.monotonic() - start_s


def test_a_fork_that_cannot_report_is_named_by_its_parent(box, daemon):
    job = Job(box, SHAPES["forks"], 0, before=[])
    job.await_start()
    box.wait_job("running")
    resource.prlimit(job.pids[0], resource.RLIMIT_NOFILE, (1, 1))
    job.allow(3)
    job.process.wait()
    report = final_report(box)
    assert calls(report)["work"] == 3 * CALLS_IN_A_STAGE
    [warning] = report["job"]["warnings"]
    assert warning.startswith("a forked process could not send") and "(3 times)" in warning


@pytest.mark.parametrize("trace", [None, "on"])
def test_nobody_waits_at_the_end_for_a_daemon_that_is_stopped(box, daemon, driver, trace):
    """strace shows how long perfd's thread was prepared to wait, whatever the machine's load."""
    os.kill(daemon, signal.SIGSTOP)
    wait_for(lambda: box.run("ps", "-o", "state=", daemon).stdout == "T\n", "the daemon to stop")
    env = {"PERFD_TRACE": trace}
    traced = box.run("strace", "-fe", "poll,ppoll", driver, input=script("visit 3 a"), env=env)
    waits_ms = [int(text) for text in re.findall(r"\bpoll\(.*\], 1, (\d+)", traced.stderr)]
    assert max(waits_ms, default=0) < 50
    os.kill(daemon, signal.SIGCONT)
    assert calls(final_report(box)) == {"a": 3}


@pytest.mark.parametrize("spare", [0, 1])
def test_a_report_in_a_file_waits_until_the_daemon_has_descriptors(box, daemon, spare):
    """With one to spare it can list the folder, but not open the file."""
    limits = resource.prlimit(daemon, resource.RLIMIT_NOFILE)
    with wire.Client(box.work) as client, wire.Control(box.runtime) as control:
        control.ask("daemon.status")
        resource.prlimit(daemon, resource.RLIMIT_NOFILE, (first_free_fd(daemon) + spare, limits[1]))
        draft = box.runtime / "pending" / "draft"
        draft.write_bytes(client.build(*wire.one_region(3, 1), full=True, ending=1))
        draft.rename(draft.with_suffix(".report"))
        for _ in range(2):  # turns of its loop
            control.ask("daemon.status")
    resource.prlimit(daemon, resource.RLIMIT_NOFILE, limits)
    assert calls(final_report(box)) == {"work": 3}
