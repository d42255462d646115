"""/metrics, as promtool and a real Prometheus read it; the alert rules and the dashboard."""

import contextlib
import json
import os
import re
import signal
import socket
from pathlib import Path

import pytest

from harness import PROGRAMS, PROJECT, calls, mpirun, need, regions, wait_for
from harness.scenarios import live_report, tell
from kits import past_jobs, tree
from kits.scraping import Prometheus, get, series, serve
from kits.tree import free_port

NAMES = ['a"} 1', "back\\slash\\", "né \t{x},=#", "é" * 200 + "1", "é" * 200 + "2"]
GO = {"env": {"LD_PRELOAD": None}}


def installed(box, name):
    return box.installation.prefix / "share" / "perfd" / "prometheus" / name


def check_page(box, port):
    checked = box.run(need("promtool"), "check", "metrics", input=get(port, "/metrics")[1], **GO)
    assert checked.stdout + checked.stderr == ""


def test_the_alert_rules_pass_their_tests(box):
    rules, cases = (installed(box, f"perfd-alerts{end}.yml") for end in ("", "-test"))
    box.run(need("promtool"), "test", "rules", cases, **GO)
    alerts = set(re.findall(r"alert: (\w+)", rules.read_text()))
    assert alerts == set(re.findall(r"- alertname: (\w+)", cases.read_text()))


def test_no_port_is_open_unless_configured(box):
    def listeners(pid):
        return [line for line in box.run("ss", "-Hltnp").stdout.splitlines() if f"={pid}," in line]

    (box.work / "site.conf").write_text(f"metrics-listen = 127.0.0.1:{free_port()}\n")
    assert not listeners(box.start_daemon(env={"PERFD_CONFIG": box.work / "site.conf"}))
    box.stop_daemon()
    port = serve(box)
    [listener] = listeners(box.daemon_pid())
    assert f" 127.0.0.1:{port} " in listener


def test_a_star_is_every_interface(box):
    (box.work / "perfd.conf").write_text("metrics-listen = *:9464\n")
    daemon = box.spawn(need("unshare"), "--net", "perfd", "--config", "perfd.conf")
    wait_for(lambda: "is ready" in daemon.stderr)
    assert " 00000000:24F8 " in Path(f"/proc/{daemon.pid}/net/tcp").read_text()


def test_a_port_in_use_is_named_and_monitoring_goes_on(box):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        (box.work / "perfd.conf").write_text(f"metrics-listen = {address}\n")
        daemon = box.spawn("perfd", "--config", "perfd.conf")
        wait_for(lambda: "is ready" in daemon.stderr)
    assert f"cannot listen on {address}: Address already in use" in daemon.stderr
    box.record("true")


def test_by_default_jobs_change_no_series(box):
    port = serve(box)
    wait_for(lambda: "perfd_stored_bytes" in series(port))
    before = set(series(port))
    tell(box.spawn(box.compile("driver.c")), "visit 1 secret")
    wait_for(lambda: series(port)["perfd_jobs_running"] == 1)
    assert set(series(port)) == before
    assert len(before) == 23
    check_page(box, port)


def test_series_are_bounded_however_many_jobs_and_regions(box):
    port = serve(box, "metrics-jobs = 2\nmetrics-regions = 3\n")
    for _ in range(5):
        tell(box.spawn(box.compile("driver.c")), *(f"visit 1 r{n}" for n in range(300)))

    def of_all():
        found = series(port)
        shown = [name for name in found if name.startswith("perfd_region_")]
        return found["perfd_jobs_omitted"] == 3 and len(shown) == 2 * 3 * 2 and found

    names = wait_for(of_all)
    assert len({re.search(r'job_id="\d+"', name)[0] for name in names if "job_id" in name}) == 2
    assert len(names) <= 23 + 2 * (11 + 3 * 2)


