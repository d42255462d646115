"""`perfctl filter suggest` on real programs, running and finished."""

import pytest

from harness import PROGRAMS, calls, mpirun, wait_for
from kits.suggesting import by_name, score, suggest, suggested

ROUND = 200_000
# The sanitizers, or a loaded machine, make short calls long.
SHORT = "--per-visit=200us"


def build(box, *options, compiler="perfd-cc"):
    box.run(compiler, "-O1", *options, PROGRAMS / "hot_and_cold.c", "-o", "app")
    return "./app"


class Running:
    def __init__(self, box, start_filter=None):
        (box.work / "start.filter").write_text(start_filter or "")
        options = ["--filter", "start.filter"] if start_filter else []
        self.box, self.rounds = box, 0
        self.process = box.spawn("perfctl", "run", *options, "--", build(box))
        box.wait_job("running")

    def round(self):
        """Make one more round of calls, and return the counts after it."""
        self.process.send()
        self.rounds += 1

        def counts():
            counted = calls(self.box.json("report"))
            return counted if counted.get("slow") == self.rounds else None

        wait_for(counts, "the round")
        return counts()


@pytest.mark.parametrize(
    "start_filter",
    [
        None,
        "exclude rare\n",
        "load_tool [m libm.so.6]\naxpy tool m\n.* [ type function ]\nexclude rare\n",
        "SCOREP_REGION_NAMES_BEGIN EXCLUDE rare",
    ],
)
def test_apply_stops_the_hot_function_and_undoes_no_rule(box, start_filter):
    app = Running(box, start_filter)
    app.round()
    assert score(box, SHORT, "--apply")["applied"]["complete"]
    counted = app.round()
    assert (counted["hot"], counted.get("rare", 0)) == (ROUND, 0 if start_filter else 2)
    assert "stays as it is" in suggest(box, SHORT, "--apply").stderr
    assert by_name(score(box)["regions"])["hot"]["filter"] == "dropped"


def test_apply_does_not_reset_a_window_of_recording(box):
    app = Running(box, "global_start [ region round_of_calls : 1 ]\n")
    app.round()
    refused = suggest(box, SHORT, "--apply", check=False)
    assert refused.returncode == 1
    assert "global_start" in refused.stderr
    assert app.round()["hot"] == 2 * ROUND
    (box.work / "later.filter").write_text("global_start [ region never ]\n")
    assert "recording is now off" in suggest(box, "--filter", "later.filter", "--apply").stderr


@pytest.mark.parametrize("language", ["perfd", "scorep"])
@pytest.mark.sanitize_first(1)
def test_the_next_run_loses_the_hot_function_and_keeps_the_way_to_mpi(box, language):
    command = [*mpirun(2), build(box, "-DWITH_MPI", compiler="perfd-mpicc")]
    first = box.record(*command)
    rows = by_name(score(box, first, SHORT, "-o", "hot.filter", "--format", language)["regions"])
    assert (rows["hot"]["visits"], rows["hot"]["max_rank_trace_bytes"]) == (2 * ROUND, 24 * ROUND)
    assert (rows["poll_once"]["group"], rows["MPI_Iprobe"]["group"]) == ("COM", "MPI")
    assert "not running" in suggest(box, first, "--apply", check=False).stderr

    box.perfctl("run", "-o", "second", "--filter", "hot.filter", "--", *command)
    expected = calls(box.json("report", first))
    del expected["hot"]
    assert {name: n for name, n in calls(box.json("report", "second")).items() if n} == expected
    assert suggested(box, "second", SHORT) == set()
    assert "hot" in suggest(box, "second", SHORT, "-o", "-").stdout


@pytest.mark.parametrize("language", ["perfd", "scorep"])
def test_both_formats_drop_the_same_functions_of_a_cxx_program(box, language):
    box.run("perfd-c++", "-O1", PROGRAMS / "hot_signatures.cpp", "-o", "app")
    first = box.record("./app")
    cold = {name for name, count in calls(box.json("report", first)).items() if count == 1}
    assert len(suggested(box, first, SHORT, "-o", "hot.filter", "--format", language)) == 6
    rows = score(box, first, "--filter", "hot.filter")["regions"]
    assert {row["name"] for row in rows if row["filter"] != "dropped"} == {*cold, "(root)"}
    box.perfctl("run", "-o", "second", "--filter", "hot.filter", "--", "./app")
    assert {name for name, count in calls(box.json("report", "second")).items() if count} == cold
    assert score(box, "second")["unrecorded"]["visits"] == 6 * 20_000


def test_ranks_with_different_filters_each_keep_theirs(box):
    job = box.spawn("perfctl", "run", "--", *mpirun(2), box.compile("stepper.c", mpi="openmpi"))
    job.send("10\n")
    box.wait_job("running")
    wait_for(lambda: calls(box.json("report")).get("MPI_Sendrecv") == 20, "ten steps")
    (box.work / "one.filter").write_text("exclude MPI_Barrier\n")
    box.perfctl("filter", "set", box.jobs()[0]["id"], "one.filter", "--ranks", "1")
    polls = ("--groups=mpi", "--visits=10", "--per-visit=1h", "--apply")
    assert "different filters" in suggest(box, *polls, check=False).stderr
    suggest(box, *polls, "--ranks", "1")
    assert "exclude MPI_Barrier" in score(box, "--ranks", "1")["preview"]["text"]
    assert score(box, "--ranks", "0")["preview"] is None
    job.send("5\n")
    job.wait()
    assert calls(box.json("report"))["MPI_Sendrecv"] == 25
