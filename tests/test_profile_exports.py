"""cubex, CSV, folded stacks and speedscope: read back by other readers and by perfd."""

import csv
import json
import os
import random
import signal
import tarfile

import pytest
from pycubexr import CubexParser

from harness import calls, paths, regions, shared_path, wait_for, wait_gone
from kits import cubes, medley

NAMES = ["=1+1", "'=x", "'quoted", " @pad ", "a;b", 'c,"d"', "<e&f>", "計算", "two\nlines", "g 12"]
NAMES += ["\\x3b", "\\xff", "h [sampled]", "#i", "tab\tbed"]
FILES = {
    "cubex": "profile.cubex",
    "csv": "profile.csv",
    "folded": "profile.folded",
    "speedscope": "profile.speedscope.json",
}
FIGURES = ("calls", "inclusive_s", "exclusive_s")


@pytest.fixture(scope="module")
def measured(module_box):
    return medley.record(module_box)


@pytest.fixture
def odd(box):
    """Odd names and counters, in two ranks of which one has two threads."""
    inner = [cubes.Node(name, [i + 1, 0, 2]) for i, name in enumerate(NAMES)]
    roots = [cubes.Node(name, [1, 2, 3], inner) for name in NAMES]
    system = cubes.host("a", cubes.group(0, 0, [(0, 0)]))
    system += cubes.host("b", cubes.group(1, 1, [(1, 0), (2, 1)]))
    metrics = [(name, "EXCLUSIVE", "UINT64") for name in ("time", "visits", "-a b", "-a.b")]
    return cubes.write(box.work / "odd.cubex", cubes.members(roots, metrics, system))


def export(box, source, form):
    box.perfctl("export", source, "--format", form, "--force")
    return box.work / FILES[form]


def by_thread(box, source):
    rows = paths(box.json("report", source, "--tree", "--by-thread"))
    return {(path, key): row for path in rows for key, row in rows[path]["by_thread"].items()}


def table(rows, keys):
    return {(place, key): row[key] for place, row in rows.items() for key in keys}


def assert_read_back(box, source, form):
    path = export(box, source, form)
    if form == "folded":
        before, after = (paths(box.json("report", at, "--tree")) for at in (source, path))
        keys = FIGURES[1:]
        assert {row["calls"] for row in after.values()} == {None}
    else:
        before, after = by_thread(box, source), by_thread(box, path)
        keys = (*FIGURES, "kind", *(["bytes_sent"] if form != "speedscope" else []))
    assert table(after, keys) == pytest.approx(table(before, keys), abs=2e-8)
    if form in ("cubex", "csv"):
        for place, row in before.items():
            assert after[place]["counters"].items() >= row["counters"].items()
    assert box.json("report", path)["job"]["warnings"] == []


@pytest.mark.parametrize("form", FILES)
def test_perfd_reads_back_odd_names(box, odd, form):
    assert_read_back(box, odd, form)
    assert set(regions(box.json("report", FILES[form]))) == {"(root)", *NAMES}


@pytest.mark.parametrize("form", FILES)
def test_perfd_reads_back_a_hybrid_profile_of_score_p(box, form):
    assert_read_back(box, shared_path("formats/cubex/btmz-hybrid-bad-checksum"), form)


def read_with_pycubexr(path):
    found = {}
    with CubexParser(path) as cube:
        system = cube._anchor_result.system_tree_nodes[0]
        keys = [
            f"{g.rank}.{at.rank}" for g in system.all_location_groups() for at in g.all_locations()
        ]

        def visit(cnode, names):
            for metric in cube.get_metrics():
                values = cube.get_metric_values(metric)
                way = "inclusive" if metric.name == medley.COUNTER else "exclusive"
                own = values.cnode_values(cnode, **{f"convert_to_{way}": True})
                for key, value in zip(keys, own, strict=True):
                    found[names or ("(root)",), key, metric.display_name] = value
            for child in cnode.get_children():
                visit(child, (*names, cube.get_region(child).name))

        visit(cube.get_root_cnodes()[0], ())
    return found


@pytest.mark.parametrize("which", ["measured", "odd"])
def test_pycubexr_reads_equal_values(box, request, which):
    source = request.getfixturevalue(which)
    expected = {}
    for place, row in by_thread(box, source).items():
        amounts = {name: amount["exclusive"] for name, amount in row["counters"].items()}
        if which == "measured":
            amounts[medley.COUNTER] = row["counters"].get(medley.COUNTER, {}).get("inclusive")
        amounts |= {"Time": row["exclusive_s"], "Visits": row["calls"]}
        amounts |= {"bytes_sent": row["bytes_sent"]} if row["bytes_sent"] else {}
        expected |= {(*place, name): amount for name, amount in amounts.items()}
    found = read_with_pycubexr(export(box, source, "cubex"))
    expected = {key: found[key] if amount is None else amount for key, amount in expected.items()}
    assert found == pytest.approx(dict.fromkeys(found, 0) | expected, abs=1e-9)
    with tarfile.open(box.work / FILES["cubex"]) as archive:  # which checks the checksums
        assert "anchor.xml" in archive.getnames()


