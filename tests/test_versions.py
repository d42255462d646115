"""What a later release wrote or sends is refused in plain words, and harms nothing."""

import contextlib
import json
import sqlite3

import pytest
import zmq

from harness import calls, wait_for
from harness.scenarios import tell
from kits import wire
from kits.played import played_child
from kits.wire import Client, Control, one_region, record
from promises import RELEASES, stored


def raise_schema(folder):
    with contextlib.closing(sqlite3.connect(folder / "finished" / "profile.db")) as database:
        database.execute("PRAGMA user_version = 99")


def replacing(pattern, old, new):
    def change(folder):
        for path in folder.glob(pattern):
            assert old in path.read_bytes()
            path.write_bytes(path.read_bytes().replace(old, new, 1))

    return change


def raising_key(pattern):
    def change(folder):
        for path in folder.glob(pattern):
            path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))

    return change


LATER = {
    "report finished": raise_schema,
    "sql finished": raise_schema,
    "save finished copy": raise_schema,
    "tail finished": replacing("finished/spool/*.defs", b"spool v01", b"spool v99"),
    "waits finished": replacing("finished/spool/*.defs", b"spool v01", b"spool v99"),
    "report finished/traces.otf2": replacing(
        "finished/traces.otf2", b"PERFD::CONVENTIONS\x001", b"PERFD::CONVENTIONS\x009"
    ),
    "report 2": raising_key("state/jobs/*/2/job.json"),
    "anomalies finished --model solver.model": raising_key("solver.model"),
    "roofline finished --ceilings ceilings.json": raising_key("ceilings.json"),
}


@pytest.mark.parametrize("command", LATER)
def test_a_later_format_is_refused_and_left_as_it_is(box, command):
    def contents():
        return {path: path.read_bytes() for path in box.work.rglob("*") if path.is_file()}

    stored.unpack(box, RELEASES[0])
    LATER[command](box.work)
    before = contents()
    result = box.perfctl(*command.split(), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "version" in result.stderr and "use a newer perfd" in result.stderr
    assert "damaged" not in result.stderr
    assert before.items() <= contents().items()


def test_a_later_client_is_refused_and_its_user_is_told(box, daemon):
    with Client(box.runtime) as client:
        report = client.build(*one_region(3, 1000), full=True)
        assert client.exchange(b"PFD\x02" + report[4:])[0] == wire.ERROR
        assert "it has wire format 2, and this daemon reads 1" in box.perfctl("status").stdout
        assert client.exchange(report)[0] == wire.ACK
    assert calls(box.json("report"))["work"] == 3


def test_a_client_obeys_nothing_in_a_later_format_and_keeps_its_last_report(box):
    (box.runtime / "pending").mkdir()
    with wire.open_socket(zmq.ROUTER) as router:
        router.bind(f"ipc://{box.runtime}/ingest.sock")
        program = box.spawn(box.compile("driver.c"))
        route, _ = router.recv_multipart()
        order = wire.message(wire.ORDERS, record(wire.SET_FILTER, 1, "exclude x"))
        router.send_multipart([route, b"PFD\x02" + order[4:]])

        def starts_over():
            kinds = [kind for kind, _ in wire.decode(router.recv_multipart()[1])[1]]
            assert wire.FILTER not in kinds
            return wire.PROCESS in kinds

        wait_for(starts_over, "a full report")
        tell(program, "visit 3 x")
        program.wait()
    box.start_daemon()
    box.wait_job("finished")
    assert calls(box.json("report"))["x"] == 3


def test_a_later_request_is_refused_by_name_or_by_protocol(box, daemon):
    with Control(box.runtime) as control:
        status = control.ask("daemon.status", protocol=1, novelty=True)["result"]
        release = f"perfd {status['version']}"
        assert release in control.ask("job.novelty")["error"]["message"]
        refusal = control.ask("job.open", token="t", protocol=status["protocol"] + 1)["error"]
        assert release in refusal["message"] and "use a newer daemon" in refusal["message"]
    assert box.jobs() == []


def test_a_parent_tells_a_later_child_why_it_is_refused(box):
    with pytest.raises(AssertionError, match="version 2 at one end and 1 at the other"):
        played_child(box, version=2)
