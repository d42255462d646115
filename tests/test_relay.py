"""One job on a tree of daemons: root <- mid <- a, and root <- b."""

import re
import signal
import sqlite3
from types import SimpleNamespace

import pytest

from harness import Cluster, calls, mpirun, wait_for
from harness.scenarios import tell
from kits.tree import join_by_ticket, log, member, rank, seen, start, warnings
from kits.wire import Control


def grow(box):
    root = member(box, "root", listens=True)
    mid = member(box, "mid", root, listens=True)
    return SimpleNamespace(root=root, mid=mid, a=member(box, "a", mid), b=member(box, "b", root))


@pytest.fixture(scope="module")
def tree(module_box):
    """Tests leave it as they found it."""
    return grow(module_box)


def states(own):
    return [(row["host"], row["state"], row["host_lost"]) for row in own.json("ranks")["ranks"]]


@pytest.mark.schemas
def test_every_host_sees_the_whole_job_under_one_id(tree):
    first = rank(tree.a, 0, 2, "visit 5 solve", job="whole")
    second = rank(tree.b, 1, 2, "visit 7 solve", job="whole")
    reports = [seen(own, {"solve": 12}) for own in vars(tree).values()]
    assert {report["job"]["id"] for report in reports} == {tree.root.jobs()[0]["id"]}
    assert [report["job"]["warnings"] for report in reports] == [[]] * 4
    assert tree.a.jobs()[0]["ranks"] == 2
    assert states(tree.b) == [("a", "running", False), ("b", "running", False)]
    assert [child["host"] for child in tree.root.json("status")["children"]] == ["mid", "b"]
    first.wait()
    assert tree.root.jobs()[0]["state"] == "running"
    tell(second, "visit 1 solve")
    second.wait()
    job = tree.root.wait_job("finished")
    assert calls(tree.a.json("report", job["id"]))["solve"] == 13
    wait_for(lambda: not tree.a.json("status")["parent"]["unsent"], "the parent to store it")


def test_orders_from_any_host_reach_every_rank(tree):
    ranks = [rank(own, i, 2, "visit 1 hot", job="orders") for i, own in enumerate((tree.a, tree.b))]
    job = seen(tree.root, {"hot": 2})["job"]["id"]
    (tree.b.work / "hot.filter").write_text("exclude hot\n")
    for own, order in (
        (tree.b, ["filter", "set", job, "hot.filter"]),
        (tree.a, ["counters", "set", job, "task-clock"]),
        (tree.mid, ["trace", "start", job]),
        (tree.root, ["trace", "stop", job]),
    ):
        answer = own.perfctl(*order, "--json", "--timeout", "60s").json()
        assert [(o["outcome"], o["ranks"]) for o in answer["outcomes"]] == [("applied", [0, 1])]
    with Control(tree.a.runtime) as control:
        answer = control.ask("lines.on", job=job, pattern="f", timeout_s=60)["result"]
    assert [(o["outcome"], o["ranks"]) for o in answer["outcomes"]] == [("unconcerned", [0, 1])]
    for process in ranks:
        tell(process, "visit 3 hot", "visit 2 cold")
    seen(tree.root, {"hot": 2, "cold": 4})

    ranks[0].signal(signal.SIGSTOP)
    wait_for(lambda: "stopped" in tree.root.json("why")["summary"], "the stop to be seen")
    answer = tree.root.perfctl("filter", "clear", job, "--json", "--timeout", "1s", check=False)
    assert ("stopped", [0]) in [(o["outcome"], o["ranks"]) for o in answer.json()["outcomes"]]
    ranks[0].signal(signal.SIGCONT)
    for process in ranks:
        process.wait()
    tree.root.wait_job("finished")


INSTANT = re.compile(r"(since|until|set|applied|start|wall|on|off|age|seen_at)_s$")


def without_place(value, key=""):
    """What must be equal in a node's own copy and at the root, whose clock is fitted to its."""
    if isinstance(value, dict):
        return {key: without_place(value[key], key) for key in value if key != "job"}
    if isinstance(value, float) and INSTANT.search(key):
        return pytest.approx(value, abs=0.01)
    return [without_place(item) for item in value] if isinstance(value, list) else value


def test_the_root_has_all_that_the_node_has(tree):
    a = tree.a
    (a.work / "input.filter").write_text("exclude input\n")
    program = a.compile("stepper.c", mpi="openmpi")
    run = ["run", "-o", "whole", "--filter", "input.filter", "--counters", "task-clock", "--"]
    result = a.perfctl(*run, *mpirun(2), program, input="20000\n")
    job = tree.root.jobs()[0]
    assert (job["state"], job["exit_status"]) == ("finished", 0)
    assert f"job {job['id']}" in result.stderr
    assert calls(a.json("report", "whole"))["MPI_Sendrecv"] == 40000
    own = max(a.state.glob("jobs/*/9*/profile.db")).parent
    copy = a.work / "copy"
    copy.mkdir()
    with sqlite3.connect(own / "profile.db") as source, sqlite3.connect(copy / "profile.db") as to:
        source.backup(to)
    assert "partial" in warnings(a, copy)
    for view in (
        ["report", "--tree", "--by-rank"],
        ["ranks"],
        ["comm"],
        ["stacks"],
        ["filter", "show"],
    ):
        here, there = (a.perfctl(*view, place, "--json").json() for place in (copy, "whole"))
        assert {key: there[key] for key in there if key != "job"} == without_place(here), view


