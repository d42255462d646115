"""perfctl web and perfctl html without a browser: who is served, and the answers' figures."""

import signal
import xml.etree.ElementTree as ElementTree
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from harness import mpirun, wait_for
from harness.browser import ask, fetch, serve


@pytest.fixture(scope="module")
def ring(module_box):
    program = module_box.compile("stepper.c", mpi="openmpi")
    options = ["-o", "ring", "--trace", "--exact"]
    module_box.perfctl("run", *options, "--", *mpirun(3), program, input="50\n")
    return "ring"


@pytest.fixture(scope="module")
def url(module_box, ring):
    server, address = serve(module_box, ring)
    yield address
    server.signal(signal.SIGINT)
    server.wait()


def test_only_the_page_itself_is_served(url):
    question = '{"question": "summary"}'
    port = urlsplit(url).port
    wrong = url[:-1] + ("1" if url.endswith("0") else "0")
    for body in (None, question):
        assert fetch(url, body)[0].status == 200
        tunnel = {"Host": "localhost:9", "Origin": "http://localhost:9"}
        assert fetch(url, body, **tunnel)[0].status == 200
        refused = [fetch(other, body) for other in (wrong, url[:-1], url + "0", url.split("?")[0])]
        for host in (f"site.invalid:{port}", "localhost.invalid", f"127.0.0.1.invalid:{port}"):
            refused.append(fetch(url, body, Host=host, Origin=f"http://{host}"))
        for origin in ("null", "http://site.invalid", f"http://127.0.0.1:{port + 1}"):
            refused.append(fetch(url, body, Origin=origin))
        assert {response.status for response, _ in refused} == {403}
    assert fetch(url, question, Origin=None)[0].status == 403
    policy = fetch(url)[0].getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_bad_questions_are_refused_and_options_name_no_files(module_box, url):
    for body in ("{", "[]", '{"question": 3}', '{"question": "save"}'):
        assert fetch(url, body)[0].status == 400
    assert "no such call path" in ask(url, "spread", path=[1, "x"])["error"]["message"]
    assert ask(url, "tree", rank="x")["error"]["code"] == "invalid"
    assert ask(url, "moment", row=99)["error"]["code"] == "invalid"
    assert "not running" in ask(url, "filter.set", text="exclude a")["error"]["message"]
    wild = ask(url, "timeline", from_s=1e300, to_s=-1e300, columns=-1, rows=1e99, first_row=-5)
    assert [line["label"] for line in wild["lines"]] == ["rank 0", "rank 1", "rank 2"]
    assert "points" in ask(url, "roofline", pictures=[str(module_box.work / "roofs.svg")])
    assert not (module_box.work / "roofs.svg").exists()


def test_the_command_line(module_box, ring, url):
    port = urlsplit(url).port
    for arguments, cause in [
        (["web", ring, "--port", port], "in use; without --port"),
        (["web", ring, "--port", "65536"], "--port takes"),
        (["web", "nothing"], "no job or experiment directory"),
        (["html", ring, "-o", "ring/profile.db"], "ends in .html"),
        (["html", ring, "-o", "nowhere/a.html"], "no folder nowhere"),
        (["html", ring, "--against", "nothing"], "no job or experiment directory"),
    ]:
        result = module_box.perfctl(*arguments, check=False)
        assert result.returncode and cause in result.stderr
    assert not (module_box.work / "report.html").exists()


def test_a_path_on_every_rank_is_as_in_the_report(module_box, ring, url):
    rows = module_box.json("report", ring, "--tree", "--by-rank")["paths"]
    steps = {0: []}
    for index, row in enumerate(rows):
        if index:
            steps[index] = [*steps[row["parent"]], f"{row['kind']}:{row['name']}"]
        metrics = ask(url, "spread", path=steps[index])["metrics"]
        ranks = [row["by_rank"].get(str(rank), {}) for rank in range(3)]
        for part in ("inclusive", "exclusive"):
            expected = [rank.get(f"{part}_s", 0) for rank in ranks]
            assert metrics["time"][part] == pytest.approx(expected)
        assert metrics["calls"]["inclusive"] == [rank.get("calls", 0) for rank in ranks]
    step = ask(url, "spread", path=["region:solve", "region:step"])["metrics"]
    assert step["counter:bytes_sent"]["inclusive"] == [50 * 128] * 3
    in_mpi = [rank["mpi_s"] for rank in module_box.json("ranks", ring)["ranks"]]
    assert ask(url, "spread", path=[])["metrics"]["mpi"]["inclusive"] == pytest.approx(in_mpi)


