"""Starting, watching and ending the processes of a test."""

import contextlib
import ctypes
import json
import os
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# Only a failing test waits this long, so it is generous enough for a busy machine.
TIMEOUT_S = 120.0
_PR_SET_CHILD_SUBREAPER = 36


def wait_for(condition: Callable[[], T | None], what: str = "", timeout: float = 60) -> T:
    """Poll until `condition` returns something true, and return that."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what or condition}"
        time.sleep(pause)
        pause = min(pause * 2, 0.1)
    return value


def _stat(pid: int | str) -> list[str]:
    """The fields of /proc/PID/stat from the state on; none for a process that is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    except OSError:
        return []


def is_alive(pid: int) -> bool:
    fields = _stat(pid)
    # A process whose first thread has left looks like a zombie, but has more threads.
    return bool(fields) and (fields[0] not in "ZX" or int(fields[17]) > 1)


def wait_gone(pid: int, timeout: float = 60) -> None:
    wait_for(lambda: not is_alive(pid), f"process {pid} to end", timeout)


def descendants(ancestor: int, spare: Collection[int] = ()) -> list[int]:
    """The processes below `ancestor`, parents first, less those in or below `spare`."""
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc"):
        if name.isdigit() and (fields := _stat(name)):
            children.setdefault(int(fields[1]), []).append(int(name))
    found = [ancestor]
    for parent in found:
        found.extend(pid for pid in children.get(parent, []) if pid not in spare)
    return found[1:]


def _threads(ancestor: int) -> str:
    """Where each thread of a process and of those below it waits."""
    pids = ",".join(map(str, [ancestor, *descendants(ancestor)]))
    command = ["ps", "-L", "-o", "pid,ppid,tid,stat,time,wchan:24,comm", "-p", pids]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def adopt_orphans() -> None:
    """Keep detached daemons and orphaned ranks below this process, where they can be found."""
    assert ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def restore_signals() -> None:
    """A shell starts a background job with some signals ignored, and children inherit that."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)  # exec turns a handler into the default


def end_descendants(spare: Collection[int]) -> None:
    def none_left() -> bool:
        left = descendants(os.getpid(), spare)
        for pid in left:
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, os.WNOHANG)
        return not left

    wait_for(none_left, "the test's processes to end")


@dataclass(frozen=True)
class Result:
    returncode: int  # negative for a signal
    stdout: str
    stderr: str
    command: Sequence[str] = field(default=(), compare=False, repr=False)

    def json(self) -> Any:
        return json.loads(self.stdout)


class Process:
    """A command in a session of its own. Its output goes to files, so it never blocks on it."""

    def __init__(self, command: Sequence[str], log: Path, **options: Any) -> None:
        self.command = shlex.join(command)
        self._out = log.with_suffix(".out")
        self._err = log.with_suffix(".err")
        with self._out.open("ab") as out, self._err.open("ab") as err:
            defaults: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": out, "stderr": err}
            self.popen = subprocess.Popen(command, start_new_session=True, **(defaults | options))
        self.pid = self.popen.pid
        self.is_wrapped = False  # the command is the child of `pid`

    def __repr__(self) -> str:
        return f"{self.command}\nstdout: {self.stdout[-2000:]}\nstderr: {self.stderr[-4000:]}"

    @property
    def stdout(self) -> str:
        return self._out.read_bytes().decode(errors="surrogateescape")

    @property
    def stderr(self) -> str:
        return self._err.read_bytes().decode(errors="surrogateescape")

    def send(self, text: str = "\n") -> None:
        assert self.popen.stdin
        self.popen.stdin.write(text.encode(errors="surrogateescape"))
        self.popen.stdin.flush()

    def close_stdin(self) -> None:
        if self.popen.stdin:
            with contextlib.suppress(BrokenPipeError):
                self.popen.stdin.close()

    def expect(self, text: str, count: int = 1, timeout: float = 60) -> str:
        """Wait until stdout holds `text` `count` times, and return all of stdout."""

        def printed() -> bool:
            ended = self.popen.poll() is not None
            found = self.stdout.count(text) >= count
            assert found or not ended, f"ended ({self.popen.returncode}) before {text!r}: {self}"
            return found

        wait_for(printed, f"{text!r} from {self.command}", timeout)
        return self.stdout

    def signal(self, number: int) -> None:
        if self.is_wrapped:
            os.kill(wait_for(lambda: descendants(self.pid), "its start")[0], number)
        else:
            self.popen.send_signal(number)
        if self.is_wrapped and number == signal.SIGCONT:  # the wrapper stops with its child
            self.popen.send_signal(number)

    def _ends_within(self, timeout: float) -> bool:
        """Popen.wait polls, and so adds a third to the time of a short command."""
        if self.popen.poll() is not None:
            return True
        with open(os.pidfd_open(self.pid), "rb", buffering=0) as end:
            watch = select.poll()
            watch.register(end, select.POLLIN)
            return bool(watch.poll(timeout * 1000))

    def wait(self, check: bool = True, timeout: float = TIMEOUT_S) -> Result:
        """Close stdin and wait for the end. With `check`, the exit status must be 0."""
        self.close_stdin()
        if not self._ends_within(timeout):
            raise AssertionError(f"still running after {timeout} s: {self}\n{_threads(self.pid)}")
        status = self.popen.wait()
        assert status == 0 or not check, f"ended with status {status}: {self}"
        return Result(status, self.stdout, self.stderr, shlex.split(self.command))
