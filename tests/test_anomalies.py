"""perfctl anomalies: played jobs, whose truth is exact, and a real one."""

import csv
import os
import signal

import pytest

from harness import mpirun, wait_for
from kits.played_job import played

END_S = 44
# From, to, ranks, region, cause, and the size where the rank goes on working.
FAULTS = [
    (4.0, 4.5, [0], "update", "work", 0.25),
    (8.0, 9.0, [2], "forces", "cpu", 0.7),
    (12.0, 12.5, [1], "forces", "work", None),
    (27.0, 28.0, [0, 1, 2, 3], "forces", "work", 0.25),
]


def calm(number, rank, now_s):
    """Uneven work that drifts, a second phase, and checkpoints that only rank 0 writes."""
    scale = (1 + 0.1 * rank) * (1 + 0.003 * now_s)
    calls = [["forces", 0.007 * scale, 0], ["update", 0.003 * scale, 0]]
    if 18 < now_s < 34:
        calls[0][1] *= 1.6
        calls += [["relax", 0.001, 0]] * 2
    if number % 250 == 249 and rank == 0:
        calls.append(["checkpoint", 0.2 + number / 1e4, 0])
    return calls


def troubled():
    stalls = [0.5]

    def step(number, rank, now_s):
        calls = calm(number, rank, now_s)
        for from_s, to_s, ranks, region, cause, size in FAULTS:
            if from_s <= now_s < to_s and rank in ranks:
                usual_s = sum(call[1] for call in calls if call[0] != "checkpoint")
                added_s = size * usual_s if size else stalls.pop() if stalls else 0
                calls[region == "update"][2 if cause == "cpu" else 1] += added_s
        return calls

    return step


def steady(extra):
    return lambda number, rank, now_s: [("forces", 0.01 + extra(number, rank, now_s), 0)]


def anomalies_of(box, seconds, step, **options):
    with played(box, seconds, step, **options) as play:
        play()
    return box.json("anomalies")


@pytest.fixture(scope="module")
def shared(module_box):
    """Job 1 has the faults."""
    module_box.start_daemon()
    anomalies_of(module_box, END_S, troubled())
    return module_box


def assert_are_the_faults(events, error_s=0.35):
    assert [event["ranks"] for event in events] == [fault[2] for fault in FAULTS]
    for event, (from_s, to_s, *_) in zip(events, FAULTS, strict=True):
        assert (event["start_s"], event["end_s"]) == pytest.approx((from_s, to_s), abs=error_s)


def test_each_fault_is_one_event_with_its_ranks_time_size_path_and_cause(shared):
    events = shared.json("anomalies", 1)["anomalies"]
    assert_are_the_faults(events)
    for event, (*_, ranks, region, cause, size) in zip(events, FAULTS, strict=True):
        assert (event["path"], event["cause"], event["state"]) == ([region], cause, "ended")
        assert event["host"] == os.uname().nodename
        assert event["worst_rank"] in ranks
        if size:
            assert event["size"] == pytest.approx(size, rel=0.3)
    assert events[2]["lost_s"] == pytest.approx(0.5, abs=0.06)
    assert events[2]["waiting_ranks"] == 3


def test_phases_checkpoints_imbalance_drift_and_jitter_are_no_anomalies(shared):
    answer = anomalies_of(shared, END_S, calm)
    assert answer["anomalies"] == []
    assert answer["scoring"]["judged_share"] > 0.7


def test_a_program_with_only_mpi_calls_has_its_slow_rank_found(shared):
    step = steady(lambda _, rank, now_s: 0.004 * (rank == 1 and 5 < now_s < 6))
    [event] = anomalies_of(shared, 8, step, size=2, is_bare=True)["anomalies"]
    assert (event["ranks"], event["path"]) == ([1], ["(root)"])
    assert event["size"] == pytest.approx(0.4, rel=0.3)


@pytest.mark.parametrize("asleep_s", [0.6, 2])
def test_a_cpu_that_is_taken_soon_after_a_sleepy_start_is_found_at_once(shared, asleep_s):
    """The rank loses it in MPI, so only its wait for a CPU tells."""

    def step(number, rank, now_s):
        queued_s = 0.02 * (rank == 1 and 5 < now_s < 6.2)
        calls = [("forces", 0.008, 0), ("MPI_Send", 0.002, queued_s)]
        return calls if number else [("MPI_Init", asleep_s, 0)]

    with played(shared, 8, step, size=2, is_bare=True) as play:
        play(0, 5.7)
        assert wait_for(lambda: shared.json("anomalies")["anomalies"])[0]["cause"] == "cpu"
        play(5.7, 8)
    [event] = shared.json("anomalies")["anomalies"]
    assert (event["ranks"], event["cause"]) == ([1], "cpu")
    assert event["lost_s"] == pytest.approx(0.8, abs=0.15)