@pytest.mark.parametrize("name", ["a", "mid", "root"])
def test_counts_are_exact_after_a_daemon_was_killed(tree, name):
    job = f"killed-{name}"
    ends, stays = (rank(tree.a, i, 3, "visit 10 x", job=job) for i in range(2))
    other = rank(tree.b, 2, 3, "visit 10 x", job=job)
    before = seen(tree.root, {"x": 30})["job"]["id"]
    for own in vars(tree).values():  # a job that was never stored would get a new id
        wait_for(
            lambda own=own: any(job in p.read_text() for p in own.state.glob("jobs/*/*/job.json"))
        )
    killed = getattr(tree, name)
    killed.stop_daemon(signal.SIGKILL)
    for process in (ends, stays, other):
        tell(process, "visit 5 x", f"visit 1 {job}")
    ends.wait()
    start(killed)
    seen(tree.root, {"x": 45, job: 3})
    for process in (stays, other):
        tell(process, "visit 1 x")
        process.wait()
    tree.root.wait_job("finished")
    report = tree.root.json("report")
    assert (report["job"]["id"], calls(report)["x"], report["job"]["warnings"]) == (before, 47, [])


def test_a_lost_host_is_shown_with_its_last_data_until_it_is_back(tree):
    far = rank(tree.a, 0, 2, "visit 3 x", job="lost")
    near = rank(tree.b, 1, 2, "visit 4 x", job="lost")
    job = seen(tree.root, {"x": 7})["job"]["id"]
    seen(tree.a, {"x": 7})
    tree.mid.stop_daemon(signal.SIGKILL)
    tell(far, "visit 10 x")
    wait_for(lambda: states(tree.root) == [("a", "running", True), ("b", "running", False)])
    assert "rank 0: host a has been lost since" in warnings(tree.b)
    assert "host lost" in tree.root.perfctl("ranks").stdout
    assert "lost" in tree.root.perfctl("status").stdout
    why = tree.root.json("why")
    assert (why["ranks"], why["findings"][0]["kind"]) == ([0], "lost_host")
    assert calls(tree.root.json("report"))["x"] == 7

    assert "partial" in "".join(seen(tree.a, {"x": 13}, job)["job"]["warnings"])
    refused = tree.a.perfctl("filter", "clear", job, check=False)
    assert refused.returncode and tree.mid.address in refused.stderr
    pending = tree.root.perfctl("filter", "clear", job, "--timeout", "60s", check=False)
    assert "rank 0 (host lost); it stays pending" in pending.stderr

    # Its job ends, and its daemon restarts, before the way is open again.
    far.wait()
    near.wait()
    tree.a.stop_daemon()
    start(tree.a)
    assert tree.root.jobs()[0]["state"] == "running"
    start(tree.mid)
    tree.root.wait_job("finished")
    assert (calls(tree.root.json("report"))["x"], warnings(tree.root)) == (17, "")


def start_scored(tree, names):
    """Two ranks in step, and a process with `names` squared paths."""
    root, env = tree.root, {"PERFD_JOB": f"scored-{names}", "TMPDIR": tree.root.work / str(names)}
    env["TMPDIR"].mkdir()  # Open MPI's launchers race for a folder that they share
    ballast = tree.a.spawn(root.compile("driver.c"), env=env)
    visits = [f"visit 1 inner_{n}" for n in range(names)]
    tell(ballast, *(line for n in range(names) for line in (f"begin {n}", *visits, f"end {n}")))
    job = seen(root, {"inner_0": names})["job"]["id"]
    program = root.compile("paced.c", link="perfd-mpi", mpi="openmpi")
    first, second = (
        ["env", f"PERFD_RUNTIME_DIR={own.runtime}", program, 3] for own in (tree.b, tree.a)
    )
    launch = root.spawn(*mpirun(1), *first, ":", "-np", 1, *second, env=env)
    return SimpleNamespace(id=job, names=names, ballast=ballast, launch=launch)


