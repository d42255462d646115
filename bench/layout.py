"""The tables in Markdown, and their places in a document.

A benchmark's name is in the first cell of its first row, so the document is the only record, and a
run of some benchmarks keeps the rows of the others.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

SUMMARY, MACHINES = "At a glance", "Machines"
COLUMNS = ["what", "measured", "beside it", "result (quartiles)", "target", "met"]
BEGIN, END = "<!-- bench/run: {} -->\n", "<!-- end -->\n"
ALL = "all"

Row = list[str]


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    machine: str


Results = Mapping[str, Result]


def table(head: Row, rows: Iterable[Row]) -> str:
    """Nothing, if there are no rows."""
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (head, *rows)]
    lines = [f"| {line} |\n" for line in lines]
    return "".join([lines[0], f"|{'---|' * len(head)}\n", *lines[1:]]) if lines[1:] else ""


def rows_of(text: str) -> list[Row]:
    lines = [line for line in text.splitlines() if line.startswith("|")][2:]
    cells = (re.split(r"(?<!\\)\|", line)[1:-1] for line in lines)
    return [[cell.strip().replace(r"\|", "|") for cell in row] for row in cells]


def labelled(label: str, rows: Iterable[Row]) -> Iterator[Row]:
    return ([label * (number == 0), *row] for number, row in enumerate(rows))


def place(title: str, text: str) -> slice | None:
    pattern = f"{re.escape(BEGIN.format(title))}((?:(?!<!--).)*){re.escape(END)}"
    found = re.search(pattern, text, re.DOTALL)
    return slice(*found.span(1)) if found else None


def rows_under(title: str, text: str) -> list[Row]:
    return rows_of(text[place(title, text) or slice(0)])


@dataclass(frozen=True)
class Layout:
    sections: Mapping[str, Sequence[str]]  # the benchmarks under each title
    summary: Sequence[tuple[str, str, str]]  # a label, a benchmark, and a pattern for its rows

    def names(self) -> list[str]:
        return [name for names in self.sections.values() for name in names]

    def summary_rows(self, results: Results) -> Iterator[Row]:
        for label, name, pattern in self.summary:
            if name in results:
                rows = [row for row in results[name].rows if re.match(pattern, row[0])]
                yield from labelled(label, rows or [["not measured", *[""] * 5]])

    def machine_rows(self, results: Results) -> Iterator[Row]:
        served: dict[str, list[str]] = {}
        for name in filter(results.__contains__, self.names()):
            served.setdefault(results[name].machine, []).append(name)
        for machine, names in served.items():
            yield [machine, ALL if names == self.names() else ", ".join(f"`{n}`" for n in names)]

    def tables(self, results: Results) -> dict[str, str]:
        made = {SUMMARY: table(["work", *COLUMNS], self.summary_rows(results))}
        made[MACHINES] = table(["measured on", "benchmarks"], self.machine_rows(results))
        for title, names in self.sections.items():
            parts = (labelled(f"`{name}`", results[name].rows) for name in names if name in results)
            made[title] = table(["benchmark", *COLUMNS], (row for part in parts for row in part))
        return made

    def printed(self, results: Results) -> str:
        made = self.tables(results).items()
        return "\n".join(f"## {title}\n\n{text}" for title, text in made if text).rstrip()

    def read(self, text: str) -> dict[str, Result]:
        machines: dict[str, str] = {}
        for machine, listed in rows_under(MACHINES, text):
            names = self.names() if listed == ALL else re.findall("`(.*?)`", listed)
            machines |= dict.fromkeys(names, machine)
        results: dict[str, Result] = {}
        name = ""
        for label, *cells in (row for title in self.sections for row in rows_under(title, text)):
            name = label.strip("`") or name
            results.setdefault(name, Result([], machines.get(name, "unknown"))).rows.append(cells)
        return results

    def lacking_in(self, text: str) -> str:
        """The markers that a document would need."""
        absent = (title for title in self.tables({}) if not place(title, text))
        return "".join(BEGIN.format(title) + END for title in absent)

    def updated(self, text: str, results: Results) -> str:
        for title, made in self.tables(self.read(text) | dict(results)).items():
            span = place(title, text)
            if not span:
                raise ValueError(f"there is no place for {title!r}")
            text = f"{text[: span.start]}\n{made}\n{text[span.stop :]}"
        return text
