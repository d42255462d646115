"""Switching the trace of real jobs, and the archives that they leave; otf2-print is the judge."""

import os
import re
import shutil
import signal
from collections import Counter, defaultdict

import pytest

from harness import calls, mpirun, need, wait_for
from harness.processes import descendants, wait_gone
from harness.scenarios import figures, live_report, script, tell
from kits.wire import Control

EVENT = re.compile(r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: "(.*)" <', re.MULTILINE)


class Archive:
    """The entries and exits of a valid archive, by rank."""

    def __init__(self, box, directory):
        anchor = box.work / directory / "traces.otf2"
        box.run(need("otf2-print"), "--silent", "-Werror", anchor)
        self.entries, self.times, stacks = (
            defaultdict(Counter),
            defaultdict(list),
            defaultdict(list),
        )
        for kind, location, time, name in EVENT.findall(box.run("otf2-print", anchor).stdout):
            self.times[name].append(int(time) / 1e9)
            if kind == "ENTER":
                self.entries[int(location) & 0xFFFFFFFF][name] += 1
                stacks[location].append(name)
            else:
                assert stacks[location].pop() == name
        assert not any(stacks.values())
        self.total = sum(self.entries.values(), Counter())

    def counts(self, *names):
        return [self.total[name] for name in names]


@pytest.fixture(scope="module")
def driver(module_box):
    return module_box.compile("driver.c")


def trace(box, verb, *options, **keys):
    patience = ["--timeout", "60s"] if verb in ("start", "stop") else []
    return box.perfctl("trace", verb, *patience, *options, **keys)


def start_driver(box, driver, *options):
    process = box.spawn("perfctl", "run", "-o", "out", *options, "--", driver)
    tell(process, "begin outer", "visit 2 early")
    live_report(box, {"early": 2})
    return process


def wait_archive(box, directory="out"):
    wait_for((box.work / directory / "traces.otf2").exists, "the archive")
    return Archive(box, directory)


class Ring:
    """programs/stepper.c on three ranks, under perfctl run."""

    def __init__(self, box, *options):
        program = box.compile("stepper.c", link="perfd-mpi", mpi="openmpi")
        self.process = box.spawn("perfctl", "run", "-o", "out", *options, "--", *mpirun(3), program)
        self.pids = [int(pid) for pid in figures(self.process.expect("pid2")).values()]
        self.box, self.steps, self.inputs = box, 0, 1
        self.step(1)

    def step(self, count):
        """Returns when rank 0 waits for input again, and the others in MPI_Bcast."""
        self.steps += count
        self.inputs += 1
        self.process.send(f"{count}\n")
        live_report(self.box, {"input": self.inputs, "MPI_Bcast": 3 * self.inputs - 1})


@pytest.mark.parametrize(
    ("options", "value"),
    [
        (["--trace"], "on"),
        (["--trace", "--"], "on"),
        (["--trace", "-q"], "on"),
        (["--trace", "last:10s"], "last:10s"),
        (["--trace=last:10s", "--"], "last:10s"),
        (["--trace", "off"], "off"),
    ],
)
def test_the_option_never_takes_the_command_for_its_operand(box, options, value):
    assert box.perfctl("run", *options, "printenv", "PERFD_TRACE").stdout == f"{value}\n"


@pytest.mark.parametrize("value", ["last:", "last:0s", "last:soon", "10s"])
def test_a_wrong_operand_is_refused_before_the_job_starts(box, value):
    result = box.perfctl("run", "--trace", value, "--", "true", check=False)
    assert result.returncode == 2 and "last:10s" in result.stderr and box.jobs() == []


def test_run_leaves_an_archive_and_keeps_the_exit_status(box, driver):
    lines = script("begin outer", "visit 1000 inner", "end outer", "exit 3")
    result = box.perfctl("run", "--trace", "-o", "out", driver, input=lines, check=False)
    assert result.returncode == 3 and "out/traces.otf2" in result.stderr
    assert Archive(box, "out").counts("outer", "inner") == [1, 1000]
    job = box.json("report", "out")["job"]
    assert (job["trace"]["mode"], job["trace"]["on"], job["dropped_events"]) == ("all", False, 0)
    assert job["trace"]["events"] >= 2002
    on_disk = sum(file.stat().st_size for file in (box.work / "out/spool").iterdir())
    assert job["trace"]["spool_bytes"] == on_disk

    box.perfctl("save", "out", "copy")
    assert Archive(box, "copy").counts("outer", "inner") == [1, 1000]
    shutil.rmtree(box.work / "copy/spool")
    box.perfctl("save", "copy", "second-copy")
    assert Archive(box, "second-copy").counts("outer", "inner") == [1, 1000]


def test_a_job_without_tracing_has_none(box, driver):
    process = start_driver(box, driver)
    assert "perfctl trace start 1" in box.perfctl("trace").stdout
    assert "trace start 1 --last" in trace(box, "dump", check=False).stderr
    assert "no archive" in trace(box, "stop").stderr
    assert "trace" not in process.wait().stderr
    assert box.jobs()[0]["trace"] is None
    assert not {"spool", "traces.otf2"} & set(os.listdir(box.work / "out"))
    assert "not running" in trace(box, "start", check=False).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--for", "0"], "--for takes a time"),
        (["--last", "soon"], "--last takes a time"),
        (["--ranks", "1"], "has no rank 1"),
        (["-o", "new"], "-o needs --for"),
        (["--for", "1s", "-o", "out"], "not empty"),
    ],
)
def test_a_wrong_start_changes_nothing(box, driver, options, cause):
    start_driver(box, driver)
    result = trace(box, "start", *options, check=False)
    assert result.returncode and cause in result.stderr
    assert box.json("trace")["switches"] == []


