"""Write all man pages. Their options come from the programs' --help, and the rest from docs/."""

from __future__ import annotations

import argparse
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import help_text
import markdown
import scd
import settings

SOURCES = Path(__file__).resolve().parent.parent

# The parts of docs/ that follow a command's help. One with no row has its help alone.
PARTS = {
    "anomalies": ["anomalies.md", "anomaly-views.md", "anomaly-models.md"],
    "comm": ["reports.md#comm"],
    "counters": ["counters.md", "metrics.md"],
    "diff": ["comparing.md#perfctl diff", "comparing.md#A gate for CI"],
    "doctor": ["doctor.md"],
    "export": ["exporting.md"],
    "filter": ["live-filters.md", "suggest.md"],
    "html": ["web.md#The file"],
    "import": ["importing.md"],
    "jobs": ["history.md#Finding jobs", "running.md#Job states"],
    "keygen": ["cluster.md#Setting up a tree"],
    "lines": ["lines.md"],
    "prune": ["history.md#Pruning"],
    "ranks": ["reports.md#ranks", "waits.md#Efficiencies"],
    "report": ["reports.md#report", "reports.md#Estimates and filtered figures"],
    "roofline": ["roofline.md"],
    "run": ["running.md#perfctl run", "running.md#On several nodes"],
    "scaling": ["comparing.md#perfctl scaling"],
    "sql": ["schema.md#Views"],
    "stacks": ["reports.md#stacks"],
    "tail": ["tail.md"],
    "top": ["top.md"],
    "trace": ["traces.md"],
    "waits": ["waits.md"],
    "web": ["web.md", "timeline.md"],
    "why": ["why.md"],
    "wrap": ["libraries.md"],
}
# It would break commands and paths.
NO_HYPHENATION = b".nr HY 0\n"
COMPILERS = ["c++", "fc", "mpicc", "mpicxx", "mpifort", "instrument"]


@dataclass
class Page:
    name: str
    section: int
    summary: str
    blocks: list[str]
    parts: list[str]
    other_names: list[str] = field(default_factory=list)

    def reference(self) -> str:
        return f"{scd.bold(self.name)}({self.section})"


def _program(*command: str) -> list[str]:
    own = help_text.read(*command)
    helps = [help_text.read(*command, name) for name, _ in own.lists.get("Subcommands", [])]
    blocks = help_text.synopsis([own, *helps]) + help_text.description(own)
    blocks += [scd.section("Subcommands")] if helps else []
    return blocks + [block for found in helps for block in help_text.subcommand(found)]


def _command_pages(perfctl: str) -> list[Page]:
    lists = help_text.read(perfctl).lists
    pages: dict[str, Page] = {}
    for name, summary in (row for title in lists if title != "Examples" for row in lists[title]):
        if alias := re.fullmatch(r"another name for (\w+)", summary):
            pages[alias[1]].other_names.append(f"perfctl-{name}")
        elif name != "help":
            blocks = _program(perfctl, name)
            pages[name] = Page(f"perfctl-{name}", 1, summary, blocks, PARTS.get(name, []))
    return list(pages.values())


def _library_page() -> Page:
    header = (SOURCES / "client-lib/include/perfd.h").read_text(encoding="utf-8")
    public = header.partition("#define PERFD_NULL_")[0]
    functions = re.findall(r"^PERFD_API (\w+ (\w+)\(.*;)", public, re.MULTILINE)
    synopsis = scd.literal(["#include <perfd.h>", "", *(line for line, _ in functions)])
    summary = "mark the regions of a program, in C, C++ or Fortran"
    blocks = [scd.section("Synopsis"), synopsis]
    names = [name for _, name in functions]
    return Page("perfd", 3, summary, blocks, ["api.md", "fortran.md"], names)


def _pages(build: Path) -> list[Page]:
    perfctl = str(build / "cli/perfctl")
    return [
        Page(
            "perfctl",
            1,
            "see where a parallel job spends its time, while it runs",
            _program(perfctl),
            [
                "reports.md#SOURCE",
                "reports.md#Formats",
                "reports.md#Ranks, steps and windows",
                "environment.md",
            ],
        ),
        *_command_pages(perfctl),
        Page(
            "perfd-cc",
            1,
            "compile a program so that every function is recorded",
            _program(str(build / "cli/compilers/perfd-instrument")),
            ["compilers.md"],
            [f"perfd-{name}" for name in COMPILERS],
        ),
        Page("perfd-python", 1, "measure a Python program", [], ["python.md", "python-layers.md"]),
        _library_page(),
        Page(
            "perfd.conf",
            5,
            "the settings of the daemon",
            settings.blocks(SOURCES / "etc/perfd.conf"),
            ["service.md#Settings"],
        ),
        Page("perfd-filter", 5, "choose which calls a job records", [], ["filters.md"]),
        Page(
            "perfd",
            8,
            "collect live profiles from the jobs on a node",
            _program(str(build / "daemon/perfd")),
            ["running.md#The daemon", "service.md", "users.md", "cluster.md"],
        ),
    ]


def _see_also(page: Page, pages: list[Page], linked: set[str], docdir: str) -> list[str]:
    def is_related(other: Page) -> bool:
        return "perfctl" in (page.name, other.name) or not linked.isdisjoint(other.parts)

    related = [other.reference() for other in pages if other is not page and is_related(other)]
    manual = (
        f"The whole manual, with guides by task, begins at {scd.slanted(docdir + '/README.md')}"
    )
    return [scd.section("See also"), ", ".join(related), manual + "."]


def _source(page: Page, pages: list[Page], options: argparse.Namespace) -> str:
    parts = [markdown.Part(SOURCES / "docs", name) for name in page.parts]
    linked = {name for part in parts for name in {part.page, *part.linked_pages()}}
    blocks = [
        f'{page.name}({page.section}) "perfd {options.version}" "perfd manual"',
        scd.section("Name"),
        scd.plain(f"{', '.join([page.name, *page.other_names])} - {page.summary}"),
        *page.blocks,
        *(block for part in parts for block in part.blocks()),
        *_see_also(page, pages, linked, options.docdir),
    ]
    return "\n\n".join(blocks) + "\n"


def _write(page: Page, source: str, options: argparse.Namespace) -> None:
    folder = options.output / f"man{page.section}"
    folder.mkdir(parents=True, exist_ok=True)
    name = f"{page.name}.{page.section}"
    (options.output / f"{name}.scd").write_text(source, encoding="utf-8")
    done = subprocess.run(
        [options.scdoc], input=source.encode(), stdout=subprocess.PIPE, check=False
    )
    if done.returncode:
        raise SystemExit(f"scdoc refused {options.output / name}.scd")
    (folder / name).write_bytes(NO_HYPHENATION + done.stdout)
    for other in page.other_names:
        (folder / f"{other}.{page.section}").write_text(f".so {folder.name}/{name}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("scdoc", "version", "docdir"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("output", type=Path, help="a folder below the top of the build")
    options = parser.parse_args()
    pages = _pages(Path.cwd())
    for page in pages:
        _write(page, _source(page, pages, options), options)


if __name__ == "__main__":
    main()
