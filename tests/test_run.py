"""`perfctl run`: the job notices nothing, and leaves an experiment directory."""

import fcntl
import os
import pty
import re
import signal
import sys
import termios

import pytest

from harness import Result, calls, is_alive, mpirun, wait_for, wait_gone
from harness.scenarios import final_report, live_report, script, tell, without_perfd


@pytest.fixture
def driver(box):
    return box.compile("driver.c")


def test_a_run_leaves_a_directory_and_a_summary(box, driver):
    result = box.perfctl("run", "--", driver, input=script("visit 3 solve", "say hello"))
    [directory] = box.work.iterdir()
    [job] = box.jobs()
    assert re.fullmatch(rf"perfd-\d{{8}}_\d{{4}}_{job['id']}", directory.name)
    assert (directory / "profile.db").is_file()
    assert result.stdout == "hello\n"
    assert directory.name in result.stderr
    assert "solve" in result.stderr
    assert len(result.stderr.splitlines()) <= 20
    assert job["state"] == "finished"
    for source in ([], [job["id"]], [directory], [directory.name]):
        assert calls(box.json("report", *source)) == {"solve": 3}


def test_the_directory_stands_alone(box, driver):
    moved = box.record(driver, input=script("visit 3 solve")).rename(box.work / "moved")
    report = box.json("report", moved, env={"PERFD_RUNTIME_DIR": box.root / "elsewhere"})
    assert (report["job"]["state"], calls(report)) == ("finished", {"solve": 3})


def test_stdin_stdout_and_arguments_pass_untouched(box):
    data = bytes(range(256)).decode(errors="surrogateescape") * 2000
    assert box.perfctl("run", "--", "cat", input=data).stdout == data
    words = ["two words", "", "--json", "-o", "$HOME", "*", "\udcff"]
    result = box.perfctl("run", "--", "printf", "[%s]", *words)
    assert result.stdout == "".join(f"[{word}]" for word in words)


def test_options_after_the_command_belong_to_the_command(box):
    assert box.perfctl("run", "echo", "-o", "--help").stdout == "-o --help\n"


@pytest.mark.parametrize(("status", "state"), [(0, "finished"), (1, "failed"), (255, "failed")])
def test_the_exit_status_passes_through(box, status, state):
    result = box.perfctl("run", "--", "sh", "-c", f"echo oops >&2; exit {status}", check=False)
    assert result.returncode == status
    assert "oops\n" in result.stderr
    assert box.jobs()[0]["state"] == state


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGINT, signal.SIGKILL, signal.SIGPIPE])
def test_death_by_a_signal_passes_through(box, number):
    program = box.compile("signals.c")
    assert box.perfctl("run", program, "raises", int(number), check=False).returncode == -number
    assert box.jobs()[0]["state"] in ("failed", "killed")


def test_the_status_passes_through_when_nobody_reads_stderr(box):
    reader, writer = os.pipe()
    os.close(reader)
    result = box.perfctl("run", "--", "sh", "-c", "exit 3", stderr=writer, check=False)
    os.close(writer)
    assert result.returncode == 3


@pytest.mark.parametrize(
    ("source", "scenario"), [("signals.c", "dispositions"), ("surroundings.c", "descriptors")]
)
def test_the_job_inherits_what_it_would_have(box, source, scenario):
    def inherit():
        signal.signal(signal.SIGQUIT, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    command = [without_perfd(box, source), scenario]
    with open(os.devnull) as extra:
        options = {"preexec_fn": inherit, "pass_fds": [extra.fileno()]}
        expected = box.run(*command, **options).stdout
        assert box.perfctl("run", "--", *command, **options).stdout == expected


def test_closed_standard_descriptors_stay_closed(box):
    check = "test ! -e /proc/self/fd/0 && test ! -e /proc/self/fd/1 && test ! -e /proc/self/fd/2"
    box.run("sh", "-c", 'exec perfctl run -o out -- sh -c "$0" <&- >&- 2>&-', check)
    assert box.json("report", "out")["job"]["state"] == "finished"


def test_the_users_own_preload_stays_in_front(box):
    own = box.env.get("LD_PRELOAD", "libm.so.6")
    result = box.perfctl("run", "--", "printenv", "LD_PRELOAD", env={"LD_PRELOAD": own})
    assert result.stdout.startswith(f"{own}:")


def count_signals(box, number, **options):
    command = ["perfctl", "run", "--", without_perfd(box, "signals.c"), "counts", int(number)]
    run = box.spawn(*command, **options)
    run.expect("counting")
    return run


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2]
)
def test_a_signal_to_perfctl_reaches_the_job(box, number):
    run = count_signals(box, number)
    run.signal(number)
    run.expect("ready")
    assert run.wait().stdout.endswith("caught 1\n")


