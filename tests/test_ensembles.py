"""perfd.open_many, the plots, and the notebooks."""

import json
import sys

import pytest
from matplotlib.figure import Figure

from harness import PROGRAMS, PROJECT
from kits.framing import ODD_NAME, package, package_path, record

pytestmark = pytest.mark.plain_only


@pytest.fixture(scope="module")
def directories(module_box):
    return [record(module_box, 1), record(module_box, 2, "icc"), record(module_box, 3)]


@pytest.fixture(scope="module")
def perfd(module_box):
    with package(module_box) as module:
        yield module


@pytest.fixture(scope="module")
def runs(module_box, perfd, directories):
    return perfd.open_many(module_box.work / "np*-software")


def test_frames_are_indexed_by_the_metadata_that_differs(runs):
    assert runs.regions.index.names == ["ranks", "threads", "compiler", "run"]
    assert runs.table("calls")["work"].droplevel("run").to_dict() == {
        (1, 1, "gcc"): 1,
        (2, 2, "icc"): 3,
        (3, 2, "gcc"): 6,
    }
    assert runs.table("calls")[ODD_NAME].tolist() == [0, 1, 1]
    assert runs.metadata["size"].tolist() == [64] * 3
    assert runs.metadata["parity"].isna().tolist() == [False, True, True]
    assert runs.indexed_by("compiler").pairs.loc["icc", "bytes"].tolist() == [8, 16]


def test_runs_are_grouped_and_dropped(perfd, runs):
    def ranks(part):
        return part.metadata["ranks"].tolist()

    assert {key: ranks(part) for key, part in runs.groupby("compiler").items()} == {
        "gcc": [1, 3],
        "icc": [2],
    }
    assert ranks(runs.drop(threads=1)) == ranks(runs.where("ranks > 1")) == [2, 3]
    assert ranks(runs.where(ranks=[1, 2], compiler="gcc")) == [1]
    with pytest.raises(perfd.Error, match="did you mean 'threads'"):
        runs.drop(thread=1)
    with pytest.raises(perfd.Error, match="no run is left"):
        runs.where(ranks=9)
    with pytest.raises(perfd.Error, match="no file or directory matches"):
        perfd.open_many("no-such-runs/*")


def test_a_filtered_region_is_unknown_and_not_zero(module_box, perfd, directories):
    (module_box.work / "work.filter").write_text("exclude work\n")
    options = ["-o", "filtered", "--filter", "work.filter"]
    module_box.perfctl(
        "run", *options, "--", module_box.compile("driver.c"), input="visit 1 work\n"
    )
    with pytest.warns(UserWarning, match="filtered: the filter dropped every call"):
        table = perfd.open_many([directories[0], module_box.work / "filtered"]).table("calls")
    assert table["work"].isna().tolist() == [False, True]
    assert table["recurse"].tolist() == [3, 0]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_runs_with_different_counters_merge(module_box, perfd):
    counters = ["page_faults", "task_clock"]
    turns = perfd.open_many([record(module_box, 1, counters=name) for name in counters])
    assert turns.table("page_faults")["work"].isna().tolist() == [False, True]
    merged = turns.merge_by("ranks")
    for run, name in zip(turns, counters, strict=True):
        assert merged[0].table(name).loc["MPI_Init", 0] == run.table(name).loc["MPI_Init", 0] > 0
    assert merged.table("calls")["recurse"].tolist() == [3]


def test_scaling_is_that_of_perfctl(module_box, directories, runs):
    expected = module_box.json("scaling", "--weak", "--resources", "ranks", *directories)
    found = runs.scaling(weak=True, resources="ranks")
    assert found.sizes["efficiency"].tolist() == [size["efficiency"] for size in expected["sizes"]]
    times = [size["time_s"] for region in expected["regions"] for size in region["sizes"]]
    assert found.regions["time_s"].tolist() == times


def drawn(plot, *arguments, **options):
    ax = Figure().add_subplot()
    assert plot(*arguments, ax=ax, **options) is ax
    ax.figure.draw_without_rendering()  # fails if a name is taken for mathtext
    return ax


def test_plots_show_the_figures_and_names_as_they_are(runs):
    run = runs[-1]
    ax = drawn(run.plot.bars, "flops", top=2)
    assert [bar.get_width() for bar in ax.patches] == [6000, 1000]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["work", ODD_NAME]
    ax = drawn(run.plot.ranks, "flops", top=2)
    assert [bar.get_height() for bar in ax.patches] == [1000, 2000, 3000, 0, 1000, 0]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["work", ODD_NAME]
    cells = drawn(run.plot.heat_map, "flops", top=2).images[0].get_array()
    assert cells.tolist() == [[1000, 2000, 3000], [0, 1000, 0]]
    line = drawn(runs.plot.lines, "flops", top=2).lines[0]
    assert line.get_xydata().tolist() == [[1, 1000], [2, 3000], [3, 6000]]
    area = sum(bar.get_width() * bar.get_height() for bar in drawn(run.plot.timeline).patches)
    assert area == pytest.approx(run.regions["exclusive_s"].sum(), rel=0.01)


def test_the_roofline_is_that_of_perfctl(module_box, directories, runs):
    expected = module_box.json("roofline", directories[-1], "--roof=peak=50", "--roof=DRAM=10")
    ax = drawn(runs[-1].plot.roofline, roof=["peak=50", "DRAM=10"])
    points = [line.get_xydata().tolist() for line in ax.lines if len(line.get_xdata()) == 1]
    assert points == [[[0.125, point["gflops"]]] for point in expected["points"]]


@pytest.fixture
def plotting(installation):
    if installation.sanitized:
        pytest.skip("matplotlib throws C++ exceptions, which a preloaded libasan cannot pass on")


@pytest.mark.slow
@pytest.mark.usefixtures("plotting")
def test_debians_pandas_gives_what_the_latest_does(module_box, directories):
    def tour(python):
        strict = ["-Werror::FutureWarning", "-Werror::RuntimeWarning", "-Werror::UserWarning"]
        command = [python, *strict, PROGRAMS / "frames_tour.py", module_box.work, *directories]
        return module_box.run(*command, env={"PYTHONPATH": package_path(module_box)}).json()

    old, new = tour("/usr/bin/python3"), tour(sys.executable)
    for name, table in new.items():
        assert old[name] == table, name


@pytest.mark.slow
@pytest.mark.parametrize(("name", "pictures"), [("counters", 2), ("scaling", 3), ("roofline", 1)])
@pytest.mark.usefixtures("plotting")
def test_a_notebook_runs(box, name, pictures):
    notebook = PROJECT / "examples" / f"{name}.ipynb"
    assert not any(cell.get("outputs") for cell in json.loads(notebook.read_text())["cells"])
    box.perfctl("roofline", "measure", "--roof=peak=50", "--roof=DRAM=10")
    env = {"PYTHONPATH": package_path(box), "PYTHONDONTWRITEBYTECODE": 1, "JUPYTER_PATH": None}
    done = box.run(sys.executable, PROGRAMS / "run_notebook.py", notebook, env=env, timeout=300)
    assert done.stdout.count('"image/png"') == pictures
