"""The test hosts are as far apart as the tests of many nodes take them to be."""

import signal
import time

import pytest

from harness import Cluster, wait_for


@pytest.fixture(scope="module")
def cluster(module_box):
    return Cluster(module_box, 2)


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_ranks_run_on_their_hosts(cluster, mpi):
    program = cluster.box.compile("mpi_probe.c", link=None, mpi=mpi)
    done = cluster.head.run(*cluster.mpirun(2, mpi=mpi), "sh", "-c", f"{program} >&2 && hostname")
    assert sorted(done.stdout.split()) == ["n1", "n1", "n2", "n2"]


def test_a_remote_shell_brings_no_variable_and_sees_no_private_file(cluster):
    head = cluster.head
    head.run("touch", "/tmp/mine", "mine", cluster.box.work / "ours")
    script = f"echo [$MINE]; ls /tmp/mine {head.work}/mine {cluster.box.work}/ours"
    done = head.run(cluster.remote_shell, "n1", script, env={"MINE": 1}, check=False)
    assert (done.returncode, done.stdout.split()) == (2, ["[]", f"{cluster.box.work}/ours"])


def test_a_clock_is_off_and_can_be_stepped(cluster):
    node = cluster.nodes[0]
    for step_s in (0, -3600):
        node.step_clock(step_s)
        before = time.time()
        seen = float(node.run("date", "+%s.%N").stdout)
        assert before <= seen - node.clock_offset_s() + 1e-3 <= time.time() + 2e-3
        assert abs(seen - before) > 1


def test_a_cut_link_drops_packets_until_it_heals(cluster):
    code = "import socket; s = socket.socket(type=socket.SOCK_DGRAM)\n"
    hear = "s.bind(('n2', 7)); print('up')\nwhile True: print(s.recv(9).decode())"
    listener = cluster.nodes[1].spawn("/usr/bin/python3", "-uc", code + hear)
    listener.expect("up")

    def say(word):
        cluster.head.run("/usr/bin/python3", "-c", f"{code}s.sendto(b'{word}', ('n2', 7))")
        return word in listener.stdout

    wait_for(lambda: say("before"))
    cluster.cut(cluster.nodes[1])
    say("lost")
    cluster.heal(cluster.nodes[1])
    wait_for(lambda: say("after"))
    listener.signal(signal.SIGTERM)
    assert "lost" not in listener.wait(check=False).stdout


def test_each_host_has_its_own_daemon_until_it_crashes(cluster):
    first, second = cluster.nodes
    pid = second.start_daemon()
    assert second.pids("perfd") == [pid] == [second.outer_pid(second.json("status")["pid"])]
    assert first.daemon_pid() is None
    second.crash()
    assert second.daemon_pid() is None
