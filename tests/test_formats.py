"""What holds for every format of profiles: it comes back whole, and serves every command."""

import gzip

import pytest

from harness import paths, regions, shared_path
from kits import medley

TIMES = {"inclusive_s", "exclusive_s"}
EVERYTHING = TIMES | {"calls", "bytes_sent", "counter"}
# How finely each format tells who ran a path, and which figures it holds.
FORMATS = {
    "cubex": ("thread", EVERYTHING),
    "tau": ("thread", EVERYTHING),
    "csv": ("thread", EVERYTHING),
    "speedscope": ("thread", TIMES | {"calls"}),
    "caliper": ("rank", EVERYTHING),
    "hatchet": ("rank", EVERYTHING),
    "hatchet-literal": (None, EVERYTHING),
    "folded": (None, TIMES),
}


@pytest.fixture(scope="module")
def job(module_box):
    directory = medley.record(module_box)
    for name in FORMATS:
        module_box.perfctl("export", directory, "--format", name, "-o", name)
    return directory


def figures(box, source, grain, keys):
    report = box.json("report", source, "--tree", *([f"--by-{grain}"] if grain else []))
    found = {}
    for path, row in paths(report).items():
        for who, part in row[f"by_{grain}"].items() if grain else [("all", row)]:
            counter = part["counters"].get(medley.COUNTER, {})
            values = {key: part[key] for key in keys - {"counter"}}
            if "counter" in keys:
                values |= {key: counter.get(key) for key in ("inclusive", "exclusive")}
            if row["kind"] != "root":
                found |= {(path, who, key): value for key, value in values.items()}
    return found


def test_the_job_has_what_it_is_for(box, job):
    rows = regions(box.json("report", job))
    solve, descend = (rows[name]["counters"][medley.COUNTER] for name in ("solve", "descend"))
    assert solve["inclusive"] >= 270
    assert descend["exclusive"] >= 90
    assert solve["exclusive"] is None
    assert [rows[name]["calls"] for name in ("descend", *medley.NAMES)] == [9, 3, 3, 3, 3, 3]


@pytest.mark.parametrize("name", FORMATS)
def test_known_values_come_back_equal_and_unknown_ones_unknown(box, job, name):
    before, after = (figures(box, at, *FORMATS[name]) for at in (job, job.parent / name))
    assert after == pytest.approx(before, abs=2e-8)


@pytest.mark.parametrize("name", FORMATS)
def test_every_command_takes_it_and_claims_nothing_that_it_lacks(box, job, name):
    source = job.parent / name
    for command in "why", "lines", "roofline", "slices", "filter suggest", "trace status":
        box.perfctl(*command.split(), source)
    for command in "comm", "stacks", "counters show":
        assert "A profile" in box.perfctl(*command.split(), source).stdout
    for command in "tail", "waits", "anomalies":
        assert "has no events" in box.perfctl(command, source, check=False).stderr
    assert "B took as long as A" in box.perfctl("diff", source, source).stdout
    assert {row["pid"] for row in box.json("ranks", source)["ranks"]} == {None}
    query = "SELECT count(*) FROM regions WHERE name = 'descend'"
    assert box.perfctl("sql", "--csv", source, query).stdout.split()[1] == "1"


def test_an_assumed_unit_is_said_and_can_be_set_in_every_kind_of_command(box):
    (box.work / "stacks").write_text("main;work 2000\n")
    query = "SELECT exclusive_s FROM regions WHERE name = 'work'"
    assumed = box.perfctl("sql", "--csv", "stacks", query)
    assert "assumed nanoseconds" in assumed.stderr
    assert float(assumed.stdout.split()[1]) == pytest.approx(2e-6)
    unit = "--time-unit", "ms"
    box.perfctl("save", *unit, "stacks", "saved")
    box.perfctl("export", *unit, "stacks", "--format", "csv", "-o", "exported")
    for source in ["saved"], ["exported"], [*unit, "stacks"]:
        told = box.perfctl("sql", "--csv", *source, query)
        assert (float(told.stdout.split()[1]), told.stderr) == (pytest.approx(2), "")
    assert "assumed" not in box.perfctl("filter", "suggest", *unit, "stacks").stdout


def one_function(box, calls, seconds):
    (box.work / "one.csv").write_text(
        "rank,thread,host,node,parent,depth,name,kind,calls,inclusive_s,exclusive_s,"
        "flops_inclusive,flops_exclusive,path\n"
        f"0,0,,1,,1,hot,function,{calls},{seconds},{seconds},5,5,hot\n"
    )
    return "one.csv"


def test_a_function_of_unknown_time_is_not_suggested_as_short(box):
    timed = box.perfctl("filter", "suggest", one_function(box, 500_000, 0.001)).stdout
    assert 'exclude "hot"' in timed
    source = one_function(box, 500_000, "")
    [row] = box.perfctl("filter", "suggest", "--json", source).json()["regions"]
    assert (row["exclusive_s"], row["time_per_visit_s"], row["suggested"]) == (None, None, False)
    assert "The profile has no times" in box.perfctl("filter", "suggest", source).stdout


def test_a_function_of_unknown_calls_has_no_cost_of_measuring(box):
    source = one_function(box, "", 2)
    result = box.perfctl("filter", "suggest", "--json", source).json()
    for row in (*result["regions"], result["groups"][0]):
        figures = [row[key] for key in ("visits", "trace_bytes", "estimated_overhead_s")]
        assert (figures, row["exclusive_s"]) == ([None] * 3, 2)
    assert "no counts of calls" in box.perfctl("filter", "suggest", source).stdout


def test_a_roofline_point_has_no_calls_where_the_file_has_none(box):
    [point] = box.json("roofline", one_function(box, "", 2))["points"]
    assert (point["flops"], point["calls"]) == (5, None)


def test_sums_over_ranks_can_be_compared_but_have_no_balance(box):
    one, many = (shared_path(f"formats/caliper-cali/lulesh-spot-{n}.cali") for n in (1, 27))
    assert "CalcHourglassControlForElems" in box.perfctl("scaling", one, many).stdout
    assert "cannot show imbalance" in box.json("why", many)["summary"]
    heading, *_ = text = box.perfctl("ranks", many).stdout.splitlines()
    assert heading == "job lulesh-spot-27.cali, imported, 27 ranks"
    assert "The parallel efficiency is unknown: the profile has no times by rank." in text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "file is empty"),
        (gzip.compress(b"__rec=node"), "file:1: this is compressed; unpack it first"),
        ("[]".encode("utf-16"), "file:1: this is text in UTF-16"),
        (b"<profile_xml>\n<thread id=", "file:1: this is TAU's merged profile; paraprof --dump"),
        (b'<?xml version="1.0"?>\n<cube version="3.0">', "convert it with cube3to4"),
        (b'{\n"colum', "file:2:6: the file is cut short"),
        (b'[{"path": "main", "time": 1}]', "file:1: this is of no format that perfd reads"),
        (b"\x7fELF\0", r'file:1: "\177ELF" is the start of no format that perfd reads; name a'),
        (b"\r\n\r\nDear \x1b[2Jall,\r\n", r'file:3: "Dear \033[2Jall," is the start of no format'),
    ],
    ids=[
        "empty",
        "gzip",
        "utf-16",
        "tau-xml",
        "cube-3",
        "stump",
        "other-json",
        "program",
        "letter",
    ],
)
def test_a_file_of_no_format_gets_its_next_step(box, content, words):
    (box.work / "file").write_bytes(content)
    result = box.perfctl("report", "file", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr
