"""perfctl wrap, and the wrappers that it makes."""

import json

import pytest

from harness import calls, regions
from kits.wrapping import SOURCES, build_library, measure, unchanged

HEADER = SOURCES / "shapes.h"


@pytest.fixture(scope="module")
def shapes(module_box):
    """A sandbox with libshapes.so, its wrapper, and modules that use it."""
    box = module_box
    library = build_library(box, "shapes.c", "libshapes.so")
    box.created = create(box, "shapes", "--header", HEADER, "--library", library, "--json").json()
    build_library(box, "plugin.c", "plugin.so", library)
    build_library(box, "plugin.c", "borrower.so")
    build_library(box, "plugin.c", "weak.so", "-DWEAKLY")
    other = build_library(box, "shapes.c", "other/libshapes.so", "-DBIAS=100")
    build_library(box, "plugin.c", "other/plugin.so", other)
    build_library(box, "shapes.c", "libstranger.so", "-DBIAS=7")
    return box


def create(box, *arguments, **options):
    return box.perfctl("wrap", "create", *arguments, **options)


def tree(box, directory):
    report = box.json("report", directory, "--tree")
    assert report["job"]["warnings"] == []
    return {"/".join(path): count for path, count in calls(report).items()}


def caller(box, *flags):
    return box.compile("wrap/caller.c", flags=[str(box.work / "libshapes.so"), *flags])


def opener(box, script):
    return [box.compile("wrap/opener.c", link=None), *script.split()]


def test_what_cannot_be_wrapped_is_listed_with_its_reason(shapes):
    assert {row["name"]: row["reason"] for row in shapes.created["skipped"]} == {
        "sum": "variadic",
        "absent": "absent from the library",
        "checkpoint": "returns twice",
        "widen": "passes a vector or an alignment of more than 16 bytes",
        "twice": "inline",
    }
    assert len(shapes.created["wrapped"]) == 12


@pytest.mark.parametrize("flags", [(), ("-fno-plt",), ("-no-pie", "-fno-pie", "-Wl,-z,now")])
def test_arguments_results_and_errno_pass_through(shapes, flags):
    directory = unchanged(shapes, "shapes", caller(shapes, *flags), "values")
    once = "grow many extended turn swap errno_through sum_list add_by_jump add_by_jump/add outer"
    once += " outer/apply outer/apply/callback outer/apply/callback/add"
    assert tree(shapes, directory) == dict.fromkeys(once.split(), 1)
    assert regions(shapes.json("report", directory))["many"]["kind"] == "library"


@pytest.mark.parametrize("flags", [(), ("-D_FORTIFY_SOURCE=2",)])
def test_longjmp_ends_the_calls_that_it_skips(shapes, flags):
    directory = unchanged(shapes, "shapes", caller(shapes, *flags), "jumps")
    inside = {"after/apply": 1, "after/apply/apply": 1, "after/apply/add": 1}
    assert tree(shapes, directory) == {"apply": 3, "after": 1, **inside}


def test_cancelled_threads_keep_their_counts(shapes):
    directory = unchanged(shapes, "shapes", caller(shapes), "threads")
    assert tree(shapes, directory) == {"add": 40000, "apply": 4, "count": 4}


def test_deep_recursion_is_counted(shapes):
    directory = unchanged(shapes, "shapes", caller(shapes), "deep")
    assert calls(shapes.json("report", directory)) == {"descend": 101, "apply": 100}


