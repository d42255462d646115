"""The cell magic `%%perfd` of IPython and Jupyter."""

from __future__ import annotations

import ast
import itertools
import sys
from types import CodeType
from typing import Any

from . import _api, _session

_DEFAULT_ROWS = 25
_cell_numbers = itertools.count(1)


def _duration(seconds: float, is_estimated: bool) -> str:
    units = ((1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns"))
    scale, unit = next((pair for pair in units if seconds >= pair[0]), units[0])
    number = seconds / scale
    digits = 0 if number >= 100 or not number else 1 if number >= 10 else 2
    return f"{'~' * is_estimated}{number:.{digits}f} {unit}"


def _line(row: Any, cell: Any) -> str:
    share = 100 * row["inclusive_s"] / (cell["inclusive_s"] or 1)
    total, own = (_duration(row[key], row["estimated"]) for key in ("inclusive_s", "exclusive_s"))
    name = "".join(letter if letter.isprintable() else "?" for letter in row["name"])
    indent = "  " * (row["depth"] - cell["depth"])
    return f"{share:5.1f} % {total:>9} {own:>9} {row['calls']:>11,}  {indent}{name}"


def _render(paths: list[Any], region: str, limit: int) -> str:
    """The costliest paths, whose callers are among them since they cost at least as much."""
    rows = [row for row in paths if region in row["path"]]
    if not rows:
        raise _session.SessionError("the filter has dropped the cell")
    ranking = sorted(range(len(rows)), key=lambda i: (-rows[i]["inclusive_s"], rows[i]["depth"]))
    lines = [f"{'SHARE':>7} {'TOTAL':>9} {'SELF':>9} {'CALLS':>11}  NAME"]
    lines += [_line(rows[i], rows[0]) for i in sorted(ranking[:limit])]
    if len(rows) > limit:
        lines.append(f"{len(rows) - limit:,} more rows; see them with %%perfd --top {len(rows)}")
    return "\n".join(lines)


def _compile(shell: Any, cell: str) -> list[CodeType]:
    """Its statements, and apart from them a last expression, whose value is the cell's."""
    source = shell.transform_cell(cell)
    file = shell.compile.cache(source)
    tree = shell.transform_ast(shell.compile.ast_parse(source, file))
    if not tree.body or not isinstance(tree.body[-1], ast.Expr):
        return [shell.compile(tree, file, "exec")]
    last = shell.compile(ast.Expression(tree.body.pop().value), file, "eval")
    return [shell.compile(tree, file, "exec"), last] if tree.body else [last]


def _row_limit(line: str) -> int:
    words = line.replace("=", " ").split()
    if not words:
        return _DEFAULT_ROWS
    if len(words) != 2 or words[0] != "--top" or not words[1].isdecimal() or not int(words[1]):
        raise _session.SessionError("usage: %%perfd [--top N]")
    return int(words[1])


def _show(region: str, limit: int) -> None:
    # Newer nodes are read first, so a report that has this one has the cell's final figures.
    marker = f"(end of {region})"
    with _api.Region(marker):
        pass
    try:
        with _api.instrumenter(False):
            print(_render(_session.tree_once_seen(marker), region, limit))
    except _session.SessionError as error:
        print(f"perfd: {error}", file=sys.stderr)


def register(shell: Any) -> None:
    def perfd(line: str, cell: str) -> object:
        """Run the cell and show its call tree. `%%perfd --top N` shows N rows."""
        try:
            limit = _row_limit(line)
            _session.start()
        except _session.SessionError as error:
            raise sys.modules["IPython.core.error"].UsageError(str(error)) from None
        parts, value = _compile(shell, cell), None
        namespaces = shell.user_global_ns, shell.user_ns
        region = f"%%perfd cell {next(_cell_numbers)}"
        try:
            with _api.instrumenter(True), _api.Region(region):
                for part in parts:
                    value = eval(part, *namespaces)
        finally:
            _show(region, limit)
        return value

    shell.register_magic_function(perfd, "cell")
