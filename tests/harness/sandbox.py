"""One test's private world: its directories, its environment and its processes."""

import contextlib
import os
import shutil
import signal
import socket
import struct
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import sanitizers
from .installation import Installation, need
from .processes import (
    TIMEOUT_S,
    Process,
    Result,
    descendants,
    end_descendants,
    is_alive,
    wait_for,
    wait_gone,
)

Environment = Mapping[str, object]

_NOT_INHERITED = (
    *("PERFD_", "OMPI_", "PMI", "SLURM_", "FLUX_", "PBS_", "PALS_", "LSB_", "LSF_"),
    *("XDG_", "LD_PRELOAD", "NO_COLOR", "COLUMNS"),
)


def mpirun(ranks: int, mpi: str = "openmpi", *, yields: bool = True) -> list[str]:
    """The start of a command line that runs well with more ranks than cores."""
    command = [need(f"mpirun.{mpi}"), "-np", str(ranks)]
    if mpi == "openmpi":
        command += ["--oversubscribe", "--bind-to", "none"]
        command += ["--mca", "mpi_yield_when_idle", str(int(yields))]
    return command


class Sandbox:
    """Commands run in `work`, find perfd and perfctl on PATH, and use `runtime` for the daemon."""

    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.sanitized = installation.sanitized
        self.compile = installation.compile
        self.root = Path(tempfile.mkdtemp(prefix="perfd-test-")).resolve()
        self.work = self.root / "work"
        self.runtime = self.root / "run"
        self.state = self.runtime / "state"
        self.logs = self.root / "logs"
        for folder in (self.work, self.runtime, self.logs, self.root / "home", self.root / "tmp"):
            folder.mkdir(mode=0o700)
        self.env = self._environment()
        self._processes: list[Process] = []
        self._older = set(descendants(os.getpid()))

    def _environment(self) -> dict[str, str]:
        env = {key: text for key, text in os.environ.items() if not key.startswith(_NOT_INHERITED)}
        env |= {
            "PATH": f"{self.installation.bin}{os.pathsep}{env['PATH']}",
            "PERFD_RUNTIME_DIR": str(self.runtime),
            "HOME": str(self.root / "home"),
            "TMPDIR": str(self.root / "tmp"),
            "LC_ALL": "C.UTF-8",
            "OMP_NUM_THREADS": "1",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        }
        if self.sanitized:
            env |= sanitizers.environment(self.logs, self.installation.sanitizer_preload(self.root))
        return env

    def spawn(self, *command: object, env: Environment | None = None, **options: Any) -> Process:
        """Start a command. `env` adds variables (None removes one); `options` go to Popen."""
        bare = {"LD_PRELOAD": None} if sanitizers.is_only_slowed(command[0]) else {}
        merged = {**self.env, **bare, **(env or {})}
        options["env"] = {key: str(value) for key, value in merged.items() if value is not None}
        options.setdefault("cwd", self.work)
        log = self.logs / str(len(self._processes))
        self._processes.append(Process([str(word) for word in command], log, **options))
        return self._processes[-1]

    def run(
        self,
        *command: object,
        check: bool = True,
        input: str = "",
        timeout: float = TIMEOUT_S,
        **options: Any,
    ) -> Result:
        """Run a command to its end. With `check`, its exit status must be 0."""
        process = self.spawn(*command, **options)
        if input:
            with contextlib.suppress(BrokenPipeError):
                process.send(input)
        return process.wait(check, timeout)

    def perfctl(self, *arguments: object, **options: Any) -> Result:
        return self.run("perfctl", *arguments, **options)

    def json(self, command: str, *arguments: object, **options: Any) -> Any:
        """The answer of `perfctl COMMAND --json ARGUMENTS`."""
        return self.perfctl(command, "--json", *arguments, **options).json()

    def record(self, *command: object, **options: Any) -> Path:
        """Run a command under `perfctl run`, and return its experiment directory."""
        directory = self.work / f"experiment-{len(self._processes)}"
        self.perfctl("run", "-o", directory, "--", *command, **options)
        return directory

    def jobs(self, **options: Any) -> list[Any]:
        return list(self.json("jobs", **options)["jobs"])

    def wait_job(self, *states: str, **options: Any) -> Any:
        """Wait until the newest job is in one of `states`, and return its JOB object."""

        def newest() -> Any:
            return next((job for job in self.jobs(**options)[:1] if job["state"] in states), None)

        return wait_for(newest, f"a job that is {' or '.join(states)}")

    def start_daemon(self, *arguments: object, **options: Any) -> int:
        """Start a detached daemon, and return its pid once it is ready."""
        self.run("perfd", "--runtime-dir", self.runtime, "--detach", *arguments, **options)
        pid = self.daemon_pid()
        assert pid, "perfd --detach returned, but no daemon listens"
        return pid

    def daemon_pid(self) -> int | None:
        """The process that listens in `runtime`, on the kernel's word."""
        directory = os.open(self.runtime, os.O_PATH)
        try:
            with socket.socket(socket.AF_UNIX) as control:
                control.connect(f"/proc/self/fd/{directory}/control.sock")
                credentials = control.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        except (FileNotFoundError, ConnectionRefusedError):
            return None
        finally:
            os.close(directory)
        pid: int = struct.unpack("3i", credentials)[0]
        # `perfd --detach` may have listened before it forked.
        return pid if is_alive(pid) else self.outer_pid(self.json("status")["pid"])

    def outer_pid(self, pid: int) -> int:
        """The id by which the test knows the sandbox's process `pid`."""
        return pid

    def stop_daemon(self, number: int = signal.SIGTERM) -> None:
        """Signal the daemon, and wait until it is gone."""
        pid = self.daemon_pid()
        assert pid, "no daemon is running"
        os.kill(pid, number)
        wait_gone(pid)

    def _end_processes(self) -> None:
        for process in self._processes:
            process.close_stdin()
            process.popen.kill()
            process.popen.wait()
        try:
            # Only a daemon that stops cleanly is checked for leaks.
            for pid in descendants(os.getpid(), self._older) if self.sanitized else []:
                with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                    if Path(f"/proc/{pid}/comm").read_bytes() == b"perfd\n":
                        os.kill(pid, signal.SIGCONT)
                        os.kill(pid, signal.SIGTERM)
                        wait_gone(pid)
        finally:
            end_descendants(self._older)

    def close(self, keep: bool = False) -> None:
        """End every process started since this sandbox was made; fail on a sanitizer's report."""
        self._end_processes()
        if self.sanitized:
            logs = [*self.logs.glob("sanitizer.*"), *self.logs.glob("*.err")]
            found = sanitizers.reports([*logs, *self.root.rglob("perfd.log")])
            assert not found, "\n".join(found)
        if keep:
            print(f"the files of this test are kept in {self.root}")
        else:
            shutil.rmtree(self.root, ignore_errors=True)
