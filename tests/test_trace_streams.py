"""The client's side of a trace: whatever the daemon does, kept + dropped = produced."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import calls, mpirun, need, paths, wait_for
from harness.processes import wait_gone
from harness.scenarios import tell, wait_stored

BACKLOG_EVENTS = 8 << 20
CHUNK_BYTES = 128 << 10
SAMPLES_MAX = 1000  # of the reporter's, whose loss no thread of an archive shows
FLOOD = 3_000_000  # turns of four events


def start(box, *arguments, trace="on", **variables):
    """Run traced.c beside the sandbox's daemon, so that the test can stop or replace that."""
    directory = box.work / "out"
    env = {"PERFD_TRACE": trace, "PERFD_OUTPUT": directory, **variables}
    return box.spawn(box.compile("traced.c"), *arguments, env=env), directory


def step(process):
    count = process.stdout.count("ready")
    process.send("\n")
    process.expect("ready", count + 1)


def rebuilt(box, directory):
    """The profile that the trace gives, by call path."""
    anchor = box.work / "archive" / "traces.otf2"
    box.perfctl("export", directory, "--format", "otf2", "-o", anchor)
    box.run("otf2-print", "--silent", "-Werror", anchor)
    return box.json("report", anchor, "--tree")


def counts(report):
    return {path: row["calls"] for path, row in paths(report).items()}


def await_streaming(box, directory):
    wait_for(lambda: any(directory.glob("spool/*.events")), "the first events")


def unread_bytes(box):
    rows = box.run(need("ss"), "--unix", "--no-header", "src", box.runtime / "trace.sock").stdout
    return sum(int(row.split()[2]) for row in rows.splitlines())


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


@pytest.mark.parametrize(
    ("scenario", "clock"),
    [
        ("churn 40 3000", "auto"),
        ("execs", "auto"),
        ("execs", "monotonic"),
        pytest.param("wide 33000", "auto", marks=pytest.mark.slow),
    ],
)
def test_the_trace_has_every_call(box, scenario, clock):
    program = box.compile("traced.c")
    directory = box.work / "out"
    command = [program, *scenario.split(), program]
    box.perfctl("run", "-o", directory, "--trace", "--", *command, env={"PERFD_CLOCK": clock})

    live = box.json("report", directory, "--tree")
    assert live["job"]["dropped_events"] == 0
    expected = {"churn": 480_000, "execs": 5000}.get(scenario.split()[0])
    assert counts(live).get(("outer",)) == expected
    assert counts(box.json("report", directory / "traces.otf2", "--tree")) == counts(live)


@pytest.mark.slow
def test_a_stopped_daemon_costs_events_but_not_the_profile(box, daemon):
    process, directory = start(box, "bursts", 1000, FLOOD, 1000)
    process.expect("ready")
    step(process)
    await_streaming(box, directory)
    before_mb = resident_mb(process.pid)

    os.kill(box.daemon_pid(), signal.SIGSTOP)
    step(process)
    assert resident_mb(process.pid) - before_mb <= 34
    os.kill(box.daemon_pid(), signal.SIGCONT)
    box.perfctl("tail")  # the backlog has gone once this has its answer
    step(process)
    process.send("\n")
    process.wait()

    job = box.wait_job("finished")
    assert calls(box.json("report", directory))["inner"] == FLOOD + 2000
    assert 0 < job["dropped_events"] <= 4 * FLOOD - BACKLOG_EVENTS * 0.95
    assert any("trace" in text for text in job["warnings"])
    report = rebuilt(box, directory)
    assert report["job"]["dropped_events"] == job["dropped_events"]
    kept = counts(report)["all", "outer"] + counts(report)["all", "outer", "inner"]
    assert abs(2 * kept + job["dropped_events"] - 4 * (FLOOD + 2000)) <= 50  # the reporter's too


def test_a_short_program_keeps_its_trace_when_the_daemon_is_late_to_greet_it(box, daemon):
    os.kill(daemon, signal.SIGSTOP)
    env = {"PERFD_TRACE": "on", "PERFD_TRACE_WAIT": 1, "PERFD_OUTPUT": box.work / "out"}
    process = box.spawn(box.compile("driver.c"), env=env)
    tell(process, "visit 12 a")
    process.close_stdin()
    box.run("sleep", "0.3")  # far beyond the patience of a slice
    os.kill(daemon, signal.SIGCONT)
    process.wait(timeout=20)
    assert box.wait_job("finished")["dropped_events"] == 0
    assert counts(rebuilt(box, box.work / "out"))["a",] == 12


@pytest.mark.slow
def test_threads_wait_for_a_stopped_daemon_when_asked_to(box, daemon):
    process, directory = start(box, "bursts", 1000, FLOOD, PERFD_TRACE_WAIT=1)
    process.expect("ready")
    step(process)
    await_streaming(box, directory)
    before_mb = resident_mb(process.pid)

    os.kill(box.daemon_pid(), signal.SIGSTOP)
    process.send("\n\n")
    wait_for(lambda: resident_mb(process.pid) - before_mb >= 31, "a full backlog")
    os.kill(box.daemon_pid(), signal.SIGCONT)
    process.wait()

    box.wait_job("finished")
    assert counts(rebuilt(box, directory))["all", "outer", "inner"] == FLOOD + 1000


