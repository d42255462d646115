"""Rank 1 waits for a message that rank 0 sends only from a thread, after argv[1] s of work, or
of sleep if argv[2] is given. With no arguments it never does. Each rank has an idle pool."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from mpi4py import MPI

world = MPI.COMM_WORLD


def exchange():
    if world.rank == 1:
        world.recv(source=0, tag=7)
    world.Barrier()


def send_late(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        if sys.argv[2:]:
            time.sleep(seconds)
    world.send(1, dest=1, tag=7)


ended = threading.Thread(target=int)
ended.start()
ended.join()
pool = ThreadPoolExecutor()
pool.submit(int).result()
if world.rank == 0 and sys.argv[1:]:
    threading.Thread(target=send_late, args=(float(sys.argv[1]),)).start()
exchange()
