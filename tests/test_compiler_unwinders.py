"""perfd stands in front of the unwinder in every program, whichever it has and in any scope."""

import glob
import sys

import pytest

from harness import calls, need

# It needs no header, so that it links with any C++ run time.
PLUGIN = """
#define CALLED static __attribute__((noinline))
static int tidied;
struct Guard { __attribute__((noinline)) ~Guard() { tidied++; } };
CALLED void fail() { volatile char room[300]; room[0] = 0; throw 40; }
CALLED void guarded() { Guard guard; fail(); }
CALLED void again() { try { guarded(); } catch (...) { throw; } }
extern "C" int work() { tidied = 0; try { again(); } catch (int n) { return n + tidied; }
    return 0; }
"""

# Each argument is a step: +FILE and !FILE open it locally and globally, -FILE closes it, and =FILE
# calls it, with an error of the loader's pending.
HOST = """
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **steps) {
    for (int i = 1; i < count; i++) {
        const char how = steps[i][0], *file = steps[i] + 1;
        void *plugin = dlopen(file, RTLD_LAZY | (how == '!' ? RTLD_GLOBAL : RTLD_LOCAL));
        if (!plugin) return puts(dlerror());
        if (how == '=') {
            int (*work)(void) = dlsym(plugin, "work");
            dlsym(plugin, "absent");
            printf("%d ", work());
            printf("%d ", dlerror() != NULL);
        }
        if (how == '=' || how == '-') dlclose(plugin);
        if (how == '-') dlclose(plugin);
    }
    printf("%d", dlsym(RTLD_DEFAULT, "_Unwind_SetIP") != NULL);
}
"""


def llvm_runtime():
    folders = glob.glob("/usr/lib/llvm-*/lib/libc++abi.so.1")
    assert folders, "libc++abi is not installed; run scripts/deps --test"
    library = max(folders)
    return [library, library.replace("libc++abi", "libunwind"), "-nodefaultlibs", "-lc"]


@pytest.fixture(scope="module")
def plugins(module_box):
    box = module_box
    if box.sanitized:
        pytest.skip("AddressSanitizer loads an unwinder of its own")
    (box.work / "plugin.cpp").write_text(PLUGIN)
    (box.work / "host.c").write_text(HOST)
    box.run("gcc", "host.c", "-o", "host")
    builds = {
        "gnu": ["clang++", "-finstrument-functions"],
        "llvm": ["clang++", "-finstrument-functions", *llvm_runtime()],
        "own": ["clang++", "-finstrument-functions", "-static-libstdc++"],
        "closed": ["g++", "-finstrument-functions", "-static-libstdc++", "-static-libgcc"],
        "plain": ["g++", "-static-libstdc++", "-Wl,--hash-style=sysv,-z,now", "-fno-plt"],
        "wrapped": ["perfd-c++", "-static-libstdc++"],
    }
    for name, (compiler, *flags) in builds.items():
        box.run(compiler, "-O1", "-shared", "-fPIC", "plugin.cpp", *flags, "-o", f"{name}.so")
    return box.work


def expected_tree(count):
    inner = ["", "/again", "/again/guarded", "/again/guarded/fail", "/again/guarded/Guard::~Guard"]
    return {f"work{path}": count for path in inner if count}


def recorded_tree(box):
    """Without what tells the static functions of two plugins apart."""
    tree = {}
    for path, count in calls(box.json("report", "--tree")).items():
        name = "/".join(step.split(" [")[0] for step in path)
        tree[name] = tree.get(name, 0) + count
    return tree


# Some other orders mix the two unwinders, and crash without perfd too.
@pytest.mark.parametrize(
    "steps",
    [
        "",
        "+plain =plain",
        "+gnu +llvm =gnu =llvm =gnu =llvm",
        "+own +llvm +closed +gnu =own =llvm =closed =gnu",
        "+llvm =llvm -llvm +own =own -own +llvm =llvm -llvm +plain =plain",
        "+gnu =gnu !llvm =gnu =llvm",
        "!llvm =llvm",
    ],
)
def test_each_run_time_gets_its_own_unwinder(box, plugins, steps):
    command = [plugins / "host", *(f"{step[0]}{plugins}/{step[1:]}.so" for step in steps.split())]
    alone = box.run(*command).stdout
    assert alone.startswith("41 1 " * steps.count("="))
    assert box.perfctl("run", "--", *command).stdout == alone
    assert recorded_tree(box) == expected_tree(steps.count("=") - steps.count("=plain"))


def test_a_plugin_that_brings_perfd_along(box, plugins):
    steps = [f"{how}{plugins}/{name}.so" for how in "+=" for name in ("wrapped", "llvm", "gnu")]
    assert box.run(plugins / "host", *steps).stdout == "41 1 " * 3 + "0"


def test_extensions_of_python(box, plugins):
    script = "import ctypes, sys; print(*(ctypes.CDLL(file).work() for file in sys.argv[1:]))"
    files = [plugins / f"{name}.so" for name in ("gnu", "llvm", "own")]
    assert box.perfctl("run", "--", sys.executable, "-c", script, *files).stdout == "41 41 41\n"
    assert recorded_tree(box) == expected_tree(3)


def test_a_loader_that_keeps_no_bindings(box, plugins):
    steps = [f"{how}{plugins}/gnu.so" for how in "+="]
    command = ["env", "LD_BIND_NOT=1", plugins / "host", *steps]
    assert box.perfctl("run", "--", *command).stdout == "41 1 0"
    assert recorded_tree(box) == expected_tree(1)


STARTS_A_THREAD = """
#include <thread>
static int result = (std::thread([] { try { throw 1; } catch (int) {} }).join(), 41);
extern "C" int work() { return result; }
"""


def test_an_exception_while_another_thread_holds_the_loaders_lock(box, plugins):
    (box.work / "early.cpp").write_text(STARTS_A_THREAD)
    box.run(need("g++"), "-shared", "-fPIC", "-Wl,-z,now", "early.cpp", "-o", "early.so")
    command = ["env", "LD_BIND_NOW=1", plugins / "host", f"+{plugins}/gnu.so", "=./early.so"]
    assert box.perfctl("run", "--", *command).stdout == box.run(*command).stdout == "41 1 0"
