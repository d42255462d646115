"""Heat in a rod: mpirun -np 4 python -m perfd heat.py [STEPS]"""

import sys
from typing import Any

import numpy
from mpi4py import MPI

import perfd

CELLS = 200_000


def exchange(comm: Any, rod: Any) -> None:
    left = comm.rank - 1 if comm.rank > 0 else MPI.PROC_NULL
    right = comm.rank + 1 if comm.rank + 1 < comm.size else MPI.PROC_NULL
    comm.Sendrecv(rod[1:2], left, recvbuf=rod[-1:], source=right)
    comm.Sendrecv(rod[-2:-1], right, recvbuf=rod[:1], source=left)


def relax(rod: Any) -> float:
    change = 0.25 * (rod[:-2] - 2 * rod[1:-1] + rod[2:])
    rod[1:-1] += change
    perfd.work(flops=5 * CELLS, bytes=13 * rod.nbytes)  # numpy makes five passes
    return float(change @ change)


def main(steps: int) -> None:
    comm = MPI.COMM_WORLD
    rod = numpy.zeros(CELLS + 2)
    rod[0] = 100 if comm.rank == 0 else 0
    for _ in range(steps):
        with perfd.region("step"):
            exchange(comm, rod)
            perfd.counter("residual", comm.allreduce(relax(rod)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
