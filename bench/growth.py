"""Costs at ten times the usual number of call paths and of threads, and over a week."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from cluster.daemons import Daemon, tree, wait_until
from cluster.ranks import Job, Plan, build
from workbench import Figure, Workbench, number, sized

ROUNDS = sized(3, 1)
REPORTS = 5
SECONDS = sized(3, 1)
PASSES = 20 * SECONDS  # see growth.c
LINEAR = 12.5  # times the cost at most, for ten times the size
FLAT = 1.25
WEEK_S = sized(7 * 24 * 3600, 3600)
LONG_SLICE_S = 5
HASTE = 12_000
PAIR = "a pair"
TREE = ("--tree", "--top", "20")

Costs = dict[str, float]


def report_ms(daemon: Daemon) -> float:
    return median(daemon.report_ms(*TREE) for _ in range(REPORTS))


def costs_at(bench: Workbench, program: Path, threads: int, paths: int) -> Costs:
    with tree(bench, 0) as (daemon, _):
        words = ("run", "--quiet", "--exact", "-o", Path(daemon.log.parent, "out"), "--")
        output = daemon.perfctl(*map(str, (*words, program, threads, paths, SECONDS)))
        daemon_s, daemon_mb, report = daemon.cpu_s(), daemon.peak_mb(), daemon.ask("report")
        wall_s = report["job"]["wall_s"]
        calls = sum(row["calls"] for row in report["regions"] if row["kind"] == "region")
        if calls != threads * paths * PASSES or report["job"]["warnings"]:
            raise RuntimeError(f"{calls} calls were counted: {report['job']['warnings']}")
        return {
            f"{PAIR}, ns": median(float(line.split()[1]) for line in output.splitlines()),
            "the reporter, % of a core": 100 * report["overhead"]["reporter_s"] / wall_s,
            "the daemon, % of a core": 100 * daemon_s / wall_s,
            "its peak memory, MB": daemon_mb,
            "`perfctl report --tree`, ms": report_ms(daemon),
        }


def compared(
    sizes: tuple[str, str], rounds: list[tuple[Costs, Costs]], at_most: float
) -> Iterator[Figure]:
    for what in rounds[0][0]:
        small, large = ([pair[side][what] for pair in rounds] for side in (0, 1))
        yield Figure(
            f"{sizes[1]}: {what}",
            number(median(large)),
            f"{sizes[0]}: {number(median(small))}",
            [one / other for one, other in zip(large, small, strict=True)],
            "x",
            None if what.startswith(PAIR) else at_most,
        )


def measure_sizes(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("growth.c", "-pthread", link="perfd")
    for sizes, small, large in (
        (("10,000", "100,000 call paths"), (1, 10_000), (1, 100_000)),
        (("32", "320 threads"), (32, 200), (320, 200)),
    ):
        rounds = [
            (costs_at(bench, program, *small), costs_at(bench, program, *large))
            for _ in range(ROUNDS)
        ]
        yield from compared(sizes, rounds, LINEAR)


def costs_after(bench: Workbench, program: Path, age_s: float) -> Costs:
    plan = Plan(2, LONG_SLICE_S, age_s, HASTE)
    with tree(bench, 0) as (daemon, _), Job(program, plan, [daemon.socket]) as job:
        job.catch_up()
        job.pause()
        if not wait_until(lambda: not job.differences(daemon.ask("report"))):
            raise RuntimeError(f"the totals are wrong: {job.differences(daemon.ask('report'))[:3]}")
        daemon_mb, answer_ms = daemon.peak_mb(), report_ms(daemon)
        daemon.process.terminate()
        daemon.process.wait()
        files = Path(daemon.env["PERFD_STATE_DIR"]).rglob("*")
        return {
            "the daemon's peak memory, MB": daemon_mb,
            "the store, MB": sum(file.stat().st_size for file in files) / 1e6,
            "`perfctl report --tree`, ms": answer_ms,
        }


def measure_week(bench: Workbench) -> Iterator[Figure]:
    program = build(bench)
    costs = costs_after(bench, program, WEEK_S / 10), costs_after(bench, program, WEEK_S)
    yield from compared(("a tenth", "a simulated week"), [costs], FLAT)
