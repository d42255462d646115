"""Faults of processes, files and the clock."""

import errno
import os
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def _without_daemon(round_, number):
    round_.end_daemons(number)
    yield
    if round_.launch != "private":  # else that is up to perfctl run
        round_.start_daemon()


def kill_daemon(round_):
    return _without_daemon(round_, signal.SIGKILL)


def restart_daemon(round_):
    return _without_daemon(round_, signal.SIGTERM)


@contextmanager
def stop_daemon(round_):
    round_.signal_daemons(signal.SIGSTOP)
    yield
    round_.signal_daemons(signal.SIGCONT)


@contextmanager
def kill_rank(round_):
    round_.signal = round_.random.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV])
    rank = round_.random.randrange(round_.shape.ranks)
    round_.tell(f"{round_.signal.name} to rank {rank}")
    round_.job.kill(rank, round_.signal)
    yield


def use_small_disk(round_):
    """For both the experiment and the daemon's state."""
    folder = round_.box.root / "disk"
    folder.mkdir()
    round_.box.mount(folder, "8m")
    round_.box.keep_state_in(folder)


@contextmanager
def fill_disk(round_):
    filler = round_.box.seen(round_.box.state.with_name("filler"))
    with filler.open("wb", buffering=0) as file, pytest.raises(OSError) as refusal:
        for _ in range(9):
            file.write(bytes(2**20))
    assert refusal.value.errno == errno.ENOSPC
    os.truncate(filler, filler.stat().st_size - round_.random.choice([0, 0, 4096, 65536]))
    yield
    filler.unlink()


@contextmanager
def remove_runtime_dir(round_):
    shutil.rmtree(round_.box.runtime, ignore_errors=True)
    yield


def _set_clock(round_, offset_s):
    draft = round_.box.root / "clock.new"
    draft.write_text(f"{offset_s:+d}\n")
    draft.replace(round_.box.root / "clock")


def use_false_clock(round_):
    """libfaketime leaves shared memory behind when it is killed, so that is private too."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if not library:
        pytest.fail("libfaketime is missing; run scripts/deps --test", pytrace=False)
    round_.box.mount("/dev/shm", "64m")
    _set_clock(round_, 0)
    round_.box.env |= {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(round_.box.root / "clock"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        "NO_FAKE_STAT": "1",
    }


@contextmanager
def step_clock(round_):
    offset_s = round_.random.choice([-1, 1]) * round_.random.choice([90, 3600, 400 * 86400])
    round_.tell(f"the clock is {offset_s:+} s off")
    _set_clock(round_, offset_s)
    seen_s = int(round_.box.run("date", "+%s").stdout)
    assert abs(seen_s - offset_s - (round_.box.root / "clock").stat().st_mtime) < 60
    yield
