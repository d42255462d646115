"""The trees that the hook builds, against cProfile and against the programs' own counts."""

import json
from collections import Counter

import pytest

from harness import PROGRAMS, calls
from kits.pythons import (
    EACH_HOOK,
    MAIN,
    WITH_PACKAGES,
    interpreter,
    outline,
    profile,
    seconds,
    total_calls,
    write,
)

REAL_PROGRAM = """
    import argparse, ast, difflib, fractions, inspect, pprint, sys, textwrap, tomllib
    def work():
        text = inspect.getsource(textwrap)
        again = ast.unparse(ast.parse(text))
        difflib.HtmlDiff().make_table(text.splitlines()[:90], again.splitlines()[:40])
        pprint.pformat(tomllib.loads("[a]\\nb = [1, 2.5, {c = 'd'}]\\n" + "[[e]]\\nf = 1\\n" * 30))
        sum(fractions.Fraction(1, n) for n in range(1, 200))
        argparse.ArgumentParser(description=text[:2000]).format_help()
    work()  # fills the caches
    def measured():
        work()
    if len(sys.argv) == 1:
        measured()
    else:
        import cProfile, json, os
        profiler = cProfile.Profile()
        profiler.runcall(measured)
        print(json.dumps([
            (row.code if isinstance(row.code, str) else ":" + row.code.co_qualname, row.callcount)
            for row in profiler.getstats()
        ]))
"""


def bare_name(name):
    """What cProfile and perfd agree on: a function's qualname, and a C function's last word."""
    if name.startswith("<built-in method __new__ of"):
        return "__new__"
    if name.startswith("<method '"):
        return name.split("'")[1]
    return name.rstrip(">").split()[-1].split(".")[-1] if name[0] == "<" else name.split(":")[-1]


@EACH_HOOK
@pytest.mark.plain_only
def test_counts_equal_cprofiles(box, python):
    env = {"PYTHONHASHSEED": 0}
    _, report = profile(box, python, REAL_PROGRAM, env=env)
    peer = json.loads(box.run(interpreter(python), "script.py", "peer", env=env).stdout)
    functions = {name[1:] for name, _ in peer if name[0] == ":"}
    expected, found = Counter(), Counter()
    for name, count in peer:
        expected[bare_name(name)] += count
    del expected["disable"]
    for path, count in calls(report).items():
        if "__main__:measured" in path:
            name = bare_name(path[-1])
            found[name if name in functions else name.split(".")[-1]] += count
    assert found == expected
    assert len(found) > 200


@EACH_HOOK
def test_names(box, python):
    source = """
        import collections, math, library
        class List(list):
            def method(self):
                self.append(math.sqrt(len(self)))
                (lambda: dict.fromkeys("a"))()
                collections.deque().append(1)
        List().method()
    """
    write(box, "def f(): pass\nf()", "library.py")
    result, report = profile(box, python, source)
    counts = calls(report)
    assert {path[2:] for path in counts if path[1:2] == ("__main__:List.method",)} == {
        (),
        ("builtins:len",),
        ("math:sqrt",),
        ("builtins:list.append",),
        ("collections:deque.append",),
        ("__main__:List.method.<locals>.<lambda>",),
        ("__main__:List.method.<locals>.<lambda>", "builtins:dict.fromkeys"),
    }
    assert counts[MAIN, "importlib:import", "library:<module>", "library:f"] == 1
    assert not [path for path in counts if path[-1].startswith(("perfd", "importlib.", "_frozen"))]
    assert {path[0] for path in counts} <= {MAIN, "threading:_shutdown"}
    assert result.stderr == ""


@EACH_HOOK
def test_recursion_exceptions_generators_and_threads(box, python):
    source = """
        import _thread, threading
        def leaf(): pass
        def down(n):
            if n == 0:
                sorted([1], key=lambda x: 1 / 0)
            down(n - 1)
        def items():
            try:
                yield leaf()
                yield leaf()
            except KeyError:
                yield leaf()
        def first(generator): next(generator)
        def second(generator): generator.throw(KeyError)
        def work(done):
            for _ in range(1000): leaf()
            done.release()
        try:
            down(2)
        except ZeroDivisionError:
            leaf()
        generator = items()
        first(generator), second(generator)
        def finish(): list(generator)
        finish()
        done = threading.Semaphore(0)
        for _ in range(3): threading.Thread(target=work, args=(done,)).start()
        _thread.start_new_thread(work, (done,))
        for _ in range(4): done.acquire()
    """
    _, report = profile(box, python, source)
    assert outline(report) == {
        "down": 1,
        "down>down": 1,
        "down>down>down": 1,
        "down>down>down>down.<locals>.<lambda>": 1,
        "leaf": 1,
        **{
            caller + rest: 1
            for caller in ("first", "second")
            for rest in ("", ">items", ">items>leaf")
        },
        "finish": 1,
        "finish>items": 1,
        "work": 4,
        "work>leaf": 4000,
    }


