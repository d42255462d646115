"""Descriptors, threads and memory that run out, by limits on the round's own processes."""

import contextlib
import itertools
import os
import resource

FIRST_UID = 3_000_000  # of numbers that no account has


@contextlib.contextmanager
def _limited(round_, pids, which, soft):
    """Set by the processes' own user. Those that start meanwhile inherit it, and are freed too."""

    def set_soft(pid, value):
        round_.node.run("prlimit", "--pid", pid, f"--{which}={value}:", check=False)

    for pid in pids:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            set_soft(pid, soft(pid))
    yield
    hard = resource.getrlimit(getattr(resource, f"RLIMIT_{which.upper()}"))[1]
    for pid in round_.node.pids():
        set_soft(pid, "unlimited" if hard == resource.RLIM_INFINITY else hard)


def first_free_fd(pid):
    used = set(map(int, os.listdir(f"/proc/{pid}/fd")))
    return next(fd for fd in itertools.count() if fd not in used)


def daemon_descriptors(round_):
    spare, pids = round_.random.choice([0, 0, 1, 2, 4]), round_.node.pids("perfd")
    return _limited(round_, pids, "nofile", lambda pid: first_free_fd(pid) + spare)


def job_descriptors(round_):
    """perfd's thread has a table of its own, which is full only under a very low limit."""
    limit = round_.random.randint(1, 4)
    round_.tell(f"at most {limit} descriptors")
    return _limited(round_, round_.job.pids, "nofile", lambda _: limit)


def use_own_user(round_):
    """Root has no limit on threads, and another user's counts all of that user's."""
    round_.box.become(FIRST_UID + os.getpid())


def threads(round_):
    in_use = 0
    for pid in round_.node.pids():
        with contextlib.suppress(FileNotFoundError):
            in_use += len(os.listdir(f"/proc/{pid}/task"))
    limit = in_use + round_.random.randint(-3, 1)
    return _limited(round_, round_.node.pids(), "nproc", lambda _: limit)


def _memory(round_, pids):
    """Unlike the address space, this also stops malloc's arenas from growing."""
    spare = round_.random.choice([0, 0, 64 << 10, 512 << 10])
    round_.tell(f"{spare} bytes to spare")

    def in_use(pid):
        with open(f"/proc/{pid}/status") as lines:
            return sum(int(line.split()[1]) << 10 for line in lines if line.startswith("VmData"))

    return _limited(round_, pids, "data", lambda pid: in_use(pid) + spare)


@contextlib.contextmanager
def daemon_memory(round_):
    with _memory(round_, round_.node.pids("perfd")):
        yield
    if round_.launch != "private":  # it may have ended
        round_.start_daemon()


def job_memory(round_):
    return _memory(round_, round_.job.pids)
