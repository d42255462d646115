"""TAU profiles, read and written."""

import collections
import json
import random
import re
import warnings

import pytest

from harness import PROJECT, paths, regions, shared_path
from kits import medley
from kits.tau_files import random_calls, text, timers_of, write

SETS = [
    "cpi-mpi",
    "lulesh-27-ranks",
    "matmult-sampled",
    "matmult-threads-callpath",
    "memory-event",
    "mpas-multi-papi",
    "no-metric-name",
    "p2z-openmp",
    "s3d-bgp-timers",
    "workflow-xmain",
    "wrap",
]
KEYS = "calls", "inclusive_s", "exclusive_s"
SMALL = [("main", 1, 2, 10, 30), ("f", 2, 0, 20, 20), ("main => f", 2, 0, 20, 20)]
SEED = PROJECT / "tests" / "fuzz" / "seed"


def microseconds(row):
    return row["calls"], round(row["inclusive_s"] * 1e6, 3), round(row["exclusive_s"] * 1e6, 3)


def flat(box, source):
    rows = regions(box.json("report", source))
    return {name: microseconds(row) for name, row in rows.items() if row["kind"] != "root"}


def export(box, source, name="out"):
    box.perfctl("export", source, "--format", "tau", "-o", name)
    return box.work / name


def refusal(box, *arguments):
    result = box.perfctl(*arguments, check=False)
    assert result.returncode == 1
    return result.stderr


def hatchet_rows(folder):
    """Hatchet's rows by path, less the root, and rank."""
    import hatchet

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        frame = hatchet.GraphFrame.from_tau(str(folder)).dataframe.reset_index()
    rows = collections.defaultdict(collections.Counter)
    for row in frame.drop(columns=["name", "file", "module"]).fillna(0).to_dict("records"):
        path = tuple(node.frame["name"] for node in row.pop("node").path()[1:])
        rows[path, str(row.get("rank", 0))].update(row)
    return rows


@pytest.mark.parametrize("name", SETS)
def test_a_real_profile_gives_its_values_also_imported_and_exported(box, name):
    source = shared_path(f"formats/tau/{name}")
    expected = json.loads(shared_path("formats/expected.json").read_text())[f"tau/{name}"]
    counters = json.loads(shared_path("formats/expected_counters.json").read_text())
    box.perfctl("import", source, "-o", "stored")
    for place in source, "stored", export(box, source):
        report = box.json("report", place)
        assert (report["job"]["ranks"], report["job"]["warnings"]) == (expected["ranks"], [])
        rows = regions(report)
        for region, figures in expected["regions"].items():
            assert {key: rows[region][key] for key in KEYS} == pytest.approx(figures, rel=1e-9)
        for region, amounts in counters.get(f"tau/{name}", {}).items():
            assert rows[region]["counters"] == amounts


@pytest.mark.parametrize("depth", [1, 2, 3, 4, 100])
def test_regions_have_their_flat_lines_and_placed_paths_are_true(box, depth):
    rng = random.Random(depth)
    trees = [
        [(rng.choice(["main", "a"]), 5, random_calls(rng, "abcdefghijklmn"[: rng.randint(2, 14)]))]
        for _ in range(60)
    ]
    for rank, calls in enumerate(trees):
        timers = timers_of(calls, depth)
        rng.shuffle(timers)
        stated = {"TAU_CALLPATH_DEPTH": depth} if rank % 2 or depth == 100 else {}
        write(box.work / "run", timers, f"{rank}.0.0", metadata=stated)
    by_name = regions(report := box.json("report", "run", "--by-rank"))
    by_path = paths(box.json("report", "run", "--by-rank", "--tree"))
    assert report["job"]["warnings"] == []
    assert ("paths" in report["job"]["lacks"]) == (depth < 100)
    for rank, calls in enumerate(trees):
        truth = {name: (n, incl, excl) for name, n, _, excl, incl in timers_of(calls, 100)}
        found = {
            " => ".join(key) if isinstance(key, tuple) else key: microseconds(row)
            for key, rows in [*by_name.items(), *by_path.items()]
            if (row := rows["by_rank"].get(str(rank))) and (len(key) > 1 or key in by_name)
        }
        assert found.pop("(root)")[1] == sum(excl for _, _, _, excl, _ in timers_of(calls, 1))
        assert found == {name: truth.get(name) for name in found}
        assert {name for name in truth if depth == 100 or "=>" not in name} <= set(found)


def test_cut_paths_with_one_caller_each_make_the_whole_tree(box):
    calls = [("main", 1, [("a", 2, [("b", 3, [("c", 4, [])])])])]
    report = box.json("report", write(box.work / "run", timers_of(calls, 2)), "--tree")
    assert microseconds(paths(report)["main", "a", "b", "c"]) == (1, 4, 4)
    assert report["job"]["lacks"] == ["history"]


