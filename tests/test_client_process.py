"""fork, exec, exit and signals leave the data, and change nothing for the program."""

import os
import resource
import signal
import subprocess
import sys
from collections import Counter

import pytest

from harness import Result, calls, mpirun, wait_for
from harness.scenarios import final_report, live_report, script, without_perfd

EXECS = ["execl", "execlp", "execle", "execv", "execvp", "execvpe", "execve", "fexecve", "execveat"]
FATAL = [
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGPIPE, signal.SIGALRM),
    *(signal.SIGILL, signal.SIGTRAP, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU, signal.SIGXFSZ, signal.SIGSYS),
]

pytestmark = pytest.mark.usefixtures("daemon")


def names(value):
    return getattr(value, "name", None)


def same_as_without_perfd(box, source, *scenario, **options):
    expected = box.run(without_perfd(box, source), *scenario, check=False, **options)
    assert expected.returncode not in (98, 99), expected.stderr
    assert box.run(box.compile(source), *scenario, check=False, **options) == expected
    return expected


def all_calls(box):
    """Over all jobs, once all have ended."""
    wait_for(lambda: (jobs := box.jobs()) and all(job["state"] != "running" for job in jobs))
    total = {}
    for job in box.jobs():
        for name, count in calls(box.json("report", job["id"])).items():
            total[name] = total.get(name, 0) + count
    return total


@pytest.mark.parametrize(
    ("how", "more"),
    [
        ("exit", {"handler": 1}),
        ("thread", {"handler": 1, "thread": 2}),
        ("_exit", {}),
        ("_Exit", {}),
        ("quick_exit", {}),
    ],
)
def test_every_exit_keeps_status_and_data(box, how, more):
    assert same_as_without_perfd(box, "lifecycle.c", "end-by", how).returncode == 7
    report = final_report(box)
    assert calls(report) == {"before": 3, "open": 1, **more}
    assert report["job"]["state"] == "failed"


@pytest.mark.parametrize(("thread", "more"), [([], {}), (["outlive"], {"thread": 2})])
def test_pthread_exit_from_main_ends_the_process_and_flushes_stdout(box, thread, more):
    assert "buffered" in same_as_without_perfd(box, "lifecycle.c", "main-leaves", *thread).stdout
    report = final_report(box)
    assert calls(report) == {"before": 3, "handler": 1, **more}
    assert report["job"]["state"] == "finished"


def test_forked_children_join_the_job_and_repeat_nothing(box):
    same_as_without_perfd(box, "lifecycle.c", "forks")
    report = final_report(box)
    assert calls(report) == {"before": 3, "parent": 1, "child": 15, "after": 4}
    assert (report["job"]["ranks"], report["job"]["warnings"]) == (1, [])
    assert len(box.jobs()) == 1


def test_fork_while_another_thread_records(box):
    box.run(box.compile("lifecycle.c"), "forks-beside-threads")
    assert calls(final_report(box))["child"] == 40


@pytest.mark.plain_only
def test_a_fork_does_not_inherit_a_lock_from_the_reporters_reading_of_the_clock(box):
    box.run(box.compile("locked_clock.c"), env={"PERFD_SLICE": "10ms"})
    assert calls(final_report(box)) == {"parent": 40}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=names)
def test_a_worker_ended_by_a_signal_keeps_its_data(box, number):
    program = box.spawn(box.compile("lifecycle.c"), "workers-signalled", int(number))
    if number == signal.SIGKILL:
        live_report(box, {"child": 5})
    assert f"worker ended by {int(number)}" in program.wait().stdout
    report = final_report(box)
    assert calls(report) == {"before": 3, "child": 5}
    assert report["job"]["state"] == "finished"


def test_a_program_that_detaches_goes_on_being_measured(box):
    program = box.spawn(box.compile("lifecycle.c"), "detaches", env={"PERFD_SLICE": "10s"})
    wait_for(lambda: "detached" in program.stdout)
    wait_for(lambda: all_calls(box) == {"before": 4, "detached": 2}, "both processes' calls")
    assert [job["state"] for job in box.jobs()] == ["finished"]


def test_vfork_spawn_system_and_popen_leave_the_parent_measured(box):
    program = box.spawn(box.compile("lifecycle.c"), "spawns")
    program.expect("ready")

    def running():
        return [box.json("report", job["id"]) for job in box.jobs() if job["state"] == "running"]

    wait_for(lambda: any("after" in calls(report) for report in running()), "the parent's report")
    program.wait()
    assert all_calls(box) == {"before": 9, "successor": 4, "after": 4}


