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
    if "values" in column:
        return _typed(column.pop("values"), column["type"])
    one = _typed(np.array([column["constant"]], dtype=float), column["type"])
    if isinstance(one, np.ndarray):
        return one.repeat(rows)
    # Pages of zeros take no memory until they are written.
    return type(one)(np.zeros(rows, one.dtype.numpy_dtype), np.ones(rows, bool))


def _columns(table: Row) -> dict[str, Any]:
    return {column["name"]: _values(column, table["rows"]) for column in table["columns"]}


def _taken(series: pd.Series[Any], at: Any) -> Any:
    is_plain = isinstance(series.dtype, np.dtype)
    values = series.to_numpy()[at] if is_plain else series.array.take(at)
    return pd.Series(values, dtype=series.dtype, copy=False)


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    """With the columns that identify a row first."""
    names = [*_tables.THREAD[:2], "name", "kind", "path", "path_id", "parent_id", "depth"]
    order = dict.fromkeys([*(name for name in names if name in columns), *columns])
    return pd.DataFrame({name: columns[name] for name in order}, copy=False)


def _paths(names: list[str], at: Any, parents: Any, depths: Any) -> pd.Series[Any]:
    """Level by level, each is its parent's and its own name. Paths leave out the root."""
    paths = pd.Series(list(zip(names)), dtype=object).to_numpy()[at]
    by_depth = np.argsort(depths, kind="stable")
    for rows in np.split(by_depth, np.cumsum(np.bincount(depths)))[2:]:
        paths[rows] = paths[parents[rows]] + paths[rows]
    return pd.Series(paths, dtype=object, copy=False)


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
