"""A real job with all that an export must carry; see programs/medley.c."""

from harness import mpirun

NAMES = ["=1+1", 'c,"d"', "<e&f>", "計算", "a;b"]
COUNTER = "page_faults"


def record(box):
    """The counter is known in `descend`, only inclusively in `solve`, and nowhere else."""
    options = ["--counters", COUNTER, "--counter-regions", "solve,descend"]
    program = box.compile("medley.c", mpi="openmpi", flags=["-pthread"])
    box.perfctl("run", "-o", "medley", *options, "--", *mpirun(2), program, *NAMES)
    return box.work / "medley"
