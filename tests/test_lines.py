"""Hits and time of Python lines, against line_profiler and the programs' own clocks."""

import csv
import io
import json
import os
import signal

import pytest

from harness import PROGRAMS, mpirun, wait_for
from kits.pythons import EACH_HOOK, WITH_PACKAGES, interpreter, write

FLOWS = PROGRAMS / "python_lines.py"


def command(python, script, *options):
    return [interpreter(python), "-m", "perfd", *options, script]


def measure(box, python, source, *options, launcher=(), **keywords):
    run = ["run", "-q", "-o", "out", "--", *launcher]
    return box.perfctl(*run, *command(python, write(box, source), *options), **keywords)


def start(box, python, source, *options, launcher=()):
    run = ["perfctl", "run", "-q", "-o", "out", "--", *launcher]
    return box.spawn(*run, *command(python, write(box, source), *options))


def functions(box, *arguments):
    found = box.json("lines", "out", *arguments)["functions"]
    return {function["name"].removeprefix("__main__:"): function for function in found}


def hits(function):
    return {line["text"].strip(): line["hits"] for line in function["lines"] if line["hits"]}


def line_with(function, text):
    (line,) = (line for line in function["lines"] if text in line["text"])
    return line


@WITH_PACKAGES
@pytest.mark.parametrize("options", [[], ["--no-instrumenter"]])
@pytest.mark.sanitize_with(options=[[]])
def test_hits_equal_line_profilers(box, python, options):
    if box.run(interpreter(python), "-c", "import line_profiler", check=False).stderr:
        pytest.skip("line_profiler is absent; scripts/test installs it")
    peer = json.loads(box.run(interpreter(python), FLOWS, "peer").stdout)
    chosen = ",".join(f"__main__:{name}" for name in peer)
    measure(box, python, FLOWS.read_text(), "--lines", chosen, *options)
    ours = {
        name: {str(line["line"]): line["hits"] for line in function["lines"] if line["hits"]}
        for name, function in functions(box).items()
    }
    assert len(peer) == 6
    assert ours == {
        name: {line: 3 * count for line, count in lines.items()} for name, lines in peer.items()
    }


@EACH_HOOK
def test_time_counts_once_and_only_while_a_line_runs(box, python):
    source = """
        import perfd, time
        from time import perf_counter as now
        @perfd.lines
        def down(depth):
            if depth:
                return down(depth - 1)
            time.sleep(0.1)
        @perfd.lines
        @perfd.region
        def produce():
            time.sleep((yield))
            yield None
        @perfd.lines
        def fail():
            raise time.sleep(0.1) or KeyError
        def clocked(function, *arguments):
            before = now()
            try:
                function(*arguments)
            except KeyError:
                pass
            return now() - before
        steps = produce()
        print(clocked(down, 20), clocked(fail), clocked(next, steps), end=" ")
        time.sleep(0.2)
        print(clocked(steps.send, 0.1))
        time.sleep(0.2)
    """
    down_s, fail_s, *produce_s = map(float, measure(box, python, source).stdout.split())
    found = functions(box)
    assert set(found) == {"down", "produce", "fail"}
    for name, text, most_s in (
        ("down", "return down", down_s),
        ("down", "sleep", down_s),
        ("produce", "sleep", sum(produce_s)),
        ("fail", "raise", fail_s),
    ):
        assert 0.099 < line_with(found[name], text)["time_s"] <= found[name]["time_s"]
        assert found[name]["time_s"] < most_s * 1.01
    assert hits(found["produce"]) == {"time.sleep((yield))": 1, "yield None": 1}


