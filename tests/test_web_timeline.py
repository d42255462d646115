"""The page's timeline, against what otf2-print reads in the same trace."""

import random
import re
from collections import Counter
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from harness import PROGRAMS, mpirun, wait_for
from harness.browser import ask, serve
from kits.printed_trace import PrintedTrace
from kits.simulating import build_simulator
from kits.web_page import card

ROOT = "(root)"


def simulate(box, ranks, seconds, until_s):
    """A torus with MPI_Isend and MPI_Allreduce."""
    box.run("./simulator", f"ranks{ranks}", ranks, seconds, 1, 1, until_s)
    anchor = f"ranks{ranks}/traces.otf2"
    return serve(box, anchor)[1], PrintedTrace(box, anchor)


@pytest.fixture(scope="module")
def small(module_box):
    build_simulator(module_box)
    return simulate(module_box, 24, 4, 0)


@pytest.fixture(scope="module")
def large(module_box, small):
    return simulate(module_box, 1100, 1.2, 1.2)


@pytest.fixture(scope="module")
def archives(module_box):
    module_box.run("/usr/bin/python3", PROGRAMS / "otf2_archives.py")
    return module_box


def cells(picture, line):
    """For each: its name, whether it begins a call, and its first and last time."""
    found = []
    for letter in line["text"]:
        half, goes_on = divmod(ord(letter) - ord("#"), 2)
        name = found[-1][0] if goes_on else (picture["names"][half] or {}).get("name")
        found += [(name, False)] * (half + 1) if goes_on else [(name, True)]
    assert len(found) == line["cells"]
    from_s, step_s = picture["from_s"] - 1e-9, (picture["to_s"] - picture["from_s"]) / len(found)
    return [
        (*c, from_s + x * step_s, from_s + (x + 1) * step_s + 2e-9) for x, c in enumerate(found)
    ]


def innermost(truth, ranks, from_s, to_s):
    stacks = [stack for rank in ranks for stack in truth.stacks(rank, from_s, to_s)]
    return {stack[-1].name if stack else None for stack in stacks}


def spans(seed):
    draw = random.Random(seed)
    for length_s in (2.5, 0.3, 0.02, 1e-4):
        from_s = round(draw.uniform(0.5, 3.5 - length_s), 6)
        yield {"from_s": from_s, "to_s": from_s + length_s}


def test_each_cell_shows_what_its_thread_did_then(small):
    url, truth = small
    for span in spans(1):
        picture = ask(url, "timeline", columns=300, first_row=5, rows=7, **span)
        assert [line["label"] for line in picture["lines"]] == [f"rank {r}" for r in range(5, 12)]
        for rank, line in enumerate(picture["lines"], 5):
            for name, _, *times in cells(picture, line):
                assert name in innermost(truth, [rank], *times)


def test_each_region_has_its_share_of_the_cells(module_box, small):
    picture = ask(small[0], "timeline", columns=500)
    counts = Counter(cell[0] for line in picture["lines"] for cell in cells(picture, line))
    for row in module_box.json("report", "ranks24/traces.otf2")["regions"]:
        part = row["exclusive_s"] / 24 / (picture["to_s"] - picture["from_s"])
        assert counts[row["name"]] / 24 / 500 == pytest.approx(part, abs=0.01)


def test_the_calls_of_a_rank_by_depth(small):
    url, truth = small
    for span in spans(2):
        picture = ask(url, "timeline", columns=400, rank=9, **span)
        [stack] = picture["stacks"]
        assert (stack["row"], stack["depth"] + 1) == (9, len(stack["lines"]))
        assert {cell[0] for cell in cells(picture, stack["lines"][0])} == {ROOT}
        for depth, line in enumerate(stack["lines"][1:]):
            before = []
            for name, begins, *times in cells(picture, line):
                now = [each[depth] if each[depth:] else None for each in truth.stacks(9, *times)]
                assert name in [call and call.name for call in now]
                is_shared = any(a is b for a in now for b in before)
                is_only_one = before and len({id(call) for call in now + before}) == 1
                assert not name or (not is_only_one if begins else is_shared)
                before = now


