"""A node that several unprivileged users share with a daemon that is a further one.

Each command gets a mount namespace in which /run, /var/lib, /etc/passwd and /etc/group are the
test's, so that the daemon has its usual places and clients their usual reason to trust it.
"""

import contextlib
import os
import shutil
import signal
import socket
import struct
import subprocess

from harness import calls, need, wait_for
from harness.scenarios import script
from kits import spooling, wire

SERVICE, ALICE, BOB, OLIVE, OPERATORS = 61000, 61001, 61002, 61003, 61100
NAMES = {0: "root", SERVICE: "perfd", ALICE: "alice", BOB: "bob", OLIVE: "olive"}
PLACES = ["run", "var/lib", "etc/passwd", "etc/group"]


def copy_for_all(installation, place):
    prefix = shutil.copytree(installation.prefix, place / "prefix", symlinks=True)
    for source in ("driver.c", "surroundings.c"):
        shutil.copy(installation.compile(source), prefix / "bin")
    subprocess.run(["chmod", "-R", "a+rX", place], check=True)
    return prefix


def open_up(box, prefix):
    box.env |= {"PATH": f"{prefix}/bin:/usr/bin:/bin", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    box.root.chmod(0o755)
    box.logs.chmod(0o1777)


class User:
    """Runs commands under a numeric uid, which needs no account."""

    def __init__(self, box, uid, groups=(), enter=()):
        self.box, self.uid = box, uid
        self.home = box.root / f"home-{uid}"
        self.home.mkdir()
        os.chown(self.home, uid, uid)
        member = f"--groups={','.join(map(str, groups))}" if groups else "--clear-groups"
        self.become = [*enter, need("setpriv"), f"--reuid={uid}", f"--regid={uid}", member]
        self.env = {"HOME": self.home}

    def use_own_runtime_dir(self):
        self.env["PERFD_RUNTIME_DIR"] = self.home / "run"

    def spawn(self, *command, env=None, **options):
        env = self.env | (env or {})
        return self.box.spawn(*self.become, *command, env=env, cwd=self.home, **options)

    def run(self, *command, lines=(), check=True, env=None):
        process = self.spawn(*command, env=env)
        if lines:
            process.send(script(*lines))
        return process.wait(check)

    def refusal(self, *command):
        result = self.run(*command, check=False)
        assert (result.returncode != 0, result.stdout) == (True, "")
        return result.stderr

    def json(self, command, *arguments):
        return self.run("perfctl", command, "--json", *arguments).json()

    def jobs(self):
        return self.json("jobs")["jobs"]

    def calls(self, *source):
        return calls(self.json("report", *source))

    def wait_calls(self, expected):
        wait_for(lambda: self.jobs() and self.calls() == expected, f"the calls {expected}")

    def wait_warning(self, text):
        def is_warned():
            return any(text in warning for job in self.jobs() for warning in job["warnings"])

        wait_for(is_warned, f"a warning with {text}")


@contextlib.contextmanager
def acting_as(uid):
    """For a connection, which keeps the identity that made it."""
    os.setegid(uid)
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)


def dealer_greeting(identity=b""):
    ready = b"\5READY\13Socket-Type\0\0\0\6DEALER\10Identity"
    ready += struct.pack(">I", len(identity)) + identity
    greeting = (b"\xff" + bytes(8) + b"\x7f\3\0NULL").ljust(64, b"\0")
    return greeting + bytes([4, len(ready)]) + ready


