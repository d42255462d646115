"""The wire protocol, with libzmq and an encoder of the test's own on the other side."""

import math
import random
import signal

import pytest
import zmq

from harness import calls, regions, wait_for
from kits import wire
from kits.wire import (
    ACK,
    COUNTER,
    ERROR,
    FRAME,
    LINE,
    LISTING,
    METRIC,
    NAME,
    NODE,
    PAIR,
    PROGRESS,
    REGION,
    RESEND,
    THREAD,
    TOTALS,
    WAIT,
    Client,
    number,
    one_region,
    record,
)

MAIN = record(THREAD, 0, 1, "main")


@pytest.fixture
def client(box, daemon):
    with Client(box.runtime) as played:
        assert played.report(*one_region(3, 250_000_000), full=True) == ACK
        yield played


def more_calls(count, ns=250_000_000, open_ns=1_000_000_000):
    return [MAIN, record(TOTALS, 1, count, count, ns, 1, 0), record(FRAME, 0, open_ns)]


def test_a_report_written_from_the_manual_gives_its_figures(box, client):
    rows = regions(box.json("report"))
    assert (rows["work"]["calls"], rows["work"]["inclusive_s"]) == (3, pytest.approx(0.25))
    assert rows["(root)"]["exclusive_s"] == pytest.approx(0.75)


def test_unknown_records_fields_and_kinds_are_passed_over(box, client):
    assert (
        client.report(
            record(999, "of a later release"),
            record(NAME, 2, 77, "new kind", "new.c", 1, 5),
            MAIN,
            record(NODE, 2, 0, 2, 0, 0, 0, "and more"),
            record(TOTALS, 2, 4, 4, 10, 1, 0, 123),
        )
        == ACK
    )
    assert calls(box.json("report")) == {"work": 3, "new kind": 4}


def test_a_gap_is_answered_with_resend_and_a_full_report_mends_it(box, client):
    assert client.report(*more_calls(5), sequence=3) == RESEND
    assert calls(box.json("report")) == {"work": 3}
    assert client.report(*one_region(7, 1), full=True) == ACK
    assert calls(box.json("report")) == {"work": 7}


def test_an_older_report_does_not_undo_a_newer_one(box, client):
    assert client.report(*more_calls(9)) == ACK
    assert client.report(*one_region(3, 1), full=True, sequence=1) == ACK
    assert calls(box.json("report")) == {"work": 9}


def test_a_new_daemon_asks_for_everything_and_keeps_what_was_acknowledged(box, client):
    box.stop_daemon(signal.SIGKILL)
    box.start_daemon()
    assert calls(box.json("report")) == {"work": 3}
    client.socket.close()
    with Client(box.runtime) as again:
        again.id, again.sequence = client.id, client.sequence
        assert again.report(*more_calls(5)) == RESEND
        assert again.report(*one_region(5, 1), full=True, ending=1) == ACK
    assert [job["state"] for job in box.jobs()] == ["finished"]
    assert calls(box.json("report")) == {"work": 5}


def test_last_seconds_are_the_difference_of_two_reports(box, client):
    for second in range(2, 11):
        count, ns = 3 + second**2, second * 250_000_000
        assert client.report(*more_calls(count, ns, second * 10**9), at_s=second) == ACK
    rows = regions(box.json("report", "--last", "3s"))
    assert (rows["work"]["calls"], rows["work"]["inclusive_s"]) == (100 - 49, pytest.approx(0.75))
    assert rows["(root)"]["inclusive_s"] == pytest.approx(3)


def test_names_that_are_not_utf8_stay_apart(box, daemon):
    with Client(box.runtime) as one, Client(box.runtime, rank=1) as other:
        assert one.report(*one_region(1, 1, b"a\xff"), full=True) == ACK
        assert other.report(*one_region(2, 1, b"a\xfe\x00"), full=True) == ACK
        assert calls(box.json("report")) == {r"a\xff": 1, r"a\xfe\x00": 2}