@EACH_HOOK
def test_mpi_time_at_any_depth_and_extremes_over_ranks(box, python):
    source = """
        import time
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        def deeper():
            world.Barrier()
        def step():
            time.sleep(0.4 * world.rank)
            deeper()
        world.Barrier()
        step()
    """
    measure(box, python, source, "--lines", "step", launcher=mpirun(2))
    step = functions(box)["step"]
    sleep, wait = line_with(step, "sleep"), line_with(step, "deeper")
    assert step["ranks"] == [0, 1]
    assert (sleep["hits"], sleep["min_rank"], sleep["max_rank"], wait["max_rank"]) == (2, 0, 1, 0)
    assert sleep["time_min_s"] < 0.2 < 0.399 < sleep["time_max_s"]
    assert sleep["mpi_s"] < 0.05  # for the rank
    paths = box.json("report", "out", "--tree")["paths"]
    (barrier,) = (r for r in paths if r["name"] == "MPI_Barrier" and "__main__:deeper" in r["path"])
    assert wait["mpi_s"] == pytest.approx(barrier["inclusive_s"], rel=0.1)
    assert 0.2 < wait["mpi_s"] <= wait["time_s"]
    assert line_with(functions(box, "--ranks", "1")["step"], "sleep")["time_s"] == pytest.approx(
        sleep["time_max_s"]
    )
    text = box.perfctl("lines", "out").stdout
    assert "MPI" in text
    assert "MIN" in text
    assert "      deeper()" in text
    (row,) = box.json("sql", "out", "SELECT * FROM lines WHERE text LIKE '%deeper%'")["rows"]
    assert (row["line"], row["hits"]) == (wait["line"], 2)
    assert row["mpi_s"] == pytest.approx(wait["mpi_s"])


LOOPS = """
    import sys, threading
    is_done = False
    def spin():
        while not is_done:
            value = 0
    def main():
        thread = threading.Thread(target=spin)
        print("ready", flush=True)
        while words := sys.stdin.readline():
            for i in range(int(words)):
                value = i
            if words == "0\\n":
                thread.start()
            print("counted", flush=True)
    main()
    is_done = True
"""


@EACH_HOOK
@pytest.mark.parametrize("options", [[], ["--no-instrumenter"]])
def test_switching_functions_that_are_running(box, python, options):
    def spun():
        return functions(box)["spin"]["hits"]

    job = start(box, python, LOOPS, *options)
    job.expect("ready")
    box.wait_job("running")
    for turn, (switch, count) in enumerate([("off", 1), ("on", 20), ("off", 300), ("on", 4000)]):
        wait_for(
            lambda s=switch: "for rank 0" in box.perfctl("lines", s, "main", check=False).stdout
        )
        job.send(f"{count}\n")
        job.expect("counted", turn + 1)
    job.send("0\n")
    job.expect("counted", 5)
    box.perfctl("lines", "on", "out", "spin")
    wait_for(lambda: "spin" in functions(box), "lines of a loop with no calls")
    box.perfctl("lines", "off", "*")
    frozen = wait_for(lambda: (now := spun()) == spun() and now, "the hits to stand still")
    job.send("50000\n")
    job.wait()
    assert hits(functions(box)["main"])["value = i"] == 4020
    assert spun() - frozen in (0, 1)  # a hit may have been under way
    assert [change["on"] for change in box.json("lines", "out")["switches"]][-2:] == [True, False]


@EACH_HOOK
def test_an_open_line_counts_live_and_outlives_the_daemon(box, python):
    source = """
        import sys
        def wait():
            print("ready", flush=True)
            sys.stdin.readline()
        wait()
    """
    box.start_daemon()
    job = start(box, python, source, "--lines", "wait")
    job.expect("ready")

    def waited_s():
        found = functions(box)
        return line_with(found["wait"], "readline")["time_s"] if found else 0

    wait_for(lambda: waited_s() > 0.2)
    box.perfctl("lines", "on", "other")
    box.stop_daemon(signal.SIGKILL)
    box.start_daemon()
    before_s = waited_s()
    wait_for(lambda: waited_s() > before_s + 0.2)
    job.wait()
    assert hits(functions(box)["wait"])["sys.stdin.readline()"] == 1
    assert [change["pattern"] for change in box.json("lines", "out")["switches"]] == ["other"]


@EACH_HOOK
def test_text_is_that_of_the_code_that_ran(box, python):
    code = "# \u00e9\r\ndef f():\r\n\treturn '=\x1b[2J' is 1\r\n"
    for name in ("kept", "edited", "gone"):
        (box.work / f"{name}.py").write_text("\ufeff" + code, newline="")
    source = """
        import linecache, os, pathlib, kept, edited, gone
        linecache.clearcache()
        pathlib.Path("edited.py").write_text("# moved\\n\\n\\ndef f():\\n    return 2\\n")
        os.remove("gone.py")
        kept.f(), edited.f(), gone.f()
        pathlib.Path("kept.py").write_text("later = 1\\n" * 5)
    """
    result = measure(box, python, source, "--lines", "f")
    assert result.stderr.count("SyntaxWarning") == 3
    found = functions(box)
    assert [line["text"] for line in found["kept:f"]["lines"]] == code.splitlines()[1:]
    for name in ("edited:f", "gone:f"):
        rows = [(line["line"], line["hits"], line["text"]) for line in found[name]["lines"]]
        assert rows == [(2, 0, None), (3, 1, None)]
    text = box.perfctl("lines", "out").stdout
    assert text.count("No source") == 2
    assert "\x1b" not in text
    rows = list(csv.DictReader(io.StringIO(box.perfctl("lines", "out", "kept:*", "--csv").stdout)))
    assert [(row["name"], row["hits"]) for row in rows] == [("kept:f", "0"), ("kept:f", "1")]


