"""Heat maps, backtraces, the weighted tree and STAD's files, of traces with known faults."""

import csv
import os
import pty
import re
from collections import Counter, defaultdict
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from harness import need, wait_for
from kits.played_job import played
from kits.simulating import build_simulator

SMALL, LARGE = "small/traces.otf2", "large/traces.otf2"


@pytest.fixture(scope="module")
def shared(module_box):
    build_simulator(module_box)
    return module_box


@pytest.fixture(scope="module")
def faults(shared):
    made = shared.run("./simulator", "small", 8, 12, 0, 1, 0, "rank:0.5:1", "stall:0:0.5")
    return made.json()["labels"]


def is_in_a_fault(faults, rank, time_s):
    return any(
        rank in fault["ranks"] and fault["start_s"] - 0.5 < time_s < fault["end_s"] + 1
        for fault in faults
    )


def panels(text):
    """The raw and the thresholded one, each as {label: (cells, what follows)}."""
    rows = re.findall(r"^ *([\d-]+) \|(.*)\|(.*)$", text, re.MULTILINE)
    halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    return [{label: (cells, rest) for label, cells, rest in half} for half in halves]


def test_the_map_blames_the_slow_rank_and_a_gap_is_no_zero(shared, faults):
    table = shared.perfctl("anomalies", SMALL, "--map", "--csv").stdout
    cells = list(csv.DictReader(table.splitlines()))
    abnormal = [cell for cell in cells if float(cell["thresholded"] or 0)]
    assert {int(cell["first_rank"]) for cell in abnormal} == {f["ranks"][0] for f in faults}
    assert all(is_in_a_fault(faults, int(c["first_rank"]), float(c["start_s"])) for c in abnormal)
    assert all(float(cell["thresholded"]) >= 5 for cell in abnormal)
    assert len({cell["first_rank"] for cell in cells if float(cell["raw"] or 0) >= 5}) == 8
    first = [cell for cell in cells if float(cell["start_s"]) < 0.1]
    assert {(cell["raw"], cell["thresholded"]) for cell in first} == {("", "")}


def test_a_running_job_has_its_checkpoints_only_in_the_raw_map(box, daemon):
    def step(number, rank, now_s):
        return [("forces", 0.01 + 0.3 * (rank == 0 and number % 300 == 299), 0)]

    with played(box, 16, step) as play:
        play(0, 15)
        wait_for(lambda: box.json("anomalies")["periodic"] == 4)
        plain, periodic = (box.json("anomalies", "--map", *o) for o in ([], ["--periodic"]))
    assert plain["job"]["state"] == "running"
    rows = plain["map"]["rows"]
    assert all(max(score or 0 for score in row["raw"]) > 10 for row in rows)
    assert not any(score for row in rows for score in row["thresholded"])
    assert [row["worst_rank"] for row in periodic["map"]["rows"]] == [0, None, None, None]


def test_the_terminal_shows_each_fault_at_its_time_within_its_width(shared, faults):
    text = shared.perfctl("anomalies", SMALL, "--map", env={"COLUMNS": 80}).stdout
    raw, thresholded = panels(text)
    assert "\033" not in text and list(raw) == [str(rank) for rank in range(8)]
    assert max(map(len, text[text.index("Raw") : text.index("A cell")].splitlines())) <= 80
    step_s = int(re.search(r"1 rank in (\d+) ms", text)[1]) / 1000
    marks = [
        (int(rank), (mark.start() + 0.5) * step_s)
        for rank, (cells, _) in thresholded.items()
        for mark in re.finditer(r"[^ .]", cells)
    ]
    assert {rank for rank, _ in marks} == {fault["ranks"][0] for fault in faults}
    assert all(is_in_a_fault(faults, *mark) for mark in marks)
    assert all(cells[0] == " " for cells, _ in raw.values())