def test_a_rank_that_polls_is_blamed_for_its_work_and_not_for_the_cpu_of_another(shared):
    """It polls all the time and at one rate, so only its other calls grow fewer."""

    def step(_, rank, now_s):
        is_taken, is_slow = 4 < now_s < 5.2, 8 < now_s < 9 and rank == 0
        queued_s = 0.002 * (is_taken and rank == 1)
        turn = [("update", 0.0008 * (2 if is_slow else 1), queued_s), ("MPI_Test", 0.0002, 0)]
        return turn * (30 if is_taken and rank == 0 else 10)

    events = anomalies_of(shared, 11, step, size=2, is_bare=True)["anomalies"]
    assert [(event["ranks"], event["cause"]) for event in events] == [([1], "cpu"), ([0], "work")]


def test_a_halt_that_recurs_evenly_in_the_same_call_is_a_habit(shared):
    step = steady(lambda number, rank, _: 0.3 * (rank == 0 and number % 300 == 299))
    answer = anomalies_of(shared, 15, step)
    assert (answer["anomalies"], answer["periodic"]) == ([], 4)
    events = shared.json("anomalies", "--periodic")["anomalies"]
    assert [event["period_s"] for event in events] == pytest.approx([3.45] * 4, abs=0.2)


def test_a_habit_is_neither_listed_nor_logged_until_it_outgrows_itself(box, daemon):
    def halt(number, rank, _):
        return (rank == 0 and number % 300 == 299) * (0.5 if number < 1200 else 2.5)

    def listed(*options):
        return box.json("anomalies", *options)["anomalies"]

    def logged():
        return next(box.root.rglob("perfd.log")).read_text().count("anomaly from")

    with played(box, 23, steady(halt)) as play:
        play(0, 7.5)
        wait_for(listed)
        play(7.5, 9.5)
        wait_for(lambda: len(listed()) == 2)
        play(9.5, 11.3)
        wait_for(lambda: len(listed("--periodic")) == 3)
        assert (listed("--periodic")[2]["state"], len(listed())) == ("open", 2)
        play(11.3, 17)
        wait_for(lambda: len(listed("--periodic")) == 4)
        assert (listed(), logged()) == ([], 2)
        play(17, 23)
    [event] = listed()
    assert (event["lost_s"], logged()) == (pytest.approx(2.5, abs=0.2), 3)


def test_a_grave_slowdown_does_not_hide_in_a_mild_one(shared):
    def extra(_, rank, now_s):
        return (rank == 1) * (0.025 if 6 < now_s < 7 else 0.0015 if 4 < now_s < 10 else 0)

    events = anomalies_of(shared, 12, steady(extra))["anomalies"]
    spans = [event[key] for event in events for key in ("start_s", "end_s")]
    assert spans == pytest.approx([4, 10, 6, 7], abs=0.35)
    assert [event["size"] for event in events] == pytest.approx([0.15, 2.5], rel=0.3)


def test_a_grave_slowdown_does_not_take_the_length_of_its_mild_rest(shared):
    def extra(_, rank, now_s):
        return (rank == 1) * (0.025 if 4 < now_s < 5 else 0.0015 if 4 < now_s < 8 else 0)

    events = anomalies_of(shared, 10, steady(extra))["anomalies"]
    spans = [event[key] for event in events for key in ("start_s", "end_s")]
    assert spans == pytest.approx([4, 5, 5, 8], abs=0.35)


@pytest.mark.parametrize(("taken_s", "causes"), [(4, ["cpu", "work"]), (6, ["work", "cpu"])])
def test_faults_with_no_calm_between_them_are_told_apart_by_cause(shared, taken_s, causes):
    def step(_, rank, now_s):
        is_taken = rank == 1 and taken_s < now_s < taken_s + 1.2
        is_slow = rank == 1 and 4 < now_s < 7.2 and not is_taken
        return [("forces", 0.01 + 0.005 * is_slow, 0.02 * is_taken)]

    events = anomalies_of(shared, 9, step)["anomalies"]
    assert [(event["ranks"], event["cause"]) for event in events] == [([1], c) for c in causes]
    taken = events[causes.index("cpu")]
    assert (taken["start_s"], taken["end_s"]) == pytest.approx((taken_s, taken_s + 1.2), abs=0.35)


def test_to_be_back_at_the_usual_speed_is_no_anomaly(shared):
    step = steady(lambda _, rank, now_s: -0.0022 * (12 < now_s < 18))
    assert anomalies_of(shared, 22, step, size=2, is_bare=True)["anomalies"] == []


def test_missing_reports_are_a_gap_and_no_slowdown(shared):
    def is_silent(rank, now_s):
        return 4 < now_s < 5.5 if rank == 2 else 7 < now_s < 8

    assert anomalies_of(shared, 10, steady(lambda *_: 0), is_silent=is_silent)["anomalies"] == []


def test_a_rank_that_says_nothing_while_the_others_wait_is_blamed(shared):
    step = steady(lambda number, rank, _: 3 * (rank == 2 and number == 400))
    with played(
        shared, 9, step, is_silent=lambda rank, now_s: rank == 2 and 4.2 < now_s < 7.1
    ) as play:
        play(0, 7)
        [event] = wait_for(lambda: shared.json("anomalies")["anomalies"])
        assert (event["ranks"], event["cause"], event["state"]) == ([2], "stopped", "open")
        play(7, 9)
    [event] = shared.json("anomalies")["anomalies"]
    assert (event["ranks"], event["waiting_ranks"]) == ([2], 3)
    assert event["lost_s"] == pytest.approx(3, abs=0.4)