def test_sigterm_to_perfctl_ends_the_job_and_keeps_its_data(box):
    run = box.spawn("perfctl", "run", "-o", "out", "--", box.compile("signals.c"), "waits")
    run.expect("ready")
    run.signal(signal.SIGTERM)
    assert run.popen.wait(60) == -signal.SIGTERM
    report = box.json("report", "out")
    assert (report["job"]["state"], calls(report)) == ("killed", {"before": 3, "open": 1})


def test_ctrl_c_on_a_terminal_arrives_once_and_spares_the_daemon(box):
    keyboard, terminal = pty.openpty()
    run = count_signals(
        box, signal.SIGINT, stdin=terminal, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    )
    daemon = box.daemon_pid()
    # With perfctl held back, a second delivery cannot merge with the first.
    run.signal(signal.SIGSTOP)
    os.waitpid(run.pid, os.WUNTRACED)
    os.write(keyboard, b"\x03")
    run.expect("ready")
    run.signal(signal.SIGCONT)
    wait_for(lambda: is_asleep_with_no_signal_pending(run.pid), "perfctl to take its signal")
    assert box.daemon_pid() == daemon
    os.write(keyboard, b"\n")
    assert run.wait().stdout.endswith("caught 1\n")
    os.close(keyboard)
    os.close(terminal)


def is_asleep_with_no_signal_pending(pid):
    with open(f"/proc/{pid}/status") as file:
        status = file.read()
    return "State:\tS" in status and re.search(r"ShdPnd:\t0+\n", status)


def test_the_daemon_does_not_hold_a_pipeline_open(box):
    result = box.run("sh", "-c", "perfctl run -- echo hello 2>&1 3>&1 | cat")
    assert "hello" in result.stdout
    assert box.daemon_pid()


def test_a_plain_program_is_recorded_as_a_process(box):
    report = box.json("report", box.record("sleep", "0.3"))
    assert (report["job"]["state"], report["job"]["ranks"]) == ("finished", 1)
    [root] = report["regions"]
    assert root["name"] == "(root)"
    assert 0.299 <= root["inclusive_s"] <= report["job"]["wall_s"] + 0.001


def test_a_launch_that_never_initialises_mpi_says_so(box):
    result = box.perfctl("run", "--", *mpirun(2), sys.executable, "-c", "pass")
    assert box.jobs()[0]["state"] == "finished"
    for text in (result.stderr, box.perfctl("report").stdout):
        assert "MPI calls or regions" in text and "warning" not in text


def test_a_static_program_runs_and_gets_a_word_of_explanation(box):
    program = box.compile("surroundings.c", link=None, flags=["-DWITHOUT_PERFD", "-static"])
    result = box.perfctl("run", "--", program, "plain")
    assert result.stdout == "done\n"
    assert "static" in result.stderr


def test_all_programs_of_a_script_are_one_job(box, driver):
    commands = 'echo "visit 2 a" | "$0"; echo "visit 3 a" | "$0"'
    assert calls(box.json("report", box.record("sh", "-c", commands, driver))) == {"a": 5}
    assert len(box.jobs()) == 1


