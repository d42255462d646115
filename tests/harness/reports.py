"""The JSON of `perfctl report`, keyed for comparisons."""

from typing import Any


def regions(report: Any) -> dict[str, Any]:
    """The rows of a flat report by name."""
    rows = {row["name"]: row for row in report["regions"]}
    assert len(rows) == len(report["regions"]), "two rows have the same name"
    return rows


def paths(report: Any) -> dict[tuple[str, ...], Any]:
    """The rows of a --tree report by path."""
    rows = {tuple(row["path"]): row for row in report["paths"]}
    assert len(rows) == len(report["paths"]), "two rows have the same path"
    return rows


def calls(report: Any) -> dict[Any, int]:
    """Calls by name, or by path for a --tree report, without the root."""
    rows: dict[Any, Any] = paths(report) if "paths" in report else regions(report)
    return {key: row["calls"] for key, row in rows.items() if row["kind"] != "root"}
