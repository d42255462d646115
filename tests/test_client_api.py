"""The calls of perfd.h, and the figures that they lead to."""

import random
import subprocess
import time
from collections import Counter

import pytest

from harness import calls, paths, regions, wait_for
from harness.scenarios import figures, final_report, live_report, script, tell


@pytest.fixture
def drive(box, daemon):
    def run(*lines, **options):
        return box.run(box.compile("driver.c"), input=script(*lines), **options)

    return run


def test_nested_regions_make_a_call_tree(box, drive):
    drive("begin a", "visit 3 b", "BEGIN c", "visit 2 b", "end c", "END a", "visit 1 b")
    tree = final_report(box, "--tree")
    assert calls(tree) == {("a",): 1, ("a", "b"): 3, ("a", "c"): 1, ("a", "c", "b"): 2, ("b",): 1}
    assert calls(final_report(box)) == {"a": 1, "b": 6, "c": 1}
    job = tree["job"]
    assert (job["state"], job["dropped_events"], job["warnings"]) == ("finished", 0, [])


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_times_lie_between_the_programs_own_readings(box, drive, clock):
    def timed(key, seconds):
        inside = [f"clock {key}1", f"sleep {seconds}", f"clock {key}2"]
        return [f"clock {key}0", "begin nap", *inside, "end nap", f"clock {key}3"]

    at = figures(drive(*timed("s", 0.02), *timed("l", 0.4), env={"PERFD_CLOCK": clock}).stdout)
    nap = regions(final_report(box))["nap"]

    def within(seconds, *keys):
        least = sum(at[f"{key}2"] - at[f"{key}1"] for key in keys)
        most = sum(at[f"{key}3"] - at[f"{key}0"] for key in keys)
        return least * 0.999 <= seconds <= most * 1.001

    assert within(nap["inclusive_s"], "s", "l")
    assert within(nap["shortest_s"], "s")
    assert within(nap["longest_s"], "l")
    if clock == "monotonic":
        used = box.perfctl("sql", box.jobs()[0]["id"], "SELECT clock FROM process").stdout
        assert "monotonic" in used


def test_the_extremes_of_a_running_region_follow_its_calls(box, daemon):
    """Most reports leave them out, and the last one has them all."""
    driver = box.spawn(box.compile("driver.c"))
    for count, seconds in enumerate((0.02, 0.03, 0.025, 0.2, 0.025, 0, 0.025), 1):
        tell(driver, "begin nap", f"sleep {seconds}", "end nap", "visit 1 after")
        live = regions(live_report(box, {"nap": count, "after": count}))["nap"]
    driver.send("exit 0\n")
    final = regions(final_report(box))["nap"]
    assert final["longest_s"] >= 0.2 and not live["estimated"]
    for key in ("shortest_s", "longest_s", "inclusive_s"):
        assert live[key] == pytest.approx(final[key], rel=0.01)


def naive_profile(lines):
    """Calls by path, and whether anything was unbalanced, by the rules in perfd.h."""
    counts, stack, recording, repaired = Counter(), [], True, False
    for verb, name in (line.lower().split() for line in lines):
        open_names = [entry for entry, _ in stack]
        if verb == "recording":
            recording = name == "1"
        elif verb == "begin":
            stack.append((name, recording))
            if recording:
                counts[tuple(entry for entry, recorded in stack if recorded)] += 1
        else:
            repaired |= open_names[-1:] != [name]
            while name in open_names and stack.pop()[0] != name:
                pass
    return dict(counts), repaired or bool(stack)


def random_stream(seed):
    """Odd seeds give streams with mistakes in them."""
    chance, lines, stack = random.Random(seed), ["begin a", "end a"], []
    for _ in range(1500):
        roll, name = chance.random(), chance.choice("abcd")
        if roll < 0.06:
            lines.append(f"recording {int(chance.random() < 0.6)}")
        elif roll < 0.12 and seed % 2:
            lines.append(f"end {name}")
        elif stack and (roll < 0.56 or len(stack) > 12):
            lines.append(f"{chance.choice(['end', 'END'])} {stack.pop()}")
        else:
            lines.append(f"{chance.choice(['begin', 'BEGIN'])} {name}")
            stack.append(name)
    return lines + [f"end {name}" for name in reversed(stack)]


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.sanitize_first(6)
def test_random_streams_match_a_naive_reference(box, drive, seed):
    lines = random_stream(seed)
    drive(*lines)
    expected, repaired = naive_profile(lines)
    tree = final_report(box, "--tree")
    assert calls(tree) == expected
    assert bool(tree["job"]["warnings"]) == repaired
    rows = paths(tree)
    for path, row in rows.items():
        inside = sum(child["inclusive_s"] for key, child in rows.items() if key[:-1] == path)
        if row["kind"] != "root":
            assert row["inclusive_s"] == pytest.approx(row["exclusive_s"] + inside, abs=1e-6)
            assert row["exclusive_s"] >= 0


