"""Runs for comparisons: real ones that know their own times, and profiles with exact ones."""

import collections
import dataclasses
from pathlib import Path

from harness import mpirun
from kits import tau_files


@dataclasses.dataclass
class Run:
    directory: Path
    seconds: dict  # of each step, for the average rank, by the program's own clock


def plant(box, name, ranks, steps, options=(), before=(), flags=(), env=None):
    """Run programs/planted.c. `before` goes between the launcher and the program."""
    program = box.compile("planted.c", mpi="openmpi", flags=flags)
    command = [*mpirun(ranks), *before, program, *steps]
    output = box.perfctl("run", "-o", name, *options, "--", *command, env=env).stdout
    seconds = collections.defaultdict(float)
    for line in output.splitlines():
        _, step, value = line.split()
        seconds[step] += float(value) / ranks
    return Run(box.work / name, dict(seconds))


def profile(folder, regions, ranks=1, **metadata):
    """TAU's files for ranks that each spent {name: seconds or (seconds, calls)} under `main`."""
    pairs = {name: own if isinstance(own, tuple) else (own, 1) for name, own in regions.items()}
    total_us = sum(seconds for seconds, _ in pairs.values()) * 1e6
    timers = [("main", 1, sum(calls for _, calls in pairs.values()), 0, total_us)]
    for name, (seconds, calls) in pairs.items():
        for timer in name, f"main => {name}":
            timers.append((timer, calls, 0, seconds * 1e6, seconds * 1e6))
    for rank in range(ranks):
        tau_files.write(folder, timers, name=f"{rank}.0.0", metadata=metadata)
    return folder
