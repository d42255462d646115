"""Real unprivileged users: each sees and joins only their own jobs."""

import pytest

from harness import Result, need, wait_for
from harness.scenarios import tell
from kits.shared_node import ALICE, BOB, User, open_up
from kits.wire import Control


@pytest.fixture
def users(box, public_prefix):
    open_up(box, public_prefix)
    return User(box, ALICE), User(box, BOB)


@pytest.fixture
def system_daemon(box, users):
    box.runtime.chmod(0o755)
    return box.start_daemon("--system")


def test_run_needs_no_privilege(users):
    user, _ = users
    user.use_own_runtime_dir()
    user.run("perfctl", "run", "-o", "out", "--", "driver", lines=["visit 3 a"])
    assert user.calls("out") == {"a": 3}
    assert {path.lstat().st_uid for path in user.home.rglob("*")} == {user.uid}


def test_a_directory_that_cannot_be_written_is_refused(users):
    user, other = users
    user.use_own_runtime_dir()
    (user.home / "locked").mkdir()
    for output in (user.home / "locked", other.home / "out"):
        result = user.run("perfctl", "run", "-o", output, "--", "echo", "started", check=False)
        assert (result.returncode != 0, result.stdout) == (True, "")
        assert str(output) in result.stderr
        assert "Permission denied" in result.stderr


def test_a_user_sees_only_their_own_jobs(box, users, system_daemon):
    owner, other = users
    job = owner.spawn("driver")
    tell(job, "visit 3 secret")
    owner.wait_calls({"secret": 3})
    identity = owner.jobs()[0]["id"]

    def assert_hidden():
        assert other.jobs() == box.jobs() == []
        assert other.run("perfctl", "status", "--json").json()["jobs_running"] == 0
        for command in (["report"], ["report", identity], ["save", identity, "copy"]):
            result = other.run("perfctl", *command, check=False)
            assert (result.returncode != 0, result.stdout) == (True, "")
        assert other.run("grep", "-rls", "secret", box.runtime, check=False).stdout == ""

    assert_hidden()
    job.wait()
    wait_for(lambda: owner.jobs()[0]["state"] == "finished")
    assert_hidden()
    assert owner.calls(identity) == {"secret": 3}


def test_only_the_owner_changes_a_filter_and_all_get_the_sites(box, users):
    owner, other = users
    (box.root / "site.filter").write_text("exclude hot\n")
    (box.root / "perfd.conf").write_text("filter = site.filter\n")
    box.runtime.chmod(0o755)
    box.start_daemon("--system", "--config", box.root / "perfd.conf", umask=0o077)
    job = owner.spawn("driver")
    tell(job, "visit 3 kept", "visit 5 hot")
    owner.wait_calls({"kept": 3})
    identity = owner.jobs()[0]["id"]
    with Control(box.runtime) as control:
        for request in ("filter.set", "filter.clear", "filter.show"):
            assert control.ask(request, job=identity, text="a")["error"]["code"] == "not_found"
    assert other.run("perfctl", "filter", "clear", identity, check=False).returncode == 1
    assert "version 1" in owner.run("perfctl", "filter", "clear", "--timeout", "60s").stdout


def test_the_same_token_does_not_join_another_users_job(users, system_daemon):
    jobs = [user.spawn("driver", env={"PERFD_JOB": "same"}) for user in users]
    for user, job in zip(users, jobs, strict=True):
        tell(job, f"visit 2 of {user.uid}")
    for user in users:
        user.wait_calls({f"of {user.uid}": 2})


def test_with_a_system_daemon_run_fills_the_directory_as_the_user(users, system_daemon):
    user, _ = users
    user.run("perfctl", "run", "-o", "out", "--", "driver", lines=["visit 3 a"])
    assert user.run("perfctl", "status", "--json").json()["pid"] == system_daemon
    assert user.calls("out") == {"a": 3}
    assert {path.lstat().st_uid for path in user.home.rglob("*")} == {user.uid}


def test_a_system_daemon_writes_to_no_path_that_a_client_names(box, users, system_daemon):
    user, _ = users
    user.run("driver", lines=["visit 3 a"], env={"PERFD_OUTPUT": box.work / "out"})
    user.wait_calls({"a": 3})
    assert list(box.work.iterdir()) == []