@pytest.mark.parametrize("refusal", [None, "1"])
def test_a_terminal_has_colour_unless_that_is_refused(shared, faults, refusal):
    ours, theirs = pty.openpty()
    command = f"exec perfctl anomalies {SMALL} --map --rank 5 --last 1s > {os.ttyname(theirs)}"
    shared.run("sh", "-c", command, env={"TERM": "xterm-256color", "NO_COLOR": refusal})
    os.close(theirs)
    text = b""
    while b"A cell" not in text:
        text += os.read(ours, 65536)
    os.close(ours)
    assert (b";48;5;" in text) == (refusal is None)


def test_one_slow_rank_among_many_is_seen_and_named(shared):
    (fault,) = shared.run("./simulator", "large", 256, 6, 0, 1, 0, "rank:0.5:1").json()["labels"]
    (slow,) = fault["ranks"]
    text = shared.perfctl("anomalies", LARGE, "--map", "-o", "m.svg", "-o", "m.png").stdout
    marked = {label: rest for label, (cells, rest) in panels(text)[1].items() if cells.strip(" .")}
    assert marked == {f"{slow // 16 * 16}-{slow // 16 * 16 + 15}": f" worst {slow}"}
    words = [element.text for element in ElementTree.parse(shared.work / "m.svg").iter()]
    assert f"rank {slow}" in words and "not judged" in words
    assert (shared.work / "m.png").read_bytes().startswith(b"\x89PNG")
    assert ".svg" in shared.perfctl("anomalies", LARGE, "-o", "m.gif", check=False).stderr


def test_the_tree_shares_out_the_scores_of_the_abnormal_cells(shared, faults):
    result = shared.json("anomalies", SMALL, "--tree", "--backtraces", "--map")
    root, *below = tree = result["tree"]
    scores = [score for row in result["map"]["rows"] for score in row["thresholded"] if score]
    assert root["weight"] == pytest.approx(sum(scores), abs=0.1 * len(scores))
    assert root["weight"] == pytest.approx(sum(b["weight"] for b in result["backtraces"]), abs=0.1)
    assert (root["share"], root["ranks"]) == (1, sorted(fault["ranks"][0] for fault in faults))
    added = sum((Counter(fault["added_s"]) for fault in faults), Counter())
    lost = {node["name"]: node["lost_s"] for node in below}
    assert lost["update"] == pytest.approx(added["update"], rel=0.25)
    assert lost["fluxes"] == pytest.approx(added["fluxes"], rel=0.35)
    assert result["backtraces"][0]["frames"][-1]["name"] == "update"
    cells = [cell for backtrace in result["backtraces"] for cell in backtrace["cells"]]
    assert all(is_in_a_fault(faults, cell["rank"], cell["start_s"]) for cell in cells)
    shallow = shared.json("anomalies", SMALL, "--depth", 1)["tree"]
    assert shallow == [node for node in tree if node["depth"] <= 1] != tree


def test_backtraces_and_the_tree_as_text_and_csv(shared, faults):
    rank = faults[1]["ranks"][0]
    text = shared.perfctl("anomalies", SMALL, "--backtraces", "--tree", "--rank", rank).stdout
    assert re.search(rf"cells of rank {rank} between .*\n    update\n", text)
    assert re.search(rf"^ *100\.0 % .* {rank} +\(root\)$", text, re.MULTILINE)
    table = shared.perfctl("anomalies", SMALL, "--backtraces", "--csv").stdout
    first = next(csv.DictReader(table.splitlines()))
    assert first["backtrace"].startswith("(root) > ") and first["backtrace"].endswith(" > update")
    assert shared.json("anomalies", SMALL, "--tree", "--threshold", 1000)["tree"] == []


