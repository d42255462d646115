"""What `perfctl stacks` says that each rank is waiting for."""

from collections import defaultdict

import pytest

from harness import mpirun, wait_for

pytestmark = pytest.mark.parametrize("mpi", ["openmpi", "mpich"])


def stuck_in(box, mpi, scenario, *functions):
    """Start a job, and return each rank's waits once rank i is in functions[i]."""
    program = box.compile("mpi_waits.c", link=None, mpi=mpi)
    job = box.spawn("perfctl", "run", "--", *mpirun(4, mpi), program, scenario)

    def snapshot():
        assert job.popen.poll() is None, job
        answer = box.perfctl("stacks", "--json", check=False)
        found = {
            rank: call
            for stack in (answer.json()["stacks"] if answer.returncode == 0 else [])
            for call in stack["waiting"]
            for rank in call["ranks"]
            if stack["frames"][-1]["name"] == functions[rank]
            and stack["frames"][-1]["open_min_s"] > 0.1
        }
        return found if len(found) == 4 else None

    return wait_for(snapshot, "all ranks to stop")


def described(call):
    keys = ("operation", "peer", "tag", "comm", "comm_members", "collective")
    return [tuple(wait[key] for key in keys) for wait in call["waits"]]


def test_blocking_calls(box, mpi):
    ranks = stuck_in(box, mpi, "blocking", "MPI_Recv", "MPI_Ssend", "MPI_Bcast", "MPI_Sendrecv")
    assert described(ranks[0]) == [("receive", "any", "any", "SELF", "0", None)]
    assert described(ranks[1]) == [("send", 3, 7, "reversed", "3,2,1,0", None)]
    assert described(ranks[2]) == [("collective", 0, None, "reversed", "3,2,1,0", 2)]
    assert described(ranks[3]) == [
        ("receive", 2, 2, "WORLD", "0-3", None),
        ("send", 0, 1, "WORLD", "0-3", None),
    ]


def test_windows_files_and_requests(box, mpi):
    functions = ("MPI_Win_free", "MPI_File_set_size", "MPI_Waitall", "MPI_Waitany")
    ranks = stuck_in(box, mpi, "others", *functions)
    assert described(ranks[0]) == [("one_sided", None, None, "WORLD", "0-3", 1)]
    assert described(ranks[1]) == [("file", None, None, "WORLD", "0-3", 1)]
    assert len({ranks[rank]["waits"][0]["comm_id"] for rank in (0, 1, 2)}) == 3
    assert [wait[:3] for wait in described(ranks[2])] == [("receive", 1, 2), ("send", 0, 4)]
    assert ranks[2]["waits_total"] == 2
    assert [wait["tag"] for wait in ranks[3]["waits"]] == list(range(32))
    assert ranks[3]["waits_total"] == 40


@pytest.mark.schemas
def test_communicator_ids_are_shared_by_exactly_their_members(box, mpi):
    holders = defaultdict(list)
    for rank, call in sorted(stuck_in(box, mpi, "identities", *["MPI_Waitall"] * 4).items()):
        *receives, barrier = call["waits"]
        assert (barrier["comm_id"], barrier["collective"]) == (receives[-1]["comm_id"], 2)
        for wait in receives:
            holders[wait["tag"], wait["comm_members"], wait["comm_id"]].append(rank)

    ids = [key[2] for key in holders]
    assert None not in ids and len(set(ids)) == len(ids)
    everyone = [0, 1, 2, 3]
    assert sorted((tag, members, ranks) for (tag, members, _), ranks in holders.items()) == [
        (0, "0-3", everyone),
        *[(1, str(rank), [rank]) for rank in everyone],
        (2, "0-3", everyone),
        (3, "0-3", everyone),
        (4, "0,2", [0, 2]),
        (4, "1,3", [1, 3]),
        (5, "0,2,1,3", everyone),
        (6, "0,2,1,3", everyone),
        (7, "0,2,1,3", everyone),
        (8, "0,2,1,3", everyone),
        (10, "1-3", [1, 2, 3]),
        (11, "3,0-1", [0, 1, 3]),
        (12, "0-1", [0, 1]),
        (13, "0-1", [0, 1]),
        (14, "1,3", [1, 3]),
        (15, "0-2", [0, 1, 2]),
    ]


def test_abort_keeps_its_code_and_its_place(box, mpi):
    command = [*mpirun(4, mpi), box.compile("mpi_waits.c", link=None, mpi=mpi), "aborting"]
    assert box.perfctl("run", "-o", "out", "--", *command, check=False).returncode == 42
    (stack,) = [stack for stack in box.json("stacks", "out")["stacks"] if 1 in stack["ranks"]]
    assert [frame["name"] for frame in stack["frames"]] == ["MPI_Abort"]
    assert (stack["state"], stack["exit_status"]) == ("aborted", 42)


def test_an_untimed_poll_shows_what_its_loop_polls_for(box, mpi):
    program = box.compile("mpi_untimed_polls.c", link=None, mpi=mpi)
    command = [*mpirun(1, mpi, yields=False), program, "forever"]
    job = box.spawn("perfctl", "run", "--budget", "0.01", "--", *command)
    job.expect("MPI_Improbe")

    def waits():
        return [described(call) for at in box.json("stacks")["stacks"] for call in at["waiting"]]

    for _ in range(5):
        wait_for(lambda: waits() == [[("receive", 0, 7, "WORLD", "0", None)]], "the poll's wait")