def test_a_curve_has_the_programs_own_values(box):
    script = "counter level 7\nsleep 0.8\ncounter level -2\nsleep 0.3\n"
    server, url = serve(box, box.record(box.compile("driver.c"), input=script))
    curves = {curve["name"]: curve for curve in ask(url, "curves")["curves"]}
    levels = [value for value in curves["level"]["mean"] if value is not None]
    assert (levels[0], levels[-1]) == pytest.approx((7, -2))
    assert curves["cpu_s"]["is_rate"] and not curves["level"]["is_rate"]
    peak = box.json("ranks")["ranks"][0]["peak_rss_bytes"]
    assert peak / 4 < max(filter(None, curves["rss_bytes"]["max"])) <= peak * 1.001
    server.signal(signal.SIGTERM)
    server.wait()


def test_a_stuck_daemon_leaves_the_server_free_and_answers_are_reused(box, daemon):
    job = box.spawn("perfctl", "run", "--", box.compile("driver.c"))
    box.wait_job("running")
    server, url = serve(box)
    assert f"ssh -N -L {urlsplit(url).port}:127.0.0.1:{urlsplit(url).port} " in server.stdout
    wait_for(lambda: ask(url, "summary") == ask(url, "summary"))  # a new answer has a new age
    stopped = box.daemon_pid()
    box.run("kill", "-STOP", stopped)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, url, "why")
        try:
            assert ask(url, "filter.check", text="exclude a\nexclude b")["rules"] == 2
            assert fetch(url)[0].status == 200 and not slow.done()
        finally:
            box.run("kill", "-CONT", stopped)
        assert slow.result()["job"]["state"] == "running"
    job.close_stdin()
    job.wait()
    wait_for(lambda: ask(url, "summary")["job"]["state"] == "finished")


def test_the_svg_flame_graph_has_true_widths_and_names_as_text(box):
    name = '</text><script>"&\x1b[31m\uffff'
    (box.work / "a.folded").write_text(f"main;solve 600\nmain;solve;{name} 150\nmain;io 250\n")
    box.perfctl("export", "a.folded", "--format", "flamegraph", "--time-unit", "ms")
    boxes = {
        group[0].text: (float(group[1].get("x")), float(group[1].get("width")))
        for group in ElementTree.parse(box.work / "flamegraph.svg").findall("{*}g")
    }
    inner = '</text><script>"&\\x1b[31m\\uffff: 150 ms, 15.0 %'
    solve, whole = boxes["solve: 750 ms, 75.0 %"], boxes["(root): 1.00 s, 100.0 %"]
    assert len(boxes) == 5
    assert solve[1] == pytest.approx(0.75 * whole[1], abs=1)
    assert boxes[inner][1] == pytest.approx(0.15 * whole[1], abs=1)
    assert solve[0] <= boxes[inner][0] <= solve[0] + solve[1] - boxes[inner][1] + 0.1


def test_a_trace_starts_from_the_page_and_is_read_again_on_request(box):
    job = box.spawn("perfctl", "run", "--exact", "--", box.compile("driver.c"))
    job.send("begin outer\nsay ready\n")
    job.expect("ready")
    wait_for(lambda: box.wait_job("running")["processes"])
    server, url = serve(box)
    assert "has no trace" in ask(url, "timeline")["error"]["message"]
    assert ask(url, "trace.start")["complete"]
    box.perfctl("trace", "start")  # without the time limit, for a slow machine
    wait_for(lambda: box.json("report")["job"]["trace"]["on"])
    assert "tracing already" in ask(url, "trace.start")["error"]["message"]

    def names_after(region, reading):
        job.send(f"begin {region}\nsleep 0.2\nend {region}\nsay {region}\n")
        job.expect(region)
        picture = ask(url, "timeline", reading=reading, columns=4096)
        return {each["name"] for each in picture["names"][1:]}

    assert "first" in names_after("first", 1)
    assert "second" not in names_after("second", 1)
    assert {"first", "second", "third"} <= names_after("third", 2)
    server.signal(signal.SIGINT)
    server.wait()