def within_slices(box):
    """By otf2-print: the MPI calls and the messages that begin and end in one slice of 100 ms."""
    header = box.run(need("otf2-print"), "-G", SMALL).stdout
    slice_ticks = int(re.search(r"Ticks per Seconds: (\d+)", header)[1]) // 10
    text = box.run(need("otf2-print"), SMALL).stdout
    events = re.findall(r"^(ENTER|LEAVE|MPI_I?SEND|MPI_I?RECV) +(\d+) +(\d+) +(.*)", text, re.M)
    calls, entered, ends = Counter(), {}, defaultdict(lambda: ([], []))
    for kind, location, ticks, rest in events:
        number, rank = (int(ticks) - int(events[0][2])) // slice_ticks, int(location)
        if kind == "ENTER":
            entered[rank] = number
        elif kind == "LEAVE" and '"MPI_' in rest:
            calls[number, rank, rest.split('"')[1]] += entered[rank] == number
        elif kind != "LEAVE":
            peer, tag, size = map(int, re.search(r": (\d+).*Tag: (\d+).*h: (\d+)", rest).groups())
            pair = (rank, peer) if "SEND" in kind else (peer, rank)
            ends[(*pair, tag)]["RECV" in kind].append((number, *pair, size))
    pairs = (pair for sent, got in ends.values() for pair in zip(sent, got, strict=False))
    return +calls, Counter(sent for sent, got in pairs if sent == got)


def test_the_export_for_stad_says_what_a_long_job_has_merged(box, daemon):
    with played(box, 215, lambda *_: [("forces", 0.05, 0)], size=1) as play:
        for start_s in range(0, 215, 43):
            play(start_s, start_s + 43)
    warning = box.perfctl("export", "--format", "stad").stderr
    merged_s = float(re.search(r"slices of its first (\S+) s", warning)[1])
    numbers = pd.read_csv(box.work / "stad" / "graph").ts_id
    assert len(numbers) == pytest.approx(10 * (215 - merged_s), abs=5)
    assert len(numbers) == pytest.approx(numbers.max(), abs=3) and merged_s > 10


def test_stad_files_agree_with_the_trace(shared, faults):
    shared.perfctl("export", SMALL, "--format", "stad")
    warning = shared.perfctl("export", SMALL, "--format", "stad", "--force").stderr
    folder = shared.work / "stad"
    calls, messages = within_slices(shared)
    edges = pd.read_csv(folder / "graph_edge")
    assert Counter(edges.iloc[:, :4].itertuples(index=False, name=None)) == messages
    assert "do not lie within one slice" in warning

    graph = pd.read_csv(folder / "graph", dtype=str)
    assert graph.shape[1] == 19
    lists = graph.iloc[:, 2:].map(lambda cell: cell.split(";"))
    rows = graph.iloc[:, :2].join(lists).explode(list(lists))
    rows = rows.astype({column: float for column in rows if column != "name"})
    assert Counter(zip(rows.ts_id, rows.tid, rows.name, strict=True)) == calls
    assert (rows.ts // 1e5 == rows.ts_id).all() and (
        (rows.ts + rows.dur) // 1e5 == rows.ts_id
    ).all()
    sends = rows[rows.name.str.contains("send", case=False)]
    assert set(zip(sends.tid, sends.args_Dest, sends.args_Count, strict=True)) >= {
        key[1:] for key in messages
    }
    backtraces = pd.read_csv(folder / "backtrace")
    frames = backtraces.backtrace.str.split("\n")
    assert list(frames.str[0]) == list(rows.name) and set(frames.str[-1]) == {"main"}
    assert list(backtraces.tid) == list(rows.tid)

    scores = np.load(folder / "score.npy")
    features = pd.read_csv(folder / "node_feature.csv", header=[0, 1])
    assert len(scores) > rows.ts_id.max() and scores.shape[1] == 8 and np.isnan(scores[0]).all()
    assert features.shape == (len(scores), 8 * 32)
    assert features.columns[33] == ("vector_1", "node_1")
    work = features["vector_0"].to_numpy()
    assert (work.mean(), work.std()) == pytest.approx((0, 1), abs=0.02)
    assert work[int(faults[1]["start_s"] * 10) + 3].argmax() == faults[1]["ranks"][0]
    indices = np.loadtxt(folder / "abnormal_indices.txt", dtype=int)
    assert indices[:, ::-1].tolist() == np.argwhere(scores >= 5).tolist()
    assert set(indices[:, 0]) == {fault["ranks"][0] for fault in faults}
    assert all(is_in_a_fault(faults, rank, number / 10) for rank, number in indices)
