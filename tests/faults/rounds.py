"""One round: a seed chooses a job, its faults and their moments."""

import contextlib
import os
import random
import signal
import time

from harness import wait_for, wait_gone

from .jobs import SHAPES, STAGES, Job, reference

OVERLAP_CHANCE = 0.3


class HeldUpError(AssertionError):
    pass


class Round:
    """The job runs on `node` and is asked about at `root`; both are `box` for most kinds."""

    patience_s = 60  # only a job that waits for the fault's end takes this long

    def __init__(self, box, seed, kind, overlaps=()):
        self.box = self.node = self.root = box
        self.kind, self.random = kind, random.Random(seed)
        choose = self.random.choice
        self.shape = SHAPES[choose(kind.shapes)]
        self.launch = choose([way for way in kind.launches if self._can_launch(way)])
        self.status = 0 if self.shape.ranks > 1 else choose([0, 0, 3])
        self.is_traced = choose([False, True])
        has_overlap = overlaps and self.random.random() < OVERLAP_CHANCE
        self.kinds = [kind, choose(overlaps)] if has_overlap else [kind]
        self.options = {}  # of a host's daemon
        self.job_env, self.job_id, self.has_lost = {}, None, False
        self.signal, self.story = 0, []

    def _can_launch(self, way):
        return way != "linked" or self.shape.name != "python"

    def __str__(self):
        kinds = " + ".join(kind.name for kind in self.kinds)
        return f"{kinds}: {self.shape.name}, {self.launch}{', traced' * self.is_traced}"

    def tell(self, what):
        self.story.append(
            f"{time.monotonic() - self.start_s:6.2f} s, stage {self.job.done}: {what}"
        )

    def start_daemon(self, host=None):
        """Unless one runs. It may fail, as an administrator's attempt would."""
        host = host or self.node
        if not host.pids("perfd"):
            host.run("perfd", "--detach", *self.options.get(host, ()), check=False)

    def signal_daemons(self, number, host=None):
        pids = (host or self.node).pids("perfd")
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        return pids

    def end_daemons(self, number=signal.SIGTERM, host=None):
        for pid in self.signal_daemons(number, host):
            wait_gone(pid)

    def _start(self):
        self.kind.prepare(self)
        if self.launch != "private":
            self.start_daemon()
            assert self.node.pids("perfd"), "no daemon starts"
        self.output = getattr(self.node, "output", self.node.work / "out")
        before = ["perfctl", "run", "-q", "-o", self.output, "--"]
        env = self.job_env | {"PERFD_TRACE": "on" if self.is_traced else None}
        self.start_s = time.monotonic()
        self.job = Job(self.node, self.shape, self.status, before * self.is_run, env=env)
        self.job.await_start()

    @property
    def is_run(self):
        return self.launch != "linked"

    def _await(self, condition, what):
        try:
            wait_for(lambda: condition() or not self.job.is_running, timeout=self.patience_s)
        except AssertionError:
            raise HeldUpError(f"the job did not {what} while the fault lasted") from None

    def _go_on(self):
        """A stage that begins under the fault must end under it."""
        if not self.signal:
            self.job.allow(self.random.randint(1, 2))
            self._await(lambda: self.job.done == self.job.allowed, "go on")

    def _finish(self):
        if not self.signal:
            self.job.allow_all()
        self._await(lambda: False, "end")

    def _episode(self, outlasts_job):
        with contextlib.ExitStack() as faults:
            for kind in self.kinds:
                if not self.signal:
                    self.job.allow(self.random.randint(1, 2))
                time.sleep(self.random.uniform(0, 0.15))
                self.tell(kind.name)
                faults.enter_context(kind.strike(self))
            self._go_on()
            time.sleep(self.random.choice([0, 0.1, self.random.uniform(0, self.kind.longest_s)]))
            if outlasts_job:
                self._finish()
            self.tell("the fault ends")
        time.sleep(self.random.choice([0, 0.1, self.random.uniform(0, 1.2)]))

    def play(self):
        self.unharmed = reference(self.box, self.shape, self.status)
        self._start()
        episodes = self.random.randint(1, self.kind.most_episodes)
        outlasts_job = self.random.random() < 0.4
        for left in reversed(range(episodes)):
            self._episode(outlasts_job and not left)
        self._finish()
        self.result = self.job.process.wait(check=False)
        self.elapsed_s = time.monotonic() - self.start_s
        self.tell(f"the job has ended with {self.result.returncode}")
        assert self.signal or self.job.allowed == STAGES
