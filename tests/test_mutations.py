"""Every reader of profiles on damaged files. scripts/fuzz searches much further."""

import random
import re

import pytest

from harness import PROJECT

SEED = PROJECT / "tests" / "fuzz" / "seed"
FORMATS = ["tau", "cali", "caliper", "hatchet", "hatchet-literal", "cubex", "csv", "speedscope"]
ROUNDS = 25
ODD_NUMBERS = [b"-1", b"0", b"4294967296", b"18446744073709551615", b"1e308", b"nan", b""]


def mutate(data, rng):
    start, end = sorted(rng.sample(range(len(data)), 2))
    number = rng.choice(list(re.finditer(rb"\d+", data)))
    return rng.choice(
        [
            data[:start],
            data[:start] + data[end:],
            data[:end] + data[start:],
            data[:start] + rng.randbytes(1) + data[start + 1 :],
            data[: number.start()] + rng.choice(ODD_NUMBERS) + data[number.end() :],
        ]
    )


def seed_as(box, name):
    source = box.work / "mutant"
    if name == "cali":
        source.write_bytes(SEED.with_suffix(".cali").read_bytes())
    else:
        box.perfctl("export", SEED, "--format", name, "-o", source)
    return source, sorted(source.rglob("profile.*")) if source.is_dir() else [source]


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_export_is_read_or_refused_by_name(box, name):
    source, files = seed_as(box, name)
    rng, refusals = random.Random(name), 0
    for _ in range(ROUNDS):
        file = rng.choice(files)
        whole = file.read_bytes()
        file.write_bytes(mutate(whole, rng))
        result = box.perfctl("report", source, "--tree", "--by-rank", "--json", check=False)
        assert result.returncode in (0, 1), result.stderr
        assert "mutant" in result.stderr if result.returncode else result.json()["paths"]
        refusals += result.returncode
        file.write_bytes(whole)
    assert refusals > 0


@pytest.mark.parametrize("name", FORMATS)
def test_the_error_for_a_cut_file_names_the_place(box, name):
    source, files = seed_as(box, name)
    rng, refusals = random.Random(name), 0
    for _ in range(8):
        file = rng.choice(files)
        whole = file.read_bytes()
        file.write_bytes(whole[: rng.randrange(1, len(whole))])
        result = box.perfctl("report", source, check=False)
        if result.returncode:
            assert re.search(rf"{file.name}(:\d+|.* byte \d+)", result.stderr), result.stderr
        refusals += result.returncode
        file.write_bytes(whole)
    assert refusals > 0