def test_a_flat_profile_has_no_tree_and_claims_nothing_else(box):
    run = write(box.work / "run", [("main", 1, 2, 10, 30), ("MPI_Send()", 2, 0, 20, 20)])
    report = box.json("report", run, "--tree")
    assert set(paths(report)) == {("(root)",), ("main",), ("MPI_Send()",)}
    assert (report["total_s"], report["mpi_s"]) == pytest.approx((30e-6, 20e-6))
    send = paths(report)["MPI_Send()",]
    assert (send["kind"], send["bytes_sent"], send["longest_s"]) == ("mpi", None, None)
    assert "callers" in box.perfctl("report", run, "--tree").stdout
    assert box.json("comm", run)["messages"] is None
    assert "whole run" in refusal(box, "report", run, "--last", "1s")


def test_samples_and_parameters_repeat_time_that_counts_once(box):
    sample = "[SAMPLE] g [{a.c} {7}]"
    timers = [
        ("main", 1, 0, 100, 100),
        ("main [ <n> = <1> ]", 1, 0, 100, 100, "TAU_PARAM | TAU_USER"),
        ("main  => [CONTEXT] main", 9, 0, 0, 90),
        (f"main  => [CONTEXT] main  => {sample}", 9, 0, 90, 90),
        (sample, 9, 0, 90, 90),
    ]
    report = box.json("report", write(box.work / "run", timers))
    rows = regions(report)
    assert report["total_s"] == rows["main"]["exclusive_s"] == pytest.approx(100e-6)
    assert [rows[name]["estimated"] for name in ("main", timers[1][0], sample)] == [0, 0, 1]
    assert (rows[sample]["file"], rows[sample]["line"]) == ("a.c", 7)
    assert [(s["name"], s["samples"]) for s in report["samples"]] == [("g", 9)]


def test_counters_without_a_clock_have_no_times(box):
    write(box.work / "run" / "MULTI__PAPI_FP_OPS", SMALL, metric="PAPI_FP_OPS")
    box.perfctl("import", "run", "-o", "stored")
    for source in "run", "stored", export(box, "run"):
        report = box.json("report", source)
        main = regions(report)["main"]
        assert [main[key] for key in KEYS] == [1, None, None]
        assert main["counters"] == {"PAPI_FP_OPS": {"inclusive": 30, "exclusive": 10}}
        assert (report["job"]["wall_s"], report["total_s"]) == (None, None)
    query = "SELECT calls, inclusive_s, exclusive_s FROM regions WHERE name = 'main'"
    assert box.perfctl("sql", "--csv", "stored", query).stdout.split()[1] == "1,,"
    assert not re.search(r"\bnan\b|\b0 n?s\b", box.perfctl("report", "run").stdout)


def test_events_and_metadata_also_survive_an_export(box):
    events = [('a "b" : c => d', 4, 9, 1, 2.5, 99), ("never", 0, 0, 0, 0, 0)]
    metadata = {"Hostname": "n1", "odd": "a &lt;b&gt; &amp; #&#xa;&c", "Starting Timestamp": 10**15}
    for thread in 0, 3:
        write(box.work / "run", SMALL, f"0.0.{thread}", metadata=metadata, events=events)
    for source in "run", export(box, "run"):
        report = box.json("report", source)
        [counter] = report["counters"]
        keys = "name", "samples", "sum", "min", "max", "last"
        assert [counter[key] for key in keys] == [events[0][0], 8, 20, 1, 9, None]
        assert {m["key"]: m["value"] for m in report["metadata"]}["odd"] == "a <b> & #\n&c"
        assert (report["job"]["start_time"], report["job"]["threads"]) == (1e9, 2)
        assert box.json("ranks", source)["ranks"][0]["host"] == "n1"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("_MULTI_TIME", "").replace(" 30 ", " 3.0E1 "),
        lambda text: re.sub(r" GROUP.*| # <.*", "", text),
        lambda text: text.replace(" ProfileCalls", " SumExclSqr ProfileCalls").replace(
            " 0 G", " 7 0 G"
        ),
    ],
)
def test_one_file_of_any_name_and_age(box, change):
    (box.work / "saved.txt").write_text(change(text(SMALL)), newline="")
    assert flat(box, "saved.txt") == {"main": (1, 30, 10), "f": (2, 20, 20)}


def test_children_that_exceed_their_parent_are_kept_with_a_warning(box):
    run = write(box.work / "run", [("main", 1, 2, -5, 15), *SMALL[1:]])
    assert flat(box, run) == {"main": (1, 15, 0), "f": (2, 20, 20)}
    assert "do not add up" in box.json("report", run)["job"]["warnings"][0]


