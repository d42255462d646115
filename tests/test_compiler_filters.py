"""Filters on instrumented functions: by source file at run time, and in the compiler wrappers."""

import fnmatch
import os
import random
import re

import pytest

from harness import PROGRAMS, calls

HOOKS = "-finstrument-functions"
ROOT = PROGRAMS.parents[1]

# Many names and files are parts of others, and two static functions share their name and file name.
SOURCES = {
    "include/a.h": """
        #define CALLED __attribute__((noinline))
        CALLED inline void dot() { asm(""); }
        template <class A, class B> struct Pair { CALLED Pair() { asm(""); } };""",
    "include/data.h": """
        CALLED inline void dot_all() { dot(); asm(""); }
        #define TWINS CALLED static void one() { asm(""); } CALLED static void two() { one(); }""",
    "left/util.cpp": """
        #include "../include/a.h"
        CALLED static void helper() { dot(); }
        void left() { helper(); }""",
    "right/util.cpp": """
        #include "a.h"
        CALLED static void helper() { Pair<int, char>(); }
        void right() { helper(); helper(); }""",
    "main.cpp": """
        #include "a.h"
        #include "data.h"
        TWINS
        void left(), right();
        namespace n { CALLED void scale(int) { dot(); } CALLED void scale(double) { asm(""); } }
        int main(int count, char **) {
            left(); right(); dot_all(); two(); n::scale(count); n::scale(1.0 * count); }""",
}
UNITS = [name for name in SOURCES if name.endswith(".cpp")]

# By the name in reports: Score-P's name, the symbol, the file and the calls.
FUNCTIONS = {
    "main": ("main", "main", "main.cpp", 1),
    "one": ("one()", "_ZL3onev", "main.cpp", 1),
    "two": ("two()", "_ZL3twov", "main.cpp", 1),
    "n::scale(int)": ("n::scale(int)", "_ZN1n5scaleEi", "main.cpp", 1),
    "n::scale(double)": ("n::scale(double)", "_ZN1n5scaleEd", "main.cpp", 1),
    "dot": ("dot()", "_Z3dotv", "include/a.h", 3),
    "Pair<int, char>::Pair": ("Pair<int, char>::Pair()", "_ZN4PairIicEC2Ev", "include/a.h", 2),
    "dot_all": ("dot_all()", "_Z7dot_allv", "include/data.h", 1),
    "left": ("left()", "_Z4leftv", "left/util.cpp", 1),
    "right": ("right()", "_Z5rightv", "right/util.cpp", 1),
    "helper 1": ("helper()", "_ZL6helperv", "left/util.cpp", 1),
    "helper 2": ("helper()", "_ZL6helperv", "right/util.cpp", 2),
}


@pytest.fixture
def box(box):
    for name, text in SOURCES.items():
        (box.work / name).parent.mkdir(exist_ok=True)
        (box.work / name).write_text(text + "\n")
    return box


def write_scorep(box, rules):
    """A rule is (action, what it looks at, pattern). Returns the names that remain."""
    text = ""
    for action, field, pattern in rules:
        block = f"SCOREP_{'FILE' if field == 'file' else 'REGION'}_NAMES"
        words = [action, *["MANGLED"] * (field == "symbol"), pattern.replace(" ", "\\ ")]
        text += f"{block}_BEGIN\n  {' '.join(words)}\n{block}_END\n"
    (box.work / "app.filter").write_text(text)
    kept = set()
    for name, (full, symbol, file, _) in FUNCTIONS.items():
        fields = {"name": full, "symbol": symbol, "file": str(box.work / file)}
        last = {
            field == "file": action
            for action, field, pattern in rules
            if fnmatch.fnmatchcase(fields[field], pattern)
        }
        if "EXCLUDE" not in last.values():
            kept.add(name)
    return kept


def random_rules(box, seed):
    choose = random.Random(seed)
    patterns = {
        "name": ["dot*", "*t()", *(row[0] for row in FUNCTIONS.values())],
        "symbol": ["_ZL*", *(row[1] for row in FUNCTIONS.values())],
        "file": ["*/include/*", "*a.h", *(str(box.work / name) for name in SOURCES)],
    }
    fields = ["file", "name", "symbol", *choose.choices(list(patterns), k=3)]
    actions = ["EXCLUDE"] * 5 + ["INCLUDE"]
    return [(a, f, choose.choice(patterns[f])) for a, f in zip(actions, fields, strict=True)]


