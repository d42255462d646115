"""The call tree of programs built with -finstrument-functions, however they leave functions."""

import random

import pytest

from harness import PROGRAMS, calls, need, paths, regions

pytestmark = pytest.mark.sanitize_with(how=["gcc -O2", "clang -O0"])

BUILDS = ["gcc -O0", "gcc -O2", "clang -O0", "clang -O2"]


@pytest.fixture(scope="module")
def build(installation, tmp_path_factory):
    """Builds a program of programs/functions once; a C one knows nothing of perfd."""
    folder = tmp_path_factory.mktemp("functions")

    def build(box, source, how, *flags):
        compiler, *options = how.split()
        program = folder / "".join([source, *how.split(), *flags])
        if source.endswith(".cpp"):
            compiler = {"gcc": "g++", "clang": "clang++"}[compiler]
            flags += tuple(installation.pkg_config("--cflags", "--libs", "perfd-compiler"))
        if not program.exists():
            options += ["-finstrument-functions", "-pthread", "-o", program]
            box.run(need(compiler), PROGRAMS / "functions" / source, *options, *flags)
        return program

    return build


def record(box, *command, **options):
    """The program's output and its --tree report, which must have no warnings."""
    output = box.perfctl("run", "--", *command, **options).stdout
    report = box.json("report", "--tree")
    assert report["job"]["warnings"] == []
    assert report["job"]["dropped_events"] == 0
    return output, report


def tree(report, *outer):
    """Calls by "a/b/c", with the path `outer` left out where a path begins with it."""
    return {
        "/".join(path[len(outer) :] if path[: len(outer)] == outer else ("", *path)): count
        for path, count in calls(report).items()
        if path != outer[: len(path)]
    }


def assert_times_add_up(report):
    rows = paths(report)
    for path, row in rows.items():
        inner = sum(child["inclusive_s"] for at, child in rows.items() if at[:-1] == path)
        if row["kind"] != "root":
            assert row["inclusive_s"] == pytest.approx(row["exclusive_s"] + inner, abs=1e-5), path


@pytest.mark.parametrize("how", [*BUILDS, "gcc -O3 -no-pie -fno-pie", "gcc -Os -flto"])
def test_every_call_is_under_its_caller(box, build, how):
    output, report = record(box, build(box, "calls.c", how), "plain")
    assert tree(report, "main", "plain") == {
        "many_arguments": 100,
        "many_arguments/leaf": 100,
        "inlined": 100,
        "inlined/leaf": 100,
        "growing": 100,
        "growing/inlined": 100,
        "growing/inlined/leaf": 100,
        **{"/".join(["fibonacci"] * (n + 1)): count for n, count in enumerate([1, 2, 4, 6, 2])},
        "compare": int(output),
    }
    assert {row["kind"] for row in report["paths"]} == {"root", "function"}
    assert_times_add_up(report)


@pytest.mark.parametrize("how", [*BUILDS, "gcc -O2 -D_FORTIFY_SOURCE=2"])
def test_longjmp_ends_the_functions_that_it_leaves(box, build, how):
    output, report = record(box, build(box, "calls.c", how), "jumps")
    assert tree(report, "main", "jumps") == {
        "descend": 51,
        "descend/jumper": 1,
        "descend/descend": 50,
        "descend/descend/descend": 50,
        "descend/descend/descend/jumper": 50,
        "roomy": 50,
        "roomy/leaf": 50,
        "on_the_way": 50,
        "on_the_way/jumper": 50,
        "leaf": 50,
    }
    assert paths(report)["main", "jumps"]["exclusive_s"] > 0.99 * float(output)


@pytest.mark.parametrize("how", BUILDS)
def test_a_jump_that_no_library_sees(box, build, how):
    _, report = record(box, build(box, "calls.c", how), "raw_jumps")
    assert tree(report, "main", "raw_jumps") == {
        "raw_descend": 50,
        "raw_descend/raw_descend": 50,
        "raw_descend/raw_descend/raw_jumper": 50,
        "roomy": 25,
        "roomy/leaf": 25,
    }


@pytest.mark.parametrize("how", ["gcc -O2", "clang -O0"])
def test_threads_and_pthread_exit(box, build, how):
    _, report = record(box, build(box, "calls.c", how), "threads")
    assert tree(report) == {
        "main": 1,
        "main/threads": 1,
        "worker": 8,
        "worker/leaf": 80000,
        "quitter": 1,
        "quitter/quit_thread": 1,
        "farewell": 1,
        "farewell/roomy": 1,
        "farewell/roomy/leaf": 1,
    }


