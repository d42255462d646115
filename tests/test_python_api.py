"""The package's API, its Score-P stand-ins, the cell magic, and filters on Python functions."""

import shutil

import pytest

from harness import PROJECT, calls, mpirun, regions, wait_for
from kits.pythons import (
    EACH_HOOK,
    MAIN,
    WITH_PACKAGES,
    interpreter,
    outline,
    package_path,
    profile,
    seconds,
    total_calls,
    write,
)

WHOLE_API = """
    import perfd
    def leaf(): pass
    @perfd.region("solve")
    def solve(n):
        "Documented."
        return n + 1
    @perfd.region
    def items():
        yield (yield 1)
    with perfd.region("step"):
        perfd.parameter("n", 64)
        perfd.work(flops=1000, bytes=80)
        assert solve(1) == 2 and solve.__doc__ == "Documented."
    generator = items()
    assert (next(generator), generator.send(5), list(generator)) == (1, 5, [])
    perfd.counter("residual", 0.25)
    perfd.metadata("mesh", 12)
    with perfd.recording(False), perfd.region("unseen"):
        leaf()
    with perfd.instrumenter(False), perfd.region("seen"):
        leaf()
    leaf()
    print(perfd.is_active())
"""


@EACH_HOOK
def test_the_whole_api(box, python):
    result, report = profile(box, python, WHOLE_API)
    assert (result.stdout, result.stderr) == ("True\n", "")
    assert outline(report) == {
        "step": 1,
        "step>step [n=64]": 1,
        "step>step [n=64]>solve": 1,
        "step>step [n=64]>solve>solve": 1,
        "items": 1,
        "items>items": 3,
        "seen": 1,
        "leaf": 1,
    }
    flat = box.json("report", "out-0")
    assert regions(flat)["step"]["counters"]["flops"]["inclusive"] == 1000
    assert "residual" in str(flat)
    assert "mesh" in str(flat)


@EACH_HOOK
@pytest.mark.parametrize("has_native_parts", [True, False])
def test_it_is_harmless_under_plain_python(box, daemon, python, has_native_parts):
    env = package_path(box)
    if not has_native_parts:
        shutil.copytree(PROJECT / "python/perfd", box.work / "perfd")
    source = (
        WHOLE_API + "    with open('/proc/self/maps') as f: assert 'libperfd' not in f.read()\n"
    )
    result = box.run(interpreter(python), "-Xdev", write(box, source), env=env)
    assert (result.stdout, result.stderr, box.jobs()) == ("False\n", "", [])


def test_regions_need_only_perfctl_run(box):
    directory = box.record(interpreter("debian"), write(box, WHOLE_API))
    counts = calls(box.json("report", directory))
    assert counts == dict.fromkeys(["step", "step [n=64]", "solve", "items", "seen"], 1)


@EACH_HOOK
def test_regions_need_not_nest_with_functions(box, python):
    source = """
        import contextlib, perfd, time
        def leaf(): pass
        def start(): perfd.begin("r")
        def stop():
            perfd.end("r")
            leaf()
        @contextlib.contextmanager
        def managed():
            with perfd.region("m"): yield
        def items():
            with perfd.region("g"):
                yield
                leaf()
        def main():
            start(), leaf(), stop()
            with managed(): leaf()
            for _ in items(): time.sleep(0.5)
            perfd.end("never begun")
        main()
    """
    result, report = profile(box, python, source)
    assert {path: count for path, count in outline(report).items() if count} == {
        "main": 1,
        "main>start": 1,
        "main>start>r": 1,
        "main>r>leaf": 1,
        "main>r>stop": 1,
        "main>stop>leaf": 1,
        "main>managed": 1,
        "main>managed>m": 1,
        "main>m>leaf": 1,
        "main>m>managed": 1,
        "main>items": 2,
        "main>items>g": 1,
        "main>items>g>leaf": 1,
    }
    assert seconds(report, "g") < 0.25
    assert report["job"]["warnings"] == [
        'the end of "never begun" was ignored, since it was not open'
    ]
    assert "never begun" in result.stderr


