"""What ZeroMQ, SQLite, OTF2 and systemd may do by their manuals, and seldom do."""

import os
import signal

import pytest

from harness import calls, need, wait_for
from harness.scenarios import script, tell
from kits.tree import log, member, rank, seen, start


@pytest.fixture
def hindered(box):
    """The variable that preloads programs/hindrances.c."""
    library = box.compile("hindrances.c", link=None, flags=["-shared", "-fPIC"])
    return {"LD_PRELOAD": f"{box.env.get('LD_PRELOAD', '')} {library}".strip()}


def test_an_interrupted_call_of_libzmq_costs_no_message_and_no_link(box, hindered):
    root = member(box, "root", listens=True, starts=False)
    node = member(box, "node", root, starts=False)
    for own in (root, node):
        start(own, connects=own is node, env=hindered | {"INTERRUPTS": own.runtime / "sign"})
        (own.runtime / "sign").touch()
    driver = rank(node, 0, 1)
    for count in range(1, 6):
        tell(driver, "visit 1 x")
        job = seen(root, {"x": count})["job"]
        root.perfctl("filter", "set", job["id"], "-", "--timeout", "60s", input="exclude y")
    assert "the connection was closed" not in log(node) + log(root)


def test_a_file_system_without_locks_takes_a_job(box, hindered):
    box.env |= hindered | {"NO_LOCKS": "/lustre/"}
    job = box.spawn("perfctl", "run", "-o", "lustre/out", "--", box.compile("driver.c"))
    tell(job, "visit 3 x")
    elsewhere = {"PERFD_RUNTIME_DIR": box.root / "none"}

    def stored():
        answer = box.perfctl("report", "--json", "lustre/out", env=elsewhere, check=False)
        return answer.returncode == 0 and calls(answer.json()).get("x")

    assert wait_for(stored, "a checkpoint") == 3
    assert not (box.work / "lustre/out/profile.db-wal").exists()
    tell(job, "visit 2 x")
    assert "cannot" not in job.wait().stderr
    assert stored() == 5


def test_a_path_past_the_limit_of_sqlite_is_refused_before_the_job(box):
    deep = box.work.joinpath(*["d" * 100] * 5)
    refused = box.perfctl("run", "-o", deep, "--", "touch", "ran", check=False)
    assert "SQLite takes no path of more than 504 bytes" in refused.stderr
    assert refused.returncode != 0 and not (box.work / "ran").exists()
    longest = str(deep)[: 504 - len("/profile.db")].removesuffix("/")
    box.perfctl("run", "-o", longest, "--", box.compile("driver.c"), input=script("visit 1 x"))
    assert calls(box.json("report", longest))["x"] == 1


def test_a_misspelt_column_in_double_quotes_is_no_string(box):
    directory = box.record(box.compile("driver.c"), input=script("visit 2 x"))
    query = "SELECT sum(\"{}\") AS n FROM regions WHERE name = 'x'"
    assert box.json("sql", directory, query.format("calls"))["rows"] == [{"n": 2}]
    refused = box.perfctl("sql", directory, query.format("call"), check=False)
    assert refused.returncode == 1 and "no such column: call (text goes in" in refused.stderr


def test_a_warning_of_libotf2_is_no_failure(box, hindered):
    driver = box.compile("driver.c")
    box.perfctl("run", "--trace", "-o", "out", "--", driver, input=script("visit 2 x"))
    export = ["export", "out", "--format", "otf2", "-o", "again.otf2"]
    assert "only a warning" in box.perfctl(*export, env=hindered | {"OTF2_WARNS": 1}).stderr
    assert calls(box.json("report", "again.otf2"))["x"] == 2


@pytest.mark.plain_only
def test_systemd_leaves_an_old_runtime_directory_while_its_daemon_runs(box):
    runtime = box.root / "tmp" / "perfd"
    box.runtime, box.env["PERFD_RUNTIME_DIR"] = runtime, str(runtime)
    box.start_daemon()
    (box.work / "rule.conf").write_text(f"e {runtime.parent} - - - mM:10d\n")

    def survives_cleaning():
        os.utime(runtime / "perfd.lock", (0, 0))
        box.run(need("systemd-tmpfiles"), "--clean", box.work / "rule.conf")
        return (runtime / "perfd.lock").exists()

    assert survives_cleaning()
    box.stop_daemon(signal.SIGKILL)
    assert not survives_cleaning()
