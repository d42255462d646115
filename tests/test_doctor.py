"""perfctl doctor, on a sound installation and on copies with one thing broken."""

import csv
import ctypes
import os
import shutil
import signal
import struct
from pathlib import Path

import pytest

from harness import descendants, need, wait_for

TRIED = [
    "self-test",
    "settings",
    "runtime directory",
    "state directory",
    "sampling",
    "PAPI",
    "MPI",
    "mpirun",
    "OpenMP",
    "Fortran module",
    "perfd-cc",
    "perfd-c++",
    "perfd-fc",
    "shipped wrappers",
    "wrap create",
]


def doctor(box, perfctl="perfctl", tools=None, **env):
    """The rows. With `tools`, PATH has only those, and nothing is compiled unless they can."""
    if tools is not None:
        env["PATH"] = path_with(box, *tools)
        perfctl = shutil.which(perfctl, path=box.env["PATH"])
    done = box.run(perfctl, "doctor", "--json", env=env, check=False)
    result = done.json()
    failed = [row for row in result["checks"] if row["status"] == "failed"]
    assert (result["ok"], done.returncode, done.stderr) == (not failed, 1 if failed else 0, "")
    for row in result["checks"]:
        assert (row["remedy"] is None) == (row["status"] in ("ok", "untested")), row
    return result["checks"]


def path_with(box, *tools):
    folder = box.work / "bin"
    folder.mkdir(exist_ok=True)
    for tool in {"env", "true", "cat", *tools} - set(os.listdir(folder)):
        (folder / tool).symlink_to(need(tool))
    return folder


def fake(box, name, script):
    program = path_with(box) / name
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)


def row_of(rows, check):
    (row,) = (row for row in rows if row["check"] == check)
    return row


def failures(rows):
    return [row["check"] for row in rows if row["status"] == "failed"]


def copy_without(box, *files):
    """The perfctl of a copy of the installation."""
    prefix = shutil.copytree(box.installation.prefix, box.work / "copy", symlinks=True)
    for file in files:
        (prefix / file).unlink()
    return prefix / "bin" / "perfctl"


def files_in(box):
    return {path for path in box.root.rglob("*") if box.logs not in path.parents}


def can_count(kind, config):
    """Whether perf_event_open gives this user such a counter."""
    number = {"x86_64": 298, "aarch64": 241}[os.uname().machine]
    user_mode_only = 1 << 5 | 1 << 6
    event = struct.pack("IIQ24xQ16x", kind, 64, config, user_mode_only)
    words = map(ctypes.c_long, (0, -1, -1, 0))
    fd = ctypes.CDLL(None).syscall(ctypes.c_long(number), event, *words)
    if fd >= 0:
        os.close(fd)
    return fd >= 0


def test_all_works_here_and_nothing_is_left_behind(box):
    files, processes = files_in(box), set(descendants(os.getpid()))
    rows = doctor(box)
    assert files_in(box) == files
    assert set(descendants(os.getpid())) <= processes

    assert [row for row in rows if row["check"] in TRIED and row["status"] != "ok"] == []
    assert {row["check"] for row in rows} >= set(TRIED)
    mpis = sorted(Path(row["library"]).name.split(".")[0] for row in rows if row["check"] == "MPI")
    assert mpis == ["libmpi", "libmpich"]
    assert row_of(rows, "daemon")["status"] == "absent"
    assert 0 < row_of(rows, "clock")["read_s"] < row_of(rows, "clock")["region_s"]
    for check, kind in (("hardware counters", 0), ("software counters", 1)):
        assert row_of(rows, check)["status"] == ("ok" if can_count(kind, 1) else "absent")


def test_a_node_with_no_compilers_has_no_failure(box):
    rows = doctor(box, tools=[], PERFD_CLOCK="monotonic")
    assert failures(rows) == []
    assert row_of(rows, "clock")["clock"] == "monotonic"
    for check, tool in (("Fortran module", "gfortran"), ("mpirun", "PATH")):
        assert row_of(rows, check)["status"] == "absent"
        assert tool in row_of(rows, check)["remedy"]
    assert row_of(rows, "OpenMP")["status"] == row_of(rows, "sampling")["status"] == "ok"