def test_endings_and_pruning_are_counted(box):
    past_jobs.add(box.state, 1, 9, kib=64)
    size = box.json("prune", "--all", "--dry-run")["bytes"]
    port = serve(box)
    wait_for(lambda: series(port).get("perfd_stored_bytes") == size)
    box.record("true")
    box.record("false", check=False)
    box.record("false", check=False)
    wait_for(lambda: box.json("prune", "--all", "--dry-run")["count"] == 4)
    freed = box.json("prune", "--all")["bytes"]
    wait_for(lambda: series(port)["perfd_pruned_jobs_total"] == 4)
    found = series(port)
    ended = [found[f'perfd_jobs_ended_total{{state="{s}"}}'] for s in ("finished", "failed")]
    assert (ended, found["perfd_pruned_bytes_total"]) == ([1, 2], freed)


def test_a_deadlock_shows(box):
    port = serve(box, "metrics-jobs = 1\n")
    box.spawn("perfctl", "run", "--", *mpirun(2), "/usr/bin/python3", PROGRAMS / "hang.py")
    wait_for(lambda: series(port)["perfd_jobs_hung"] == 1)
    found = series(port)
    hung_s = found[f'perfd_job_hung_seconds{{uid="{os.geteuid()}",job_id="1"}}']
    assert 0 < hung_s == found["perfd_longest_hang_seconds"]
    wait_for(lambda: (box.json("why")["hung_s"] or 0) >= hung_s)


def test_a_tree_counts_a_job_once_and_shows_who_is_lost(box):
    root = tree.member(box, "root", listens=True, starts=False)
    node = tree.member(box, "node", parent=root, starts=False)
    for own in (root, node):
        own.port = free_port()
        own.config.write_text(f"{own.config.read_text()}metrics-listen = 127.0.0.1:{own.port}\n")
        tree.start(own, connects=own is node)
    tree.rank(node, 0, 1, "visit 1 work")
    tree.seen(root, {"work": 1})
    above, below = series(root.port), series(node.port)
    assert (above["perfd_jobs_running"], above["perfd_hosts_lost"]) == (1, 0)
    assert (below["perfd_jobs_running"], below["perfd_parent_up"]) == (0, 1)
    node.stop_daemon(signal.SIGKILL)
    wait_for(lambda: series(root.port)["perfd_hosts_lost"] == 1)
    root.stop_daemon()
    tree.start(node)
    assert series(node.port)["perfd_parent_up"] == 0


def test_slow_and_rude_clients_keep_nobody_out(box):
    port = serve(box)
    descriptors = Path(f"/proc/{box.daemon_pid()}/fd")
    before = len(os.listdir(descriptors))
    whole = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
    openings = [b"", whole[:20], whole * 2000, b"\0\xff" * 9000, whole[:-2] + b"X: y\r\n" * 9000]
    with contextlib.ExitStack() as clients:
        for number in range(200):
            client = clients.enter_context(socket.create_connection(("127.0.0.1", port)))
            with contextlib.suppress(ConnectionError, BlockingIOError):
                client.send(openings[number % len(openings)], socket.MSG_DONTWAIT)
        assert get(port, "/metrics?x=1")[0] == 200
        assert len(os.listdir(descriptors)) <= before + 32 + 2
        directory = box.record(box.compile("driver.c"), input="visit 3 work\n")
        assert calls(box.json("report", directory)) == {"work": 3}
        assert get(port, "/metrics", "HEAD") == (200, "")
        assert get(port, "/../state")[0] == 404
        assert get(port, "/metrics", "POST")[0] in (405, 501)
        box.stop_daemon()
    assert "[warn]" not in tree.log(box)


@pytest.fixture(scope="module")
def scraped(module_box):
    """One Prometheus scrapes an MPI job and one with awkward names, both at rest."""
    box = module_box
    port = serve(box, "metrics-jobs = 5\nmetrics-regions = 20\n")
    prometheus = Prometheus(box, port, installed(box, "perfd-alerts.yml"))
    program = box.compile("stepper.c", mpi="openmpi")
    job = box.spawn("perfctl", "run", "--exact", "--", *mpirun(2), program)
    job.send("500\n")
    live_report(box, {"step": 1000, "input": 2})
    driver = box.spawn(box.compile("driver.c"))
    tell(driver, *(f"visit {count} {name}" for count, name in enumerate(NAMES, 1)))
    live_report(box, {NAMES[-1]: len(NAMES)})
    last = 'count_over_time((perfd_region_calls_total{job_id="2"} == 5)[1m:1s]) >= 3'
    prometheus.rows(last)
    return box, port, prometheus