class Dealer:
    """ZeroMQ's protocol on a plain socket, since libzmq connects later, as whoever we are then."""

    def __init__(self, path, uid, identity=b""):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(wire.TIMEOUT_MS / 1000)
        with acting_as(uid):
            self.socket.connect(os.fspath(path))
        self.input = self.socket.makefile("rb")
        try:
            self.socket.sendall(dealer_greeting(identity))
            self.is_accepted = len(self.input.read(64)) == 64 and self.recv() is not None
        except ConnectionError:
            self.is_accepted = False

    def send(self, data, more=False):
        self.socket.sendall(struct.pack(">BQ", 2 + more, len(data)) + data)

    def send_multipart(self, parts):
        for at, part in enumerate(parts, 1):
            self.send(part, at < len(parts))

    def recv(self):
        """None once the daemon has hung up."""
        with contextlib.suppress(ConnectionError):
            if flags := self.input.read(1):
                size = int.from_bytes(self.input.read(8 if flags[0] & 2 else 1), "big")
                return self.input.read(size)
        return None

    def close(self):
        self.input.close()
        self.socket.close()


class Node:
    def __init__(self, box, prefix):
        open_up(box, prefix)
        self.box, self.root, self.closing = box, box.root / "node", contextlib.ExitStack()
        self.runtime, self.state = self.root / "run/perfd", self.root / "var/lib/perfd"
        self.config = self.root / "etc/perfd.conf"
        for folder in (self.runtime, self.state, self.config.parent):
            folder.mkdir(parents=True)
        self.state.chmod(0o700)
        for folder in (self.runtime, self.state):
            os.chown(folder, SERVICE, SERVICE)
        users = "".join(f"{name}:x:{uid}:{uid}::/:/bin/sh\n" for uid, name in NAMES.items())
        groups = "".join(f"{n}:x:{gid}:\n" for gid, n in (NAMES | {OPERATORS: "staff"}).items())
        (self.root / "etc/passwd").write_text(users)
        (self.root / "etc/group").write_text(groups)
        self.config.write_text("")
        mounts = "".join(f"mount -n --bind '{self.root / at}' /{at} && " for at in PLACES)
        self.enter = [need("unshare"), "--mount", "bash", "-c", mounts + 'exec "$@"', "-"]
        self.service, self.alice, self.bob = (self.user(uid) for uid in (SERVICE, ALICE, BOB))
        self.olive = self.user(OLIVE, [OPERATORS])
        self.service.env["PERFD_CONFIG"] = self.config

    def user(self, uid, groups=()):
        user = User(self.box, uid, groups, self.enter)
        user.env |= {"PERFD_RUNTIME_DIR": "/run/perfd", "TMPDIR": user.home}
        return user

    def start(self, config=None, command=("perfd", "--system"), **options):
        if config is not None:
            self.config.write_text(config)
        self.daemon = self.service.spawn(*command, umask=0o077, **options)
        self.wait_log(" is ready in /run/perfd")

    def wait_log(self, text, count=1):
        def is_logged():
            assert self.daemon.popen.poll() is None, self.daemon
            return self.daemon.stderr.count(text) >= count

        wait_for(is_logged, f"{text!r} in the log")

    def reload(self, config):
        self.config.write_text(config)
        before = self.daemon.stderr.count(" reloaded ")
        self.daemon.signal(signal.SIGHUP)
        self.wait_log(" reloaded ", before + 1)

    def stop(self, number=signal.SIGTERM):
        self.daemon.signal(number)
        self.daemon.wait(check=number == signal.SIGTERM)

    def close(self):
        """A clean stop has the sanitizers look for leaks."""
        self.closing.close()
        if hasattr(self, "daemon") and self.daemon.popen.poll() is None:
            self.daemon.signal(signal.SIGCONT)
            self.stop()

    def dealer(self, uid, name="ingest.sock", identity=b""):
        dealer = Dealer(self.runtime / name, uid, identity)
        self.closing.callback(dealer.close)
        return dealer

    def client(self, uid, token="test", identity=b""):
        return wire.Client(self.runtime, token, peer=self.dealer(uid, identity=identity))

    def tracer(self, uid, client):
        return spooling.Tracer(self.runtime, client, peer=self.dealer(uid, "trace.sock"))

    def control(self, uid):
        with acting_as(uid):
            return self.closing.enter_context(wire.Control(self.runtime))