def test_a_moment_has_the_exact_times_of_its_calls(small):
    url, truth = small
    draw = random.Random(3)
    for rank, at_s in [(draw.randrange(24), round(draw.uniform(0, 4), 6)) for _ in range(40)]:
        calls = ask(url, "moment", row=rank, at_s=at_s)["calls"]
        [stack] = truth.stacks(rank, at_s, at_s)
        assert [(c["name"], c["from_s"], c["to_s"], c["at_least"]) for c in calls[-2::-1]] == [
            (call.name, call.from_s, call.to_s, False) for call in stack
        ]


def test_messages_and_collectives_are_those_in_view(small):
    url, truth = small
    for span in spans(4):
        from_s, to_s = span.values()
        picture = ask(url, "timeline", first_row=3, rows=4, marks=10_000, **span)
        assert sorted(each[:6] for each in picture["messages"]) == sorted(
            each
            for each in truth.messages()
            if each[1] <= to_s and each[3] >= from_s and {each[0], each[2]} & {3, 4, 5, 6}
        )
        assert [
            (each["first_s"], each["last_s"], each["last_row"], each["entries"])
            for each in picture["collectives"]
        ] == [
            (min(at), max(at), at.index(max(at)), [[rank, at[rank]] for rank in range(3, 7)])
            for at in truth.collectives()
            if min(at) <= to_s and max(at) >= from_s
        ]
    whole = ask(url, "timeline", open=[2])
    assert whole["trace"]["messages"] == len(truth.messages()) > 1000 and not whole["messages"]
    assert len(whole["stacks"][0]["messages"]) == sum(2 in m[0:3:2] for m in truth.messages())


def test_a_dense_thread_has_its_regions_in_place_and_in_proportion(archives):
    url = serve(archives, "phases/traces.otf2")[1]
    for columns, span in [(4096, {}), (1200, {}), (700, {"from_s": 9001, "to_s": 40_003})]:
        picture = ask(url, "timeline", columns=columns, **span)
        found = [cell for cell in cells(picture, picture["lines"][0]) if cell[0] != "main"]
        assert len(found) / columns == pytest.approx(0.25, abs=0.03)
        for name, _, from_s, to_s in found:
            assert 40 * int(name) <= to_s and from_s < 40 * int(name) + 37


def test_requests_are_matched_in_the_order_of_their_posting(archives):
    picture = ask(serve(archives, "overtaking/traces.otf2")[1], "timeline")
    assert [each[1:] for each in picture["messages"]] == [
        [1, 0, 9, 100, 7, "rank 1.1", "rank 0"],
        [2, 0, 8, 200, 7, "rank 1.1", "rank 0"],
    ]
    assert [(each["operation"], each["entries"]) for each in picture["collectives"]] == [
        ("barrier", [[0, 3], [2, 5]]),
        ("allreduce", [[0, 4], [2, 6]]),
    ]


def test_a_real_jobs_collectives_have_their_own_members(box):
    program = box.compile("otf2_mpi.c", mpi="openmpi")
    box.perfctl("run", "-o", "job", "--trace", "--exact", "--", *mpirun(4), program)
    for source in ("job", "job/traces.otf2"):
        url = serve(box, source)[1]
        found = ask(url, "timeline")["collectives"]
        members = [[row for row, _ in c["entries"]] for c in found if c["operation"] == "bcast"]
        assert sorted(members) == [[0, 1, 2, 3], [0, 2], [1, 3]]
        [reduce] = [each for each in found if each["operation"] == "reduce"]
        for row, at_s in reduce["entries"]:
            assert ask(url, "moment", row=row, at_s=at_s)["calls"][0]["name"] == "MPI_Ireduce"


def test_an_archives_profile_is_not_read_again_after_its_timeline(module_box, small):
    module_box.run("cp", "-r", "ranks24", "copy")
    url = serve(module_box, "copy/traces.otf2")[1]
    before = ask(url, "sampled_lines", rank="0")  # in the timeline's thread, so of its source
    assert ask(url, "timeline")["lines"]
    module_box.run("rm", "-r", "copy")
    assert ask(url, "sampled_lines", rank="1")["job"] == before["job"]


