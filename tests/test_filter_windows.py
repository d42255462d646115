"""What a user is told when a filter has recording off, or a rule cannot act."""

import re

import pytest

from harness import calls, mpirun, regions
from harness.scenarios import live_report, script, tell

pytestmark = pytest.mark.schemas

WINDOW = "global_start [region step:3]\nglobal_stop [region step:4]\n"
FUNCTIONS = """
#include <perfd.h>
void leaf(void) {}
int main(void)
{
    for (int step = 0; step < 10; step++) {
        PERFD_BEGIN("step");
        for (int i = 0; step >= 2 && i < 100; i++)
            leaf();
        PERFD_END("step");
    }
}
"""


@pytest.fixture(scope="module")
def driver(module_box):
    return module_box.compile("driver.c")


def run(box, rules, *command, **keys):
    (box.work / "f").write_text(rules)
    return box.perfctl("run", "--no-sample", "--filter", "f", "--", *command, **keys).stderr


def set_filter(box, rules):
    return box.perfctl("filter", "set", "-", "--timeout", "60s", input=rules)


def notes(box):
    shown = box.perfctl("filter", "show", "--json").json()
    return [rule["note"] for rule in shown["filters"][-1]["rules"]]


def test_the_time_with_recording_on_is_summed_over_windows(box, driver):
    rules = "global_start [region on]\nglobal_stop [region on]\n"
    window = ["begin off", "sleep 0.15", "end off", "begin on", "sleep 0.05", "end on"]
    summary = run(box, rules, driver, input=script(*window * 3, "sleep 0.1"))
    report = box.json("report")
    times, on_s = report["recording"], regions(report)["on"]["inclusive_s"]
    assert times["on_s"] == pytest.approx(on_s, abs=0.04) and times["off_s"] >= 0.55
    assert times["on_s"] + times["off_s"] == pytest.approx(report["total_s"], abs=0.04)
    assert "(root): recording off" in summary
    for text in (summary, box.perfctl("report").stdout):
        assert "recording was on for" in text and "outside all regions" not in text


def test_the_share_of_mpi_is_of_the_recorded_time(box):
    program = box.compile("stepper.c", link="perfd-mpi", mpi="openmpi")
    summary = run(box, WINDOW, *mpirun(2), program, input="20\n")
    report = box.json("report")
    share = float(re.search(r"([\d.]+) % of the recorded time in MPI", summary)[1])
    assert share == pytest.approx(100 * report["mpi_s"] / report["recording"]["on_s"], abs=0.1)
    row = regions(report)["MPI_Sendrecv"]
    assert row["calls"] + row["unrecorded_calls"] == 40 > row["calls"]


def test_calls_that_are_missed_on_the_hot_path_are_reported(box):
    (box.work / "leaf.c").write_text(FUNCTIONS)
    hooks = ("-finstrument-functions",)
    summary = run(box, WINDOW, box.compile(box.work / "leaf.c", link="perfd-compiler", flags=hooks))
    report = box.json("report")
    assert calls(report) == {"step": 2, "leaf": 200} and "*200" in summary
    missed = {row["name"]: row["unrecorded_calls"] for row in report["filtered"]}
    assert missed == {"main": 1, "step": 8, "leaf": 600}
    last_off_s = report["filters"][0]["recording"]["last_off_s"]
    assert regions(report)["leaf"]["filtered_since_s"] == pytest.approx(last_off_s, abs=1e-3)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("global_start [region stepp]\n", "recording never started"),
        ("exclude .*\n", "the filter dropped every call"),
    ],
)
def test_an_empty_profile_is_put_down_to_the_filter(box, driver, rules, cause):
    summary = run(box, rules, driver, input=script("visit 3 step"))
    assert cause in summary and "plain program" not in summary


def test_set_tells_that_recording_is_off_and_that_a_start_is_too_late(box, driver):
    job = box.spawn("perfctl", "run", "--", driver)
    tell(job, "visit 7 step")
    live_report(box, {"step": 7})
    late = set_filter(box, "global_start [region step:3:7]\n").stderr
    assert "recording is now off" in late and ":1: warning: the job is past" in late
    assert re.search("line 1: the job is past.* 7 or more", box.perfctl("filter", "show").stdout)
    in_time = set_filter(box, "global_start [region step:8]\n").stderr
    assert "recording is now off" in in_time and "past" not in in_time
    assert "will not stop" in set_filter(box, "global_stop [region step:6]\n").stderr
    assert set_filter(box, "global_stop [region step:8]\n").stderr == ""
    tell(job, "visit 5 step")
    job.wait()
    assert calls(box.json("report")) == {"step": 8} and notes(box) == [None]


def test_a_rule_that_selects_a_region_gets_a_hint(box, driver):
    run(box, "step\nabsent\n", driver, input=script("visit 3 step"))
    hint, none = notes(box)
    assert "only kernels and functions" in hint and none is None
    assert f"line 1: {hint}" in box.perfctl("filter", "show").stdout


def test_tabs_in_a_rule_are_shown_as_blanks(box, driver):
    run(box, "exclude\tdot\t[ region\tsolve ]\n", driver, input=script("visit 3 step"))
    for command in (["show"], ["check", "f", "--name", "dot"]):
        assert "exclude dot [ region solve ]" in box.perfctl("filter", *command).stdout