def test_a_process_that_outlives_the_command_stays_in_the_job(box, driver):
    os.mkfifo(box.work / "orders")
    with open(box.work / "orders", "r+b", buffering=0) as orders:
        orders.write(script("visit 1 a", "say started", "sleep 0.3").encode())
        run = box.spawn("perfctl", "run", "-o", "out", "sh", "-c", '"$0" <orders & cat', driver)
        live_report(box, {"a": 1})
        run.wait()
        assert box.jobs()[0]["state"] == "running"
        orders.write(script("visit 2 a").encode())
    box.wait_job("finished")
    assert calls(box.json("report", "out")) == {"a": 3}


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
@pytest.mark.parametrize("output", [[], ["-o", "out"]], ids=["default", "named"])
@pytest.mark.sanitize_with(mpi="mpich")
def test_inside_the_launcher_all_ranks_make_one_job(box, mpi, output):
    program = box.compile("stepper.c", mpi=mpi)
    result = box.run(*mpirun(3, mpi), "perfctl", "run", *output, "--", program, input="10\n")
    [directory] = box.work.iterdir()
    report = box.json("report", directory)
    assert (report["job"]["state"], report["job"]["ranks"]) == ("finished", 3)
    assert calls(report)["MPI_Sendrecv"] == 30
    assert result.stderr.count("MPI_Init") == 1, "one summary for the whole job"


def test_a_linked_program_needs_only_a_daemon_and_mpirun(box, daemon):
    job = box.spawn(*mpirun(2), box.compile("stepper.c", link="perfd-mpi", mpi="openmpi"))
    job.send("50\n")
    live_report(box, {"MPI_Sendrecv": 100, "solve": 2, "input": 2})
    live = box.json("query", "--tree")
    assert (live["job"]["state"], live["job"]["ranks"]) == ("running", 2)
    assert calls(live)["solve", "step", "MPI_Sendrecv"] == 100
    job.send("25\n")
    job.wait()
    assert calls(final_report(box))["MPI_Sendrecv"] == 150
    pairs = {(p["from"], p["to"]): (p["messages"], p["bytes"]) for p in box.json("comm")["pairs"]}
    assert pairs == {(0, 1): (75, 75 * 128), (1, 0): (75, 75 * 128)}


def test_a_linked_program_under_run_counts_each_call_once(box):
    program = box.compile("stepper.c", link="perfd-mpi", mpi="openmpi")
    directory = box.record(*mpirun(2), program, input="10\n")
    assert calls(box.json("report", directory))["MPI_Sendrecv"] == 20


@pytest.mark.parametrize("runtime", ["run", "absent"])
def test_with_no_daemon_a_linked_program_is_silent(box, driver, runtime):
    env = {"PERFD_RUNTIME_DIR": box.root / runtime}
    lines = script("begin a", "end stray", "sleep 0.25", "say hello", "exit 3")
    assert box.run(driver, input=lines, env=env, check=False) == Result(3, "hello\n", "")
    assert not [*box.work.iterdir(), *box.runtime.iterdir()]
    assert not (box.root / "absent").exists()


