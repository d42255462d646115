"""Lists the detector's mistakes on the seeds that are kept for tuning. Run it in bench/."""

import argparse
import dataclasses
import os
from pathlib import Path

from workbench import Workbench

from .direct import Direct
from .real import Trial
from .scoring import Tally
from .simulation import REPORTED, Plan, Simulator, disturbed
from .trials import is_found_in_time, try_model
from .workloads import WORKLOADS


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m anomalies", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--runs", type=int, default=8, help="with five faults each")
    parser.add_argument("--ranks", type=int, help="128, or what the real program has")
    parser.add_argument("--clean", type=float, default=60, help="clean seconds for each seed")
    parser.add_argument("--bare", action="store_true", help="only programs with only MPI calls")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--delay", action="store_true", help="cut each run after each fault too")
    way.add_argument(
        "--direct", choices=("trace", "live"), help="faster: make such graphs without perfctl"
    )
    parser.add_argument("--model", action="store_true", help="train, and slow runs from the start")
    parser.add_argument("--real", choices=WORKLOADS, help="disturb a real program, RUNS times")
    options = parser.parse_args()
    first, step = (options.first | 3, 4) if options.bare else (options.first, 1)  # see program.c
    options.seeds = range(first, first + step * options.runs, step)
    if not (options.seeds and first >= 0 and options.seeds[-1] < REPORTED - 10):
        parser.error(f"the seeds for tuning are 0 to {REPORTED - 11}")
    options.ranks = options.ranks or (WORKLOADS[options.real].ranks if options.real else 128)
    return options


def try_seed(
    source: Simulator | Direct, seed: int, options: argparse.Namespace, faults: Tally, clean: Tally
) -> None:
    plan = disturbed(options.ranks, seed)
    print("simulator DIR", *plan.arguments(), flush=True)
    found = faults.add(str(plan), *source.detect(plan))
    if options.delay and isinstance(source, Simulator):
        late = [label for label in found if not is_found_in_time(source, plan, label)]
        faults.mistakes += [f"{plan}: late for {label}" for label in late]
    if options.clean:
        plan = Plan(options.ranks, options.clean, seed, seed + 1)
        clean.add(f"shape {seed}, seed {seed + 1}, clean", *source.detect(plan))


def with_faults(bench: Workbench, options: argparse.Namespace) -> None:
    source = Direct(bench, options.direct) if options.direct else Simulator(bench)
    faults, clean = Tally(), Tally()
    for seed in options.seeds:
        try_seed(source, seed, options, faults, clean)
    print(*faults.mistakes, *clean.mistakes, sep="\n")
    print(
        f"F1 {faults.f1():.3f} ({faults.counts()}), right ranks {faults.rank_percent():.0f} %, "
        f"right path {faults.path_percent():.0f} %, "
        f"{clean.false} false alarms in {options.runs * options.clean:g} clean seconds"
    )


def with_model(bench: Workbench, options: argparse.Namespace) -> None:
    simulator, trained, alone = Simulator(bench), Tally(), Tally()
    for shape in options.seeds:
        try_model(simulator, shape, options.ranks, trained, alone)
    print(*trained.mistakes, f"model: {trained.counts()}; no model: {alone.counts()}", sep="\n")


def with_real_program(bench: Workbench, options: argparse.Namespace) -> None:
    workload = dataclasses.replace(WORKLOADS[options.real], ranks=options.ranks)
    trial = Trial(bench, workload, options.first)
    trial.run(options.runs)
    for figure in trial.figures(options.real):
        print(*figure.cells(), sep=" | ")


def main() -> None:
    options = parse()
    tune = with_real_program if options.real else with_model if options.model else with_faults
    with Workbench(Path(os.environ["PERFD_PREFIX"]).resolve()) as bench:
        tune(bench, options)


main()