def profile(box, warnings=0, **options):
    report = box.json("report", box.record("./a.out", **options))
    assert len(report["job"]["warnings"]) == warnings, report["job"]["warnings"]
    counts = {f"helper {n}" if "helper" in name else name: n for name, n in calls(report).items()}
    return (counts, report["job"]["warnings"]) if warnings else counts


def counts_of(names):
    return {name: FUNCTIONS[name][3] for name in names}


def build(box, compiler, *flags, link=(), **options):
    objects = [f"{number}.o" for number in range(len(UNITS))]
    for unit, output in zip(UNITS, objects, strict=True):
        result = box.run(
            *compiler.split(), "-Iinclude", *flags, "-c", unit, "-o", output, **options
        )
        assert result.stderr == ""
    box.run(*compiler.split(), *link, *objects, **options)


def hooked(box):
    """The symbols of the functions that call a hook."""
    parts = re.split(r"^\w+ <(.*)>:$", box.run("objdump", "-d", "a.out").stdout, flags=re.M)
    return {
        name.replace("C1E", "C2E")
        for name, code in zip(parts[1::2], parts[2::2], strict=True)
        if "<__cyg_profile_func_" in code and not name.startswith((".", "__cyg"))
    }


@pytest.mark.parametrize(
    "how",
    [
        "g++ -O2 -g",
        "g++ -O0 -gdwarf-4",
        "g++ -O2 -g1 -flto",
        "g++ -O2 -g -gsplit-dwarf -no-pie",
        "clang++ -O2 -g",
        "clang++ -O0 -gdwarf-4",
    ],
)
def test_file_rules_at_run_time(box, how):
    build(box, how, HOOKS)
    for seed in range(3):
        kept = write_scorep(box, random_rules(box, seed))
        assert profile(box, env={"PERFD_FILTER": box.work / "app.filter"}) == counts_of(kept)


@pytest.mark.parametrize(
    ("flags", "then", "words"),
    [
        ("-g0", [], "no debug information; build them with -g"),
        ("-g -gz", [], "is compressed"),
        (
            "-g",
            [
                "objcopy --only-keep-debug a.out dbg",
                "objcopy -g --keep-file-symbols --add-gnu-debuglink=dbg a.out",
            ],
            "separate file",
        ),
    ],
)
def test_functions_with_no_known_file_pass_with_a_warning(box, flags, then, words):
    build(box, f"g++ {flags}", HOOKS)
    for command in then:
        box.run(*command.split())
    env = {"PERFD_FILTER": box.work / "app.filter"}
    kept = write_scorep(box, [("EXCLUDE", "name", "dot*")])
    assert profile(box, env=env) == counts_of(kept)
    write_scorep(box, [("EXCLUDE", "name", "dot*"), ("EXCLUDE", "file", "*")])
    counts, [warning] = profile(box, warnings=1, env=env)
    assert counts == counts_of(kept)
    assert "functions of a.out, such as main, pass the filter's file rules" in warning
    assert words in warning


@pytest.fixture(scope="module")
def print_sources(module_box):
    parts = [ROOT / "client-lib" / "compiler" / f"{n}.c" for n in ("dwarf", "elf_file", "lines")]
    flags = ["-D_GNU_SOURCE", f"-I{ROOT}", "-fsanitize=address,undefined", "-fno-sanitize-recover"]
    module_box.run("gcc", *flags, PROGRAMS / "functions" / "print_sources.c", *parts)
    return module_box.work / "a.out"


