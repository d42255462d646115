"""The perfd module for Fortran."""

import pytest

from harness import PROGRAMS, calls, need, regions

EXPECTED_CALLS = {
    ("solve",): 3,
    ("solve", "bcd"): 3,
    ("split",): 1,
    ("split", "split [n=64]"): 1,
    ("split", "split [n=-5000000000]"): 1,
    ("split", "split [n=solve]"): 1,
    ("split", "split [n=text]"): 1,
    ("x" * 5000,): 1,
    ("",): 1,
}


def check_marks(box, program):
    assert box.perfctl("run", "-q", "-o", "marks", "--", program).stdout.split() == ["T", "F"]
    assert calls(box.json("report", "marks", "--tree")) == EXPECTED_CALLS
    report = box.json("report", "marks")
    assert report["job"]["warnings"] == []
    work = regions(report)["solve"]["counters"]
    assert work["flops"]["exclusive"] == 3 * (1.5 + 0.5 + 3 + 5_000_000_000)
    assert work["work_bytes"]["exclusive"] == 3 * 100
    query = "SELECT samples, min, max FROM counters WHERE name = 'residual'"
    assert box.json("sql", "marks", query)["rows"] == [{"samples": 4, "min": 0.25, "max": 5e9}]
    query = "SELECT value FROM metadata WHERE key = 'solve'"
    assert box.json("sql", "marks", query)["rows"] == [{"value": " two words"}]


@pytest.mark.parametrize("flags", [(), ("-fdefault-integer-8", "-fdefault-real-8")])
def test_every_procedure_reaches_the_report(box, flags):
    check_marks(box, box.compile("marks.f90", flags=flags))


def test_the_installed_source_is_standard_and_stands_alone(box):
    (source,) = box.installation.pkg_config("--variable=fortran_source", "perfd")
    strict = ["-std=f2008", "-Wall", "-Wextra", "-Werror", "-fcheck=all"]
    libraries = box.installation.pkg_config("--libs", "perfd")
    libraries.remove("-lperfd-fortran")
    command = [need("gfortran"), *strict, source, PROGRAMS / "marks.f90", "-o", "own", *libraries]
    box.run(*command, env={"LD_PRELOAD": None})
    check_marks(box, box.work / "own")


def test_a_c_program_gets_no_fortran_runtime(box):
    program = box.compile("driver.c")
    loaded = box.run("ldd", program, env={"LD_PRELOAD": None}).stdout
    assert "libperfd.so" in loaded
    assert "fortran" not in loaded
    assert "__perfd_MOD" not in box.run(need("nm"), program).stdout


def test_with_no_daemon_a_program_runs_silently(box):
    done = box.run(box.compile("marks.f90"))
    assert (done.stdout.split(), done.stderr) == (["T", "F"], "")
