"""Trees of real daemons on loopback. Each has its own directories, keys and PERFD_HOST."""

import contextlib
import copy
import socket
from pathlib import Path
from types import SimpleNamespace

from harness import calls, wait_for
from harness.scenarios import tell
from kits.wire import Control

CLAIMS = []


def free_port():
    """A port that stays free: the kernel hands out none so low, and other workers see the claim."""
    lowest = int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
    claim = socket.socket(socket.AF_UNIX)
    CLAIMS.append(claim)
    for port in range(max(lowest, 16384) - 1, 1024, -1):
        with contextlib.suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            claim.bind(f"\0perfd-test-port-{port}")
            return port
    raise AssertionError("no port is free")


def host(box, name):
    """A sandbox like `box`, whose commands use a daemon of their own."""
    own = copy.copy(box)
    own.name, own.runtime = name, box.root / f"run-{name}"
    own.state = own.runtime / "state"
    own.runtime.mkdir(mode=0o700)
    own.env = box.env | {"PERFD_RUNTIME_DIR": str(own.runtime), "PERFD_HOST": name}
    return own


def member(box, name, parent=None, listens=False, starts=True):
    own = host(box, name)
    own.key, own.allowed, own.config = (
        box.work / f"{name}.{end}" for end in ("key", "allowed", "conf")
    )
    own.public = box.work / f"{name}.key.pub"
    box.perfctl("keygen", "-o", own.key)
    lines = [f"key = {own.key}"]
    if listens:
        own.address = f"127.0.0.1:{free_port()}"
        own.allowed.write_text("")
        lines += [f"listen = {own.address}", f"allowed-keys = {own.allowed}"]
    if parent:
        with parent.allowed.open("a") as allowed:
            allowed.write(own.public.read_text())
        lines += [f"parent = {parent.address}", f"parent-key = {parent.public}"]
    own.config.write_text("\n".join(lines) + "\n")
    if starts:
        start(own, connects=bool(parent))
    return own


def start(own, connects=False, **options):
    own.start_daemon("--config", own.config, **options)
    if connects:
        wait_for(lambda: own.json("status")["parent"]["connected"], f"{own.name} to connect")


def join_by_ticket(box, **options):
    """`perfctl run` on the root, which runs until its stdin is closed, and the job's ticket."""
    root = host(box, "root")
    root.start_daemon(**options)
    runner = root.spawn(
        "perfctl", "run", "-o", "results", "--", "sh", "-c", "echo up; read x; true"
    )
    runner.expect("up")
    job = root.jobs()[0]
    with Control(root.runtime) as control:
        ticket = control.ask("job.listen", job=job["id"], address="127.0.0.1")["result"]["ticket"]
        assert control.ask("job.listen", job=job["id"])["result"]["ticket"] == ticket
    node = host(box, "node")
    node.start_daemon("--idle-exit", "60s", env={"PERFD_TICKET": ticket})
    wait_for(lambda: node.json("status")["parent"]["connected"])
    env = {"PERFD_JOB": job["token"]}
    return SimpleNamespace(root=root, node=node, runner=runner, job=job, ticket=ticket, env=env)


def log(own):
    return (own.runtime / "perfd.log").read_text()


def rank(own, number, size, *lines, job="one", env=None):
    """programs/driver.c as a launcher would start it, once it has carried out the lines."""
    launch = {"PMIX_NAMESPACE": job, "OMPI_COMM_WORLD_RANK": number, "OMPI_COMM_WORLD_SIZE": size}
    process = own.spawn(own.compile("driver.c"), env=launch | (env or {}))
    tell(process, *lines)
    return process


def seen(own, expected, *arguments):
    """The report, once it has exactly these calls of these regions."""

    def shows():
        answer = own.perfctl("report", "--json", *arguments, check=False)
        report = answer.json() if answer.returncode == 0 else None
        return report if report and expected.items() <= calls(report).items() else None

    return wait_for(shows, f"{expected} on {own.name}")


def warnings(own, *arguments):
    return "\n".join(own.json("report", *arguments)["job"]["warnings"])