@pytest.mark.parametrize(("end", "state"), [("return 3", "failed"), ("raise(SIGKILL)", "killed")])
def test_a_parent_that_leaves_all_regions_to_its_fork_decides_the_state(box, end, state):
    (box.work / "parent.c").write_text(
        "#include <perfd.h>\n#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\n"
        'int main(void) { if (!fork()) { perfd_begin("a"); perfd_end("a"); return 0; }\n'
        f"getchar(); {end}; }}\n"
    )
    program = box.spawn(box.compile(box.work / "parent.c"))
    live_report(box, {"a": 1})
    wait_for(lambda: len(box.json("sql", "SELECT id FROM process")["rows"]) == 2)
    program.send()
    program.wait(check=False)
    report = final_report(box)
    assert (report["job"]["state"], calls(report)) == (state, {"a": 1})


@pytest.mark.parametrize("how", EXECS)
def test_exec_keeps_the_data_of_both_programs(box, how):
    assert same_as_without_perfd(box, "lifecycle.c", "execs", how).stdout == "[two words]\n[]\n"
    assert all_calls(box) == {"before": 6, "successor": 2}
    assert {job["state"] for job in box.jobs()} == {"finished"}


@pytest.mark.parametrize("launcher", [[], mpirun(2)], ids=["alone", "ranks"])
def test_a_program_that_is_not_heard_after_an_exec_has_a_warning(box, launcher):
    def warnings(*words):
        script = "import os, sys; os.execvp('env', ['env', *sys.argv[1:]])"
        box.perfctl("run", "--", *launcher, "/usr/bin/python3", "-c", script, *words, input="")
        return box.json("report")["job"]["warnings"]

    [warning] = warnings("LD_PRELOAD=", "true")
    assert "the program after an exec never reported" in warning
    assert warning.startswith("ranks 0-1: ") == bool(launcher)
    assert warnings("true") == []


@pytest.mark.parametrize("how", ["execl", "execvp", "execve", "fexecve"])
@pytest.mark.sanitize_first(2)
def test_after_a_failed_exec_the_job_is_still_live(box, how):
    expected = box.run(without_perfd(box, "lifecycle.c"), "exec-fails", how)
    program = box.spawn(box.compile("lifecycle.c"), "exec-fails", how)
    assert live_report(box, {"after": 4})["job"]["state"] == "running"
    assert program.wait() == expected
    tree = final_report(box, "--tree")
    assert calls(tree) == {("before",): 3, ("open",): 1, ("open", "after"): 4}
    assert (tree["job"]["state"], tree["job"]["warnings"]) == ("finished", [])


@pytest.mark.parametrize("number", FATAL, ids=names)
@pytest.mark.sanitize_with(number=[signal.SIGTERM, signal.SIGABRT, signal.SIGSEGV])
def test_a_fatal_signal_keeps_status_and_data(box, number):
    assert same_as_without_perfd(box, "signals.c", "raises", int(number)).returncode == -number
    report = final_report(box)
    assert calls(report) == {"before": 3, "open": 1}
    assert report["job"]["state"] in ("failed", "killed")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGSEGV], ids=names)
def test_a_signal_from_outside_keeps_status_and_data(box, number):
    program = box.spawn(box.compile("signals.c"), "waits", env={"PERFD_SLICE": "10s"})
    program.expect("ready")
    program.signal(number)
    assert program.popen.wait(60) == -number
    assert calls(final_report(box)) == {"before": 3, "open": 1}
    assert "open" in box.perfctl("stacks").stdout


@pytest.mark.parametrize("how", ["write", "thread", "bus", "trap", "abort", "pipe", "stack"])
def test_a_real_fault_keeps_status_and_data(box, how):
    assert same_as_without_perfd(box, "signals.c", "faults", how).returncode < 0
    assert calls(final_report(box)) == {"before": 3, "open": 1}


