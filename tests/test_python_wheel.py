"""pip builds a wheel from a git URL, and what it installs needs no other part of perfd."""

import shutil
import sys
import zipfile

import pytest

from harness import PROJECT, calls, mpirun, need
from kits.pythons import MAIN, write

pytestmark = pytest.mark.slow(seconds=50)


@pytest.fixture(scope="module")
def venv(module_box):
    box = module_box
    if box.sanitized:
        pytest.skip("the wheel is a build of its own, with no sanitizers")
    ignored = shutil.ignore_patterns(".git", "build", "autom4te.cache", "__pycache__")
    source = shutil.copytree(PROJECT, box.work / "source", ignore=ignored, symlinks=True)
    git = [need("git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        box.run(*git, *words)
    pip, offline = [sys.executable, "-m", "pip"], ["--no-index", "--no-build-isolation"]
    box.run(*pip, "wheel", *offline, f"git+file://{source}", env={"CFLAGS": "-O0"}, timeout=1200)
    shutil.rmtree(source)
    (wheel,) = box.work.glob("perfd-*.whl")
    assert "perfd/py.typed" in zipfile.ZipFile(wheel).namelist()
    folder = box.work / "venv"
    box.run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", folder)
    box.run(*pip, "--python", folder / "bin/python", "install", *offline, wheel)
    box.env["PATH"] = f"{folder}/bin:/usr/bin:/bin"
    return folder


SCRIPT = """
    import perfd
    from mpi4py import MPI
    with perfd.region("r"):
        MPI.COMM_WORLD.Barrier()
    libraries = {line.split()[-1] for line in open("/proc/self/maps") if "libperfd.so" in line}
    open(f"libraries-{MPI.COMM_WORLD.rank}", "w").write("\\n".join(libraries))
"""


@pytest.mark.parametrize("runner", ["itself", "the wheel's perfctl", "another perfctl"])
def test_python_m_perfd_from_the_wheel(module_box, venv, runner):
    box, out = module_box, runner.replace(" ", "-")
    command = [*mpirun(2), "python", "-m", "perfd", write(box, SCRIPT)]
    home = box.installation.prefix if runner == "another perfctl" else venv
    if runner == "itself":
        box.run(*mpirun(2), "python", "-I", "-m", "perfd", "-o", out, "script.py")
    else:
        box.run(home / "bin/perfctl", "run", "-o", out, "--", *command)
    counts = calls(box.json("report", out, "--tree"))
    assert counts[MAIN, "r", "mpi4py.MPI:Comm.Barrier", "MPI_Barrier"] == 2
    (library,) = (box.work / "libraries-0").read_text().splitlines()
    assert library.startswith(str(home))


def test_the_wheels_compiler_wrapper_links_to_its_library(module_box, venv):
    box = module_box
    write(box, "static void f(void) {}\nint main(void) { f(); }\n", "main.c")
    box.run("perfd-cc", "main.c", "-o", "main")
    box.run("./main")
    assert calls(box.json("report", box.record("./main"))) == {"main": 1, "f": 1}
