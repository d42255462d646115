"""Runs that measured different counters, as one experiment."""

import pytest

from harness import paths, regions
from kits.tau_files import timers_of, write

CALLS = [("main", 10, [("f", 20, [("g", 5, []), ("f", 1, [])]), ("g", 30, [])])]


def run(box, name, scales, calls=CALLS, depth=100, ranks=2):
    for metric, scale in scales.items():
        for rank in range(ranks):
            timers = timers_of(calls, depth, scale * (rank + 1))
            folder = box.work / name / f"MULTI__{metric}"
            write(
                folder, timers, f"{rank}.0.0", metric=metric, metadata={"TAU_CALLPATH_DEPTH": depth}
            )
    return name


def merge(box, *sources):
    """The warnings."""
    return box.perfctl("import", *sources, "-o", "both").stderr


def test_times_and_repeated_counters_are_the_first_runs(box):
    first = run(box, "a", {"TIME": 100, "PAPI_TOT_INS": 6})
    box.perfctl(
        "import", run(box, "b", {"TIME": 105, "PAPI_TOT_INS": 7, "PAPI_TOT_CYC": 3}), "-o", "b2"
    )
    said = merge(box, first, "b2", run(box, "c", {"PAPI_L2_DCM": 2}))
    assert said.count("warning") == 1
    assert "b2: its PAPI_TOT_INS went unused" in said
    row = paths(box.json("report", "both", "--tree", "--by-rank"))["main", "f"]["by_rank"]["1"]
    assert (row["calls"], row["inclusive_s"]) == (1, pytest.approx(5200e-6))
    assert row["counters"] == {
        name: {"inclusive": 52 * scale, "exclusive": 40 * scale}
        for name, scale in {"PAPI_TOT_INS": 6, "PAPI_TOT_CYC": 3, "PAPI_L2_DCM": 2}.items()
    }


def test_a_derived_metric_spans_the_runs(box):
    merge(box, run(box, "a", {"TIME": 1, "PAPI_TOT_INS": 6}), run(box, "b", {"PAPI_TOT_CYC": 4}))
    ipc = regions(box.json("report", "both", "--metric", "ipc"))["f"]["metrics"]["ipc"]
    assert (ipc["inclusive"], ipc["exclusive"]) == (1.5, 1.5)


@pytest.mark.parametrize("depth", [1, 2, 100])
def test_a_flat_run_takes_counters_by_name(box, depth):
    assert not merge(box, run(box, "a", {"TIME": 1}, depth=1), run(box, "b", {"X": 1}, depth=depth))
    counters = regions(box.json("report", "both"))["f"]["counters"]
    assert counters == {"X": {"inclusive": 3 * 26, "exclusive": 3 * 21}}


def test_a_recorded_job_takes_counters_and_keeps_its_windows(box):
    program = "import perfd\nwith perfd.region('f'): pass"
    job = box.record("python3", "-c", program)
    merge(box, job, run(box, "b", {"X": 7}, [("f", 1, [])], ranks=1))
    assert regions(box.json("report", "both"))["f"]["counters"]["X"]["inclusive"] == 7
    assert regions(box.json("report", "both", "--last", "1h"))["f"]["counters"] == {}


def test_small_differences_are_told(box):
    other = [("main", 10, [*CALLS[0][2], ("g", 30, []), ("extra", 1, [])])]
    said = merge(box, run(box, "a", {"TIME": 1}), run(box, "b", {"TIME": 1, "X": 1}, other))
    assert "2 of its 12 call paths, such as extra" in said
    assert "calls of g" in said
    assert "1.47 times as long" in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranks": 3}, "it has ranks 0-2, and the first run has ranks 0-1"),
        ({"calls": [("main", 1, [("x", 1, []), ("y", 1, [])])]}, "most of its call paths"),
    ],
)
def test_runs_that_do_not_fit_are_refused(box, options, message):
    sources = run(box, "a", {"TIME": 1}), run(box, "b", {"X": 1}, **options)
    result = box.perfctl("import", *sources, "-o", "both", check=False)
    assert (result.returncode, message in result.stderr) == (1, True)
    assert not (box.work / "both").exists()