@pytest.mark.parametrize(("command", "status"), [("no-such-program", 127), ("./not-runnable", 126)])
def test_a_command_that_cannot_start_leaves_nothing(box, command, status):
    (box.work / "not-runnable").write_text("text")
    result = box.perfctl("run", "--", command, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert command in result.stderr
    assert os.listdir(box.work) == ["not-runnable"]
    assert box.jobs() == []


@pytest.mark.parametrize("output", ["full", "full/precious", "full/precious/below", "/proc/out"])
def test_an_unusable_directory_is_refused_before_the_job_starts(box, output):
    (box.work / "full").mkdir()
    (box.work / "full" / "precious").write_text("results")
    result = box.perfctl("run", "-o", output, "--", "echo", "started", check=False)
    assert (result.returncode != 0, result.stdout) == (True, "")
    assert output in result.stderr
    assert os.listdir(box.work / "full") == ["precious"]
    assert (box.work / "full" / "precious").read_text() == "results"


def test_an_earlier_experiment_is_never_overwritten(box, driver):
    directory = box.record(driver, input=script("visit 1 first"))
    assert box.perfctl("run", "-o", directory, "--", "true", check=False).returncode != 0
    assert calls(box.json("report", directory)) == {"first": 1}


@pytest.mark.parametrize("name", ["empty", "new/and/nested", "with space 計算/", "odd\udcff"])
def test_perfd_output_names_the_directory(box, driver, name):
    (box.work / "empty").mkdir()
    box.perfctl("run", "--", driver, input=script("visit 1 a"), env={"PERFD_OUTPUT": name})
    assert (box.work / name / "profile.db").is_file()
    assert calls(box.json("report", name)) == {"a": 1}


def test_perfd_output_works_for_a_program_started_directly(box, daemon, driver):
    box.run(driver, input=script("visit 1 a"), env={"PERFD_OUTPUT": "out"})
    box.wait_job("finished")
    assert calls(box.json("report", "out")) == {"a": 1}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run"], "command"),
        (["run", "--no-such-option", "true"], "--no-such-option"),
        (["run", "--memory", "plenty", "true"], "plenty"),
        (["report", "12345"], "12345"),
        (["report", "folder"], "folder"),
        (["save", "12345", "out"], "12345"),
    ],
)
def test_errors_name_their_cause(box, daemon, arguments, named):
    (box.work / "folder").mkdir()
    result = box.perfctl(*arguments, check=False)
    assert (result.returncode > 0, result.stdout) == (True, "")
    assert result.stderr.startswith("perfctl")
    assert named in result.stderr.lower()
    assert [path.name for path in box.work.rglob("*")] == ["folder"]


def test_options_reach_the_client(box):
    box.perfctl("run", "--memory", "64K", "--", box.compile("shapes.c"), "binary-tree", 14)
    assert "(overflow)" in calls(box.json("report"))


def test_a_daemon_that_is_there_is_used_and_left_running(box, daemon):
    box.record("true")
    status = box.json("status")
    assert (status["pid"], status["private"]) == (daemon, False)


@pytest.mark.slow
def test_the_private_daemon_leaves_when_idle_and_ids_stay_valid(box, driver):
    run = box.spawn("perfctl", "run", "--", driver)
    tell(run, "visit 1 first")
    status = box.json("status")
    assert status["private"]
    run.wait()
    [first] = box.jobs()
    wait_gone(status["pid"])
    assert calls(box.json("report", first["id"])) == {"first": 1}
    box.record(driver, input=script("visit 1 second"))
    second, older = box.jobs()
    assert older["id"] == first["id"] != second["id"]


def test_jobs_started_at_once_share_a_daemon_and_stay_apart(box, driver):
    runs = [box.spawn("perfctl", "run", "-o", f"out{i}", "--", driver) for i in range(6)]
    for i, run in enumerate(runs):
        tell(run, f"visit {i + 1} job{i}", "visit 1 common")
    assert box.json("status")["jobs_running"] == 6
    daemon = box.daemon_pid()
    for i, run in enumerate(runs):
        assert is_alive(daemon)
        run.wait()
        assert calls(box.json("report", f"out{i}")) == {f"job{i}": i + 1, "common": 1}
    assert len({job["id"] for job in box.jobs()}) == 6


def test_a_run_inside_a_run_is_a_job_of_its_own(box, driver):
    outer = box.record("perfctl", "run", "-o", "inner", "--", driver, input=script("visit 2 a"))
    assert calls(box.json("report", "inner")) == {"a": 2}
    assert box.json("report", outer)["job"]["state"] == "finished"


def test_a_runtime_path_too_long_for_a_socket_address(box, driver):
    box.runtime = box.root / ("long" * 40) / "run"
    box.runtime.parent.mkdir()
    box.env["PERFD_RUNTIME_DIR"] = str(box.runtime)
    run = box.spawn("perfctl", "run", "--", driver)
    tell(run, "visit 2 a")
    assert live_report(box, {"a": 2})["job"]["state"] == "running"
    run.wait()


def test_a_relative_runtime_path_survives_the_jobs_cd(box, driver):
    command = ["sh", "-c", 'cd / && exec "$0"', driver]
    directory = box.record(*command, input=script("visit 2 a"), env={"PERFD_RUNTIME_DIR": "../run"})
    assert calls(box.json("report", directory)) == {"a": 2}