LOADING = {
    "behind a local module": ("local ./plugin.so call 0:plugin_add", {"add": 1}),
    "through dlsym": ("local ./libshapes.so call 0:add call default:add", {"add": 1}),
    "global": ("global ./libshapes.so call default:add", {"add": 1}),
    "reopened elsewhere": (
        "local ./plugin.so call 0:plugin_count call 0:plugin_count close 0 occupy - "
        "local ./plugin.so call 1:plugin_count",
        {"count": 3},
    ),
    "reopened often": (
        " ".join(f"local ./libshapes.so call {n}:count close {n} occupy -" for n in range(8)),
        {"count": 8},
    ),
    "two copies": (
        "local ./plugin.so call 0:plugin_add local ./other/plugin.so call 1:plugin_add "
        "call 0:plugin_add call 1:add_by_jump call 0:add_by_jump",
        {"add": 3, "add_by_jump": 2, "add_by_jump/add": 2},
    ),
    "a second copy by its path": (
        "local ./plugin.so call 0:add_by_jump local ./other/libshapes.so call 1:add_by_jump",
        {"add_by_jump": 2, "add_by_jump/add": 2},
    ),
    "borrowed and closed": (
        "global ./libshapes.so local ./borrower.so call 1:plugin_count close 0 occupy - "
        "call 1:plugin_count",
        {"count": 2},
    ),
    "same names in another library": ("local ./libstranger.so call 0:add_by_jump", {}),
    "absent": ("call default:add weak - local ./weak.so call 0:plugin_add call 0:add", {}),
}


@pytest.mark.parametrize("case", LOADING)
def test_libraries_that_come_and_go(shapes, case):
    script, expected = LOADING[case]
    assert tree(shapes, unchanged(shapes, "shapes", *opener(shapes, script))) == expected


def test_a_call_with_no_library_fails_as_it_would(shapes):
    command = opener(shapes, "local ./borrower.so call 0:plugin_count")
    wrapped, _ = measure(shapes, "shapes", *command, check=False)
    assert wrapped.returncode == shapes.run(*command, check=False).returncode == 127
    assert "undefined symbol: count" in wrapped.stderr


def test_each_caller_keeps_its_symbol_version(box):
    (box.work / "map").write_text("V1 { local: add_*; }; V2 { } V1;")
    (box.work / "add.h").write_text("int add(int a, int b);")
    library = build_library(box, "versions.c", "libv.so", "-DLIBRARY", "-Wl,--version-script=map")
    create(box, "v", "--header", "add.h", "--library", "v")
    program = box.compile("wrap/versions.c", link=None, flags=[str(library)])
    assert box.run(program).stdout == "3 101 7\n"
    assert tree(box, unchanged(box, "v", program)) == {"add": 2}


def test_cxx_methods_overloads_and_exceptions(box):
    library = build_library(box, "mesh.cpp", "libmesh.so", "-DLIBRARY")
    made = create(box, "mesh", "--header", "mesh.hpp", f"-I{SOURCES}", "--library", library)
    listed = [line.split() for line in made.stdout.splitlines()[1:-1]]
    assert listed == [["inline", "geo::Mesh::size"], ["template", "geo::norm"]]
    program = box.compile("wrap/mesh.cpp", link=None, flags=[str(library)])
    once = ["Mesh", "~Mesh", "describe", "scale(int)", "scale(double)"]
    assert tree(box, unchanged(box, "mesh", program)) == {
        **{f"geo::Mesh::{name}": 1 for name in once},
        "geo::visit": 5,
        "geo::visit/geo::Mesh::check": 5,
        "mesh_version": 3,
    }


def test_a_cxx_header_may_end_in_h(box):
    library = build_library(box, "mesh.cpp", "libmesh.so", "-DLIBRARY")
    (box.work / "all.h").write_text('#include "mesh.hpp"\n')
    made = create(box, "m", "--header", "all.h", "-I", SOURCES, "--library", library, "--json")
    assert "geo::visit" in {row["name"] for row in made.json()["wrapped"]}


def test_system_libraries_by_name_with_several_wrappers(box):
    create(box, "z", "--header", "zlib.h", "--library", "libz.so.1")
    headers = ["--header", "math.h", "--header", "unistd.h", "--header", "string.h"]
    create(box, "system", *headers, "--library", "m", "--library", "c", "-D_GNU_SOURCE")
    script = (
        "import math, os, zlib\n"
        "for i in range(17): print(zlib.adler32(b'x' * i), math.sin(i), os.getppid() > 0)\n"
    )
    command = ["/usr/bin/python3", "-c", script]
    run = ["run", "-o", "out", "--wrap", "z", "--wrap", "system,blas", "--", *command]
    assert box.perfctl(*run).stdout == box.run(*command).stdout
    counts = calls(box.json("report", "out"))
    assert (counts["adler32"], counts["sin"], counts["getppid"]) == (17, 17, 17)