def test_windows_hold_exactly_their_events_and_outlast_the_daemon(box, driver):
    process = start_driver(box, driver)
    assert "tracing is on" in trace(box, "start").stdout
    tell(process, "visit 30 first", "begin straddling")
    stopped = trace(box, "stop", "--json").json()
    assert (stopped["archive"], stopped["written"]) == (str(box.work / "out/traces.otf2"), True)
    assert Archive(box, "out").total == {"outer": 1, "first": 30, "straddling": 1}

    tell(process, "end straddling", "visit 400 between")
    trace(box, "start", "out")
    box.stop_daemon(signal.SIGKILL)
    wait_for(lambda: box.perfctl("status", check=False).returncode == 0 and box.daemon_pid())
    wait_for(lambda: [group["state"] for group in box.json("trace")["groups"]] == ["on"])
    tell(process, "visit 5000 second", "end outer")
    process.wait()
    names = ["early", "first", "between", "second", "outer"]
    assert Archive(box, "out").counts(*names) == [0, 30, 0, 5000, 2]
    report = box.json("report", "out")
    assert [calls(report)[name] for name in names] == [2, 30, 400, 5000, 1]
    assert (report["job"]["trace"]["mode"], report["job"]["dropped_events"]) == ("windows", 0)


def test_a_process_that_starts_later_is_traced_too(box, driver):
    job = box.spawn("perfctl", "run", "-o", "out", "--", "sh", "-c", f"read go; exec {driver}")
    box.wait_job("running")
    assert "as they start" in trace(box, "start").stdout
    job.send("go\n")
    job.send(script("visit 1 unsure"))
    wait_for(lambda: any(group["state"] == "on" for group in box.json("trace")["groups"]))
    job.send(script("visit 7 late"))
    job.wait()
    assert Archive(box, "out").counts("late") == [7]


@pytest.mark.schemas
def test_a_timed_window_ends_by_itself_and_leaves_its_archive(box, driver):
    process = start_driver(box, driver)
    started = trace(box, "start", "--for", "700ms", "--json").json()
    assert (started["for_s"], started["written"]) == (0.7, False)
    entered, left = wait_archive(box).times["outer"]
    assert 0 < left - entered < 5
    assert box.jobs()[0]["state"] == "running" and not box.jobs()[0]["trace"]["on"]

    tell(process, "visit 3 after")
    assert "window/traces.otf2" in trace(box, "start", "--for", "300ms", "-o", "window").stdout
    assert Archive(box, "window").total == {"outer": 2}


