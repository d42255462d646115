"""The command line of scripts/faults."""

import argparse
import os
import resource
import signal
import sys
import tempfile
from pathlib import Path

from harness import Installation, processes

from . import soak, suite
from .kinds import BY_NAME
from .place import Place

OUTCOMES = ("exact", "admitted", "failed", "skipped")


def run_rounds(installation, options):
    seeds = range(options.seed, options.seed + options.count)
    outcomes = suite.run(installation, seeds, options.kind, min(options.workers, options.count))
    totals = {word: sum(counts[word] for counts in outcomes.values()) for word in OUTCOMES}
    print(*(f"{word.upper():>8}" for word in OUTCOMES), " KIND")
    for name, counts in (outcomes | {"all": totals}).items():
        print(*(f"{counts[word]:8}" for word in OUTCOMES), f" {name}")
    return not totals["failed"] and totals["skipped"] < options.count


def run_soak(installation, options):
    box, found = Place(installation), ["it was cut short"]
    try:
        samples, found = soak.soak(box, options.minutes * 60, options.seed)
    finally:
        box.close(keep=bool(found))
    print("MINUTE    JOBS  MEMORY  DESCRIPTORS  THREADS")
    for part in filter(None, soak.parts(samples, 10)):
        memory_kib, descriptors, threads = (soak.level(part, what) for what in soak.GROWTH_ALLOWED)
        when = f"{part[-1].seconds / 60:6.1f}  {part[-1].jobs:6}"
        print(f"{when} {memory_kib / 1024:4.1f}MiB {descriptors:12g} {threads:8g}")
    print(*(f"FAILED: {text}" for text in found), *["flat"] * (not found), sep="\n")
    return not found


def positive(text):
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse():
    parser = argparse.ArgumentParser(prog="scripts/faults", description="See docs/faults.md.")
    commands = parser.add_subparsers(required=True, metavar="rounds | soak")
    rounds = commands.add_parser("rounds", help="real jobs under seeded faults")
    rounds.set_defaults(run=run_rounds)
    rounds.add_argument("--count", type=positive, default=1000, help="default 1000")
    rounds.add_argument("--kind", action="append", choices=BY_NAME, help="default all, in turn")
    workers = 3 * len(os.sched_getaffinity(0))
    rounds.add_argument("--workers", type=positive, default=workers, help="default 3 for a core")
    churn = commands.add_parser("soak", help="job after job at one daemon")
    churn.set_defaults(run=run_soak)
    churn.add_argument("--minutes", type=float, default=30, help="default 30")
    for command in (rounds, churn):
        command.add_argument("--seed", type=int, default=0, help="the first; default 0")
    return parser.parse_args()


def main():
    options = parse()
    processes.adopt_orphans()
    processes.restore_signals()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory(prefix="perfd-programs-") as scratch:
        programs = Path(os.getenv("PERFD_TEST_PROGRAMS") or scratch)
        installation = Installation(Path(os.environ["PERFD_PREFIX"]).resolve(), programs)
        try:
            return 0 if options.run(installation, options) else 1
        finally:
            processes.end_descendants(spare=())


sys.exit(main())
