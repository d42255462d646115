"""What the page's views say of a running job, and of one whose daemon goes away."""

import codecs
import os
import re
import shutil
import signal

import pytest
from playwright.sync_api import expect

from harness import PROJECT, calls, mpirun, regions, wait_for
from harness.browser import serve
from kits.played_job import played
from kits.web_page import card, click_plot, path, view, visit_all

pytestmark = pytest.mark.slow

SCRIPT = """\
import sys, time, perfd
def relax(steps):
    for _ in range(steps):
        perfd.work(flops=3e6, bytes=12e6)
    time.sleep(0.002 * steps)
for line in sys.stdin:
    relax(int(line))
    with perfd.region("printing"):
        print("done", line, flush=True)
"""


def cells(page, text):
    return page.get_by_role("row").filter(has_text=text).get_by_role("cell")


def seconds(text):
    number, unit = re.fullmatch(r"[~+]?([\d.]+) (m?s)", text).groups()
    return float(number) / (1000 if unit == "ms" else 1)


def shown(value):
    return pytest.approx(value, rel=0.006)


def test_a_hot_cell_shows_its_call_path(box, daemon, page):
    def step(number, rank, now_s):
        slow_s = 0.01 * (rank == 2 and 6 <= now_s < 7)
        return [("forces", 0.007, 0), ("update", 0.003 + slow_s, 0)]

    with played(box, 20, step) as play:
        play(0, 5)
        page.goto(serve(box)[1] + "#anomalies")
        expect(card(page, "Events")).to_contain_text("No anomalies.")
        play(5, 10)
        paths = card(page, "Call paths of the cell")
        expect(paths).to_contain_text(re.compile(r"Rank 2, 6\.\d\d s to.*update"))
        (event,) = wait_for(
            lambda: [e for e in box.json("anomalies")["anomalies"] if e["state"] == "ended"]
        )
        expect(cells(card(page, "Events"), "update")).to_contain_text(
            [f"{event['start_s']:.1f} s", str(round(event["score"])), "2", "more work, in update"]
        )
        click_plot(page.get_by_role("application"), 0.65, 0.35)
        expect(paths).to_contain_text(re.compile("Rank 1, .*only for abnormal cells"))
        page.keyboard.press("ArrowDown")
        expect(paths).to_contain_text(re.compile("Rank 2, "))
        card(page, "Events").get_by_role("link").first.click()
        expect(paths).to_contain_text(re.compile(r"Rank 2, 6\.\d\d s to.*update"))
        expect(page.locator("span.pill")).to_have_text("running")


def test_lines_the_roofline_and_a_comparison_follow_a_python_job(box, page):
    (box.work / "app.py").write_text(SCRIPT)
    command = ["run", "--exact", "--", "/usr/bin/python3", "-m", "perfd", "app.py"]
    box.perfctl(*command, input="10\n")
    job = box.spawn("perfctl", *command)
    job.send("20\n")
    job.expect("done 20")
    wait_for(lambda: "printing" in calls(box.json("report", 2)))
    page.goto(serve(box, 2)[1] + "#lines")
    expect(page.locator("main")).to_contain_text("perfctl lines on")
    box.perfctl("lines", "on", "relax", "--timeout", "60s")
    job.send("130\n")
    job.expect("done 130")
    expect(cells(page, "perfd.work").first).to_have_text("130")

    wait_for(lambda: calls(box.json("report"))["printing"] == 2)
    took_s = regions(box.json("report"))["__main__:relax"]["inclusive_s"]
    view(page, "Roofline")
    point = cells(card(page, "Regions"), "relax")
    expect(point.nth(3)).to_have_text("0.250")
    wait_for(lambda: float(point.nth(4).inner_text()) == shown(150 * 3e6 / took_s / 1e9))
    expect(card(page, "Roofline")).to_contain_text("perfctl roofline measure")

    view(page, "Compare")
    expect(page.locator("main")).to_contain_text(re.compile("A, the other run.*1, 1 rank.*running"))
    rows = box.json("diff", 1, 2)["regions"]
    change = next(row for row in rows if re.search("relax|sleep", row["name"]))
    a, b = cells(card(page, "By region"), change["name"]).all_inner_texts()[1:3]
    assert [seconds(a), seconds(b)] == shown([change["a_s"], change["b_s"]])
    page.get_by_label("A job id or a directory").fill("nothing")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text(re.compile('"nothing".*Type the job id'))


def has_settled(box):
    """Estimates move until every sample is in, and a rank has more time than its samples claim."""
    root = regions(box.json("report", "--by-rank")).get("(root)", {})
    at_rest_s = root.get("unsampled", {}).get("by_rank", {}).get("0", {}).get("estimated_s", 0)
    states = [rank["state"] for rank in box.json("ranks")["ranks"]]
    return at_rest_s > 0 and states == ["running", "exited"]


