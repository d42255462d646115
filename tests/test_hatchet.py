"""Hatchet's JSON as a source, and the exports that Hatchet reads."""

import collections
import json
import math

import hatchet
import pytest

from harness import paths, shared_path
from kits import medley
from test_caliper import TIME, Cali, refusal, save, tree, warns

READERS = {
    "caliper": lambda path: hatchet.GraphFrame.from_caliper(str(path)),
    "hatchet": lambda path: hatchet.GraphFrame.from_json(path.read_text()),
    "hatchet-literal": lambda path: hatchet.GraphFrame.from_literal(json.loads(path.read_text())),
}
pytestmark = pytest.mark.filterwarnings("ignore:::hatchet")
ODD_COUNTERS = ["name", "a/b", "max", "x (inc)"]


def node(name, metrics, *children):
    return {"children": children, "metrics": metrics, "frame": {"name": name}}


def graph(children, rows, **more):
    vertices = {
        number: {"data": {"name": f"f{number}"}, "children": below}
        for number, below in children.items()
    }
    return {"dataframe": rows, "graph": [vertices]} | more


def test_a_literal_needs_only_one_of_the_two_times(box):
    truth = {"a": (None, 5, 2), "a/b": (None, 3, 3)}
    for key, outer in ("time", 2), ("time (inc)", 5):
        source = save(box, [node("a", {key: outer, "note": "x"}, node("b", {key: "3"}))])
        rows, job = tree(box, source)
        assert rows == truth
        assert warns(job, "seconds")
    assert tree(box, source, "--time-unit", "ms")[0]["a"] == (None, 0.005, 0.002)


def test_time_is_inclusive_beside_an_exclusive_one(box):
    inner = node("b", {"time": 3, "time (exc)": 3})
    source = save(box, [node("a", {"time": 5, "time (exc)": 2}, inner)])
    assert tree(box, source)[0] == {"a": (None, 5, 2), "a/b": (None, 3, 3)}


def test_nan_is_a_value_that_is_missing(box):
    inner = node("b", {"time": 3, "time (inc)": math.nan}, node("empty", {}))
    source = save(box, [node("a", {"time": math.nan, "time (inc)": 5}, inner)])
    assert tree(box, source)[0] == {
        "a": (None, 5, 2),
        "a/b": (None, 3, 3),
        "a/b/empty": (None, 0, 0),
    }


def test_nan_in_a_name_is_text_wherever_it_lies(box):
    names = [f"{'x' * length}NaN" for length in range(200)]
    metrics = {"time": 1, "time (inc)": math.nan}
    source = save(box, [node(name, {"y" * len(name): 0} | metrics) for name in names])
    assert tree(box, source)[0] == dict.fromkeys(names, (None, 1, 1))


def test_keys_and_names_are_whole_wherever_a_chunk_ends(box):
    """Spaces part a key from its value. With escapes, both pass through one buffer of yajl."""
    names = [
        f"{start} same start {number} and the same end" for number in range(1500) for start in "aé"
    ]
    text = json.dumps(
        [node(name, {"time": 1}) for name in names * 2], separators=(",", " " * 99 + ":")
    )
    for content in text, text.replace('"name"', r'"n\u0061me"'):
        assert tree(box, save(box, content))[0] == dict.fromkeys(names, (None, 2, 2))


def test_one_name_with_two_types_is_two_regions(box):
    types = ["function", "region", "function", None]
    frames = [{"frame": {"name": "f", "type": each}, "metrics": {"time": 1}} for each in types]
    rows = box.json("report", save(box, frames))["regions"]
    times = {row["kind"]: row["exclusive_s"] for row in rows if row["name"] == "f"}
    assert times == {"function": 2, "region": 2}


def test_a_node_with_several_callers_counts_once(box):
    shared = node("f2", {"time": 4, "_hatchet_nid": 2})
    literal = [node("f0", {"time": 1, "_hatchet_nid": 0}, shared), node("f1", {"time": 2}, shared)]
    rows = [{"node": number, "time": 2**number} for number in range(3)]
    for content in literal, graph({0: [2], 1: [2], 2: [2]}, rows):
        found, job = tree(box, save(box, content))
        assert found == {"f0": (None, 5, 1), "f0/f2": (None, 4, 4), "f1": (None, 2, 2)}
        assert warns(job, "several callers")


def test_ranks_threads_and_listed_metrics_of_a_data_frame(box):
    rows = [
        {"node": 0, "rank": rank, "thread": thread, "time": 1 + rank, "work": 5, "age": 9}
        for rank in range(2)
        for thread in range(3)
    ]
    source = save(box, graph({0: []}, rows, exclusive_metrics=["time", "work"]))
    row = paths(box.json("report", source, "--tree", "--by-rank"))["f0",]
    assert {rank: part["exclusive_s"] for rank, part in row["by_rank"].items()} == {"0": 3, "1": 6}
    assert row["counters"] == {"work": {"inclusive": 30, "exclusive": 30}}


