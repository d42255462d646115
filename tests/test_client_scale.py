"""Deep stacks, many threads, and more names than there is memory for."""

import time

import pytest

from harness import calls, paths, regions
from harness.scenarios import figures, final_report, live_report


@pytest.fixture
def shapes(box, daemon):
    return box.compile("shapes.c")


def test_recursion_10000_deep(box, shapes):
    program = box.spawn(shapes, "deep", 10_000)
    live_report(box, {"recurse": 10_000})
    elapsed = figures(program.wait().stdout)["elapsed"]
    report = final_report(box)
    assert calls(report) == {"recurse": 10_000}
    assert report["job"]["warnings"] == []
    row = regions(report)["recurse"]
    assert 0 < row["inclusive_s"] <= elapsed * 1.001
    assert row["exclusive_s"] == pytest.approx(row["inclusive_s"], rel=1e-6)


def test_1000_threads_at_once(box, shapes):
    program = box.spawn(shapes, "many-threads")
    live_report(box, {"worker": 1000, "step": 10_000})
    program.wait()
    report = final_report(box, "--by-thread")
    assert calls(report) == {"worker": 1000, "step": 10_000}
    assert report["job"]["warnings"] == []
    assert [row["calls"] for row in regions(report)["step"]["by_thread"].values()] == [10] * 1000


@pytest.mark.slow
@pytest.mark.plain_only
def test_short_threads_do_not_use_up_memory(box, shapes):
    box.run(shapes, "short-threads", 40_000, env={"PERFD_MEMORY": "1M"})
    report = final_report(box, "--tree")
    assert calls(report) == {("task",): 40_000, ("task", "step"): 80_000}
    assert report["job"]["warnings"] == []


def test_however_a_thread_ends_its_regions_end_with_it(box, shapes):
    box.run(shapes, "thread-endings")
    report = final_report(box)
    ways = {"returns": 1, "exits": 1, "cancelled": 1}
    assert calls(report) == {**ways, "destructor": 3, "afterwards": 1}
    rows = regions(report)
    before = report["job"]["wall_s"] - rows["afterwards"]["inclusive_s"]
    assert sum(rows[way]["inclusive_s"] for way in ways) <= before + 0.01


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
@pytest.mark.sanitize_first(1)
def test_exclusive_times_add_up_to_each_threads_wall_time(box, shapes, clock):
    start = time.monotonic()
    measured = figures(box.run(shapes, "timed", env={"PERFD_CLOCK": clock}).stdout)
    measured["around-shapes"] = time.monotonic() - start
    rows = regions(final_report(box, "--by-thread"))
    for name, marker in {"first": "first", "second": "second", "shapes": "join"}.items():
        [thread] = rows[marker]["by_thread"]
        own = [row["by_thread"][thread] for row in rows.values() if thread in row["by_thread"]]
        # A thread's wall time lies between what it measures and what its creator does.
        total = sum(row["exclusive_s"] for row in own)
        assert measured[name] * 0.999 <= total <= measured[f"around-{name}"] * 1.001


def test_live_figures_of_a_thread_in_a_tight_loop_stay_sane(box, shapes):
    program = box.spawn(shapes, "busy")
    program.expect("ready")
    live_report(box, {})
    seen = [0]
    while len(set(seen)) < 12:
        report = box.json("report", "--tree")
        if outer := paths(report).get(("outer",)):
            assert outer["calls"] >= seen[-1]
            assert outer["inclusive_s"] <= report["job"]["wall_s"] * 1.01
            assert all(row["exclusive_s"] >= 0 for row in report["paths"])
            seen.append(outer["calls"])
    count = figures(program.wait().stdout)["count"]
    assert calls(final_report(box)) == {"outer": count, "inner": count}


@pytest.mark.parametrize(
    ("scenario", "produced"),
    [
        pytest.param(["names", 20_000, 0], 40_002, id="names"),
        pytest.param(["names", 2_000, 4], 16_002, id="names on threads"),
        pytest.param(["names", 100, 200], 40_002, id="threads"),
        pytest.param(["binary-tree", 14], 2**15 - 2, id="paths"),
        pytest.param(["deep", 10_000], 10_000, id="depth"),
    ],
)
def test_past_the_memory_bound_every_call_is_accounted_for(box, shapes, scenario, produced):
    box.run(shapes, *scenario, env={"PERFD_MEMORY": "64K"})
    report = final_report(box)
    kept = calls(report)
    assert sum(kept.values()) + report["job"]["dropped_events"] == produced
    assert kept["(overflow)"] > 0
    [warning] = report["job"]["warnings"]
    assert "PERFD_MEMORY" in warning


def test_a_region_begun_without_memory_may_end_with_it(box, shapes):
    box.run(shapes, "late-tree", env={"PERFD_MEMORY": "64K"})
    report = final_report(box)
    assert "late" not in calls(report)
    assert sum(calls(report).values()) + report["job"]["dropped_events"] == 203
    [warning] = report["job"]["warnings"]
    assert "PERFD_MEMORY" in warning


def test_paths_known_before_the_overflow_keep_counting(box, shapes):
    box.run(shapes, "names", 20_000, 0, env={"PERFD_MEMORY": "64K"})
    report = final_report(box)
    assert calls(report)["early"] == 2
    total = sum(row["exclusive_s"] for row in report["regions"])
    assert total == pytest.approx(regions(report)["(root)"]["inclusive_s"], rel=1e-6)


@pytest.mark.slow
@pytest.mark.plain_only
def test_many_names_fit_the_default_memory(box, shapes):
    box.run(shapes, "names", 30_000, 0)
    report = final_report(box)
    assert len(calls(report)) == 30_002
    assert calls(report)["inside"] == 30_000
    assert report["job"]["warnings"] == []
