"""perfd.open on other tools' files, and on sampled programs."""

import json
import math
import pickle

import pytest
from matplotlib.figure import Figure

from harness import mpirun, regions, shared_path
from kits.framing import package

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore:The inplace keyword")


@pytest.fixture(scope="module")
def perfd(module_box):
    with package(module_box) as module:
        yield module


@pytest.mark.parametrize("folder", ["tau", "cubex", "caliper", "hatchet", "otf2"])
def test_real_files_give_their_values(perfd, folder):
    sets = json.loads(shared_path("formats/expected.json").read_text())
    counters = json.loads(shared_path("formats/expected_counters.json").read_text())
    names = [name for name in sets if name.startswith(folder) and sets[name]["regions"]]
    assert names
    for name in names:
        run = perfd.open(shared_path(f"formats/{name}"))
        assert run.job["ranks"] == sets[name]["ranks"], name
        for region, figures in sets[name]["regions"].items():
            expected = {key: math.nan if value is None else value for key, value in figures.items()}
            for counter, amounts in counters.get(name, {}).get(region, {}).items():
                expected[f"{counter.rpartition('#papi.')[2]}_inclusive"] = amounts["inclusive"]
            for frame in run.regions, run.regions_by_thread:
                sums = frame.loc[frame["name"] == region, list(expected)].astype(float)
                assert sums.sum(min_count=1).to_dict() == pytest.approx(
                    expected, rel=1e-9, abs=2e-8, nan_ok=True
                ), (name, region)


@pytest.mark.parametrize("is_pickled", [False, True])
def test_equal_columns_of_one_rank_change_apart(box, perfd, is_pickled):
    nodes = [{"frame": {"name": name}, "metrics": {"time": 2}} for name in "ab"]
    (box.work / "tree.json").write_text(json.dumps(nodes))
    frame = perfd.open(box.work / "tree.json").paths  # the only frame, once its run has gone
    frame = pickle.loads(pickle.dumps(frame)) if is_pickled else frame
    for name in "exclusive_s", "exclusive_max_s", "shortest_s", "calls", "exclusive_max_rank":
        frame.loc[1, name] = 7
    assert frame["exclusive_s"].tolist() == [0, 7, 2]
    assert frame["exclusive_min_s"].tolist() == frame["exclusive_mean_s"].tolist() == [0, 2, 2]
    assert frame["inclusive_max_s"].tolist() == [4, 2, 2]
    assert frame["inclusive_max_rank"].tolist() == [0, 0, 0]
    assert frame[["longest_s", "bytes_sent"]].isna().all(axis=None)


def test_what_tau_repeats_is_in_no_sum(box, perfd):
    lines = ['"main" 1 0 4000000 4000000 0', '"[SAMPLE] f" 3 0 3000000 3000000 0']
    text = "".join(f'{line} GROUP="TAU_DEFAULT"\n' for line in lines)
    (box.work / "profile.0.0.0").write_text(
        "2 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n"
        f"{text}0 aggregates\n"
    )
    run = perfd.open(box.work)
    assert run.regions.query("repeated")[["name", "exclusive_s"]].to_numpy().tolist() == [
        ["[SAMPLE] f", 3]
    ]
    assert run.statistics(per="rank")["total"].tolist() == [4]
    bars = run.plot.ranks(ax=Figure().add_subplot()).patches
    assert sum(bar.get_height() for bar in bars) == 4


def test_sampled_functions_are_the_hot_spots_of_a_plain_program(module_box, perfd, monkeypatch):
    program = module_box.compile("frames_plain.c", link=None, mpi="openmpi")
    directory = module_box.record(*mpirun(2), program)
    report = module_box.json("report", directory, "--by-rank")
    root = regions(report)["(root)"]
    monkeypatch.setattr("perfd.analysis._reading._ROWS_AT_ONCE", 1)  # a rank at a time
    run = perfd.open(directory)
    spots = run.hide(libraries=True).hot_spots(top=None).set_index("name")
    assert spots.loc["crunch", ["kind", "estimated"]].tolist() == ["sample", True]
    table = run.table()
    (crunch,) = (sample for sample in root["samples"] if sample["name"] == "crunch")
    for name, figures in ("(root)", root["unsampled"]), ("crunch", crunch):
        expected = [figures["by_rank"].get(rank, {}).get("estimated_s", 0) for rank in "01"]
        assert table.loc[name].tolist() == pytest.approx(expected, abs=1e-6), name
    assert table.sum().tolist() == pytest.approx(run.table("inclusive_s").loc["(root)"].tolist())
    assert run.samples_by_rank.query("name == 'crunch'")["rank"].tolist() == [0, 1]
    assert perfd.open_many([run]).table()["crunch"].tolist() == [spots.at["crunch", "exclusive_s"]]
    assert "sample" not in set(run.regions["kind"])