def test_what_hatchet_itself_writes(box):
    cali = Cali()
    for rank in range(2):
        cali.row(["main"], {TIME: 1.0, "mpi.rank": rank})
    source = cali.row(["main", "io"], {TIME: 0.25, "mpi.rank": 1}).save(box.work / "run.cali")
    frame = hatchet.GraphFrame.from_caliperreader(str(source))
    assert tree(box, save(box, frame.to_json()))[0] == tree(box, source)[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (graph({0: [7]}, []), "graph: the child 7 is no node"),
        (graph({0: []}, [{"node": 0}, {"node": 1}]), "dataframe[1]: its node is not in the graph"),
        (graph({0: []}, [], dataframe_indices=["node", "profile"]), "several runs"),
        (graph({"x": []}, []), "a node's id is not a number"),
        ({"graph": graph({0: []}, [])["graph"]}, 'it has no array "dataframe"'),
        ([node("a", {"time": 1}, node("b", {"time": "long"}))], 'node 2 (b): "time" is not a'),
        ([node("a", {}, 3)], ":1:16: an object is expected here"),
        ([node("a", dict.fromkeys(range(10_001), 1))], "more columns than the limit of 10000"),
        (json.dumps([node("a", {})])[:-2], "the file is cut short"),
    ],
    ids=["child", "row", "ensemble", "id", "no-rows", "text", "no-object", "columns", "cut"],
)
def test_a_bad_file_is_refused_with_the_place(box, content, words):
    source = save(box, content)
    message = refusal(box, source)
    assert str(source) in message
    assert words in message


@pytest.fixture(scope="module")
def recorded(module_box):
    return medley.record(module_box)


@pytest.fixture(scope="module")
def uneven(module_box):
    """Recursion, odd names, and a path that only one rank ran."""
    cali = Cali({TIME: "sec"})
    for rank, path in enumerate([["a"], ["a", 'q"\\\n\tß'], ["a", "b", "a"], []]):
        values = {TIME: 1 / 3 + rank, "mpi.rank": rank % 3, "sum#papi.PAPI_TOT_INS": 10**15 + rank}
        cali.row(path, values | {f"perfd.counter.{name}.": 7 for name in ODD_COUNTERS})
    return cali.save(module_box.work / "uneven.cali")


@pytest.fixture(params=["recorded", "uneven", "caliper-cali/lulesh-spot-27.cali"])
def source(request):
    if "/" in request.param:
        return shared_path(f"formats/{request.param}")
    return request.getfixturevalue(request.param)


def figures(box, source, by_rank):
    """Every number of a report, by path, rank and name."""
    found = {}
    report = box.json("report", source, "--tree", *["--by-rank"] * by_rank)
    for path, row in paths(report).items():
        for rank, part in row["by_rank"].items() if by_rank else [("0", row)]:
            numbers = {"time": part["exclusive_s"], "time (inc)": part["inclusive_s"]}
            numbers |= {"calls": part["calls"], "bytes_sent": part["bytes_sent"]}
            for name, amounts in part["counters"].items():
                numbers |= {name: amounts["exclusive"], f"{name} (inc)": amounts["inclusive"]}
            if row["kind"] == "root":
                numbers = {"time": numbers["time"]}
            found |= {(path, int(rank), name): n for name, n in numbers.items() if n}
    return found, report["job"]


def hatchets_figures(frame):
    """Its json-split reader gives nodes no parents, so paths are found from the top."""
    found, path_of = collections.Counter(), {}
    pending = [(root, ()) for root in frame.graph.roots]
    for step, outer in pending:
        path = path_of[id(step)] = (*outer, step.frame["name"])
        pending += [(child, () if path == ("(root)",) else path) for child in step.children]
    table = frame.dataframe.rename(columns={"sum#region.count": "calls"}).reset_index()
    for row in table.to_dict("records"):
        for name in set(row) - {"node", "name", "nid", "rank"}:
            found[path_of[id(row["node"])], row.get("rank", 0), name] += row[name] or 0
    return found


@pytest.mark.parametrize("kind", READERS)
def test_an_export_is_read_back_by_hatchet_and_by_perfd(module_box, box, source, kind):
    target = box.work / "out.json"
    module_box.perfctl("export", source, "--format", kind, "-o", target)
    by_rank = kind != "hatchet-literal" and "spot" not in source.name
    truth, job = figures(module_box, source, by_rank)
    again, job_again = figures(box, target, by_rank)
    assert again == pytest.approx(truth, rel=1e-12, abs=1e-11)
    assert (job_again["ranks"], job_again["command"]) == (job["ranks"], job["command"])
    assert not warns(job_again, "--time-unit")

    theirs = hatchets_figures(READERS[kind](target))
    for (path, rank, name), number in truth.items():
        if not name.startswith(tuple(ODD_COUNTERS)) and (kind, path) != ("caliper", ("(root)",)):
            assert theirs[path, rank, name] == pytest.approx(number, rel=1e-12), (path, name)