def test_list_replace_and_remove(box):
    box.env["PERFD_WRAP_DIR"] = str(box.work / "my wrappers")
    build_library(box, "shapes.c", "lib/libshapes.so.2")
    arguments = ["mine", "--header", HEADER, "-Llib", "--library", "shapes"]
    assert "12 functions" in create(box, *arguments).stdout
    assert "13 functions" in create(box, *arguments, "-D", "WITH_EXTRA").stdout
    listed = box.perfctl("wrap", "list", "--json").json()["wrappers"]
    assert [row["name"] for row in listed] == ["blas", "io", "mine"]
    command = opener(box, "local lib/libshapes.so.2 call 0:extra")
    assert tree(box, box.record(*command, env={"PERFD_WRAP": "mine"})) == {"extra": 1}
    assert len(box.jobs()) == 1
    box.perfctl("wrap", "remove", "mine")
    assert list((box.work / "my wrappers").iterdir()) == []


REFUSED = [
    ("x --header broken.h --library z", "broken.h:2:"),
    ("x --header needy.h --library z", "'elsewhere.h' file not found; name its directory with -I"),
    ("x --header nothing.h --library z", "nothing.h"),
    ("x --header . --library z", '"." must be a plain file'),
    ("x --header zlib.h --library nowhere", "library nowhere was not found"),
    ("x --header zlib.h --library ./libgone.so", "./libgone.so: No such file"),
    ("x --header zlib.h --library ./broken.h", "./broken.h is not a shared library"),
    ("x --header zlib.h --library libz.a", "libz.a is a static library"),
    ("x --header zlib.h --library m", "no function of zlib.h can be wrapped in m"),
    ("x --header zlib.h", "needs --header and --library"),
    ("x --header zlib.h --library z --language ada", '"ada"'),
    ("../x --header zlib.h --library z", '"../x" cannot name a wrapper'),
    ("blas --header zlib.h --library z", "blas ships with perfd"),
]


@pytest.mark.parametrize(("arguments", "message"), REFUSED)
def test_create_names_what_is_wrong(box, arguments, message):
    (box.work / "broken.h").write_text("int fine(void);\nint broken(int;\n")
    (box.work / "needy.h").write_text("#include <elsewhere.h>\n")
    result = create(box, *arguments.split(), check=False)
    assert result.returncode in (1, 2)
    assert message in result.stderr
    assert len(box.perfctl("wrap", "list", "--json").json()["wrappers"]) == 2


def test_a_failed_build_keeps_the_older_wrapper(shapes):
    arguments = ["shapes", "--header", "zlib.h", "--library", "z"]
    result = create(shapes, *arguments, env={"PERFD_WRAP_CC": "false"}, check=False)
    assert "cannot build the wrapper" in result.stderr
    store = shapes.root / "home/.local/share/perfd/wrappers"
    assert json.loads((store / "shapes.json").read_text()) == shapes.created
    assert len(list(store.iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [("blsa", "did you mean blas?"), ("io,shape", "did you mean shapes?"), ("", "needs a name")],
)
def test_an_unknown_wrapper_is_refused_before_the_job(shapes, name, message):
    result, directory = measure(shapes, name, "touch", "started", check=False)
    assert result.returncode != 0
    assert message in result.stderr
    assert not directory.exists()
    assert not (shapes.work / "started").exists()


def test_a_program_started_directly_warns_that_it_has_no_wrapper(box, daemon):
    box.run(box.compile("driver.c"), env={"PERFD_WRAP": "io"})
    assert any("PERFD_WRAP=io was ignored" in text for text in box.wait_job("finished")["warnings"])


def test_perfctl_does_not_load_libclang(box):
    assert "clang" not in box.run("ldd", box.installation.bin / "perfctl").stdout