def test_windows_of_some_ranks_and_of_ranks_that_are_blocked_throughout(box):
    ring = Ring(box)
    trace(box, "start")
    trace(box, "stop", "-o", "blocked")
    waiting = {"solve": 1, "MPI_Bcast": 1}
    assert Archive(box, "blocked").entries == {0: {"solve": 1, "input": 1}, 1: waiting, 2: waiting}

    assert "ranks 0,2" in trace(box, "start", "--ranks", "0,2").stdout
    states = {group["state"]: group["ranks"] for group in box.json("trace")["groups"]}
    assert states == {"on": [0, 2], "off": [1]}
    ring.step(10)
    trace(box, "stop", "--ranks", "0")
    ring.step(100)
    ring.process.wait()
    entries = Archive(box, "out").entries
    assert [entries[rank]["MPI_Sendrecv"] for rank in range(3)] == [10, 0, 110]


def test_a_rank_that_was_never_traced_is_not_said_to_be_missing_from_the_job(box):
    ring = Ring(box)
    trace(box, "start", "--ranks", "0,2")
    trace(box, "stop", "-o", "some")
    assert box.json("report", "some/traces.otf2")["job"]["warnings"] == [
        "the trace lacks rank 1 of 3; the figures cover only the others"
    ]
    ring.process.wait()


def test_a_stopped_process_is_named_and_switches_when_it_goes_on(box, driver):
    process = start_driver(box, driver)
    tell(process, "pid self")
    pid = int(figures(process.stdout)["self"])
    os.kill(pid, signal.SIGSTOP)
    result = box.perfctl("trace", "start", "--timeout", "300ms", check=False)
    assert result.returncode == 1 and "(stopped)" in result.stderr
    assert box.json("trace")["groups"][0]["state"] == "pending"
    os.kill(pid, signal.SIGCONT)
    wait_for(lambda: box.json("trace")["groups"][0]["state"] == "on")


def test_filters_and_global_start_shape_the_trace_as_they_do_the_profile(box, driver):
    (box.work / "f").write_text(
        "exclude noise\nglobal_start [ region step : 3 ]\nglobal_stop [ region step : 4 ]\n"
    )
    lines = script(*["begin step", "visit 10 work", "visit 100 noise", "end step"] * 6)
    box.perfctl("run", "--trace", "--filter", "f", "-o", "out", driver, input=lines)
    assert Archive(box, "out").total == {"step": 2, "work": 20}


def test_dumps_go_on_tracing_and_are_never_replaced(box, driver):
    process = start_driver(box, driver, "--trace", "last:1h")
    tell(process, "visit 10 a")
    assert str(box.work / "out/dump-1/traces.otf2") in trace(box, "dump").stdout
    tell(process, "visit 5 a")
    assert trace(box, "dump", "--json").json()["archive"].endswith("out/dump-2/traces.otf2")
    trace(box, "dump", "-o", "mine")
    assert "not empty" in trace(box, "dump", "-o", "mine", check=False).stderr
    trace(box, "dump", "-o", "mine/named.otf2")
    box.run("otf2-print", "--silent", "-Werror", "mine/named.otf2")
    assert "in the way" in trace(box, "dump", "-o", "mine/named.otf2", check=False).stderr
    tell(process, "visit 1 a")
    process.wait()
    places = ["out/dump-1", "out/dump-2", "mine", "out"]
    assert [Archive(box, place).total["a"] for place in places] == [10, 15, 15, 16]
    assert box.jobs()[0]["trace"]["last_s"] == 3600


def test_the_flight_recorder_of_a_running_job_forgets(box, driver):
    process = start_driver(box, driver)
    assert "keeping the last" in trace(box, "start", "--last", "300ms").stdout
    tell(process, "visit 100 old")

    def has_forgotten():
        tell(process, "visit 100 new")
        anchor = trace(box, "dump", "--json").json()["archive"]
        return not Archive(box, os.path.dirname(anchor)).total["old"]

    wait_for(has_forgotten)
    process.send(script("visit 3 last", "exit 0"))
    process.wait()
    assert Archive(box, "out").counts("old", "last", "outer") == [0, 3, 1]


