"""The daemon as systemd runs it: units, sockets, notifications, settings and restarts."""

import os
import re
import shlex
import shutil
import signal
import socket
import stat
from pathlib import Path

import pytest

from harness import PROJECT, calls, need, wait_for
from harness.scenarios import final_report, tell
from kits.shared_node import BOB, SERVICE


def unit(box, name):
    return box.installation.prefix / "lib/systemd" / name


def values(path, key):
    return re.findall(rf"^{key}=(.*)$", path.read_text(), re.MULTILINE)


class Manager:
    """What systemd does for the system's units, as they are written."""

    def __init__(self, node):
        self.node, self.sockets = node, []
        prefix = node.box.installation.prefix
        node.box.run(
            need("systemd-tmpfiles"),
            "--create",
            f"--root={node.root}",
            prefix / "lib/tmpfiles.d/perfd.conf",
        )
        for path in values(unit(node.box, "system/perfd.socket"), "ListenStream"):
            self.sockets.append(self.bind(node.root / path[1:], socket.SOCK_STREAM))
            self.sockets[-1].listen(100)
        self.notices = self.bind(node.root / "run/notify", socket.SOCK_DGRAM)
        self.notices.settimeout(60)

    def bind(self, path, kind):
        bound = self.node.closing.enter_context(socket.socket(socket.AF_UNIX, kind))
        bound.bind(os.fspath(path))
        path.chmod(0o666)
        return bound

    def start(self, program="perfd", **env):
        [line] = values(unit(self.node.box, "system/perfd.service"), "ExecStart")
        fds = [each.fileno() for each in self.sockets]
        moves = [f"{200 + n}<&{fd}-" for n, fd in enumerate(fds)]
        moves += [f"{3 + n}<&{200 + n}-" for n in range(len(fds))]
        command = ["bash", "-c", f'LISTEN_PID=$$ exec "$@" {" ".join(moves)}', "-"]
        env |= {"LISTEN_FDS": len(fds), "NOTIFY_SOCKET": "/run/notify"}
        self.node.start(None, [*command, program, *shlex.split(line)[1:]], env=env, pass_fds=fds)
        self.expect("READY=1")

    def expect(self, notice):
        while self.notices.recv(100).decode() != notice:
            pass


@pytest.mark.parametrize("kind", ["system", "user"])
def test_systemd_accepts_the_units(box, kind):
    units = [unit(box, f"{kind}/perfd.{ending}") for ending in ("service", "socket")]
    units += unit(box, kind).glob("*.mount")
    verify = [need("systemd-analyze"), "verify", f"--{kind}", "--recursive-errors=no"]
    assert "perfd" not in box.run(*verify, *units, env={"XDG_RUNTIME_DIR": box.runtime}).stderr


def test_the_system_unit_is_hardened(box):
    security = [need("systemd-analyze"), "security", "--offline=true", "--threshold=30"]
    box.run(*security, unit(box, "system/perfd.service"))
    assert box.run(*security, unit(box, "user/perfd.service"), check=False).returncode == 1


def test_the_units_user_is_made(node):
    (node.box.work / "etc").mkdir()
    listing = node.box.installation.prefix / "lib/sysusers.d/perfd.conf"
    node.box.run(need("systemd-sysusers"), f"--root={node.box.work}", listing)
    name, _, uid, *_, shell = (node.box.work / "etc/passwd").read_text().strip().split(":")
    assert [name] == values(unit(node.box, "system/perfd.service"), "User")
    assert int(uid) > 0 and shell.endswith("nologin")


def allowed_calls(box):
    groups = {}
    for line in box.run("systemd-analyze", "syscall-filter").stdout.splitlines():
        if line.startswith("@"):
            members = groups[line] = []
        elif re.fullmatch(r" +@?[\w-]+", line):
            members.append(line.strip())

    def expand(name):
        return set().union(*map(expand, groups[name])) if name in groups else {name}

    allowed = set()
    for line in values(unit(box, "system/perfd.service"), "SystemCallFilter"):
        named = set().union(*map(expand, line.lstrip("~").split()))
        allowed = allowed - named if line.startswith("~") else allowed | named
    return allowed


