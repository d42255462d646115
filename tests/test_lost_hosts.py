"""How long a root waits for a host, by docs/cluster.md. The test moves the root's clock on."""

import os
import signal
import time

import pytest

from harness import wait_for
from harness.scenarios import tell
from kits import wire
from kits.false_clock import REVIEWS_S, Clock
from kits.tree import join_by_ticket, member, rank, seen, start, warnings


@pytest.fixture
def clock(box):
    return Clock(box)


@pytest.fixture
def pair(box, clock):
    root = member(box, "root", listens=True, starts=False)
    start(root, env=clock.env)
    return root, member(box, "node", root)


def has_ended(root):
    return root.jobs()[0]["state"] != "running"


@pytest.mark.slow
def test_a_silent_daemon_is_lost_after_20_s_and_its_job_ends_after_10_minutes(clock, pair):
    root, node = pair
    process = rank(node, 0, 1, "visit 2 x")
    seen(root, {"x": 2})
    since_s = clock.now_s() - 1  # its last beat
    pid = node.daemon_pid()
    os.kill(pid, signal.SIGSTOP)
    clock.assert_takes(20, since_s, lambda: "host node has been lost" in warnings(root))
    clock.assert_takes(600, since_s + 20, lambda: has_ended(root))
    assert [row["state"] for row in root.json("ranks")["ranks"]] == ["vanished"]
    tell(process, "visit 3 x")
    os.kill(pid, signal.SIGCONT)
    process.wait()
    assert seen(root, {"x": 5})["job"]["state"] == "finished"


@pytest.mark.slow
def test_a_job_ends_10_s_after_its_other_mpi_ranks(clock, pair):
    root, node = pair
    rank(node, 1, 2, "visit 2 x", env={"PERFD_JOB": "one"})
    seen(root, {"x": 2})
    with wire.Client(root.runtime, "one", size=2) as other:
        other.report(*wire.one_region(1, 1), full=True)
        seen(root, {"x": 2, "work": 1})
        node.stop_daemon(signal.SIGKILL)
        wait_for(lambda: "host node has been lost" in warnings(root))
        since_s = clock.now_s()
        other.report(ending=1)
    time.sleep(REVIEWS_S / 4)
    clock.assert_takes(10, since_s, lambda: has_ended(root))


@pytest.mark.slow
def test_the_port_of_a_job_closes_30_s_after_its_end(box, clock):
    job = join_by_ticket(box, env=clock.env)
    rank(job.node, 0, 1, "visit 2 x", env=job.env)
    seen(job.root, {"x": 2})
    job.node.stop_daemon(signal.SIGKILL)
    since_s = clock.now_s() + 2  # for which the job itself waits
    job.runner.wait()
    assert clock.now_s() >= since_s
    own = f"pid={job.root.daemon_pid()},"
    clock.assert_takes(30, since_s, lambda: own not in box.run("ss", "-ltnp").stdout)
