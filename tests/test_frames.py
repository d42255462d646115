"""perfd.open: the frames of one run, and their analyses."""

import gc
import shutil
import statistics
import sys

import pandas as pd
import pytest

from harness import calls, wait_for
from kits.framing import ODD_NAME, package, package_path, record


@pytest.fixture(scope="module")
def directory(module_box):
    return record(module_box, 3)


@pytest.fixture
def perfd(module_box):
    with package(module_box) as module:
        yield module


@pytest.fixture(scope="module")
def opened(module_box, directory):
    with package(module_box) as module:
        return module.open(directory)


@pytest.fixture
def run(perfd, opened):
    return opened


def by_name(frame):
    return frame.set_index("name")


def assert_same(row, figures):
    expected = {key: value for key, value in figures.items() if not isinstance(value, dict | list)}
    for name, values in {**figures["counters"], **figures.get("metrics", {})}.items():
        expected |= {f"{name}_{key}": value for key, value in values.items()}
    expected.pop("parent", None)
    found = {key: None if pd.isna(row[key]) else row[key] for key in expected}
    reals = {key: value for key, value in expected.items() if isinstance(value, float)}
    # JSON has 15 digits.
    assert found == expected | {key: pytest.approx(reals[key], rel=1e-14, abs=0) for key in reals}


@pytest.mark.parametrize("kind", ["regions", "paths"])
@pytest.mark.parametrize("by", [None, "rank", "thread"])
def test_every_figure_is_that_of_the_report(module_box, directory, run, kind, by):
    metric = "faults=page_faults / calls"
    options = ["--tree"] * (kind == "paths") + [f"--by-{by}"] * bool(by)
    expected = {}
    for row in module_box.json("report", directory, "--metric", metric, *options)[kind]:
        for place, figures in (row[f"by_{by}"] if by else {"": row}).items():
            expected[tuple(row["path"]) if kind == "paths" else row["name"], place] = figures
    frame = getattr(run.derive(metric), f"{kind}_by_{by}" if by else kind)
    assert len(frame) == len(expected) > 0
    for row in frame.to_dict("records"):
        place = ".".join(str(row[level]) for level in ("rank", "thread") if level in row)
        assert_same(row, expected[row.get("path", row["name"]), place])


def test_counts_are_the_programs_and_recursion_counts_once(run):
    regions, paths = by_name(run.regions), run.paths.set_index("path")
    assert regions["calls"][["work", "recurse", ODD_NAME]].tolist() == [6, 9, 1]
    assert regions.at["recurse", "inclusive_s"] == paths["inclusive_s"].to_dict()[("recurse",)]
    assert run.pairs.to_numpy().tolist() == [[0, 1, 1, 8], [1, 2, 1, 16], [2, 0, 1, 24]]
    assert run.ranks["threads"].tolist() == [1, 2, 1]
    assert run.metadata.query("key == 'parity'")["value"].tolist() == ["even", "odd", "even"]
    assert run.counters.query("name == 'residual'")["mean"].tolist() == [0, 0.5, 1]
    assert run.sql("SELECT sum(bytes) AS n FROM pairs")["n"].tolist() == [48]


def test_slices_add_up_to_the_totals(run):
    keys, figures = ["rank", "thread", "name"], ["calls", "bytes_sent", "inclusive_s"]
    sums = run.slices.groupby(keys)[figures].sum()
    totals = run.regions_by_thread.set_index(keys)[figures].sort_index()
    pd.testing.assert_frame_equal(sums, totals, rtol=0, atol=1e-6)
    faults = run.counter_slices.query("name == 'page_faults'").groupby("rank")["amount"].sum()
    assert faults.tolist() == run.counters.query("name == 'page_faults'")["total"].tolist()


def test_ids_that_a_file_lacks_are_missing(module_box, perfd):
    (module_box.work / "stacks").write_text("main;work 2000\n")
    with pytest.warns(match="no unit of time"):
        threads = perfd.open(module_box.work / "stacks").regions_by_thread
    assert threads[["pid", "tid"]].isna().all(axis=None)