def test_a_truncated_file_is_refused_with_its_line(box):
    whole = text(SMALL, events=[("e", 1, 2, 2, 2, 4)])
    file = write(box.work / "run", SMALL) / "profile.0.0.0"
    complete = whole.index("0 aggregates") + len("0 aggregates")
    for size in set(range(0, len(whole) - 2, 5)) - {complete, complete + 1}:
        file.write_text(whole[:size])
        line = int(re.search(r"run/profile.0.0.0:(\d+): ", refusal(box, "report", "run"))[1])
        assert line - whole[:size].count("\n") in (1, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\x7fELF\n\0", ":2: a zero byte"),
        ("<profile_xml>\n", ':1: expected "N templated_functions"'),
        (text(SMALL).replace("3 temp", "2 temp"), ':5: expected "0 aggregates"'),
        (text(SMALL).replace("3 temp", f"{10**30} temp"), ":6: expected a timer"),
        (text([("f", -1, 0, 1, 1)]), ":3: expected a count"),
        (text([("f", 1, 0, "nan", 1)]), ":3: a time that is no number"),
        (text([("f", 1, 0, 1, 1e200)]), ":3: 1e+200 is too large"),
        (text([("f" * 70000, 1, 0, 1, 1)]), ":3: a name of more than 65536 bytes"),
        (text([(" => ".join("f" * 20000), 1, 0, 1, 1)]), ":3: more than 10000 regions"),
        (text(SMALL, metric="PAPI_TOT_CYC"), ":1: its metric is not"),
    ],
    ids=range(10),
)
def test_a_bad_file_among_good_ones_is_named(box, content, message):
    (write(box.work / "run", SMALL) / "profile.1.0.0").write_text(content)
    assert f"profile.1.0.0{message}" in refusal(box, "report", "run")


def test_missing_files_are_missed(box):
    for rank in 0, 2:
        write(box.work / "run" / "MULTI__TIME", SMALL, f"{rank}.0.0")
    assert "lacks rank 1 of 3" in box.json("report", "run")["job"]["warnings"][0]
    write(box.work / "run" / "MULTI__X", SMALL, metric="X")
    assert "MULTI__X/profile.2.0.0" in refusal(box, "report", "run")


def test_hatchet_and_perfd_read_an_exported_job(box):
    job = medley.record(box)
    ours = paths(box.json("report", job, "--tree", "--by-rank"))
    del ours["(root)",]
    folder = export(box, job)
    assert (folder / "MULTI__bytes_sent" / "profile.1.0.0").is_file()
    theirs = hatchet_rows(folder)
    again = paths(box.json("report", folder, "--tree", "--by-rank"))
    assert len(ours) > 3
    for path, row in ours.items():
        for rank, figures in row["by_rank"].items():
            wanted = pytest.approx([figures[key] for key in (*KEYS, "bytes_sent")], abs=1e-11)
            written = tuple(name.replace('"', "'") for name in path)
            seen, back = theirs[written, rank], again[path]["by_rank"][rank]
            times = seen["time (inc)"] / 1e6, seen["time"] / 1e6
            assert [seen["Calls"], *times, seen["bytes_sent"]] == wanted
            assert [back[key] for key in (*KEYS, "bytes_sent")] == wanted
            counted = figures["counters"].get(medley.COUNTER, {}).get("inclusive")
            assert seen[f"{medley.COUNTER} (inc)"] == (counted or 0)
            assert back["kind"] == figures["kind"]


def test_awkward_names_stay_apart_and_come_back(box):
    names = ['say "hi" 1 2 GROUP="x', "say 'hi' 1 2 GROUP='x", "a => b", "operator<=>", " pad "]
    names += ["two\nlines", "[SAMPLE] f", "x [{", "{y} [{a b.c} {1}]", "z [{a.c} {0, 0}]", "é #<&"]
    names += ["u [@] v", "back\\", "../../up"]
    children = [{"frame": {"name": n}, "metrics": {"time": i + 1}} for i, n in enumerate(names)]
    literal = [{"frame": {"name": "main"}, "metrics": {"time": 1}, "children": children}]
    (box.work / "names.json").write_text(json.dumps(literal))
    folder = export(box, "names.json")
    assert flat(box, folder) == flat(box, "names.json")
    assert set(flat(box, folder)) == {"main", *names}
    times = sorted(row["time"] for (path, _), row in hatchet_rows(folder).items() if len(path) == 2)
    assert times == [1e6 * (i + 1) for i in range(len(names))]


def test_a_counter_cannot_name_another_folder(box):
    folder = export(box, write(box.work / "run", SMALL, metric="../a b/c"))
    assert [path.name for path in folder.iterdir()] == ["MULTI_____a_b_c"]
    assert set(regions(box.json("report", folder))["f"]["counters"]) == {"../a b/c"}


def test_an_export_replaces_only_an_export(box):
    folder = export(box, SEED)
    command = "export", SEED, "--format", "tau", "-o", folder
    assert "--force" in refusal(box, *command)
    box.perfctl(*command, "--force")
    (folder / "MULTI__TIME" / "notes.txt").write_text("mine")
    assert "no part of an export" in refusal(box, *command, "--force")
