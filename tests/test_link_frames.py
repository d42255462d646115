"""The parent's side of docs/link-protocol.md, with a child that is played through libzmq."""

import base64
import json
import random
import time

import pytest
import zmq

from harness import calls
from tree import host, member, rank, seen
from wire import (
    FRAME,
    NODE,
    REGION,
    THREAD,
    TOTALS,
    Control,
    Reader,
    number,
    open_socket,
    record,
    signed,
    string,
    uint,
)

HELLO, WELCOME, UPDATE, STORED, REFUSED, REQUEST, REPLY = 2, 3, 6, 7, 8, 11, 12
JOB, NAME, SITE, PATH, HOST, PROCESS, REPORT, READING, CONFIRM = 1, 4, 6, 7, 8, 9, 10, 11, 12


class Child:
    def __init__(self, address, parent_key, public, secret):
        self.socket = open_socket(zmq.DEALER)
        self.socket.curve_serverkey, self.socket.curve_publickey = parent_key, public
        self.socket.curve_secretkey = secret
        self.socket.connect(f"tcp://{address}")
        self.send(HELLO, uint(1), string("played"), uint(0))
        self.receive(WELCOME)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, kind, *fields):
        self.socket.send(bytes([kind]) + b"".join(fields))

    def receive(self, *kinds):
        while (message := self.socket.recv())[0] not in kinds:
            assert message[0] != 4, message
        return message[0], Reader(message[1:])

    def update(self, stream, token, records, uid=0):
        """STORED or REFUSED. A CONFIRM of its own follows, so that one of them comes."""
        now = time.time_ns()
        head = record(JOB, uid, now, signed(now - time.monotonic_ns()), 0, token, "played")
        self.send(UPDATE, uint(stream), uint(0), head, records)
        self.send(UPDATE, uint(stream), uint(0), record(CONFIRM, 1))
        while (answer := self.receive(STORED, REFUSED))[1].uint() != stream:
            pass
        return answer

    def ask(self, name, uid=0, **keys):
        fields = uint(1) + uint(1) + uint(uid) + uint(1) + uint(0)
        self.send(REQUEST, fields, string(name), string(""), string(json.dumps(keys)))
        reader = self.receive(REPLY)[1]
        reader.uint()
        return json.loads(reader.string() or "null")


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
        + record(READING, 0, 3, 4, 1, now - 1000, 1000, 1, 1, 0, 0, bytes(20), 16, bytes(8))
    )


def keys_in(path):
    return [base64.b64decode(line.split()[1]) for line in path.read_text().splitlines()]


@pytest.fixture
def child(box):
    root = member(box, "root", listens=True)
    secret, public = keys_in(member(box, "child", root, starts=False).key)
    with Child(root.address, keys_in(root.public)[0], public, secret) as played:
        played.root = root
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


def test_a_child_cannot_run_a_job_at_its_parent(child):
    assert child.ask("job.open", token="t", output="/tmp/never") is None
    assert child.ask("job.list")["result"]["jobs"] == []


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
