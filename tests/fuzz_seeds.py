"""The fuzz targets' seeds, made afresh so that they never fall behind the formats."""

import json
import re
from pathlib import Path

from harness import PROJECT, mpirun, wait_for
from kits.played import ECHO
from kits.tapping import LinkTap, SocketTap, zmtp_messages
from kits.tree import host, member, start

FUZZ = PROJECT / "tests" / "fuzz"
SEPARATOR = b"\n--next\n"
BEAT = 5
SCOREP = (
    "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE *\nINCLUDE s[a-z]* MANGLED _Z?a\nSCOREP_REGION_NAMES_END\n"
)
ORDERS = [
    ("filter", "set", "1", "seed.filter"),
    ("counters", "set", "1", "software"),
    ("trace", "start", "1"),
]
QUERIES = [
    {"request": "job.report", "tree": True, "rank": "0-1", "last_s": 1, "depth": 2, "top": 3},
    {"request": "job.report", "sort": "calls", "metrics": ["rate = calls / time"]},
    {"request": "job.spread", "path": []},
    {"request": "job.suggest", "filter": SCOREP},
    {"request": "job.anomalies", "threshold": 5, "map": True},
    {"request": "job.list", "state": "running", "command": "a", "since": 1, "limit": 2},
    {"request": "job.prune", "older_than_s": 1, "dry_run": True},
    {"request": "job.open", "token": "t", "rank": 0, "settings": {"a": "b"}},
    {"request": "filter.set", "job": "1", "text": SCOREP, "ranks": "0", "timeout_s": 0.001},
    {"request": "lines.on", "job": "1", "pattern": "grid:*", "timeout_s": 0.001},
    {"request": "counters.set", "job": "1", "counters": "software", "timeout_s": 0.001},
    {"request": "trace.start", "job": "1", "for_s": 1, "timeout_s": 0.001},
    {"request": "daemon.status"},
]
QUESTIONS = {
    "tree": {"rank": "0", "last_s": 1},
    "spread": {"path": ["region:step"]},
    "timeline": {"from_s": 0, "to_s": 9, "columns": 50, "first_row": 0, "rows": 2, "open": [0]},
    "moment": {"row": 0, "at_s": 0.5},
    "filter.check": {"text": SCOREP},
}
TYPED = {
    "formula": ['a = max(1e3, -time) / (calls + 2)\nb = a * "PAPI_TOT_INS" - 1'],
    "roofline": ["machine = m\ncores = 8\npeak single = 10 TFLOP/s # FMA\nL2 = 9 TB/s\nDRAM = 35"],
    "store": [chr(job) for job in range(8)],
    "words": ["1.5 MiB", "last:10s", "0-3,10-20:2,none", "grid:*,!f", "[::1]:7455", "2 %"],
}


def joined(messages):
    return SEPARATOR.join(messages)


def essential(frames):
    """Beats and echoes answer their own connection, and a saved job is large."""
    small = (frame for frame in frames if len(frame) < 16384 and b"job.save" not in frame)
    return [frame for frame in small if frame[0] not in (BEAT, ECHO)]


def packed(path):
    """A folder as tests/fuzz/perfctl/importers.c takes it apart."""
    if path.is_file():
        return path.read_bytes()
    files = sorted(file for file in path.rglob("*") if file.is_file())
    return b"".join(f"\n--file {f.relative_to(path)}\n".encode() + f.read_bytes() for f in files)


def play_job(front, root):
    """Two ranks that are given orders while they wait for their next steps."""
    (front.work / "seed.filter").write_text(SCOREP)
    program = front.compile("stepper.c", mpi="openmpi")
    job = front.spawn("perfctl", "run", "--trace", "--slice", "1s", "--", *mpirun(2), program)
    job.expect("pid1")
    wait_for(lambda: [each["ranks"] for each in root.jobs()] == [2])
    for order in ORDERS:
        front.perfctl(*order, "--timeout", "60s")
    job.send("3\n")
    job.wait()
    root.wait_job("finished")
    root.perfctl("save", "1", "experiment")


def overheard(box):
    root = member(box, "root", listens=True)
    node, front = member(box, "node", root, starts=False), host(box, "front")
    with LinkTap(root, node) as link, SocketTap(front.runtime, node.runtime) as sockets:
        node.config.write_text(node.config.read_text().replace(root.address, link.address))
        start(node, connects=True)
        play_job(front, root)
    reports = [zmtp_messages(up) for up, _ in sockets.talks["ingest.sock"]]
    ranks = [each for each in reports if b"MPI_Bcast" in joined(each)]
    first, echo = ranks[0][0], next(frame for frame in link.up if frame[0] == ECHO)
    return {
        "reports": [joined(ranks[0] + ranks[1]), joined(ranks[0][:-1] + ranks[1][:-1]), first],
        "trace": [joined(m for up, _ in sockets.talks["trace.sock"] for m in zmtp_messages(up))],
        "orders": [down for _, down in sockets.talks["ingest.sock"] if b"SCOREP" in down],
        "control": [joined([first, json.dumps(query).encode()]) for query in QUERIES],
        "child": [joined([link.up[0], echo, *essential(link.up[1:])])],
        "parent": [joined([link.down[0], first, *essential(link.down[1:])])],
        "keys": [root.key.read_bytes(), root.allowed.read_bytes()],
        "config": [node.config.read_bytes()],
        "index": next(root.state.rglob("index")).read_bytes().splitlines()[-1:],
    }


def exports(box):
    paths = [FUZZ / "seed", FUZZ / "seed.cali", *(box.work / "experiment").glob("spool")]
    for name in ("caliper", "hatchet", "hatchet-literal", "cubex", "csv", "speedscope", "folded"):
        paths.append(box.work / f"export-{name}")
        box.perfctl("export", FUZZ / "seed", "--format", name, "-o", paths[-1])
    paths.append(box.work / "otf2")
    box.perfctl("export", "experiment", "--format", "otf2", "-o", paths[-1])
    return [packed(path) for path in paths]


def web_requests():
    head = b"POST /ask?token=TOKEN HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost"
    bodies = [json.dumps({"question": name, "options": each}) for name, each in QUESTIONS.items()]
    return [joined([head, body.encode()]) for body in bodies]


def from_files(box):
    settings = re.findall(rb"^#([a-z-]+ = .*\n)", (PROJECT / "etc/perfd.conf").read_bytes(), re.M)
    (box.work / "tiny.c").write_text("int f(int x)\n{\n    return x + 1;\n}\n")
    for version in (4, 5):
        flags = (f"-gdwarf-{version}", "-shared", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro")
        box.run("gcc", *flags, "tiny.c", "-o", f"tiny{version}.so")
    filters = [(PROJECT / "examples/kokkos/cg.filter").read_bytes(), SCOREP.encode()]
    return {
        "config": [b"".join(settings)],
        "elf": [path.read_bytes() for path in box.work.glob("tiny?.so")],
        "filter": [joined([text, b"spmv"]) for text in filters],
        "parcel": [b"host\0ticket\0A=b\0\x04\x11\x0c\x05"],
        "web": web_requests(),
        "importers": exports(box),
    }


def write_seeds(box, folder: Path):
    """A folder for each target, and `experiment` in `box.work`."""
    typed = {target: [text.encode() for text in texts] for target, texts in TYPED.items()}
    for part, seeds in enumerate((overheard(box), from_files(box), typed)):
        for target, inputs in seeds.items():
            (folder / target).mkdir(parents=True, exist_ok=True)
            for number, data in enumerate(inputs):
                (folder / target / f"seed-{part}-{number}").write_bytes(data)
