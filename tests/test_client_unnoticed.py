"""The program behaves as it does without perfd, and perfd's own doings are not in its figures."""

import os
import signal
import time

import pytest

from harness import regions, wait_for
from harness.scenarios import figures, final_report, live_report, tell, without_perfd


@pytest.fixture
def program(box):
    return box.compile("unnoticed.c")


@pytest.mark.parametrize(
    ("scenario", "status", "output"),
    [
        ("vfork", 0, "handled\n"),
        ("sigsuspend", -signal.SIGTERM, ""),
        ("raw-exit", 0, "7\n"),
        ("jump", 0, "changed\n"),
    ],
)
def test_signals_act_as_without_perfd(box, program, scenario, status, output):
    for command in ([without_perfd(box, "unnoticed.c")], ["perfctl", "run", "--", program]):
        result = box.run(*command, scenario, check=False)
        assert (result.returncode, result.stdout) == (status, output)


def test_no_thread_goes_on_after_a_crash(box, daemon, program):
    process = box.spawn(program, "abort")
    process.expect("ready")
    live_report(box, {"work": 1})
    os.kill(daemon, signal.SIGSTOP)
    result = process.wait(check=False)
    os.kill(daemon, signal.SIGCONT)
    assert (result.returncode, result.stdout) == (-signal.SIGABRT, "ready\n")
    assert final_report(box)["job"]["state"] == "failed"


def test_waiting_for_a_stopped_daemon_is_not_the_programs_time(box, daemon):
    driver = box.spawn(box.compile("driver.c"))
    tell(driver, "visit 1 first")
    live_report(box, {"first": 1})
    os.kill(daemon, signal.SIGSTOP)
    driver.send("begin last\nexit 0\n")
    driver.wait()
    os.kill(daemon, signal.SIGCONT)
    assert regions(final_report(box))["last"]["inclusive_s"] < 1  # the length of the wait


def test_unused_memory_is_not_mapped(box, program):
    def lockable_kb(memory):
        result = box.run(program, "lockable", env={"PERFD_MEMORY": memory, "MALLOC_ARENA_MAX": 1})
        return figures(result.stdout)["lockable_kb"]

    assert lockable_kb("256M") - lockable_kb("1M") < 8 << 10


def test_a_peak_between_two_slices_is_seen(box, program):
    [row] = box.json("ranks", box.record(program, "peak"))["ranks"]
    assert row["peak_rss_bytes"] > 60 << 20 > row["rss_bytes"]


def test_a_child_that_traps_floating_point_exceptions_lives(box):
    program = box.compile("trapping.c", flags=["-lm"])
    assert box.perfctl("run", "--", program, env={"PERFD_SLICE": "10ms"}).stdout == "0\n"


def test_the_bytes_of_a_child_are_not_its_parents_too(box, daemon, program):
    def rows():
        return sorted(box.json("ranks")["ranks"], key=lambda row: row["forked"])

    job = box.spawn(program, "io")
    box.wait_job("running")
    for count in (1, 2):
        job.expect("ready", count)
        ready_s = time.time()
        wait_for(lambda s=ready_s: box.jobs()[0]["start_time"] + rows()[0]["wall_s"] > s + 0.3)
        job.send()
    job.wait()
    box.wait_job("finished")
    for key in ("io_read_bytes", "io_written_bytes"):
        assert [round(row[key] / (1 << 20)) for row in rows()] == [3, 1, 1]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can choose its groups")
def test_a_user_in_many_groups_has_figures_of_memory(box, program):
    directory = box.record(program, "peak", extra_groups=range(10**9, 10**9 + 500))
    assert box.json("ranks", directory)["ranks"][0]["peak_rss_bytes"] > 60 << 20


def test_a_library_loaded_by_another_thread_lets_the_process_end(box):
    plain = without_perfd(box, "unnoticed.c")
    assert box.run(plain, "load", box.installation.lib / "libperfd.so").stdout == "buffered\n"


def test_thread_sanitizer_finds_no_race_in_the_client(box):
    if box.sanitized:
        pytest.skip("ThreadSanitizer cannot share a process with AddressSanitizer")
    box.record(box.compile("unnoticed.c", flags=["-fsanitize=thread"]), "busy")


def test_threads_briefer_than_a_tick_are_sampled(box, program):
    samples = box.json("report", box.record(program, "brief"))["samples"]
    # They use 1.5 s. On a crowded core threads begin at ticks, and so meet fewer than their share.
    assert 0.3 < sum(sample["estimated_s"] for sample in samples) < 3