@pytest.mark.parametrize(
    "how",
    [
        "g++ -O2 -g -ffunction-sections -Wl,--gc-sections",
        "g++ -O1 -gdwarf-2 -fuse-ld=gold",
        "g++ -O1 -gdwarf-4 -fdebug-types-section",
        "clang++ -O2 -gdwarf-5 -gdwarf64",
        "clang++ -O0 -gdwarf-4",
    ],
)
def test_each_file_is_found_and_damage_does_no_harm(box, print_sources, how):
    box.run(*how.split(), HOOKS, "-Iinclude", *UNITS)
    found = dict(
        row.split(" ", 1) for row in box.run(print_sources, "a.out", 300).stdout.splitlines()
    )
    symbols = {row[1] for row in FUNCTIONS.values()}
    rows = [row.split() for row in box.run("nm", "a.out").stdout.splitlines()]
    names = {row[0].lstrip("0"): row[-1] for row in rows if row[-1] in symbols}
    assert sorted((name, found[at]) for at, name in names.items()) == sorted(
        (symbol, str(box.work / file)) for _, symbol, file, _ in FUNCTIONS.values()
    )
    if "-gdwarf-4" in how:  # in version 5, addr2line 2.40 takes a sequence's default file for 0
        places = box.run("addr2line", "-e", "a.out", *names).stdout.splitlines()
        assert [found[at] for at in names] == [os.path.normpath(p.split(":")[0]) for p in places]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("how", ["g++ -O2", "clang++ -O2", f"clang++ -O0 {HOOKS}"])
@pytest.mark.sanitize_with(seed=0)
def test_a_profile_has_what_the_builds_filter_records(box, how, seed):
    kept = write_scorep(box, random_rules(box, f"{how} {seed}"))
    build(box, f"perfd-instrument {how}", "--instrument-filter=app.filter")
    assert profile(box) == counts_of(kept)


PARTS_OF_OTHERS = [
    ("EXCLUDE", "file", "*/left/*"),
    ("EXCLUDE", "name", "dot()"),
    ("EXCLUDE", "name", "Pair<int, char>::*"),
    ("EXCLUDE", "symbol", "_ZN1n5scaleEi"),
    ("EXCLUDE", "name", "two()"),
]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_hooks_are_left_out_where_that_is_exact(box, compiler):
    kept = write_scorep(box, PARTS_OF_OTHERS)
    build(box, f"perfd-instrument --instrument-filter=app.filter {compiler} -O1")
    assert profile(box) == counts_of(kept)
    remaining = {"_ZN1n5scaleEi"} if compiler == "g++" else set()  # its name is that of an overload
    assert hooked(box) - {"_Z3dotv"} == {FUNCTIONS[name][1] for name in kept} | remaining


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        ("--instrument-filter app.filter -flto -O2", {"PERFD_INSTRUMENT_FILTER": "absent"}),
        ("-pipe -MD", {"PERFD_INSTRUMENT_FILTER": "app.filter"}),
        ("-flto", {"PERFD_INSTRUMENT_FILTER": "app.filter", "PERFD_CXX": "ccache g++"}),
        (
            "-O2",
            {
                "SCOREP_WRAPPER_INSTRUMENTER_FLAGS": "--mpp=mpi '--instrument-filter=app.filter'",
                "PERFD_CXX": "clang++",
            },
        ),
    ],
)
def test_ways_to_name_a_filter_in_a_build_of_one_step(box, flags, env):
    kept = write_scorep(box, PARTS_OF_OTHERS)
    before = set(box.work.iterdir())
    box.run("perfd-c++", "-Iinclude", *flags.split(), *UNITS, env=env)
    assert {path.suffix for path in set(box.work.iterdir()) - before} <= {".out", ".d"}
    assert profile(box) == counts_of(kept)


def test_a_filter_holds_only_for_the_objects_that_it_was_given_for(box):
    write_scorep(box, [("EXCLUDE", "name", "*")])
    build(box, "perfd-c++")
    box.run("perfd-c++", "--instrument-filter=app.filter", "-c", "left/util.cpp")
    box.run("perfd-c++", "1.o", "2.o", "util.o")
    assert profile(box) == counts_of(FUNCTIONS.keys() - {"left", "helper 1"})


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        ("exclude dot\nexclude one", {"dot", "one"}),
        ('exclude n::scale\nexclude "n::scale\\(int\\)"', {"n::scale(int)"}),
        ("exclude dot:2\nexclude one [ region two ]\nexclude two", set()),
        ("exclude left\nexclude right\nglobal_stop [ region left ]", {"right"}),
        (
            '"helper \\[.*"\n"n::.*|[^n]*t|.*Pair|main"',
            {"one", "two", "dot_all"},
        ),
    ],
)
def test_perfds_language_as_far_as_names_decide(box, text, dropped):
    (box.work / "app.filter").write_text(text + "\n")
    build(box, "perfd-c++ --instrument-filter=app.filter")
    assert profile(box) == counts_of(FUNCTIONS.keys() - dropped)


