"""Measures perfd beside its peers, and prints the tables of docs/benchmarks.md. The exit status
is 1 if a target is missed, and 2 if a benchmark gave no result."""

import argparse
import signal
import sys

import machine
from layout import Layout, Result
from runner import Benchmark, Company, Outcome, run_all
from workbench import HERE

DOCUMENT = HERE.parent / "docs" / "benchmarks.md"

SECTIONS = {
    "Regions and functions": [
        Benchmark("regions", "regions:measure", 3),
        Benchmark("functions", "functions:measure", 3),
        Benchmark("filters", "filters:measure", 13),
        Benchmark("launches", "launches:measure", 8, Company.FOREGROUND),
        Benchmark("costs", "costs:measure", 25, Company.FOREGROUND),
        Benchmark("spins", "spins:measure", 5),
    ],
    "MPI": [
        Benchmark("polls", "mpi_calls:measure_polls", 18),
        Benchmark("ping-pong", "mpi_calls:measure_ping_pong", 18),
        Benchmark("thinning", "thinning:measure", 30),
    ],
    "Python": [
        Benchmark("python", "python_calls:measure", 38),
        Benchmark("lines", "python_lines:measure", 14, Company.FOREGROUND),
    ],
    "Traces": [
        Benchmark("tracers", "tracers:measure", 30),
        Benchmark("spool", "spool:measure", 37),
    ],
    "Whole programs": [
        Benchmark("applications", "applications:measure", 290),
        Benchmark("sampling", "sampling:measure", 95),
        Benchmark("footprint", "footprint:measure", 9, Company.FOREGROUND),
        Benchmark("startup", "startup:measure", 2),
        Benchmark("live", "live:measure", 14, Company.FOREGROUND),
        Benchmark("idle", "idle:measure", 33, Company.FOREGROUND),
    ],
    "Counters and rooflines": [
        Benchmark("counters", "counters:measure", 47, Company.FOREGROUND),
        Benchmark("roofline", "roofline:measure", 155),
    ],
    "Growth": [
        Benchmark("growth", "growth:measure_sizes", 48, Company.FOREGROUND),
        Benchmark("week", "growth:measure_week", 57, Company.FOREGROUND),
        Benchmark("history", "history:measure", 20, Company.FOREGROUND),
    ],
    "Clusters": [
        Benchmark("cluster-node", "cluster.cost:measure_node", 306),
        Benchmark("cluster-root", "cluster.cost:measure_root", 265),
    ],
    "The page": [Benchmark("web", "web:measure", 76)],
    "Loading": [Benchmark("loading", "loading:measure", 110, Company.FOREGROUND)],
    "Anomalies": [
        Benchmark("anomalies", "anomalies.simulated:measure_faults", 129, Company.FILLER),
        Benchmark("anomalies-clean", "anomalies.simulated:measure_clean", 126, Company.FILLER),
        Benchmark("anomalies-model", "anomalies.simulated:measure_model", 32, Company.FILLER),
        Benchmark("anomalies-real", "anomalies.real:measure", 348),
        Benchmark("anomalies-cost", "anomalies.cost:measure", 36),
    ],
}

# The first table repeats the rows of a benchmark whose `what` begins like a regular expression.
SUMMARY = [
    ("a region, every call timed", "regions", "`PERFD_BEGIN`"),
    ("a hot region", "filters", "hot pair"),
    ("a filtered region", "filters", "filtered `PERFD_BEGIN`"),
    ("a traced region", "tracers", "a traced region, (in the rank|with the daemon)"),
    ("an MPI poll", "polls", r"added to `MPI_(Test|Iprobe)` \("),
    ("a short message", "ping-pong", "added to"),
    ("whole programs", "applications", ".*added up"),
    ("a Python call", "python", r"a call, Python [\w.]+$"),
    ("a Python line", "lines", "a line"),
    ("a rank's memory", "footprint", "memory"),
    ("a job's start and end", "startup", "`perfctl run"),
    ("a live answer, 128 ranks", "cluster-node", ".*`perfctl report`"),
]

BENCHMARKS = {one.name: one for section in SECTIONS.values() for one in section}
LAYOUT = Layout({title: [one.name for one in of] for title, of in SECTIONS.items()}, SUMMARY)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all of them")
    parser.add_argument("--list", action="store_true", help="list them, with their durations")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="also put their rows into that page")
    mode.add_argument("--smoke", action="store_true", help="only see that they run, on tiny sizes")
    options = parser.parse_args()
    for name in options.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark {name!r}; there are {', '.join(BENCHMARKS)}")
    if options.write and (absent := LAYOUT.lacking_in(DOCUMENT.read_text(encoding="utf-8"))):
        parser.error(f"{DOCUMENT} has no place for a table; add:\n{absent}")
    return options


def write(name: str, result: Result) -> None:
    """After each benchmark, so that an interrupted run keeps what it has."""
    text = LAYOUT.updated(DOCUMENT.read_text(encoding="utf-8"), {name: result})
    DOCUMENT.write_text(text, encoding="utf-8")


def measure(chosen: list[Benchmark], options: argparse.Namespace) -> list[Outcome]:
    outcomes, results, where = [], {}, machine.describe()
    try:
        for outcome in run_all(chosen, options.smoke):
            outcomes.append(outcome)
            results[outcome.name] = Result(outcome.rows(options.smoke), where)
            if options.write and not outcome.trouble:
                write(outcome.name, results[outcome.name])
    finally:
        print(LAYOUT.printed(results))
    return outcomes


def main() -> int:
    options = parse()
    chosen = [BENCHMARKS[name] for name in dict.fromkeys(options.names or BENCHMARKS)]
    if options.list:
        print(*(f"{one.name:16}{one.seconds:4} s  {one.company.value}" for one in chosen), sep="\n")
        return 0
    outcomes = measure(chosen, options)
    if troubled := [outcome.name for outcome in outcomes if outcome.trouble]:
        print(f"bench/run: no result from {', '.join(troubled)}", file=sys.stderr)
        return 2
    return int(not options.smoke and any(outcome.misses() for outcome in outcomes))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that daemons are ended
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