def test_a_forked_child_returns_from_its_parents_functions(box, build):
    _, report = record(box, build(box, "calls.c", "gcc -O2"), "forks")
    assert tree(report, "main", "forks") == {"leaf": 1, "spawn": 1, "roomy": 2, "roomy/leaf": 2}
    assert calls(report)["main",] == 1


def test_exit_deep_in_the_stack(box, build):
    _, report = record(box, build(box, "calls.c", "gcc -O2"), "exits")
    assert tree(report, "main", "exits") == {
        "give_up": 1,
        "give_up/last_words": 1,
        "give_up/last_words/leaf": 1,
    }


@pytest.mark.parametrize("scenario", ["interrupted", "signal_stack"])
@pytest.mark.parametrize("how", ["gcc -O2", "clang -O0"])
def test_signal_handlers_are_counted_wherever_they_strike(box, build, how, scenario):
    output, report = record(box, build(box, "calls.c", how), scenario)
    turns, ticks = map(int, output.split())
    counts = calls(report)
    loop = next(path for path in counts if path[-1] == "interrupted")
    assert counts[(*loop, "roomy")] == counts[(*loop, "roomy", "leaf")] == turns
    in_handler = {path: n for path, n in counts.items() if path[-2:] == ("handler", "in_handler")}
    assert sum(in_handler.values()) == ticks
    assert all(path[: len(loop)] == loop for path in in_handler)


def test_a_handler_that_jumps_out_of_the_hooks(box, build):
    box.record(build(box, "calls.c", "gcc -O2"), "timeouts")
    report = box.json("report", "--tree")
    found = {path.removesuffix("/jumping_handler") for path in tree(report, "main", "timeouts")}
    assert found - {"jumping_handler"} == {"roomy", "roomy/leaf", "fibonacci"}
    assert all(row["inclusive_s"] <= report["job"]["wall_s"] * 1.01 for row in report["paths"])


def test_a_coroutine_whose_stack_is_gone(box, build):
    _, report = record(box, build(box, "calls.c", "gcc -O2"), "switches")
    inner = ["", "/coroutine", "/coroutine/leaf", "/coroutine/yield", "/roomy", "/roomy/leaf"]
    starts = ["coroutines", "/coroutines"]  # in the first thread, and in the other
    assert tree(report, "main", "switches") == {at + path: 1 for at in starts for path in inner}


@pytest.mark.parametrize("memory", ["64K", "300K", "64M"])
def test_deep_recursion_keeps_its_count_in_any_memory(box, build, memory):
    box.record(build(box, "calls.c", "gcc -O2"), "deep", env={"PERFD_MEMORY": memory})
    report = box.json("report")
    counts = calls(report)
    assert sum(counts.values()) == 2 + 2 + 3 * 2 * 5000
    assert report["job"]["dropped_events"] == 0
    assert ("(overflow)" in counts) == (memory != "64M")
    assert any("PERFD_MEMORY" in text for text in report["job"]["warnings"]) == (memory != "64M")
    if memory != "64M":  # the calls after the dive are back in their place
        assert calls(box.json("report", "--tree"))["main", "deep", "leaf"] == 2


def test_a_programs_own_malloc_and_strlen(box, build):
    if box.sanitized:
        pytest.skip("AddressSanitizer needs to be the allocator")
    _, report = record(box, build(box, "allocator.c", "gcc -O1", "-fno-builtin"))
    work = {"": 1, "/strlen": 100, "/malloc": 100, "/malloc/carve": 100, "/free": 100}
    found = {path: count for path, count in tree(report).items() if "work" in path}
    assert found == {at + path: n for at in ("work", "main/work") for path, n in work.items()}
    # The start-up of perfd's libraries calls strlen too, but their hooks must not.
    assert {path for path in tree(report) if "strlen" in path} - set(found) <= {"strlen"}


@pytest.mark.parametrize("how", BUILDS)
def test_exceptions_cleanups_and_rethrow(box, build, how):
    _, report = record(box, build(box, "exceptions.cpp", how), "throws")
    assert tree(report, "main", "throws") == {
        "rethrower": 20,
        "rethrower/with_cleanup": 20,
        "rethrower/with_cleanup/thrower": 20,
        "rethrower/with_cleanup/Cleanup::~Cleanup": 20,
        "rethrower/with_cleanup/Cleanup::~Cleanup/leaf": 20,
        "rethrower/roomy": 20,
        "handler": 20,
        "scoped": 20,
        "scoped/scope": 20,
        "scoped/scope/thrower": 20,
        "roomy": 25,
        "thrower": 10,
        "leaf": 5,
    }
    assert_times_add_up(report)


