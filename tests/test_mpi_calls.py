"""Calls and bytes of every family of MPI calls, against what the programs say they did."""

import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from harness import PROGRAMS, calls, mpirun, regions

MPIS = ["openmpi", "mpich"]
MESSAGES = "send_modes nobody completions probes persistent errors recording_off threads"
COLLECTIVES = (
    "reductions rooted exchanges topologies communicators intercommunicators one_sided files"
)

# The parts of mpi.h that neither communicate nor wait.
LOCAL = re.compile(
    r"""MPI_(
    (T|Type|Group|Info|Errhandler|Error|Op|Status|Attr|Keyval|Add_error|Grequest|Aint)_\w+
    | \w+_(c2f|f2c|errhandler|keyval|attr|get_name|get_info|get_group)
    | (Pack|Unpack)\w* | Get_(address|count|elements|library_version|processor_name|version)\w*
    | Comm_(compare|get_parent|group|rank|remote_group|remote_size|size|test_inter)
    | Cart_(coords|get|map|rank|shift) | Cartdim_get | Dims_create | Topo_test
    | (Dist_graph|Graph)_neighbors(_count)? | Graph_(get|map) | Graphdims_get
    | File_get_(amode|atomicity|byte_offset|position|type_extent|view) | Register_datarep
    | Win_(attach|detach|set_name|shared_query) | Alloc_mem | Free_mem | Buffer_attach
    | Initialized | Finalized | Is_thread_main | Query_thread | Pcontrol | Address
    | Reduce_local | Test_cancelled | Wtick | Wtime)""",
    re.VERBOSE,
)


