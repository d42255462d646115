"""The judge of bench/anomalies must itself be right: its traces, its labels and its scoring."""

import re
import runpy
import statistics
from collections import defaultdict, deque

import pytest

from harness import need
from kits.simulating import FOLDER, build_simulator

SCORING = runpy.run_path(str(FOLDER / "scoring.py"))
Event, Label, Tally = (SCORING[name] for name in ("Event", "Label", "Tally"))


@pytest.fixture(scope="module")
def simulate(module_box):
    box = module_box
    build_simulator(box)

    def run(shape, *faults):
        out = f"{shape}-{len(faults)}"
        truth = box.run("./simulator", out, 8, 5, shape, 1, 0, *faults).json()
        text = box.run(need("otf2-print"), "-Werror", f"{out}/traces.otf2").stdout
        rows = re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)$", text, re.MULTILINE)
        return truth["labels"], [(k, int(rank), int(ns) / 1e9, rest) for k, rank, ns, rest in rows]

    return run


@pytest.mark.parametrize("shape", [0, 1])
@pytest.mark.sanitize_first(1)
def test_no_simulated_message_arrives_before_it_is_sent(simulate, shape):
    _, events = simulate(shape, "link:0.5:0.5")
    on_the_way, ways = defaultdict(deque), []
    for kind, rank, time, rest in events:
        if kind in ("MPI_SEND", "MPI_ISEND", "MPI_RECV", "MPI_IRECV"):
            peer, tag = map(int, re.search(r": (\d+) .*Tag: (\d+)", rest).groups())
            if "SEND" in kind:
                on_the_way[rank, peer, tag].append(time)
            else:
                ways.append(time - on_the_way[peer, rank, tag].popleft())
    assert len(ways) > 500 and min(ways) > 0
    assert not any(on_the_way.values())


def test_the_labels_say_what_the_trace_shows(simulate):
    labels, events = simulate(0, "stall:0:0.5", "rank:0.5:1", "node:0.5:1", "all:0.5:1")
    entered, calls = {}, defaultdict(list)
    for kind, rank, time, rest in events:
        if kind == "ENTER":
            entered[rank] = time
        elif kind == "LEAVE":
            calls[rank, rest.split('"')[1]].append((entered[rank], time - entered[rank]))

    def slowness(rank, label):
        own = calls[rank, max(label["added_s"], key=label["added_s"].get)]
        before = [took for at, took in own if -1.5 < at - label["start_s"] < -0.1]
        during = [took for at, took in own if label["start_s"] - 0.03 < at < label["end_s"]]
        return statistics.mean(during) / statistics.mean(before)

    assert [len(label["ranks"]) for label in labels] == [1, 1, 4, 8]
    for label in labels:
        assert [rank for rank in range(8) if slowness(rank, label) > 1.25] == label["ranks"]


@pytest.mark.usefixtures("simulate")
@pytest.mark.parametrize(
    ("ranks", "seconds", "seed"),
    [
        pytest.param(32, 25, 128, id="a phase that is known late"),
        pytest.param(32, 32, 295, id="a rare call that becomes frequent"),
        pytest.param(32, 40, 471, id="steps in time with the slices"),
        pytest.param(32, 51, 351, id="a phase that is never sure"),
        pytest.param(128, 9, 1211, id="a reduction in every second step"),
    ],
)
def test_clean_runs_that_are_hard_to_judge_have_no_anomalies(module_box, ranks, seconds, seed):
    module_box.run("./simulator", f"clean-{seed}", ranks, seconds, seed, seed, 0)
    answer = module_box.json("anomalies", f"clean-{seed}/traces.otf2", "--periodic")
    assert answer["anomalies"] == []
    assert answer["scoring"]["judged_share"] > 0.6


@pytest.mark.usefixtures("simulate")
def test_a_long_halt_between_calls_is_one_event(module_box):
    [label] = module_box.run("./simulator", "halt", 8, 0, 91, 91, 0, "stall:0:3").json()["labels"]
    [found] = module_box.json("anomalies", "halt/traces.otf2")["anomalies"]
    assert (found["ranks"], found["lost_s"]) == (label["ranks"], pytest.approx(3, abs=0.15))


def event(start_s, end_s, ranks=(3,), path=("step", "forces"), score=1):
    return Event(frozenset(ranks), start_s, end_s, score, path)


@pytest.mark.parametrize(
    ("events", "found", "false", "right_ranks", "right_paths"),
    [
        ([], 0, 0, 0, 0),
        ([event(10.1, 11)], 1, 0, 1, 1),
        ([event(10, 11, ranks=(3, 4))], 1, 0, 0, 1),
        ([event(10, 11, path=("step",))], 1, 0, 1, 0),
        ([event(10, 11, path=("step", "update"))], 1, 0, 1, 0),
        ([event(10, 11), event(10, 11, ranks=(4,), score=2)], 1, 1, 0, 1),
        ([event(0, 60)], 0, 1, 0, 0),
        ([event(11.2, 11.5)], 0, 1, 0, 0),
    ],
)
def test_scoring(events, found, false, right_ranks, right_paths):
    tally = Tally()
    tally.add("run", [Label("rank", 1, 10, 11, frozenset([3]), {"forces": 3, "update": 1})], events)
    assert (tally.found, tally.missed, tally.false) == (found, 1 - found, false)
    assert (tally.right_ranks, tally.right_paths) == (right_ranks, right_paths)
    assert tally.f1() == 2 * found / (found + 1 + false)
