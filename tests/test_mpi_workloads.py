"""Real programs, unmodified: their results stay the same and perfd's counts are right."""

import json
import re
from pathlib import Path

import pytest

from harness import calls, mpirun, need, regions, shared_path

pytestmark = pytest.mark.slow

UNWRAPPED = re.compile("MPI_(Wtime|Type_size|Comm_(rank|size)|Cart_(get|rank|shift))")


def calls_of_rank(box, experiment, rank):
    rows = regions(box.json("report", experiment, "--by-rank"))
    return {
        name: row["by_rank"][str(rank)]["calls"]
        for name, row in rows.items()
        if row["kind"] == "mpi" and str(rank) in row["by_rank"]
    }


def wrapped(counts):
    return {name: count for name, count in counts.items() if not UNWRAPPED.fullmatch(name)}


@pytest.mark.plain_only
def test_lammps(box):
    truth = json.loads(shared_path("workloads/lammps_counts.json").read_text())
    command = [*mpirun(2), need("lmp"), "-in", shared_path("workloads/in.lj"), "-log", "none"]
    output = box.perfctl("run", "-o", "out", "--", *command, timeout=600).stdout
    assert re.search(r"^ +800 .* -4\.6213573 ", output, re.MULTILINE)
    for rank, counts in truth["ranks"].items():
        assert calls_of_rank(box, "out", rank) == wrapped(counts)
    pairs = {f"{pair['from']}->{pair['to']}": pair for pair in box.json("comm", "out")["pairs"]}
    assert {key: pair["bytes"] for key, pair in pairs.items()} == truth["bytes_sent"]
    assert {key: pair["messages"] for key, pair in pairs.items()} == truth["messages_sent"]


@pytest.mark.plain_only
def test_hpcc(box):
    lines = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text().splitlines(keepends=True)
    lines[10] = "1" + lines[10][1:]  # a grid of 1 by 2 ranks
    (box.work / "hpccinf.txt").write_text("".join(lines))
    report = box.json("report", box.record(*mpirun(2), need("hpcc"), timeout=600))
    assert "\nSuccess=1\n" in (box.work / "hpccoutf.txt").read_text()
    assert {"MPI_Testany", "MPI_Cancel", "MPI_Iprobe", "MPI_Comm_split"} <= calls(report).keys()
    assert report["job"]["warnings"] == []


@pytest.mark.plain_only
def test_elk_counts_equal_those_of_uftrace(box):
    text = Path("/usr/share/doc/elk-lapw/examples/basic/Al/elk.in").read_text()
    traced, monitored = box.work / "traced", box.work / "monitored"
    for folder in (traced, monitored):
        folder.mkdir()
        (folder / "elk.in").write_text(text.replace("../../../", "/usr/share/elk-lapw/"))
    record = f"{need('uftrace')} record --force --no-event -F '^mpi_.*' -D 1"
    script = f"{record} -d calls.$OMPI_COMM_WORLD_RANK {need('elk-lapw')}"
    box.run(*mpirun(2), "sh", "-c", script, cwd=traced, env={"LD_PRELOAD": None}, timeout=600)
    experiment = box.record(*mpirun(2), "elk-lapw", cwd=monitored, timeout=600)

    assert (monitored / "TOTENERGY.OUT").read_text() == (traced / "TOTENERGY.OUT").read_text()
    for rank in (0, 1):
        table = box.run("uftrace", "report", "-d", traced / f"calls.{rank}").stdout
        rows = re.findall(r"(\d+) +mpi_(\w+)_$", table, re.MULTILINE)
        truth = wrapped({f"MPI_{name.capitalize()}": int(count) for count, name in rows})
        assert truth["MPI_Allreduce"] > 0
        assert calls_of_rank(box, experiment, rank) == truth


@pytest.mark.parametrize(("mpi", "ranks", "passed"), [("openmpi", 4, 240), ("mpich", 2, 60)])
def test_scalapack(box, mpi, ranks, passed):
    (program,) = Path("/usr/lib").glob(f"*/scalapack/{mpi}-tests/xdlu")
    text = Path("/usr/share/scalapack/LU.dat").read_text()
    if ranks == 2:  # only the first grid fits; make it 1 by 2, so that there are messages
        text = re.sub(r"(?m)^1(?=.*values of Q)", "2", text)
    (box.work / "LU.dat").write_text(text)
    output = box.perfctl("run", "-o", "out", "--", *mpirun(ranks, mpi), program, timeout=600).stdout
    assert f" {passed} tests completed and passed" in output
    assert " 0 tests completed and failed" in output
    report = box.json("report", "out")
    assert (calls(report)["MPI_Init"], report["job"]["warnings"]) == (ranks, [])
    sent = sum(row["bytes_sent"] for row in report["regions"])
    assert sum(pair["bytes"] for pair in box.json("comm", "out")["pairs"]) == sent > 0
