"""The daemon's life, its command line and its control socket."""

import contextlib
import json
import os
import signal
import socket
import sqlite3

import pytest

from harness import calls, is_alive, wait_for, wait_gone
from kits.wire import ACK, Client, Control, one_region


def test_a_second_start_is_refused_and_names_the_first(box, daemon):
    for extra in ([], ["--detach"]):
        second = box.run("perfd", *extra, check=False)
        assert second.returncode == 3
        assert f"pid {daemon}" in second.stderr and "already running" in second.stderr
    assert box.json("status")["pid"] == daemon


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_clean_stop_stores_all_that_was_received(box, number):
    daemon = box.spawn("perfd")
    wait_for(lambda: "is ready" in daemon.stderr)
    with Client(box.runtime) as client:
        assert client.report(*one_region(1, 1), full=True) == ACK
        client.socket.send(client.build(*one_region(6, 1), full=True, ack=False))
        wait_for(lambda: box.json("status")["reports"] == 2)
        daemon.signal(number)
        daemon.wait()
    assert not list(box.runtime.glob("*.sock"))
    assert calls(box.json("report")) == {"work": 6}


def test_a_killed_daemon_leaves_nothing_in_the_next_ones_way(box, daemon):
    box.stop_daemon(signal.SIGKILL)
    assert box.start_daemon() != daemon


def test_ids_go_on_across_restarts_and_the_state_is_found_without_a_daemon(box):
    state = box.root / "elsewhere"
    for token in "ab":
        box.start_daemon("--state-dir", state)
        with Client(box.runtime, token) as client:
            assert client.report(*one_region(1, 1, token), full=True, ending=1) == ACK
        box.stop_daemon()
    assert [job["id"] for job in box.jobs()] == ["2", "1"]
    assert calls(box.json("report", "1")) == {"a": 1}
    assert len(list(state.rglob("profile.db"))) == 2


def test_a_second_daemon_on_the_same_state_leaves_the_first_ones_job_alone(box, daemon):
    other = box.root / "other"
    with Client(box.runtime) as client:
        assert client.report(*one_region(1, 1), full=True) == ACK
        box.run("perfd", "--detach", "--runtime-dir", other, "--state-dir", box.state)
        assert box.json("status", env={"PERFD_RUNTIME_DIR": other})["jobs_running"] == 0
        assert client.report(*one_region(2, 1), full=True, ending=1) == ACK
    assert calls(box.json("report", env={"PERFD_RUNTIME_DIR": other})) == {"work": 2}


def test_an_idle_exit_waits_for_running_jobs(box):
    pid = box.start_daemon("--idle-exit", "1s")
    with Client(box.runtime) as client:
        assert client.report(full=True) == ACK
        box.run("sleep", "1.5")
        assert is_alive(pid)
        assert client.report(ending=1) == ACK
    wait_gone(pid)


def test_a_system_daemon_writes_to_no_path_that_a_client_names(box):
    box.start_daemon("--system")
    box.run(box.compile("driver.c"), env={"PERFD_OUTPUT": "named"})
    box.wait_job("finished")
    with Control(box.runtime) as control:
        opened = control.ask("job.open", token="t", output=str(box.work / "asked"))["result"]
    assert not opened["stores"] and not list(box.work.iterdir())
    assert any("PERFD_OUTPUT was not used" in text for text in box.jobs()[1]["warnings"])


def test_results_outlive_the_removal_of_their_directory(box, daemon):
    with Control(box.runtime) as control, Client(box.runtime, "t") as client:
        control.ask("job.open", token="t", output=str(box.work / "gone"))
        assert client.report(*one_region(5, 1), full=True, ending=1) == ACK
        box.run("rm", "-r", "gone")
        job = control.ask("job.close", job="1", status=0)["result"]["job"]
    assert any("perfctl save 1" in text for text in job["warnings"])
    box.stop_daemon()
    assert calls(box.json("report", "1")) == {"work": 5}


@pytest.mark.parametrize(
    "form",
    [
        "[daemon]\nstate-dir = {}\n",
        "\ufeff# the site's\r\n[Daemon]\r\n\r\n  State_Dir\t=\t{}  \r\n",
        "state-dir={}",
        'state-dir =\u00a0"{}"\n',
    ],
)
def test_a_configuration_file_reads_as_people_save_it(box, form):
    state = box.root / "a state"
    (box.work / "perfd.conf").write_bytes(form.format(state).encode())
    box.start_daemon("--config", "perfd.conf")
    assert box.json("status")["state_dir"] == str(state)