@pytest.mark.parametrize("how", BUILDS)
def test_an_exception_caught_in_the_middle_of_a_recursion(box, build, how):
    _, report = record(box, build(box, "exceptions.cpp", how), "recursion")
    expected = ["/".join(["nest"] * depth) for depth in range(1, 6)]
    expected += [expected[4] + "/thrower", expected[2] + "/roomy"]
    assert tree(report, "main", "recursion") == dict.fromkeys(expected, 10)


@pytest.mark.parametrize("flags", ["", "-static-libstdc++ -static-libgcc"])
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.sanitize_with(compiler="g++")
def test_time_after_a_catch_is_the_catchers(box, compiler, flags):
    source = PROGRAMS / "functions" / "exceptions.cpp"
    box.run("perfd-c++", "-O2", source, *flags.split(), env={"PERFD_CXX": need(compiler)})
    _, report = record(box, "./a.out", "pause_after_catch")
    assert paths(report)["main", "pause_after_catch"]["exclusive_s"] > 0.049


@pytest.mark.parametrize("how", BUILDS)
def test_regions_begun_and_ended_by_helpers(box, build, how):
    _, report = record(box, build(box, "exceptions.cpp", how), "helpers")
    inside = "phase/timer/timer [n=1]"
    assert {path: count for path, count in tree(report, "main", "helpers").items() if count} == {
        "start": 10,
        "phase": 10,
        "phase/Timer::Timer": 10,
        "phase/Timer::Timer/start": 10,
        "phase/timer": 10,
        inside: 10,
        f"{inside}/roomy": 10,
        f"{inside}/Timer::~Timer": 10,
        f"{inside}/Timer::~Timer/stop": 10,
        "phase/Timer::~Timer/stop/leaf": 10,
        "phase/stop": 10,
        "stop/leaf": 10,
    }
    assert paths(report)["main", "helpers", "phase", "timer"]["inclusive_s"] > 0.0199
    assert regions(box.json("report"))["stop"]["calls"] == 20
    assert_times_add_up(report)


def test_a_region_begun_by_a_helper_while_recording_is_off(box, build):
    _, report = record(box, build(box, "exceptions.cpp", "gcc -O2"), "switched_off")
    expected = ["start_unrecorded", "roomy", "stop", "stop/leaf"]
    assert tree(report, "main", "switched_off") == dict.fromkeys(expected, 3)


