"""Times and traces on hosts whose clocks are skewed: head <- n1 <- n2, and head <- n3."""

import signal
import statistics
import time
from collections import Counter

import pytest

from harness import PROGRAMS, Cluster, calls, wait_for
from harness.scenarios import script, tell
from kits.tree import rank, seen

PARENTS = {"n1": "head", "n2": "n1", "n3": "head"}
TRACED = {"PERFD_TRACE": "1"}
ALONE = {"LD_PRELOAD": None}
CLOSE_S = 0.005  # holds on a loaded machine; the skews are a thousand times as large


def start(host):
    host.start_daemon("--config", host.box.work / f"{host.name}.conf")
    if host.name in PARENTS:
        wait_for(lambda: host.json("status")["parent"]["connected"], f"{host.name} to connect")


@pytest.fixture(scope="module")
def cluster(module_box):
    cluster = Cluster(module_box, 3)
    key = module_box.work / "key"
    module_box.perfctl("keygen", "-o", key)
    for host in cluster.hosts:
        lines = [f"key = {key}", "listen = *:7455", f"allowed-keys = {key}.pub"]
        if host.name in PARENTS:
            lines += [f"parent = {PARENTS[host.name]}:7455", f"parent-key = {key}.pub"]
        (module_box.work / f"{host.name}.conf").write_text("\n".join(lines))
        start(host)
    yield cluster
    cluster.stop_daemons()


def python_otf2(box, name, *arguments):
    return box.run("/usr/bin/python3", PROGRAMS / name, *arguments, env=ALONE).json()


def dump(cluster, job, asker=None):
    """The anchor of the job's trace so far, and what perfctl had to say."""
    folder = cluster.box.work / f"dump-{time.monotonic_ns()}"
    done = (asker or cluster.head).perfctl("trace", "dump", job, "-o", folder)
    return folder / "traces.otf2", done.stderr


def traced_calls(cluster, source):
    return Counter(calls(cluster.head.json("report", source)))


def ticker(host, number):
    launch = {"PMIX_NAMESPACE": "ticks", "OMPI_COMM_WORLD_RANK": number, "OMPI_COMM_WORLD_SIZE": 5}
    return host.spawn(host.compile("true_times.c"), env=launch | TRACED)


def tick(tickers, count):
    rounds = [process.stdout.count("done") for process in tickers]
    for process in tickers:
        process.send(f"{count}\n")
    for process, done in zip(tickers, rounds, strict=True):
        process.expect("done", done + 1)


def true_times(process):
    return [tuple(map(int, line.split())) for line in process.stdout.splitlines() if " " in line]


@pytest.fixture(scope="module")
def ticked(cluster):
    """A job in which the wall clocks of n1 and n2 are set, and a rank starts on n2 after that."""
    began = time.time()
    tickers = [ticker(host, number) for number, host in enumerate(cluster.hosts)]
    tick(tickers, 100)
    seen(cluster.head, {"tick": 400})
    cluster.nodes[0].step_clock(-600)
    cluster.nodes[1].step_clock(3600)
    tick(tickers, 200)
    late = ticker(cluster.nodes[1], 4)
    tick([late], 50)
    assert seen(cluster.head, {"tick": 1250})["job"]["warnings"] == []

    def clocks():
        job = cluster.head.jobs()[0]["id"]
        rows = cluster.head.json("sql", job, "SELECT * FROM hosts")["rows"]
        return all(row["clock_drift_ppm"] and abs(row["clock_offset_s"]) > 5 for row in rows) and [
            row | {"true_s": host.clock_offset_s(), "true_ppm": host.skew.drift * 1e6}
            for row, host in zip(rows, cluster.nodes, strict=True)
        ]

    rows = wait_for(clocks, "the drifts to be known")
    for process in [*tickers, late]:
        process.wait()
    job = cluster.head.wait_job("finished")
    return {"job": job, "clocks": rows, "tickers": [*tickers, late], "span": (began, time.time())}


def test_offsets_and_drifts_are_found_at_any_depth(ticked):
    assert {row["host"]: row["parent"] for row in ticked["clocks"]} == PARENTS
    for row in ticked["clocks"]:
        print(row)
        assert abs(row["clock_offset_s"] - row["true_s"]) < row["clock_error_s"] + CLOSE_S
        # A drift is shown once it is sure to 20 ppm a link. Delays only put that moment off.
        links = 1 if row["parent"] == "head" else 2
        assert abs(row["clock_drift_ppm"] - row["true_ppm"]) < 20.1 * links


def test_processes_have_their_true_times_whatever_their_wall_clocks_did(cluster, ticked):
    job, (began, ended) = ticked["job"], ticked["span"]
    assert began <= job["start_time"] + CLOSE_S
    assert job["start_time"] + job["wall_s"] <= ended + CLOSE_S
    query = "SELECT start_s, wall_s FROM processes ORDER BY rank"
    rows = cluster.head.json("sql", job["id"], query)["rows"]
    for row, process in zip(rows, ticked["tickers"], strict=True):
        times, start = true_times(process), job["start_time"] + row["start_s"]
        assert start <= times[0][0] / 1e9 + CLOSE_S
        assert times[-1][1] / 1e9 <= start + row["wall_s"] + CLOSE_S


