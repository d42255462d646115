"""`python -m perfd` runs a program as Python itself does."""

import json
import zipfile

import pytest

from harness import PROJECT, calls, mpirun
from kits.pythons import EACH_HOOK, MAIN, interpreter, package_path, profile, write

pytestmark = pytest.mark.sanitize_with(python="debian")

SELF_PORTRAIT = """
    import json, os, subprocess, sys, traceback, warnings
    NAMES = ("LD_", "LC_", "PYTHON", "ASAN_", "TSAN_")
    def stack():
        return traceback.format_stack()
    variables = {k: v for k, v in os.environ.items() if k.startswith(NAMES)}
    print(json.dumps({
        "main": [__name__, sys.modules["__main__"].__dict__ is globals(), sorted(globals())],
        "argv": [sys.argv, sys.orig_argv],
        "path": sys.path,
        "flags": [str(sys.flags), sys.warnoptions, sys._xoptions, str(warnings.filters)],
        "stack": stack(),
        "profiler": str(sys.getprofile()),
        "environment": variables,
        "child": subprocess.getoutput("echo $LD_PRELOAD $PYTHONPATH"),
        "stdin": sys.stdin.read(),
    }))
"""


def both_ways(box, python, flags, program, env=None, **options):
    """The results of plain Python and of `python -m perfd`."""
    options |= {"check": False, "env": package_path(box) | (env or {})}
    return [
        box.run(interpreter(python), *flags, *perfd, *program, **options)
        for perfd in ([], ["-m", "perfd", "-q"])
    ]


def outcome(result):
    return result.returncode, result.stdout, result.stderr


@EACH_HOOK
@pytest.mark.parametrize(
    ("flags", "program"),
    [
        ([], ["folder/portrait.py", "-m", "a b", "--help"]),
        (["-OBu", "-X", "dev", "-Werror::UserWarning"], ["-m", "folder.portrait", "x"]),
        (["-S"], ["-c", "exec(open('folder/portrait.py').read())", "-c"]),
        ([], ["app.zip", ""]),
    ],
)
def test_the_script_sees_what_it_would_without_perfd(box, python, flags, program):
    path = box.work / write(box, SELF_PORTRAIT, "folder/portrait.py")
    with zipfile.ZipFile(box.work / "app.zip", "w") as archive:
        archive.write(path, "__main__.py")
    preload = ":".join(filter(None, [box.env.get("LD_PRELOAD"), "libz.so.1"]))
    env = {"LD_PRELOAD": preload, "LC_ALL": None, "LANG": "C"}
    plain, measured = both_ways(box, python, flags, program, env, input="typed")
    assert (measured.returncode, measured.stderr) == (0, plain.stderr)
    assert json.loads(measured.stdout) == json.loads(plain.stdout)
    (directory,) = box.work.glob("perfd-*")
    assert calls(box.json("report", directory))["__main__:stack"] == 1


@EACH_HOOK
@pytest.mark.parametrize(
    "source",
    [
        "def f(): 1 / 0\nf()",
        "import json\nimport no_such_module",
        "raise SystemExit(7)",
        "raise KeyboardInterrupt",
        "import os\nif os.fork(): os.wait()",
        "def f(): f()\nf()",
    ],
)
def test_it_ends_as_it_would_without_perfd(box, python, source):
    plain, measured = both_ways(box, python, [], [write(box, source)])
    assert outcome(measured) == outcome(plain)


@EACH_HOOK
def test_what_cannot_start_reads_as_from_python_and_leaves_nothing(box, python):
    write(box, "def f(:\n")
    for program in (["script.py"], ["missing.py"], ["-m", "missing"], ["-c", "1 +"]):
        plain, measured = both_ways(box, python, [], program)
        assert outcome(measured) == outcome(plain)
        assert plain.returncode != 0
    assert not list(box.work.glob("perfd-*"))


def test_only_perfds_thread_is_kept_from_the_warning_about_fork(box):
    source = "import os, threading\n{}\nif os.fork() == 0: os._exit(0)"
    thread = "threading.Thread(target=threading.Event().wait, daemon=True).start()"
    for line, is_warned in (("", False), (thread, True)):
        result = box.perfctl("run", "--", interpreter("newest"), "-c", source.format(line))
        assert ("multi-threaded" in result.stderr) == is_warned


def test_under_perfctl_run_the_script_sees_its_own_preloads_and_children_are_measured(box):
    source = """
        import os, subprocess, sys
        print(os.environ.get("LD_PRELOAD"))
        subprocess.run([sys.executable, "-c", "import perfd; perfd.begin('c'); perfd.end('c')"])
    """
    result, report = profile(box, "debian", source)
    assert result.stdout == f"{box.env.get('LD_PRELOAD')}\n"
    assert calls(report)["c",] == 1


