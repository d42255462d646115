"""A simulated job: one process of node.c for each host, and the truth that they tell."""

import json
import math
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench import HERE, Workbench

PATHS = 200
RANKS_PER_HOST = 128
# For what stands for other hosts, which would not take the root's cores. Niceness is not enough,
# since all of them wake at once.
IN_IDLE_TIME = ("chrt", "--idle", "0")
SOURCES = (
    "bench/cluster/rank.c",
    "client-lib/core/arena.c",
    "client-lib/core/clock.c",
    "client-lib/core/fork_gate.c",
    "client-lib/core/reporter_mark.c",
    "client-lib/core/zmtp.c",
    "lib/wire/codec.c",
    "lib/wire/procfs.c",
)


@dataclass(frozen=True)
class Plan:
    """The job began `age_s` ago, and its past is played `haste` times faster than real time."""

    ranks: int
    slice_s: float = 0.1
    age_s: float = 0
    haste: int = 10

    def rate(self) -> float:
        """Reports a second."""
        return self.ranks / self.slice_s

    def hosts(self) -> int:
        return math.ceil(self.ranks / RANKS_PER_HOST)


def build(bench: Workbench) -> Path:
    sources = [str(HERE.parent / source) for source in SOURCES]
    return bench.compile("cluster/node.c", *sources, "-D_GNU_SOURCE", f"-I{HERE.parent}")


def start_ns_of(plan: Plan) -> int:
    """Real ranks report when the monotonic clock reaches a multiple of their slice."""
    slice_ns = round(plan.slice_s * 1e9)
    past_ns = time.monotonic_ns() % slice_ns + round(plan.age_s / plan.slice_s) * slice_ns
    return time.time_ns() - past_ns


class Job:
    def __init__(self, program: Path, plan: Plan, sockets: Sequence[Path]) -> None:
        self.plan = plan
        self.calls: Counter[str] = Counter()
        self.ns: Counter[str] = Counter()
        start_ns = start_ns_of(plan)
        launcher = IN_IDLE_TIME if plan.hosts() > 1 else ()
        self.hosts = []
        for first, socket in zip(range(0, plan.ranks, RANKS_PER_HOST), sockets, strict=True):
            count = min(RANKS_PER_HOST, plan.ranks - first)
            words = [*launcher, program, socket, f"simulated-{start_ns}", first]
            words += [count, plan.ranks, start_ns, round(plan.slice_s * 1e9), plan.haste]
            self.hosts.append(
                subprocess.Popen(
                    list(map(str, words)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
                )
            )

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_: object) -> None:
        for host in self.hosts:
            host.kill()
            host.communicate()

    @staticmethod
    def line_of(host: subprocess.Popen[str]) -> str:
        line: str = host.stdout.readline() if host.stdout else ""
        if not line:
            raise RuntimeError("the simulated ranks have failed")
        return line.strip()

    def catch_up(self) -> None:
        for host in self.hosts:
            self.line_of(host)

    def pause(self) -> None:
        """The ranks stay alive, and say what they have sent."""
        for host in self.hosts:
            print(file=host.stdin, flush=True)
        for host in self.hosts:
            while (line := self.line_of(host)) != "end":
                name, calls, ns = line.split()
                self.calls[name] += int(calls)
                self.ns[name] += int(ns)

    def differences(self, report: Any) -> list[str]:
        """Between a report and what the paused ranks have sent."""
        rows = {row["name"]: row for row in report["regions"]}
        found = [] if report["job"]["ranks"] == self.plan.ranks else [json.dumps(report["job"])]
        for name, calls in self.calls.items():
            row = rows.get(name, {"calls": 0, "inclusive_s": 0})
            if row["calls"] != calls or not math.isclose(row["inclusive_s"], self.ns[name] / 1e9):
                found.append(f"{name}: sent {calls} calls in {self.ns[name]} ns, shown {row}")
        return found if len(self.calls) == PATHS else ["the ranks have told of too few paths"]
