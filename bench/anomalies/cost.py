"""What scoring costs the daemon while 1,024 simulated ranks report to it in real time."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median

from workbench import HERE, Figure, Workbench, sized

from .scoring import Tally
from .simulation import REPORTED, SOURCES, Plan, detect, disturbed, labels_of

RANKS = sized(1024, 64)
SEED = REPORTED + 416  # a torus, with the most call paths that a simulated program has
WINDOW_S = 3


def cpu_s(bench: Workbench) -> tuple[float, float]:
    """The daemon's own figure for scoring, and the kernel's for all of the daemon."""
    scoring_s = bench.ask("status")["scoring_cpu_s"]
    with open(f"/proc/{bench.daemon.pid}/stat", encoding="utf-8") as file:
        user, system = file.read().rpartition(")")[2].split()[11:13]
    return scoring_s, (int(user) + int(system)) / 100


def watch(bench: Workbench, seconds: float) -> Iterator[list[float]]:
    """The same two in percent of a core, for each window."""
    for _ in range(int(seconds / WINDOW_S)):
        start_s, before = time.monotonic(), cpu_s(bench)
        time.sleep(WINDOW_S)
        spent = [now - then for now, then in zip(cpu_s(bench), before, strict=True)]
        yield [100 * used / (time.monotonic() - start_s) for used in spent]


def play(bench: Workbench, plan: Plan) -> Iterator[Figure]:
    sources = (*SOURCES, f"{HERE.parent}/lib/wire/codec.c", f"-I{HERE.parent}", "-lm")
    player = bench.compile("anomalies/player.c", *sources, link="libzmq glib-2.0")
    words = [player, f"ipc://{bench.dir}/run/ingest.sock", plan.ranks, plan.seconds, plan.shape]
    command = [str(word) for word in (*words, plan.seed, *plan.faults)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        truth = json.loads(process.stdout.readline() if process.stdout else "")
        end_s = time.monotonic() + truth["seconds"] - 1
        time.sleep(1)
        scoring, total = zip(*watch(bench, end_s - time.monotonic()), strict=True)
        time.sleep(max(end_s - time.monotonic(), 0))
        tally = Tally()
        tally.add(f"live, {plan}", labels_of(truth), detect(bench))
    sys.stderr.writelines(f"{line}\n" for line in tally.mistakes)
    if process.returncode or not tally.found or not min(scoring):
        raise RuntimeError("the daemon did not score the played job")
    what, beside = f"scoring {plan.ranks:,} ranks live", f"all of the daemon: {median(total):.0f} %"
    yield Figure(what, tally.counts(), beside, scoring, "% of a core", 10)


def measure(bench: Workbench) -> Iterator[Figure]:
    yield from play(bench, disturbed(RANKS, SEED))
