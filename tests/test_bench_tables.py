"""Every benchmark has its place in docs/benchmarks.md, and a run changes only that."""

import importlib
import re
import shutil

import pytest

from harness import PROJECT

pytestmark = pytest.mark.plain_only

DOCUMENT = (PROJECT / "docs/benchmarks.md").read_text()


@pytest.fixture
def main(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "bench")
    return importlib.import_module("main")


def test_every_benchmark_has_a_place_and_a_method(main):
    assert not main.LAYOUT.lacking_in(DOCUMENT)
    methods = "".join(re.findall(r"^\| benchmark \| how \|\n(?:\|.*\n)+", DOCUMENT, re.MULTILINE))
    assert sorted(re.findall(r"^\| `(.*?)` \|", methods, re.MULTILINE)) == sorted(main.BENCHMARKS)


def test_the_tables_are_as_a_run_writes_them(main):
    assert main.LAYOUT.updated(DOCUMENT, {}) == DOCUMENT
    assert "| not measured |" not in DOCUMENT


def test_a_result_replaces_only_its_own_rows(main):
    row = ["`PERFD_BEGIN`, a | b", "1 ns", "", "2.00 x", "at most 1 x", "NO"]
    new = {"regions": main.Result([row], "a laptop")}
    text = main.LAYOUT.updated(DOCUMENT, new)
    assert main.LAYOUT.read(text) == main.LAYOUT.read(DOCUMENT) | new
    line = r" | `PERFD_BEGIN`, a \| b | 1 ns |  | 2.00 x | at most 1 x | NO |"
    for expected in f"| `regions`{line}", f"| a region, every call timed{line}":
        assert expected in text.splitlines()
    assert "| a laptop | `regions` |" in text.splitlines()
    assert main.LAYOUT.updated(text, main.LAYOUT.read(DOCUMENT)) == DOCUMENT


def test_numbers_have_three_digits_and_no_exponent(main):
    number = importlib.import_module("workbench").number
    values = 1312.4, 999.7, 99.96, 0.5, -0.012345, 0.00072, -1e-9, 7, 2.5e7
    assert " ".join(map(number, values)) == "1,312 1,000 100 0.500 -0.0123 0.0007 0 7 25,000,000"


def test_a_run_goes_on_past_benchmarks_that_give_no_result(box, main):
    bench = shutil.copytree(PROJECT / "bench", box.work / "bench")
    (bench / "regions.c").write_text("no C")
    (bench / "spins.py").write_text("import os\nos._exit(1)\n")
    document = box.work / "docs/benchmarks.md"
    document.parent.mkdir()
    document.write_text(DOCUMENT)
    names = "loading", "regions", "spins", "functions"
    command = "/usr/bin/python3", bench / "main.py", "--write", *names
    result = box.run(*command, env={"PERFD_PREFIX": box.installation.prefix}, check=False)

    assert result.returncode == 2
    assert set(result.stderr.split("no result from ")[1].strip().split(", ")) == set(names[:3])
    assert "| `loading` | not run: it lacks hatchet, pandas in build/venv |" in result.stdout
    assert "| `regions` | failed: " in result.stdout and "| `spins` | failed: " in result.stdout
    before, after = main.LAYOUT.read(DOCUMENT), main.LAYOUT.read(document.read_text())
    assert [name for name in after if after[name] != before.get(name)] == ["functions"]
    assert all(" | ".join(row) in result.stdout for row in after["functions"].rows)
    assert f"| {after['functions'].machine} |" in result.stdout
