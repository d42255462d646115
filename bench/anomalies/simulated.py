"""The published figures on simulated runs. Nothing here is timed, so runs go side by side."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from workbench import Figure, Workbench, sized

from .baselines import Baselines
from .figures import PERFD, quality
from .scoring import Event, Label, Tally, share
from .simulation import REPORTED, Plan, Simulator, detect, disturbed
from .trials import DEADLINE_S, is_found_in_time, try_model

SEEDS = sized(
    {128: range(REPORTED, REPORTED + 24), 1024: range(REPORTED + 100, REPORTED + 106)},
    {32: range(1)},
)
CLEAN_SEEDS = sized(range(REPORTED + 200, REPORTED + 212), range(1))
CLEAN_RUN_S = sized(300, 10)
MODEL_SEEDS = sized(range(REPORTED + 300, REPORTED + 304), range(1))
WORKERS = min(len(os.sched_getaffinity(0)), 4)  # each takes up to 1 GB


class Trial:
    def __init__(self, simulator: Simulator, baselines: Baselines, plans: Sequence[Plan]) -> None:
        self.simulator, self.baselines = simulator, baselines
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.found: list[tuple[Plan, Label]] = []
        with ThreadPoolExecutor(WORKERS) as pool:
            for plan, (labels, events) in zip(plans, pool.map(self._run, plans), strict=True):
                for name in events:
                    found = self.tallies[name].add(str(plan), labels, events[name])
                    self.found += [(plan, label) for label in found if name == PERFD]
        sys.stderr.writelines(f"{line}\n" for line in self.tallies[PERFD].mistakes)

    def _run(self, plan: Plan) -> tuple[list[Label], dict[str, list[Event]]]:
        with self.simulator.run(plan) as run:
            own = detect(self.simulator.bench, run.trace)
            return run.labels, {PERFD: own} | self.baselines.detect(run.trace)

    def delay(self, every: int) -> Figure:
        with ThreadPoolExecutor(WORKERS) as pool:
            sample = self.found[::every]
            in_time = sum(pool.map(lambda cut: is_found_in_time(self.simulator, *cut), sample))
        what = f"found in a trace that ends {DEADLINE_S:g} s after the fault began"
        percent = 100 * share(in_time, len(sample))
        return Figure(what, f"{in_time} of {len(sample)}", "", [percent], "%", at_least=95)


def measure_faults(bench: Workbench) -> Iterator[Figure]:
    simulator, baselines = Simulator(bench), Baselines(bench)
    for ranks, seeds in SEEDS.items():
        trial = Trial(simulator, baselines, [disturbed(ranks, seed) for seed in seeds])
        yield from quality(f"{ranks:,} simulated ranks", trial.tallies)
        yield trial.delay(every=3)


def measure_clean(bench: Workbench) -> Iterator[Figure]:
    plans = [Plan(128, CLEAN_RUN_S, seed, seed) for seed in CLEAN_SEEDS]
    hours = len(plans) * CLEAN_RUN_S / 3600
    for name, tally in Trial(Simulator(bench), Baselines(bench), plans).tallies.items():
        what = "false alarms, 128 clean ranks" if name == PERFD else f"the same by {name}"
        target = 1 if name == PERFD else None
        measured = f"{tally.false:,} in {hours:.2g} h"
        yield Figure(what, measured, "", [tally.false / hours], "an hour", target)


def measure_model(bench: Workbench) -> Iterator[Figure]:
    simulator, trained, alone = Simulator(bench), Tally(), Tally()
    for shape in MODEL_SEEDS:
        try_model(simulator, shape, sized(128, 32), trained, alone)
    sys.stderr.writelines(f"{line}\n" for line in trained.mistakes)
    what, beside = "runs slow from the start, by a model", f"no model: {alone.counts()}"
    yield Figure(what, trained.counts(), beside, [trained.f1()], "F1", at_least=0.95)