BAD_BODIES = {
    "cut short": [b"\x06\x40\x01"],
    "field of a TOTALS record is missing": [record(TOTALS, 1, 5)],
    "TOTALS record is missing or out of range": [record(TOTALS, 1, 5, 6, 0, 1, 0)],
    "PAIR record is missing or out of range": [record(PAIR, 1, 2**63, 0)],
    "METRIC record is missing or out of range": [record(METRIC, 1, 1, number(math.nan))],
    "NAME record is missing": [record(NAME, 2, REGION, b"\xff\xff\xff\xff\x0f")],
    "field of a PROGRESS record is missing": [record(PROGRESS, 1, 5)],
    "used before its NODE": [record(PROGRESS, 2, 1, 1)],
    "node is used before": [record(TOTALS, 2, 1, 1, 0, 1, 0)],
    "before its NODE record": [record(FRAME, 7, 0)],
    "name is used before": [record(NODE, 2, 0, 9, 0, 0, 0)],
    "before its NAME record": [record(COUNTER, 0, 0, 0)],
    "names are out of order": [record(NAME, 5, REGION, "x")],
    "nodes are out of order": [record(NODE, 2, 2, 1, 0, 0, 0)],
    "threads are out of order": [record(THREAD, 2, 1, "")],
    "pairs are out of order": [record(PAIR, 2, 1, 1), record(PAIR, 1, 1, 1)],
    "too many WAIT": [record(WAIT, 1, 0, 0, 0, 0, 0, 0, 0)] * 2,
    "LISTING record is missing or out of range": [record(LISTING, 1, 0, 1, 2**24, 0)],
    "LINE record is missing or out of range": [record(LINE, 0, 1, 5, 6)],
    "a line is not one": [record(LINE, 0, 1, 1, 1)],
    "of the LISTING record": [record(LISTING, 1, 0, 10, 3, 0), record(LINE, 13, 1, 1, 1)],
    "256 metrics": [record(METRIC, 1, 1, 2)] * 257,
}
BAD_MESSAGES = {
    'does not begin with "PFD"': [b"GET / HTTP/1.1\r\n\r\n"],
    "does not begin": [b""],
    "wire format 2": [b"PFD\x02\x01"],
    "type 2 is not a report": [b"PFD\x01\x02"],
    "whole HEADER": [b"PFD\x01\x01"],
    "one part": [b"PFD\x01\x01", b"more"],
}


def test_a_malformed_message_is_named_and_changes_nothing(box, client):
    # Each body begins with a good record, which must not be applied either.
    cases = BAD_MESSAGES | {
        cause: [client.build(*more_calls(99), *body, sequence=2)]
        for cause, body in BAD_BODIES.items()
    }
    for cause, parts in cases.items():
        kind, text = client.exchange(*parts)
        assert kind == ERROR and "malformed" in text and cause in text, (cause, text)
    assert calls(box.json("report")) == {"work": 3}

    status = box.json("status")
    assert status["rejected"] == len(cases) and "256 metrics" in status["last_rejection"]
    assert 'does not begin with "PFD"' in (box.runtime / "perfd.log").read_text()
    assert client.report(*more_calls(4), sequence=2) == ACK
    assert calls(box.json("report")) == {"work": 4}


def test_a_malformed_first_report_makes_no_job(box, daemon):
    with Client(box.runtime) as played:
        assert played.report(record(TOTALS, 0, 1, 1, 1, 1, 1), full=True) == ERROR
    assert box.jobs() == []


def test_garbage_cannot_fill_the_log(box, client):
    for _ in range(500):
        assert client.exchange(b"garbage")[0] == ERROR
    lines = (box.runtime / "perfd.log").read_text().splitlines()
    assert len(lines) < 150 and any("too many messages" in line for line in lines)