def test_the_daemon_makes_only_the_calls_that_its_unit_allows(node):
    if node.box.sanitized:
        pytest.skip("the sanitizers make calls of their own")
    log = node.service.home / "calls"
    node.start("operators = staff\n", [need("strace"), "-fo", log, "perfd", "--system"])
    node.alice.run("perfctl", "run", "--trace", "-o", "out", "--", "driver", lines=["visit 3 a"])
    os.kill(node.alice.json("status")["pid"], signal.SIGTERM)
    node.daemon.wait()
    made = set(re.findall(r"^\d+ +(\w+)\(", log.read_text(), re.MULTILINE))
    assert {"pidfd_open", "accept4"} <= made <= allowed_calls(node.box)
    assert not re.search(r"PROT_WRITE\|PROT_EXEC|mprotect.*PROT_EXEC", log.read_text())


def test_readiness_watchdog_reload_and_stop_are_told(node):
    manager = Manager(node)
    manager.start(WATCHDOG_USEC=200_000)
    manager.expect("WATCHDOG=1")
    manager.expect("WATCHDOG=1")
    node.daemon.signal(signal.SIGHUP)
    manager.expect("RELOADING=1")
    manager.expect("READY=1")
    status = node.alice.json("status")
    assert (status["uid"], status["state_dir"]) == (SERVICE, "/var/lib/perfd")
    node.daemon.signal(signal.SIGTERM)
    manager.expect("STOPPING=1")
    node.daemon.wait()
    assert len(list(node.runtime.glob("*.sock"))) == 3


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.sanitize_first(1)
def test_an_upgrade_behind_systemds_sockets_loses_no_count(node, number):
    manager, program = Manager(node), node.service.home / "perfd"
    node.bob.run("driver", lines=["visit 1 before any daemon"])
    shutil.copy(node.box.installation.bin / "perfd", program)
    manager.start(program)
    assert node.bob.calls() == {"before any daemon": 1}
    lasting = node.alice.spawn("perfctl", "run", "-o", "out", "--", "driver")
    ending = node.bob.spawn("driver")
    closing = node.olive.spawn("perfctl", "run", "-o", "out", "--", "driver")
    for user, job in ((node.alice, lasting), (node.bob, ending), (node.olive, closing)):
        tell(job, "visit 3 a")
        user.wait_calls({"a": 3})
    program.unlink()
    shutil.copy(node.box.installation.bin / "perfd", program)
    node.stop(number)

    for job in (lasting, ending, closing):
        tell(job, "visit 4 a")
    closing.close_stdin()
    ending.wait()
    asking = node.bob.spawn("perfctl", "report", "--json")
    manager.start(program)
    assert calls(asking.wait().json()) == {"a": 7}
    tell(lasting, "visit 5 a")
    assert "warning" not in lasting.wait().stderr + closing.wait().stderr
    assert (node.alice.calls("out"), node.olive.calls("out")) == ({"a": 12}, {"a": 7})
    jobs = node.alice.jobs() + node.bob.jobs() + node.olive.jobs()
    assert [job["state"] for job in jobs] == ["finished"] * 4


def test_the_user_unit_starts_at_the_first_connection(box):
    def fill_in(text):
        return text.replace("%t", str(box.runtime)).replace("%h", box.env["HOME"])

    paths = values(unit(box, "user/perfd.socket"), "ListenStream")
    [command] = values(unit(box, "user/perfd.service"), "ExecStart")
    options = [f"--listen={fill_in(path)}" for path in paths]
    options += [f"--setenv={name}" for name in box.env if "SAN_" in name or name == "LD_PRELOAD"]
    daemon = box.spawn(need("systemd-socket-activate"), *options, *shlex.split(fill_in(command)))
    wait_for(lambda: daemon.stderr.count("Listening on") == len(paths), "the sockets")
    box.env["PERFD_RUNTIME_DIR"] = str(box.runtime / "perfd")
    out = box.record(box.compile("driver.c"), input="visit 3 a\n")
    assert calls(box.json("report", out)) == {"a": 3}
    assert box.json("status")["pid"] == daemon.pid


