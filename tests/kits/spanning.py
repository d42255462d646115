"""What the tests of jobs that span hosts share: LAMMPS, and looks at the hosts."""

import re
import runpy
from collections import defaultdict
from pathlib import Path

from harness import PROJECT, calls, mpirun, need

TCP = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_mpi_yield_when_idle": 1}


def lammps(box):
    """The command of a short run, for any host."""
    melt = runpy.run_path(PROJECT / "bench" / "inputs.py")["melt"]
    (box.work / "melt").write_text(melt(6, "run 20"))
    return [need("lmp"), "-in", str(box.work / "melt"), "-log", "none", "-screen", "none"]


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def counts(box, source, ranks):
    """Each rank's calls, and each pair's messages and bytes."""
    pairs = box.json("comm", source)["pairs"]
    return (
        [calls(box.json("report", source, "--rank", rank)) for rank in range(ranks)],
        {(pair["from"], pair["to"]): (pair["messages"], pair["bytes"]) for pair in pairs},
    )


def counts_on_one_host(box, ranks):
    truth = counts(box, box.record(*mpirun(ranks), *lammps(box)), ranks)
    assert len(truth[1]) >= ranks
    return truth


def flights(box, directory):
    """The ticks from each send to its receive, as otf2-print reads the archive."""
    ends = {True: defaultdict(list), False: defaultdict(list)}
    text = box.run(need("otf2-print"), directory / "traces.otf2").stdout
    event = r"^MPI_I?(SEND|RECV) +(\d+) +(\d+) .*?<(\d+)>.*Communicator: .*?<(\d+)>, Tag: (\d+)"
    for kind, here, time, there, *channel in re.findall(event, text, re.MULTILINE):
        pair = (here, there) if kind == "SEND" else (there, here)
        ends[kind == "SEND"][(*pair, *channel)].append(int(time))
    assert ends[True].keys() == ends[False].keys()
    return [
        received - sent
        for key, sends in ends[True].items()
        for sent, received in zip(sends, ends[False][key], strict=True)
    ]


def leftovers(host):
    """perfd's processes on a node, and the files of a job's daemon."""
    files = [*(host.root / "tmp").glob("perfd-node*"), *(host.root / "home").rglob("*perfd*")]
    return host.pids("perfd") + host.pids("perfctl") + files


def command_lines(cluster):
    lines = []
    for pid in (pid for host in cluster.hosts for pid in host.pids()):
        try:
            lines.append(Path(f"/proc/{pid}/cmdline").read_text())
        except OSError:
            continue
    return "\n".join(lines)


def variable(pid, name):
    entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
    return next(entry.partition("=")[2] for entry in entries if entry.startswith(f"{name}="))


def shares_no_piece(secret, text):
    return not any(secret[at : at + 24] in text for at in range(len(secret) - 24))