@pytest.mark.plain_only
def test_text_and_csv_have_a_row_for_each_check(box):
    perfctl, env = box.installation.bin / "perfctl", {"PATH": path_with(box)}
    rows = list(csv.DictReader(box.run(perfctl, "doctor", "--csv", env=env).stdout.splitlines()))
    table, remedies, verdict = box.run(perfctl, "doctor", env=env).stdout.split("\n\n")
    lines = table.splitlines()[1:]
    assert len(lines) == len(rows) > len(TRIED)
    assert all(line.startswith(row["check"]) for line, row in zip(lines, rows, strict=True))
    assert "  Fortran module: install gfortran" in remedies
    assert verdict == "Nothing failed.\n"


def test_a_running_daemon_is_found_and_gets_no_job(box, daemon):
    row = row_of(doctor(box, tools=[]), "daemon")
    assert row["status"] == "ok"
    assert f"pid {daemon} " in row["detail"]
    assert box.jobs() == []


def test_a_daemon_that_does_not_answer(box, daemon):
    os.kill(daemon, signal.SIGSTOP)
    try:
        assert failures(doctor(box, tools=[])) == ["daemon"]
    finally:
        os.kill(daemon, signal.SIGCONT)


def test_a_state_directory_that_cannot_be_made(box):
    (box.work / "file").touch()
    rows = doctor(box, tools=[], PERFD_STATE_DIR=box.work / "file" / "state")
    assert failures(rows) == ["state directory"]
    assert "PERFD_STATE_DIR" in row_of(rows, "state directory")["remedy"]


def test_a_wrong_setting_is_named_and_spoils_no_other_check(box):
    rows = doctor(box, tools=[], PERFD_SLICE="soon", PERFD_NO_SAMPLE=1)
    assert failures(rows) == ["settings"]
    assert "PERFD_SLICE" in row_of(rows, "settings")["detail"]


def test_with_no_scratch_directory_the_rest_is_still_checked(box):
    rows = doctor(box, TMPDIR=box.work / "missing")
    assert failures(rows) == ["self-test"]
    assert "TMPDIR" in row_of(rows, "self-test")["remedy"]
    assert row_of(rows, "sampling")["status"] == "untested"
    assert row_of(rows, "runtime directory")["status"] == "ok"


def test_a_missing_mpi_backend_fails_that_mpi_and_its_mpirun(box):
    fake(box, "mpirun", f'exec {need("mpirun.mpich")} "$@"')
    rows = doctor(box, copy_without(box, "lib/perfd/mpi-mpich.so"), tools=[])
    assert failures(rows) == ["MPI", "mpirun"]
    (broken,) = (row for row in rows if row["check"] == "MPI" and row["status"] == "failed")
    assert "mpich" in broken["library"]
    assert "--with-mpi" in broken["remedy"]


def test_an_unknown_mpirun(box):
    fake(box, "mpirun", "printf 'Other MPI \\033[2J 1.0\\n'")
    rows = doctor(box, tools=[])
    assert failures(rows) == ["mpirun"]
    assert "Other MPI" in row_of(rows, "mpirun")["detail"]


def test_a_missing_sampler(box):
    perfctl = copy_without(box, "lib/perfd/sampler.so")
    rows = doctor(box, perfctl, tools=[], LD_LIBRARY_PATH=perfctl.parents[1] / "lib")
    assert failures(rows) == ["sampling"]
    assert "sampler.so" in row_of(rows, "sampling")["detail"]


def test_openmp_that_is_missing_or_switched_off(box):
    assert row_of(doctor(box, tools=[], PERFD_LIBOMP="/nowhere"), "OpenMP")["status"] == "absent"
    assert failures(doctor(box, tools=[], OMP_TOOL="disabled")) == ["OpenMP"]


def test_a_compiler_that_does_not_work(box):
    fake(box, "gfortran", "echo licence expired >&2; exit 1")
    rows = doctor(box, tools=["pkg-config"])
    assert failures(rows) == ["Fortran module", "perfd-fc"]
    assert "licence expired" in row_of(rows, "Fortran module")["detail"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.sanitize_first(1)
def test_an_interrupted_doctor_cleans_up(box, number):
    started = box.work / "started"
    fake(box, "mpirun", f": > {started}; exec {need('sleep')} 600")
    processes = set(descendants(os.getpid()))
    process = box.spawn(box.installation.bin / "perfctl", "doctor", env={"PATH": path_with(box)})
    wait_for(started.exists, "doctor to ask mpirun")
    process.signal(number)
    assert process.wait(check=False).returncode == -number
    assert list((box.root / "tmp").iterdir()) == []
    assert set(descendants(os.getpid())) <= processes