def test_csv_is_tidy_and_holds_no_formula(box, odd):
    with export(box, odd, "csv").open(newline="") as file:
        lines = list(csv.reader(file))
    assert not [cell for line in lines for cell in line if cell.strip().startswith(tuple("=+-@"))]
    rows = [dict(zip(lines[0], line, strict=True)) for line in lines[1:]]
    assert len(rows) == len(by_thread(box, odd))
    [row] = [row for row in rows if row["path"] == "a;b > 計算" and row["rank"] == "0"]
    assert (row["host"], row["calls"], row["exclusive_s"]) == ("a", "8", "8")


def test_csv_reads_alike_after_a_spreadsheet_has_sorted_and_saved_it(box, measured):
    with export(box, measured, "csv").open(newline="") as file:
        heading, *lines = csv.reader(file)
    random.Random(1).shuffle(lines)
    with (box.work / "saved").open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(name.upper() for name in reversed(heading))
        for line in lines:
            writer.writerow(
                f" {c.replace('.', ',')}" if c[:1].isdigit() else c for c in reversed(line)
            )
    before, after = (table(by_thread(box, at), FIGURES) for at in (measured, "saved"))
    assert after == pytest.approx(before, abs=1e-11)


def test_a_folded_name_is_one_frame_and_a_stack_one_line(box, odd):
    lines = export(box, odd, "folded").read_text().splitlines()
    assert len(lines) == 1 + len(NAMES) + len(NAMES) ** 2
    assert max(line.count(";") for line in lines) == 1
    assert "a\\x3bb;two\\x0alines 11000000000" in lines


def test_speedscope_has_a_profile_for_each_thread(box, odd):
    file = json.loads(export(box, odd, "speedscope").read_text())
    assert file["$schema"] == "https://www.speedscope.app/file-format-schema.json"
    names = [profile["name"] for profile in file["profiles"]]
    assert names == ["rank 0", "rank 1, thread 0", "rank 1, thread 1"]
    frames, found = file["shared"]["frames"], {}
    for key, profile in zip(["0.0", "1.0", "1.1"], file["profiles"], strict=True):
        assert (profile["type"], profile["unit"], profile["startValue"]) == (
            "sampled",
            "seconds",
            0,
        )
        assert profile["endValue"] == pytest.approx(sum(profile["weights"]))
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            found[tuple(frames[i]["name"] for i in stack), key] = weight
    assert found == pytest.approx(
        {at: row["exclusive_s"] for at, row in by_thread(box, odd).items()}
    )


SPINNER = """
#include <perfd.h>
#include <time.h>
static volatile double sink;
__attribute__((noinline)) void inner(void) { for (int i = 0; i < 1000000; i++) sink += i; }
__attribute__((noinline)) void outer(void) { while (clock() < CLOCKS_PER_SEC / 5) inner(); }
int main(void) { perfd_begin("work"); outer(); perfd_end("work"); }
"""


def test_sampled_stacks_hang_below_their_call_path(box):
    (box.work / "spin.c").write_text(SPINNER)
    program = box.compile(box.work / "spin.c")
    box.perfctl("run", "-o", "run", "--sample", "stacks", "--", program)
    report = box.json("report", "run")
    inner_s = next(row["estimated_s"] for row in report["samples"] if row["name"] == "inner")
    lines = [line.rsplit(" ", 1) for line in export(box, "run", "folded").read_text().splitlines()]
    [weight] = [n for stack, n in lines if stack.endswith(";outer [sampled];inner [sampled]")]
    assert int(weight) / 1e9 == pytest.approx(inner_s)
    in_work = sum(int(n) for stack, n in lines if stack.startswith("work"))
    assert in_work / 1e9 == pytest.approx(regions(report)["work"]["inclusive_s"])
    for path in FILES["folded"], export(box, "run", "speedscope"):
        again = box.json("report", path)
        assert regions(again)["work"]["exclusive_s"] == pytest.approx(in_work / 1e9)
        assert (again["samples"][0]["name"], again["samples"][0]["samples"]) == ("inner", None)
        assert again["samples"][0]["estimated_s"] == pytest.approx(inner_s)


def test_other_tools_folded_stacks_have_an_assumed_unit(box):
    text = "\ufeff# perf\r\nmain;f(int, int) 30 \r\n\r\nmain 10\r\nmain;f(int, int)\t2.5\r\n"
    (box.work / "out").write_bytes(text.encode())
    assert "assumed nanoseconds" in box.json("report", "out")["job"]["warnings"][0]
    box.perfctl("import", "out", "--time-unit", "ms", "-o", "kept")
    rows = regions(box.json("report", "kept"))
    assert rows["main"]["inclusive_s"] == pytest.approx(0.0425)
    assert rows["f(int, int)"]["exclusive_s"] == pytest.approx(0.0325)


def speedscope(**profile):
    profile = {"name": "p", "startValue": 0, "endValue": 9, "unit": "milliseconds"} | profile
    return json.dumps({"profiles": [profile], "shared": {"frames": [{"name": "a"}, {"name": "b"}]}})


def events(text):
    return [{"type": word[0], "frame": int(word[1]), "at": int(word[3:])} for word in text.split()]


