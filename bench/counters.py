"""What counters cost: sampled every slice, and read at each entry and exit."""

from collections.abc import Iterator
from statistics import median

from idle import ns_and_wakeups
from workbench import Figure, Workbench, ratio, sized

ROUNDS = sized(5, 1)
SECONDS = sized(3, 0.5)
PAIRS = 5_000
# Without a PMU, the kernel's software events stand in: they are read in the same way.
SETS = {
    "`software`": "software",
    "3 events of PAPI's": "perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::MINOR-FAULTS",
}


def background_percent(bench: Workbench, *command: object) -> float:
    """The CPU time of the reporter thread and the daemon, against that of one busy thread."""
    daemon_ns = ns_and_wakeups(bench.daemon.pid)[0]
    bench.run("perfctl", "run", "--quiet", "--no-sample", *command)
    daemon_ns = ns_and_wakeups(bench.daemon.pid)[0] - daemon_ns
    (rank,) = bench.ask("ranks")["ranks"]
    if any(not counter["total"] for counter in rank["counted"]):
        raise RuntimeError(f"not everything was counted: {rank['counted']}")
    return 100 * float(rank["reporter_cpu_s"] + daemon_ns / 1e9) / float(rank["wall_s"])


def slices(bench: Workbench) -> Iterator[Figure]:
    busy = ["--", bench.compile("counters.c", link="perfd"), SECONDS]
    without, counting = [], {what: list[float]() for what in SETS}
    for _ in range(ROUNDS):
        without.append(background_percent(bench, *busy))
        for what, names in SETS.items():
            counting[what].append(background_percent(bench, "--counters", names, *busy))
    for what, percents in counting.items():
        yield Figure(
            f"CPU time added by sampling {what} every slice",
            f"reporter and daemon: {median(percents):.2f} %",
            f"without counters: {median(without):.2f} %",
            [one - other for one, other in zip(percents, without, strict=True)],
            "%",
            0.2,
        )


def pairs(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("regions.c", link="perfd")
    for what, names in SETS.items():
        options = ["--counters", names, "--counter-regions", "*"]
        ns = bench.rounds("perfctl", "run", *options, "--", program, 11, PAIRS)
        yield ratio(
            f"a region that reads {what}", ns["literal"], "two clock reads", ns["limit"], None
        )


def measure(bench: Workbench) -> Iterator[Figure]:
    yield from slices(bench)
    yield from pairs(bench)
