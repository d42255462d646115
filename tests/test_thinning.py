"""Short, hot calls are all counted but only some are timed."""

import shutil

import pytest

from harness import mpirun, paths, regions, wait_for

SMALL_BUDGET = ["--budget", "0.1"]  # exceeded even on a slow and busy machine


def run(box, *arguments, options=(), env=None):
    """The numbers that the program printed, and its report."""
    program = box.compile("hot.c")
    done = box.perfctl(
        "run", "-o", "out", "--no-sample", *options, "--", program, *arguments, env=env
    )
    return [float(word) for word in done.stdout.split()], box.json("report", "out")


def assert_children_fit(rows):
    for path, row in rows.items():
        inside = sum(other["inclusive_s"] for at, other in rows.items() if at[:-1] == path)
        assert inside <= row["inclusive_s"] + 1e-6, path
        assert row["exclusive_s"] >= 0, path


# Periods shorter than a burst, equal to it and longer.
@pytest.mark.parametrize("period", [2, 32, 100, 1024])
@pytest.mark.sanitize_first(1)
def test_a_periodic_program_gets_exact_counts_and_close_times(box, period):
    """A wait for the CPU inside a timed call counts many times over, as docs/overhead.md says.
    So a run that misses may be repeated, but only if it has had to wait."""
    for _ in range(8):
        (calls, inside_s, on_cpu), report = run(
            box, "periodic", period, options=["--budget", "0.5"]
        )
        hot, outer = regions(report)["hot"], regions(report)["outer"]
        assert (hot["calls"], hot["estimated"], outer["estimated"]) == (calls, True, False)
        assert hot["inclusive_s"] <= outer["inclusive_s"]
        is_close = 0.7 * inside_s < hot["inclusive_s"] < 1.3 * inside_s + 100e-9 * calls / on_cpu
        if is_close or on_cpu > 0.98:
            break
        shutil.rmtree(box.work / "out")
    assert is_close, (hot["inclusive_s"], inside_s, calls, on_cpu)


@pytest.mark.parametrize("option", [["--exact"], ["--budget", "100"]])
@pytest.mark.sanitize_first(1)
def test_every_call_is_timed_on_request(box, option):
    (calls, inside_s, _), report = run(box, "periodic", 2, options=option)
    hot = regions(report)["hot"]
    assert (hot["calls"], hot["estimated"]) == (calls, False)
    assert hot["inclusive_s"] >= inside_s * 0.999


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_estimates_fit_into_their_parents_in_every_window(box, clock):
    (turns,), _ = run(box, "crowded", env={"PERFD_CLOCK": clock})
    rows = paths(box.json("report", "out", "--tree"))
    middle, rare = rows["outer", "middle"], rows["outer", "middle", "rare"]
    for row in middle, rows["outer", "middle", "left"], rows["outer", "middle", "right"]:
        assert (row["calls"], row["estimated"]) == (turns, True)
    assert not rare["estimated"]
    assert rare["inclusive_s"] >= 0.01 * rare["calls"]
    assert_children_fit(rows)
    for last in "200ms", "500ms", "1s", "1300ms":
        assert_children_fit(paths(box.json("report", "out", "--tree", "--last", last)))


def test_an_untimed_call_that_hangs_is_on_the_stack_and_keeps_its_time(box, daemon):
    process = box.spawn(box.compile("hot.c"), "stuck")
    process.expect("ready")

    def hot():
        return regions(box.json("report")).get("hot", {"inclusive_s": 0})

    wait_for(lambda: box.jobs() and hot()["inclusive_s"] > 2)
    assert "hot" in box.perfctl("stacks").stdout
    process.send()
    calls, stuck_s = map(float, process.wait().stdout.split()[1:])
    box.wait_job("finished")
    assert (hot()["calls"], hot()["estimated"]) == (calls, True)
    assert hot()["inclusive_s"] > stuck_s - 0.3


def test_calls_that_become_long_are_timed_again(box):
    (calls, long_s), report = run(box, "cooling")
    assert regions(report)["hot"]["calls"] == calls
    assert regions(report)["hot"]["inclusive_s"] > long_s - 0.4


def test_a_child_forked_inside_a_thinned_call_counts_its_own(box):
    counts, report = run(box, "forking")
    assert len(counts) == 2
    assert regions(report)["hot"]["calls"] == sum(counts)
    assert report["job"]["warnings"] == []


def test_polling_mpi_calls_are_thinned_and_blocking_ones_never(box):
    program = box.compile("mpi_polling.c", link=None, mpi="openmpi")
    turns = int(box.perfctl("run", "-o", "out", *SMALL_BUDGET, "--", *mpirun(1), program).stdout)
    rows = regions(box.json("report", "out"))
    assert (rows["MPI_Iprobe"]["calls"], rows["MPI_Iprobe"]["estimated"]) == (turns, True)
    assert (rows["MPI_Barrier"]["calls"], rows["MPI_Barrier"]["estimated"]) == (turns, False)


def test_a_burst_of_polls_is_thinned_while_it_lasts(box):
    """No round of 100 ms has enough of them to exceed the budget."""
    program = box.compile("mpi_poll_bursts.c", link=None, mpi="openmpi")
    polls = int(box.perfctl("run", "-o", "out", "--", *mpirun(1, yields=False), program).stdout)
    sql = "SELECT calls, timed_calls FROM node ORDER BY calls DESC LIMIT 1"
    [node] = box.json("sql", "out", sql)["rows"]
    assert node["calls"] == polls
    assert 0 < node["timed_calls"] < 0.7 * polls
    rows = paths(box.json("report", "out", "--tree"))
    assert rows["MPI_Iprobe",]["inclusive_s"] > 10e-9 * polls
