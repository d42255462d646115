"""Choosing among past jobs, `perfctl prune`, and the daemon's retention."""

import datetime
import json
import os
import random
import signal
import tempfile
import time
from pathlib import Path

import pytest

from harness import calls, descendants, need, wait_for, wait_gone
from harness.scenarios import live_report, tell
from kits import past_jobs, spooling, tree
from kits.past_jobs import DAY_S
from kits.wire import ACK, Client, Control, one_region


@pytest.fixture(params=["daemon", "no daemon"])
def either(request, box):
    if request.param == "daemon":
        box.start_daemon()


def listed(box, *options, **keys):
    return [int(job["id"]) for job in box.json("jobs", *options, **keys)["jobs"]]


def du(box, *folders):
    return int(box.run("du", "-sc", "--block-size=1", *folders).stdout.split()[-2])


def start_keeping(box, text):
    (box.work / "perfd.conf").write_text(text)
    return box.start_daemon("--config", box.work / "perfd.conf")


def test_filters_agree_with_a_plain_search(box, either):
    chance = random.Random(5)
    commands = ["lmp -in a", "xhpl", "a 'b\nlmp'", "é" * 300 + " lmp", "x" + "é" * 300, "100% .*"]
    jobs = [
        past_jobs.add(
            box.state,
            number,
            chance.randrange(20) + 0.25,
            command=chance.choice(commands),
            state=chance.choice(["finished", "failed", "killed"]),
            wall_s=chance.choice([60.0, 3.0 * DAY_S]),
        )
        for number in range(1, 81)
    ]
    for _ in range(20):
        text = chance.choice(["lmp", ".*", "é l", "a"])
        states = chance.sample(["finished", "failed", "killed"], chance.randint(1, 3))
        until, since = sorted(chance.sample(range(22), 2))
        limit = chance.choice([0, 3])
        expected = [
            int(job["id"])
            for job in reversed(jobs)
            if text in job["command"]
            and job["state"] in states
            and job["start_time"] + job["wall_s"] >= time.time() - since * DAY_S
            and job["start_time"] <= time.time() - until * DAY_S
        ]
        options = ["--command", text, "--state", ", ".join(states).title(), "--limit", limit]
        answer = box.json("jobs", *options, "--since", f"{since}d", "--until", f"{until}d")
        assert [int(job["id"]) for job in answer["jobs"]] == expected[: limit or None]
        assert len(answer["jobs"]) + answer.get("omitted", 0) == len(expected)
    text = box.perfctl("jobs")
    assert len(text.stdout.splitlines()) == 51
    assert "30 older jobs not shown" in text.stderr


def test_jobs_are_found_by_their_batch_id(box, either):
    for number, batch in enumerate(["12.0", "12.1", "123.0"], 1):
        past_jobs.add(box.state, number, 1, scheduler_id=batch, scheduler_ids=f"slurm:{batch}")
    past_jobs.add(box.state, 4, 1)
    assert listed(box, "--scheduler-id", "12") == [2, 1]
    assert listed(box, "--scheduler-id", "12.1") == [2]
    assert box.perfctl("jobs").stdout.splitlines()[2].split()[:2] == ["3", "123.0"]