def query(experiment, sql):
    with closing(sqlite3.connect(f"file:{experiment}/profile.db?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def measured(experiment):
    """Amounts by (rank, function, column) and by (sender, receiver, unit)."""
    rows = query(
        experiment,
        """SELECT rank, name, 'calls', calls FROM regions_by_rank WHERE kind = 'mpi'
           UNION ALL SELECT rank, name, metric, amount FROM metrics
           UNION ALL SELECT sender, receiver, 'messages', messages FROM pairs
           UNION ALL SELECT sender, receiver, 'bytes', bytes FROM pairs""",
    )
    return {row[:3]: row[3] for row in rows if row[3]}


def declared(folder):
    amounts = Counter()
    for ledger in folder.glob("ledger.*"):
        rank = int(ledger.suffix[1:])
        for name, column, amount in map(str.split, ledger.read_text().splitlines()):
            if name == "pair":
                amounts[rank, int(column), "messages"] += 1
                amounts[rank, int(column), "bytes"] += int(amount)
            else:
                amounts[rank, name, column] += int(amount)
    return dict(+amounts)


def check_ledger(box, mpi, program, scenario, **options):
    experiment = box.record(*mpirun(4, mpi), program, scenario, **options)
    assert {key[0] for key in declared(box.work)} == {0, 1, 2, 3}
    assert measured(experiment) == declared(box.work)
    assert box.json("report", experiment)["job"]["warnings"] == []


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("scenario", MESSAGES.split())
@pytest.mark.sanitize_with(mpi="openmpi")
def test_point_to_point(box, mpi, scenario):
    check_ledger(box, mpi, box.compile("mpi_messages.c", link="perfd-mpi", mpi=mpi), scenario)


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("scenario", COLLECTIVES.split())
@pytest.mark.sanitize_with(mpi="mpich")
def test_collectives_windows_and_files(box, mpi, scenario):
    check_ledger(box, mpi, box.compile("mpi_collectives.c", link=None, mpi=mpi), scenario)


def test_large_count_forms(box):
    program = box.compile("mpi_messages.c", link="perfd-mpi", mpi="mpich")
    check_ledger(box, "mpich", program, "large_counts")


def test_what_is_not_counted_of_mpi_4_is_said(box):
    experiment = box.record(*mpirun(2, "mpich"), box.compile("mpi_four.c", link=None, mpi="mpich"))
    amounts = measured(experiment)
    assert [amounts[rank, "MPI_Start", "collective_bytes"] for rank in (0, 1)] == [5 * 12] * 2
    assert amounts[0, "MPI_Allreduce_init", "calls"] == amounts[0, "MPI_Session_init", "calls"] == 1
    assert query(experiment, "SELECT sum(is_thread_multiple) FROM process") == [(2,)]
    comm = box.json("comm")
    assert sorted((pair["from"], pair["bytes"]) for pair in comm["pairs"]) == [(0, 12), (1, 12)]
    warnings = "\n".join(comm["job"]["warnings"])
    assert "MPI_Isendrecv receives" in warnings and "partitioned messages" in warnings


def test_ports(box):
    program = box.compile("mpi_collectives.c", link=None, mpi="openmpi")
    check_ledger(box, "openmpi", program, "ports")


@pytest.mark.parametrize("memory", ["64M", "2M"])
def test_many_requests_are_followed_or_else_the_job_is_warned(box, memory):
    program = box.compile("mpi_messages.c", link="perfd-mpi", mpi="openmpi")
    experiment = box.record(*mpirun(1), program, "flood", env={"PERFD_MEMORY": memory})
    amounts, truth = measured(experiment), declared(box.work)
    warnings = "\n".join(box.json("report", experiment)["job"]["warnings"])
    if memory == "64M":
        assert (amounts, warnings) == (truth, "")
    else:
        assert amounts[0, "MPI_Irecv", "calls"] == 50_000
        assert "bytes and peers are incomplete; raise PERFD_MEMORY" in warnings


def test_every_communicating_function_is_wrapped(box):
    header = box.run("mpicc.openmpi", "-E", PROGRAMS / "mpi_tool.c").stdout
    functions = set(re.findall(r"\bP(MPI_\w+)\s*\(", header))
    symbols = box.run("nm", "-D", "--defined-only", box.installation.lib / "libperfd-mpi.so").stdout
    exported = set(re.findall(r" T (\w+)", symbols))
    communicating = {name for name in functions if not LOCAL.fullmatch(name)}
    assert len(communicating) > 190
    of_mpi_4 = {"MPI_Isendrecv", "MPI_Isendrecv_replace", "MPI_Pready", "MPI_Pready_range"}
    of_mpi_4 |= {"MPI_Precv_init", "MPI_Session_init", "MPI_Session_finalize"}
    of_mpi_4 |= {"MPI_Comm_create_from_group", "MPI_Intercomm_create_from_groups"}
    of_mpi_4 |= {"MPI_Comm_idup_with_info"}
    collective = re.compile(r"barrier|bcast|reduce|scan|gather|scatter|alltoall", re.IGNORECASE)
    of_mpi_4 |= {f"{n}_init" for n in communicating if collective.search(n) and n[4] != "I"}
    in_c = {name for name in exported if re.fullmatch(r"MPI_\w+(?<!_c)", name)}
    assert in_c == communicating | of_mpi_4
    assert {f"{name.lower()}{end}" for name in communicating for end in ("_", "_f08_")} <= exported
    assert all(name.lower().startswith("mpi_") for name in exported)


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("rounds", [30_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
@pytest.mark.sanitize_with(rounds=30_000)
def test_memory_is_reused(box, mpi, rounds):
    program = box.compile("mpi_messages.c", link="perfd-mpi", mpi=mpi)
    experiment = box.record(*mpirun(1, mpi), program, "churn", rounds, env={"PERFD_MEMORY": "2M"})
    amounts = measured(experiment)
    assert amounts[0, "MPI_Wait", "bytes_received"] == amounts[0, 0, "bytes"] == 4 * rounds
    assert box.json("report", experiment)["job"]["warnings"] == []


def test_spawned_ranks_are_no_peers_of_this_world(box):
    program = box.compile("mpi_dynamic.c", link=None, mpi="openmpi")
    experiment = box.record(*mpirun(1), program)
    report = box.json("report", experiment)
    assert calls(report) == {
        "MPI_Init": 3,
        "MPI_Comm_spawn": 1,
        "MPI_Comm_spawn_multiple": 1,
        "MPI_Send": 2,
        "MPI_Recv": 2,
        "MPI_Comm_disconnect": 4,
        "MPI_Finalize": 3,
    }
    assert regions(report)["MPI_Send"]["bytes_sent"] == 8
    assert box.json("comm", experiment)["pairs"] == []


@pytest.mark.plain_only
def test_mpi4py_master_and_workers(box):
    amounts = measured(box.record(*mpirun(3), "/usr/bin/python3", PROGRAMS / "mpi_workers.py"))
    assert amounts[0, "MPI_Mprobe", "calls"] == 12
    assert amounts[0, "MPI_Mrecv", "bytes_received"] == 36
    for worker in (1, 2):
        assert amounts[0, worker, "bytes"] == amounts[worker, "MPI_Recv", "bytes_received"] == 60
        assert amounts[worker, 0, "bytes"] == 18


@pytest.mark.plain_only
def test_mpi4py_executor(box):
    script = ["/usr/bin/python3", "-m", "mpi4py.futures", PROGRAMS / "mpi_workers.py", "futures"]
    assert box.perfctl("run", "-o", "out", "--", *mpirun(3), *script).stdout == "506\n"
    amounts = measured(box.work / "out")

    def total(column):
        return sum(amount for key, amount in amounts.items() if key[2] == column)

    assert total("messages") >= 24
    assert total("bytes") == total("bytes_sent") == total("bytes_received")


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "USE_MPI_F08"])
@pytest.mark.sanitize_with(binding="USE_MPI_F08")
def test_fortran_bindings(box, mpi, binding):
    flags = [f"-D{binding}", "-fallow-argument-mismatch"]
    program = box.compile("mpi_bindings.F90", link=None, mpi=mpi, flags=flags)
    bare = box.run(*mpirun(2, mpi), program).stdout
    assert bare.startswith("reversed 3FD3333333333334 3FF0000000000000")
    assert box.perfctl("run", "-o", "out", "--", *mpirun(2, mpi), program).stdout == bare

    once = """Init Allreduce Allgather Comm_split Irecv Isend Sendrecv_replace Comm_free
              File_open File_write_ordered File_close Barrier Finalize"""
    each_rank = {(name, "calls"): 1 for name in once.split()} | {
        ("Waitall", "calls"): 2,
        ("Allreduce", "collective_bytes"): 24,
        ("Allgather", "collective_bytes"): 8,
        ("Isend", "bytes_sent"): 16,
        ("Waitall", "bytes_received"): 16,
        ("Sendrecv_replace", "bytes_sent"): 8,
        ("Sendrecv_replace", "bytes_received"): 8,
        ("File_write_ordered", "bytes_written"): 24,
    }
    expected = {}
    for rank in (0, 1):
        expected |= {(rank, f"MPI_{name}", column): n for (name, column), n in each_rank.items()}
        expected |= {(rank, 1 - rank, "messages"): 2, (rank, 1 - rank, "bytes"): 24}
    assert measured(box.work / "out") == expected
    assert query(box.work / "out", "SELECT DISTINCT module FROM sites") == [(str(program),)]


@pytest.mark.parametrize("mpi", MPIS)
def test_untimed_polls_are_counted_with_all_that_they_receive(box, mpi):
    program = box.compile("mpi_untimed_polls.c", link=None, mpi=mpi)
    command = [*mpirun(1, mpi, yields=False), program]
    done = box.perfctl("run", "-o", "out", "--budget", "0.01", "--", *command)
    amounts, rows = measured(box.work / "out"), regions(box.json("report", "out"))
    assert len(done.stdout.splitlines()) == 5
    for name, count, size in map(str.split, done.stdout.splitlines()):
        receiver = "MPI_Mrecv" if name == "MPI_Improbe" else name
        assert (rows[name]["calls"], rows[name]["estimated"]) == (int(count), True)
        assert amounts[0, receiver, "bytes_received"] == int(size)