INLINES_AN_IMPORT = """
inline __attribute__((always_inline)) int twice(int x) { return 2 * x; }
inline __attribute__((always_inline)) int twice_more(int x) { return 2 * x; }
int main(int count, char **words) { return twice(count) - twice_more(count); }
"""


@pytest.mark.parametrize("flags", ["", "-no-pie -fno-pie"])
def test_an_inlined_function_that_another_library_defines(box, flags):
    write_scorep(box, [("EXCLUDE", "name", "twice")])
    (box.work / "app.c").write_text(INLINES_AN_IMPORT)
    (box.work / "own.c").write_text(
        "int twice(int x) { return x; } int twice_more(int x) { return x; }"
    )
    box.run("gcc", "-shared", "-fPIC", "own.c", "-o", "own.so")
    command = ["perfd-instrument", "clang", HOOKS, *flags.split(), "app.c", box.work / "own.so"]
    box.run(*command, "--instrument-filter=app.filter")
    assert profile(box) == {"main": 1, "twice_more": 1}


def test_a_stripped_program_passes_the_file_rules_with_a_warning(box):
    write_scorep(box, [("EXCLUDE", "file", "*")])
    build(box, "g++", HOOKS, link=["-s"])
    counts, [warning] = profile(box, warnings=1, env={"PERFD_FILTER": box.work / "app.filter"})
    assert sum(counts.values()) == sum(counts_of(FUNCTIONS).values())
    assert "functions of a.out pass the filter's file rules, since symbols are missing" in warning


FORTRAN = """
module physics
contains
    subroutine step()
        call step_part()
    end subroutine
    subroutine step_part()
    end subroutine
    subroutine tiny()
    end subroutine
end module
program model
    use physics
    call step()
    call tiny()
end program
"""


def test_fortran(box):
    (box.work / "model.f90").write_text(FORTRAN)
    write_scorep(box, [("EXCLUDE", "name", "*::step"), ("EXCLUDE", "symbol", "*_MOD_tiny")])
    box.run("perfd-fc", "--instrument-filter=app.filter", "model.f90")
    assert profile(box) == {"main": 1, "MAIN__": 1, "physics::step_part": 1}
    assert "__physics_MOD_tiny" not in hooked(box)


def test_a_source_on_standard_input(box):
    write_scorep(box, [("EXCLUDE", "name", "work")])
    text = "void work(void) {} int main(void) { work(); }"
    box.run("perfd-cc", "--instrument-filter=app.filter", "-x", "c", "-", input=text)
    assert profile(box) == {"main": 1}


def test_the_compilers_own_answers_pass_through(box):
    write_scorep(box, PARTS_OF_OTHERS)
    (box.work / "bad.c").write_text("int main(void) { int unused; return missing; }\n")
    (box.work / "poor.c").write_text("int main(void) { int unused; }\n")
    for arguments in ("--version", "-E bad.c", "-Wall -c bad.c", "-Wall -c poor.c -o /dev/null"):
        expected = box.run("gcc", *arguments.split(), check=False)
        command = ["perfd-cc", "--instrument-filter=app.filter", *arguments.split()]
        assert box.run(*command, check=False) == expected


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--instrument-filter=bad.filter", 1, "perfd-c++: bad.filter:2:3: "),
        ("--instrument-filter=absent", 1, "cannot read the filter absent: No such file"),
        ("--instrument-filter", 2, "name a file"),
        ("--instrument-filter=a --instrument-filter=b", 2, "names both a and b"),
        ("--instrument-filter=app.filter -gz", 0, "warning: main.o: file rules need line tables"),
    ],
)
def test_mistakes_are_explained(box, flags, status, words):
    write_scorep(box, PARTS_OF_OTHERS)
    (box.work / "bad.filter").write_text("SCOREP_REGION_NAMES_BEGIN\n  dot\n")
    result = box.run("perfd-c++", "-Iinclude", "-c", "main.cpp", *flags.split(), check=False)
    assert (result.returncode, (box.work / "main.o").exists()) == (status, status == 0)
    assert words in result.stderr