@EACH_HOOK
@pytest.mark.parametrize("options", [[], ["--no-instrumenter"]])
@pytest.mark.sanitize_with(options=[[]])
def test_a_suspended_coroutine_and_its_regions_are_not_charged(box, python, options):
    source = """
        import asyncio, contextlib, perfd, time
        @contextlib.asynccontextmanager
        async def phase():
            with perfd.region("phase"):
                await asyncio.sleep(0)
                yield
        async def waiter(event):
            async with phase():
                with perfd.region("wait"):
                    await event.wait()
                    with perfd.region("woken"): pass
        @perfd.region("busy")
        async def busy(event):
            await asyncio.sleep(0.01)
            time.sleep(0.5)
            event.set()
        async def main():
            event = asyncio.Event()
            await asyncio.gather(waiter(event), waiter(event), busy(event))
        asyncio.run(main())
    """
    result, report = profile(box, python, source, *options)
    nesting = Counter()
    for path, count in calls(report).items():
        if ":" not in path[-1]:
            nesting[tuple(name for name in path if ":" not in name)] += count
    assert nesting == {
        ("phase",): 2,
        ("phase", "wait"): 2,
        ("phase", "wait", "woken"): 2,
        ("busy",): 1,
    }
    assert seconds(report, "busy") >= 0.5
    for name in ("wait", "phase", "__main__:waiter"):
        assert seconds(report, name) < 0.25
    assert result.stderr == ""


@WITH_PACKAGES
def test_greenlets_have_stacks_of_their_own(box, python):
    source = """
        import time
        from greenlet import greenlet
        def leaf(): pass
        def wait(other): other.switch()
        def idle():
            wait(two)
            leaf()
        def busy():
            time.sleep(0.5)
            wait(one)
        def main():
            one.switch()
            leaf()
        one, two = greenlet(idle), greenlet(busy)
        main()
    """
    _, report = profile(box, python, source)
    expected = ["main", "main>leaf", "idle", "idle>wait", "idle>leaf", "busy", "busy>wait"]
    assert outline(report) == dict.fromkeys(expected, 1)
    assert seconds(report, "__main__:idle") < 0.25 < seconds(report, "__main__:busy")


@EACH_HOOK
def test_the_programs_own_profilers_and_debugger_work_beside_perfd(box, python):
    source = """
        import cProfile, io, pdb, profile, sys, threading
        def leaf(): return len("")
        def own():
            events = []
            sys.setprofile(lambda frame, event, argument: events.append(event))
            leaf()
            sys.setprofile(None)
            print(events[:4], sys.getprofile())
        def peer():
            with cProfile.Profile() as profiler:
                leaf(), leaf()
            print([row.callcount for row in profiler.getstats() if row.code is leaf.__code__])
        def debugged():
            output = io.StringIO()
            pdb.Pdb(stdin=io.StringIO("p 6 * 7\\nc\\n"), stdout=output).runcall(leaf)
            print("42" in output.getvalue())
        own(), peer(), debugged(), leaf()
        def slow(): profile.Profile().runcall(leaf)
        threading.Thread(target=slow).start()
    """
    result, report = profile(box, python, source)
    plain = box.run(interpreter(python), "script.py")
    assert (result.stdout, result.stderr) == (plain.stdout, plain.stderr)
    found = outline(report)
    assert [found[f"{path}leaf"] for path in ("own>", "debugged>", "slow>", "")] == [1] * 4
    assert found["peer>leaf"] == 2


def test_a_thread_that_loses_the_profile_hook_is_reported(box):
    source = """
        import cProfile, threading, time
        def work(): cProfile.Profile().enable(); time.sleep(0.5)
        threading.Thread(target=work).start()
    """
    result, report = profile(box, "debian", source)
    assert "profiler of its own in a thread" in result.stderr
    assert seconds(report, "__main__:work") < 0.25


@WITH_PACKAGES
@pytest.mark.plain_only
def test_coverage_works_beside_perfd(box, python):
    write(box, "def f(x):\n    if x:\n        return 1\n    return 2\nf(1)\n", "covered.py")
    source = """
        import coverage
        measurement = coverage.Coverage(data_file=None)
        measurement.start()
        import covered
        measurement.stop()
        print(measurement.analysis(covered)[2])
    """
    result, report = profile(box, python, source)
    assert (result.stdout, total_calls(report, "covered:f")) == ("[4]\n", 1)


@EACH_HOOK
@pytest.mark.parametrize(("seed", "rules"), [(1, ""), (2, "exclude __main__:(noise|step|resume)")])
def test_a_random_walk_gives_the_tree_that_it_keeps_itself(box, python, seed, rules):
    command = [interpreter(python), "-m", "perfd", PROGRAMS / "python_walk.py", seed]
    options = ["--filter", write(box, rules, "rules")] if rules else []
    result = box.perfctl("run", "-o", "out", *options, "--", *command, *["hide"] * bool(rules))
    watched = {"plain", "noise", "thrower", "walker", "walk", "r", "sorted"}
    found = Counter()
    for path, count in calls(box.json("report", "out", "--tree")).items():
        names = [name.split(":")[-1] for name in path]
        if names[-1] in watched and "import" not in names:
            found[">".join(name for name in names if name in watched)] += count
    assert +found == json.loads(result.stdout)
    assert len(found) > 300


@EACH_HOOK
def test_the_import_of_an_installed_library_is_one_row_unless_asked_for(box, python):
    write(box, "import fractions\ndef own(): pass\nown()\n", "mine.py")
    source = "import mine, fractions\nfractions.Fraction(1, 2)\n"
    body = (MAIN, "importlib:import", "mine:<module>")
    library = (*body, "importlib:import", "fractions:<module>")

    def inside(report):
        rows = [row for row in report["paths"] if row["kind"] == "python"]
        return [row for row in rows if library[-1] in row["path"][:-1]]

    _, report = profile(box, python, source)
    expected = (library, (*body, "mine:own"), (MAIN, "fractions:Fraction.__new__"))
    assert [calls(report)[path] for path in expected] == [1, 1, 1]
    assert not inside(report)
    assert len(inside(profile(box, python, source, "--imports")[1])) > 50
