"""One user of a system daemon cannot crowd out another."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from harness import wait_for
from harness.scenarios import tell
from kits import spooling, wire
from kits.shared_node import ALICE, BOB
from kits.wire import ACK, ERROR, one_region, record

FIRST = "1000001"
MIB = 2**20


def assert_served(user):
    user.run("perfctl", "run", "-o", "served", "--", "driver", lines=["visit 3 a"])
    assert user.calls("served") == {"a": 3}
    assert user.jobs()[0]["warnings"] == []


@pytest.mark.schemas
def test_jobs(node):
    node.start("quota-jobs = 2\n")
    clients = [node.client(ALICE, token) for token in "abc"]
    answers = [each.exchange(each.build(*one_region(1, 1), full=True)) for each in clients]
    assert [kind for kind, _ in answers] == [ACK, ACK, ERROR]
    assert "2 jobs running (quota-jobs)" in node.alice.refusal("perfctl", "run", "--", "echo")
    assert node.alice.json("status")["quotas"]["jobs"] == {"used": 2, "limit": 2}
    assert_served(node.bob)
    node.reload("quota-jobs = none\n")
    assert clients[2].report(*one_region(1, 1), full=True) == ACK


def test_connections(node):
    node.start("quota-connections = 3\n")
    for name in ("trace.sock", "ingest.sock"):
        held = [node.dealer(ALICE, name) for _ in range(4)]
        assert [dealer.is_accepted for dealer in held] == [True, True, True, False]
    left_out = node.alice.spawn("perfctl", "run", "-o", "out", "--", "driver")
    tell(left_out, "visit 5 a")
    assert_served(node.bob)
    node.alice.wait_warning("3 processes connected to the daemon (quota-connections)")
    left_out.wait()
    assert node.alice.calls("out") == {"a": 5}

    held[0].close()
    wait_for(lambda: node.dealer(ALICE).is_accepted, "room for another")
    controls = [node.control(ALICE) for _ in range(3)]
    assert "result" in controls[-1].ask("daemon.status")
    assert "limited to 3 (quota-connections)" in node.alice.refusal("perfctl", "status")
    assert node.bob.json("status")["quotas"]["connections"]["limit"] == 3


def test_one_connection_cannot_have_any_number_of_processes_watched(node):
    node.start("quota-connections = 3\n")
    client, answers = node.client(ALICE), []
    for client.id in range(1, 9):
        answers.append(client.report(*one_region(1, 1), full=True))
    assert answers == [ACK] * 6 + [ERROR] * 2
    assert "(quota-connections)" in node.alice.refusal("perfctl", "run", "--", "echo")
    assert [job["id"] for job in node.alice.jobs()] == [FIRST]
    assert node.alice.json("status")["quotas"]["jobs"]["used"] == 1


def resident_bytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def new_paths(first, count):
    return [record(wire.NODE, n, n // 2, 1, 0, 0, 0) for n in range(first, first + count)]


def new_names(first, count):
    return [record(wire.NAME, n, wire.REGION, f"{n:0200}") for n in range(first, first + count)]


@pytest.mark.parametrize(("growth", "step"), [(new_paths, 4000), (new_names, 200)])
def test_memory(node, growth, step):
    node.start("quota-memory = 8M\n")
    client = node.client(ALICE)
    assert client.report(*one_region(1, 1), full=True) == ACK
    before = resident_bytes(node.daemon.pid)
    thread = record(wire.THREAD, 0, 1, "main")
    for first in range(2, 1000 * step, step):
        kind, why = client.exchange(client.build(thread, *growth(first, step)))
        if kind != ACK:
            break
    assert (kind, "8.0" in why, "(quota-memory)" in why) == (ERROR, True, True)
    assert 5 * MIB < node.alice.json("status")["quotas"]["memory"]["used"] < 9 * MIB
    if not node.box.sanitized:
        assert 5 * MIB < resident_bytes(node.daemon.pid) - before < 32 * MIB
    node.alice.wait_warning("figures may be behind or missing")
    assert_served(node.bob)
    client.sequence -= 1
    assert client.report(thread, record(wire.TOTALS, 1, 7, 7, 1, 1, 0), ending=1) == ACK
    assert node.alice.jobs()[0]["state"] == "finished"


def test_memory_for_what_has_not_been_read_yet(node):
    node.start("quota-memory = 16M\n")
    client = node.client(ALICE)
    assert client.report(*one_region(1, 1), full=True) == ACK
    begun = [node.dealer(ALICE) for _ in range(2)]
    for dealer in begun:
        dealer.socket.sendall(b"\2" + (3 * MIB).to_bytes(8, "big"))
        assert client.report() == ACK
    assert begun[1].recv() is None
    node.alice.wait_warning("may have been dropped")
    endless = node.dealer(BOB)
    endless.send(b"part", more=True)
    assert endless.recv() is None

    unfinished = [node.control(ALICE) for _ in range(2)]
    unfinished[0].socket.sendall(b" " * 3 * MIB)
    with pytest.raises(ConnectionError):
        unfinished[1].socket.sendall(b" " * 3 * MIB)
    assert "quota-memory" in unfinished[1].reply()["error"]["message"]
    assert "result" in unfinished[0].ask("daemon.status")
    assert_served(node.bob)


def test_disk(node):
    node.start("quota-disk = 4M\n")
    client = node.client(ALICE)
    assert client.report(*one_region(1, 1), full=True) == ACK
    tracer = node.tracer(ALICE, client)
    assert tracer.introduce() == ACK
    for _ in range(40):
        tracer.send_piece(spooling.WORDS_MAX)
    tracer.sync()
    spool = node.state / f"jobs/{ALICE}/{FIRST}/spool"
    assert 2 * MIB < sum(path.stat().st_size for path in spool.iterdir()) < 3.7 * MIB
    node.alice.wait_warning("(quota-disk)")
    kept = sum(events for _, events in spooling.read_spool(spool).pieces)
    assert kept + node.alice.json("status")["trace_given_up"] == tracer.events
    assert client.report(ending=1) == ACK

    node.reload("quota-disk = 2M\n")
    wait_for(lambda: node.alice.json("status")["quotas"]["disk"]["used"] > 2 * MIB)
    assert "perfctl prune" in node.alice.refusal("perfctl", "run", "--", "echo")
    assert_served(node.bob)

    def is_pruned():
        """A job stays until the daemon has seen it end and has stored it."""
        node.alice.run("perfctl", "prune", "--all")
        return not spool.exists()

    wait_for(is_pruned)
    assert_served(node.alice)


@pytest.mark.parametrize("name", ["ingest.sock", "trace.sock"])
def test_many_connections_bring_no_more_turns(node, name):
    """Each message is refused, so the log has the order in which they were read."""
    node.start()

    def overtakes(few, many):
        crowd, single = [node.dealer(many, name) for _ in range(20)], node.dealer(few, name)
        node.daemon.signal(signal.SIGSTOP)
        os.waitpid(node.daemon.pid, os.WUNTRACED)
        for dealer in [*crowd, single, single, single]:
            dealer.send(b"noise")
        node.daemon.signal(signal.SIGCONT)
        node.wait_log(f"uid {many}:", 20)
        node.wait_log(f"uid {few}:", 3)
        order = re.findall(f"uid ({few}|{many}):", node.daemon.stderr)
        return str(few) not in order[-3:]

    # The crowd may be served before the others have arrived, and a turn may be interrupted.
    assert any(overtakes(uid, uid + 1) for uid in range(62000, 62040, 2))


def test_a_users_waiting_requests_hold_up_only_their_own(node):
    node.start()
    client = node.client(ALICE)
    assert client.report(*one_region(1, 1), full=True) == ACK
    waiting = [node.control(ALICE) for _ in range(40)]
    request = {"request": "trace.start", "job": FIRST, "timeout_s": 600}
    for control in waiting:
        control.socket.sendall(json.dumps(request).encode() + b"\n")
    assert_served(node.bob)
    assert client.report(ending=1) == ACK
    messages = [control.reply()["error"]["message"] for control in waiting]
    assert sum("ended before it could apply" in text for text in messages) == 32


def test_one_users_faults_do_not_silence_the_log(node):
    node.start()
    noisy, other = node.client(ALICE), node.client(BOB)
    for _ in range(50):
        noisy.exchange(b"noise")
    other.exchange(b"noise")
    node.reload("")
    assert f"too many messages about uid {ALICE}" in node.daemon.stderr
    assert f"uid {BOB}: malformed" in node.daemon.stderr