def test_sigaction_shows_the_program_only_its_own_handlers(box):
    def inherit():
        signal.signal(signal.SIGQUIT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    result = same_as_without_perfd(box, "signals.c", "dispositions", preexec_fn=inherit)
    assert "3 ignored" in result.stdout
    assert final_report(box)["job"]["state"] == "finished"


def test_an_ignored_signal_stays_ignored(box):
    assert box.run("nohup", box.compile("signals.c"), "raises", 1).stdout == "survived\n"
    assert final_report(box)["job"]["state"] == "finished"


@pytest.mark.parametrize("scenario", ["reraises", "one-shot"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGSEGV], ids=names)
def test_dying_after_the_programs_own_handler_keeps_the_data(box, scenario, number):
    assert same_as_without_perfd(box, "signals.c", scenario, int(number)).returncode == -number
    assert calls(final_report(box)) == {"before": 3, "open": 1}


def test_a_program_may_recover_from_its_own_faults(box):
    same_as_without_perfd(box, "signals.c", "recovers")
    report = final_report(box)
    assert calls(report) == {"before": 3, "open": 1, "recovered": 1}
    assert report["job"]["state"] == "finished"


def test_blocked_signals_wait_for_the_program(box):
    assert "-1" not in same_as_without_perfd(box, "signals.c", "sigwait").stdout


def test_regions_in_a_signal_handler_neither_hang_nor_crash(box):
    produced = int(box.run(box.compile("signals.c"), "regions-in-handler").stdout)
    report = final_report(box)
    assert report["job"]["state"] == "finished"
    kept = sum(calls(report).values()) + report["job"]["dropped_events"]
    # perfd.h does not promise exact counts here: each of the 2000 signals may cost one.
    assert kept == pytest.approx(produced, abs=2004)


def test_python_still_gets_its_keyboard_interrupt(box):
    code = "import signal\ntry: signal.raise_signal(2)\nexcept KeyboardInterrupt: print('caught')"
    assert box.perfctl("run", "--", sys.executable, "-c", code).stdout == "caught\n"


def test_the_library_may_be_loaded_late_and_closed_again(box):
    code = """if True:
        import _ctypes, ctypes, sys, time
        for _ in range(3):
            library = ctypes.CDLL(sys.argv[1])
            library.perfd_begin(b"loaded")
            library.perfd_end(b"loaded")
            _ctypes.dlclose(library._handle)
        time.sleep(0.25)
    """
    box.run(sys.executable, "-c", code, box.installation.lib / "libperfd.so")
    assert calls(final_report(box)) == {"loaded": 3}


@pytest.mark.parametrize("memory", ["64M", "64K"])
@pytest.mark.parametrize("runtime", ["run", "absent"])
@pytest.mark.sanitize_with(memory="64K")
def test_errno_is_kept(box, memory, runtime):
    env = {"PERFD_MEMORY": memory, "PERFD_RUNTIME_DIR": box.root / runtime}
    assert box.run(box.compile("surroundings.c"), "keeps-errno", env=env) == Result(0, "", "")
    same_as_without_perfd(box, "surroundings.c", "errno-at-start", env=env)


@pytest.mark.parametrize("scenario", ["descriptors", "uses-all-descriptors"])
def test_the_program_has_its_descriptors_to_itself(box, scenario):
    same_as_without_perfd(box, "surroundings.c", scenario)
    report = final_report(box)
    assert (report["job"]["state"], calls(report)["before"]) == ("finished", 3)


@pytest.mark.parametrize("scenario", ["closes-all", "forgets-everything", "unshares"])
def test_measurement_goes_on_after_the_program_changes_its_process(box, scenario):
    expected = box.run(without_perfd(box, "surroundings.c"), scenario)
    program = box.spawn(box.compile("surroundings.c"), scenario)
    live_report(box, {"before": 3} if scenario == "forgets-everything" else {"after": 4})
    assert program.wait() == expected
    report = final_report(box)
    assert (report["job"]["state"], calls(report)) == ("finished", {"before": 3, "after": 4})


def test_a_pipe_that_the_program_closes_is_closed(box):
    program = box.spawn(box.compile("surroundings.c"), "closes-stdout", stdout=subprocess.PIPE)
    with program.popen.stdout as pipe:
        os.set_blocking(pipe.fileno(), False)
        wait_for(lambda: pipe.read() == b"", "the end of the pipe")
    program.wait()


def test_the_program_may_start_with_no_standard_descriptors(box):
    box.run("sh", "-c", 'exec "$0" plain <&- >&- 2>&-', box.compile("surroundings.c"))
    assert calls(final_report(box)) == {"before": 3, "after": 4}


@pytest.mark.parametrize(
    ("limit", "value"),
    [("NOFILE", 4), ("NOFILE", 5), ("STACK", 128 << 10), ("AS", 32 << 20), ("DATA", 8 << 20)],
)
def test_tight_limits_do_not_harm_the_program(box, limit, value):
    if box.sanitized:
        pytest.skip("the sanitizers themselves need more than these limits")

    def tighten():
        resource.setrlimit(getattr(resource, f"RLIMIT_{limit}"), (value, value))

    result = same_as_without_perfd(box, "surroundings.c", "plain", preexec_fn=tighten)
    assert result.stdout == "done\n"


def test_a_file_size_limit_does_not_end_a_program_with_no_daemon(box):
    box.stop_daemon(signal.SIGKILL)
    command = ["prlimit", "--fsize=0", box.compile("driver.c")]
    assert box.run(*command, input=script("visit 1 a")) == Result(0, "", "")


def test_a_call_site_belongs_to_the_library_that_was_loaded_at_the_time(box):
    def library(name):
        flags = ["-shared", "-fPIC", f"-DCALLER={name}"]
        return [box.compile("reloaded.c", mpi="openmpi", flags=flags), name]

    command = [box.compile("reloaded.c", mpi="openmpi"), *library("one"), *library("two") * 2]
    addresses = box.perfctl("run", "--", *mpirun(1), *command).stdout.split()
    assert len(set(addresses)) < len(addresses), "no address was used twice"
    sites = Counter()
    for row in box.json("report", "--sites")["regions"]:
        if row["name"] == "MPI_Barrier":
            sites[row["site"]["function"]] += row["calls"]
    assert sites == {"one": 1, "two": 2}
