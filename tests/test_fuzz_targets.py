"""Each fuzz target takes its seeds, and survives what fuzzing has found. scripts/fuzz goes on."""

import os
import shutil
from pathlib import Path

import pytest

from fuzz_seeds import FUZZ, write_seeds

TARGETS = [
    (path.parent.name, path.stem)
    for path in sorted(FUZZ.glob("*/*.c"))
    if f"bool fuzz_{path.stem}(" in path.read_text()
]


@pytest.fixture(scope="module")
def seeds(module_box):
    folder = module_box.work / "seeds"
    write_seeds(module_box, folder)
    shutil.copytree(FUZZ / "kept", folder, dirs_exist_ok=True)
    shutil.move(module_box.work / "experiment", folder)
    return folder


def test_each_target_has_seeds(seeds):
    """With FUZZ_SEEDS, they are copied there for scripts/fuzz."""
    assert {path.parent.name for path in seeds.glob("*/seed-*")} == {name for _, name in TARGETS}
    if copy := os.getenv("FUZZ_SEEDS"):
        shutil.copytree(seeds, copy, dirs_exist_ok=True)


@pytest.mark.parametrize(("program", "target"), TARGETS)
def test_seeds_are_taken_and_findings_survived(box, seeds, program, target):
    path = box.installation.prefix.parent / "tests" / "fuzz" / f"fuzz-{program}"
    if not path.exists():
        pytest.skip(f"there is no {path}, which `make check` builds")
    inputs = sorted((seeds / target).iterdir())
    env = {"FUZZ_TARGET": target, "FUZZ_THOROUGH": 1, "FUZZ_EXPERIMENT": seeds / "experiment"}
    lines = box.run(path, *inputs, env=env).stdout.splitlines()
    verdicts = {Path(name).name: verdict for verdict, name in (x.split(" ", 1) for x in lines)}
    assert len(verdicts) == len(inputs)
    assert not [name for name, said in verdicts.items() if "seed" in name and said != "taken"]
