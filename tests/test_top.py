"""perfctl top, driven through tmux."""

import json
import os
import re
import signal

import pytest

from harness import calls, mpirun, wait_for, wait_gone
from harness.terminal import Terminal
from kits.simulating import build_simulator

HOSTILE = '<b>"q"\x1b]2;owned\x07\x1b[31m\u202e漢字'


def top(box, *arguments, **options):
    return Terminal(box, "perfctl", "top", *arguments, **options)


def rows(*names):
    """A pattern for successive rows. A screen may be caught half drawn, so tests wait for it."""
    return "".join(rf".* {re.escape(name)}\n" for name in names)


def drive(job, *commands):
    count = job.stdout.count("done") + 1
    job.send("".join(f"{command}\n" for command in commands) + "say done\n")
    job.expect("done", count)


def start_driver(box, *options):
    program = box.compile("driver.c")
    return box.spawn("perfctl", "run", "-o", "out", "--no-sample", *options, "--", program)


@pytest.fixture(scope="module")
def tree(module_box):
    script = "begin solve\nvisit 7 halo\nbegin Kernel\nvisit 3 inner\nsleep 0.2\nend Kernel\n"
    script += f"end solve\nvisit 1200 output\nvisit 1 {HOSTILE}\n"
    return module_box.record(module_box.compile("driver.c"), input=script)


@pytest.mark.slow
def test_a_live_mpi_job_opens_by_itself_and_shows_its_ranks(box):
    screen = top(box, "--every", "100ms")
    screen.expect("You have no jobs yet. Start one with: perfctl run")
    job = box.spawn("perfctl", "run", "--", *mpirun(3), box.compile("stepper.c", mpi="openmpi"))
    job.send("1000\n")
    job.expect("steps 1000")
    screen.expect(r"job 1, running, 3 ranks(.*\n)+.*last \d(.*\n)+.*CALLS/S")
    screen.press("w")
    screen.expect(r"whole run(.*\n)+.* 3,000 +384 kB +MPI_Sendrecv")
    screen.press("4")
    screen.expect(r"^ +0 running .*■.*\n +1 running .*░.*\n +2 running .*░")
    screen.press("Down", "Enter")
    screen.expect(
        r"^now in MPI_Bcast \(.*\) < solve\n.* rank 1 (.*\n)+.* 1,000 +128 kB +MPI_Sendrecv"
    )
    screen.press("Escape")
    screen.expect(r"\[4 Ranks\]", without="now in")
    screen.press("5")
    screen.expect(r"^ +0 .*\n +1 .*\n +2 (.*\n)+.* to .* s  \. usual")
    os.kill(int(re.search(r"pid2 (\d+)", job.stdout)[1]), signal.SIGKILL)
    wait_gone(job.pid)
    job.wait(check=False)
    screen.expect(r"job 1, killed.*\nkilled: .*rank 2")
    screen.press("6")
    screen.expect(r"FINDINGS(.*\n)+ +next: ")
    screen.press("q")
    screen.expect("^status 0")


def test_a_rate_is_the_calls_of_the_window_over_its_length(box):
    script = "visit 100000 early\nsleep 2.5\nvisit 6000 paced\n"
    screen = top(box, box.record(box.compile("driver.c"), input=script))
    screen.expect("early")
    screen.press("w")
    shown = screen.expect(r"last \d(.*\n)+.* paced$", without="early")
    window_s = float(re.search(r"last (\S+) s", shown)[1])
    rate = float(re.search(r"([\d,]+) +- +paced", shown)[1].replace(",", ""))
    assert rate == pytest.approx(6000 / window_s, rel=0.01)


def test_sorting_searching_and_folding(module_box, tree):
    screen = top(module_box, tree)
    screen.expect(r"whole run\n.*NAME\n" + rows("Kernel"))
    screen.press(">", ">", ">")
    screen.expect(r"CALLS▾.*\n" + rows("output", "halo", "inner"))
    screen.press("r")
    screen.expect(r"CALLS▴(.*\n)+" + rows("inner", "halo", "output", "(root)") + "$")
    screen.press("3", "/", "INN", "Enter")
    screen.expect(
        r"/INN\n.*\n" + rows("(root)", "solve", "Kernel", "inner") + "$", without="output"
    )
    screen.press("/", "nothing")
    screen.expect("No row has this text")
    screen.press("Escape")
    screen.expect("halo")
    screen.press("Home", "Down", "Left")
    screen.expect("▸ solve", without="halo")
    screen.press("Right", "Down", "Enter")
    screen.expect(r"▸ Kernel(.*\n)+.*halo", without="inner")
    screen.press("+")
    screen.expect("inner")


def test_names_stay_text(module_box, tree):
    screen = top(module_box, tree, size=(160, 24))
    screen.expect(re.escape('<b>"q"\\x1b]2;owned\\x07\\x1b[31m\\u202e漢字'))
    assert "owned" not in screen.title()


def test_a_name_that_is_cut_is_whole_below_once_chosen(module_box, tree):
    screen = top(module_box, tree)
    screen.expect("owned.*…$")
    screen.press("/", "owned", "Enter", "Home")
    screen.expect('^<b>"q".*漢字$')


def test_bytes_that_are_no_text_and_no_colour(box):
    job = start_driver(box)
    job.popen.stdin.write(b"begin caf\xe9\x9b\n")
    drive(job)
    screen = top(box, env={"NO_COLOR": "1"})
    screen.expect(re.escape("caf\\xe9\\x9b"))
    assert not re.search(r"\x1b\[([\d;]*;)?(3[0-8]|4[0-8])[;m]", screen.text(with_colours=True))
    coloured = top(box)
    coloured.expect("caf")
    assert re.search(r"\x1b\[([\d;]*;)?(3[0-8]|4[0-8])[;m]", coloured.text(with_colours=True))


