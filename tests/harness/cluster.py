"""Test hosts, each with its own network, name, processes, files and clock."""

import os
import shlex
import shutil
import signal
import struct
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from .installation import PROJECT, need
from .processes import Process, descendants, is_alive, wait_for, wait_gone
from .sandbox import Environment, Sandbox

_SHELL = f"/usr/bin/python3 -IS {shlex.quote(str(Path(__file__).with_name('remote_shell.py')))}"
_SANITIZERS = ("LD_PRELOAD", "ASAN_OPTIONS", "UBSAN_OPTIONS", "G_SLICE")
_SPACES = ("-n", "-m", "-u", "-i", "-p", "-T")

# Arguments: the host's folder, its name, the sandbox's runtime directory, and the paths to keep.
_BOOT = """
own=$1 name=$2 hidden=$3; shift 3
echo "$name" >/proc/sys/kernel/hostname
mount -t tmpfs -o mode=755 run /run
mount -t tmpfs shm /dev/shm
mkdir /run/outer /run/own /run/etc /run/overlay /run/lib /run/overlay-lib
mount -t overlay -o lowerdir=/var/lib,upperdir=/run/lib,workdir=/run/overlay-lib lib /var/lib
mkdir -p /var/lib/perfd
mount -t tmpfs -o mode=755 state /var/lib/perfd
mount --rbind /tmp /run/outer
mount --bind "$own" /run/own
mount --bind /run/own/tmp /tmp
mount --bind /run/own/var /var/tmp
for path; do mkdir -p "/tmp/$path"; mount --bind "/run/outer/$path" "/tmp/$path"; done
umount -l /run/outer
cp "$own/../hosts" "$own/../ld.so.preload" /run/etc
cp "$own/../skewed_clock" /run
ln -s own/skew /run/skew
set -- "${own%/*}"/*/work
mount -t tmpfs hosts "${own%/*}"
mount -t tmpfs runtime "$hidden"
mkdir -p "$@"
mount --bind /run/own "$own"
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/overlay etc /etc
"""


@dataclass(frozen=True)
class Skew:
    offset_s: float = 0  # of the wall clock
    drift: float = 0  # seconds gained in a second, on the monotonic clock too
    uptime_s: float = 0  # by which the monotonic clock is ahead


SKEWS = (
    Skew(3.25, 100e-6, 1000.049),
    Skew(-2.5, -100e-6, 20.02),
    Skew(7.125, -100e-6, 300000.57),
    Skew(-5.75, 100e-6, 4000.913),
)


