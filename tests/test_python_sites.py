"""A call of mpi4py has the line of the script as its site."""

from harness import mpirun
from kits.pythons import EACH_MPI4PY, profile

SCRIPT = """\
    from mpi4py import MPI

    def meet():
        for _ in range(3):
            MPI.COMM_WORLD.Barrier()
        MPI.COMM_WORLD.Barrier()

    meet()
    for _ in range(2):
        exec(compile("MPI.COMM_WORLD.Barrier()", "made.py", "exec"))
"""


@EACH_MPI4PY
def test_calls_are_counted_by_their_line(box, python):
    _, report = profile(box, python, SCRIPT, launcher=mpirun(1))
    rows = [row for row in report["paths"] if row["name"] == "mpi4py.MPI:Comm.Barrier"]
    assert sorted(row["calls"] for row in rows) == [2, 4]
    found = {
        (site["file"].split("/")[-1], site["line"], site["function"]): row["calls"]
        for row in box.json("report", "out-0", "--sites")["regions"]
        if row["name"] == "mpi4py.MPI:Comm.Barrier" and (site := row["site"])
    }
    assert found == {
        ("script.py", 5, "meet"): 3,
        ("script.py", 6, "meet"): 1,
        ("made.py", 1, "<module>"): 2,
    }
