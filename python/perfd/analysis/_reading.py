"""One selection of a snapshot: what perfctl says of it, asked for when needed and then kept."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, Iterator

import pandas as pd

from . import _figures, _perfctl, _sampled, _tables
from ._snapshot import Snapshot
from ._tables import Row

# Of one answer: below perfctl's limit, and some hundred megabytes while it is JSON.
_ROWS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Reading:
    snapshot: Snapshot
    rank: str | None = None
    last_s: float | None = None
    metrics: tuple[str, ...] = ()
    _kept: dict[object, Any] = field(default_factory=dict, init=False)

    def _once(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def analyse(self, analysis: str, **options: object) -> Any:
        chosen = {"rank": self.rank, "last_s": self.last_s, "metrics": self.metrics, **options}
        return self.snapshot.ask(analysis, **chosen)

    def ask(self, command: str, **options: object) -> Any:
        """For a command that is more than one analysis."""
        last = None if self.last_s is None else f"{self.last_s:.9f}s"
        chosen = {"rank": self.rank, "last": last, "metric": self.metrics, **options}
        return _perfctl.ask(command, self.snapshot.directory(), *_perfctl.options(chosen))

    @property
    def overview(self) -> Row:
        """The answer of `perfctl ranks`."""
        result: Row = self._once("ranks", lambda: self.analyse("ranks"))
        return result

    def report(self) -> Row:
        result: Row = self._once("report", lambda: self.analyse("report"))
        return result

    def filtered(self) -> set[tuple[str, str]]:
        """The names and kinds of which a filter dropped calls."""
        return {(row["name"], row["kind"]) for row in self.report()["filtered"]}

    def lacks(self, what: str) -> bool:
        return what in self.overview["job"].get("lacks", ())

    def threads(self) -> dict[int | None, int]:
        """How many each rank has, in order of rank."""
        counts: dict[int | None, int] = {}
        for row in self.overview["ranks"]:
            counts[row["rank"]] = counts.get(row["rank"], 0) + row["threads"]
        return counts

    def _rank_lists(self, rows: int, by: str) -> list[str | None]:
        threads = self.threads()
        each = rows * (max(threads.values(), default=1) if by == "thread" else 1)
        ranks, step = list(threads), max(_ROWS_AT_ONCE // max(each, 1), 1)
        if len(ranks) <= step:
            return [self.rank]
        return [_perfctl.rank_list(ranks[at : at + step]) for at in range(0, len(ranks), step)]

    def reports(self, by: str | None) -> Iterator[Row]:
        """Together they cover all ranks."""
        if by is None:
            yield self.report()
            return
        regions, samples = self.report()["regions"], self.report()["samples"]
        rows = len(samples) + sum(1 + len(row.get("samples", ())) for row in regions)
        for ranks in self._rank_lists(rows, by):
            yield self.analyse("report", rank=ranks, metrics=(), **{f"by_{by}": True})

    def _figures(self, tree: bool, by: str | None) -> pd.DataFrame:
        result = self.analyse("frame", tree=tree, by_rank=by == "rank", by_thread=by == "thread")
        whole: pd.DataFrame = self._once((tree, None), lambda: _figures.totals(result, tree))
        return _figures.parts(result, whole, by) if by else whole

    def figures(self, tree: bool, by: str | None) -> pd.DataFrame:
        """Regions or paths: in all, by "rank" or by "thread". Not to be changed."""
        result: pd.DataFrame = self._once((tree, by), lambda: self._figures(tree, by))
        return result

    def times(self, by: str | None) -> pd.DataFrame:
        """Regions, with any sampled functions in place of the time outside them."""
        regions = self.figures(False, by)
        if not _sampled.splits_root(self.report()):
            return regions
        result: pd.DataFrame = self._once(
            ("times", by), lambda: _sampled.split_root(regions, self.reports(by), by)
        )
        return result

    def _slices(self, counters: bool) -> pd.DataFrame:
        result = self.ask("slices", counters=counters, last=None, metric=None)
        frame = _tables.frame(result["rows"], result["columns"])
        if self.last_s is None:
            return frame
        since_s = self.overview["job"]["wall_s"] - self.last_s
        processes = [frame[key].fillna(-1) for key in ("rank", "pid")]
        is_latest = frame["end_s"] == frame.groupby(processes)["end_s"].transform("max")
        moment_s = frame["end_s"].where(is_latest, (frame["start_s"] + frame["end_s"]) / 2)
        recent: pd.DataFrame = frame.loc[(moment_s > since_s).to_numpy(dtype=bool), :]
        return recent.reset_index(drop=True)

    def slices(self, counters: bool) -> pd.DataFrame:
        result: pd.DataFrame = self._once(("slices", counters), lambda: self._slices(counters))
        return result

    def derived(self) -> list[str]:
        """The names of the metrics that formulas give."""
        return [formula["name"] for formula in self.overview.get("formulas", ())]