def test_a_compiled_function_has_its_samples_by_line_and_by_rank(box, page):
    """The source is saved as on Windows. The truth is the program's clock, and the views in SQL."""
    programs, source = PROJECT / "tests" / "programs", box.work / "hot_lines.c"
    shutil.copy(programs / "burn.h", box.work)
    text = (programs / source.name).read_bytes().replace(b"\n", b"\r\n")
    source.write_bytes(codecs.BOM_UTF8 + text)
    program = box.compile(source, mpi="openmpi", link=None)
    job = box.spawn("perfctl", "run", "--", *mpirun(2), program)
    job.expect("done")
    wait_for(lambda: has_settled(box), "rank 1 to end and rank 0 to rest")
    query = "SELECT line, estimated_s FROM sampled_lines WHERE name = 'simmer'"
    query += " AND file LIKE '%hot_lines.c'"
    by_line = {row["line"]: row["estimated_s"] for row in box.json("sql", query)["rows"]}
    samples = box.json("report", "--by-rank")["samples"]
    by_rank = next(each for each in samples if each["name"] == "simmer")["by_rank"]
    assert by_line[10] < by_line[11] == pytest.approx(0.6, rel=0.4)
    box.perfctl("html")
    url = serve(box)[1]
    for address in (url, (box.work / "report.html").as_uri()):
        page.goto(address + "#lines")
        for line, words in ((10, "the <light> line */"), (11, "the heavy line */")):
            expect(cells(page, words).nth(4)).to_have_text(str(line))
            assert seconds(cells(page, words).nth(1).inner_text()) == shown(by_line[line])
        expect(page.locator("main")).not_to_contain_text("\\x0d")
        view(page, "Call tree")
        path(page, "simmer").click()
        expect(card(page, "Ranks")).to_contain_text(re.compile("in simmer.*rank 1~"))
        figures = card(page, "Ranks").locator("a .figure").all_inner_texts()
        assert [seconds(each) for each in figures] == shown(
            [by_rank[r]["estimated_s"] for r in "01"]
        )

    source.write_bytes(b"\n" + text)
    page.goto(url + "#lines")
    expect(page.locator("main")).to_contain_text("has changed since the program was built")
    # A sample may fall in burn.h, which then follows as a second file.
    expect(page.locator(".source").first).not_to_contain_text("BURN")


def test_a_file_that_is_no_source_stays_out_of_the_report(box):
    (box.work / "diary").write_text("a secret\n" * 9)
    (box.work / "diary.c").symlink_to("diary")
    (box.work / "liar.c").write_text(
        f'#include "{PROJECT}/tests/programs/burn.h"\n#line 1 "{box.work}/diary.c"\n'
        "int main(void) { BURN(0.1); }\n"
    )
    directory = box.record(box.compile(box.work / "liar.c", link=None))
    report = box.perfctl("html", directory, "-o", "-").stdout
    assert "is not named as source code is" in report and "a secret" not in report


def test_the_page_says_when_the_daemon_is_stuck_or_dead_and_goes_on_with_the_next(
    box, daemon, page
):
    job = box.spawn("perfctl", "run", "-o", "out", "--", box.compile("driver.c"))
    job.send("begin step\nend step\n")
    wait_for(lambda: (box.work / "out" / "profile.db").exists() and box.jobs()[0]["processes"])
    page.clock.install()
    page.goto(serve(box)[1] + "#profile?metric=calls")
    state, alert = page.locator("span.pill"), page.get_by_role("alert").first
    expect(path(page, "step").locator(".total")).to_have_text("1")
    stored = "SELECT 1 FROM region WHERE name = 'step'"
    wait_for(lambda: box.run("sqlite3", "-readonly", "out/profile.db", stored, check=False).stdout)

    os.kill(daemon, signal.SIGSTOP)
    wait_for(lambda: page.clock.fast_forward(2000) or state.inner_text() == "no answer")
    expect(alert).to_contain_text("perfctl status")
    os.kill(daemon, signal.SIGKILL)
    job.send("begin step\nend step\n")
    expect(state).to_have_text("no daemon")
    expect(alert).to_contain_text(re.compile(r"from disk, and [\d.]+ m?s old.*perfd --detach"))
    expect(path(page, "step").locator(".total")).to_have_text("1")
    visit_all(page)
    view(page, "Call tree")

    box.start_daemon()
    expect(state).to_have_text("running")
    card(page, "Metric").get_by_role("link", name="Calls").click()
    expect(path(page, "step").locator(".total")).to_have_text("2")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_view_with_nothing_to_show_says_what_to_do(box, page):
    (box.work / "a.folded").write_text("main;solve 300\n")
    url = serve(box, "a.folded")[1]
    for place, advice in {
        "anomalies": "a.folded is folded stacks.*perfctl run --trace",
        "comm": "perfctl run -- mpirun",
        "counters": "perfctl run -- mpirun",
        "roofline": "perfctl run --wrap blas",
        "lines": "built with -g",
        "compare": "Type the job id",
        "filter": "perfctl filter suggest",
        "flame?rank=7": "no rank 7.*shows all ranks again",
    }.items():
        page.goto(f"{url}#{place}")
        expect(page.locator("main .state")).to_contain_text(re.compile(advice))
    page.get_by_role("link", name="1 warning").click()
    expect(page.locator("main")).to_contain_text("states no unit of time")