def test_recording_off_leaves_the_time_with_the_parent(box, drive):
    hidden = ["recording 0", "begin hidden", "recording 1", "sleep 0.2", "visit 1 c", "end hidden"]
    result = drive("begin a", *hidden, "begin b", "recording 0", "end b", "end a")
    assert result.stdout == "was 1\nwas 0\nwas 1\n"
    tree = final_report(box, "--tree")
    assert calls(tree) == {("a",): 1, ("a", "c"): 1, ("a", "b"): 1}
    assert paths(tree)["a",]["exclusive_s"] >= 0.199
    assert tree["job"]["warnings"] == []


def test_an_end_too_many_is_reported_once_by_name(box, drive):
    drive("visit 1 a", *["end stray"] * 500, "visit 2 b")
    report = final_report(box, "--tree")
    assert calls(report) == {("a",): 1, ("b",): 2}
    [warning] = report["job"]["warnings"]
    assert "stray" in warning
    assert "500" in warning


def test_an_end_too_many_leaves_the_open_regions_alone(box, drive):
    drive("begin outer", "end stray", "visit 1 inner", "end outer")
    report = final_report(box, "--tree")
    assert calls(report) == {("outer",): 1, ("outer", "inner"): 1}
    [warning] = report["job"]["warnings"]
    assert "outer" in warning, "the last region begun"


def test_regions_skipped_by_longjmp_are_repaired_and_reported_once(box, daemon):
    box.run(box.compile("shapes.c"), "jumps")
    report = final_report(box, "--tree")
    assert calls(report) == {("try",): 100, ("try", "skipped"): 100, ("afterwards",): 1}
    [warning] = report["job"]["warnings"]
    assert "skipped" in warning


def test_regions_open_at_exit_are_closed_and_flagged(box, drive):
    drive("begin forgotten", "sleep 0.2")
    report = final_report(box)
    assert regions(report)["forgotten"]["inclusive_s"] >= 0.199
    [warning] = report["job"]["warnings"]
    assert "forgotten" in warning


def test_any_string_is_a_name(box, drive):
    names = ["with space", "naïve 計算", "quote\"'\\", "%s%n", "a;b/c,d", "\x1b[31m", "x" * 1000]
    drive(*(f"visit 2 {name}" for name in names))
    assert calls(final_report(box)) == dict.fromkeys(names, 2)


def test_odd_names_cost_no_other_region_its_count(box, drive):
    odd = ["", "\udcff\udcfe not UTF-8", "y" * 1_000_000]
    drive("begin a", *(f"visit 2 {name}" for name in odd), "visit 3 b", "end a")
    report = final_report(box, "--tree")
    assert calls(report)["a", "b"] == 3
    assert sum(calls(report).values()) + report["job"]["dropped_events"] == 10


def test_null_arguments_are_harmless(box, daemon):
    box.run(box.compile("shapes.c"), "null-arguments")
    counts = calls(final_report(box, "--tree"))
    assert (counts["outer",], counts["afterwards",]) == (1, 1)


def test_parameters_split_a_region(box, drive):
    def solve(*inside):
        return ["begin solve", *inside, "visit 1 inner", "end solve"]

    drive(
        *solve("int n 64"),
        *solve("int n 64"),
        *solve("int n -9223372036854775808"),
        *solve("string method cg", "string method gmres"),
        *solve(),
    )
    tree = final_report(box, "--tree")
    assert calls(tree) == {
        ("solve",): 5,
        ("solve", "inner"): 1,
        ("solve", "solve [n=64]"): 2,
        ("solve", "solve [n=64]", "inner"): 2,
        ("solve", "solve [n=-9223372036854775808]"): 1,
        ("solve", "solve [n=-9223372036854775808]", "inner"): 1,
        ("solve", "solve [method=cg]"): 1,
        ("solve", "solve [method=gmres]"): 1,
        ("solve", "solve [method=gmres]", "inner"): 1,
    }
    assert tree["job"]["warnings"] == []


def test_work_is_booked_on_the_open_region(box, drive):
    ignored = ["work -5 -5", "work nan nan", "work inf inf"]
    drive("begin a", "work 10 1", "begin b", "work 200 20", "work 300 30", *ignored, "end a")
    rows = regions(final_report(box))
    assert rows["a"]["counters"]["flops"] == {"inclusive": 510, "exclusive": 10}
    assert rows["b"]["counters"]["work_bytes"] == {"inclusive": 50, "exclusive": 50}


def test_counters_and_metadata_describe_the_process(box, drive):
    samples = [f"counter residual {value}" for value in (4, -1, "nan", "inf", 3)]
    drive(*samples, "metadata solver cg", "metadata solver gmres", "metadata grid 64 x 64")
    box.wait_job("finished")
    [rank] = box.json("ranks")["ranks"]
    expected = {"last": 3, "samples": 3, "mean": 2, "min": -1, "max": 4}
    [counter] = rank["counters"]
    assert counter["name"] == "residual"
    assert {key: counter[key] for key in expected} == expected
    assert rank["metadata"].items() >= {"solver": "gmres", "grid": "64 x 64"}.items()