@pytest.mark.parametrize(
    ("arguments", "config", "cause"),
    [
        (["--frobnicate"], "", "--frobnicate"),
        (["status"], "", "perfctl"),
        (["--idle-exit", "soon"], "", "soon"),
        (["--config", "absent.conf"], "", "absent.conf"),
        (["--config", "/dev/zero"], "", "plain file"),
        (["--check-config", "--config", "file"], "stat-dir = /x", "stat-dir"),
        (["--check-config", "--config", "file"], "state-dir = here", "absolute"),
        (["--check-config", "--config", "file"], "[relay]\n", "[relay]"),
        (["--check-config", "--config", "file"], "what is this", "what is this"),
        (["--runtime-dir", "file/below", "--detach"], "", "file/below"),
        (["--state-dir", "file/below", "--detach"], "", "file/below"),
    ],
)
def test_a_bad_start_names_its_cause(box, arguments, config, cause):
    (box.work / "file").write_text(config)
    result = box.run("perfd", *arguments, check=False)
    assert result.returncode in (1, 2) and cause in result.stderr
    assert box.daemon_pid() is None


def test_bad_requests_get_errors_and_the_connection_goes_on(box, daemon):
    cases = [
        (b"hello", "invalid", "not JSON"),
        (b"", "invalid", "not JSON"),
        (b"\xff\x00", "invalid", "not JSON"),
        (b"[" * 100_000, "invalid", "not JSON"),
        (b"[1]", "invalid", '"request"'),
        (b'{"request": 5}', "invalid", '"request"'),
        (b'{"request": "job.dance"}', "invalid", "job.dance"),
        (b'{"request": "job.report", "job": 1}', "invalid", '"job" must be a string'),
        (b'{"request": "job.report", "job": "7"}', "not_found", "no job 7"),
        (b'{"request": "job.save", "job": "../0"}', "not_found", "no job ../0"),
        (b'{"request": "job.report"}', "not_found", "no jobs yet"),
        (b'{"request": "job.open"}', "invalid", '"token"'),
        (b'{"request": "job.open", "token": "t", "output": "x"}', "invalid", "absolute"),
        (b'{"request": "job.close", "job": "1"}', "invalid", '"status"'),
        (b'{"request": "job.close", "job": "1", "status": 0}', "not_found", "not opened"),
    ]
    with Control(box.runtime) as control:
        for line, code, cause in cases:
            error = control.send(line + b"\n")["error"]
            assert error["code"] == code and cause in error["message"], (line[:80], error)
        assert control.send(b' {"request": "job.list", "x": 1}\r\n') == {"result": {"jobs": []}}


def test_requests_sent_together_are_answered_in_order_after_a_half_close(box, daemon):
    with Control(box.runtime) as control:
        names = ["job.list", "daemon.status"] * 20
        control.socket.sendall("\n".join(json.dumps({"request": name}) for name in names).encode())
        control.socket.shutdown(socket.SHUT_WR)
        replies = [json.loads(line)["result"] for line in control.replies]
    assert ["jobs" in reply for reply in replies] == [True, False] * 20


def test_a_request_past_the_limit_is_refused(box, daemon):
    with Control(box.runtime) as control:
        with contextlib.suppress(ConnectionError):
            control.socket.sendall(b" " * (5 << 20))
        assert control.reply()["error"]["code"] == "limit"
    assert box.json("status")["pid"] == daemon


def test_peers_that_leave_or_never_read_hold_up_nobody(box, daemon):
    with Client(box.runtime) as client, Control(box.runtime) as deaf:
        assert client.report(*one_region(1, 1), full=True) == ACK
        deaf.socket.sendall(b'{"request": "job.save"}\n' * 1000)
        for _ in range(50):
            with Control(box.runtime) as hasty:
                hasty.socket.sendall(b'{"request": "job.report"}\n')
        assert calls(box.json("report")) == {"work": 1}
        box.stop_daemon()


def test_job_save_sends_a_database(box, daemon):
    with Client(box.runtime) as client, Control(box.runtime) as control:
        assert client.report(*one_region(3, 1), full=True) == ACK
        size = control.ask("job.save")["payload_bytes"]
        (box.work / "profile.db").write_bytes(control.replies.read(size))
        assert "result" in control.ask("daemon.status")
    with contextlib.closing(sqlite3.connect(box.work / "profile.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert calls(box.json("report", box.work)) == {"work": 3}


def test_stray_connections_cannot_use_up_the_descriptors(box):
    box.run("prlimit", "--nofile=128", "perfd", "--detach")
    daemon = box.daemon_pid()
    with Client(box.runtime) as client, contextlib.ExitStack() as strays:
        assert client.report(*one_region(1, 1), full=True) == ACK
        for _ in range(300):
            stray = strays.enter_context(socket.socket(socket.AF_UNIX))
            stray.settimeout(60)
            stray.connect(os.fspath(box.runtime / "ingest.sock"))
        assert stray.recv(1) == b"", "the last one is turned away"
        assert client.report(*one_region(2, 1), full=True, ending=1) == ACK
        assert calls(box.json("report")) == {"work": 2}

        for _ in range(300):
            last = strays.enter_context(Control(box.runtime))
        assert last.replies.read() == b""
        assert len(os.listdir(f"/proc/{daemon}/fd")) <= 100
    wait_for(lambda: box.perfctl("status", check=False).returncode == 0)
    assert box.daemon_pid() == daemon
