"""perfd-cc and its kin stand in for a compiler, by hand and under build systems."""

import os
import shutil

import pytest

from harness import PROGRAMS, calls, mpirun, need

WRAPPED = {"perfd-cc": "gcc", "perfd-c++": "g++", "perfd-fc": "gfortran", "perfd-mpicc": "mpicc"}
PROGRAM = """#include <stdio.h>
__attribute__((noinline)) static void work(void) { puts("done"); }
int main(void) { work(); work(); return 3; }
"""


@pytest.fixture
def box(box):
    (box.work / "app.c").write_text(PROGRAM)
    return box


def recorded(box, *command, tree=False):
    box.perfctl("run", "--", *command, check=False)
    report = box.json("report", *["--tree"] * tree)
    assert report["job"]["warnings"] == []
    return calls(report)


def recorded_directly(box, *command):
    """With no preloading, so that the program must have been linked with all that it needs."""
    box.start_daemon()
    box.run(*command, check=False)
    box.wait_job("finished", "failed")
    return calls(box.json("report", "--tree"))


def complaints(result):
    """Less the linker's remarks on AddressSanitizer's library, which a sanitizer build needs."""
    return [line for line in result.stderr.splitlines() if "libasan" not in line]


def needed(box, path):
    lines = box.run("readelf", "-d", path).stdout.splitlines()
    return [line.split("[")[1].rstrip("]") for line in lines if "(NEEDED)" in line]


PROBES = [
    "",
    "--version",
    "-dumpversion",
    "-dumpmachine",
    "-v",
    "-O2 -c",
    "--no-such-option",
    "-print-search-dirs",
    "-print-file-name=libc.so",
    "-E app.c",
    "-E -v -x c -",
    "-dM -E -x c /dev/null",
    "-M app.c",
    "-MM app.c",
    "-E missing.c",
    "app.c -o",
    "@probe",
]


@pytest.mark.parametrize("wrapper", [*WRAPPED, "perfd-instrument clang"])
@pytest.mark.sanitize_first(1)
def test_probes_pass_through_byte_for_byte(box, wrapper):
    (box.work / "probe").write_text("-E 'app.c'\n")
    compiler = need(WRAPPED.get(wrapper, "clang")).rpartition("/")[2]
    for probe in PROBES:
        expected = box.run(compiler, *probe.split(), check=False, input="int x;\n")
        assert box.run(*wrapper.split(), *probe.split(), check=False, input="int x;\n") == expected


def test_errors_and_warnings_are_the_compilers_own(box):
    (box.work / "bad.c").write_text("int main(void) { int unused; return missing; }\n")
    expected = box.run("gcc", "-Wall", "-c", "bad.c", check=False)
    assert expected.returncode == 1
    assert box.run("perfd-cc", "-Wall", "-c", "bad.c", check=False) == expected


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "steps",
    [
        ["-O2 app.c"],
        ["-c app.c", "app.o"],
        ["-S app.c", "-c app.s", "app.o"],
        ["-c app.c", "-r app.o -o part.o", "part.o"],
        ["-r app.c -o part.o", "part.o"],
        ["-shared -fPIC app.c -Wl,-z,defs -o libapp.so", "-L. -lapp -Wl,-rpath,$ORIGIN"],
        ["@outer", "app.o"],
        ["-x c - -Wl,--as-needed"],
        ["-MD -MF app.d -finstrument-functions app.c"],
        ["-x c-header app.c -o app.pch", "app.c"],
    ],
    ids=" && ".join,
)
@pytest.mark.sanitize_with(compiler="gcc")
def test_ways_to_build(box, compiler, steps):
    (box.work / "outer").write_text("-O1 @inner\n")
    (box.work / "inner").write_text('"app.c"\n-c\n')
    for step in steps:
        options = {"env": {"PERFD_CC": need(compiler)}, "input": PROGRAM}
        assert complaints(box.run("perfd-cc", "-Werror", *step.split(), **options)) == []
    assert recorded_directly(box, "./a.out") == {("main",): 1, ("main", "work"): 2}


