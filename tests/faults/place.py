"""A sandbox whose commands may get file systems, a user and a daemon of their own."""

import os
from pathlib import Path

import pytest

from harness import Sandbox, descendants, is_alive, need


class Place(Sandbox):
    def __init__(self, installation):
        super().__init__(installation)
        self.keep_state_in(self.root)
        self.before, self.view = [], Path("/")

    def keep_state_in(self, folder):
        self.state, self.output = folder / "state", folder / "out"
        self.env["PERFD_STATE_DIR"] = str(self.state)

    def spawn(self, *command, **options):
        return super().spawn(*self.before, *command, **options)

    def mount(self, folder, size):
        """Later commands find a tmpfs there, which nothing else on the machine sees."""
        if self.run("unshare", "-m", "true", check=False).returncode:
            pytest.skip("this user may not mount a tmpfs in a namespace")
        script = f"mount -t tmpfs -o size={size} small {folder} && echo ready && exec cat"
        holder = self.spawn("unshare", "-m", "--propagation", "private", "sh", "-c", script)
        holder.expect("ready")
        self.before = [need("nsenter"), "-m", "-t", holder.pid, f"--wdns={self.work}"]
        self.view = Path(f"/proc/{holder.pid}/root")

    def seen(self, path):
        """The name by which this process finds what commands find at `path`."""
        return self.view / path.relative_to("/")

    def become(self, uid):
        """Later commands run as that user, who reads the installation wherever it is."""
        if os.geteuid() != 0:
            pytest.skip("only root can act as other users")
        for path in (self.root, *self.root.iterdir()):
            os.chown(path, uid, uid)
        identity = [f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]
        reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        reading += ["--securebits=+no_setuid_fixup"]  # or access() would not go by it
        self.before = [need("setpriv"), *identity, *reading]

    def pids(self, name=None):
        """Its living processes, or those with that command name."""

        def is_wanted(pid):
            try:
                return name in (None, Path(f"/proc/{pid}/comm").read_text().strip())
            except OSError:
                return False

        own = descendants(os.getpid(), self._older)
        return [pid for pid in own if is_wanted(pid) and is_alive(pid)]