def test_the_folder_on_pythonpath_holds_only_the_package(box):
    result = box.perfctl("run", "--", "sh", "-c", "echo $PYTHONPATH", env={"PYTHONPATH": "mine"})
    root = package_path(box)["PYTHONPATH"]
    assert result.stdout == f"mine:{root}\n"
    assert [path.name for path in root.iterdir()] == ["perfd"]
    sources = PROJECT / "python/perfd"
    for path in [*sources.rglob("*.py"), sources / "py.typed", sources / "_native.pyi"]:
        assert (root / "perfd" / path.relative_to(sources)).exists()


def test_ranks_of_a_bare_mpirun_form_one_job(box):
    write(box, "from mpi4py import MPI\nMPI.COMM_WORLD.Barrier()")
    (site,) = box.installation.prefix.glob("**/*-packages")
    command = [interpreter("debian"), "-m", "perfd", "--slice", "50ms", "script.py"]
    box.run(*mpirun(3), *command, env={"PYTHONPATH": site, "PATH": "/usr/bin"})
    (directory,) = box.work.glob("perfd-*")
    report = box.json("report", directory, "--tree")
    assert (report["job"]["ranks"], report["job"]["state"]) == (3, "finished")
    assert calls(report)[MAIN, "mpi4py.MPI:Comm.Barrier", "MPI_Barrier"] == 3


def test_a_script_on_stdin_with_flags_joined_to_m(box):
    command = [interpreter("debian"), "-Omperfd", "--output=out", "-", "x"]
    result = box.run(
        *command, env=package_path(box), input="import sys; print(sys.argv, __debug__)"
    )
    assert result.stdout == "['-', 'x'] False\n"
    assert calls(box.json("report", "out"))["builtins:print"] == 1


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "name a script"),
        (["-m"], "name a script"),
        (["--wrap"], "--wrap needs a value"),
        (["-u", "script.py"], "unknown option -u"),
        (["--slice", "soon", "script.py"], "--slice must be"),
    ],
)
def test_a_wrong_command_line_is_refused(box, words, complaint):
    write(box, "print('ran')")
    result = box.run(
        interpreter("debian"), "-m", "perfd", *words, env=package_path(box), check=False
    )
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr


def test_a_free_threaded_python_runs_unharmed_and_is_told(box):
    source = "import perfd, sys\nwith perfd.region('r'): print(sys._is_gil_enabled())"
    result, _ = profile(box, "free-threaded", source)
    assert result.stdout == "False\n"
    assert "perfd: free-threaded Python is not supported" in result.stderr


def test_a_subinterpreter_runs_unharmed(box):
    source = """
        from concurrent import interpreters
        interpreters.create().exec("import perfd, warnings; print(perfd.is_active(), flush=True)")
    """
    result, _ = profile(box, "newest", source)
    assert (result.stdout, result.stderr) == ("False\n", "")


def installed_in_venv(box, python):
    """An interpreter that has the package in its site-packages."""
    box.run(interpreter(python), "-m", "venv", "--without-pip", "venv")
    (site,) = box.work.glob("venv/lib/*/site-packages")
    (site / "perfd").symlink_to(package_path(box)["PYTHONPATH"] / "perfd")
    return box.work / "venv/bin/python"


@EACH_HOOK
@pytest.mark.parametrize("words", [["-I", "folder/script.py"], ["-E", "-m", "folder.script"]])
def test_with_flags_that_ignore_the_environment(box, python, words):
    source = """
        import multiprocessing, sys
        def leaf(): pass
        if __name__ == "__main__":
            print(sys.argv, sys.orig_argv, sys.path, sys.flags, __file__, type(__loader__))
            process = multiprocessing.get_context("spawn").Process(target=leaf)
            process.start(), process.join()
            1 / 0
    """
    write(box, source, "folder/script.py")
    venv = installed_in_venv(box, python)
    plain = box.run(venv, *words, "x", check=False)
    measured = box.run(
        venv, words[0], "-m", "perfd", "-q", "-o", "out", *words[1:], "x", check=False
    )
    assert outcome(measured) == outcome(plain)
    counts = calls(box.json("report", "out"))
    assert counts["__main__:leaf"] == counts["multiprocessing.process:BaseProcess.start"] == 1


def test_a_launcher_may_replace_pythonpath(box):
    code = "import os, sys; print(os.environ['PYTHONPATH'], sys.path)"
    start = ["env", "PYTHONPATH=mine", installed_in_venv(box, "debian")]
    result = box.perfctl("run", "-q", "-o", "out", "--", *start, "-m", "perfd", "-c", code)
    assert (result.stdout, result.stderr) == (box.run(*start, "-c", code).stdout, "")
    assert calls(box.json("report", "out"))["builtins:print"] == 1
