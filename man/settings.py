"""The comments of etc/perfd.conf, as the sections of its man page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import scd


def _prose(comments: list[str]) -> str:
    text = " ".join(line[2:] for line in comments)
    return re.sub(r"\\`(.*?)\\`", r"*\1*", scd.plain(text))


def _paragraph(text: str) -> Iterator[str]:
    for remarks, keys in re.findall(r"((?:# .*\n)*)((?:#\w.*\n)*)", text + "\n"):
        comments = remarks.splitlines()
        # After a line with a colon, the lines before are about all keys of the paragraph.
        own = len(comments) if not keys else -1 if remarks.endswith(":\n") else 0
        yield _prose(comments[:own])
        terms = scd.lines(scd.bold(key[1:]) for key in keys.splitlines())
        yield scd.item(terms, _prose(comments[own:]).rstrip(":"))


def blocks(file: Path) -> list[str]:
    found = [scd.section("Description")]
    for text in re.split(r"\n#?\n", file.read_text(encoding="utf-8").strip()):
        found += [scd.subsection(text[3:])] if text.startswith("## ") else _paragraph(text)
    return [block for block in found if block]
