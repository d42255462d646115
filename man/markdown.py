"""Parts of the manual in docs/, as the sections of a man page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import scd

# These are for those who work on perfd.
_LEFT_OUT = {"Inside", "How it works", "How it is built", "Adding a format"}
_TABLE_WIDTH_MAX = 72
# The titles of columns that say nothing outside a table.
_NO_LABELS = {"", "does", "effect", "holds", "is", "meaning", "means", "shows", "value"}
_LINK = re.compile(r"\[([^\]]*)\]\(([^)#\s]*)[^)\s]*\)")
_BLOCK = re.compile(
    r"""^```.*\n(?P<fenced>(?:.*\n)*?)```$
      | ^(?P<heading>\#+\ .*)
      | ^(?P<code>\ {4}.*\n(?:\n*\ {4}.*\n)*)
      | ^(?P<table>(?:\|.*\n)+)
      | ^(?P<picture>!\[.*)
      | ^(?P<items>(?:-|\d+\.)\ .*\n(?:.+\n)*)
      | ^(?P<prose>(?:.+\n)+)""",
    re.MULTILINE | re.VERBOSE,
)


def _unlinked(text: str) -> str:
    return _LINK.sub(r"\1", " ".join(text.split()))


def _bare(text: str) -> str:
    return re.sub(r"`|\*\*", "", _unlinked(text))


def _inline(text: str) -> str:
    parts = re.split(r"(`[^`]+`|\*\*[^*]+\*\*)", _unlinked(text))
    return "".join(
        scd.bold(_bare(part)) if i % 2 else scd.plain(part) for i, part in enumerate(parts)
    )


def _table(text: str) -> Iterator[str]:
    """A narrow one stays a table. Of another, each row becomes an item."""
    head, _, *rows = (
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in text.splitlines()
    )
    cells = [[_bare(cell) for cell in row] for row in (head, *rows)]
    widths = [max(map(len, column)) + 2 for column in zip(*cells)]
    if sum(widths) <= _TABLE_WIDTH_MAX:
        cells.insert(1, ["-" * len(name) for name in cells[0]])
        yield scd.literal("".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        return
    labels = [f"{scd.slanted(_bare(name))}: " * (name not in _NO_LABELS) for name in head]
    if len(head) == 2 and head[0] and labels[1]:
        yield " / ".join(scd.slanted(_bare(name)) for name in head) + ":"
        labels = ["", ""]
    for term, *rest in rows:
        meanings = [label + _inline(cell) for label, cell in zip(labels[1:], rest) if cell]
        yield scd.item(_inline(term), "; ".join(meanings))


def _convert(kind: str, text: str) -> Iterator[str]:
    if kind == "heading":
        marks, _, title = _bare(text).partition(" ")
        yield (scd.section if len(marks) <= 2 else scd.subsection)(title)
    elif kind == "table":
        yield from _table(text)
    elif kind == "items":
        items = re.split(r"^(?:-|\d+\.) ", text, flags=re.MULTILINE)[1:]
        yield "\n".join(f"{'-' if text[0] == '-' else '.'} {_inline(item)}" for item in items)
    elif kind == "prose":
        yield _inline(text)
    elif kind != "picture":
        yield scd.literal(line[4 * (kind == "code") :] for line in text.splitlines())


def _level(block: tuple[str, str]) -> int:
    """Of a heading; all else is below the lowest."""
    return block[1].index(" ") if block[0] == "heading" else 7


class Part:
    """`name` is a page such as why.md, or reports.md#ranks for its section of that title."""

    def __init__(self, docs: Path, name: str) -> None:
        self.page, _, title = name.partition("#")
        text = (docs / self.page).read_text(encoding="utf-8")
        blocks = [(str(m.lastgroup), m[str(m.lastgroup)]) for m in _BLOCK.finditer(text)]
        if title:
            titles = [text.lstrip("# ") if kind == "heading" else "" for kind, text in blocks]
            if title not in titles:
                raise SystemExit(f'man/make_pages.py: {self.page} has no heading "{title}"')
            first, *rest = blocks[titles.index(title) :]
            blocks = [first, *takewhile(lambda block: _level(block) > _level(first), rest)]
        if _level(blocks[0]) < _level(blocks[1]) <= 2:
            del blocks[0]  # it would be an empty section
        self._blocks = []
        is_kept = True
        for block in blocks:
            is_kept = block[1].lstrip("# ") not in _LEFT_OUT if _level(block) <= 2 else is_kept
            self._blocks += [block] * is_kept

    def blocks(self) -> list[str]:
        return [block for kind, text in self._blocks for block in _convert(kind, text)]

    def linked_pages(self) -> set[str]:
        targets = (link[2] for _, text in self._blocks for link in _LINK.finditer(text))
        return {target for target in targets if target.endswith(".md")}
