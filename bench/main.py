"""Runs the benchmarks and prints their table. The exit status is 1 if a target is missed."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import applications
import costs
import counters
import filters
import footprint
import functions
import growth
import history
import idle
import launches
import loading
import mpi_calls
import python_calls
import python_lines
import regions
import roofline
import sampling
import spins
import spool
import startup
import thinning
import tracers
from anomalies import cost, real, simulated
from cluster import cost as cluster_cost
from workbench import Figure, Workbench

import web

BENCHMARKS: dict[str, Callable[[Workbench], Iterable[Figure]]] = {
    "regions": regions.measure,
    "functions": functions.measure,
    "launches": launches.measure,
    "costs": costs.measure,
    "python": python_calls.measure,
    "lines": python_lines.measure,
    "filters": filters.measure,
    "polls": mpi_calls.measure_polls,
    "ping-pong": mpi_calls.measure_ping_pong,
    "thinning": thinning.measure,
    "tracers": tracers.measure,
    "sampling": sampling.measure,
    "applications": applications.measure,
    "spins": spins.measure,
    "startup": startup.measure,
    "growth": growth.measure_sizes,
    "week": growth.measure_week,
    "spool": spool.measure,
    "counters": counters.measure,
    "roofline": roofline.measure,
    "anomalies": simulated.measure_faults,
    "anomalies-clean": simulated.measure_clean,
    "anomalies-model": simulated.measure_model,
    "anomalies-real": real.measure,
    "anomalies-cost": cost.measure,
    "cluster-node": cluster_cost.measure_node,
    "cluster-root": cluster_cost.measure_root,
    "loading": loading.measure,
    "footprint": footprint.measure,
    "history": history.measure,
    "idle": idle.measure,
    "web": web.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names: list[str] = parser.parse_args().names or list(BENCHMARKS)
    for name in names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark {name!r}; there are {', '.join(BENCHMARKS)}")

    print("| what | measured | beside it | result (quartiles) | target | met |")
    print("|---|---|---|---|---|---|")
    missed = False
    for name in names:
        with Workbench(Path(os.environ["PERFD_PREFIX"]).resolve()) as bench:
            for figure in BENCHMARKS[name](bench):
                print(figure.row(), flush=True)
                missed |= figure.is_missed()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
