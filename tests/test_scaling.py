"""perfctl scaling, on programs and profiles whose scaling is known."""

import csv
import io
from xml.etree import ElementTree

import pytest

from harness import regions
from kits.comparing import plant, profile


def column(rows, key):
    return [row[key] for row in rows]


@pytest.fixture(scope="module")
def amdahl(module_box):
    """8 s that scale, 1 s that does not, and an exchange that grows."""

    def parts(ranks):
        exchange = {"exchange": 0.1 * ranks} if ranks > 1 else {}
        return {"parallel": 8 / ranks, "serial": 1, **exchange}

    return [profile(module_box.work / f"np{n}", parts(n), n, nodes=n / 2) for n in (4, 1, 8, 2)]


def test_strong_scaling_is_amdahls(module_box, amdahl):
    result = module_box.json("scaling", *amdahl)
    speedups = [1, 9 / 5.2, 9 / 3.4, 9 / 2.8]
    assert column(result["sizes"], "resources") == [1, 2, 4, 8]
    assert column(result["sizes"], "speedup") == pytest.approx(speedups)
    rows = regions(result)
    assert column(rows["parallel"]["sizes"], "efficiency") == pytest.approx([1] * 4)
    assert column(rows["serial"]["sizes"], "efficiency") == pytest.approx([1, 0.5, 0.25, 0.125])
    assert column(rows["exchange"]["sizes"], "efficiency") == [None] * 4
    assert column(result["regions"][:2], "name") == ["serial", "exchange"]
    assert column(result["regions"][:2], "lost_s") == pytest.approx([0.875, 0.8])
    assert [row["stops_at"] for row in (result, rows["serial"], rows["parallel"])] == [4, 2, None]
    assert sum(column(result["regions"], "lost_share")) == pytest.approx(1)


def test_weak_scaling_by_metadata_takes_the_median_of_repeats(box):
    times = [(1, 10), (4, 20), (4, 12.5), (4, 12)]
    runs = [profile(box.work / f"{n}-{s}", {"solve": s}, nodes=n) for n, s in times]
    result = box.json("scaling", "--weak", "--resources", "nodes", *runs, runs[0])
    assert column(result["sizes"], "runs") == [1, 3]
    expected = {"time_s": 12.5, "min_s": 12, "max_s": 20, "efficiency": 0.8, "speedup": 3.2}
    assert {key: result["sizes"][1][key] for key in expected} == pytest.approx(expected)


def test_text_csv_and_plot(module_box, amdahl):
    text = module_box.perfctl("scaling", *amdahl, "-o", "plot.svg").stdout
    assert "40.2 % efficient at 8" in text
    assert ElementTree.parse(module_box.work / "plot.svg").getroot().tag.endswith("svg")
    rows = csv.DictReader(io.StringIO(module_box.perfctl("scaling", "--csv", *amdahl).stdout))
    serial = [float(row["speedup"]) for row in rows if row["name"] == "serial"]
    assert serial == pytest.approx([1] * 4)


def test_runs_that_cannot_be_scaled_are_refused(module_box, amdahl):
    for arguments, message in [
        ([amdahl[0]], "two sizes"),
        ([*amdahl, "--resources", "cells"], 'no metadata or recorded variable "cells"'),
    ]:
        result = module_box.perfctl("scaling", *arguments, check=False)
        assert (result.returncode, message in result.stderr) == (1, True), result.stderr


def test_ranks_and_threads_of_real_runs(box):
    def run(ranks, threads):
        steps = [f"parallel,threads,{threads},{0.4 / ranks / threads}", "serial,sleep,1,.1"]
        name, env = f"{ranks}x{threads}", {"OMP_NUM_THREADS": threads}
        return plant(box, name, ranks, steps, options=["--no-sample"], env=env)

    runs = [run(1, 1), run(2, 1), run(2, 2)]
    directories = [run.directory for run in runs]
    result = box.json("scaling", *directories)
    assert column(result["sizes"], "resources") == [1, 2, 4]
    assert column(result["sizes"], "threads_per_rank") == [1, 1, 2]
    rows = regions(result)
    for name in "parallel", "serial":
        truth = [run.seconds[name] for run in runs]
        assert column(rows[name]["sizes"], "time_s") == pytest.approx(truth, abs=0.03)
    assert rows["serial"]["stops_at"] in (2, 4)
    for index, size in enumerate(result["sizes"]):
        parts = [row["sizes"][index]["time_s"] for row in result["regions"]]
        assert sum(parts) == pytest.approx(size["time_s"])
    by_variable = box.json("scaling", "--resources", "OMP_NUM_THREADS", *directories)
    assert column(by_variable["sizes"], "runs") == [2, 1]


def test_threads_that_were_given_count_though_they_idle(box):
    def run(threads):
        return box.record(
            box.compile("driver.c"), input="visit 1 step\n", env={"OMP_NUM_THREADS": threads}
        )

    one, two, eight = run(1), run(2), run("8,2")
    result = box.json("scaling", one, two, eight)
    assert column(result["sizes"], "resources") == [1, 2, 8]
    assert column(result["sizes"], "threads_per_rank") == [1, 2, 8]
    assert sum("with 1 seen working" in note for note in result["notes"]) == 2
    assert "all have threads = 1;" in box.perfctl("scaling", two, run(2), check=False).stderr
