"""The jobs of the suite, which go a stage at a time and whose counts are known."""

import os
import signal
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAMS, is_alive, mpirun, wait_for

STAGES = 16
CALLS_IN_A_STAGE = 200  # of `work`, by each worker
PAUSE_S = 0.015  # four times in a stage


@dataclass(frozen=True)
class Shape:
    name: str
    ranks: int = 1
    workers: int = 1  # of a rank
    region: str = "work"

    def command(self, box, status, pause_s, notes, is_measured):
        arguments = [status, pause_s, notes]
        if self.name == "python":
            measure = ["-m", "perfd"] if is_measured else []
            return ["/usr/bin/python3", *measure, PROGRAMS / "stages.py", *arguments]
        is_mpi = self.ranks > 1
        program = box.compile(
            "stages.c",
            link=("perfd-mpi" if is_mpi else "perfd") if is_measured else None,
            mpi="openmpi" if is_mpi else None,
            flags=["-DWITH_MPI"] * is_mpi + ["-DWITHOUT_PERFD"] * (not is_measured),
        )
        launcher = [*mpirun(self.ranks), "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
        return [*launcher * is_mpi, program, self.name, *arguments]


SHAPES = {
    shape.name: shape
    for shape in (
        Shape("mpi", ranks=2),
        Shape("threads", workers=2),
        Shape("forks", workers=2),
        Shape("python", region="__main__:work"),
    )
}


class Job:
    """`before` is what stands before the command, or None to leave perfd out of it altogether."""

    def __init__(self, box, shape, status, before, pause_s=PAUSE_S, env=None):
        self.box, self.shape, self.allowed = box, shape, 0
        descriptor, name = tempfile.mkstemp(prefix="notes-", dir=box.work)
        os.fchmod(descriptor, 0o666)
        os.close(descriptor)
        self.notes_file = Path(name)
        command = shape.command(box, status, pause_s, name, is_measured=before is not None)
        self.process = box.spawn(*before or [], *command, env=env)

    def notes(self, what):
        """(rank, number) for each line of that kind."""
        lines = (line.split() for line in self.notes_file.read_text().split("\n")[:-1])
        return [(int(rank), int(number)) for kind, rank, number in lines if kind == what]

    def await_start(self):
        self.process.expect("ready\n")
        wait_for(lambda: len(self.notes("pid")) == self.shape.ranks, "all ranks to start")
        self.pids = [self.box.outer_pid(pid) for _, pid in sorted(self.notes("pid"))]

    @property
    def done(self):
        return self.process.stdout.count("stage ")

    @property
    def is_running(self):
        return any(map(is_alive, self.pids))

    def allow(self, stages):
        stages = min(stages, STAGES - self.allowed)
        self.allowed += stages
        if stages:
            self.process.send("\n" * stages)

    def allow_all(self):
        self.allow(STAGES)
        self.process.close_stdin()

    def kill(self, rank, number):
        """A launcher must have ended before its stdin does."""
        os.kill(self.pids[rank], number)
        self.process.popen.wait(60)


_references = {}


def reference(box, shape, status, number=0):
    """The job's result with no perfd in it, if rank 0 gets that signal after the last stage."""
    key = (shape, status, number)
    if key not in _references:
        job = Job(box, shape, status, before=None, pause_s=0)
        job.await_start()
        job.allow(STAGES)
        job.process.expect("stage ", STAGES)
        if number:
            job.kill(0, signal.Signals(number))
        _references[key] = job.process.wait(check=False)
    return _references[key]