def test_counts_equal_perfctls(scraped):
    box, port, prometheus = scraped
    check_page(box, port)
    report, comm, status = box.json("report", 1), box.json("comm", 1), box.json("status")
    rows = prometheus.rows('perfd_region_calls_total{job_id="1"}')
    expected = {name: (row["kind"], row["calls"]) for name, row in regions(report).items()}
    assert {labels["region"]: (labels["kind"], count) for labels, count in rows} == expected
    assert (comm["messages"], comm["bytes"]) == (1000, 128000)
    for name, value in {
        'perfd_job_messages_total{job_id="1"}': comm["messages"],
        'perfd_job_sent_bytes_total{job_id="1"}': comm["bytes"],
        'perfd_job_ranks{job_id="1"}': report["job"]["ranks"],
        'perfd_job_dropped_events_total{job_id="1"}': report["job"]["dropped_events"],
        "perfd_jobs_running": status["jobs_running"],
        "perfd_processes_running": status["processes"],
        "perfd_rejected_messages_total": status["rejected"],
    }.items():
        assert prometheus.value(name) == value, name
    resident = sum(rank["rss_bytes"] for rank in box.json("ranks", 1)["ranks"])
    shown = prometheus.value('perfd_job_resident_bytes{job_id="1"}')
    assert shown == pytest.approx(resident, rel=0.1)


def test_times_lie_between_two_reports(scraped):
    box, _, prometheus = scraped

    def figures():
        report = box.json("report", 1)
        return {
            'perfd_job_wall_seconds{job_id="1"}': report["job"]["wall_s"],
            'perfd_job_thread_seconds{job_id="1"}': report["total_s"],
            'perfd_job_mpi_seconds{job_id="1"}': report["mpi_s"],
            'perfd_region_exclusive_seconds{region="input"}': regions(report)["input"][
                "exclusive_s"
            ],
            "perfd_reports_total": box.json("status")["reports"],
        }

    before = figures()
    wait_for(lambda: all(prometheus.value(name) > low for name, low in before.items()))
    shown, after = {name: prometheus.value(name) for name in before}, figures()
    for name, value in shown.items():
        assert value <= after[name] * 1.001, name


def test_names_arrive_whole_or_cut_apart(scraped):
    rows = scraped[2].rows('perfd_region_calls_total{job_id="2",kind!="root"}')
    names = [labels["region"] for labels, _ in sorted(rows, key=lambda row: row[1])]
    assert names[:3] == NAMES[:3]
    assert len(set(names)) == len(NAMES)
    assert all(name.startswith("é" * 50) and len(name.encode()) <= 128 for name in names[3:])


def test_every_query_of_the_dashboard_has_data(scraped):
    box, _, prometheus = scraped
    dashboard = json.loads(installed(box, "perfd-dashboard.json").read_text())
    queries = [each["expr"] for panel in dashboard["panels"] for each in panel.get("targets", [])]
    assert len(queries) > 20

    def filled(text):
        return re.sub(r"\$(instance|job_id)", ".*", text).replace("$__rate_interval", "1m")

    for query in queries:
        assert prometheus.rows(filled(query))
    for variable in dashboard["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        assert prometheus.ask(f"label/{label}/values", **{"match[]": filled(selector)})


def test_the_rules_and_the_manual_name_metrics_that_exist(scraped):
    box, port, prometheus = scraped
    [group] = prometheus.ask("rules")["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}
    assert not prometheus.query('ALERTS{alertstate="firing"}')
    wait_for(lambda: any(name.startswith("perfd_job_anomalies") for name in series(port)))
    served = {name.split("{")[0] for name in series(port)} | {"perfd_parent_up"}
    pattern = r"\b(?:perfd|process)_[a-z_]+"
    assert set(re.findall(pattern, installed(box, "perfd-alerts.yml").read_text())) <= served
    assert set(re.findall(pattern, (PROJECT / "docs" / "prometheus.md").read_text())) == served
