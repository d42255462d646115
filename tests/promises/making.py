"""Makes one of everything that users store, with real jobs, in the folder that is named.

It runs in namespaces of its own, so that the files know only the host "node" and paths under /mnt.
"""

import contextlib
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PROGRAMS, Installation, Sandbox, mpirun, processes, wait_for

HOST = "node"
PREFIX = Path("/mnt/perfd")
SCRIPT = """import perfd

def total(count):
    result = 0
    for number in range(count):
        result += number
    return result

with perfd.region("sums"):
    total(1000)
    print("ready", flush=True)
    input()
    total(500)
"""


def enter(prefix):
    socket.sethostname(HOST)
    held = os.open(prefix, os.O_PATH)
    subprocess.run(["mount", "-t", "tmpfs", "none", PREFIX.parent], check=True)
    shutil.copytree(f"/proc/self/fd/{held}", PREFIX, symlinks=True)
    os.environ.clear()
    os.environ.update(PATH="/usr/bin:/bin", LD_LIBRARY_PATH=str(PREFIX / "lib"))
    tempfile.tempdir = str(PREFIX.parent)
    processes.adopt_orphans()
    return Sandbox(Installation(PREFIX, PREFIX))


def build(box):
    for name in ("keepsake.c", "burn.h", "scenario.h"):
        shutil.copy(PROGRAMS / name, box.work)
    flags = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", "-lperfd-mpi", "-lperfd"]
    box.run("mpicc.openmpi", "-g", "-O1", "-D_GNU_SOURCE", "keepsake.c", "-o", "app", *flags)
    (box.work / "first.filter").write_text("exclude tiny\n")
    (box.work / "second.filter").write_text("exclude tiny\nexclude never\n")
    (box.work / "sums.py").write_text(SCRIPT)


def finished_job(box):
    options = ["-o", "finished", "--filter", "first.filter", "--trace"]
    options += ["--counters", "page_faults", "--counter-regions", "solve"]
    job = box.spawn("perfctl", "run", *options, "--", *mpirun(2), "./app")
    job.expect("ready")
    box.perfctl("filter", "set", "second.filter", "--timeout", "60s")
    box.perfctl("trace", "start", "--timeout", "60s")
    job.send("\n")
    job.wait()
    assert box.json("anomalies", "finished")["anomalies"], "the planted anomaly was missed"


def python_job(box):
    """It has no experiment directory, so the state directory holds its results."""
    env = {"PYTHONPATH": PREFIX / "lib" / "perfd" / "python", "LD_PRELOAD": "libperfd.so.0"}
    job = box.spawn("python3", "-m", "perfd", "--lines", "total", "sums.py", env=env)
    job.expect("ready")
    box.wait_job("running")
    box.perfctl("lines", "on", "total", "--timeout", "60s")
    job.send("\n")
    job.wait()
    box.wait_job("finished")


def has_journal(database):
    with (
        contextlib.suppress(sqlite3.OperationalError),
        contextlib.closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM journal").fetchone()[0] > 0
    return False


def killed_job(box):
    """The daemon dies first, as at a wall-time limit, and leaves a WAL and a journal."""
    env = {"PERFD_OUTPUT": "killed", "PERFD_SLICE": "1s", "PERFD_FILTER": "first.filter"}
    env |= {"PERFD_TRACE": "last:100ms", "PERFD_COUNTERS": "page_faults", "PERFD_SAMPLE": "pc"}
    job = box.spawn(*mpirun(2), "./app", "crowded", env=env)
    database = box.work / "killed" / "profile.db"
    wait_for(lambda: has_journal(database), "the journal")
    box.stop_daemon(signal.SIGKILL)
    job.signal(signal.SIGTERM)
    job.wait(check=False)
    assert has_journal(database), "a checkpoint came before the kill; try again"


def make(box, into):
    build(box)
    box.start_daemon()
    finished_job(box)
    python_job(box)
    box.stop_daemon()
    shutil.copytree(box.state, into / "state", symlinks=True)
    box.start_daemon()
    killed_job(box)
    box.perfctl("anomalies", "train", "finished", "-o", into / "solver.model")
    ceilings = box.perfctl("roofline", "measure", "--time", "0.5s", "--no-keep", "--json")
    (into / "ceilings.json").write_text(ceilings.stdout)
    for name in ("finished", "killed"):
        shutil.copytree(box.work / name, into / name)


if __name__ == "__main__":
    os.chdir(sys.argv[2])  # it may be under /mnt
    with contextlib.closing(enter(sys.argv[1])) as sandbox:
        make(sandbox, Path(f"/proc/{os.getpid()}/cwd"))
