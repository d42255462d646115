"""The estimated times of hpcc's polling calls, beside the same calls with `--exact`."""

from collections.abc import Iterator
from statistics import median
from typing import Any

from inputs import hpcc_input
from workbench import Figure, Workbench, need, number, sized

ROUNDS = sized(9, 1)
LEAST_SHARE = 0.05  # of the estimated time, for a row of its own

Rows = dict[str, Any]


def run(bench: Workbench, *options: str) -> Rows:
    bench.run("perfctl", "run", "--quiet", *options, "--", "mpirun", "-np", 2, "hpcc")
    return {row["name"]: row for row in bench.ask("report")["regions"]}


def ns_per_call(runs: list[Rows], name: str) -> list[float]:
    return [1e9 * rows[name]["inclusive_s"] / rows[name]["calls"] for rows in runs]


def gap(what: str, unit: str, estimated: list[float], exact: list[float]) -> Figure:
    """hpcc differs from run to run, so the medians are compared, not the rounds."""
    percent = 100 * abs(median(estimated) / median(exact) - 1)
    spans = [
        f"{number(median(of))} {unit} ({number(min(of))} to {number(max(of))})"
        for of in (estimated, exact)
    ]
    return Figure(what, spans[0], f"`--exact`: {spans[1]}", [percent], "% apart", 10)


def measure(bench: Workbench) -> Iterator[Figure]:
    need("hpcc")
    (bench.dir / "hpccinf.txt").write_text(hpcc_input(1000, 2))
    thinned: list[Rows] = []
    exact: list[Rows] = []
    for _ in range(ROUNDS):
        thinned.append(run(bench))
        exact.append(run(bench, "--exact"))
    names = sorted({name for rows in thinned for name, row in rows.items() if row["estimated"]})
    if not names:
        raise RuntimeError("no time of hpcc's was estimated")

    def seconds(runs: list[Rows], among: list[str]) -> list[float]:
        return [sum(rows[name]["inclusive_s"] for name in among) for rows in runs]

    total = seconds(thinned, names)
    yield gap("hpcc: all estimated times", "s", total, seconds(exact, names))
    for name in names:
        if median(seconds(thinned, [name])) >= LEAST_SHARE * median(total):
            per_call = ns_per_call(thinned, name), ns_per_call(exact, name)
            yield gap(f"hpcc: a call of `{name}`", "ns", *per_call)