def test_a_report_left_for_a_system_daemon_goes_to_its_owner(box, users, system_daemon):
    owner, other = users
    job = owner.spawn("driver")
    tell(job, "visit 3 a")
    owner.wait_calls({"a": 3})
    box.stop_daemon()
    tell(job, "visit 3 a")
    job.wait()
    box.start_daemon("--system")
    owner.wait_calls({"a": 6})
    assert other.jobs() == box.jobs() == []


def test_another_users_runtime_directory_is_refused(users):
    owner, other = users
    owner.use_own_runtime_dir()
    owner.run("perfd", "--detach")
    runtime = other.env["PERFD_RUNTIME_DIR"] = owner.home / "run"
    for path in (runtime, *runtime.iterdir()):
        path.chmod(0o777)
    assert other.run("driver", lines=["visit 3 a", "sleep 0.3"]) == Result(0, "", "")
    for command in (["status"], ["run", "--", "true"]):
        result = other.run("perfctl", *command, check=False)
        assert result.returncode != 0
        assert str(runtime) in result.stderr
    status = owner.run("perfctl", "status", "--json").json()
    assert (status["reports"], status["rejected"]) == (0, 0)
    assert other.uid not in {path.lstat().st_uid for path in runtime.rglob("*")}


def test_a_program_that_may_not_start_threads_runs_unharmed(users, system_daemon):
    user, _ = users
    assert user.run("prlimit", "--nproc=1", "surroundings", "plain") == Result(0, "done\n", "")
    user.wait_calls({"before": 3, "after": 4})


def test_a_trace_comes_out_of_a_system_daemon_for_its_owner_only(box, users, system_daemon):
    owner, other = users
    owner.env["TMPDIR"] = owner.home

    def entries(directory):
        anchor = owner.home / directory / "traces.otf2"
        assert anchor.stat().st_uid == owner.uid
        box.run(need("otf2-print"), "--silent", "-Werror", anchor)
        return box.run("otf2-print", anchor).stdout.count("\nENTER ")

    job = owner.spawn("perfctl", "run", "--trace", "-o", "out", "--", "driver")
    tell(job, "visit 3 a")
    owner.wait_calls({"a": 3})
    id = owner.jobs()[0]["id"]
    assert other.run("perfctl", "trace", "dump", id, check=False).returncode == 1
    owner.run("perfctl", "trace", "dump", id)
    owner.run("perfctl", "trace", "dump", "out")
    tell(job, "visit 4 a")
    owner.run("perfctl", "save", id, "copy")
    tell(job, "visit 5 a")
    owner.run("perfctl", "trace", "start", id, "--for", "100ms")
    job.wait()
    places = [f"perfd-trace-{id}-1", "out/dump-1", "copy", f"perfd-trace-{id}-2", "out"]
    assert [entries(place) for place in places] == [3, 3, 7, 12, 12]
    assert (owner.home / "out/spool").is_dir()
    assert not list(owner.home.glob("perfd-spool-*"))


def test_an_operator_lists_everyones_jobs_and_each_prunes_only_their_own(box, users):
    operator, other = users
    (box.root / "perfd.conf").write_text(f"operators = {operator.uid}\n")
    box.runtime.chmod(0o755)
    box.start_daemon("--system", "--config", box.root / "perfd.conf")
    for user in users:
        user.run("perfctl", "run", "--", "true")

    def owners(*options):
        jobs = operator.run("perfctl", "jobs", "--json", *options).json()["jobs"]
        return [job["uid"] for job in jobs]

    assert owners("--all-users") == [other.uid, operator.uid]
    assert owners("--user", other.uid) == [other.uid]
    for options in (["--all-users"], ["--user", operator.uid]):
        assert "only an operator" in other.run("perfctl", "jobs", *options, check=False).stderr
    with Control(box.runtime) as control:
        request = b'{"request": "job.prune", "all": true, "owner": %d}\n' % other.uid
        assert "error" in control.send(request)
    wait_for(lambda: operator.run("perfctl", "prune", "--all") and not operator.jobs())
    assert owners("--all-users") == [other.uid]
