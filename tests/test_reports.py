"""perfctl's reading commands: their sources, their three formats and their errors."""

import csv
import io
import os
import pty
import re
import shutil
import signal
import unicodedata

import pytest

from harness import PROGRAMS, calls, mpirun, paths, regions, wait_for, wait_gone

VIEWS = ["report", "ranks", "comm", "stacks"]
AWKWARD = ["=1+1", "@cmd", 'a,"b"', "red\x1b[31m", "flip\u202e", "計算", "bad\udcff", "back\\x41"]
SCRIPT = [
    *["begin main", "visit 3 solve", "begin io", "visit 2 solve", "work 100 8", "end io"],
    *["sleep 0.02", "end main", "counter residual 4", "counter residual 2", "metadata mesh fine"],
    *(f"visit 1 {name}" for name in AWKWARD),
]
NO_SAMPLES = {"PERFD_NO_SAMPLE": 1}  # a chance sample would add a row of its own


@pytest.fixture(scope="module")
def marked(module_box):
    program = module_box.compile("driver.c")
    return module_box.record(program, input="\n".join(SCRIPT) + "\n", env=NO_SAMPLES)


@pytest.fixture(scope="module")
def ring(module_box):
    program = module_box.compile("ring.c", link=None, mpi="openmpi")
    return module_box.record(*mpirun(3), program, env=NO_SAMPLES)


def sheet(box, command, *arguments):
    text = box.perfctl(command, "--csv", *arguments).stdout
    return list(csv.DictReader(io.StringIO(text), strict=True))


