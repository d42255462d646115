"""Python across processes: mpi4py, multiprocessing and mpi4py.futures."""

import pytest

from harness import mpirun
from kits.pythons import (
    EACH_HOOK,
    EACH_MPI4PY,
    MAIN,
    interpreter,
    outline,
    package_path,
    profile,
    total_calls,
    write,
)

pytestmark = pytest.mark.sanitize_with(python="debian")


def alone(box, python, source, launcher=()):
    command = [interpreter(python), "-m", "perfd", "-q", "-o", "out", write(box, source)]
    result = box.run(*launcher, *command, env=package_path(box))
    return result, box.json("report", "out", "--tree")


@EACH_MPI4PY
def test_mpi_calls_lie_under_their_method_and_function_at_any_depth(box, python):
    source = """
        import inspect, pickle
        from mpi4py import MPI
        comm = MPI.COMM_WORLD
        def exchange(depth):
            if depth:
                return exchange(depth - 1)
            request = comm.Irecv(bytearray(100), 1 - comm.rank)
            comm.Send(bytes(100), dest=1 - comm.rank)
            MPI.Request.Waitall([request])
            return comm.allreduce(comm.rank + 1)
        assert exchange(200) == 3
        assert pickle.loads(pickle.dumps(MPI.Wtime)) is MPI.Wtime
        assert inspect.isroutine(comm.Send) and "send" in comm.Send.__doc__.lower()
    """
    result, report = profile(box, python, source, launcher=mpirun(2))
    start = (MAIN, *["__main__:exchange"] * 201)
    rows = {
        tuple(name.removeprefix("mpi4py.MPI:") for name in row["path"][202:]): row
        for row in report["paths"]
        if tuple(row["path"][:202]) == start and row["kind"] == "mpi"
    }
    assert {path: row["calls"] for path, row in rows.items()} == {
        ("Comm.Irecv", "MPI_Irecv"): 2,
        ("Comm.Send", "MPI_Send"): 2,
        ("Request.Waitall", "MPI_Waitall"): 2,
        ("Comm.allreduce", "MPI_Comm_dup"): 2,
        ("Comm.allreduce", "MPI_Send"): 2,
        ("Comm.allreduce", "MPI_Recv"): 2,
        ("Comm.allreduce", "MPI_Bcast"): 4,
    }
    assert rows["Comm.Send", "MPI_Send"]["bytes_sent"] == 200
    assert rows["Comm.allreduce", "MPI_Send"]["bytes_sent"] > 0
    assert result.stderr == ""


def test_the_weak_symbols_of_mpi4pys_wheel_tell_the_truth(box):
    code = "from mpi4py import MPI; print(MPI.COMM_WORLD.bcast(5))"
    result = box.perfctl("run", "-q", "--", interpreter("debian-venv"), "-c", code)
    assert (result.stdout, result.stderr) == ("5\n", "")


@EACH_HOOK
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.sanitize_with(method="fork")
def test_workers_of_multiprocessing_are_counted_to_the_last_call(box, python, method):
    source = f"""
        import multiprocessing, os
        def leaf(): pass
        def task(n):
            for _ in range(n): leaf()
            return os.environ.get("LD_PRELOAD")
        if __name__ == "__main__":
            context = multiprocessing.get_context("{method}")
            with context.Pool(2) as pool:  # ends with terminate()
                print(*set(pool.map(task, [100] * 10)))
            process = context.Process(target=task, args=(7,))  # ends with os._exit()
            process.start()
            process.join()
    """
    result, report = alone(box, python, source)
    assert (result.stdout, result.stderr) == (f"{box.env.get('LD_PRELOAD')}\n", "")
    assert outline(report) == {"task": 11, "task>leaf": 1007}
    assert report["job"]["state"] == "finished"


@EACH_HOOK
def test_a_forked_child_returns_from_the_functions_that_it_inherited(box, python):
    source = """
        import os, perfd
        def leaf(): pass
        def split():
            with perfd.region("r"): return os.fork()
        if split(): os.wait()
        leaf()
    """
    result, report = profile(box, python, source)
    assert (outline(report), result.stderr) == ({"split": 1, "split>r": 1, "leaf": 2}, "")


FUTURES = """
    from mpi4py.futures import MPIPoolExecutor
    def square(x): return x * x
    if __name__ == "__main__":
        with MPIPoolExecutor(2) as executor:
            print(sum(executor.map(square, range(10))))
"""


@pytest.mark.slow
@pytest.mark.parametrize("python", ["debian", "newest"])
def test_spawned_workers_of_mpi4py_futures_join_the_job(box, python):
    result, report = alone(box, python, FUTURES, launcher=mpirun(1))
    assert result.stdout == "285\n"
    assert total_calls(report, "__main__:square") == 10


@pytest.mark.slow
@pytest.mark.parametrize("python", ["debian", "debian-venv"])
@pytest.mark.plain_only
def test_mpi4py_futures_as_the_main_module(box, python):
    result, report = profile(box, python, FUTURES, "-m", "mpi4py.futures", launcher=mpirun(3))
    assert "warning" not in result.stderr
    assert total_calls(report, "__main__:main") == 0
    assert total_calls(report, "mpi4py.futures.__main__:main") == 3
    assert result.stdout == "285\n"
    assert total_calls(report, "__main__:square") == 10


def test_mpi4pys_functions_still_take_attributes_and_weak_references(box):
    source = """
        import weakref
        from mpi4py import MPI
        MPI.Wtime.unit = "s"
        print(MPI.Wtime.unit, weakref.WeakMethod(MPI.COMM_WORLD.Get_size)()())
    """
    assert profile(box, "debian-venv", source)[0].stdout == "s 1\n"


def test_the_frames_that_cython_makes_for_tracebacks_have_no_row(box):
    _, report = profile(box, "newest", "from mpi4py import MPI\nMPI.COMM_WORLD.allreduce(1)\n")
    assert total_calls(report, "mpi4py.MPI:Comm.allreduce") == 1
    assert not [row for row in report["paths"] if ".pxi:" in row["name"]]


def test_workers_that_their_parent_ends_do_not_make_the_job_killed(box):
    source = """
        import multiprocessing, sys, time
        def work(started):
            started.set()
            time.sleep(600)
        if __name__ == "__main__":
            context = multiprocessing.get_context("spawn")
            started = context.Event()
            worker = context.Process(target=work, args=[started])
            worker.start()
            started.wait()
            worker.terminate()
            worker.join()
            sys.exit(3)
    """
    result, report = profile(box, "debian", source, check=False)
    assert (result.returncode, report["job"]["state"]) == (3, "failed")