def test_events_have_their_true_times(cluster, ticked):
    anchor, said = dump(cluster, ticked["job"]["id"])
    assert said == ""
    entries = python_otf2(cluster.box, "otf2_entries.py", anchor, "tick")
    for host, process in zip(cluster.hosts, ticked["tickers"], strict=False):
        truth = true_times(process)
        truth += true_times(ticked["tickers"][-1]) if host.name == "n2" else []
        errors_us = [
            max(before - found, found - after, 0) / 1e3
            for found, (before, after) in zip(entries[host.name], truth, strict=True)
        ]
        print(f"{host.name}: median {statistics.median(errors_us)} us, worst {max(errors_us)} us")
        assert max(errors_us) < CLOSE_S * 1e6


def test_windows_and_the_recorder_cover_every_host(cluster):
    head, far = cluster.head, cluster.nodes[1]
    ranks = [
        rank(host, i, 3, "visit 1 before", job="window") for i, host in enumerate(cluster.nodes)
    ]
    job = seen(head, {"before": 3})["job"]["id"]

    def everyone(*lines):
        for process in ranks:
            tell(process, *lines)

    def order(*words):
        return head.perfctl("trace", *words, "--timeout", "60s", "--json").json()

    order("start", job)
    everyone("visit 5 inside")
    assert traced_calls(cluster, dump(cluster, job)[0])["inside"] == 15
    everyone("visit 2 inside")
    found = traced_calls(cluster, order("stop", job, "-o", cluster.box.work / "window")["archive"])
    assert (found["inside"], found["before"]) == (21, 0)

    order("start", job, "--last", "1s")
    for process in ranks:
        process.send(script("visit 3 old", *["sleep 0.3", "visit 1 later"] * 6))
    everyone()

    def holds_the_newest():
        """Calls leave the recorder if the dump takes a second to come."""
        name = f"new_{time.monotonic_ns()}"
        everyone(f"visit 4 {name}")
        anchor, said = dump(cluster, job, asker=far)
        found = traced_calls(cluster, anchor)
        assert (found["inside"], found["old"], said) == (21, 0, "")
        return found[name] == 12

    wait_for(holds_the_newest)
    for process in ranks:
        process.wait()
    assert head.wait_job("finished")["dropped_events"] == 0

    def kept(*hosts):
        return {path.name for host in hosts for path in host.root.glob("**/*.recent")}

    assert len(list(head.root.glob("**/*.trimmed"))) == 3
    assert kept(head) == kept(*cluster.nodes)


def test_a_timed_window_ends_at_one_instant_on_all_hosts(cluster):
    head = cluster.head
    ranks = [rank(host, i, 3, "begin open", job="timed") for i, host in enumerate(cluster.nodes)]
    job = seen(head, {"open": 3})["job"]["id"]
    window = cluster.box.work / "timed"
    head.perfctl("trace", "start", job, "--for", "1500ms", "--timeout", "60s", "-o", window)
    rows = head.json("report", window / "traces.otf2", "--by-rank")["regions"]
    (spans,) = [row["by_rank"] for row in rows if row["name"] == "open"]
    assert [0.3 < span["inclusive_s"] < 2.5 for span in spans.values()] == [True] * 3
    for process in ranks:
        process.wait()
    head.wait_job("finished")


def test_the_trace_is_whole_after_a_partition_and_restarts(cluster):
    head, middle, far = cluster.hosts[:3]
    process = rank(far, 0, 1, "visit 1000 step", job="cut", env=TRACED)
    job = seen(head, {"step": 1000})["job"]["id"]
    assert traced_calls(cluster, dump(cluster, job)[0])["step"] == 1000
    cluster.cut(far)
    tell(process, "visit 700000 step")  # several batches
    process.wait()
    for host in (head, middle):
        host.stop_daemon(signal.SIGKILL)
        start(host)
    far.stop_daemon()
    cluster.heal(far)
    start(far)
    ended = head.wait_job("finished")
    anchor, said = dump(cluster, job)
    dropped = ended["dropped_events"]
    assert (traced_calls(cluster, anchor)["step"], dropped, said) == (701000, 0, "")


def test_what_the_root_has_no_room_for_is_counted_and_comes_later(cluster):
    head = cluster.head
    process = rank(cluster.nodes[2], 0, 1, "visit 1 step", job="full")
    job = seen(head, {"step": 1})["job"]["id"]
    (database,) = head.root.glob(f"**/{job}/profile.db")
    database.with_name("spool").mkdir()
    spool = f"/{database.relative_to(head.root).with_name('spool')}"  # as the daemon names it
    head.run("mount", "-t", "tmpfs", "-o", "size=64k", "small", spool)
    head.perfctl("trace", "start", job, "--trace-wait", "--timeout", "60s")
    tell(process, "visit 500000 step")
    process.wait()
    ended = head.wait_job("finished")
    assert ended["dropped_events"] >= 1000000
    assert f"the trace lacks {ended['dropped_events']} of" in "".join(ended["warnings"])
    head.run("mount", "-o", "remount,size=64m", spool)
    wait_for(lambda: head.jobs()[0]["dropped_events"] == 0, "the rest of the trace")
    assert traced_calls(cluster, dump(cluster, job)[0])["step"] == 500000
