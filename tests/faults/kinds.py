"""The kinds of fault. A new one is a context manager that takes the round, and a row here."""

from collections.abc import Callable
from dataclasses import dataclass

from . import floods, limits, links, mishaps
from .jobs import SHAPES


@dataclass(frozen=True)
class Kind:
    name: str
    strike: Callable  # the fault lasts while its context is open
    prepare: Callable = lambda _: None  # before anything is started
    shapes: tuple = tuple(SHAPES)
    # Under perfctl run with its private daemon or a standing one; or linked, with a standing one.
    launches: tuple = ("private", "standing", "linked")
    may_lose: bool = False  # counts, if the report says so
    longest_s: float = 1.5
    most_episodes: int = 3
    suits_sanitizers: bool = True


FRUGAL = ("threads", "forks")  # Python and Open MPI do not survive such limits by themselves
KINDS = [
    Kind("daemon-killed", mishaps.kill_daemon),
    Kind("daemon-stopped", mishaps.stop_daemon),
    Kind("daemon-restarted", mishaps.restart_daemon),
    Kind("rank-killed", mishaps.kill_rank, may_lose=True, most_episodes=1),
    Kind("disk-full", mishaps.fill_disk, mishaps.use_small_disk),
    Kind("runtime-removed", mishaps.remove_runtime_dir, may_lose=True, most_episodes=1),
    Kind("clock-stepped", mishaps.step_clock, mishaps.use_false_clock, suits_sanitizers=False),
    Kind("daemon-descriptors", limits.daemon_descriptors),
    Kind("job-descriptors", limits.job_descriptors, shapes=(*FRUGAL, "python"), may_lose=True),
    Kind("threads", limits.threads, limits.use_own_user, shapes=FRUGAL, suits_sanitizers=False),
    Kind("daemon-memory", limits.daemon_memory, suits_sanitizers=False),
    Kind("job-memory", limits.job_memory, shapes=FRUGAL, may_lose=True, suits_sanitizers=False),
    Kind("link-cut", links.cut, links.use_two_hosts, launches=links.LAUNCHES, longest_s=6),
    Kind("link-delayed", links.delay, links.use_two_hosts, launches=links.LAUNCHES),
    Kind("garbage", floods.garbage),
    Kind("half-messages", floods.half_messages),
    Kind("deaf-clients", floods.deaf_clients),
]
BY_NAME = {kind.name: kind for kind in KINDS}
OVERLAPS = KINDS[:2]  # may strike during any other