@pytest.mark.slow
def test_the_root_finds_a_slow_rank_on_another_host(tree):
    """130 x 130 paths make the root pace the totals, and ask for brief readings."""
    root, work = tree.root, tree.root.work
    large, small = jobs = [start_scored(tree, names) for names in (130, 1)]
    for job in jobs:
        job.launch.expect("going")
    (work / "slow").touch()

    def slow(job):
        events = root.json("anomalies", job.id)["anomalies"]
        return next((e for e in events if e["path"] == ["forces"] and e["lost_s"] > 0.5), None)

    for job in jobs:
        assert wait_for(lambda job=job: slow(job))["worst_rank"] == 1
        tell(job.ballast, "visit 4 late")
        seen(root, {"late": 4}, job.id)
    (work / "slow").rename(work / "end")
    for job in jobs:
        job.launch.wait()
        job.ballast.wait()
    wait_for(lambda: {job["state"] for job in root.jobs()[:2]} == {"finished"})
    for job in (large, small):
        counts = calls(root.json("report", job.id))
        assert [counts[f"inner_{n}"] for n in range(job.names)] == [job.names] * job.names
        assert counts["forces"] == counts["MPI_Allreduce"]
    query = "select count(*) as n from slice join process on process.id = slice.process"
    [slices] = root.json("sql", large.id, f"{query} where not uses_mpi")["rows"]
    assert slices["n"] < 5 * root.jobs()[1]["wall_s"]


@pytest.fixture
def listening(box):
    return join_by_ticket(box)


def test_a_ticket_reaches_one_job_through_a_restart_of_its_root(listening):
    root, node, job = listening.root, listening.node, listening.job["id"]
    process = rank(node, 0, 1, "visit 2 x", env=listening.env)
    seen(root, {"x": 2})
    rank(root, 0, 1, "visit 1 secret", job="other").wait()
    rank(node, 0, 1, "visit 1 stray", job="stray").wait()
    other = root.jobs()[0]["id"]
    assert [entry["id"] for entry in root.jobs()] == [other, job]
    assert [entry["id"] for entry in node.jobs()] == [job]
    assert node.perfctl("report", other, check=False).returncode
    assert node.json("jobs", "--state", "finished")["jobs"] == []

    root.stop_daemon(signal.SIGKILL)
    tell(process, "visit 3 x")
    assert root.json("report", "results")["job"]["state"] == "running"
    root.start_daemon()
    with Control(root.runtime) as control:
        again = control.ask("job.listen", job=job, ticket=listening.ticket)
    assert again["result"]["ticket"] == listening.ticket
    process.wait()
    listening.runner.wait()
    report = root.json("report", "results")
    assert (report["job"]["state"], calls(report)["x"]) == ("finished", 5)
    wait_for(lambda: not node.json("status")["parent"]["connected"], "the port to close")
    assert listening.ticket[7:40] not in log(root) + log(node)


@pytest.mark.slow
def test_a_job_ends_without_a_host_that_stays_away_and_is_mended_if_it_returns(listening):
    root, node = listening.root, listening.node
    process = rank(node, 0, 1, "visit 2 x", env=listening.env)
    seen(root, {"x": 2})
    node.stop_daemon(signal.SIGKILL)
    tell(process, "visit 3 x")
    process.wait()
    assert "host node was lost" in listening.runner.wait().stderr
    assert root.jobs()[0]["state"] == "finished"
    assert states(root) == [("node", "vanished", True)]
    assert root.json("why")["findings"][0]["kind"] == "lost_host"
    until_idle = ["perfd", "--runtime-dir", node.runtime, "--idle-exit", "200ms"]
    node.run(*until_idle, env={"PERFD_TICKET": listening.ticket})
    report = root.json("report", "results")
    assert (calls(report)["x"], report["job"]["warnings"]) == (5, [])


def test_a_system_daemon_opens_no_port_for_a_job(box):
    box.start_daemon("--system")
    with Control(box.runtime) as control:
        assert "own daemon" in control.ask("job.listen", job="1")["error"]["message"]


@pytest.mark.slow
def test_counts_are_exact_after_a_partition_heals(box):
    """On hosts of their own, where packets are dropped and nobody is told."""
    cluster = Cluster(box, 2)
    head, (near, far) = cluster.head, cluster.nodes
    box.perfctl("keygen", "-o", "key")
    (box.work / "head.conf").write_text("key = key\nlisten = *:7455\nallowed-keys = key.pub\n")
    (box.work / "node.conf").write_text("key = key\nparent = head:7455\nparent-key = key.pub\n")
    for own in cluster.hosts:
        own.start_daemon("--config", box.work / ("head.conf" if own is head else "node.conf"))
    ranks = [rank(own, i, 3, "visit 2 x") for i, own in enumerate((near, far, far))]
    seen(head, {"x": 6})
    cluster.cut(far)
    for process in ranks:
        tell(process, "visit 10 x")
    ranks[2].wait()
    assert "partial" in warnings(far)
    wait_for(lambda: "ranks 1-2: host n2 has been lost" in warnings(near), "the loss to be seen")
    assert calls(head.json("report"))["x"] == 16
    cluster.heal(far)
    wait_for(lambda: not any(lost for _, _, lost in states(head)), "the host to be back")
    for process in ranks[:2]:
        process.wait()
    head.wait_job("finished")
    report = head.json("report")
    assert (calls(report)["x"], report["job"]["warnings"]) == (36, [])
    cluster.stop_daemons()