def test_an_evented_speedscope_profile_has_calls(box):
    text = speedscope(type="evented", events=events("O0@0 O1@1 C1@3 O1@4 C1@8 C0@9"))
    (box.work / "out").write_text(text)
    rows = paths(box.json("report", "out", "--tree"))
    assert [rows["a",][key] for key in FIGURES] == pytest.approx([1, 0.009, 0.003])
    assert [rows["a", "b"][key] for key in FIGURES] == pytest.approx([2, 0.006, 0.006])


HEADING = "rank,thread,node,parent,name,exclusive_s,path\n0,0,0,,(root),1,x\n"
DAMAGES = {
    "bad:3: 5 fields, where the heading has 7": HEADING + "0,0,1,0,ma",
    "bad:3: the file ends inside quotes": HEADING + '0,0,1,0,"ma\nin',
    "bad:3: node 5 has no line": HEADING + "0,0,1,5,a,1,x\n",
    "bad:3: node 1 is its own ancestor": HEADING + "0,0,1,1,a,1,x\n",
    "bad:3: node 0 had another name": HEADING + "1,0,0,,a,1,x\n",
    'bad:3: exclusive_s must be a number, not "#REF!"': HEADING + "0,0,1,0,a,#REF!,x\n",
    "bad:3: exclusive_s is 1.000, whose point may mark thousands": (
        HEADING + "0,0,1,0,a,1.000,x\n"
    ).replace(",", ";"),
    "bad:2: expected frames, a blank and a number": "a;b 1\na;",
    "bad:2: a call path of more than 10000 regions": "a;b 1\n" + "a;" * 10001 + "b 1\n",
    "bad:2: a line of more than 4 MiB": "a;b 1\n" + "a" * (5 << 20),
    "the number of no frame": speedscope(samples=[[2]], weights=[1]),
    "one weight for each sample": speedscope(samples=[[0]], weights=[]),
    "no unit that speedscope knows": speedscope(unit="years"),
    "not the innermost open one": speedscope(events=events("O0@0 C1@1")),
    "earlier than the one before it": speedscope(events=events("O0@2 C0@1")),
    "still open": speedscope(events=events("O0@2")),
    "bad:1:": speedscope()[:-9],
    "of no format": "step 1\nstep 2\n",
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_damage_is_refused_with_its_place(box, cause):
    (box.work / "bad").write_text(DAMAGES[cause])
    result = box.perfctl("report", "bad", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


@pytest.mark.parametrize("form", ["folded", "speedscope"])
def test_a_profile_without_times_makes_no_flame_graph(box, form):
    contents = cubes.members([cubes.Node("a", [1])], [("visits", "EXCLUSIVE", "UINT64")])
    result = box.perfctl("export", cubes.write(box.work / "in", contents), "-f", form, check=False)
    assert "has no times" in result.stderr
    assert not (box.work / FILES[form]).exists()


@pytest.mark.parametrize("status", [0, 3])
def test_run_leaves_its_exports_whatever_the_status(box, status):
    words = [
        "run",
        "-o",
        "run",
        "--export",
        "Cubex, csv",
        "--export",
        "folded,speedscope,csv",
        "--",
    ]
    script = f"visit 7 step\nexit {status}\n"
    result = box.perfctl(*words, box.compile("driver.c"), input=script, check=False)
    assert result.returncode == status
    assert [line for line in result.stderr.splitlines() if "export" in line] == [
        f"perfctl: exported run/{name}" for name in FILES.values()
    ]
    assert calls(box.json("report", "run/profile.cubex")) == {"step": 7}
    assert box.json("report", "run")["job"]["state"] == ("failed" if status else "finished")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_run_exports_a_killed_job(box, ending):
    runner = box.spawn("perfctl", "run", "-o", "run", "--export", "cubex", box.compile("driver.c"))
    runner.send("visit 7 step\nbegin open\npid is\n")
    pid = int(runner.expect("\n").split()[1])
    wait_for(lambda: "open" in calls(box.json("report")))
    if ending == signal.SIGKILL:
        os.kill(pid, ending)
    else:
        runner.signal(ending)
    wait_gone(pid)
    assert runner.wait(check=False).returncode == -ending
    assert calls(box.json("report", "run/profile.cubex")) == {"step": 7, "open": 1}


def test_run_exports_a_job_with_nothing_measured(box):
    result = box.run(
        "env", f"PERFD_EXPORT={','.join(FILES)}", "perfctl", "run", "-qo", "run", "true"
    )
    assert "export" not in result.stderr
    for name in FILES.values():
        assert calls(box.json("report", f"run/{name}")) == {}


@pytest.mark.parametrize(
    ("formats", "cause"),
    [("csv,cube", "did you mean cubex?"), ("perfetto", "needs --trace"), (",", "needs a format")],
)
def test_run_refuses_a_bad_format_before_the_job_starts(box, formats, cause):
    result = box.perfctl("run", "-o", "run", "--export", formats, "touch", "started", check=False)
    assert result.returncode == 2
    assert cause in result.stderr
    assert not (box.work / "started").exists()
    assert not (box.work / "run").exists()