class Host(Sandbox):
    """A sandbox whose commands run on the host. Its paths are the same there and in the test.

    As after a login, PERFD_RUNTIME_DIR is not set, and `runtime` is where perfd then looks.
    Process ids that the methods take and give are the test's; a host's own are different.
    """

    def __init__(self, box: Sandbox, name: str, address: str, skew: Skew) -> None:
        self.box, self.name, self.address, self.skew = box, name, address, skew
        self.installation, self.sanitized, self.logs = box.installation, box.sanitized, box.logs
        self.compile = box.compile
        self._processes = box._processes
        self.root = box.root / "hosts" / name
        self.work = self.root / "work"
        self.runtime = self.root / "tmp" / f"perfd-{os.geteuid()}"
        for folder in ("work", "home", "tmp", "var"):
            (self.root / folder).mkdir(parents=True)
            (self.root / folder).chmod(0o1777)
        self.runtime.mkdir(mode=0o700)
        self.env = {key: text for key, text in box.env.items() if key in _SANITIZERS}
        self.env |= {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(self.root / "home")}
        self._since_ns = time.monotonic_ns()
        self._offset_s = 0.0
        (self.root / "skew").touch()
        self.step_clock(skew.offset_s)

    def boot(self) -> None:
        box = self.box
        kept = [PROJECT, box.installation.prefix, box.installation.scratch, box.root]
        in_tmp = [path.relative_to("/tmp") for path in kept if path.is_relative_to("/tmp")]
        variables = shlex.join(f"{key}={text}" for key, text in self.env.items())
        serve = f"exec env -i {variables} {_SHELL} serve {box.root}/shells/{self.name}"
        self._first = box.spawn(
            *("unshare", *_SPACES, "--monotonic", int(self.skew.uptime_s)),
            *("--kill-child", "--mount-proc", "sh", "-ec", _BOOT + serve, "boot"),
            *(self.root, self.name, box.runtime, *in_tmp),
            env={"LD_PRELOAD": None},
        )

    def await_boot(self) -> None:
        self._first.expect("ready")
        self.pid = descendants(self._first.pid)[0]

    def spawn(self, *command: object, env: Environment | None = None, **options: Any) -> Process:
        """The test's own commands also have perfd on their PATH, and may run MPI as root."""
        own = ("PATH", "LC_ALL", "OMP_NUM_THREADS", "OMPI_ALLOW_RUN_AS_ROOT")
        merged: dict[str, object] = {k: v for k, v in self.box.env.items() if k.startswith(own)}
        merged = {**self.env, **merged, **(env or {})}
        variables = [f"{key}={value}" for key, value in merged.items() if value is not None]
        process = self.box.spawn(
            *(need("nsenter"), "-t", self.pid, *_SPACES, "env", "-i"),
            *("-C", options.pop("cwd", self.work), *variables, *command),
            env={"LD_PRELOAD": None},
            **options,
        )
        process.is_wrapped = True
        return process

    def start_daemon(self, *arguments: object, **options: Any) -> int:
        """By the name that perfctl has for `runtime`, or it would see two state directories."""
        own = f"/tmp/{self.runtime.name}"
        return super().start_daemon("--runtime-dir", own, *arguments, **options)

    def outer_pid(self, pid: int) -> int:
        """The id by which the test knows the host's process `pid`."""
        for outer in self.pids():
            status = Path(f"/proc/{outer}/status").read_text() if is_alive(outer) else ""
            if f"\nNSpid:\t{outer}\t{pid}\n" in status:
                return outer
        raise AssertionError(f"{self.name} has no process {pid}")

    def pids(self, name: str | None = None) -> list[int]:
        """The living processes of the host but its first, or those with that command name."""

        def is_wanted(pid: int) -> bool:
            try:
                space = os.readlink(f"/proc/{pid}/ns/pid")
                command = Path(f"/proc/{pid}/comm").read_text().strip()
                return space == os.readlink(f"/proc/{self.pid}/ns/pid") and name in (None, command)
            except OSError:
                return False

        others = [pid for pid in descendants(os.getpid()) if pid != self.pid]
        return [pid for pid in others if is_wanted(pid) and is_alive(pid)]

    def step_clock(self, seconds: float) -> None:
        """Set the wall clock forward or back, as an administrator or NTP may."""
        self._offset_s += seconds
        since_ns = self._since_ns + int(self.skew.uptime_s) * 10**9
        offset_ns, phase_ns = round(self._offset_s * 1e9), round(self.skew.uptime_s % 1 * 1e9)
        with (self.root / "skew").open("r+b") as file:
            file.write(struct.pack("qqdq", offset_ns, since_ns, self.skew.drift, phase_ns))

    def clock_offset_s(self, wall_ns: int | None = None) -> float:
        """By how much its wall clock is ahead, now or at that true time."""
        ago_ns = time.time_ns() - wall_ns if wall_ns else 0
        elapsed_s = (time.monotonic_ns() - ago_ns - self._since_ns) / 1e9
        return self._offset_s + elapsed_s * self.skew.drift

    def crash(self) -> None:
        """Kill all that runs on it, for good. Cut it off first, and its peers hear nothing."""
        os.kill(self.pid, signal.SIGKILL)
        wait_for(lambda: not self.pids(), f"the processes of {self.name} to end")