OPENMP_PROGRAM = """
#define CALLED __attribute__((noinline)) static
static volatile int sink;
CALLED void leaf(void) { sink = 1; }
CALLED void split(int depth) {
    for (int i = 0; depth && i < 2; i++) {
#pragma omp task
        split(depth - 1);
    }
#pragma omp taskwait
    leaf();
}
CALLED void loop(void) {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 100; i++) leaf();
}
int main(void) {
#pragma omp parallel num_threads(3)
    {
        loop();
#pragma omp single
        split(5);
    }
    leaf();
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.sanitize_with(compiler="clang")
def test_functions_in_openmp_loops_and_tasks(box, compiler):
    (box.work / "team.c").write_text(OPENMP_PROGRAM)
    box.run("perfd-instrument", need(compiler), "-O2", "-fopenmp", "team.c")
    box.perfctl("run", "--openmp", "--", "./a.out", env={"KMP_BLOCKTIME": 0})
    report = box.json("report", "--tree")
    assert report["job"]["warnings"] == []
    counts = {}
    for path, count in calls(report).items():
        functions = [name for name in path if not name.startswith("omp ")]
        if path[-1] == "leaf":
            counts["/".join(functions)] = counts.get("/".join(functions), 0) + count
    assert counts.pop("main/leaf") == 1
    assert counts.pop("main/loop/leaf") == 100
    assert sum(counts.values()) == 63
    assert all(path.startswith("main/split/") for path in counts)


RANDOM_PROGRAM = """
#include <csetjmp>
#include <cstdio>
#define UNHOOKED static inline __attribute__((no_instrument_function, always_inline))
static char path[4096];
static unsigned state = 1;
static jmp_buf *landing;
UNHOOKED unsigned draw(unsigned n) { state = state * 1103515245 + 12345; return (state >> 16) % n; }
UNHOOKED void note(int depth, char name) { path[depth] = name; printf("%.*s\\n", depth + 1, path); }
UNHOOKED void escape() { ESCAPE; }
struct z { int depth; __attribute__((noinline)) ~z() { note(depth, 'z'); } };
"""


def random_program(seed, jumps, inlines):
    """Functions a to l call each other at random, escape, and print the path of each call.
    Some have an object, whose destructor is z."""
    choose = random.Random(seed)
    names = "abcdefghijkl"
    catchers = set(choose.sample(names, 4)) | {"a"}
    escape = "longjmp(*landing, 1)" if jumps else "throw 1"
    text = RANDOM_PROGRAM.replace("ESCAPE", escape)
    for name in names:
        is_fixed = not inlines or choose.random() < 0.5
        text += f"static {'__attribute__((noinline))' * is_fixed} void {name}(int depth);\n"
    text += f"static void (*volatile table[])(int) = {{{', '.join(names)}}};\n"
    for name in names:
        callees = [*choose.sample(names, 2), f"table[draw({len(names)})]"]
        body = "".join(f"if (depth < 7 && draw(3)) {callee}(depth + 1);" for callee in callees)
        body += "if (!draw(5)) escape();"
        if not jumps and choose.random() < 0.5:
            body = "const z guard{depth + 1};" + body
        if name in catchers and jumps:
            body = f"""jmp_buf here, *volatile outer = landing; for (volatile int n = 0; n < 2; n++)
                {{ landing = &here; if (!setjmp(here)) {{ {body} }} }} landing = outer;"""
        elif name in catchers:
            body = f"for (int n = 0; n < 2; n++) try {{ {body} }} catch (int) {{}}"
        room = choose.choice([1, 40, 300, 5000])
        text += f"""static void {name}(int depth) {{ volatile char room[{room}]; room[0] = 0;
            note(depth, '{name}'); {body} }}\n"""
    return text + "int main() { for (int turn = 0; turn < 40; turn++) a(0); }\n"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("compiler", "jumps", "inlines"),
    [
        ("g++ -O3 -finstrument-functions", True, True),
        ("g++ -O2 -finstrument-functions", False, True),
        ("clang++ -O2 -finstrument-functions", True, True),
        ("clang++ -O2 -finstrument-functions", False, False),
        ("clang++ -O0 -finstrument-functions", False, False),
        ("clang++ -O2 -finstrument-functions -static-libstdc++ -no-pie -fno-pie", False, False),
        ("perfd-instrument clang++ -O2", False, False),
    ],
)
@pytest.mark.sanitize_with(seed=0)
@pytest.mark.sanitize_first(4)
def test_random_programs_agree_with_their_own_log(box, compiler, jumps, inlines, seed):
    (box.work / "random.cpp").write_text(random_program(seed, jumps, inlines))
    box.run(*compiler.split(), "random.cpp")
    output, report = record(box, "./a.out")
    expected = {}
    for line in output.split():
        path = "/".join(line).replace("z", "z::~z")
        expected[path] = expected.get(path, 0) + 1
    assert len(expected) > 100
    assert tree(report, "main") == expected


OWN_HOOKS = """
#define PLAIN __attribute__((no_instrument_function))
int enters, exits;
PLAIN void __cyg_profile_func_enter(void *function, void *site) { enters++; }
PLAIN void __cyg_profile_func_exit(void *function, void *site) { exits++; }
__attribute__((constructor)) static void early(void) {}
"""
USES_OWN_HOOKS = """
#include <stdio.h>
extern int enters, exits;
static void work(void) {}
int main(void) { work(); work(); printf("%d %d", enters, exits); }
"""


@pytest.mark.parametrize("compiler", ["gcc", "perfd-cc"])
def test_hooks_in_a_library_of_the_program_are_still_called(box, compiler):
    (box.work / "own.c").write_text(OWN_HOOKS)
    (box.work / "main.c").write_text(USES_OWN_HOOKS)
    box.run("gcc", "-finstrument-functions", "-shared", "-fPIC", "own.c", "-o", "libown.so")
    box.run(compiler, "-finstrument-functions", "main.c", box.work / "libown.so")
    output, report = record(box, "./a.out")
    assert output == box.run("./a.out").stdout == "4 3"
    assert tree(report, "main")["work"] == 2