def test_a_selection_is_that_of_the_report(module_box, directory, run):
    part = run.select([0, 2], last_s=0.25)
    expected = module_box.json("report", directory, "--rank", "0,2", "--last", "250ms")
    for row, figures in zip(part.regions.to_dict("records"), expected["regions"], strict=True):
        assert_same(row, figures)
    assert part.slices.query("kind != 'root'").groupby("name")["calls"].sum().to_dict() == calls(
        expected
    )


def test_a_rank_that_is_not_there_is_named_as_it_was_given(perfd, run):
    with pytest.raises(perfd.Error, match="has no rank 7;"):
        len(run.select(7).regions)


def test_statistics_count_a_rank_that_never_ran_a_region(run):
    table = run.statistics("calls")
    assert table.loc["work", ["total", "mean", "min", "max", "max_at"]].tolist() == [6, 2, 1, 3, 2]
    assert table.at[ODD_NAME, "std"] == pytest.approx(statistics.pstdev([0, 1, 0]))
    means = by_name(run.regions)["inclusive_mean_s"].to_dict()
    assert run.statistics("inclusive_s")["mean"].to_dict() == pytest.approx(means)
    assert run.statistics("flops", per="thread")["max"].tolist() == [1000, 2000, 1000, 3000]
    assert run.statistics("inclusive_s", per="rank")["total"].isna().all()


def test_a_ratio_is_of_sums_and_unknown_is_not_zero(run):
    derived = run.derive(each="bytes_sent / calls", weight="flops * calls")
    assert derived.statistics("weight").loc["work", ["total", "max"]].tolist() == [36000, 9000]
    assert derived.table("weight").loc[ODD_NAME].isna().tolist() == [True, False, True]
    with pytest.warns(UserWarning, match="unknown without PAPI_L2_TCM"):
        assert run.derive(miss="PAPI_L2_TCM / calls").table("miss").isna().all(axis=None)


def test_hot_spots(run):
    assert {"exclusive_s", "calls", "flops", "page_faults"} <= set(run.metrics)
    assert run.hot_spots("flops", top=2)[["name", "share"]].to_numpy().tolist() == [
        ["work", 6 / 7],
        [ODD_NAME, 1 / 7],
    ]
    assert run.hot_spots(top=None)["share"].sum() == pytest.approx(1)
    assert "(root)" not in set(run.hot_spots("inclusive")["name"])
    assert run.hot_spots("spread", 1, metric="calls")["name"].tolist() == ["work"]
    totals = run.regions_by_rank.query("kind == 'root'")["inclusive_s"]
    found = by_name(run.hot_spots("correlation", metric="calls"))["correlation"]
    assert found["work"] == pytest.approx(statistics.correlation([1, 2, 3], list(totals)))
    assert "recurse" not in found


@pytest.mark.parametrize("method", ["pearson", "kendall", "spearman"])
def test_correlation_between_metrics(run, method):
    derived = run.derive(falling="-calls", cubed="calls * calls * calls", one="calls / calls")
    row = derived.correlation(["calls", "falling", "cubed", "one"], method, "thread").loc["calls"]
    assert row["falling"] == pytest.approx(-1)
    assert (row["cubed"] == pytest.approx(1)) == (method != "pearson")
    assert pd.isna(row["one"])


def test_hiding_changes_no_other_figure(run):
    own = run.hide(libraries=True).regions
    pd.testing.assert_frame_equal(own, run.regions.query("kind != 'mpi'").reset_index(drop=True))
    row = by_name(run.hide("exch.*").paths).loc["MPI_Sendrecv"]
    assert row[["path", "parent_id", "depth", "calls"]].tolist() == [("MPI_Sendrecv",), 0, 1, 3]