@pytest.mark.parametrize("flags", ["", "-static", "-static-pie"])
def test_a_program_is_silent_and_harmless_with_no_daemon(box, flags):
    box.run("perfd-cc", "-c", "app.c")
    assert complaints(box.run("perfd-cc", *flags.split(), "app.o")) == []
    before = set(box.root.rglob("*"))
    result = box.run("./a.out", check=False)
    assert (result.returncode, result.stdout, result.stderr) == (3, "done\ndone\n", "")
    assert {path for path in set(box.root.rglob("*")) - before if path.parent != box.logs} == set()


@pytest.mark.parametrize(
    ("command", "env"),
    [
        ("perfd-instrument perfd-cc", {}),
        ("perfd-instrument ccache gcc", {}),
        ("perfd-cc", {"PERFD_CC": "perfd-cc"}),
        ("perfd-cc", {"PERFD_CC": "ccache clang"}),
        ("ccache perfd-cc", {}),
        ("perfd-cc", {"PERFD_CC": "mpicc.openmpi", "OMPI_CC": "perfd-cc"}),
    ],
)
def test_nested_wrappers_instrument_once(box, command, env):
    need("ccache")
    for arguments in ("-c app.c", "-c app.c", "app.o"):  # the second may come from the cache
        box.run(*command.split(), *arguments.split(), env=env)
    assert recorded_directly(box, "./a.out") == {("main",): 1, ("main", "work"): 2}


def test_an_inner_wrapper_adds_nothing(box):
    script = box.work / "show"
    script.write_text('#!/bin/sh\necho "$@"\n')
    script.chmod(0o755)
    (box.work / "perfd-show").symlink_to(box.installation.bin / "perfd-instrument")
    env = {"PATH": f"{box.work}:{box.env['PATH']}"}
    once = box.run("perfd-show", "app.c", env=env).stdout
    assert once.split().count("-finstrument-functions") == 1
    assert box.run("perfd-instrument", "perfd-show", "app.c", env=env).stdout == once


