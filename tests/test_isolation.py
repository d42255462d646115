"""On a system daemon nobody reads, steers or forges another's job, and an operator only looks."""

import contextlib
import ctypes
import os
import re
from pathlib import Path

import pytest

from harness import PROJECT, wait_for
from harness.scenarios import tell
from kits import wire
from kits.shared_node import ALICE, BOB, OPERATORS, SERVICE, Dealer, acting_as
from kits.wire import ACK, RESEND, one_region, record

FIRST = "1000001"
LOOKING = {"daemon.status", "job.list", "job.save", "filter.show", "spool.list", "spool.read"}
LOOKING |= {"trace.flush"}


def names_in(path, pattern):
    return re.findall(pattern, (PROJECT / path).read_text())


ANALYSES = [f"job.{name}" for name in names_in("lib/analysis/analysis.c", r'\{"(\w+)", ')]
REQUESTS = names_in("daemon/requests/requests.c", r'\{"(\w+\.\w+)", ') + ANALYSES


def test_an_operator_sees_all_and_changes_nothing(node):
    node.start("operators = staff\n")
    alice, bob, olive = node.alice, node.bob, node.olive
    olive.run("driver", lines=["visit 9 own"])
    job = alice.spawn("perfctl", "run", "--trace", "-o", "out", "--", "driver")
    tell(job, "visit 3 secret")
    alice.wait_calls({"secret": 3})
    hers = f"{FIRST}@alice"
    assert olive.calls(hers) == olive.calls(f"@{ALICE}") == {"secret": 3}
    assert olive.calls(FIRST) == {"own": 9}
    olive.run("perfctl", "save", hers, "copy")
    assert olive.calls("copy") == {"secret": 3}
    assert olive.run("otf2-print", "copy/traces.otf2").stdout.count("\nENTER ") == 3
    assert "not change it" in olive.refusal("perfctl", "trace", "stop", hers)
    assert "only an operator" in bob.refusal("perfctl", "report", hers)
    assert 'no user "alicia"' in olive.refusal("perfctl", "report", "1@alicia")
    assert "bob has no job" in olive.refusal("perfctl", "report", f"{FIRST}@bob")
    assert (olive.json("status")["operator"], bob.json("status")["operator"]) == (True, False)
    job.wait()
    assert olive.calls(hers) == alice.calls(hers) == {"secret": 3}

    by_primary_group = node.control(OPERATORS)
    assert "result" in by_primary_group.ask("job.report", owner=ALICE)
    assert by_primary_group.ask("job.report")["error"]["code"] == "not_found"
    node.reload("")
    assert "only an operator" in by_primary_group.ask("job.report", owner=ALICE)["error"]["message"]


def test_no_request_reaches_another_users_job(node):
    node.start(f"operators = {OPERATORS}\n")
    client = node.client(ALICE, "secret")
    assert client.report(*one_region(3, 1, "secret"), full=True) == ACK
    assert len(ANALYSES) > 10 and len(REQUESTS) > len(ANALYSES) + 10
    stranger, operator = node.control(BOB), node.control(OPERATORS)
    keys = {"text": "exclude secret", "status": 1, "name": "x", "offset": 0, "uid": ALICE}
    keys |= {"user": ALICE, "all": True, "timeout_s": 0.01}
    for request in REQUESTS:
        for job in (FIRST, f"../{ALICE}/{FIRST}", None):
            answer = stranger.ask(request, job=job, **keys)
            assert "secret" not in str(answer), request
            assert "error" in answer or request in ("daemon.status", "job.list", "job.prune")
        answer = stranger.ask(request, job=FIRST, owner=ALICE, **keys)
        assert "only an operator" in answer["error"]["message"]
        if request not in LOOKING | set(ANALYSES):
            answer = operator.ask(request, job=FIRST, owner=ALICE, **keys)
            assert "not change it" in answer["error"]["message"]
    assert client.report() == ACK and client.orders == []
    assert node.alice.jobs()[0]["state"] == "running"
    assert node.bob.run("grep", "-rls", "secret", node.root, check=False).stdout == ""


