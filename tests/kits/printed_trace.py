"""An archive of single-threaded ranks as otf2-print reads it, with times in seconds."""

import bisect
import re
from collections import defaultdict
from dataclasses import dataclass

from harness import need


@dataclass
class Call:
    name: str
    from_s: float
    to_s: float = 0


class PrintedTrace:
    """Messages and collectives go by their order, so all must be on one communicator."""

    def __init__(self, box, anchor):
        self.turns = defaultdict(lambda: [(-1, ())])  # by rank: a time, and the open calls
        self.sends, self.receives = defaultdict(list), defaultdict(list)
        self.entries = defaultdict(list)
        text = box.run(need("otf2-print"), anchor, env={"LD_PRELOAD": None}).stdout
        for kind, rank, ns, rest in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)$", text, re.M):
            self.take(kind, int(rank), int(ns) / 1e9, rest)

    def take(self, kind, rank, time_s, rest):
        stack = self.turns[rank][-1][1]
        numbers = [int(each) for each in re.findall(r"(?:er|Tag|Length): (\d+)", rest)]
        if kind == "ENTER":
            self.turns[rank].append((time_s, (*stack, Call(rest.split('"')[1], time_s))))
        elif kind == "LEAVE":
            stack[-1].to_s = time_s
            self.turns[rank].append((time_s, stack[:-1]))
        elif kind in ("MPI_SEND", "MPI_ISEND"):
            self.sends[rank, numbers[0], numbers[1]].append((time_s, numbers[2]))
        elif kind in ("MPI_RECV", "MPI_IRECV"):
            self.receives[numbers[0], rank, numbers[1]].append(time_s)
        elif kind == "MPI_COLLECTIVE_BEGIN":
            self.entries[rank].append(time_s)

    def stacks(self, rank, from_s, to_s):
        """All that the rank has had between two times."""
        turns = self.turns[rank]
        first, end = (bisect.bisect(turns, at, key=lambda turn: turn[0]) for at in (from_s, to_s))
        return [stack for _, stack in turns[first - 1 : end]]

    def messages(self):
        return [
            [sender, sent_s, receiver, received_s, size, tag]
            for (sender, receiver, tag), sends in self.sends.items()
            for (sent_s, size), received_s in zip(
                sends, self.receives[sender, receiver, tag], strict=False
            )
        ]

    def collectives(self):
        """Each one's entries, by rank."""
        return list(zip(*(self.entries[rank] for rank in sorted(self.entries)), strict=False))