@pytest.mark.parametrize("by", [None, "rank", "thread"])
def test_hatchet_computes_the_same_inclusive_times(run, by):
    graph_frame = run.to_hatchet(by)
    assert type(graph_frame).__module__ == "hatchet.graphframe"
    given = graph_frame.dataframe["time (inc)"].to_dict()
    graph_frame.exc_metrics, graph_frame.inc_metrics = ["time"], []
    graph_frame.dataframe = graph_frame.dataframe.drop(columns="time (inc)")
    graph_frame.update_inclusive_columns()
    assert graph_frame.dataframe["time (inc)"].to_dict() == pytest.approx(given, abs=1e-6)
    assert graph_frame.dataframe.query("name == 'recurse'")["calls"].sum() == 9
    assert "MPI_Sendrecv" in graph_frame.tree()


@pytest.mark.filterwarnings("ignore:The inplace keyword")  # Hatchet's own
def test_hatchet_queries_work(run):
    found = run.to_hatchet().filter([{"name": "exchange"}, "*"], num_procs=1)
    assert sorted(found.dataframe["name"]) == ["MPI_Sendrecv", "exchange"]


def test_a_running_job_is_seen_at_one_moment(box):
    job = box.spawn("perfctl", "run", "--", box.compile("driver.c"))
    job.send("begin outer\nvisit 3 a\n")
    number = box.wait_job("running")["id"]
    wait_for(lambda: calls(box.json("report", number)).get("a") == 3)
    with package(box) as perfd:
        earlier = perfd.open()
        job.send("visit 2 a\n")
        wait_for(lambda: calls(box.json("report", number))["a"] == 5)
        assert by_name(perfd.open(int(number)).regions).at["a", "calls"] == 5
        job.send("end outer\n")
        job.wait()
        assert earlier.job["state"] == "running"
        assert by_name(earlier.paths).at["a", "calls"] == 3
        assert by_name(earlier.regions).at["outer", "inclusive_s"] > 0


def test_a_run_outlives_its_source_and_leaves_no_file(box, directory):
    copy = shutil.copytree(directory, box.work / "-copy of it")
    with package(box) as perfd:
        run = perfd.open(copy)
        shutil.rmtree(copy)
        run.regions.pop("calls")
        assert by_name(run.regions).at["work", "calls"] == 6
        del run
        gc.collect()
    assert not list((box.root / "tmp").iterdir())


def test_mistakes_are_named(perfd, run):
    for mistake, message in [
        (lambda: perfd.open("no-such-run"), "no job or experiment directory"),
        (lambda: run.derive("x = page_fault + 1"), "did you mean page_faults"),
        (lambda: run.hot_spots("page_fault"), "did you mean 'page_faults'"),
        (lambda: run.correlation(method="tau"), "pearson, kendall, spearman"),
        (lambda: run.select([0, 1]).hot_spots("correlation"), "at least 3 ranks"),
        (lambda: run.select(7), "rank"),
    ]:
        with pytest.raises(perfd.Error, match=message):
            mistake()


def test_importing_perfd_imports_no_pandas(box):
    code = "import perfd, sys; from perfd import *; print('pandas' in sys.modules, open.__name__)"
    code += "; print(open is perfd.open)"
    assert (
        box.run("perfctl", "run", "--", sys.executable, "-c", code).stdout == "False open\nFalse\n"
    )


@pytest.mark.parametrize(
    ("module", "use", "advice"),
    [
        ("pandas", "", "pip install pandas"),
        ("matplotlib", ".plot", "pip install matplotlib"),
        ("hatchet", ".to_hatchet()", "pip install llnl-hatchet"),
    ],
)
@pytest.mark.plain_only
def test_a_missing_package_is_named(box, directory, module, use, advice):
    code = f"import perfd, sys; sys.modules['{module}'] = None; perfd.open(sys.argv[1]){use}"
    env = {"PYTHONPATH": package_path(box)}
    done = box.run(sys.executable, "-c", code, directory, env=env, check=False)
    assert advice in done.stderr.splitlines()[-1]


def test_a_missing_perfctl_is_named(perfd, directory, monkeypatch):
    monkeypatch.setattr("perfd._installation.perfctl", lambda: None)
    with pytest.raises(perfd.Error, match=r"cannot find perfctl.*on PATH"):
        perfd.open(directory)