@EACH_HOOK
def test_the_instrumenter_is_switched_in_the_middle_of_functions(box, python):
    source = """
        import perfd, time
        def leaf(): return len("")
        def on(): perfd.instrumenter(True)
        def off(): perfd.instrumenter(False)
        def outer():
            leaf(), off(), leaf()
        leaf(), on(), leaf(), outer()
        time.sleep(0.5)
        with perfd.instrumenter(True): leaf()
        leaf()
    """
    _, report = profile(box, python, source, "--no-instrumenter")
    assert outline(report) == {"leaf": 2, "outer": 1, "outer>leaf": 1, "outer>off": 1}
    assert total_calls(report, "builtins:len") == 3
    assert seconds(report, "__main__:outer") < 0.25


@EACH_HOOK
def test_a_filter_drops_functions_and_keeps_what_they_call(box, python):
    source = """
        import perfd, time
        def leaf(): pass
        def noise(): leaf(); return len("")
        def noisy_items():
            with perfd.region("r"): yield
        def apply(function): function()
        for _ in range(1000): noise(), apply(noise)
        apply(time.time)
        for _ in noisy_items(): time.sleep(0.5)
    """
    write(box, "exclude __main__:nois.*\n", "rules")
    _, report = profile(box, python, source, run_options=["--filter", "rules"])
    assert outline(report) == {"leaf": 1000, "apply": 1001, "apply>leaf": 1000, "r": 1}
    assert [total_calls(report, name) for name in ("builtins:len", "time:time")] == [2000, 1]
    assert seconds(report, "r") < 0.25


@EACH_HOOK
def test_a_live_filter_reaches_a_thread_while_the_main_one_waits(box, daemon, python):
    source = """
        import sys, threading
        def leaf(): pass
        def serve():
            for line in sys.stdin:
                for _ in range(int(line)): leaf()
                print("done", line, end="", flush=True)
        thread = threading.Thread(target=serve)
        thread.start(), thread.join()
    """
    command = [interpreter(python), "-m", "perfd", write(box, source)]
    job = box.spawn("perfctl", "run", "-o", "out", "--", *command)
    rules = write(box, "exclude __main__:leaf|.*print|.*readline\n", "rules")
    for count, change in ((1, ["set", "1", rules]), (1000, ["clear", "1"]), (20, None)):
        job.send(f"{count}\n")
        job.expect(f"done {count}")
        wait_for(lambda: "__main__:leaf" in calls(box.json("report")))
        if change:
            box.perfctl("filter", *change)
    job.wait()
    report = box.json("report", "out")
    assert calls(report)["__main__:leaf"] == 21
    [leaf] = [row for row in report["filtered"] if row["name"] == "__main__:leaf"]
    assert leaf["has_row"]
    assert leaf["unrecorded_calls"] == (1000 if python == "debian" else None)


SCOREP_SCRIPT = """
    import scorep.instrumenter, scorep.user
    def leaf(): pass
    @scorep.user.region()
    def unnamed(): pass
    @scorep.instrumenter.disable("quiet")
    def quiet(): leaf(), unnamed()
    with scorep.user.region("a"):
        scorep.user.parameter_int("n", 3)
        unnamed()
    scorep.user.region_begin("b", "file.py", 1), quiet(), scorep.user.region_end("b")
    scorep.user.disable_recording(), leaf(), scorep.user.enable_recording()
    with scorep.instrumenter.enable("no change"): leaf()
    scorep.user.force_finalize()
"""


@EACH_HOOK
def test_a_script_for_score_p_runs_unchanged(box, python):
    result, report = profile(box, python, SCOREP_SCRIPT)
    assert result.stderr == ""
    assert {
        path[1:]: count
        for path, count in calls(report).items()
        if path[-1].startswith(("user", "__main__")) and path != (MAIN,)
    } == {
        ("user:a",): 1,
        ("user:a", "user:a [n=3]"): 1,
        ("user:a", "user:a [n=3]", "__main__:unnamed"): 1,
        ("user:b",): 1,
        ("user:b", "user_instrumenter:quiet"): 1,
        ("user:b", "user_instrumenter:quiet", "__main__:unnamed"): 1,
        ("__main__:leaf",): 1,
    }