def test_the_journal_gets_priorities_and_no_name(box):
    (box.work / "perfd.conf").write_text("wrong\n")
    ours, theirs = socket.socketpair()
    with ours, theirs:
        status = os.fstat(theirs.fileno())
        env = {"JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"}
        redirect = ["bash", "-c", f'exec "$@" 2>&{theirs.fileno()}', "-"]
        command = ["perfd", "--config", "perfd.conf", "--idle-exit", "1ms"]
        box.run(*redirect, *command, env=env, pass_fds=[theirs.fileno()])
        lines = ours.recv(4096).decode().splitlines()
    assert [line[:4] for line in lines] == ["<3>/", "<6>v", "<6>s"]
    assert box.run(*command, env=env).stderr.startswith("perfd: ")


def test_every_key_is_in_the_sample_file_with_a_value_that_reads(box):
    sample = (PROJECT / "etc/perfd.conf").read_text()
    (box.work / "all.conf").write_text(re.sub(r"^#(?=\w)", "", sample, flags=re.MULTILINE))
    result = box.run("perfd", "--check-config", "--config", "all.conf", check=False)
    assert not re.search(r"all\.conf:\d", result.stderr)
    keys = re.findall(
        r'^ +\{"([\w-]+)"', (PROJECT / "daemon/config/config_keys.c").read_text(), re.M
    )
    assert sorted(set(re.findall(r"^#([\w-]+) = ", sample, re.MULTILINE))) == sorted(keys)
    assert "is in order" in box.run("perfd", "--check-config").stdout


WRONG = """# a comment\r
quota-job = 3\r
filter = site.filter\r
quota-memory = 4 apples\r
operators = no such group\r
\r
state-dir\r
"""


def test_each_wrong_line_is_named_and_the_others_hold(box):
    (box.work / "site.filter").write_text("exclude hot\n")
    (box.work / "perfd.conf").write_text(WRONG)
    checked = box.run("perfd", "--check-config", "--config", "perfd.conf", check=False)
    assert checked.returncode == 1 and box.daemon_pid() is None
    started = box.run("perfd", "--detach", "--config", "perfd.conf")
    for result in (checked, started):
        assert re.findall(r"perfd\.conf:(\d+): ", result.stderr) == ["2", "4", "5", "7"]
        assert "did you mean quota-jobs?" in result.stderr and '"4 apples"' in result.stderr
    box.run(box.compile("driver.c"), input="visit 3 kept\nvisit 5 hot\n")
    report = final_report(box)
    assert calls(report) == {"kept": 3}
    assert "perfd.conf:2: " in report["job"]["warnings"][0]


def test_a_reload_takes_a_right_file_whole_and_a_wrong_one_not_at_all(node):
    (node.config.parent / "site.filter").write_text("exclude hot\n")
    node.start("quota-jobs = 5\n")
    running = node.alice.spawn("driver")
    tell(running, "visit 3 hot")

    def in_force():
        node.bob.run("driver", lines=["visit 1 hot", "visit 1 kept"])
        return node.bob.json("status")["quotas"]["jobs"]["limit"], "hot" in node.bob.calls()

    node.reload("quota-jobs = 6\nfilter = site.filter\nquota-disk = lots\n")
    assert f"{node.config}:3: quota-disk must be" in node.daemon.stderr
    node.reload("quota-jobs = 6\nfilter = absent.filter\n")
    assert "absent.filter" in node.daemon.stderr
    assert in_force() == (5, True)
    node.reload("quota-jobs = 6\nfilter = site.filter\ndisk-reserve = 1G\n")
    assert "disk-reserve takes effect only at a restart" in node.daemon.stderr
    assert in_force() == (6, False)
    tell(running, "visit 4 hot")
    node.alice.wait_calls({"hot": 7})


def test_the_sites_file_is_checked_as_the_system_daemon_reads_it(box):
    (box.work / "site.conf").write_text("parent = 127.0.0.1:1\nkey = absent\nparent-key = absent\n")
    site = {"env": {"PERFD_CONFIG": box.work / "site.conf"}, "check": False}
    checked = box.run("perfd", "--check-config", **site)
    assert checked.returncode == 1 and "absent" in checked.stderr
    users_check = values(unit(box, "user/perfd.service"), "ExecReload")[0]
    assert (
        box.run(*shlex.split(users_check.replace("%t", str(box.runtime))), **site).returncode == 0
    )