def test_deep_calls_and_those_that_the_trace_cuts(box):
    job = box.spawn("perfctl", "run", "--exact", "--no-sample", "--", box.compile("driver.c"))
    job.send("begin early\nsay ready\n")
    job.expect("ready")
    wait_for(lambda: box.wait_job("running")["processes"])
    box.perfctl("trace", "start")
    job.send("begin f\n" * 99 + "visit 3000 leaf\nsleep 0.3\n" + "end f\n" * 99 + "end early\n")
    job.close_stdin()
    job.wait()
    url = serve(box)[1]
    picture = ask(url, "timeline", open=[0, 77])
    [stack] = picture["stacks"]
    assert stack["depth"] >= 100 and len(stack["lines"]) == 64
    times = [cell[2] for cell in cells(picture, stack["lines"][63]) if cell[0]]
    calls = ask(url, "moment", row=0, at_s=times[-10])["calls"]
    assert [call["depth"] for call in calls] == list(range(100, 36, -1))
    assert calls[0]["to_s"] - calls[0]["from_s"] >= 0.3 and not calls[0]["at_least"]
    early = ask(url, "moment", row=0, at_s=0)["calls"][-2]
    assert (early["name"], early["at_least"]) == ("early", True)


@pytest.mark.slow
@pytest.mark.parametrize("columns", [8, 40])
def test_past_1024_threads_a_line_has_several(large, columns):
    url, truth = large
    picture, seen = ask(url, "timeline", columns=columns), []
    assert len(picture["lines"]) == 1024
    for line in picture["lines"]:
        first, last = (int(line.get(key, line["label"])[5:]) for key in ("label", "last_label"))
        seen += range(first, last + 1)
        for name, _, *times in cells(picture, line):
            assert name in innermost(truth, range(first, last + 1), *times)
    assert seen == list(range(1100))


def settle(page):
    expect(page.locator("main:has(.legend) [aria-busy=false]")).to_be_visible()


def point(page, x, y):
    """On the screen, from fractions of the threads' plot."""
    box = page.get_by_role("application").bounding_box()
    return box["x"] + 72 + x * (box["width"] - 92), box["y"] + 8 + y * (box["height"] - 34)


def choices(page, key):
    expect(page).to_have_url(re.compile(f"[?&]{key}="))
    return {name: float(value) for name, value in parse_qsl(page.url.partition("#timeline?")[2])}


@pytest.mark.slow
def test_from_all_ranks_down_to_one_call(large, page):
    url, truth = large
    timeline = card(page, "Timeline")
    page.goto(url + "#timeline")
    expect(timeline).to_contain_text(re.compile("1,100 of 1,100 threads.*Too many messages"))
    page.keyboard.down("Shift")
    page.mouse.move(*point(page, 0.8, 0.5))
    page.mouse.down()
    page.mouse.move(*point(page, 0.99, 0.52))
    page.mouse.up()
    page.keyboard.up("Shift")
    span = choices(page, "rows")
    assert (span["from"], span["to"]) == pytest.approx((0.96, 1.188), abs=0.002)
    assert (span["top"], span["rows"]) == pytest.approx((550, 23), abs=3)
    expect(timeline).to_contain_text("Messages in view")

    page.mouse.click(*point(page, 0.5, 2.5 / span["rows"]))
    rank, at_s = int(span["top"]) + 2, choices(page, "at")["at"]
    [stack] = truth.stacks(rank, at_s, at_s)
    expect(timeline.get_by_role("heading", name=f"Calls of rank {rank}")).to_be_visible()
    words = ".*, in ".join(f"{call.name} for " for call in reversed(stack))
    expect(timeline.get_by_role("status")).to_contain_text(re.compile(f"^rank {rank}: {words}"))
    page.keyboard.press("ArrowDown")
    expect(timeline.get_by_role("status")).to_contain_text(f"rank {rank + 1}: ")
    page.get_by_label("Open a rank").fill("1099")
    page.keyboard.press("Enter")
    expect(timeline.get_by_role("heading", name="Calls of rank 1099")).to_be_visible()
    page.get_by_role("application").press("Escape")
    expect(timeline).to_contain_text("1,100 of 1,100 threads")
    page.goto(url + "#timeline?rank=1100")
    expect(timeline).to_contain_text("The trace has no such rank.")


