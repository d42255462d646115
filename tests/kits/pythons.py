"""The interpreters that the Python package is tested with, and running scripts under them."""

import textwrap
from pathlib import Path

import pytest

from harness import PROJECT, calls

# Debian's has mpi4py 3. Its venv and the newest have requirements-pythons.txt, and so mpi4py 4.
EACH_HOOK = pytest.mark.parametrize("python", ["debian", "newest"])
WITH_PACKAGES = pytest.mark.parametrize("python", ["debian-venv", "newest"])
EACH_MPI4PY = pytest.mark.parametrize("python", ["debian", "debian-venv", "newest"])

MAIN = "__main__:<module>"


def interpreter(name):
    path = Path("/usr" if name == "debian" else PROJECT / "build/pythons" / name) / "bin/python3"
    if not path.exists():
        pytest.skip(f"build/pythons/{name} is absent; scripts/test makes it, given micromamba")
    return path


def package_path(box):
    """The variable that makes `python -m perfd` work without perfctl run."""
    return {"PYTHONPATH": box.installation.lib / "perfd/python"}


def write(box, source, name="script.py"):
    (box.work / name).parent.mkdir(exist_ok=True)
    (box.work / name).write_text(textwrap.dedent(source))
    return name


def profile(box, python, source, *options, launcher=(), run_options=(), **keywords):
    """Run a script under `python -m perfd`. Returns its result, and its --tree report."""
    command = [*launcher, interpreter(python), "-m", "perfd", *options, write(box, source)]
    directory = f"out-{len(list(box.work.glob('out-*')))}"
    result = box.perfctl("run", "-q", "-o", directory, *run_options, "--", *command, **keywords)
    return result, box.json("report", directory, "--tree")


def outline(report):
    """Calls by path, as "f>g", of only the script's own functions and of regions."""
    found = {}
    for row in report["paths"]:
        if row["kind"] == "region" or (row["name"].startswith("__main__:") and row["name"] != MAIN):
            own = [name for name in row["path"] if ":" not in name or name.startswith("__main__:")]
            path = ">".join(name.removeprefix("__main__:") for name in own if name != MAIN)
            found[path] = found.get(path, 0) + row["calls"]
    return found


def total_calls(report, name):
    return sum(count for path, count in calls(report).items() if path[-1] == name)


def seconds(report, name):
    """The inclusive time of a name that does not recurse."""
    return sum(row["inclusive_s"] for row in report["paths"] if row["name"] == name)
