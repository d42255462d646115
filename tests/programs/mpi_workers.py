"""Master and workers with mpi4py: by hand, or with the argument "futures" through an executor."""

import sys

from mpi4py import MPI

TASKS = 12


def square(number):
    return number * number


def by_hand(world):
    task = bytearray(10)
    if world.rank > 0:
        for _ in range(TASKS // (world.size - 1)):
            world.Recv(task, source=0)
            world.Send(task[:3], dest=0)
        return
    for number in range(TASKS):
        world.Send(task, dest=1 + number % (world.size - 1))
    for _ in range(TASKS):
        world.Mprobe().Recv(task)
    print("done")


def with_executor():
    from mpi4py.futures import MPIPoolExecutor

    with MPIPoolExecutor() as executor:
        print(sum(executor.map(square, range(TASKS))))


if __name__ == "__main__":
    if sys.argv[1:] == ["futures"]:
        with_executor()
    else:
        by_hand(MPI.COMM_WORLD)