def test_damaged_reports_leave_every_answer_and_the_store_readable(box, client):
    body = [
        *one_region(3, 10**8),
        record(METRIC, 1, 1, number(0.5)),
        record(WAIT, 1, 1, 2, 14, 77, 3, 1, 1),
        record(PAIR, 1, 2, 3),
        record(COUNTER, 1, 2, 8, 2, 10, 2, 8),
        record(wire.METADATA, "key", "value"),
        record(wire.WARNING, "key", "text", 2),
    ]
    rng, verdicts = random.Random(1), []
    with Client(box.runtime, token="damaged") as played:
        for _ in range(400):
            played.id += 1000
            whole = played.build(*body, full=True, ending=1)
            head, rest = len(whole) - len(b"".join(body)), bytearray(b"".join(body))
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(len(rest))
                rest[at : at + rng.choice([1, 1, 1, 2])] = rng.randbytes(rng.choice([0, 1, 1, 1]))
            verdicts.append(played.exchange(whole[:head] + rest)[0])
    assert verdicts.count(ACK) > 20 and verdicts.count(ERROR) > 20

    commands = [["report", "--tree"], ["report", "--last", "1s"], ["ranks"], ["comm"], ["stacks"]]
    live = [box.json(*command, "2") for command in commands]
    box.stop_daemon()
    assert [box.json(*command, "2") for command in commands] == live
    assert calls(box.json("report", "1")) == {"work": 3}


def test_a_report_left_in_a_file_is_read_and_a_bad_one_is_set_aside(box, client):
    pending = box.runtime / "pending"
    for name, data in {
        "bad": b"PFD\x01\x01\x01",
        "good": client.build(*one_region(8, 1), full=True, ending=1),
    }.items():
        (pending / name).write_bytes(data)
        (pending / name).rename(pending / f"{name}.report")
    wait_for(lambda: [path.name for path in pending.iterdir()] == ["bad.report.refused"])
    assert box.jobs()[0]["state"] == "finished"
    assert calls(box.json("report")) == {"work": 8}
    assert "bad.report.refused" in (box.runtime / "perfd.log").read_text()


def test_a_late_file_joins_its_job_after_that_has_left_memory(box, client):
    assert client.report(ending=1) == ACK
    box.stop_daemon()
    client.id, client.rank = client.id + 1000, 1
    late = client.build(*one_region(4, 1), full=True, ending=1)
    (box.runtime / "pending" / "late.report").write_bytes(late)
    box.start_daemon()
    assert [job["ranks"] for job in box.jobs()] == [2]
    assert calls(box.json("report")) == {"work": 7}


def receive_report(router):
    """The route, sequence, flags and records of the next report."""
    route, data = router.recv_multipart()
    kind, [(first, header), *records] = wire.decode(data)
    assert (kind, first) == (wire.REPORT, wire.HEADER)
    _, sequence, flags = header.uint(), header.uint(), header.uint()
    return route, sequence, flags, records


def test_the_client_is_a_zeromq_peer_that_keeps_the_protocol(box):
    with wire.open_socket(zmq.ROUTER) as router:
        router.bind(f"ipc://{box.runtime}/ingest.sock")
        program = box.spawn(box.compile("driver.c"))
        route, sequence, flags, records = receive_report(router)
        assert (sequence, flags, records[0][0]) == (1, wire.FULL, wire.PROCESS)
        assert receive_report(router)[1:3] == (2, 0)

        router.send_multipart([route, wire.message(RESEND, record(wire.REPLY, 2, 0, ""))])
        wait_for(lambda: receive_report(router)[2] == wire.FULL)

        program.close_stdin()
        while not flags & wire.WANT_ACK:
            _, sequence, flags, _ = receive_report(router)
        (box.runtime / "pending").mkdir()
        router.send_multipart([route, wire.message(ACK, record(wire.REPLY, sequence, 0, ""))])
        program.wait()
    # It was told that the report is not on disk, so it has left a full one.
    [left] = (box.runtime / "pending").iterdir()
    assert wire.decode(left.read_bytes())[1][1][0] == wire.PROCESS
