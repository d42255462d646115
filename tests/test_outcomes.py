"""Which processes make one job, and what is said about how it ended."""

import os
import pty
import shutil
import signal

import pytest

from harness import calls, descendants, mpirun, wait_for, wait_gone
from harness.scenarios import final_report, live_report, tell, wait_stored


@pytest.fixture
def driver(box):
    return box.compile("driver.c")


def two_steps(box, driver):
    """A script that has made its first step, and waits for a line before the second."""
    steps = f"echo visit 1 step | {driver}; echo between; read x; echo visit 10 step | {driver}"
    job = box.spawn("perfctl", "run", "-o", "out", "--", "sh", "-c", steps)
    job.expect("between")
    # The runner, its command and the first step.
    wait_for(
        lambda: box.json("sql", "out", "SELECT count(*) AS n FROM process")["rows"][0]["n"] == 3
    )
    return job


def kill_all(pids):
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    for pid in pids:
        wait_gone(pid)


@pytest.mark.parametrize("with_daemon", [False, True])
def test_a_script_that_is_killed_between_steps_says_killed(box, driver, with_daemon):
    job = two_steps(box, driver)
    job.signal(signal.SIGSTOP)  # or it may start a new daemon before its own turn
    kill_all([box.daemon_pid()] * with_daemon + [job.pid, *descendants(job.pid)])
    summary = final_report(box)["job"]
    assert summary["state"] == "killed"
    assert any("exit status is not known" in text for text in summary["warnings"])


def test_a_script_stays_monitored_when_perfctl_is_killed_between_steps(box, driver):
    job = two_steps(box, driver)
    kill_all([job.pid])
    vanished = "SELECT 1 FROM process WHERE ending = 'vanished'"
    wait_for(lambda: box.json("sql", "out", vanished)["rows"])
    assert box.jobs()[0]["state"] == "running"
    job.send()
    report = final_report(box)
    assert (report["job"]["state"], calls(report)) == ("finished", {"step": 11})


def test_the_removal_of_the_runtime_directory_is_told(box, driver):
    job = two_steps(box, driver)
    shutil.rmtree(box.runtime)
    job.wait()
    summary = box.json("report", "out")["job"]
    assert summary["state"] == "finished"
    assert any("runtime directory was removed" in text for text in summary["warnings"])


def test_a_restart_mends_the_removal_of_the_runtime_directory(box, driver):
    options = ("--state-dir", box.work / "state")
    box.start_daemon(*options)
    daemon, early = box.daemon_pid(), box.spawn(driver)
    tell(early, "visit 1 step")
    live_report(box, {"step": 1})
    shutil.rmtree(box.runtime)
    tell(early, "visit 10 step")
    os.kill(daemon, signal.SIGTERM)
    wait_gone(daemon)
    box.start_daemon(*options)
    tell(early, "visit 100 step")
    early.wait()
    report = final_report(box)
    assert (report["job"]["state"], calls(report)) == ("finished", {"step": 111})
    assert len(box.jobs()) == 1


def test_a_job_that_only_waits_is_still_saved(box):
    job = box.spawn("perfctl", "run", "-o", "out", "--", "sh", "-c", "echo ready; read x")
    job.expect("ready")
    query = [
        "sqlite3",
        "-readonly",
        "out/profile.db",
        "SELECT saved_ns - start_ns > 1.5e9 FROM job",
    ]
    wait_for(lambda: box.run(*query, check=False).stdout == "1\n", "a save after 1.5 s")


def test_under_a_system_daemon_the_directory_reads_after_everything_is_killed(box, driver):
    daemon = box.start_daemon("--system")
    job = box.spawn("perfctl", "run", "-o", "out", "--", driver)
    tell(job, "visit 3 work")
    copied = ["sqlite3", "-readonly", "out/profile.db", "SELECT name FROM region"]
    wait_for(lambda: "work" in box.run(*copied, check=False).stdout)
    kill_all([job.pid, daemon, *descendants(job.pid)])
    report = box.json("report", "out")
    assert (report["job"]["state"], calls(report)) == ("killed", {"work": 3})


def test_a_job_that_ended_while_no_daemon_ran_reads_as_finished(box, daemon, driver):
    process = box.spawn(driver)
    tell(process, "visit 1 work")
    live_report(box, {"work": 1})
    wait_stored(box)
    box.stop_daemon(signal.SIGKILL)
    tell(process, "visit 1 work")
    process.wait()
    report = box.json("report")
    assert (report["job"]["state"], calls(report)) == ("finished", {"work": 2})


def test_a_daemon_of_ones_own_follows_a_private_one_that_lingers(box):
    box.record("true")
    box.start_daemon()
    assert not box.json("status")["private"]


def test_runs_made_one_after_another_inside_a_launcher_are_separate_jobs(box, driver):
    runs = "; ".join(f"echo visit {n} work | perfctl run -- {driver}" for n in (1, 10, 100))
    box.run(*mpirun(2), "sh", "-c", runs)
    counts = [calls(box.json("report", job["id"]))["work"] for job in box.jobs()]
    assert counts == [200, 20, 2]


@pytest.mark.parametrize("kind", [{"SLURM_STEP_ID": 2**32 - 6}, {"SLURM_PTY_PORT": 1}])
def test_commands_in_an_interactive_slurm_shell_are_separate_jobs(box, daemon, driver, kind):
    shell = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 4}
    main, terminal = pty.openpty()
    # A session's leader gets the first terminal that it opens.
    commands = (
        f"exec 3<>{os.ttyname(terminal)}; echo visit 1 a | {driver}; echo visit 1 b | {driver}"
    )
    box.run("sh", "-c", commands, env=shell | kind)
    os.close(main)
    os.close(terminal)
    assert [(job["ranks"], job["warnings"]) for job in box.jobs()] == [(1, [])] * 2


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(
    ("failure", "state"),
    [("abort", "failed"), ("leave", "failed"), ("crash", "failed"), ("kill", "killed")],
)
def test_the_rank_that_fails_first_decides_the_state(box, failure, state, inside):
    run, program = ["perfctl", "run", "--"], box.compile("mpi_failures.c", link=None, mpi="openmpi")
    box.run(*([*mpirun(2), *run] if inside else [*run, *mpirun(2)]), program, failure, check=False)
    assert final_report(box)["job"]["state"] == state


def test_a_broken_pipe_in_a_script_is_no_kill(box):
    box.perfctl("run", "--", "sh", "-c", "yes | head -1; exit 1", check=False)
    assert box.jobs()[0]["state"] == "failed"


def test_a_relative_output_follows_links_as_the_kernel_does(box):
    (box.work / "real" / "deep").mkdir(parents=True)
    (box.work / "link").symlink_to("real/deep")
    here = box.work / "link"
    box.perfctl("run", "-o", "../new/out/", "--", "true", cwd=here, env={"PWD": here})
    assert (box.work / "real" / "new" / "out" / "profile.db").exists()


def test_a_pipe_that_the_command_closes_is_closed(box):
    reader, writer = os.pipe()
    script = f"exec {writer}>&-; read x"
    job = box.spawn("perfctl", "run", "--", "bash", "-c", script, pass_fds=[writer])
    os.close(writer)
    with os.fdopen(reader) as pipe:
        assert pipe.read() == ""
    job.send()
    job.wait()
