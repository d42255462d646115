"""A real traced process, and a disk or a daemon that fails it. The profile stays exact."""

import os
import signal
from itertools import pairwise
from pathlib import Path

import pytest

from harness import calls, wait_for
from harness.scenarios import final_report, live_report, tell
from kits.spooling import read_spool

MIB = 2**20


def start(box, trace="on", **env):
    driver = box.spawn(box.compile("driver.c"), env={"PERFD_TRACE": trace, **env})
    tell(driver, "visit 1 a")
    wait_for(lambda: box.json("status")["trace_events"], "the first events")
    return driver


def finish(box, driver, visits, state=None):
    """Returns the job, and how many of the thread's events are missing from the spool."""
    driver.wait()
    report = final_report(box)
    assert calls(report) == {"a": visits}
    [folder] = (state or box.state).rglob("spool")
    spooled = read_spool(folder)
    assert all(sum(piece) <= following for piece, (following, _) in pairwise(spooled.pieces))
    produced = sum(spooled.pieces[-1])
    assert 0 <= produced - 2 * visits <= 2  # the root's
    return report["job"], produced - spooled.events


def visit_until_written(box, driver):
    """Returns how many visits that took."""
    before, visits = box.json("status")["trace_events"], []

    def is_written():
        tell(driver, "visit 1000 a")
        visits.append(1000)
        return box.json("status")["trace_events"] >= before + 2000

    wait_for(is_written, "events in the spool")
    return sum(visits)


def test_a_stopped_daemon_costs_exactly_the_events_that_are_counted(box, daemon):
    driver = start(box)
    os.kill(daemon, signal.SIGSTOP)
    tell(driver, "visit 8000000 a")
    os.kill(daemon, signal.SIGCONT)
    job, missing = finish(box, driver, 8_000_001 + visit_until_written(box, driver))
    assert missing == job["dropped_events"] > 0


def test_a_stuck_disk_holds_up_neither_the_process_nor_its_reports(box):
    if box.sanitized:
        pytest.skip("the sanitizer has a pwritev of its own")
    sign = box.work / "stuck"
    shim = box.compile("stuck_disk.c", link=None, flags=["-shared", "-fPIC"])
    box.start_daemon(env={"LD_PRELOAD": shim, "STUCK": sign})
    driver = start(box)
    sign.touch()
    tell(driver, "visit 8000000 a")
    live_report(box, {"a": 8_000_001})
    assert box.json("status")["trace_events"] < 1000
    sign.unlink()
    job, missing = finish(box, driver, 8_000_001 + visit_until_written(box, driver))
    assert missing == job["dropped_events"] > 0


def test_the_spool_goes_on_after_the_daemon_is_killed(box, daemon):
    driver = start(box)
    visits = 1 + visit_until_written(box, driver)
    live_report(box, {"a": visits})
    wait_for(lambda: list(box.state.rglob("*.json")), "the job's entry in the catalog")
    box.stop_daemon(signal.SIGKILL)
    box.start_daemon()
    finish(box, driver, visits + visit_until_written(box, driver))
    assert len(list(box.state.rglob("*.events"))) == 2


@pytest.fixture
def small_disk(box, request):
    """The state directory, by default of 4 MiB, of a daemon that has it mounted in a namespace."""
    box.state.mkdir()
    mount = f"mount -t tmpfs -o size={getattr(request, 'param', 4)}m,mode=700 small {box.state}"
    if box.run("sh", "-c", f"unshare -m {mount}", check=False).returncode:
        pytest.skip("this user may not mount a tmpfs in a namespace")
    box.run("unshare", "-m", "sh", "-c", f"{mount} && exec perfd --detach")
    return Path(f"/proc/{box.daemon_pid()}/root{box.state}")


def free_bytes(folder):
    status = os.statvfs(folder)
    return status.f_bavail * status.f_frsize


def test_a_full_disk_leaves_room_for_the_profile_and_writing_resumes(box, small_disk):
    (small_disk / "other").write_bytes(bytes(2 * MIB))
    driver = start(box, PERFD_TRACE_WAIT=1)
    tell(driver, "visit 2000000 a")
    wait_for(lambda: box.json("status")["trace_given_up"], "events given up")
    assert free_bytes(small_disk) > MIB / 4
    wait_for(lambda: "disk is full" in str(box.jobs()[0]["warnings"]), "a warning")
    (small_disk / "other").unlink()
    visits = 2_000_001 + visit_until_written(box, driver)
    _, missing = finish(box, driver, visits, small_disk)
    assert 0 <= box.json("status")["trace_given_up"] - missing < 10_000  # and some samples


def test_on_a_full_disk_the_flight_recorder_keeps_the_latest_events(box, small_disk):
    driver = start(box, "last:1h", PERFD_TRACE_WAIT=1)
    tell(driver, "visit 4000000 a")
    job, missing = finish(box, driver, 4_000_001, small_disk)
    assert missing > 0 and box.json("status")["trace_given_up"] == 0
    assert "kept less than the time asked for, since the disk is full" in str(job["warnings"])


@pytest.mark.parametrize("small_disk", [16], indirect=True)
def test_an_archive_stops_short_of_filling_the_disk(box, small_disk):
    driver = start(box, PERFD_TRACE_WAIT=1)
    tell(driver, "visit 1000000 a")
    inside = ["nsenter", "-m", "-t", box.daemon_pid()]
    refusal = box.run(*inside, "perfctl", "trace", "dump", "-o", box.state / "dump", check=False)
    assert refusal.returncode == 1 and "it would fill the disk" in refusal.stderr
    assert not list(small_disk.glob("dump/*")) + list(small_disk.glob("dump/.*"))
    job, missing = finish(box, driver, 1_000_001, small_disk)
    assert missing == job["dropped_events"] == 0