@pytest.mark.parametrize("how", ["crash", "abort"])
def test_the_flight_recorder_is_written_when_a_rank_fails(box, how):
    program = box.compile("mpi_failures.c", link="perfd-mpi", mpi="openmpi")
    command = ["run", "--trace", "last:1m", "-o", "out", "--", *mpirun(2), program, how]
    assert box.perfctl(*command, check=False).returncode != 0
    failed = Archive(box, "out").entries[1]
    assert (failed["MPI_Barrier"], failed["MPI_Abort"]) == (1, how == "abort")


def flush(box):
    with Control(box.runtime) as control:
        assert control.ask("trace.flush", job="1", timeout_s=60)["result"]["complete"]


def test_the_flight_recorder_is_written_when_a_rank_is_killed(box):
    ring = Ring(box, "--trace=last:1m")
    ring.step(20)
    flush(box)
    os.kill(ring.pids[1], signal.SIGKILL)
    wait_gone(ring.process.pid)  # with stdin open, or the others would race into MPI_Finalize
    assert ring.process.wait(check=False).returncode != 0
    assert Archive(box, "out").entries[1]["step"] == 21


def test_the_flight_recorder_is_dumped_when_the_job_outlives_a_crash(box, driver):
    (box.work / "doomed").write_text(script("pid doomed", "visit 5 last-words", "sleep 600"))
    command = f"{driver} < doomed & exec {driver}"
    job = box.spawn("perfctl", "run", "-o", "out", "--trace=last:2m", "--", "sh", "-c", command)
    pid = int(figures(job.expect("doomed"))["doomed"])
    live_report(box, {"last-words": 5})
    tell(job, "visit 7 meanwhile")
    os.kill(pid, signal.SIGSEGV)
    assert wait_archive(box, "out/crash-1").counts("last-words", "meanwhile") == [5, 7]
    wait_for(lambda: any("crash-1/traces.otf2" in text for text in box.jobs()[0]["warnings"]))
    job.wait(check=False)
    assert [path.name for path in (box.work / "out").glob("crash-*")] == ["crash-1"]


def test_the_flight_recorder_goes_on_after_a_timed_window_and_keeps_it(box, driver):
    process = start_driver(box, driver, "--trace", "last:300ms")
    trace(box, "start", "--for", "2s")
    tell(process, "visit 9 inside")
    wait_archive(box)
    wait_for(lambda: box.json("trace")["groups"][0]["last_s"] == 0.3)
    tell(process, "visit 100 old")

    def has_forgotten():
        tell(process, "visit 100 new")
        anchor = trace(box, "dump", "--json").json()["archive"]
        return not Archive(box, os.path.dirname(anchor)).total["old"]

    wait_for(has_forgotten)
    process.send(script("visit 3 last", "exit 0"))
    process.wait()
    assert Archive(box, "out").counts("inside", "old", "last") == [9, 0, 3]
    summary = box.jobs()[0]["trace"]
    assert (summary["mode"], summary["last_s"], summary["dropped_events"]) == ("last", 0.3, 0)


def test_a_directory_names_its_job_from_the_first_moment(box, driver):
    process = start_driver(box, driver)
    (box.work / "out/profile.db").unlink()  # as it is before the first checkpoint
    assert calls(box.json("report", "out"))["early"] == 2
    process.wait(check=False)


