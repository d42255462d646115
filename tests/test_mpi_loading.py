"""The adapter gets into every process of a job, and must find the right MPI or do no harm."""

import shutil

import pytest

from harness import PROGRAMS, calls, mpirun

THREE_BARRIERS = {"MPI_Init": 1, "MPI_Barrier": 3, "MPI_Finalize": 1}
STUBS_OUTPUT = "5 12345678 1\n5 12345678 2\n"
LIBRARY = ["-shared", "-fPIC"]


def monitor(box, *command, **options):
    """The output, the calls and the warnings of a command under perfctl run."""
    output = box.perfctl("run", "-o", "out", "--", *command, **options).stdout
    report = box.json("report", "out")
    return output, calls(report), "\n".join(report["job"]["warnings"])


def preloading(box, *libraries):
    return {"LD_PRELOAD": " ".join([box.env.get("LD_PRELOAD", ""), *map(str, libraries)])}


def compile_with_stubs(box, stub_flags=(), caller_flags=()):
    stubs = box.compile("mpi_stubs.c", link=None, flags=[*LIBRARY, *stub_flags])
    return stubs, box.compile(
        "mpi_stubs.c", link=None, flags=["-DCALLER", str(stubs), *caller_flags]
    )


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_linked_with_as_needed(box, daemon, mpi):
    libraries = box.installation.pkg_config("--libs", "perfd-mpi")
    program = box.compile("mpi_tool.c", link=None, mpi=mpi, flags=["-Wl,--as-needed", *libraries])
    box.run(*mpirun(1, mpi), program)
    box.wait_job("finished")
    assert calls(box.json("report")) == THREE_BARRIERS


def test_each_process_behind_a_shell_gets_its_own_backend(box):
    commands = [
        " ".join([*mpirun(1, mpi), str(box.compile("mpi_tool.c", link=None, mpi=mpi))])
        for mpi in ("openmpi", "mpich")
    ]
    _, counts, warnings = monitor(box, "sh", "-c", " && ".join(commands))
    assert (counts, warnings) == ({name: 2 * n for name, n in THREE_BARRIERS.items()}, "")


@pytest.mark.parametrize("backends", [True, False])
def test_moved_installation(box, daemon, backends):
    moved = shutil.copytree(box.installation.lib, box.work / "moved", symlinks=True)
    if not backends:
        (moved / "perfd" / "mpi-mpich.so").unlink()
    program = box.compile("mpi_tool.c", link=None, mpi="mpich")
    box.run(program, env=preloading(box, moved / "libperfd-mpi.so", moved / "libperfd.so"))
    warnings = box.wait_job("finished")["warnings"]
    assert calls(box.json("report")) == (THREE_BARRIERS if backends else {})
    assert any(f"{moved}/perfd/mpi-mpich.so" in text for text in warnings) != backends


@pytest.mark.parametrize("flags", [[], ["-DUNKNOWN"]])
def test_stubs_or_an_unknown_mpi(box, flags):
    stubs, program = compile_with_stubs(box, flags)
    output, counts, warnings = monitor(box, program)
    assert (output, counts) == (STUBS_OUTPUT, {})
    assert f"{stubs} are not recorded" in warnings


def test_an_unknown_mpi_with_a_known_soname(box):
    flags = ["-DUNKNOWN", "-Wl,-soname,libmpi.so.40"]
    stubs, program = compile_with_stubs(box, flags)
    shutil.copy(stubs, box.work / "libmpi.so.40")
    output, counts, warnings = monitor(box, "env", f"LD_LIBRARY_PATH={box.work}", program)
    assert (output, counts) == (STUBS_OUTPUT, {})
    assert "unknown MPI" in warnings


def test_stubs_and_a_real_mpi_in_one_process(box):
    _, module = compile_with_stubs(box, caller_flags=LIBRARY)
    script = (
        f"import ctypes; serial = ctypes.CDLL({str(module)!r}); serial.main();"
        "from mpi4py import MPI; MPI.COMM_WORLD.Sendrecv(b'abc', 0, 0, bytearray(3)); serial.main()"
    )
    output, counts, _ = monitor(box, *mpirun(1), "/usr/bin/python3", "-c", script)
    assert output == 2 * STUBS_OUTPUT
    assert counts == {"MPI_Init_thread": 1, "MPI_Sendrecv": 1, "MPI_Finalize": 1}


def test_a_probe_finds_no_mpi_where_there_is_none(box):
    output, _, _ = monitor(box, box.compile("mpi_probe.c", link=None))
    assert output == "error=0 weak=0 dlsym=0\n"


def test_a_probe_finds_a_real_mpi(box):
    program = box.compile("mpi_probe.c", link=None, mpi="mpich", flags=["-Wl,--no-as-needed"])
    output, counts, _ = monitor(box, program)
    assert (output, counts) == ("error=0 weak=1 dlsym=1\n", {"MPI_Init": 1, "MPI_Finalize": 1})


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
@pytest.mark.parametrize("ahead", [False, True])
def test_beside_another_tool(box, daemon, mpi, ahead):
    tool = box.compile("mpi_tool.c", link=None, mpi=mpi, flags=["-DTOOL", *LIBRARY])
    program = box.compile("mpi_tool.c", link=None, mpi=mpi)
    order = [box.installation.lib / "libperfd-mpi.so", tool][:: -1 if ahead else 1]
    preload = preloading(box, *order)["LD_PRELOAD"]
    result = box.run(*mpirun(1, mpi), "env", f"LD_PRELOAD={preload}", program)
    assert result.stdout == "the tool saw 3\n"
    warnings = "\n".join(box.wait_job("finished")["warnings"])
    assert (f"{tool} defines MPI_Barrier ahead" in warnings) == ahead
    assert calls(box.json("report")).get("MPI_Barrier") == (None if ahead else 3)


def test_call_sites_are_the_programs_lines(box):
    monitor(box, box.compile("mpi_tool.c", link=None, mpi="mpich", flags=["-O0"]))
    source = (PROGRAMS / "mpi_tool.c").read_text().splitlines()
    rows = box.json("report", "out", "--sites")["regions"]
    lines = {row["name"]: source[row["site"]["line"] - 1] for row in rows if row["kind"] == "mpi"}
    assert lines.keys() == THREE_BARRIERS.keys()
    assert all(f"{name}(" in line for name, line in lines.items())