def test_dates_are_local_and_a_day_is_whole(box):
    for number, start in enumerate(["01T23:30", "02T00:10", "02T23:50", "03T00:10"], 1):
        at = datetime.datetime.fromisoformat(f"2020-03-{start}+09:00").timestamp()
        past_jobs.add(box.state, number, (time.time() - at - 60) / DAY_S)
    tokyo = {"env": {"TZ": "JST-9"}}
    assert listed(box, "--since", "2020-03-02", "--until", "2020-03-02", **tokyo) == [3, 2]
    assert listed(box, "--since", "2020-03-02 23:55", **tokyo) == [4]
    assert listed(box, "--until", "2020-03-01T15:00:00Z", **tokyo) == [1]
    assert listed(box, "--until", "yesterday") == [4, 3, 2, 1]
    assert box.perfctl("jobs", "--since", "0:00").stdout == "No job matches.\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("jobs --state done", 'unknown state "done"'),
        ("jobs --since 2026", "--since takes a time"),
        ("jobs --until 2026-02-30", "--until takes a time"),
        ("jobs --since 1d --until 2d", "is later than"),
        ("jobs --user no-such-user", "there is no user"),
        ("jobs --limit -1", "--limit takes"),
        ("prune", "say what is to go"),
        ("prune --dry-run", "say what is to go"),
        ("prune --older-than 30", "such as 30d"),
        ("prune --older-than 3M", "could be months"),
        ("prune --until 3m", "could be months"),
        ("prune --max-size 10", "such as 2G"),
        ("prune --command=", "--command takes"),
        ("prune --state=", "unknown state"),
        ("prune ../1", "not a job id"),
    ],
)
def test_a_mistake_is_named_and_removes_nothing(box, words, message):
    past_jobs.add(box.state, 1, 100)
    result = box.perfctl(*words.split(), check=False)
    assert (result.returncode, past_jobs.ids(box.state)) == (2, [1])
    assert message in result.stderr