def test_after_sigkill_to_everything_the_spool_still_makes_an_archive(box):
    ring = Ring(box, "--trace")
    ring.step(500)
    flush(box)
    victims = [ring.process.pid, box.daemon_pid(), *descendants(ring.process.pid)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in victims:
            os.kill(pid, number)
    for pid in victims:
        wait_gone(pid)
    assert not (box.work / "out/traces.otf2").exists()
    box.perfctl("export", "out", "--format", "otf2")
    assert Archive(box, "out").counts("step", "MPI_Sendrecv", "solve") == [1503, 1503, 3]


def test_a_damaged_spool_does_not_replace_the_archive(box, driver):
    box.perfctl("run", "--trace", "-o", "out", "--", driver, input=script("visit 40000 a"))
    for file in (box.work / "out/spool").rglob("*.events"):
        data = bytearray(file.read_bytes())
        data[len(data) // 2] ^= 0xFF
        file.write_bytes(data)
    result = box.perfctl("export", "out", "--format", "otf2", check=False)
    assert result.returncode == 1
    assert "the earlier archive stays" in result.stderr
    assert Archive(box, "out").total == {"a": 40000}


def test_the_daemon_writes_the_archive_of_a_program_started_directly(box, driver):
    daemon = box.start_daemon("--idle-exit", "1s")
    settings = {"PERFD_TRACE": "on", "PERFD_OUTPUT": box.work / "out"}
    box.run(driver, input=script("visit 12 a"), env=settings)
    wait_gone(daemon)
    assert Archive(box, "out").total == {"a": 12}


def test_the_daemon_writes_the_archive_when_run_was_killed(box, driver):
    process = start_driver(box, driver, "--trace")
    process.signal(signal.SIGKILL)
    process.send(script("visit 4 orphaned", "exit 0"))
    assert wait_archive(box).counts("early", "orphaned") == [2, 4]


def test_a_failed_conversion_says_how_to_redo_it(box, driver):
    process = start_driver(box, driver, "--trace")
    (box.work / "out/traces.otf2/in-the-way").mkdir(parents=True)
    result = process.wait()
    assert "perfctl export out --format otf2" in result.stderr
    assert calls(box.json("report", "out"))["early"] == 2


def test_the_daemon_warns_of_its_own_failed_conversion(box, driver):
    box.start_daemon()
    process = box.spawn(driver, env={"PERFD_TRACE": "on", "PERFD_OUTPUT": box.work / "out"})
    tell(process, "visit 1 a")
    live_report(box, {"a": 1})
    (box.work / "out/traces.otf2/in-the-way").mkdir(parents=True)
    process.wait()
    assert "perfctl export 1 --format otf2" in wait_for(lambda: box.jobs()[0]["warnings"])[0]


@pytest.mark.slow
def test_ctrl_c_ends_only_the_conversion(box, driver):
    process = start_driver(box, driver, "--trace", "--trace-wait")
    process.send(script("visit 10000000 flood", "exit 3"))
    wait_for(lambda: list((box.work / "out").glob(".traces*")), "the conversion")
    os.killpg(process.pid, signal.SIGINT)
    result = process.wait(check=False)
    assert result.returncode == 3 and "perfctl export out --format otf2" in result.stderr
    assert not list((box.work / "out").glob("*traces*"))
    assert box.jobs()[0]["dropped_events"] == 0


def test_gaps_are_counted_and_told_and_leave_the_profile_whole(box, driver):
    box.start_daemon()
    process = start_driver(box, driver, "--trace", "--exact")
    flush(box)
    os.kill(box.daemon_pid(), signal.SIGSTOP)
    tell(process, "visit 6000000 flood")
    os.kill(box.daemon_pid(), signal.SIGKILL)
    box.start_daemon()
    live_report(box, {"flood": 6000000})
    process.signal(signal.SIGKILL)
    job = wait_for(lambda: box.jobs()[0]["dropped_events"] and box.jobs()[0])
    assert job["dropped_events"] == job["trace"]["dropped_events"] < job["trace"]["events"]
    text = box.perfctl("report").stdout
    assert "the trace has gaps" in text and "--trace-wait" in text and "dropped call" not in text


def test_the_daemon_hands_out_only_files_of_the_spool(box, driver):
    box.start_daemon()
    box.run(driver, input=script("visit 12 a"), env={"PERFD_TRACE": "on"})
    box.wait_job("finished")
    with Control(box.runtime) as control:
        files = control.ask("spool.list", job="1")["result"]["files"]
        assert sum(file["bytes"] for file in files) > 0
        for keys in [{"name": "../profile.db"}, {"job": "1/../1"}, {"offset": -1}]:
            request = {"job": "1", "name": files[0]["name"], "offset": 0} | keys
            assert control.ask("spool.read", **request)["error"]["code"] == "invalid"
        assert control.ask("spool.list", job="2")["error"]["code"] == "not_found"
    box.perfctl("save", "1", "copy")
    assert Archive(box, "copy").total == {"a": 12}