def test_any_size_keeps_numbers_whole(module_box, tree):
    screen = top(module_box, tree)
    screen.expect("1,200 +- +output", without="RANK")
    for size in (1, 1), (3, 30), (200, 2), (33, 7):
        screen.resize(*size)
        screen.press("3", "4", "5", "6", "?", "?", "2")
    screen.resize(132, 40)
    assert len(screen.expect(r"\(RANK\)(.*\n)+.*1,200 +- +output").splitlines()) == 40


def test_thousands_of_ranks(box):
    rows = [[rank, 1 + (rank == 4321), 0] for rank in range(5000)]
    profile = {
        "data": rows,
        "columns": ["mpi.rank", "sum#time.duration", "path"],
        "column_metadata": [{"is_value": True}, {"is_value": True}, {"is_value": False}],
        "nodes": [{"label": "main"}],
    }
    (box.work / "run.json").write_text(json.dumps(profile))
    screen = top(box, "run.json", "--time-unit", "s", size=(120, 24))
    screen.expect(r"5,000 ranks(.*\n)+.* 2\.00 s +\(4321\) .* main")
    screen.press("4", "NPage", "NPage")
    screen.expect(" 37/5000")
    screen.press("End")
    screen.expect(r"^ +4999 (.*\n)+.* 5000/5000")
    screen.press("/", "4321", "Enter", "Enter")
    screen.expect(r"rank 4321(.*\n)+.*100\.0 % \S+ +2\.00 s .* main")
    screen.press("x")
    screen.expect("a file is no running job")


def test_merged_ranks_name_their_worst_and_can_be_searched(box):
    build_simulator(box)
    [fault] = box.run("./simulator", "run", 100, 6, 0, 1, 0, "rank:0.5:1").json()["labels"]
    [slow] = fault["ranks"]
    screen = top(box, "run/traces.otf2")
    screen.press("5")
    screen.expect(rf"^ +{slow // 6 * 6}-{slow // 6 * 6 + 5} .*[#@].* worst {slow}$")
    screen.press("/", "45", "Enter")
    screen.expect("^ +42-47 ", without="^ +0-5 ")
    screen.press("Enter")
    screen.expect(r"\[2 Regions\].* rank 45 ")


@pytest.mark.parametrize(
    "rules",
    ["exclude noise\r\n", "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE noise"],
    ids=["perfd", "scorep"],
)
def test_one_key_excludes_a_region_and_keeps_the_other_rules(box, rules):
    (box.work / "start.filter").write_text(rules)
    job = start_driver(box, "--filter", "start.filter")
    visits = "visit 10 a.b (c)", "visit 10 aXb c", "visit 10 noise"
    drive(job, *visits)
    screen = top(box, "--every", "100ms")
    screen.expect("aXb")
    screen.press("w", "/", "a.b", "Enter", "x")
    screen.expect(r"Excluded on all ranks .*a\.b \(c\)")
    drive(job, *visits)
    screen.press("u")
    screen.expect("as it was before")
    drive(job, *visits)
    screen.press("u")
    screen.expect("no exclusion to undo")
    job.close_stdin()
    job.wait()
    counts = calls(box.json("report", "out"))
    assert [counts.get(name) for name in ("a.b (c)", "aXb c", "noise")] == [20, 30, None]


def test_a_filter_that_counts_calls_is_left_alone(box):
    (box.work / "start.filter").write_text("exclude noise:5:\n")
    job = start_driver(box, "--filter", "start.filter")
    drive(job, "visit 1 step")
    screen = top(box)
    screen.expect("step")
    screen.press("/", "step", "Enter", "x")
    screen.expect("would restart the filter's counts")
    assert [each["version"] for each in box.json("report")["filters"]] == [0]


def test_one_key_traces(box):
    job = start_driver(box)
    drive(job, "visit 5 before")
    screen = top(box, "--trace-for", "1s", "--every", "100ms")
    screen.expect("before")
    screen.press("T")
    screen.expect("Tracing for 1 s")
    archive = box.work / "out" / "traces.otf2"
    wait_for(lambda: drive(job, "visit 1 during") or archive.exists(), "the archive")
    assert box.json("report", "out")["job"]["trace"]["mode"] == "windows"


@pytest.mark.slow
def test_a_daemon_that_stops_goes_away_and_comes_back(box):
    daemon = box.start_daemon()
    job = box.spawn(box.compile("driver.c"))
    drive(job, "visit 11 step")
    screen = top(box, "--every", "100ms")
    screen.expect("step")
    screen.press("w")
    screen.expect(r" 11 +- +step")
    os.kill(daemon, signal.SIGSTOP)
    screen.expect(r"no answer for \d+ s(.*\n)+.* 11 +- +step")
    screen.press("?")
    screen.expect("this help")
    screen.press("?")
    os.kill(daemon, signal.SIGCONT)
    screen.expect("step", without="no answer")
    box.stop_daemon()
    screen.expect(r"no daemon: read from disk(.*\n)+.* 11 +- +step")
    drive(job, "visit 11 step")
    daemon = box.start_daemon()
    screen.expect(r" 22 +- +step", without="no daemon")
    os.kill(daemon, signal.SIGSTOP)
    screen.press("3", "q")
    screen.expect("^status 0")


def test_what_cannot_be_shown_is_said(module_box, tree):
    result = module_box.perfctl("top", tree, check=False)
    assert result.returncode == 1 and "needs a terminal" in result.stderr
    top(module_box, "nowhere").expect(r'no job or experiment directory "nowhere"(.*\n)+status 1')
    top(module_box, tree, env={"TERM": "dumb"}).expect(r"try TERM=xterm\nstatus 1")
