"""The page of perfctl web and perfctl html, in Chromium."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from harness import calls, mpirun, wait_gone
from harness.browser import serve
from kits.web_page import card, click_plot, path, view, visit_all

pytestmark = pytest.mark.slow

HOSTILE = {
    "</script><script>window.owned=1</script>": None,
    "<img src=x onerror=window.owned=1><!--": None,
    "\"'&amp; `${x}` \\u003c": None,
    "__proto__": None,
    "\x1b]2;owned\x07\u202e漢字": "\\x1b]2;owned\\x07\\u202e漢字",
}


def test_every_view_follows_a_running_job(box, page):
    program = box.compile("stepper.c", mpi="openmpi")
    job = box.spawn("perfctl", "run", "--trace", "--", *mpirun(3), program)
    job.send("100\n")
    job.expect("steps 100")
    server, url = serve(box)
    page.goto(url)
    expect(page.locator("header")).to_contain_text(re.compile("job 1 · 3 ranks.*running"))
    expect(card(page, "Where the time goes")).to_contain_text("MPI_Bcast")

    page.goto(url + "#profile?metric=calls")
    expect(path(page, "MPI_Sendrecv").locator(".total")).to_have_text("300")
    path(page, "MPI_Sendrecv").click()
    job.send("100\n")
    expect(card(page, "Ranks").get_by_role("link")).to_have_text([f"rank {r}200" for r in range(3)])
    expect(card(page, "Metric")).to_contain_text("Bytes sent76.8 kB")
    expect(page.get_by_role("tree")).to_be_focused()
    expect(path(page, "input")).to_have_count(1)
    card(page, "Ranks").get_by_role("link", name="rank 1").click()
    expect(path(page, "MPI_Sendrecv").locator(".total")).to_have_text("200")
    expect(path(page, "input")).to_have_count(0)
    page.go_back()

    view(page, "Communication")
    click_plot(page.get_by_role("application"), 0.1, 0.9)
    expect(card(page, "Rank 2 to rank 0").get_by_role("cell")).to_have_text(
        ["2", "0", "", "25.6 kB", "200", "128 B"]
    )
    view(page, "Timeline")
    expect(card(page, "Timeline")).to_contain_text("Messages in view: 600.")
    click_plot(page.get_by_role("application"), 0.98, 0.5)
    expect(card(page, "Timeline").get_by_role("status")).to_contain_text("rank 1: MPI_Bcast for")
    page.keyboard.type("++++++++++")
    expect(card(page, "Timeline")).not_to_contain_text("Messages in view: 600.")
    expect(page).to_have_url(re.compile(r"#timeline\?.*from=[\d.]+&to="))
    page.keyboard.press("Escape")
    expect(card(page, "Timeline")).to_contain_text("Messages in view: 600.")
    view(page, "Counters")
    expect(card(page, "Resident memory")).to_contain_text(re.compile(r"latest [\d.]+ MB"))
    view(page, "Source lines")
    expect(page.locator("main")).to_contain_text("perfctl lines on")

    view(page, "Filter")
    text, status = page.get_by_label("Filter text"), card(page, "Filter").get_by_role("status")
    text.fill("exclude step\n.* [ type parallel_reduc ]")
    expect(status).to_contain_text(re.compile(r"Line 2, column 11: .*did you mean parallel_reduce"))
    expect(page.get_by_role("button", name="Apply")).to_be_disabled()
    text.fill("exclude step")
    expect(status).to_contain_text("No errors; 1 rule.")
    text.press("Control+Enter")
    expect(status).to_contain_text("Version 1 is in force on ranks 0-2.")
    job.send("100\n")
    expect(card(page, "In force").get_by_role("cell")).to_have_text(["1", "exclude step", "300"])
    assert calls(box.json("report"))["step"] == 600
    assert len(visit_all(page)) == 11

    box.perfctl("html")
    page.goto((box.work / "report.html").as_uri() + "#profile?metric=calls&rank=2")
    expect(path(page, "MPI_Sendrecv").locator(".total")).to_have_text(["200", "100"])
    expect(page.locator("span.pill")).to_have_text("was running")

    page.goto(url)
    expect(page.locator("span.pill")).to_have_text("running")
    os.kill(int(re.search(r"pid2 (\d+)", job.stdout)[1]), signal.SIGKILL)
    wait_gone(job.pid)
    job.wait(check=False)
    expect(page.locator("span.pill")).to_have_text("killed")
    expect(card(page, "Verdict")).to_contain_text(re.compile("killed.*[Rr]ank 2.*Next: "))
    server.signal(signal.SIGINT)
    server.wait()
    page.goto(url + "#counters?rank=1")
    expect(page.get_by_role("alert").last).to_contain_text("Check the ssh tunnel")


def test_names_are_text_served_and_in_the_file(box, page):
    script = "".join(
        f"begin {name}\nwork 1e6 1e6\ncounter {name.replace(' ', '_')} 1\nsleep 0.05\nend {name}\n"
        for name in HOSTILE
    )
    (box.work / "script").write_bytes(script.encode() + b"begin \xff\xfe\nsleep 0.05\n")
    shell = ["sh", "-c", 'exec "$0" <script', box.compile("driver.c"), *HOSTILE]
    box.perfctl("run", "-o", "out", "--trace", "--no-sample", "--", *shell)
    box.perfctl("html", "out", "--against", "out")
    for url in (serve(box, "out")[1], (box.work / "report.html").as_uri()):
        page.goto(url)
        visit_all(page)
        for title in ("Overview", "Call tree", "Flame graph", "Timeline"):
            view(page, title)
            for name in [*(shown or name for name, shown in HOSTILE.items()), "\\xff\\xfe"]:
                expect(page.locator("main")).to_contain_text(name)
        assert page.evaluate("[window.owned, document.images.length]") == [None, 0]


def test_the_file_zooms_flames_and_compares_by_keyboard(box, page):
    (box.work / "a.folded").write_text("main;solve 300\nmain;solve;halo 150\nmain;io 250\n")
    (box.work / "b.folded").write_text("main;solve 600\nmain;solve;halo 150\nmain;io 250\n")
    box.perfctl("html", "b.folded", "--against", "a.folded", "--time-unit", "ms", "-o", "r.html")
    page.context.set_offline(True)
    page.emulate_media(color_scheme="dark")
    page.goto((box.work / "r.html").as_uri())
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.keyboard.type("t3")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")

    def width(name):
        whole = page.get_by_role("tree").bounding_box()["width"]
        return page.get_by_role("treeitem", name=name).bounding_box()["width"] / whole

    assert (width("solve"), width("halo")) == pytest.approx((0.75, 0.15), abs=0.002)
    page.get_by_role("tree").focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.reload()
    assert (width("solve"), width("halo")) == pytest.approx((1, 0.2), abs=0.002)
    page.keyboard.type("/HALO")
    expect(page.get_by_role("status")).to_contain_text(re.compile("solve 750 ms.*have 15.0 %"))
    page.keyboard.press("Escape")
    page.keyboard.type("2")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("solve")
    page.get_by_role("tree").press("ArrowLeft")
    expect(path(page, "halo")).to_have_count(0)
    for key in ("ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    expect(card(page, "Ranks").get_by_role("link")).to_contain_text("150 ms")
    page.keyboard.type("0")
    cells = card(page, "By region").get_by_role("cell")
    expect(cells).to_contain_text(["solve", "300 ms", "600 ms", "+300 ms"])
    assert "Filter" not in visit_all(page)
