"""How instrumented functions are named, in every kind of module."""

import platform
import shutil

import pytest

from harness import calls, mpirun, need

HOOKS = "-finstrument-functions"


def write(box, **files):
    """`main_c="..."` makes main.c, and `a__util_c` makes a/util.c."""
    for key, text in files.items():
        path = box.work / ".".join(key.replace("__", "/").rsplit("_", 1))
        path.parent.mkdir(exist_ok=True)
        path.write_text(text + "\n")


def counts(box, *command, tree=False, **options):
    report = box.json("report", box.record(*command, **options), *["--tree"] * tree)
    assert report["job"]["warnings"] == []
    return calls(report)


OVERLOADS = """
#include <cstdlib>
#include <string>
namespace geometry {
struct Shape { Shape() {} virtual ~Shape() {} int area() const { return 1; } };
template <typename T> T twice(T value) { return value + value; }
void scale(int) {}
void scale(double) {}
std::string label() { return "x"; }
}
namespace { void private_work() {} }
int main() {
    const geometry::Shape *shape = new geometry::Shape;
    geometry::twice(shape->area());
    geometry::label();
    private_work();
    delete shape;
    if (atoi(getenv("OMPI_COMM_WORLD_RANK"))) geometry::scale(1); else geometry::scale(1.0);
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_names_have_parameters_only_where_ranks_would_confuse_them(box, compiler):
    write(box, main_cpp=OVERLOADS)
    box.run("perfd-instrument", need(compiler), "main.cpp")
    assert counts(box, *mpirun(3), "./a.out") == {
        "main": 3,
        "geometry::Shape::Shape": 3,
        "geometry::Shape::area": 3,
        "geometry::twice<int>": 3,
        "geometry::label": 3,
        "(anonymous namespace)::private_work": 3,
        "geometry::Shape::~Shape [deleting]": 3,
        "geometry::Shape::~Shape": 3,
        "geometry::scale(int)": 2,
        "geometry::scale(double)": 1,
    }


def test_an_overload_in_a_library_that_is_never_called(box):
    write(box, lib_cpp="void step(double) {}", main_cpp="void step(int) {} int main() { step(1); }")
    box.run("g++", HOOKS, "-shared", "-fPIC", "lib.cpp", "-o", "libstep.so")
    box.run("g++", HOOKS, "main.cpp", "-Wl,--no-as-needed", "./libstep.so")
    assert counts(box, "./a.out") == {"main": 1, "step(int)": 1}


def with_helper(name, times):
    return f"static void helper(void) {{}} void {name}(void) {{ {'helper();' * times} }}"


@pytest.mark.parametrize("compiler", ["gcc", "clang", "gcc -flto"])
def test_static_functions_of_one_name_stay_apart(box, compiler):
    main = "void a(void), b(void), c(void); void helper(void) {} "
    write(box, main_c=main + "int main(void) { helper(); a(); b(); c(); }")
    write(box, a__util_c=with_helper("a", 2), b__util_c=with_helper("b", 3))
    write(box, other_c=with_helper("c", 4))
    box.run(*compiler.split(), HOOKS, "main.c", "a/util.c", "b/util.c", "other.c")
    helpers = {n: name for name, n in counts(box, "./a.out").items() if name.startswith("helper")}
    assert sorted(helpers) == [1, 2, 3, 4]
    if "-flto" not in compiler:  # which forgets the files
        assert (helpers[1], helpers[4]) == ("helper", "helper [other.c]")
        assert helpers[2].startswith("helper [util.c, a.out+0x")


def test_fortran_names(box):
    source = """
        module physics
        contains
          subroutine advance(a, b, c, d, e, f, g, h)
            call inner
          contains
            subroutine inner
              a = b + c + d + e + f + g + h
            end subroutine
          end subroutine
        end module
        subroutine legacy
        end subroutine
        program demo
          use physics
          do i = 1, 3
            call advance(x, 1., 2., 3., 4., 5., 6., 7.)
          end do
          call legacy
        end program
    """
    write(box, main_f90=source)
    box.run("perfd-fc", "-O1", "-Werror", "main.f90")
    assert counts(box, "./a.out", tree=True) == {
        ("main",): 1,
        ("main", "MAIN__"): 1,
        ("main", "MAIN__", "physics::advance"): 3,
        ("main", "MAIN__", "physics::advance", "inner"): 3,
        ("main", "MAIN__", "legacy_"): 1,
    }


@pytest.mark.parametrize("flags", ["-pie -fPIE", "-no-pie -fno-pie"])
def test_a_stripped_program_shows_offsets(box, flags):
    write(box, main_c="static void work(void) {} int main(void) { work(); work(); }")
    box.run("gcc", HOOKS, *flags.split(), "main.c", "-o", "app")
    rows = [line.split() for line in box.run("nm", "--defined-only", "app").stdout.splitlines()]
    name = {symbol: f"app+{int(address, 16):#x}" for address, _, symbol in rows}
    box.run("strip", "app")
    assert counts(box, "./app") == {name["main"]: 1, name["work"]: 2}


LIBRARY = """
static void hidden(void) {}
__attribute__((constructor)) static void early(void) { hidden(); }
__attribute__((destructor)) static void late(void) { hidden(); }
void offered(void) { hidden(); }
"""
LIBRARY_CALLS = {(name, *inner): 1 for name in ("early", "late") for inner in [(), ("hidden",)]}
CALLER = "void offered(void); int main(void) { void (*volatile call)(void) = offered; call(); }"


@pytest.mark.parametrize("flags", ["-pie -fPIE", "-no-pie -fno-pie"])
def test_a_library_whose_constructor_runs_before_perfds(box, flags):
    write(box, lib_c=LIBRARY, main_c=CALLER)
    box.run("gcc", HOOKS, "-shared", "-fPIC", "lib.c", "-o", "libwork.so")
    box.run("gcc", HOOKS, *flags.split(), "main.c", "./libwork.so")
    path = ("main", "offered", "hidden")
    assert counts(box, "./a.out", tree=True) == LIBRARY_CALLS | {path[:n]: 1 for n in (1, 2, 3)}


def test_a_wrapped_library_in_a_plain_program_needs_no_preloading(box, daemon):
    write(box, lib_c=LIBRARY, main_c=CALLER)
    box.run("perfd-cc", "-shared", "-fPIC", "lib.c", "-o", "libwork.so")
    box.run("gcc", "main.c", "./libwork.so")
    box.run("./a.out")
    box.wait_job("finished")
    assert calls(box.json("report"))["offered"] == 1


HOST = """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i += 2) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        void (*run)(void) = (void (*)(void))dlsym(plugin, "run");
        printf("%p\\n", (void *)run);
        if (system(argv[i + 1])) return 1;
        run();
        dlclose(plugin);
    }
}
"""


def build_plugins(box, *flags):
    write(box, host_c=HOST)
    box.run("gcc", HOOKS, "host.c", "-o", "host")
    for name in ("one", "two"):
        write(box, plugin_c=f"static void {name}(void) {{}} void run(void) {{ {name}(); }}")
        box.run("gcc", HOOKS, "-shared", "-fPIC", *flags, "plugin.c", "-o", f"{name}.so")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_plugin_that_takes_the_place_of_another(box, build_id):
    build_plugins(box, f"-Wl,--build-id={build_id}")
    order = ["one", "two", "one", "two", "two"] * 2
    result = box.perfctl("run", "./host", *[w for name in order for w in (f"./{name}.so", ":")])
    addresses = result.stdout.split()
    assert {name for name, at in zip(order, addresses, strict=True) if at == addresses[-1]} == {
        "one",
        "two",
    }
    assert calls(box.json("report")) == {"main": 1, "run": 10, "one": 4, "two": 6}


def test_a_file_that_was_replaced_gives_no_wrong_names(box):
    build_plugins(box)
    shutil.copy(box.work / "one.so", box.work / "plugin.so")
    box.record("./host", "./plugin.so", "mv two.so plugin.so")
    report = box.json("report")
    assert [name.split("+0x")[0] for name in sorted(calls(report))] == ["main", *["plugin.so"] * 2]
    assert "plugin.so are shown by offset" in report["job"]["warnings"][0]


def test_a_plugin_that_has_moved_keeps_its_names(box):
    build_plugins(box)
    assert counts(box, "./host", "./one.so", "mv one.so moved.so")["one"] == 1


def test_a_long_name_on_a_small_stack(box):
    source = """
        #include <limits.h>
        #include <pthread.h>
        template <int N, typename T> struct Box {};
        template <typename T> void deep(T) {}
        void *run(void *) { deep(TYPE()); return nullptr; }
        int main() {
            pthread_attr_t small; pthread_t thread;
            pthread_attr_init(&small); pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + 8192);
            return pthread_create(&thread, &small, run, nullptr) || pthread_join(thread, nullptr);
        }
    """
    nested = "".join(f"Box<{n}, " for n in range(80)) + "int" + " ".join(">" * 80)
    write(box, main_cpp=source.replace("TYPE", nested))
    box.run("g++", HOOKS, "-pthread", "main.cpp")
    assert counts(box, "./a.out") == {"main": 1, "run": 1, f"deep<{nested} >": 1}


def test_names_that_do_not_fit_are_offsets_with_a_warning(box):
    many = "".join(f"void f{n}(void) {{}}\n" for n in range(2000))
    write(box, main_c=many + "int main(void) { f7(); f7(); }")
    box.run("gcc", HOOKS, "main.c")
    report = box.json("report", box.record("./a.out", env={"PERFD_MEMORY": "128K"}))
    assert sorted(calls(report).values()) == [1, 2]
    assert all(name.startswith("a.out+0x") for name in calls(report))
    assert any("shown by offset" in text for text in report["job"]["warnings"])


def test_the_adapter_keeps_its_demangler_to_itself(box):
    library = box.installation.lib / "libperfd-compiler.so"
    rows = [row.split() for row in box.run("nm", "-D", library).stdout.splitlines()]
    assert {row[2].split("@")[0] for row in rows if len(row) == 3 and row[1] != "A"} <= {
        "__cyg_profile_func_enter",
        "__cyg_profile_func_exit",
        *("longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"),
        "_Unwind_SetIP",
    }
    assert "libstdc++" not in box.run("readelf", "-d", library).stdout


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -no-pie -fno-pie"])
def test_a_function_with_target_clones_has_its_name(box, flags):
    if platform.machine() != "x86_64":
        pytest.skip("the targets are those of x86-64")
    write(
        box,
        main_c="""
        static inline int inner(int x) { return x - 1; }
        __attribute__((target_clones("sse3", "default"))) int kernel(int x) { return inner(x); }
        int main(int count, char **words) { return kernel(count) + kernel(count); }""",
    )
    box.run("gcc", HOOKS, *flags.split(), "main.c")
    assert counts(box, "./a.out", tree=True) == {
        ("main",): 1,
        ("main", "kernel"): 2,
        ("main", "kernel", "inner"): 2,
    }
