"""The pages of the manual, and perfctl's own account of its commands."""

import re

from harness import PROJECT

DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.rglob("*.md"))]


def completions(box, *words, **options):
    """What the shell is to add, and the words that perfctl offers."""
    kind, *rows = box.perfctl("complete", *words, **options).stdout.splitlines()
    return kind, [row.partition("\t")[0] for row in rows]


def _listed(text):
    return re.findall(r"^  ([a-z]+)  ", text, re.M)


def all_helps(box):
    """The help of each command and subcommand, by its name."""
    helps = {}
    for name in _listed(box.perfctl("--help").stdout):
        helps[name] = box.perfctl(name, "--help").stdout
        block = helps[name].partition("Subcommands:\n")[2].partition("\n\n")[0]
        for inner in _listed(block):
            helps[f"{name} {inner}"] = box.perfctl(name, inner, "--help").stdout
    del helps["help"]
    return helps


def options_of(text):
    return re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", text, re.M)