@pytest.mark.slow
def test_marks_and_colours_are_where_the_trace_has_them(small, page):
    url, truth = small
    entries = truth.collectives()[6]
    from_s, to_s = max(entries) - 0.06, max(entries) + 0.02
    page.goto(url + f"#timeline?from={from_s}&to={to_s}")
    settle(page)

    def place(rank, time_s):
        return point(page, (time_s - from_s) / (to_s - from_s), (rank + 0.5) / 24)

    last = entries.index(max(entries))
    page.mouse.move(*place(last, max(entries)))
    expect(page.locator(".tip")).to_contain_text(
        f"of 24 ranks on MPI_COMM_WORLDrank {last} entered"
    )
    in_view = [m for m in truth.messages() if from_s < m[1] and m[3] < to_s]
    sender, sent_s, receiver, received_s, _, tag = max(in_view, key=lambda m: m[3] - m[1])
    page.mouse.move(*place((sender + receiver) / 2, (sent_s + received_s) / 2))
    expect(page.locator(".tip")).to_contain_text(re.compile(f"rank {sender} to .*, tag {tag}"))

    page.get_by_role("button", name="None").click()
    settle(page)
    colour_at = """([x, y]) => {
        const canvas = document.querySelector("[role=application]");
        const box = canvas.getBoundingClientRect();
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        pen.drawImage(canvas, Math.round(box.x - x), Math.round(box.y - y));
        const [r, g, b] = pen.getImageData(0, 0, 1, 1).data;
        return [...document.querySelectorAll(".legend span")]
            .filter((each) => each.firstChild.style.background === `rgb(${r}, ${g}, ${b})`)
            .map((each) => each.textContent.split(" ")[0]);
    }"""
    for rank in (0, 11, 23):
        calls = [stack[-1] for stack in truth.stacks(rank, from_s, to_s)]
        call = max(
            (c for c in calls if from_s < c.from_s and c.to_s < to_s and c.name != "step"),
            key=lambda c: c.to_s - c.from_s,
        )
        x, y = place(rank, call.to_s)
        assert page.evaluate(colour_at, [x - 3, y]) == [call.name]


@pytest.mark.slow
def test_the_pointer_pans_and_zooms(small, page):
    url, truth = small
    page.goto(url + "#timeline?from=2&to=3")
    settle(page)

    def expect_span(from_s, to_s, within_s=0.005):
        def is_shown():
            span = dict(parse_qsl(page.evaluate("location.hash").partition("?")[2]))
            found = float(span["from"]), float(span["to"])
            return found == pytest.approx((from_s, to_s), abs=within_s)

        wait_for(is_shown, f"{from_s} to {to_s} s")

    page.mouse.move(*point(page, 0.75, 0.5))
    page.mouse.down()
    page.mouse.move(*point(page, 0.25, 0.5), steps=3)
    page.mouse.up()
    expect_span(2.5, 3.5)
    page.mouse.wheel(0, -208)
    expect_span(2.625, 3.125)
    page.mouse.click(point(page, 0.5, 0)[0], point(page, 0, 0)[1] - 30)
    middle_s = ask(url, "timeline", columns=1)["to_s"] / 2
    expect_span(middle_s - 0.25, middle_s + 0.25, 0.01)
    page.goto(url + "#timeline?from=0&to=3&row=4&at=2")
    page.get_by_role("button", name="Zoom to it").click()
    call = truth.stacks(4, 2, 2)[0][-1]
    margin_s = (call.to_s - call.from_s) / 4
    expect_span(call.from_s - margin_s, call.to_s + margin_s, 1e-8)


@pytest.mark.slow
def test_the_file_has_all_ranks_and_draws_messages_once_zoomed(module_box, small, page):
    module_box.perfctl("html", "ranks24/traces.otf2")
    url = (module_box.work / "report.html").as_uri() + "#timeline"
    timeline = card(page, "Timeline")
    page.goto(url)
    expect(timeline).to_contain_text(re.compile("24 of 24 threads.*Too many messages"))
    page.goto(url + "?from=2&to=2.2&row=3")
    count = sum(m[1] <= 2.2 and m[3] >= 2 for m in small[1].messages())
    expect(timeline).to_contain_text(re.compile(f"Calls of rank 3.*Messages in view: {count}\\."))
    page.get_by_role("application").press("ArrowDown")
    expect(timeline).to_contain_text("the calls of the first 4 threads")
    page.keyboard.type("/WAITALL")
    expect(timeline.locator(".legend")).to_have_text("MPI_Waitall")
    expect(page.get_by_label("Find a name")).to_have_value("WAITALL")
