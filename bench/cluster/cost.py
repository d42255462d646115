"""The CPU time, memory and answers of a node's daemon, and of a root."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from workbench import Figure, Workbench, sized

from .daemons import Daemon, tree, wait_until
from .ranks import Job, Plan, build

FULL_PACE_S = 0.1
REPORTS = 11
NODE_WATCH_S, ROOT_WATCH_S = sized((120, 64), (1, 1))


@dataclass(frozen=True)
class Costs:
    """CPU time is in percent of a core. A node's figures are the median of the nodes'."""

    node_cpu: float
    node_mb: float
    root_cpu: float
    root_mb: float
    report_ms: list[float]


def time_reports(root: Daemon, slice_s: float) -> Iterator[float]:
    """At moments that are spread over a slice."""
    for _ in range(REPORTS):
        time.sleep(slice_s / REPORTS)
        yield root.report_ms()


def run(bench: Workbench, plan: Plan, is_relayed: bool, watch_s: float) -> Costs:
    """`watch_s` is the time from one checkpoint to the next, so that one is counted."""
    program = build(bench)
    with (
        tree(bench, plan.hosts() if is_relayed else 0) as (root, nodes),
        Job(program, plan, [node.socket for node in nodes]) as job,
    ):
        job.catch_up()
        time.sleep(max(2, 3 * plan.slice_s))
        start_s, before = time.monotonic(), [daemon.cpu_s() for daemon in (root, *nodes)]
        time.sleep(watch_s)
        root_cpu, *node_cpu = (
            100 * (daemon.cpu_s() - used_s) / (time.monotonic() - start_s)
            for daemon, used_s in zip((root, *nodes), before, strict=True)
        )
        report_ms = list(time_reports(root, plan.slice_s))
        job.pause()
        if not wait_until(lambda: not job.differences(root.ask("report"))):
            raise RuntimeError(f"the totals are wrong: {job.differences(root.ask('report'))[:3]}")
        node_mb = median(node.peak_mb() for node in nodes)
        return Costs(median(node_cpu), node_mb, root_cpu, root.peak_mb(), report_ms)


def node_figures(what: str, plan: Plan, costs: Costs) -> Iterator[Figure]:
    each = f"{1e4 * costs.node_cpu * plan.slice_s / plan.ranks:.0f} us a report"
    yield Figure(f"{what}: CPU time", each, "", [costs.node_cpu], "% of a core", 5)
    yield Figure("its peak memory", "", "", [costs.node_mb], "MB", 100)


def measure_node(bench: Workbench) -> Iterator[Figure]:
    merged_s = sized(450, 0)  # by then the scores are merged too
    plan = Plan(sized(128, 4), FULL_PACE_S, age_s=merged_s)
    alone = run(bench, plan, is_relayed=False, watch_s=NODE_WATCH_S)
    yield from node_figures("a daemon alone, 128 ranks", plan, alone)
    yield Figure("its `perfctl report`", "totals exact", "", alone.report_ms, "ms", 50)
    plan = Plan(sized(128, 4), FULL_PACE_S, age_s=sized(60, 0))
    relaying = run(bench, plan, is_relayed=True, watch_s=NODE_WATCH_S)
    yield from node_figures("a node that relays, 128 ranks", plan, relaying)


def root_figure(plan: Plan, costs: Costs) -> Figure:
    what = f"a root, {plan.ranks:,} ranks on {plan.hosts()} nodes, slices of {plan.slice_s:g} s"
    beside = f"`report`: {median(costs.report_ms):,.0f} ms"
    return Figure(what, f"{costs.root_mb:,.0f} MB", beside, [costs.root_cpu], "% of a core")


def growth_figures(few: Costs, many: Costs, times_the_ranks: float) -> Iterator[Figure]:
    for what, small, large in (
        ("CPU time", few.root_cpu, many.root_cpu),
        ("memory", few.root_mb, many.root_mb),
        ("`report`", median(few.report_ms), median(many.report_ms)),
    ):
        growth = large / small / times_the_ranks
        yield Figure(f"{what} for each rank, 10,000 against 2,560", "", "", [growth], "x", 1.25)


def measure_root(bench: Workbench) -> Iterator[Figure]:
    """Two cores cannot make and relay 100,000 reports a second, so the slices are longer."""
    fewer, more = sized((2560, 10000), (4, 8))
    few, quick, many = plans = Plan(fewer, 2), Plan(fewer, 0.4), Plan(more, 2)
    costs = {}
    for plan in plans:
        costs[plan] = run(bench, plan, is_relayed=True, watch_s=ROOT_WATCH_S)
        yield root_figure(plan, costs[plan])
    yield Figure("its `perfctl report`", "totals exact", "", costs[many].report_ms, "ms", 500)
    yield from growth_figures(costs[few], costs[many], many.ranks / few.ranks)
    each = (costs[quick].root_cpu - costs[few].root_cpu) / (quick.rate() - few.rate())
    full = costs[many].root_cpu + each * (Plan(many.ranks, FULL_PACE_S).rate() - many.rate())
    what = "10,000 ranks with slices of 0.1 s, worked out"
    yield Figure(what, f"{1e4 * each:.1f} us for each further report", "", [full], "% of a core")
