"""A job whose reports the daemon takes in batches, and whose store has a journal."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3

import pytest
from pytest import approx

from harness import regions, wait_for
from kits import tree
from kits.wire import ACK, FRAME, NAME, NODE, PROGRESS, REGION, RESEND, THREAD, TOTALS, Client
from kits.wire import record as row

RANKS, WORLD, KERNELS = 16, 1000, 2000
STEP, HEAVY, FIRST_KERNEL = 1, 2, 3
NAMES = [None, "step", "heavy", *(f"kernel_{k}" for k in range(KERNELS))]
NODES = range(STEP, len(NAMES))
LOSS_NS = 35_000_000


class Crowd:
    """Ranks that all do the same. Each slice leaves out other kernels and their records."""

    def __init__(self, box):
        self.clients = [Client(box.runtime, "crowd", rank, WORLD) for rank in range(RANKS)]
        self.draw = random.Random(1)
        self.calls, self.ns = [0] * len(NAMES), [0] * len(NAMES)
        self.longest_ns = [0] * len(NAMES)
        self.past = [self.totals()]
        for client in self.clients:
            client.start_ns = self.clients[0].start_ns
        self.play(full=True, ack=True)

    def close(self):
        for client in self.clients:
            client.socket.close()

    def totals(self):
        return {NAMES[n]: (RANKS * self.calls[n], RANKS * self.ns[n]) for n in NODES}

    def run_slice(self, is_full, loss_ns):
        called = [n for n in NODES if n < FIRST_KERNEL or is_full or self.draw.random() < 0.9]
        for node in called:
            took = round(self.draw.gauss(1, 0.02) * (20_000 if node > HEAVY else 20_000_000))
            took += loss_ns * (node == HEAVY)
            self.calls[node] += 1
            self.ns[node] += took
            self.ns[STEP] += took * (node > STEP)
        self.past.append(self.totals())
        return called

    def row_of(self, node, is_full):
        calls, ns = self.calls[node], self.ns[node]
        if not is_full and self.draw.random() < 0.8:
            return row(PROGRESS, node, calls, ns)
        self.longest_ns[node] += 1000
        return row(TOTALS, node, calls, calls, ns, 1, self.longest_ns[node])

    def play(self, slices=1, full=False, ack=False, loss_ns=0, more=()):
        for _ in range(slices):
            called = self.run_slice(full, loss_ns)
            rows = [row(NAME, n, REGION, NAMES[n]) for n in NODES if full]
            rows.append(row(THREAD, 0, 1, "main"))
            rows += [row(NODE, n, int(n > STEP), n, 0, 0, 0) for n in NODES if full]
            rows += [self.row_of(n, full) for n in called[::-1]]
            rows += [row(FRAME, 0, self.ns[STEP]), row(TOTALS, 0, 1, 1, 0, 1, 0), *more]
            body, at_s = b"".join(rows), self.calls[STEP] / 10
            for client in self.clients:
                client.socket.send(client.build(body, full=full, at_s=at_s, ack=ack))
            assert not ack or {client.receive()[0] for client in self.clients} == {ACK}

    def await_arrival(self, box):
        """Asking for the status leaves a batch alone."""
        sent = sum(client.sequence for client in self.clients)
        wait_for(lambda: box.json("status")["reports"] == sent, "all reports to arrive")


@pytest.fixture
def crowd(box, daemon):
    with contextlib.closing(Crowd(box)) as played:
        yield played


def shown(report):
    rows = regions(report)
    return {n: (rows[n]["calls"], round(rows[n]["inclusive_s"] * 1e9)) for n in NAMES[STEP:]}


def count(box, table):
    (counted,) = box.json("sql", box.jobs()[0]["id"], f"SELECT count(*) AS n FROM {table}")["rows"]
    return counted["n"]


def test_batches_lose_no_count_and_no_score(box, crowd):
    for number in range(1, 16):
        crowd.play(5, loss_ns=LOSS_NS * (number in (11, 12)))
        crowd.await_arrival(box)
    report = box.json("report")
    assert shown(report) == crowd.totals()
    rows = regions(report)
    assert [round(rows[NAMES[n]]["longest_s"] * 1e9) for n in NODES] == crowd.longest_ns[STEP:]
    assert not any(rows[NAMES[n]]["estimated"] for n in NODES)
    assert count(box, "slice") < RANKS * crowd.calls[STEP] / 2

    window = shown(box.json("report", "--last", "2s", "--rank", 0))
    assert window["step"][0] == approx(20, abs=10)
    before = crowd.past[-1 - window["step"][0]]
    assert window == {
        name: ((calls - before[name][0]) / RANKS, (ns - before[name][1]) / RANKS)
        for name, (calls, ns) in crowd.totals().items()
    }
    (event,) = wait_for(lambda: [e for e in box.json("anomalies")["anomalies"] if e["end_s"] > 6])
    assert event["path"] == ["step", "heavy"]
    assert (event["start_s"], event["end_s"]) == approx((5.1, 6.1), abs=0.25)


def test_a_daemon_that_is_stopped_applies_what_waits(box, crowd):
    crowd.play(4)
    crowd.await_arrival(box)
    box.stop_daemon()
    assert shown(box.json("report")) == crowd.totals()


def test_a_malformed_report_in_a_batch_is_counted_and_a_full_one_asked_for(box, crowd):
    crowd.play(3)
    crowd.play(more=[row(TOTALS, len(NAMES), 1, 1, 1, 1, 0)])
    wait_for(lambda: box.json("status")["rejected"] == RANKS)
    assert shown(box.json("report"))["heavy"] == crowd.past[-2]["heavy"]
    crowd.play()
    assert {client.receive()[0] for client in crowd.clients} == {RESEND}
    crowd.play(full=True, ack=True)
    assert shown(box.json("report")) == crowd.totals()


def test_a_root_gets_the_totals_of_batches(box):
    root = tree.member(box, "root", listens=True)
    node = tree.member(box, "node", parent=root)
    with contextlib.closing(Crowd(node)) as crowd:
        crowd.play(30)
        wait_for(lambda: root.jobs() and shown(root.json("report")) == crowd.totals())


def stored_report(box, directory, *options):
    return box.json("report", directory, *options, env={"PERFD_RUNTIME_DIR": str(box.work)})


def stored(box, directory):
    return shown(stored_report(box, directory))


def stored_by_rank(box, directory):
    """For each rank, the totals of a crowd that has all come as far."""
    rows = regions(stored_report(box, directory, "--by-rank"))
    for rank in range(RANKS):
        own = {name: rows[name]["by_rank"][str(rank)] for name in NAMES[STEP:]}
        yield {
            n: (RANKS * r["calls"], RANKS * round(r["inclusive_s"] * 1e9)) for n, r in own.items()
        }


def test_the_journal_has_what_came_after_the_checkpoint(box, crowd):
    (database,) = box.state.glob("jobs/*/*/profile.db")
    crowd.play(ack=True)
    checkpoint = crowd.totals()
    for _ in range(2):
        crowd.play(3)
        wait_for(lambda: stored(box, database.parent) == crowd.totals(), "the journal")
    box.stop_daemon(signal.SIGKILL)
    assert stored(box, database.parent) == crowd.totals()
    window = box.json("report", database.parent, "--last", "1h")
    assert shown(window) == crowd.totals()

    torn = shutil.copytree(database.parent, box.work / "torn")
    for share in (0.999, 0.9, 0.5):
        log = shutil.copy(f"{database}-wal", torn)
        os.truncate(log, int(share * os.path.getsize(log)))
        if stored(box, torn) != crowd.totals():
            break
    # A write may fall between two ranks' reports of one slice.
    slices = [crowd.past.index(totals) for totals in stored_by_rank(box, torn)]
    assert crowd.past.index(checkpoint) <= min(slices) < len(crowd.past) - 1

    damaged = shutil.copytree(database.parent, box.work / "damaged")
    with contextlib.closing(sqlite3.connect(damaged / "profile.db")) as db, db:
        steps = db.execute("SELECT sum(calls) FROM node WHERE id = ?", [STEP]).fetchone()
        assert steps == (checkpoint["step"][0],)
        db.execute("UPDATE journal SET changes = substr(changes, 1, length(changes) - 1)")
    assert "its journal cannot be read" in box.perfctl("report", damaged, check=False).stderr

    box.start_daemon()
    assert shown(box.json("report")) == crowd.totals()
    box.stop_daemon()
    with contextlib.closing(sqlite3.connect(database)) as db:
        assert db.execute("SELECT count(*) FROM journal").fetchone() == (0,)