def test_the_stand_ins_yield_to_score_p_and_exist_only_under_perfd(box):
    code = "import perfd, scorep"
    result = box.perfctl("run", "--", interpreter("debian"), "-c", code, check=False)
    assert "No module named 'scorep'" in result.stderr
    write(box, "print('the real one')", "installed/scorep.py")
    result, _ = profile(box, "debian", code, env={"PYTHONPATH": "installed"})
    assert result.stdout == "the real one\n"


@WITH_PACKAGES
@pytest.mark.plain_only
def test_the_cell_magic_shows_the_cell_alone(box, python):
    source = """
        import perfd
        %load_ext perfd
        def leaf(): return 42
        cell = "with perfd.region('mine'):\\n    for _ in range({}): leaf()\\nx = leaf()\\nx"
        for count in (1234, 7):
            print("value", get_ipython().run_cell_magic("perfd", "--top 9", cell.format(count)), x)
    """
    script = write(box, source, "cells.ipy")
    result = box.run(interpreter(python), "-m", "IPython", script, env=package_path(box))
    cells = result.stdout.split("value 42 42\n")
    for cell, count in zip(cells, ("1,234", "7", None), strict=True):
        rows = {tuple(line.split()[-2:]) for line in cell.splitlines()[2:]}
        mine = {("2", MAIN), ("1", "mine"), (count, "__main__:leaf"), ("1", "__main__:leaf")}
        assert rows == (mine if count else set())


@pytest.mark.plain_only
def test_the_example(box):
    command = [interpreter("debian"), "-m", "perfd", PROJECT / "examples/heat.py", 20]
    counts = calls(box.json("report", box.record(*mpirun(2), *command)))
    assert (counts["step"], counts["__main__:exchange"], counts["MPI_Sendrecv"]) == (40, 40, 80)


@EACH_HOOK
def test_a_call_site_of_an_excluded_function_still_shows_its_later_c_calls(box, python):
    source = """
        class Quiet:
            def append(self, item): pass
        def by_method(box):
            for _ in range(1000): box.append(1)
        def by_variable():
            for fun in (len, ord):
                for _ in range(1000): fun("a")
        def by_choice():
            for i in range(2000): (len, ascii)[i // 1000]("a")
        def by_result():
            for i in range(2000): pick(i)("a")
        def pick(i): return pick_later if i < 1000 else hash
        def pick_later(text): pass
        pick_later.__name__ = "pick"
        by_method(Quiet()), by_method([]), by_variable(), by_choice(), by_result()
    """
    write(box, "exclude __main__:(Quiet.*|pick.*)\nexclude builtins:len\n", "rules")
    _, report = profile(box, python, source, run_options=["--filter", "rules"])
    names = ("list.append", "ord", "ascii", "hash")
    assert [total_calls(report, f"builtins:{name}") for name in names] == [1000] * 4
    assert "never" not in box.perfctl("filter", "show", "out-0").stdout


@EACH_HOOK
def test_what_passes_under_plain_python_does_not_end_a_measured_run(box, python):
    source = """
        import functools, pickle, perfd
        @perfd.region("cached")
        @functools.lru_cache
        def cached(x): "Its text."
        @perfd.region("class")
        class Shape:
            @perfd.region("static")
            @staticmethod
            def static(x): return x
            @perfd.region
            @classmethod
            def make(cls): return cls()
            @perfd.region("method")
            @functools.lru_cache
            def method(self, x): return x
            size = perfd.region("size")(len)
        shape = Shape.make()
        print(isinstance(shape, Shape), shape.static(1), shape.method(2), shape.size("abc"))
        print(cached(1), cached.cache_info(), cached.__doc__, cached.__module__)
        print(pickle.loads(pickle.dumps(cached)) is cached)
        with perfd.region(5): perfd.parameter(1, 2)
        perfd.begin(name="by keyword"), perfd.end(name="by keyword")
        perfd.counter("residual", None), perfd.work(10**400)
    """
    result, report = profile(box, python, source)
    plain = box.run(interpreter(python), "script.py", env=package_path(box))
    assert result.stdout == plain.stdout
    for name in ("cached", "static", "Shape.make", "method", "size", "5", "by keyword"):
        assert total_calls(report, name) == 1, name
    assert "no real number" in box.perfctl("report", "out-0").stdout + result.stderr