def test_events_wait_for_a_new_daemon(box, daemon):
    process, directory = start(box, "bursts", 1000, 100_000, 1000)
    process.expect("ready")
    step(process)
    await_streaming(box, directory)
    box.perfctl("tail")
    wait_stored(box)
    box.stop_daemon(signal.SIGKILL)
    step(process)
    box.start_daemon()
    step(process)
    process.send("\n")
    process.wait()

    box.wait_job("finished")
    assert counts(rebuilt(box, directory))["all", "outer", "inner"] == 102_000


def test_events_that_die_with_a_daemon_are_counted_though_the_process_has_gone(box, daemon):
    process = box.spawn(box.compile("driver.c"), env={"PERFD_TRACE": "on"})
    tell(process, "visit 500 a")
    wait_for(lambda: box.json("status")["trace_events"] >= 1000, "the first events")
    wait_stored(box)
    os.kill(daemon, signal.SIGSTOP)
    tell(process, "visit 5000 a")
    wait_for(lambda: unread_bytes(box) > 40_000, "the others in the daemon's socket")
    process.wait()
    box.stop_daemon(signal.SIGKILL)
    box.start_daemon()
    wait_for(lambda: box.json("status")["trace_events"], "the spool to be counted")
    job = box.wait_job("finished")
    assert 10_000 <= job["dropped_events"] <= job["trace"]["events"] - 1000
    assert "on their way to a daemon that was stopped or killed" in str(job["warnings"])


def test_events_that_die_with_a_daemon_are_counted(box, daemon):
    process, directory = start(box, "bursts", 1000, 100_000, 1000)
    process.expect("ready")
    step(process)
    await_streaming(box, directory)
    box.perfctl("tail")
    wait_stored(box)
    stopped = box.daemon_pid()
    os.kill(stopped, signal.SIGSTOP)
    step(process)
    wait_for(lambda: unread_bytes(box) > CHUNK_BYTES, "a whole piece in the daemon's socket")
    os.kill(stopped, signal.SIGKILL)
    wait_gone(stopped)
    box.start_daemon()
    step(process)
    process.send("\n")
    process.wait()

    job = box.wait_job("finished")
    trace = rebuilt(box, directory)
    missing = 4 * (102_000 - counts(trace)["all", "outer"])
    assert CHUNK_BYTES // 8 < trace["job"]["dropped_events"] == pytest.approx(missing, abs=4)
    assert 0 <= job["dropped_events"] - trace["job"]["dropped_events"] < SAMPLES_MAX
    assert any("the trace has gaps" in text for text in job["warnings"])


def test_a_traced_program_with_no_daemon_runs_as_ever(box):
    process, directory = start(box, "churn", 1, FLOOD // 4)
    result = process.wait()
    assert (result.stdout, result.stderr) == (f"outer {FLOOD}\n", "")
    assert not directory.exists()


def test_a_window_has_every_call_of_a_thinned_path(box, daemon):
    process, directory = start(box, "spin", trace="off")
    process.expect("ready")

    def is_thinned():
        return box.jobs() and any(row["estimated"] for row in box.json("report")["regions"])

    wait_for(is_thinned, "thinned timing")
    for _ in range(3):
        box.perfctl("trace", "start", "--for", "100ms")
    process.send("\n")
    process.wait()

    box.wait_job("finished")
    found = counts(rebuilt(box, directory))
    assert found["spinning",] == 0
    assert found["spinning", "outer"] > 20_000
    assert abs(found["spinning", "outer"] - found["spinning", "outer", "inner"]) <= 3


def test_a_signal_handler_s_events_are_kept_or_counted(box):
    directory = box.work / "out"
    command = [box.compile("traced.c"), "interrupted", 500_000]
    box.perfctl("run", "-o", directory, "--trace", "--", *command)

    live, report = box.json("report", directory), box.json("report", directory / "traces.otf2")
    assert calls(report)["outer"] == calls(report)["inner"] == 500_000
    assert calls(live)["handler"] > 10
    missing = calls(live)["handler"] - calls(report)["handler"]
    assert 2 * missing == live["job"]["trace"]["dropped_events"]


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_a_receive_has_the_number_of_its_send(box, mpi):
    directory = box.work / "out"
    program = box.compile("mpi_pairing.c", link=None, mpi=mpi)
    box.perfctl("run", "-o", directory, "--trace", "--", *mpirun(2, mpi), program)

    events = box.run("otf2-print", directory / "traces.otf2").stdout
    for kind in ("SEND", "I?RECV"):
        pattern = rf'^MPI_{kind} .*Length: (\d+).*\n.*"perfd::sequence".*; (\d+)\)'
        found = sorted(tuple(map(int, pair)) for pair in re.findall(pattern, events, re.MULTILINE))
        assert found == [(size, size) for size in range(1, 13)]