def refusal(box, *arguments, status=1):
    result = box.perfctl(*arguments, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.startswith("perfctl: ")
    return result.stderr


def start_driver(box, *lines):
    """A job that has obeyed `lines` and reported them, and waits for more."""
    run = box.spawn("perfctl", "run", "-o", "live", "--", box.compile("driver.c"))
    run.send("\n".join([*lines, "begin waiting", "pid is", ""]))
    pid = int(run.expect("\n").split()[1])
    wait_for(lambda: "waiting" in calls(box.json("report")), "the first report")
    return run, pid


def test_flat_and_tree(module_box, marked):
    flat = module_box.json("report", marked)
    assert flat == module_box.json("query", marked / "profile.db")
    assert (flat["job"]["state"], flat["job"]["ranks"], flat["job"]["warnings"]) == (
        "finished",
        1,
        [],
    )
    assert regions(flat)["solve"]["calls"] == 5
    assert regions(flat)["main"]["counters"]["flops"] == {"inclusive": 100, "exclusive": 0}
    times = [row["exclusive_s"] for row in flat["regions"]]
    assert times == sorted(times, reverse=True)
    assert sum(times) == pytest.approx(flat["total_s"])
    tree = paths(module_box.json("report", marked, "--tree", "--by-rank"))
    assert tree["main", "io", "solve"]["by_rank"]["0"]["calls"] == 2
    assert tree["main", "solve"]["calls"] == 3
    assert tree[("(root)",)]["kind"] == "root"


def test_sort_and_top(module_box, marked):
    report = module_box.json("report", marked, "--sort", "calls", "--top", "1")
    assert calls(report) == {"solve": 5}
    assert list(calls(module_box.json("report", marked, "--sort=flops", "--top=1"))) == ["io"]
    text = module_box.perfctl("report", marked, "--top", "1").stdout
    assert f"({report['omitted']} more rows not shown)" in text


def test_counters_and_metadata_are_shown(module_box, marked):
    text = module_box.perfctl("report", marked).stdout
    assert re.search(r"^ +2 +2 +3 +4 +2 +residual$", text, re.MULTILINE)
    assert "mesh = fine" in text
    assert module_box.json("ranks", marked)["ranks"][0]["metadata"] == {"mesh": "fine"}


def test_json_keeps_names(module_box, marked):
    names = calls(module_box.json("report", marked, env={"LC_ALL": "C"}))
    assert {name.replace("\udcff", "\\xff") for name in AWKWARD} <= set(names)


def test_csv_has_no_formula_and_agrees_with_json(module_box, marked):
    rows = sheet(module_box, "report", marked, "--tree")
    assert {"'=1+1", "'@cmd", 'a,"b"', "red\\x1b[31m", "計算"} <= {row["name"] for row in rows}
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    expected = module_box.json("report", marked, "--tree")["paths"]
    assert [float(row["inclusive_s"]) for row in rows] == [row["inclusive_s"] for row in expected]
    assert "main > io > solve" in {row["path"] for row in rows}


@pytest.mark.parametrize("locale", ["C.UTF-8", "C", "no_SUCH.locale"])
def test_text_is_safe_in_any_locale(module_box, marked, locale):
    text = module_box.perfctl("report", marked, env={"LC_ALL": locale}).stdout
    assert all(name in text for name in ["計算", "red\\x1b[31m", "flip\\u202e", "back\\x41"])
    assert not {"Cc", "Cf"} & {unicodedata.category(c) for c in text.replace("\n", "")}


@pytest.mark.parametrize(("no_color", "is_bold"), [(None, True), ("1", False)])
def test_colour_on_a_terminal(module_box, marked, no_color, is_bold):
    reader, terminal = pty.openpty()
    env = {"TERM": "xterm", "NO_COLOR": no_color}
    module_box.perfctl("report", marked, "--top", "2", stdout=terminal, env=env)
    shown = b""
    while b"NAME" not in shown:
        shown += os.read(reader, 4096)
    os.close(terminal)
    os.close(reader)
    assert (b"\x1b[1m" in shown) == is_bold


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"], ["--help"]])
def test_a_failed_write_is_an_error(module_box, marked, form):
    with open("/dev/full", "wb") as full:
        result = module_box.perfctl("report", marked, *form, stdout=full, check=False)
    assert result.returncode == 1
    assert "No space left" in result.stderr


def test_comm(module_box, ring):
    expected = [
        {"from": rank, "to": (rank + 1) % 3, "messages": 10, "bytes": 10_000 * (rank + 1)}
        for rank in range(3)
    ]
    assert module_box.json("comm", ring)["pairs"] == expected
    assert module_box.json("comm", ring, "--top", "1")["pairs"] == expected[2:]
    assert [row["bytes"] for row in sheet(module_box, "comm", ring, "--rank", "1")] == ["20000"]
    text = module_box.perfctl("comm", ring).stdout
    assert re.search(r"^from 2 +30\.0 kB +- +-$", text, re.MULTILINE)


def test_ranks_agree_with_the_report(module_box, ring):
    report = module_box.json("report", ring, "--by-rank")
    assert report["job"]["warnings"] == []
    rows = module_box.json("ranks", ring)["ranks"]
    assert [(row["rank"], row["state"], row["exit_status"]) for row in rows] == [
        (rank, "exited", 0) for rank in range(3)
    ]
    for row in rows:
        outside = regions(report)["(root)"]["by_rank"][str(row["rank"])]["exclusive_s"]
        assert row["compute_s"] == pytest.approx(outside)
        assert row["peak_rss_bytes"] >= row["rss_bytes"] > 1e6
    sent = [
        row for row in sheet(module_box, "report", ring, "--by-rank") if row["bytes_sent"] != "0"
    ]
    assert [(row["rank"], row["bytes_sent"]) for row in sent] == [
        ("0", "10000"),
        ("1", "20000"),
        ("2", "30000"),
    ]


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_has_every_format(module_box, ring, view):
    assert module_box.perfctl(view, ring).stdout.startswith("job ")
    assert module_box.json(view, ring)["job"]["ranks"] == 3
    rows = sheet(module_box, view, ring)
    assert rows
    assert all(None not in row and None not in row.values() for row in rows)


def test_stacks_of_a_deadlock(box):
    program = box.compile("ring.c", link=None, mpi="openmpi")
    run = box.spawn("perfctl", "run", "-o", "hung", "--", *mpirun(4), program, "deadlock")
    box.wait_job("running")

    def places():
        groups = box.json("stacks")["stacks"]
        return {group["ranks_text"]: [f["name"] for f in group["frames"]] for group in groups}

    hung = {"ranks 0,2-3": ["MPI_Barrier"], "rank 1": ["MPI_Recv"]}
    wait_for(lambda: places() == hung, "the deadlock")
    source = (PROGRAMS / "ring.c").read_text().splitlines()
    line = next(number for number, text in enumerate(source, 1) if "MPI_Recv(" in text)
    text = box.perfctl("stacks").stdout
    assert f"MPI_Recv from deadlock (ring.c:{line})" in text
    assert "receive from rank 0, tag 7, on WORLD" in text
    assert "collective #1, on WORLD" in text

    run.signal(signal.SIGTERM)
    run.wait(check=False)
    # mpirun's SIGKILL may overtake a last report, and ranks are grouped by how they ended.
    last_seen = places()
    assert last_seen.pop("rank 1") == ["MPI_Recv"]
    assert {tuple(frames) for frames in last_seen.values()} == {("MPI_Barrier",)}
    assert re.search(
        r"^rank 1, pid \d+: (SIGTERM|vanished, last seen) at ",
        box.perfctl("stacks", "hung").stdout,
        re.MULTILINE,
    )


def test_a_deep_tree_stays_readable(box):
    run = box.spawn("perfctl", "run", "--", box.compile("shapes.c"), "deep", 2000)
    run.expect("ready")
    wait_for(lambda: calls(box.json("report")) == {"recurse": 2000}, "all calls")
    # A report that is built during the descent reads the stack before the counts.
    wait_for(lambda: "1,980 more frames" in box.perfctl("stacks").stdout, "the whole stack")
    stacks = box.perfctl("stacks").stdout
    assert "1,980 more frames" in stacks
    assert len(stacks.splitlines()) < 30
    tree = box.perfctl("report", "--tree").stdout
    assert "[2000] recurse" in tree
    assert max(map(len, tree.splitlines()[1:])) < 130
    assert box.json("report", "--tree")["paths"][-1]["path"] == ["recurse"] * 2000
    run.wait()


def test_last_leaves_earlier_work_out(box):
    run, _ = start_driver(box, "visit 5 early")
    wait_for(lambda: "early" not in calls(box.json("report", "--last", "300ms")), "it to age")
    report = box.json("report", "live", "--last", "300ms")
    assert report["window"]["requested_s"] == 0.3
    covered_s = report["window"]["covered_s"]
    assert regions(report)["waiting"]["inclusive_s"] == pytest.approx(covered_s, rel=0.1)
    assert calls(box.json("report", "--last", "1h"))["early"] == 5
    run.wait()


def test_a_running_directory_is_asked_at_its_daemon(box):
    run, _ = start_driver(box)
    wait_for(lambda: "waiting" in calls(box.json("report", "live")), "the first checkpoint")
    elsewhere = {"PERFD_RUNTIME_DIR": box.root / "tmp"}
    assert box.json("report", "live")["job"]["warnings"] == []
    assert "no daemon" in box.json("report", "live", env=elsewhere)["job"]["warnings"][0]
    run.wait()


def test_a_killed_job_needs_no_daemon(box):
    run, pid = start_driver(box)
    elsewhere = {"PERFD_RUNTIME_DIR": box.root / "tmp"}
    wait_for(lambda: "waiting" in calls(box.json("report", "live", env=elsewhere)), "a checkpoint")
    run.signal(signal.SIGSTOP)
    box.stop_daemon(signal.SIGKILL)
    os.kill(pid, signal.SIGKILL)
    run.signal(signal.SIGKILL)
    run.wait(check=False)
    wait_gone(pid)
    (job,) = box.jobs()
    assert job["state"] == "killed"
    assert any("no last report" in warning for warning in job["warnings"])
    for source in [[], [job["id"]], ["live"]]:
        (group,) = box.json("stacks", *source)["stacks"]
        assert (group["state"], group["frames"][0]["name"]) == ("vanished", "waiting")


def test_a_directory_named_like_a_job(box):
    driver = box.compile("driver.c")
    box.record(driver, input="visit 1 first\n")
    second = box.record(driver, input="visit 1 second\n")
    newest, oldest = (job["id"] for job in box.jobs())
    assert calls(box.json("report")) == calls(box.json("report", newest)) == {"second": 1}
    (box.work / oldest).mkdir()
    assert calls(box.json("report", oldest)) == {"first": 1}
    shutil.copytree(second, box.work / oldest, dirs_exist_ok=True)
    result = box.perfctl("report", oldest, "--json")
    assert calls(result.json()) == {"second": 1}
    assert "reading the directory" in result.stderr


def test_with_no_daemon_and_no_job(box):
    assert box.jobs() == []
    assert "perfctl run" in box.perfctl("jobs").stdout
    assert "perfd --detach" in refusal(box, "status")
    assert "no jobs yet" in refusal(box, "report")


def test_status(box, daemon):
    assert box.json("status")["pid"] == daemon
    assert f"pid {daemon}" in box.perfctl("status").stdout
    assert sheet(box, "status")[0]["pid"] == str(daemon)
    assert "no job 9; perfctl jobs" in refusal(box, "ranks", "9")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("99", "no job 99"),
        ("absent", "no job or experiment directory"),
        ("bad\x1b", "bad\\x1b"),
        (".", "profile.db"),
        ("/dev/null", "is no experiment"),
    ],
)
def test_a_wrong_source(box, source, reason):
    assert reason in refusal(box, "report", source)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["reprot"], "did you mean report?"),
        (["report", "--by_rank"], "did you mean --by-rank?"),
        (["report", "--last", "soon"], "such as 500ms"),
        (["report", "--last", "0"], "above 0"),
        (["report", "--top", "-3"], "whole number"),
        (["report", "--top"], "--top"),
        (["report", "--json", "--csv"], "choose one"),
        (["report", "1", "2"], 'unexpected argument "2"'),
        (["jobs", "1"], "unexpected argument"),
    ],
)
def test_a_wrong_command_line(box, arguments, reason):
    assert reason in refusal(box, *arguments, status=2)


def test_a_wrong_selection(module_box, ring):
    assert "it has ranks 0-2" in refusal(module_box, "report", ring, "--rank", "3")
    assert "the keys are self" in refusal(module_box, "report", ring, "--sort", "speed")


def test_the_manual_has_every_option_and_key(module_box, marked, ring):
    docs = PROGRAMS.parents[1] / "docs"
    pages = ("reports", "sampling", "waits", "metrics")
    manual = "".join((docs / f"{page}.md").read_text() for page in pages)

    def keys(value):
        if isinstance(value, list):
            return set().union(*map(keys, value))
        if isinstance(value, dict):
            return set(value).union(*map(keys, value.values()))
        return set()

    words = keys(module_box.json("report", marked, "--tree"))
    for view in VIEWS:
        words |= set(re.findall(r"--[a-z-]+", module_box.perfctl("help", view).stdout))
        words |= keys(module_box.json(view, ring))
    missing = {word for word in words - {"--help"} if not re.search(f'[`"]{word}\\b', manual)}
    assert not missing