@EACH_HOOK
def test_a_forked_child_and_recording_off(box, python):
    source = """
        import os, perfd
        @perfd.lines
        def main():
            before = 1
            with perfd.recording(False):
                unrecorded = 1
            child = os.fork()
            both = 1
            if child:
                os.wait()
        main()
    """
    measure(box, python, source)
    found = hits(functions(box)["main"])
    assert (found["before = 1"], found["both = 1"], found["os.wait()"]) == (1, 2, 1)
    assert "unrecorded = 1" not in found


@WITH_PACKAGES
def test_greenlets(box, python):
    source = """
        import greenlet
        def idle():
            while True:
                first.switch()
        def main():
            for _ in range(7):
                second.switch()
                after = 1
        first, second = greenlet.getcurrent(), greenlet.greenlet(idle)
        main()
    """
    measure(box, python, source, "--lines", "main")
    assert hits(functions(box)["main"])["after = 1"] == 7


@WITH_PACKAGES
@pytest.mark.plain_only
def test_a_notebooks_cell_has_its_text(box, python):
    source = """
        from IPython import InteractiveShell
        cell = "import perfd\\n@perfd.lines\\ndef f():\\n    return 1\\nf()\\n"
        InteractiveShell().run_cell(cell).raise_error()
    """
    measure(box, python, source, "--no-instrumenter")
    assert hits(functions(box)["f"]) == {"return 1": 1}


def test_the_programs_own_tracer_keeps_working(box):
    source = """
        import sys
        seen = []
        def tracer(frame, event, argument):
            seen.append(event)
            return tracer
        def f():
            return 1
        def main():
            sys.settrace(tracer)
            f()
            sys.settrace(None)
            after = 1
            f()
        main()
        print(*seen)
    """
    assert measure(box, "debian", source, "--lines", "f,main").stdout == "call line return\n"
    assert hits(functions(box)["main"])["after = 1"] == 1
    assert hits(functions(box)["f"]) == {"return 1": 1}
    assert "tracer of its own" in box.perfctl("lines", "out").stdout


def test_patterns(box):
    source = """
        class Grid:
            def step(self): pass
            def log(self): pass
        def step(): pass
        def stepper(): pass
        def other(): pass
        Grid().step(), Grid().log(), step(), stepper(), other()
    """
    run = ["run", "-q", "-o", "out", "--lines", "Grid.*, step", "--lines", "!log,__main__:o*", "--"]
    box.perfctl(*run, *command("debian", write(box, source)))
    assert set(functions(box)) == {"Grid.step", "step", "other"}
    assert set(functions(box, "__main__:step")) == {"step"}
    assert "Grid.step" in box.perfctl("lines", "Grid.*").stdout
    assert 'matches "none"' in box.perfctl("lines", "out", "none").stdout
    assert "Grid.step" in box.perfctl("lines", f"1@{os.geteuid()}").stdout
    assert "no job" in box.perfctl("lines", "1234.0", check=False).stderr


def test_refusals(box):
    assert "--lines must be" in box.perfctl("run", "--lines", ",", "true", check=False).stderr
    job = box.spawn(
        "perfctl",
        "run",
        "-q",
        "-o",
        "out",
        "--",
        interpreter("debian"),
        "-c",
        "import perfd; perfd.counter('ready', 1); open(0).read()",
    )
    wait_for(lambda: any(job["ranks"] for job in box.jobs()))
    for words, reason in (
        (["on", "f"], "runs under python -m perfd"),
        (["on", "x" * 1001], "up to 1000 bytes"),
        (["off", "1"], "needs a PATTERN"),
    ):
        assert reason in box.perfctl("lines", *words, check=False).stderr
    job.wait()
    assert "not running" in box.perfctl("lines", "on", "out", "f", check=False).stderr
    assert "No lines were measured" in box.perfctl("lines", "out").stdout