def test_another_users_ids_forge_nothing_and_bring_no_orders(node):
    node.start()
    theirs = node.client(ALICE, "same", identity=b"route")
    assert theirs.report(*one_region(3, 1), full=True) == ACK
    theirs.socket.close()
    forged = node.client(BOB, "same", identity=b"route")
    forged.id, forged.sequence = theirs.id, 1
    assert node.tracer(BOB, forged).introduce() == RESEND
    assert forged.report(record(wire.TOTALS, 1, 99, 99, 1, 1, 0)) == RESEND
    assert forged.report(*one_region(99, 1), full=True) == ACK
    assert "result" in node.control(ALICE).ask(
        "filter.set", job=FIRST, text="exclude secret", timeout_s=0.01
    )
    assert forged.report(ending=1) == ACK and forged.orders == []
    assert (node.alice.calls(), node.bob.calls()) == ({"work": 3}, {"work": 99})
    assert node.alice.jobs()[0]["state"] == "running"


def test_a_report_file_is_its_writers_and_litter_is_removed(node):
    node.start()
    theirs = node.client(ALICE)
    assert theirs.report(*one_region(3, 1), full=True) == ACK
    pending = node.runtime / "pending"
    with acting_as(BOB):
        (pending / "litter").touch()
        os.utime(pending / "litter", (0, 0))
        (pending / "link.report").symlink_to(node.state / f"jobs/{ALICE}/{FIRST}/job.json")
        (pending / "draft").write_bytes(theirs.build(*one_region(99, 1), full=True, ending=1))
        (pending / "draft").chmod(0o644)
        (pending / "draft").rename(pending / "forged.report")
        with pytest.raises(PermissionError):
            os.listdir(pending)
    wait_for(lambda: not os.listdir(pending), "an empty folder")
    assert (node.alice.calls(), node.bob.calls()) == ({"work": 3}, {"work": 99})


def test_no_path_or_command_of_a_client_is_touched(node):
    """The daemon's user could use these files, and inotify would tell."""
    bait = node.box.root / "bait"
    bait.mkdir()
    (bait / "file").write_text("#!/bin/sh\n")
    (bait / "folder").mkdir()
    node.box.run("chown", "-R", SERVICE, bait)
    node.box.run("chmod", "-R", "a+rwx", bait)
    libc = ctypes.CDLL(None)
    events = open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0)  # noqa: SIM115
    assert libc.inotify_add_watch(events.fileno(), bytes(bait), 0xFFF) > 0
    node.start()
    keys = "output cwd command name text file path filter ceilings metrics directory"
    for uid in (ALICE, SERVICE, 0):
        for path in map(str, (bait / "file", bait / "folder", bait / "new")):
            client, control = node.client(uid, path), node.control(uid)
            fields = dict.fromkeys(keys.split(), path) | {"timeout_s": 0.001, "offset": 0}
            job = control.ask("job.open", token=path, settings=fields, **fields)["result"]["id"]
            site = [record(wire.NAME, 2, 0, path), record(wire.NODE, 2, 0, 1, 2, 2, 64)]
            assert client.report(*one_region(1, 1, path), *site, full=True) == ACK
            for request in REQUESTS:
                answer = control.ask(request, job=job, ticket=path, model=path, **fields)
                control.replies.read(answer.get("payload_bytes", 0))
            tool = control.ask("filter.set", job=job, text=f"load_tool [t {path}]")
            assert "load_tool" in tool["error"]["message"]
        node.user(uid + 500).run("driver", lines=["visit 1 a"], env={"PERFD_OUTPUT": bait / "new"})
    node.stop()
    with events:
        assert events.read(4096) is None
        (bait / "file").read_text()
        assert events.read(4096)


def test_a_system_daemon_has_no_port_unless_configured(node):
    def network_sockets():
        own = set()
        for fd in Path(f"/proc/{node.daemon.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                own.add(os.readlink(fd))
        unix = {line.split()[6] for line in Path("/proc/net/unix").read_text().splitlines()}
        return [link for link in own if link.startswith("socket:") and link[8:-1] not in unix]

    node.start((PROJECT / "etc/perfd.conf").read_text())
    control = node.control(ALICE)
    job = control.ask("job.open", token="t")["result"]["id"]
    assert "error" in control.ask("job.listen", job=job)
    wait_for(lambda: not network_sockets(), "only Unix sockets")


def test_a_users_own_daemon_serves_no_stranger(node):
    node.alice.use_own_runtime_dir()
    node.alice.run("perfd", "--detach")
    runtime = node.alice.home / "run"
    for uid in (ALICE, BOB):
        dealer = Dealer(runtime / "ingest.sock", uid)
        assert dealer.is_accepted == (uid == ALICE)
        dealer.close()
