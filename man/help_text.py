"""A program's --help, as the sections of a man page. lib/base/help.h has its layout."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from typing import Tuple

import scd

Row = Tuple[str, str]


@dataclass
class Help:
    usage: list[str]
    about: list[list[str]]  # paragraphs of lines
    lists: dict[str, list[Row]]  # by heading, such as Options


def _row(line: str) -> Row:
    name, _, meaning = re.sub(r" {2,}", "\t", line.strip()).partition("\t")
    return name, meaning.replace("\t", ": ")


def read(*command: str) -> Help:
    text = subprocess.run([*command, "--help"], capture_output=True, check=True).stdout.decode()
    usage, *blocks = [block.splitlines() for block in text.strip().split("\n\n")]
    found = Help([line[len("Usage:") :].strip() for line in usage], [], {})
    for first, *rest in blocks:
        if first.endswith(":"):
            found.lists[first[:-1]] = [_row(line) for line in rest]
        elif not first.startswith("More: "):
            found.about.append([first, *rest])
    return found


def _syntax(text: str) -> str:
    """What is typed is bold, and what stands for something else is slanted."""

    def mark(match: re.Match[str]) -> str:
        word = match[0]
        return scd.slanted(word) if word.isupper() and word[0] != "-" else scd.bold(word)

    return re.sub(r"-*[A-Za-z][\w+-]*", mark, text)


def _prose(text: str) -> str:
    return re.sub(r"(?<![\w-])--[a-z][a-z-]*", r"*\g<0>*", scd.plain(text))


def synopsis(helps: list[Help]) -> list[str]:
    forms = [line for found in helps for line in found.usage if "SUBCOMMAND" not in line]
    return [scd.section("Synopsis"), scd.lines(map(_syntax, forms))]


def _rows(heading: str, rows: list[Row]) -> list[str]:
    mark = _syntax if heading == "Options" else scd.bold
    return [scd.item(mark(name), _prose(meaning)) for name, meaning in rows]


def _about(found: Help) -> list[str]:
    """A line that explains an operand, such as SOURCE, begins a paragraph."""
    text = "\n\n".join("\n".join(paragraph) for paragraph in found.about)
    parts = re.split(r"\n\n|(?<=\.)\n(?=[A-Z]{3,} is )", text)
    return [_prose(part.replace("\n", " ")) for part in parts]


def description(found: Help) -> list[str]:
    """Lists other than the options and examples are part of it."""
    blocks = [scd.section("Description"), *_about(found)]
    for heading, rows in found.lists.items():
        if heading in ("Options", "Examples"):
            blocks += [scd.section(heading), *_rows(heading, rows)]
        elif heading != "Subcommands":
            blocks += [scd.subsection(heading), *_rows(heading, rows)]
    return blocks


def subcommand(found: Help) -> list[str]:
    blocks = [scd.subsection(found.usage[0].partition(" [")[0]), *_about(found)]
    blocks += _rows("Options", [row for row in found.lists["Options"] if "--help" not in row[0]])
    return [*blocks, "Examples:", *_rows("Examples", found.lists["Examples"])]
