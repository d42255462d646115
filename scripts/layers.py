"""Check that no dependency points backward. Usage: layers.py [ROOT]

The layers are the first table of docs/architecture.md, which also states the rules.
"""

import ast
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

TABLE = "docs/architecture.md"
PAGE_ORDER = "web/local.mk"
NO_LAYERS = ("bench", "build", "examples", "tests")


class Use(NamedTuple):
    file: str
    line: int
    used: str


class Layers:
    """Each folder of the table, with the folders and single headers that it may use."""

    def __init__(self, root: Path) -> None:
        self.allowed: dict[str, set[str]] = {}
        self.faults: list[str] = []
        lines = (root / TABLE).read_text().partition("| folder |")[2].splitlines()[2:]
        for row in takewhile(lambda line: line.startswith("|"), lines):
            folders, _, uses = (re.findall(r"`(\S+/\S*)`", cell) for cell in row.split("|")[1:4])
            allowed = {each for name in uses for each in self.reached_through(name, folders[0])}
            self.allowed |= {folder: allowed | {folder} for folder in folders}
            absent = [name for name in folders + uses if not (root / name).exists()]
            self.faults += [f"{TABLE}: there is no {name}" for name in absent]

    def reached_through(self, name: str, user: str) -> set[str]:
        folder = name if name.endswith("/") else self.folder_of(name)
        if folder not in self.allowed:
            self.faults.append(f"{TABLE}: {user} uses {name}, which is in no earlier row")
        return self.allowed.get(name, {name})

    def folder_of(self, file: str) -> str:
        return max((each for each in self.allowed if file.startswith(each)), key=len, default="")

    def judge(self, uses: Iterable[Use]) -> Iterator[str]:
        for file, line, used in uses:
            folder = self.folder_of(file)
            if not folder:
                yield f"{file}:{line}: its folder has no row in {TABLE}"
            elif not self.allowed[folder] & {used, self.folder_of(used)}:
                yield f"{file}:{line}: {folder} may not use {used}"


def includes(root: Path) -> Iterator[Use]:
    tops = [top for top in sorted(root.iterdir()) if top.is_dir()]
    for top in (top for top in tops if not top.name.startswith((".", *NO_LAYERS))):
        for source in sorted(top.rglob("*.[chS]")):
            for number, line in enumerate(source.read_text().splitlines(), 1):
                found = re.match(r'\s*#\s*include\s*["<]([^">]+)', line)
                places = [base / found[1] for base in (source.parent, root)] if found else []
                if used := next((place for place in places if place.is_file()), None):
                    yield Use(inside(root, source), number, inside(root, used))


def loaded_imports(node: ast.AST) -> Iterator[ast.Import | ast.ImportFrom]:
    """Those that run when the module is loaded."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        for child in node.orelse:
            yield from loaded_imports(child)
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        for part in ast.iter_child_nodes(node):
            yield from loaded_imports(part)


def module_file(top: Path, source: Path, statement: ast.stmt, name: str) -> Path | None:
    base = top
    if isinstance(statement, ast.ImportFrom):
        base = source.parents[statement.level - 1] if statement.level else top
        base = base.joinpath(*(statement.module or "").split("."))
    places = (base.joinpath(*name.split(".")), base)
    files = (Path(f"{place}{end}") for place in places for end in (".py", ".pyi", "/__init__.py"))
    return next((file for file in files if file.is_file() and file != source), None)


def imports(root: Path) -> Iterator[Use]:
    for source in sorted((root / "python/perfd").rglob("*.py")):
        for statement in loaded_imports(ast.parse(source.read_text())):
            for alias in statement.names:
                if used := module_file(root / "python", source, statement, alias.name):
                    yield Use(inside(root, source), statement.lineno, inside(root, used))


def inside(root: Path, file: Path) -> str:
    return str(file.resolve().relative_to(root))


def cycles(edges: Iterable[tuple[str, str]]) -> Iterator[str]:
    graph: TopologicalSorter[str] = TopologicalSorter()
    for user, used in edges:
        graph.add(used, user)
    try:
        graph.prepare()
    except CycleError as error:
        yield "a cycle: " + " -> ".join(error.args[1])


def between_folders(uses: Iterable[Use]) -> Iterator[tuple[str, str]]:
    for use in uses:
        user, used = Path(use.file).parent, Path(use.used).parent
        if used != user:
            yield f"{user}/", f"{used}/"


def page_faults(root: Path) -> Iterator[str]:
    order = re.findall(r"web/\S+\.js\b", (root / PAGE_ORDER).read_text())
    typescript = Path(shutil.which("tsc") or "tsc").resolve().parents[1]
    script = Path(__file__).resolve().with_name("page-uses.js")
    command = ["node", str(script), str(typescript), *order]
    for line in subprocess.check_output(command, cwd=root, text=True).splitlines():
        file, number, name, used = line.split()
        if order.index(used) > order.index(file):
            yield f"{file}:{number}: {name} is in {used}, which comes later in {PAGE_ORDER}"


def faults(root: Path) -> Iterator[str]:
    layers, of_c, of_python = Layers(root), list(includes(root)), list(imports(root))
    yield from layers.faults
    yield from layers.judge(of_c + of_python)
    yield from cycles(between_folders(of_c))
    yield from cycles((use.file, use.used) for use in of_python)
    yield from page_faults(root)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(*sys.argv[1:2]).resolve())) or None)