def test_a_slowdown_that_never_ends_becomes_usual_and_hides_no_later_one(shared):
    def extra(_, rank, now_s):
        return 0.005 * (rank == 3 and now_s > 3) + 0.02 * (rank == 3 and 24 < now_s < 25)

    first, second = anomalies_of(shared, 27, steady(extra))["anomalies"]
    assert (first["ranks"], first["state"]) == ([3], "lasting")
    assert (second["start_s"], second["state"]) == (pytest.approx(24, abs=0.3), "ended")


def test_a_run_too_short_to_judge_says_so(shared):
    answer = anomalies_of(shared, 1, steady(lambda *_: 0))
    assert (answer["anomalies"], answer["scoring"]["judged"]) == ([], False)
    assert "too short to judge" in shared.perfctl("anomalies").stdout


def test_another_threshold_is_redone_from_the_stored_scores(shared):
    events = shared.json("anomalies", 1)["anomalies"]
    between = sorted(event["score"] for event in events)[-1] - 0.1
    [highest] = shared.json("anomalies", 1, "--threshold", between)["anomalies"]
    assert highest["ranks"] == max(events, key=lambda event: event["score"])["ranks"]
    assert highest["detected_s"] is None
    assert_are_the_faults(shared.json("anomalies", 1, "--threshold", 4.99)["anomalies"])


def test_the_history_scored_anew_has_the_same_events(shared):
    answer = shared.json("anomalies", 1, "--slice", "100ms")
    assert_are_the_faults(answer["anomalies"], 0.6)
    assert shared.json("anomalies", 1, "--slice", "200ms")["scoring"]["slice_s"] == 0.2


def test_a_saved_job_has_them_in_every_form(shared):
    shared.perfctl("save", 1, "saved")
    events = shared.json("anomalies", "saved")["anomalies"]
    assert events == shared.json("anomalies", 1)["anomalies"]
    rows = list(csv.DictReader(shared.perfctl("anomalies", "saved", "--csv").stdout.splitlines()))
    assert [row["ranks"] for row in rows] == ["0", "2", "1", "0 1 2 3"]
    assert "CPU taken away" in shared.perfctl("anomalies", "saved", "--rank", 2).stdout
    assert len(shared.json("anomalies", "saved", "--rank", 2)["anomalies"]) == 2
    assert shared.json("anomalies", "saved", "--top", 1)["anomalies"] == [events[2]]
    assert shared.json("anomalies", "saved", "--last", "20s")["anomalies"] == [events[3]]


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--threshold", "2", "from 3 on"),
        ("--threshold", "high", "from 3 on"),
        ("--threshold", "", "from 3 on"),
        ("--slice", "10ms", "no slice can be shorter"),
        ("--slice", "2h", "from 1ms to 1h"),
    ],
)
def test_a_wrong_option_is_explained(shared, option, value, words):
    result = shared.perfctl("anomalies", 1, option, value, check=False)
    assert result.returncode != 0
    assert words in result.stderr


def test_a_new_daemon_keeps_the_events_and_goes_on(box, daemon):
    with played(box, END_S, troubled()) as play:
        play(0, 16)
        box.stop_daemon()
        box.start_daemon()
        play(16, END_S)
    assert_are_the_faults(box.json("anomalies")["anomalies"])


@pytest.mark.slow
def test_a_real_job_has_its_slow_and_its_stopped_rank_found_live_and_after_a_kill(box):
    program = box.compile("paced.c", mpi="openmpi")
    job = box.spawn("perfctl", "run", "-o", "out", "--trace", "--", *mpirun(2), program, 3)
    job.expect("going")

    def find(is_it, *options):
        events = box.json("anomalies", "out", *options)["anomalies"]
        return next(filter(is_it, events), None)

    def is_slow(event):
        return 1 in event["ranks"] and event["path"] == ["forces"] and event["lost_s"] > 0.5

    def is_stopped(event):
        return event["cause"] == "stopped" and event["lost_s"] > 0.5

    (box.work / "slow").touch()
    assert wait_for(lambda: find(is_slow))["worst_rank"] == 1
    (box.work / "slow").unlink()
    wait_for(lambda: find(lambda event: is_slow(event) and event["state"] != "open"))
    [pid] = box.json("sql", "out", "SELECT pid FROM process WHERE rank = 0 AND uses_mpi")["rows"]
    os.kill(pid["pid"], signal.SIGSTOP)
    assert wait_for(lambda: find(is_stopped))["worst_rank"] == 0
    os.kill(pid["pid"], signal.SIGKILL)
    job.wait(check=False)
    assert "anomaly from" in next(box.root.rglob("perfd.log")).read_text()
    assert find(is_stopped)["state"] == "ended"
    assert find(is_slow, "--trace")["start_s"] == pytest.approx(find(is_slow)["start_s"], abs=1)
