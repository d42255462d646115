"""The columns of numbers that lib/analysis/frame.h describes, as frames."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from . import _tables
from ._tables import Row


def _typed(values: Any, kind: str) -> Any:
    if kind == "real":
        return values
    gaps = np.isnan(values)
    has_gaps = gaps.any()
    known = np.where(gaps, 0, values) if has_gaps else values
    if kind == "mark":
        return pd.arrays.BooleanArray(known != 0, gaps) if has_gaps else known != 0
    with np.errstate(invalid="ignore"):
        whole = known.astype("int64")
    if (whole != known).any():
        return values
    return pd.arrays.IntegerArray(whole, gaps) if has_gaps else whole


def _values(column: Row, rows: int) -> Any:
    """Pages of zeros take no memory until they are written."""
    if "values" in column:
        return _typed(column.pop("values"), column["type"])
    one = _typed(np.array([column["constant"]], dtype=float), column["type"])
    if isinstance(one, np.ndarray):
        return one.repeat(rows) if one[0] else np.zeros(rows, one.dtype)
    return type(one)(np.zeros(rows, one.dtype.numpy_dtype), np.ones(rows, bool))


def _columns(table: Row) -> dict[str, Any]:
    """Reals that repeat another column, or have the same constant, are one array."""
    columns: dict[str, Any] = {}
    constants: dict[float | None, str] = {}
    for column in table["columns"]:
        name = column["name"]
        original = column.get("repeats", name)
        if "constant" in column and column["type"] == "real":
            original = constants.setdefault(column["constant"], name)
        columns[name] = _values(column, table["rows"]) if original == name else columns[original]
    return columns


def _taken(series: pd.Series[Any], at: Any) -> Any:
    is_plain = isinstance(series.dtype, np.dtype)
    return series.to_numpy()[at] if is_plain else series.array.take(at)


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    """With the columns that identify a row first.

    An array becomes one series, so that pandas knows when to copy it before a change.
    """
    names = [*_tables.THREAD[:2], "name", "kind", "path", "path_id", "parent_id", "depth"]
    order = dict.fromkeys([*(name for name in names if name in columns), *columns])
    index = pd.RangeIndex(len(columns["name"]))
    arrays = {id(array): array for array in columns.values()}
    series = {key: pd.Series(each, index, each.dtype, copy=False) for key, each in arrays.items()}
    return pd.DataFrame({name: series[id(columns[name])] for name in order}, index, copy=False)


def _paths(names: list[str], at: Any, parents: Any, depths: Any) -> Any:
    """Level by level, each is its parent's and its own name. Paths leave out the root."""
    own, paths = pd.Series(list(zip(names)), dtype=object).to_numpy(), np.empty(len(at), object)
    counts = np.bincount(depths)
    # Short numbers are sorted by counting.
    by_depth = np.argsort(depths.astype(np.min_scalar_type(len(counts))), kind="stable")
    for depth, rows in enumerate(np.split(by_depth, np.cumsum(counts)[:-1])):
        paths[rows] = paths[parents[rows]] + own[at[rows]] if depth > 1 else own[at[rows]]
    return paths


def totals(result: Row, tree: bool) -> pd.DataFrame:
    columns = _columns(result["tables"][0])
    at, parents, depths = (columns.pop(name) for name in ("region", "parent_id", "depth"))
    at = np.asarray(at, dtype=int)
    for name, values in result["regions"].items():
        columns[name] = _taken(_tables.column(name, values), at)
    if tree:
        above = pd.array(parents, dtype="Int64").to_numpy(dtype=int, na_value=0)
        columns["path"] = _paths(
            result["regions"]["name"], at, above, np.asarray(depths, dtype=int)
        )
        columns.update(path_id=np.arange(len(at)), parent_id=parents, depth=depths)
    return _frame(columns)


def parts(result: Row, whole: pd.DataFrame, by: str) -> pd.DataFrame:
    """`whole` has the totals of the same selection."""
    columns = _columns(result["tables"][1])
    rows, at = (np.asarray(columns.pop(name, ()), dtype=int) for name in ("row", "place"))
    places = _tables.frame(result["places"], _tables.THREAD if by == "thread" else ["rank"])
    columns.update({str(name): _taken(values, at) for name, values in places.items()})
    for name in ("name", "kind", "path", "path_id", "parent_id", "depth"):
        if name in whole:
            columns[name] = _taken(whole[name], rows)
    return _frame(columns)
