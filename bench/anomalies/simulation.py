"""Draws the faults of simulated runs from their seeds, and runs the simulator."""

import contextlib
import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench import HERE, Workbench

from .scoring import Event, Label

REPORTED = 2000  # seeds below this are for tuning, and the published figures use none of them
KINDS = ("rank", "node", "link", "stall", "all")
LEAST_SLOWDOWN = 0.2
LEAST_S = 0.3
SOURCES = [f"{HERE}/anomalies/{name}.c" for name in ("program", "machine", "faults")]


@dataclass(frozen=True)
class Plan:
    ranks: int
    seconds: float
    shape: int
    seed: int
    faults: tuple[str, ...] = ()
    until_s: float = 0

    def arguments(self) -> list[object]:
        return [self.ranks, self.seconds, self.shape, self.seed, self.until_s, *self.faults]

    def __str__(self) -> str:
        return f"seed {self.seed}, {self.ranks} ranks"


@dataclass(frozen=True)
class Run:
    trace: Path
    seconds: float
    labels: list[Label]


def disturbed(ranks: int, seed: int) -> Plan:
    """One fault of each kind. A third are the mildest and shortest that must be found."""
    draw, faults = random.Random(seed), []
    for kind in draw.sample(KINDS, len(KINDS)):
        size, length = (1, 1) if draw.random() < 1 / 3 else (10 ** draw.random() for _ in "ab")
        faults.append(f"{kind}:{LEAST_SLOWDOWN * size:.2f}:{LEAST_S * length:.2f}")
    return Plan(ranks, 0, seed, seed, tuple(faults))


def labels_of(truth: Any) -> list[Label]:
    return [Label(**row | {"ranks": frozenset(row["ranks"])}) for row in truth["labels"]]


def detect(bench: Workbench, *arguments: object) -> list[Event]:
    return Event.all_of(bench.ask("anomalies", *arguments))


class Simulator:
    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        sources = (*SOURCES, f"{HERE}/anomalies/archive.c", "-lm")
        self.program = bench.compile("anomalies/simulator.c", *sources, link="otf2 glib-2.0")

    @contextlib.contextmanager
    def run(self, plan: Plan) -> Iterator[Run]:
        """The trace is deleted on leaving."""
        with tempfile.TemporaryDirectory(dir=self.bench.dir) as folder:
            truth = json.loads(self.bench.run(self.program, folder, *plan.arguments()))
            yield Run(Path(folder, "traces.otf2"), truth["seconds"], labels_of(truth))

    def detect(self, plan: Plan) -> tuple[list[Label], list[Event]]:
        with self.run(plan) as run:
            return run.labels, detect(self.bench, run.trace)
