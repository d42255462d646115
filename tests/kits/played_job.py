"""A job of ranks that compute and then meet in MPI_Allreduce, reported over the wire with no noise
but its own, so that what the daemon should find is known exactly."""

import contextlib
import random
from collections import Counter

from kits.wire import ACK, COUNTER, FRAME, MPI, NAME, NODE, REGION, THREAD, TOTALS, Client
from kits.wire import number as amount
from kits.wire import record as row

WAIT = "MPI_Allreduce"
ASLEEP = "MPI_Init"
SLICE_S = 0.1


class Rank:
    """Its calls are (name, start, end, seconds spent waiting for a CPU)."""

    def __init__(self, client, names, is_bare):
        self.client, self.names, self.is_bare = client, names, is_bare
        self.calls, self.at = [], 0
        self.counts, self.seconds, self.queued_s = Counter(), Counter(), 0.0

    def _advance(self, now_s):
        while self.at < len(self.calls) and self.calls[self.at][2] <= now_s:
            name, start_s, end_s, queued_s = self.calls[self.at]
            self.counts[name] += 1
            self.seconds[name] += end_s - start_s
            self.queued_s += queued_s
            self.at += 1
        return self.calls[self.at] if self.at < len(self.calls) else (None, now_s, now_s + 1, 0)

    def report(self, now_s, **options):
        current, since_s, until_s, queued_s = self._advance(now_s)
        kinds = {name: MPI if name.startswith("MPI_") else REGION for name in self.names}
        names = [name for name in self.names if kinds[name] == MPI or not self.is_bare]
        rows = [row(NAME, 1, 0, "cpu_s"), row(NAME, 2, 0, "run_queue_s")]
        rows += [row(NAME, i + 3, kinds[name], name) for i, name in enumerate(names)]
        rows.append(row(THREAD, 0, 1, "main"))
        for node, name in enumerate(names, 1):
            calls, ns = self.counts[name] + (name == current), round(self.seconds[name] * 1e9)
            rows += [
                row(NODE, node, 0, node + 2, 0, 0, 0),
                row(TOTALS, node, calls, calls, ns, 1, 0),
            ]
        if current in names:
            rows.append(row(FRAME, names.index(current) + 1, round((now_s - since_s) * 1e9)))
        rows += [row(FRAME, 0, round(now_s * 1e9)), row(TOTALS, 0, 1, 1, 0, 1, 0)]
        queued_s = self.queued_s + queued_s * (now_s - since_s) / (until_s - since_s)
        cpu_s = now_s - queued_s - self.seconds[ASLEEP] - (current == ASLEEP) * (now_s - since_s)
        rows += [row(COUNTER, 1, 0, amount(cpu_s)), row(COUNTER, 2, 0, amount(queued_s))]
        return self.client.build(*rows, full=True, at_s=now_s, **options)


def lay_out(ranks, seconds, step):
    """`step(number, rank, now_s)` gives a step's (name, seconds, seconds without a CPU)."""
    draw, now_s, number = random.Random(1), 0.0, 0
    while now_s < seconds:
        ends = []
        for index, rank in enumerate(ranks):
            at_s = now_s
            for name, work_s, queued_s in step(number, index, now_s):
                jitter_s = draw.uniform(0.001, 0.004) * (draw.random() < work_s)
                took_s = work_s * draw.gauss(1, 0.03) + jitter_s + queued_s
                rank.calls.append((name, at_s, at_s + took_s, queued_s))
                at_s += took_s
            ends.append(at_s)
        now_s, number = max(ends) + 1e-4, number + 1
        for rank, end_s in zip(ranks, ends, strict=True):
            rank.calls.append((WAIT, end_s, now_s, 0))


@contextlib.contextmanager
def played(box, seconds, step, size=4, is_bare=False, is_silent=lambda rank, now_s: False):
    """Gives play(from_s, to_s), which ends the job at `seconds`. One socket keeps the order."""
    with contextlib.ExitStack() as stack:
        token, names = f"played-{len(box.jobs())}", []
        clients = [stack.enter_context(Client(box.runtime, token, r, size)) for r in range(size)]
        ranks = [Rank(client, names, is_bare) for client in clients]
        lay_out(ranks, seconds, step)
        names += sorted({call[0] for rank in ranks for call in rank.calls})
        for client in clients:
            client.start_ns = clients[0].start_ns

        def play(from_s=0, to_s=seconds):
            for now_s in (
                SLICE_S * n for n in range(round(from_s / SLICE_S) + 1, round(to_s / SLICE_S))
            ):
                for index, rank in enumerate(ranks):
                    if not is_silent(index, now_s):
                        clients[0].socket.send(rank.report(now_s, ack=False))
            for index, rank in enumerate(ranks):
                if not is_silent(index, to_s):
                    last = rank.report(to_s, ending=int(to_s == seconds))
                    assert clients[0].exchange(last)[0] == ACK

        yield play
