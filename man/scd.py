"""The pieces of scdoc's language. Every function returns a block, which takes a blank line."""

from __future__ import annotations

import re
from collections.abc import Iterable


def plain(text: str) -> str:
    return re.sub(r"[\\*_+`]|^[-#|\[\];:]", r"\\\g<0>", text)


def bold(text: str) -> str:
    return f"*{plain(text)}*"


def slanted(text: str) -> str:
    return f"_{plain(text)}_"


def section(title: str) -> str:
    return f"# {title.upper()}"


def subsection(title: str) -> str:
    return f"## {title}"


def literal(lines: Iterable[str]) -> str:
    return "\n".join(["```", *(line.replace("\\", "\\\\") for line in lines), "```"])


def lines(rows: Iterable[str]) -> str:
    return "++\n".join(rows)


def item(term: str, meaning: str) -> str:
    """Both are in scdoc's language already."""
    return f"{term}\n\t{meaning}" if meaning else term