STL = """#include <algorithm>
#include <vector>
#include <vendor.h>
__attribute__((noinline)) static bool before(int a, int b) { return a < b; }
int main() { std::vector<int> v{2, 1};
    return *std::min_element(v.begin(), v.end(), before) - one(); }
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_system_headers_are_skipped_unless_asked_for(box, compiler):
    (box.work / "stl.cpp").write_text(STL)
    (box.work / "vendor").mkdir()
    (box.work / "vendor" / "vendor.h").write_text("inline int one() { return 1; }\n")
    command = ["perfd-instrument", need(compiler), "stl.cpp"]
    command += ["-isystem", box.work / "vendor", "-isystem", box.work]
    box.run(*command)
    expected = {("main",): 1, ("main", "before"): 1}
    if compiler == "clang++":  # for which only the C++ library is known, by its names
        expected["main", "one"] = 1
    assert recorded(box, "./a.out", tree=True) == expected
    box.run(*command, env={"PERFD_SYSTEM_HEADERS": 1})
    names = recorded(box, "./a.out")
    assert "one" in names
    assert any(name.startswith("std::min_element") for name in names)


MPI_PROGRAM = """#include <mpi.h>
#include <perfd.h>
static void meet(void) { PERFD_BEGIN("wait"); MPI_Barrier(MPI_COMM_WORLD); PERFD_END("wait"); }
int main(void) { MPI_Init(0, 0); meet(); return MPI_Finalize(); }
"""


@pytest.mark.parametrize(
    ("mpi", "command", "env"),
    [
        ("openmpi", "perfd-instrument mpicc.openmpi", {}),
        ("mpich", "perfd-cc", {"PERFD_CC": "mpicc.mpich"}),
        ("mpich", "mpicc.mpich", {"MPICH_CC": "perfd-cc"}),
    ],
)
def test_mpi_calls_are_under_their_callers(box, mpi, command, env):
    (box.work / "ring.c").write_text(MPI_PROGRAM)
    box.run(*command.split(), "-Wl,--as-needed", "ring.c", env=env)
    assert recorded_directly(box, *mpirun(2, mpi), "./a.out") == {
        ("main",): 2,
        ("main", "MPI_Init"): 2,
        ("main", "meet"): 2,
        ("main", "meet", "wait"): 2,
        ("main", "meet", "wait", "MPI_Barrier"): 2,
        ("main", "MPI_Finalize"): 2,
    }


def test_only_mpi_programs_get_the_mpi_adapter(box):
    box.run("perfd-cc", "app.c")
    assert "libperfd-compiler.so.0" in needed(box, "a.out")
    assert "libperfd-mpi.so.0" not in needed(box, "a.out")


@pytest.mark.parametrize(
    ("command", "env", "status", "words"),
    [
        ("perfd-cc app.c", {"PERFD_CC": "no-such-cc"}, 127, "cannot run no-such-cc"),
        ("perfd-cc app.c", {"PERFD_CC": "'gcc"}, 2, "PERFD_CC is not a command"),
        ("perfd-cc app.c", {"PERFD_SYSTEM_HEADERS": "yes"}, 2, "must be 0 or 1"),
        ("perfd-instrument", {}, 2, "Usage: perfd-instrument COMPILER"),
        ("perfd-cc @loop", {}, 1, "too many @-files"),
    ],
)
def test_mistakes_are_explained(box, command, env, status, words):
    (box.work / "loop").write_text("@loop\n")
    result = box.run(*command.split(), env=env, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr


def test_a_compiler_that_leads_back_to_the_wrapper(box):
    (box.work / "gcc").write_text('#!/bin/sh\nexec perfd-cc "$@"\n')
    (box.work / "gcc").chmod(0o755)
    path = f"{box.work}{os.pathsep}{box.env['PATH']}"
    result = box.run("perfd-cc", "app.c", env={"PATH": path}, check=False)
    assert result.returncode == 2
    assert "leads back to this wrapper" in result.stderr


BUILD_SYSTEMS = {
    "autoreconf": ["autoreconf -i", "./configure --prefix={}", "make install"],
    "cmake": [
        "cmake -B build -DCMAKE_INSTALL_PREFIX={} -DCMAKE_INSTALL_LIBDIR=lib",
        "cmake --build build --target install",
    ],
    "meson": ["meson setup build --prefix={}", "meson install -C build"],
}


@pytest.mark.slow
@pytest.mark.parametrize("tool", BUILD_SYSTEMS)
@pytest.mark.plain_only
def test_build_systems_need_no_switch(box, tool):
    need(tool)
    source = shutil.copytree(PROGRAMS / "project", box.work / "project")
    env = {"CC": "perfd-cc", "CXX": "perfd-c++", "FC": "perfd-fc"}
    if box.sanitized:  # the build's own tools are not under test
        env |= {"LD_PRELOAD": None}
    for step in BUILD_SYSTEMS[tool]:
        box.run(*step.format(box.work / "installed").split(), cwd=source, env=env, timeout=600)
    assert recorded_directly(box, "installed/bin/app") == {
        ("main",): 1,
        ("main", "doubled"): 3,
        ("main", "count_to"): 3,
        ("main", "count_to", "next"): 30,
    }


@pytest.mark.parametrize(
    ("before", "after", "flags", "expected"),
    [
        ("static", "", [], {"square": 1}),
        ("", "extern inline int square(int);", [], {"square": 1}),
        ("", "", ["-finstrument-functions-exclude-function-list=square"], {}),
    ],
)
@pytest.mark.plain_only
def test_the_manuals_cures_for_an_inline_function(box, before, after, flags, expected):
    (box.work / "app.c").write_text(
        f"{before} inline int square(int x) {{ return x * x; }} {after}\n"
        "int main(int count, char **words) { return square(count) - 1; }\n"
    )
    box.run("perfd-cc", "-O2", *flags, "app.c")
    assert recorded(box, "./a.out") == {"main": 1, **expected}