def test_months_are_not_read_as_minutes(box):
    (box.work / "perfd.conf").write_text("keep-age = 6M\nkeep-age = 90min\nkeep-size = 2T\n")
    checked = box.run("perfd", "--check-config", "--config", "perfd.conf", check=False)
    assert re.findall(r"perfd\.conf:(\d+): ", checked.stderr) == ["1"]


def test_a_filter_that_is_missing_is_named_with_its_key(box):
    (box.work / "perfd.conf").write_text("filter = absent\n")
    checked = box.run("perfd", "--check-config", "--config", "perfd.conf", check=False)
    assert checked.returncode == 1 and re.search("`filter` .*/absent", checked.stderr)


def test_whoever_serves_the_systems_directory_keeps_its_settings_and_ids(node):
    node.start(f"state-dir = {node.service.home}/state\nquota-disk = 2T\n", ["perfd"])
    node.alice.run("driver", lines=["visit 1 a"])
    assert [job["id"] for job in node.alice.jobs()] == ["1000001"]
    assert node.alice.json("status")["quotas"]["disk"]["limit"] == 2 << 40


def mount_pending(node, more_options=""):
    """As the unit does, for all later commands. Returns where the test sees the folder."""
    mount = unit(node.box, "system/run-perfd-pending.mount")
    [what], [where], [kind], [options] = (
        values(mount, key) for key in ("What", "Where", "Type", "Options")
    )
    (node.runtime / "pending").mkdir()
    script = f"mount -n -t {kind} -o {options}{more_options} {what} {where} && echo up && exec cat"
    holder = node.box.spawn(*node.enter, "bash", "-c", script)
    holder.expect("up")
    for user in (node.service, node.alice, node.bob):
        user.become[: len(node.enter)] = ["nsenter", "-t", holder.pid, "-m", f"--wd={user.home}"]
    return Path(f"/proc/{holder.pid}/root{where}")


def test_a_user_who_fills_the_pending_folder_does_not_fill_run(node):
    status = mount_pending(node).stat()
    assert (status.st_uid, stat.S_IMODE(status.st_mode)) == (SERVICE, 0o1733)
    assert "No space left" in node.bob.refusal("fallocate", "-l", "1G", "/run/perfd/pending/big")
    assert status.st_dev != node.runtime.stat().st_dev


def test_many_processes_that_end_without_a_daemon_leave_room_for_others(node):
    pending = mount_pending(node, ",size=512k,nr_inodes=32")
    node.start()
    node.stop(signal.SIGKILL)
    node.bob.run("sh", "-c", "for i in $(seq 32); do echo visit 1 b | driver; done")
    assert 12 <= len(list(pending.glob("*.report"))) <= 16
    node.alice.run("driver", lines=["visit 3 a"])
    node.start()
    node.alice.wait_calls({"a": 3})
    wait_for(lambda: not os.listdir(pending), "an empty folder")


@pytest.mark.parametrize(
    "filling", ["head -c 1M /dev/zero >big", "touch $(seq 40)"], ids=["bytes", "files"]
)
def test_the_daemon_removes_what_a_user_has_past_their_share(node, filling):
    pending = mount_pending(node, ",size=512k,nr_inodes=32")
    node.start()
    node.alice.run("touch", "/run/perfd/pending/draft")
    node.daemon.signal(signal.SIGSTOP)
    assert "No space left" in node.bob.refusal("sh", "-c", f"cd /run/perfd/pending; {filling}")
    node.daemon.signal(signal.SIGCONT)
    node.wait_log(f"uid {BOB} has more than its share of /run/perfd/pending")
    node.alice.run("sh", "-c", "cd /run/perfd/pending; test -f draft")
    wait_for(lambda: len(os.listdir(pending)) <= 3 and os.statvfs(pending).f_bavail > 64)
    node.bob.run("mkdir", "-p", "/run/perfd/pending/outer/inner")
    node.wait_log(f"uid {BOB} keeps a folder in /run/perfd/pending")