@pytest.fixture
def in_memory():
    """Some disks take milliseconds to remove a folder."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def test_a_long_list_comes_in_pages(box, in_memory):
    box.start_daemon("--state-dir", in_memory)
    for number in range(1, 5011):
        past_jobs.add(in_memory, number, 1)
    with Control(box.runtime) as control:
        page = control.send(b'{"request": "job.list"}\n')["result"]
        assert (len(page["jobs"]), page["omitted"]) == (5000, 10)
        for wrong in (b'"limit": -1', b'"state": 3', b'"before": "x"', b'"since": "now"'):
            assert "error" in control.send(b'{"request": "job.list", %s}\n' % wrong)
        assert "error" in control.send(b'{"request": "job.prune"}\n')
    assert listed(box) == list(range(5010, 0, -1))


def test_starting_and_listing_open_only_the_records_they_need(box):
    for number in range(1, 21):
        past_jobs.add(box.state, number, 1, state="failed" if number == 7 else "finished")
    assert len(box.jobs()) == 20

    def opened(*command):
        box.run(need("strace"), "-fo", "calls", "-e", "trace=%file", *command, env=no_leak_check)
        lines = (box.work / "calls").read_text().splitlines()
        return {line.split("/job.json")[0].split("/")[-1] for line in lines if "job.json" in line}

    no_leak_check = {"LSAN_OPTIONS": "detect_leaks=0"}  # it does not work under strace
    assert opened("perfd", "--idle-exit", "1ms") == set()
    assert opened("perfctl", "jobs", "--state", "failed") == {"7"}
    assert opened("perfctl", "jobs", "--limit", "2") == {"19", "20"}


def test_the_index_mends_itself(box):
    for number in range(1, 31):
        past_jobs.add(box.state, number, 1, state="failed" if number % 3 else "killed")
    index, killed = past_jobs.shelf(box.state) / "index", list(range(30, 0, -3))
    assert listed(box, "--state", "killed") == killed
    sound = index.read_bytes()
    for damaged in (sound[:-40], sound.replace(b" 3 0 ", b" 2 0 "), os.urandom(999), b""):
        assert damaged != sound
        index.write_bytes(damaged)
        assert listed(box, "--state", "killed") == killed


def test_a_dry_run_tells_what_pruning_then_does(box, either):
    for number, days_ago in enumerate([50, 10, 40, 5, 1], 1):
        past_jobs.add(box.state, number, days_ago, kib=100)
    sizes = [du(box, past_jobs.shelf(box.state) / str(number)) for number in range(1, 6)]
    planned = box.json("prune", "--older-than", "30d", "--dry-run")
    assert "would remove 2 jobs" in box.perfctl("prune", "--older-than=30d", "--dry-run").stdout
    assert past_jobs.ids(box.state) == [1, 2, 3, 4, 5]
    assert box.json("prune", "--older-than", "30d") == planned | {"dry_run": False}
    assert [job["id"] for job in planned["jobs"]] == ["3", "1"]
    freed = sizes[0] + sizes[2]
    assert (planned["bytes"], planned["kept_bytes"]) == (freed, sum(sizes) - freed)
    box.perfctl("prune", "--max-size", f"{sizes[3] + sizes[4]}B")
    assert past_jobs.ids(box.state) == [4, 5]
    result = box.perfctl("prune", 4, 9, check=False)
    assert (result.returncode, listed(box)) == (1, [5])
    assert "no job 9" in result.stderr


def test_pruning_spares_running_jobs_and_experiments_and_retires_ids(box, daemon):
    driver = box.compile("driver.c")
    running = box.spawn(driver)
    tell(running, "visit 1 work")
    live_report(box, {"work": 1})
    box.run(driver, input="visit 1 kept\n")
    experiment = box.record(driver, input="visit 2 mine\n")
    (past_jobs.shelf(box.state) / "3" / "link").symlink_to(experiment)
    wait_for(lambda: box.json("prune", "--all", "--dry-run")["count"] == 2)
    result = box.json("prune", "--all")
    assert (result["count"], result["running"], listed(box)) == (2, ["1"], [1])
    assert calls(box.json("report", experiment)) == {"mine": 2}
    assert "job 1 is running" in box.perfctl("prune", 1, check=False).stderr

    box.stop_daemon(signal.SIGKILL)
    assert box.json("prune", "--all")["running"] == ["1"]
    (past_jobs.shelf(box.state) / "last").unlink()
    box.start_daemon()
    tell(running, "visit 1 work")
    running.wait()
    box.record("true")
    assert listed(box) == [4, 1]
    wait_for(lambda: calls(box.json("report", 1)) == {"work": 2})


def test_pruning_spares_a_job_that_a_request_waits_for(box, daemon):
    """job.await lets the loop go on while the trace is flushed."""
    with Control(box.runtime) as waiting, Control(box.runtime) as pruning:
        for number in range(1, 4):
            with Client(box.runtime, f"t{number}") as client:
                assert client.report(*one_region(1, 1), full=True) == ACK
                tracer = spooling.Tracer(box.runtime, client)
                assert tracer.introduce() == ACK
                tracer.send_piece(2)
                wait_for(lambda n=number: box.json("status")["trace_events"] == 2 * n)
                assert client.report(ending=1) == ACK
                request = {"request": "job.await", "job": str(number)}
                wait_for(
                    lambda: pruning.ask("job.prune", all=True, dry_run=True)["result"]["count"]
                )
                waiting.socket.sendall(json.dumps(request).encode() + b"\n")
                pruning.ask("job.prune", all=True)
                answer = waiting.reply()
                assert "error" in answer or answer["result"]["job"]["id"] == str(number)
                pruning.ask("job.prune", all=True)
                tracer.socket.close()
    assert box.json("status")["pid"] == daemon


def test_a_node_keeps_the_job_that_its_parent_still_lacks(box):
    parent = tree.member(box, "parent", listens=True, starts=False)
    child = tree.member(box, "child", parent, starts=False)
    tree.start(child)
    child.run(box.compile("driver.c"), input="visit 3 only\n")
    child.stop_daemon()
    tree.start(child)
    assert child.json("prune", "--all")["count"] == 0
    tree.start(parent)
    tree.seen(parent, {"only": 3})
    wait_for(lambda: child.json("prune", "--all")["count"] == 1)


def test_somebodys_folder_is_not_taken_for_a_job(box, either):
    theirs, debris = (past_jobs.shelf(box.state) / name for name in ("11", "12"))
    for path in (theirs / "thesis.tex", debris / "profile.db"):
        path.parent.mkdir(parents=True)
        path.write_text("text")
        os.utime(path.parent, (0, 0))
    pruned = box.json("prune", "--all")
    assert ([job["id"] for job in pruned["jobs"]], pruned["kept_bytes"]) == (["12"], 0)
    assert "no job 11" in box.perfctl("prune", 11, check=False).stderr
    assert (theirs / "thesis.tex").exists()


def test_a_job_that_claims_to_end_in_the_future_still_ages(box):
    past_jobs.add(box.state, 1, -999)
    os.utime(past_jobs.shelf(box.state) / "1/job.json", (time.time() - 40 * DAY_S,) * 2)
    assert box.json("prune", "--older-than", "30d")["count"] == 1


def test_a_job_killed_with_its_daemon_can_be_pruned(box, daemon):
    job = box.spawn("perfctl", "run", "--", "sh", "-c", "echo ready; read x")
    job.expect("ready")
    pids = [job.pid, daemon, *descendants(job.pid)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            os.kill(pid, number)
    for pid in pids:
        wait_gone(pid)
    assert listed(box, "--state", "running") == []
    assert [job["state"] for job in box.json("prune", "--state", "killed")["jobs"]] == ["killed"]
    assert past_jobs.ids(box.state) == []


@pytest.mark.parametrize("call", ["rename", "unlink", "rmdir"])
def test_a_crash_while_pruning_leaves_each_job_whole_or_gone(box, call):
    for number in range(1, 7):
        past_jobs.add(box.state, number, 1, kib=4)
    names = f"/^{call}" if call != "rmdir" else "/^(rmdir|unlinkat)"
    crash = [need("strace"), "-o", "calls", "-e", f"inject={names}:signal=KILL:when=3"]
    assert box.run(*crash, "perfctl", "prune", "--all", check=False).returncode != 0
    shelf, left = past_jobs.shelf(box.state), listed(box)
    assert 0 < len(left) < 6
    assert sorted(left) == past_jobs.ids(box.state)
    assert all((shelf / str(number) / "profile.db").exists() for number in left)
    box.perfctl("prune", "--all")
    assert [path.name for path in shelf.rglob("*") if path.is_file()] == ["index"]
    box.record("true")
    assert listed(box) == [7]


def test_retention_by_age(box):
    experiment = box.work / "mine"
    (experiment / "data").mkdir(parents=True)
    past_jobs.add(box.state, 1, 31, directory=experiment)
    past_jobs.add(box.state, 2, 29, wall_s=10.0 * DAY_S)
    past_jobs.add(box.state, 3, 40, state="running", host="elsewhere")
    past_jobs.add(box.state, 4, 32)
    start_keeping(box, "keep-age = 30d\n")
    wait_for(lambda: 4 not in past_jobs.ids(box.state) and 1 not in past_jobs.ids(box.state))
    box.stop_daemon()
    assert past_jobs.ids(box.state) == [2, 3]
    assert (experiment / "data").exists()


def test_one_users_bulk_leaves_the_others_history_alone(box):
    modest, bulky, recent = 61001, 61002, 61003
    for number in range(1, 11):
        past_jobs.add(box.state, number, 300 - number, uid=modest, kib=40)
        past_jobs.add(box.state, number, 11 - number, uid=bulky, kib=400)
    past_jobs.add(box.state, 1, 0, uid=recent, kib=4000)
    start_keeping(box, "keep-size = 3M\n")
    # The modest user takes 0.5M, which leaves 1.25M, or three jobs, to each of the others.
    wait_for(lambda: 7 not in past_jobs.ids(box.state, bulky))
    box.json("prune", "--all", "--dry-run")
    box.stop_daemon()
    assert past_jobs.ids(box.state, bulky) == [8, 9, 10]
    assert past_jobs.ids(box.state, modest) == list(range(1, 11))
    assert past_jobs.ids(box.state, recent) == [1]


def test_the_sites_retention_does_not_reach_a_users_own_daemon(box):
    past_jobs.add(box.state, 1, 100)
    (box.work / "site.conf").write_text("keep-age = 1d\n")
    box.record("true", env={"PERFD_CONFIG": box.work / "site.conf"})
    assert listed(box) == [2, 1]


def test_a_reload_brings_retention_into_force(box):
    past_jobs.add(box.state, 1, 100)
    daemon = start_keeping(box, "keep-age = 200d\n")
    assert listed(box) == [1]
    (box.work / "perfd.conf").write_text("keep-age = 50d\n")
    os.kill(daemon, signal.SIGHUP)
    wait_for(lambda: not listed(box))