def test_the_scope_guard_follows_exceptions(box, daemon):
    assert box.run(box.compile("scope.cpp")).stdout == "caught 5\n"
    tree = final_report(box, "--tree")
    assert calls(tree) == {
        ("constructor",): 1,
        ("outer",): 10,
        ("outer", "middle"): 10,
        ("outer", "middle", "inner"): 10,
        ("outer", "middle", "catch"): 5,
        ("destructor",): 1,
    }
    assert tree["job"]["warnings"] == []


def test_a_live_answer_is_fresh_and_counts_open_regions(box, daemon):
    driver = box.spawn(box.compile("driver.c"))
    tell(driver, "clock before", "begin open", "clock after")
    at = figures(driver.stdout)
    live_report(box, {"open": 1})
    ages = []
    while len(ages) < 9 or time.monotonic() < at["after"] + 1.5:
        asked = time.monotonic()
        report = box.json("report")
        seconds = regions(report)["open"]["inclusive_s"]
        assert report["job"]["state"] == "running"
        assert seconds <= (time.monotonic() - at["before"]) * 1.001
        ages.append(asked - (at["after"] + seconds))
    # Not the very worst, which a stall of the whole machine would decide.
    assert sorted(ages)[len(ages) * 3 // 4] <= 0.5


def test_the_last_seconds_leave_out_what_came_before(box, daemon):
    driver = box.spawn(box.compile("driver.c"))
    tell(driver, "visit 7 early", "begin open")
    live_report(box, {"early": 7})
    wait_for(lambda: regions(box.json("report"))["open"]["inclusive_s"] > 1.6, "time to pass")

    def covers_a_second():
        """A window starts at a report, and a busy machine may leave a gap between two."""
        recent = regions(box.json("report", "--last", "1s"))
        return recent if recent["open"]["inclusive_s"] == pytest.approx(1, abs=0.25) else None

    assert "early" not in wait_for(covers_a_second)


def test_process_counters_match_known_amounts(box, daemon):
    truth = figures(box.run(box.compile("surroundings.c"), "consumes").stdout)
    box.wait_job("finished")
    [rank] = box.json("ranks")["ranks"]
    assert rank["cpu_s"] == pytest.approx(truth["cpu_s"], abs=0.05)
    assert rank["minor_faults"] == pytest.approx(truth["minor_faults"], rel=0.1)
    assert 200 <= rank["voluntary_switches"] <= truth["voluntary_switches"] + 20
    assert 64 << 20 <= rank["rss_bytes"] <= (128 if box.sanitized else 80) << 20
    assert rank["io_written_bytes"] == pytest.approx(8 << 20, abs=1000)
    assert rank["io_read_bytes"] == pytest.approx(20 << 20, rel=0.02)


def test_run_queue_wait_counts_all_threads(box, daemon):
    program = box.spawn(box.compile("surroundings.c"), "contends")
    program.expect("ready")
    wait_for(box.jobs, "the job")

    def waited():
        return sum(rank["run_queue_s"] or 0 for rank in box.json("ranks")["ranks"])

    wait_for(lambda: waited() >= 0.5, "each thread to have waited for the other's 0.3 s")
    assert waited() <= 2 * box.jobs()[0]["wall_s"]


@pytest.mark.parametrize("variable", ["PERFD_MEMORY", "PERFD_CLOCK", "PERFD_SLICE"])
def test_a_bad_setting_is_named_and_the_default_used(box, drive, variable):
    assert drive("visit 3 a", env={variable: "plenty"}).stdout == ""
    report = final_report(box)
    assert calls(report) == {"a": 3}
    assert any(variable in warning for warning in report["job"]["warnings"])


def symbols(library):
    command = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", library]
    names = subprocess.check_output(command, text=True).split()
    return {name for name in names if not name.startswith(("perfd_", "__odr_asan"))}


def test_the_core_exports_only_its_own_names(installation):
    assert symbols(installation.lib / "libperfd.so") == set()


def test_the_process_adapter_exports_only_what_it_interposes(installation):
    libc = subprocess.check_output(["gcc", "-print-file-name=libc.so.6"], text=True).strip()
    exported = symbols(installation.lib / "libperfd-process.so")
    assert exported >= {"execve", "_exit", "sigaction", "signal", "dlclose", "unshare"}
    assert exported <= {name.partition("@")[0] for name in symbols(libc)}


def test_the_client_brings_no_other_library_into_the_program(box, daemon):
    def libraries(pid):
        with open(f"/proc/{pid}/maps") as maps:
            return {line.split("/")[-1].split(".so")[0] for line in maps if ".so" in line}

    driver, bare = box.spawn(box.compile("driver.c")), box.spawn("cat")
    tell(driver, "visit 1 a")
    live_report(box, {"a": 1})
    added = libraries(driver.pid) - libraries(bare.pid) - {"libperfd", "libperfd-process"}
    assert added == ({"libubsan", "libstdc++"} if box.sanitized else set())
