"""The parent's side of docs/link-protocol.md, with a child that is played through libzmq."""

import base64
import os
import random
import time

import pytest

from harness import calls
from kits.played import (
    CLOSE,
    HOST,
    NAME,
    PATH,
    PROCESS,
    READING,
    REFUSED,
    REPORT,
    SITE,
    SPOOL,
    STORED,
    UPDATE,
    Child,
    played_child,
)
from kits.tree import host, rank, seen
from kits.wire import FRAME, NODE, REGION, THREAD, TOTALS, Control, Reader, number, record, uint


def ended_process(identity):
    now = time.time_ns()
    head = (0, 1, 0, now, 10**8, 1, 1, 1, 0, 0, 0, 0, 0, number(1e-9))
    body = record(THREAD, 0, 1, "main") + record(NODE, 1, 0, 1, 0, 0, 0)
    body += record(TOTALS, 1, 7, 7, 700, 100, 100) + record(FRAME, 0, 1000)
    return (
        record(NAME, REGION, "x")
        + record(NAME, 0, "module")
        + record(SITE, 2, 2, 16)
        + record(PATH, 0, 1, 1)
        + record(HOST, "deeper", "")
        + record(PROCESS, 0, identity, 0, 0, 5, 0, now - 1000, 10**8, "played", "", "c", "", "")
        + record(REPORT, *head, body)
        + record(READING, 0, 3, 4, 1, now - 1000, 1000, 1, 1, 0, bytes(20), 16, bytes(8))
    )


@pytest.fixture
def child(box):
    with played_child(box) as played:
        yield played


def test_a_damaged_update_costs_only_its_own_job(child):
    draw, outcomes = random.Random(1), set()
    for stream in range(1, 150):
        records = bytearray(ended_process(stream))
        records[draw.randrange(len(records))] = draw.choice([0, 1, 2, 0x7F, 0xFF])
        outcomes.add(child.update(stream, "damaged", bytes(records))[0])
    assert outcomes == {STORED, REFUSED}
    uid = child.root.json("status")["uid"]
    assert child.update(1000, "whole", ended_process(1000), uid)[0] == STORED
    assert calls(child.root.json("report"))["x"] == 7


def test_a_child_has_only_so_many_streams_of_one_job(child):
    def answer(stream, token):
        head = (0, stream, 0, 0, 5, 0, time.time_ns(), 10**8)
        return child.update(stream, token, record(PROCESS, *head, "played", "", "c", "", ""))

    assert [answer(stream, "one")[0] for stream in range(1, 17)] == [STORED] * 16
    kind, why = answer(17, "one")
    assert (kind, why.string()) == (REFUSED, b"a child may send 16 parts of one job at a time")
    assert answer(18, "other")[0] == STORED
    child.send(UPDATE, uint(1), uint(0), record(CLOSE))
    assert answer(19, "one")[0] == STORED


def test_a_child_cannot_run_a_job_at_its_parent(child):
    assert child.ask("job.open", token="t", output="/tmp/never") is None
    assert child.ask("job.list")["result"]["jobs"] == []


def test_a_trace_for_a_forgotten_stream_is_not_left_waiting(child):
    child.send(SPOOL, uint(5), b"anything")
    reader = child.receive(REFUSED)[1]
    assert (reader.uint(), reader.string()) == (5, b"")


@pytest.mark.slow
def test_a_user_who_fills_the_link_is_the_only_one_refused(child):
    """The child acknowledges nothing, so 256 MiB of replies are soon under way."""
    for uid in (1, 2):
        spool = child.root.state / f"jobs/{uid}/1/spool"
        spool.mkdir(parents=True)
        (spool / "big").touch()
        os.truncate(spool / "big", 4 << 20)

    def refusal(uid):
        return child.ask("spool.read", uid, job="1", name="big", offset=0).get("error")

    assert [refusal(1) for _ in range(64)] == [None] * 64
    assert "too many requests" in refusal(1)["message"]
    assert refusal(2) is None
    assert child.ask("job.list", 1)["result"]


def test_a_ticket_opens_no_other_job(box):
    root = host(box, "root")
    root.start_daemon()
    own = rank(root, 0, 1, "visit 1 own", job="own")
    job = seen(root, {"own": 1})["job"]
    rank(root, 0, 1, "visit 1 other", job="other")
    other = seen(root, {"other": 1})["job"]
    with Control(root.runtime) as control:
        text = control.ask("job.listen", job=job["id"], address="127.0.0.1")["result"]["ticket"]
    ticket = Reader(base64.urlsafe_b64decode(text.split(".")[1] + "=="))
    _, _, port, _, keys = (
        ticket.string(),
        ticket.string(),
        ticket.uint(),
        ticket.string(),
        ticket.string(),
    )
    with Child(f"127.0.0.1:{port}", keys[:32], keys[64:96], keys[96:]) as played:
        kind, why = played.update(1, other["token"], ended_process(1))
        assert (kind, why.string()) == (REFUSED, b"its key is not for this job")
        for name in ("job.report", "filter.clear", "job.save", "job.prune"):
            assert played.ask(name, job=other["id"]) is None
        assert played.ask("job.users") is None
        assert played.ask("job.summary", uid=77, owner=77)["result"]["job"]["id"] == job["id"]
        assert played.update(2, job["token"], ended_process(2), uid=77)[0] == STORED
    assert calls(root.json("report", job["id"]))["x"] == 7
    assert "x" not in calls(root.json("report", other["id"]))
    own.wait()
