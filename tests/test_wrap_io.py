"""--wrap io, against amounts that the programs know and that strace sees."""

import re
from collections import Counter

import pytest

from harness import calls, mpirun, need, regions
from kits.wrapping import amount, measure

BUILDS = {
    "plain": (),
    "fortified": ("-O2", "-D_FORTIFY_SOURCE=2"),
    "fortified 64": ("-O2", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"),
}


def files(box, flags=()):
    return box.compile("wrap/files.c", link=None, flags=["-fno-builtin-fputs", *flags])


def figures(box, directory):
    """Calls, bytes read and bytes written of each wrapped function."""
    return {
        name: (row["calls"], amount(row, "bytes_read") or 0, amount(row, "bytes_written") or 0)
        for name, row in regions(box.json("report", directory)).items()
        if row["kind"] == "library"
    }


def totals(rows):
    return tuple(sum(row[column] for row in rows.values()) for column in (1, 2))


@pytest.mark.parametrize("build", BUILDS)
def test_descriptors_have_exact_amounts_without_pipes_or_sockets(box, build):
    _, directory = measure(box, "io", files(box, BUILDS[build]), "descriptors")
    assert figures(box, directory) == {
        "open": (3, 0, 0),
        "close": (2, 0, 0),
        "fsync": (1, 0, 0),
        "write": (3, 0, 1024),
        "pwrite": (1, 0, 500),
        "writev": (1, 0, 100),
        "pwritev": (1, 0, 30),
        "read": (3, 2400, 0),
        "pread": (1, 50, 0),
        "readv": (1, 100, 0),
        "preadv": (1, 10, 0),
    }


@pytest.mark.parametrize("build", BUILDS)
def test_streams_count_each_byte_of_the_file_once(box, build):
    _, directory = measure(box, "io", files(box, BUILDS[build]), "streams")
    rows = figures(box, directory)
    size = (box.work / "text").stat().st_size
    assert totals(rows) == (size, size)
    assert (rows["fopen"][0], rows["fclose"][0], rows["fread"]) == (2, 2, (1, 800, 0))


def test_a_stream_counts_only_while_it_leads_to_a_file(box):
    _, directory = measure(box, "io", files(box), "redirected")
    assert totals(figures(box, directory)) == (0, (box.work / "log").stat().st_size)


def test_signal_handlers(box):
    result, directory = measure(box, "io", files(box), "handlers")
    ticks, writes = map(int, result.stdout.split())
    rows = figures(box, directory)
    dropped = box.json("report", directory)["job"]["dropped_events"]
    assert rows["pwritev"] == (writes, 0, 3 * writes)
    assert rows["pwrite"] == (ticks - dropped, 0, ticks - dropped)


def test_only_children_that_move_data_are_measured(box):
    _, directory = measure(box, "io", files(box), "children")
    assert figures(box, directory) == {"open": (1, 0, 0), "write": (2, 0, 23)}
    assert len(box.json("sql", directory, "SELECT * FROM processes")["rows"]) == 2


def test_threads_can_still_be_cancelled(box):
    _, directory = measure(box, "io", files(box), "cancelled")
    assert figures(box, directory)["read"][0] >= 1


def test_calls_before_initialisation_work(box):
    measure(box, "io", files(box), "early")
    assert (box.work / "early").read_text() == "early"


def test_perfds_own_io_is_left_out(box):
    _, directory = measure(box, "io", "sleep", "0.3", env={"PERFD_SLICE": "10ms"})
    assert totals(figures(box, directory)) == (0, 0)
    assert "open" not in figures(box, directory)


def test_strace_agrees(box):
    (box.work / "from").write_bytes(bytes(1_234_567))
    command = ["dd", "if=from", "of=to", "bs=8192", "conv=fsync", "status=none"]
    box.run(need("strace"), "-o", "log", "-P", "from", "-P", box.work / "to", *command)
    counts, sums = Counter(), Counter()
    for name, result in re.findall(r"^(\w+)\(.* = (\d+)$", (box.work / "log").read_text(), re.M):
        counts[name] += 1
        sums[name] += int(result)
    rows = figures(box, measure(box, "io", *command)[1])
    assert rows["read"] == (counts["read"], sums["read"], 0) == (152, 1_234_567, 0)
    assert rows["write"] == (counts["write"], 0, sums["write"])
    assert rows["fsync"][0] == counts["fsync"]


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_mpi_keeps_its_own_io_and_helpers_stay_out(box, mpi):
    program = box.compile("wrap/mpi_files.c", link=None, mpi=mpi)
    script = 'echo text > note; cat note note | tee copy; "$@"'
    _, directory = measure(box, "io", "sh", "-c", script, "sh", *mpirun(2, mpi), program)
    rows = regions(box.json("report", directory))
    assert amount(rows["MPI_File_write_at"], "bytes_written") == 8000
    assert rows["(root)"]["counters"]["bytes_written"]["inclusive"] == 8600
    assert figures(box, directory)["write"] == (2, 0, 600)
    assert all(len(path) == 1 for path in calls(box.json("report", directory, "--tree")))
    assert len(box.json("sql", directory, "SELECT * FROM processes")["rows"]) == 2


NAMESAKES = """
int getline(char *line, int room) { return line[0] + room; }
double fsync(double x, long a, long b, long c, long d, long e, long f, long g) {
    return x + a + b + c + d + e + f + g;
}
int vdprintf(void) { return -7; }
double early;
__attribute__((constructor)) static void start(void) { early = fsync(0.5, 1, 2, 3, 4, 5, 6, 7); }
"""
USES_NAMESAKES = """
int printf(const char *, ...), dprintf(int, const char *, ...), creat(const char *, int);
int getline(char *, int);
double fsync(double, long, long, long, long, long, long, long);
extern double early;
int main(void) {
    printf("%d %g %g", getline("a", 3), early, fsync(0.25, 7, 6, 5, 4, 3, 2, 1));
    return dprintf(creat("note", 0600), "%d", 12) != 2;
}
"""


def test_a_librarys_own_functions_of_the_same_names_are_left_alone(box):
    if box.sanitized:
        pytest.skip("AddressSanitizer's own getline misreads the arguments")
    (box.work / "own.c").write_text(NAMESAKES)
    (box.work / "main.c").write_text(USES_NAMESAKES)
    box.run("gcc", "-shared", "-fPIC", "own.c", "-o", "libown.so")
    box.run("gcc", "main.c", box.work / "libown.so")
    result, directory = measure(box, "io", "./a.out")
    assert result.stdout == "100 28.5 28.25"
    assert figures(box, directory).keys() - {"printf"} == {"creat"}
    (warning,) = box.json("report", directory)["job"]["warnings"]
    assert "are not recorded" in warning


WRITES_ONCE = """
#include <fcntl.h>
#include <unistd.h>
int main(void) { return write(creat("note", 0600), "abc", 3) != 3; }
"""
STAND_IN = """
#include <sys/syscall.h>
#include <unistd.h>
ssize_t write(int fd, const void *data, size_t size) { return syscall(SYS_write, fd, data, size); }
"""


def test_calls_to_a_sanitizers_runtime_are_recorded(box):
    (box.work / "main.c").write_text(WRITES_ONCE)
    box.run("gcc", "-fsanitize=address", "main.c")
    assert figures(box, measure(box, "io", "./a.out")[1])["write"] == (1, 0, 3)


def test_calls_to_a_later_preload_are_recorded(box):
    (box.work / "main.c").write_text(WRITES_ONCE)
    (box.work / "tool.c").write_text(STAND_IN)
    box.run("gcc", "main.c")
    box.run("gcc", "-shared", "-fPIC", "tool.c", "-o", "libtool.so")
    _, directory = measure(box, "io", "sh", "-c", "LD_PRELOAD=$LD_PRELOAD:./libtool.so ./a.out")
    assert figures(box, directory)["write"] == (1, 0, 3)
