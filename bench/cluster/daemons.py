"""Real daemons on the loopback interface, each standing for a host, and what they use."""

import contextlib
import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench import Workbench

from .ranks import IN_IDLE_TIME

PATIENCE_S = 60


def wait_until(holds: Callable[[], bool]) -> bool:
    deadline_s = time.monotonic() + PATIENCE_S
    while not holds():
        if time.monotonic() > deadline_s:
            return False
        time.sleep(0.2)
    return True


class Daemon:
    def __init__(
        self, bench: Workbench, home: Path, settings: Sequence[str], launcher: Sequence[str]
    ) -> None:
        home.mkdir(mode=0o700)
        self.socket, self.log = home / "run" / "ingest.sock", home / "log"
        self.env = bench.env | {
            "PERFD_RUNTIME_DIR": str(home / "run"),
            "PERFD_STATE_DIR": str(home / "state"),
            "PERFD_HOST": home.name,
        }
        (home / "perfd.conf").write_text("".join(f"{line}\n" for line in settings))
        with self.log.open("w") as log:
            command = [*launcher, "perfd", "--config", str(home / "perfd.conf")]
            self.process = subprocess.Popen(command, env=self.env, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def await_readiness(self, has_parent: bool) -> None:
        if not wait_until(lambda: "is ready" in self.log.read_text()) or (
            has_parent and not wait_until(lambda: self.ask("status")["parent"]["connected"])
        ):
            raise RuntimeError(f"a daemon did not start: {self.log.read_text()}")

    def perfctl(self, *arguments: str) -> bytes:
        command = ["perfctl", *arguments]
        return subprocess.run(command, env=self.env, stdout=subprocess.PIPE, check=True).stdout

    def report_ms(self, *options: str) -> float:
        start_s = time.monotonic()
        self.perfctl("report", *options)
        return 1000 * (time.monotonic() - start_s)

    def ask(self, command: str) -> Any:
        return json.loads(self.perfctl(command, "--json"))

    def cpu_s(self) -> float:
        """Of all its threads, in the kernel too."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in threads) / 1e9

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextlib.contextmanager
def tree(bench: Workbench, children: int) -> Iterator[tuple[Daemon, list[Daemon]]]:
    """A root and the nodes that relay to it. With no children the root is the one node."""
    with TemporaryDirectory(dir=bench.dir) as scratch, contextlib.ExitStack() as stack:
        top, address = Path(scratch), free_address()
        names = [f"node{number}" for number in range(children)]
        for name in ("root", *names):
            bench.run("perfctl", "keygen", "-o", top / f"{name}.key")
        (top / "allowed").write_text("".join((top / f"{n}.key.pub").read_text() for n in names))

        def start(name: str, launcher: Sequence[str], *settings: str) -> Daemon:
            daemon = Daemon(bench, top / name, (f"key = {top / name}.key", *settings), launcher)
            stack.callback(daemon.kill)
            return daemon

        root = start("root", (), f"listen = {address}", f"allowed-keys = {top / 'allowed'}")
        root.await_readiness(has_parent=False)
        upward = (f"parent = {address}", f"parent-key = {top / 'root.key.pub'}")
        nodes = [start(name, IN_IDLE_TIME if children > 1 else (), *upward) for name in names]
        for node in nodes:
            node.await_readiness(has_parent=True)
        yield root, nodes or [root]