class Cluster:
    """The host `head`, whose clock is true, and the `nodes` n1, n2... on one switch.

    All of them see `box.work`, the installation and compiled programs. A host's `work` is an empty
    folder on the others, and its /tmp, /var/tmp, /var/lib, /run, /etc and home are its own.
    """

    def __init__(self, box: Sandbox, nodes: int | Sequence[Skew] = 2) -> None:
        if os.geteuid() != 0 or box.run("unshare", *_SPACES, "-f", "true", check=False).returncode:
            pytest.skip("test hosts need root, and leave to make namespaces")
        self.box = box
        skews = [SKEWS[i % 4] for i in range(nodes)] if isinstance(nodes, int) else nodes
        self.head = Host(box, "head", "10.77.0.100", Skew())
        self.nodes = [Host(box, f"n{i}", f"10.77.0.{i}", s) for i, s in enumerate(skews, 1)]
        self.hosts = [self.head, *self.nodes]
        self._write_files()
        self._switch = box.spawn("unshare", "-n", "sh", "-c", "echo ready; exec cat")
        for host in self.hosts:
            host.boot()
        self._switch.expect("ready")
        self._ip(self._switch.pid, "link add switch up type bridge")
        for host in self.hosts:
            host.await_boot()
            self._plug(host)

    def _write_files(self) -> None:
        folder = self.box.root / "hosts"
        names = "".join(f"{host.address} {host.name}\n" for host in self.hosts)
        (folder / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
        (folder / "ld.so.preload").write_text("/run/skewed_clock\n")
        shutil.copy(
            self.box.compile("skewed_clock.c", link=None, flags=["-shared", "-fPIC"]), folder
        )
        (self.box.root / "shells").mkdir()
        self.remote_shell = self.box.root / "remote-shell"
        self.remote_shell.write_text(
            f'#!/bin/sh\nexec env -i {_SHELL} run {self.box.root}/shells "$@"\n'
        )
        self.remote_shell.chmod(0o755)

    def _ip(self, pid: int, *lines: str) -> None:
        command = ["nsenter", "-t", pid, "-n", need("ip"), "-batch", "-"]
        self.box.run(*command, input="\n".join(lines) + "\n", env={"LD_PRELOAD": None})

    def _plug(self, host: Host) -> None:
        wire = f"link add {host.name} up master switch type veth peer name eth0 netns {host.pid}"
        self._ip(self._switch.pid, wire)
        address = f"address add {host.address}/24 dev eth0"
        self._ip(host.pid, "link set lo up", address, "link set eth0 up")

    def cut(self, host: Host) -> None:
        """Drop every packet from and to the host, MPI's too. Nobody is told."""
        self._ip(self._switch.pid, f"link set {host.name} nomaster")

    def heal(self, host: Host) -> None:
        self._ip(self._switch.pid, f"link set {host.name} master switch")

    def shape(self, host: Host, action: str, *queue: object) -> None:
        """`tc qdisc ACTION` on what the host sends."""
        command = ["nsenter", "-t", host.pid, "-n", need("tc"), "qdisc", action, "dev", "eth0"]
        self.box.run(*command, "root", *queue, env={"LD_PRELOAD": None})

    def mpirun(
        self, ranks_each: int = 1, hosts: Sequence[Host] | None = None, mpi: str = "openmpi"
    ) -> list[str]:
        """The start of a command line, for any host, that puts ranks on `hosts` or all nodes."""
        places = [f"{host.name}:{ranks_each}" for host in hosts or self.nodes]
        command = [need(f"mpirun.{mpi}"), "-np", str(ranks_each * len(places))]
        if mpi == "mpich":
            shell = ["-launcher", "rsh", "-launcher-exec", str(self.remote_shell)]
            return [*command, *shell, "-genv", "UCX_TLS", "tcp,self", "-hosts", ",".join(places)]
        command += ["-H", ",".join(places), "--bind-to", "none"]
        for setting in (
            ("plm_rsh_agent", str(self.remote_shell)),
            ("pml", "ob1"),
            ("btl", "self,vader,tcp"),
            ("mpi_yield_when_idle", "1"),
        ):
            command += ["--mca", *setting]
        return command

    def stop_daemons(self) -> None:
        """Nodes first. Only a daemon that stops cleanly is checked for leaks."""
        for host in reversed(self.hosts):
            for pid in host.pids("perfd"):
                os.kill(pid, signal.SIGTERM)
                wait_gone(pid)
