"""A real job under perfd, with what the benchmark knows of it apart from perfd."""

import contextlib
import json
import os
import re
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy
from workbench import Workbench

from .scoring import Event

NOTE_PID = 'echo $$ > "$0/pid.$OMPI_COMM_WORLD_RANK"; exec "$@"'
PROGRESS = re.compile(r"\s*\d+\s*")  # a step's number, alone on its line
TIMEOUT_S = 120
WITNESS_S = 0.1  # between two looks at the kernel's counts


class Job:
    """Times are seconds from the job's start."""

    def __init__(self, bench: Workbench, process: "subprocess.Popen[str]", folder: Path) -> None:
        self.bench, self.process, self.folder = bench, process, folder
        self.pids: list[int] = []
        self.stamps: list[float] = []  # of the lines of progress, since the epoch
        self.queued: list[list[float]] = []  # a time, and each rank's wait for a CPU until then
        self.id, self.start_time = "", 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self.process.stdout or ():
            if PROGRESS.fullmatch(line):
                self.stamps.append(time.time())

    def _witness(self) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            while True:
                waits_s = [self._scheduled_s(rank)[1] for rank in range(len(self.pids))]
                self.queued.append([self.now(), *waits_s])
                time.sleep(WITNESS_S)

    def _scheduled_s(self, rank: int) -> list[float]:
        """Its first thread's time on a CPU, and in the queue for one."""
        words = Path(f"/proc/{self.pids[rank]}/schedstat").read_text().split()
        return [int(word) / 1e9 for word in words[:2]]

    def watch_run_queues(self) -> None:
        threading.Thread(target=self._witness, daemon=True).start()

    def wait_for(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + TIMEOUT_S
        while not condition():
            if not self.runs() or time.monotonic() > deadline:
                raise RuntimeError(f"the job did not get going: {self.process.args!r}")
            time.sleep(0.05)

    def wait_for_ranks(self, ranks: int) -> None:
        files = [self.folder / f"pid.{rank}" for rank in range(ranks)]
        self.wait_for(lambda: all(file.exists() and file.stat().st_size for file in files))
        self.pids = [int(file.read_text()) for file in files]
        job = self.bench.ask("jobs")["jobs"][0]
        self.id, self.start_time = job["id"], job["start_time"]

    def runs(self) -> bool:
        return self.process.poll() is None and all(os.path.exists(f"/proc/{p}") for p in self.pids)

    def now(self) -> float:
        return time.time() - self.start_time

    def events(self) -> list[Event]:
        return Event.all_of(self.bench.ask("anomalies", self.id))

    def latest_end_s(self) -> float:
        """Of its anomalies. A perfctl would take up to 0.1 s from a rank, to name functions."""
        with socket.socket(socket.AF_UNIX) as control:
            control.connect(f"{self.bench.env['PERFD_RUNTIME_DIR']}/control.sock")
            control.sendall(json.dumps({"request": "job.anomalies", "job": self.id}).encode())
            control.sendall(b"\n")
            answer = json.loads(control.makefile().readline())["result"]
        return max((float(event["end_s"]) for event in answer["anomalies"]), default=0)

    def cpu_s(self, rank: int) -> float:
        """Of its first thread, which is always runnable, since a waiting rank spins."""
        return self._scheduled_s(rank)[0]

    def crowding(self, rank: int, start_s: float, end_s: float) -> float:
        """By how much waiting for a CPU has stretched the rank's time then."""
        times_s, *waits_s = zip(*self.queued, strict=True)
        before, after = numpy.interp([start_s, end_s], times_s, waits_s[rank])
        return float((end_s - start_s) / max(end_s - start_s - (after - before), 1e-3))

    def slowness(self, start_s: float, end_s: float) -> float:
        """The usual pace of the program's own lines of progress, against that in a stretch."""
        span = [self.start_time + start_s, self.start_time + end_s]
        before, after = numpy.interp(span, self.stamps, range(len(self.stamps)))
        usual_s = statistics.median(numpy.diff(self.stamps))
        return float((end_s - start_s) / usual_s / max(after - before, 1e-3))


@contextlib.contextmanager
def launch(
    bench: Workbench, folder: Path, ranks: int, command: Sequence[object], is_traced: bool
) -> Iterator[Job]:
    """The job is ended on leaving, and its trace is then in `folder`/out."""
    folder.mkdir()
    fits = ranks <= len(os.sched_getaffinity(0))
    mpirun = ["mpirun.openmpi", "-np", ranks, "--bind-to", "hwthread" if fits else "none"]
    mpirun += ["--map-by", "hwthread", "--mca", "mpi_yield_when_idle", int(not fits)]
    words = [
        "perfctl",
        "run",
        "--quiet",
        *["--trace"] * is_traced,
        "-o",
        folder / "out",
        "--",
        *mpirun,
    ]
    words += ["sh", "-c", NOTE_PID, folder, *command]
    process = subprocess.Popen(
        [str(word) for word in words],
        cwd=bench.dir,
        env=bench.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    job = Job(bench, process, folder)
    try:
        job.wait_for_ranks(ranks)
        yield job
    finally:
        if job.runs():
            process.terminate()
        process.wait()
