"""Disturbs real jobs, and asks for their anomalies while they run."""

import dataclasses
import math
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from random import Random

from workbench import Figure, Workbench, need, sized

from .baselines import Baselines
from .disturbances import Disturbance
from .figures import PERFD, delays, quality
from .jobs import Job, launch
from .scoring import Event, Label, Tally
from .simulation import LEAST_S, LEAST_SLOWDOWN, REPORTED
from .workloads import WORKLOADS, Workload

COUNT = sized(24, 1)  # of disturbances for each program
WARM_UP_S, DISTURBED_S, APART_S, POLL_S = 5, 1.2, 2.5, 0.1
COUNTS_FROM = 2  # times as slow


def first_report_s(job: Job, start_s: float, until_s: float) -> float:
    """When an answer first had an event that goes on past `start_s`. Otherwise nobody asks, since
    asking takes CPU time from the ranks."""
    seen_s = math.inf
    while job.now() < until_s:
        time.sleep(min(POLL_S, max(until_s - job.now(), 0)))
        if seen_s == math.inf and job.latest_end_s() > start_s + POLL_S:
            seen_s = job.now()
    return seen_s


def disturb(job: Job, disturbance: Disturbance, draw: Random) -> tuple[Label, float]:
    """The label, with the slowdown that the victim's CPU time shows, and the report's delay."""
    with disturbance(job, draw) as (ranks, region):
        start_s, cpu_s = job.now(), job.cpu_s(ranks[0])
        seen_s = first_report_s(job, start_s, start_s + DISTURBED_S)
        end_s, cpu_s = job.now(), job.cpu_s(ranks[0]) - cpu_s
    if seen_s == math.inf:
        seen_s = first_report_s(job, start_s, end_s + 1)
    slowdown = (end_s - start_s) / max(cpu_s, 1e-3) - 1
    added_s = {region: 1.0} if region else {}
    label = Label(disturbance.__name__, slowdown, start_s, end_s, frozenset(ranks), added_s)
    return label, seen_s - start_s


class Trial:
    def __init__(self, bench: Workbench, workload: Workload, seed: int) -> None:
        self.bench, self.workload, self.draw = bench, workload, Random(seed)
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.slownesses: list[float] = []
        self.delays_s: list[float] = []
        self.excused = 0
        self.command = workload.prepare(bench, workload.ranks)
        self.baselines = Baselines(bench)
        bench.compile("anomalies/hog.c")

    def run(self, count: int) -> None:
        """A program that ends sooner is started again."""
        while len(self.slownesses) < count:
            folder, is_traced = self.bench.dir / "job", self.workload.is_traced
            with launch(self.bench, folder, self.workload.ranks, self.command, is_traced) as job:
                delays_s = self._disturb(job, count - len(self.slownesses))
                events, end_s = {PERFD: job.events()}, job.now()
            if not any(label.ranks for label in delays_s):
                raise RuntimeError(f"{self.command[0]} ended before it could be disturbed")
            if is_traced:
                events |= self.baselines.detect(folder / "out" / "traces.otf2", job.start_time)
            self._judge(job, delays_s, events, end_s)
            shutil.rmtree(folder)

    def _disturb(self, job: Job, count: int) -> dict[Label, float]:
        kinds, delays_s = self.workload.disturbances, dict[Label, float]()
        if self.workload.shows_progress:
            job.wait_for(lambda: job.stamps)
        else:
            job.watch_run_queues()
        time.sleep(WARM_UP_S + self.draw.random())
        while job.runs() and len(delays_s) < count:
            kind = kinds[(len(self.slownesses) + len(delays_s)) % len(kinds)]
            label, delay_s = self._disturb_once(job, kind)
            delays_s[label] = delay_s
        return delays_s

    def _disturb_once(self, job: Job, kind: Disturbance) -> tuple[Label, float]:
        start_s, matters = job.now(), self.workload.needs_all_ranks(self.bench)
        try:
            label, delay_s = disturb(job, kind, self.draw)
        except (FileNotFoundError, ProcessLookupError):
            return Label("past the end", 0, start_s, job.now(), frozenset(), {}), math.inf
        if not (matters and self.workload.needs_all_ranks(self.bench)):
            label = dataclasses.replace(label, slowdown=0)
        time.sleep(max(label.end_s + APART_S + self.draw.random() - job.now(), 0))
        if self.workload.shows_progress:
            slowness = job.slowness(label.start_s, label.end_s)
            label = dataclasses.replace(label, slowdown=slowness - 1)
        return label, delay_s

    def _is_true(self, job: Job, event: Event, counted: list[Label]) -> bool:
        """Whether the program was slow then by itself, as it often is on a shared machine. What
        the event has of a disturbance says nothing of that, and must be less than a third."""
        start_s, end_s = event.start_s, max(event.end_s, event.start_s + LEAST_S)
        for label in counted:
            if label.start_s <= start_s < label.end_s:
                start_s = label.end_s
            elif start_s < label.start_s < end_s:
                end_s = label.start_s
        if 3 * (end_s - start_s) <= 2 * (event.end_s - event.start_s):
            return False
        if not self.workload.shows_progress:
            slowness = max(job.crowding(rank, start_s, end_s) for rank in event.ranks)
        elif job.start_time + start_s < job.stamps[0]:
            return False
        else:
            slowness = job.slowness(start_s, end_s)
        return slowness >= 1 + LEAST_SLOWDOWN

    def _judge(
        self, job: Job, delays_s: dict[Label, float], events: dict[str, list[Event]], end_s: float
    ) -> None:
        counted = [label for label in delays_s if 1 + label.slowdown >= COUNTS_FROM]
        self.slownesses += [1 + label.slowdown for label in delays_s if label.ranks]
        for name, reported in events.items():
            judged = []
            for event in (event for event in reported if event.start_s < end_s - LEAST_S):
                is_of_weak = any(label.covers(event) for label in delays_s) and not any(
                    label.overlaps(event) for label in counted
                )
                if is_of_weak or self._is_true(job, event, counted):
                    self.excused += name == PERFD
                else:
                    judged.append(event)
            found = self.tallies[name].add(f"job {job.id}", counted, judged)
            self.delays_s += [delays_s[label] for label in found if name == PERFD]

    def figures(self, name: str) -> Iterator[Figure]:
        sys.stderr.writelines(f"{line}\n" for line in self.tallies[PERFD].mistakes)
        counted = sum(slowness >= COUNTS_FROM for slowness in self.slownesses)
        yield Figure(
            f"{name} on {self.workload.ranks} ranks, while disturbed",
            f"{counted} of {len(self.slownesses)} count",
            f"{self.excused} events of other slow stretches left out",
            [min(slowness, 100) for slowness in self.slownesses],
            "x as slow",
        )
        yield from quality(name, self.tallies)
        yield from delays(self.delays_s)


def measure(bench: Workbench) -> Iterator[Figure]:
    need("lmp", "hpcc")
    for name, workload in WORKLOADS.items():
        trial = Trial(bench, workload, REPORTED)
        trial.run(COUNT)
        yield from trial.figures(name)
