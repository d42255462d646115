"""Chosen counters, against events whose number the program knows."""

import csv
import io
import os
import re
from pathlib import Path

import pytest

from harness import mpirun, need, paths, regions, wait_for
from harness.scenarios import live_report

ITEMS = "sde:::lib::items"
FAULTS = ("page_faults", "perf::PAGE-FAULTS")
WARM = "in:warm touch:1 burn:1 nap:1 out:warm\n"
NO_SAMPLES = "--no-sample"  # a sample can be the first to touch a page of perfd's


@pytest.fixture
def program(box):
    return box.compile("counting.c", flags=["-lsde", "-lpapi", "-pthread", "-Wl,-z,now"])


def kernel(box, *flags):
    return box.compile("counting_kernel.c", link=None, flags=["-shared", "-fPIC", *flags])


def preloading(box, library):
    return {"LD_PRELOAD": f"{box.env.get('LD_PRELOAD', '')} {library}".strip()}


def start(box, program, *options, **more):
    job = box.spawn("perfctl", "run", NO_SAMPLES, *options, "--", program, **more)
    do(job, "define " + WARM.strip())
    live_report(box, {"warm": 1})
    return job


def do(job, line):
    count = job.stdout.count("done") + 1
    job.send(f"{line}\nsay:done\n")
    job.expect("done", count)


def run(box, program, counters, patterns, script, *options, sampled=False, **more):
    options += () if sampled else (NO_SAMPLES,)
    options += ("--counter-regions", patterns) if patterns else ()
    command = ("run", "--counters", counters, *options, "--", program)
    return box.perfctl(*command, input=WARM + script + "\n", **more)


def amounts(row, name):
    return row["counters"][name]["inclusive"], row["counters"][name]["exclusive"]


def counted(result):
    return {row["name"]: row for row in result["counted"]}


def close_to(box, pages):
    """The sanitizers' own stacks and shadow cause a few faults."""
    return pytest.approx(pages, abs=50 if box.sanitized else 0)


def test_sde_counts_are_exact_by_region_and_path(box, program):
    script = "define add:1 in:a add:10 in:b add:100 in:a add:1000 out:a out:b add:10 out:a add:2"
    run(box, program, f"{ITEMS},sde:::lib::weight", "*", script + " in:idle out:idle")
    report = box.json("report")
    rows = regions(report)
    assert amounts(rows["a"], ITEMS) == (1120, 1020)
    assert amounts(rows["b"], ITEMS) == (1100, 100)
    assert amounts(rows["idle"], ITEMS) == (0, 0)
    assert amounts(rows["warm"], ITEMS) == (None, None)
    assert amounts(rows["b"], "sde:::lib::weight") == (275, 25)
    assert not rows["a"]["counters"][ITEMS]["partial"]
    assert amounts(paths(box.json("report", "--tree"))["a", "b", "a"], ITEMS) == (1000, 1000)
    assert counted(report)[ITEMS]["total"] == 1123
    assert report["job"]["warnings"] == []


def test_counts_stay_exact_while_the_reporter_samples(box, program):
    run(box, program, ITEMS, "*", "define in:a repeat:1000000 out:a", "--slice", "10ms")
    rows = regions(box.json("report"))
    assert amounts(rows["short"], ITEMS) == (3_000_000, 3_000_000)
    assert amounts(rows["a"], ITEMS) == (4_000_000, 1_000_000)
    assert not rows["short"]["estimated"]
    assert not rows["short"]["counters"][ITEMS]["partial"]


def test_regions_that_were_not_read_have_no_count(box, program):
    script = "define in:top in:solve add:5 in:help add:7 in:solver add:9 out:solver out:help"
    run(box, program, ITEMS, "solv*,!solved", script + " out:solve in:solved out:solved out:top")
    rows = regions(box.json("report"))
    assert amounts(rows["solve"], ITEMS) == (21, None)
    assert amounts(rows["solver"], ITEMS) == (9, 9)
    for name in ("top", "help", "solved"):
        assert amounts(rows[name], ITEMS) == (None, None)
    assert "<21" in box.perfctl("report").stdout
    lines = {
        row["name"]: row
        for row in csv.DictReader(io.StringIO(box.perfctl("report", "--csv").stdout))
    }
    assert (lines["solve"][f"{ITEMS}_inclusive"], lines["solve"][f"{ITEMS}_exclusive"]) == (
        "21",
        "",
    )
    assert lines["solve"][f"{ITEMS}_estimated"] == "false"


@pytest.mark.parametrize("name", FAULTS)
def test_touching_pages_gives_as_many_faults_in_each_thread(box, program, name):
    script = (
        "in:a touch:1000 out:a in:b touch:777 out:b\nthread in:w touch:1 out:w in:c touch:300 out:c"
    )
    run(box, program, name, "*", script)
    rows = regions(box.json("report", "--by-thread"))
    assert amounts(rows["a"], name)[0] == close_to(box, 1000)
    assert amounts(rows["b"], name)[1] == close_to(box, 777)
    assert amounts(rows["c"]["by_thread"]["0.1"], name)[1] == close_to(box, 300)


@pytest.mark.parametrize("name", FAULTS)
def test_sampling_counts_threads_without_events_and_no_region(box, program, name):
    run(box, program, name, None, "in:a touch:3000 out:a\nthread touch:5000")
    report = box.json("report")
    assert 8000 <= counted(report)[name]["total"] < 8600
    assert amounts(regions(report)["a"], name) == (None, None)
    assert 3000 <= amounts(regions(report)["(root)"], name)[0] < 3600
    assert counted(box.json("ranks")["ranks"][0])[name] == counted(report)[name]
    assert box.json("sql", "SELECT total FROM counted")["rows"] == [
        {"total": counted(report)[name]["total"]}
    ]


def test_software_counters_need_no_permission_and_no_papi(box, program):
    script = "in:a burn:50 out:a in:b nap:20 out:b"
    refusing = preloading(box, kernel(box, "-DREFUSE"))
    done = run(box, program, "Software, perf::TASK-CLOCK", "*", script, env=refusing)
    rows = regions(box.json("report"))
    assert 50e6 <= amounts(rows["a"], "task_clock")[0] < 70e6
    assert amounts(rows["b"], "task_clock")[0] < 20e6
    assert amounts(rows["b"], "context_switches")[0] >= 20
    assert amounts(rows["a"], "perf::TASK-CLOCK") == (None, None)
    assert done.stderr.count("perf_event_open is not allowed") == 1
    maps = box.perfctl("run", "--counters", "software", "--", "cat", "/proc/self/maps").stdout
    assert "/papi.so" not in maps
    assert "libpapi" not in maps


@pytest.mark.parametrize("name", FAULTS)
def test_a_blocked_thread_is_sampled(box, program, name):
    job = start(box, program, "--counters", name, "--counter-regions", "*")
    do(job, "in:open touch:2000")

    def seen():
        row = regions(box.json("report")).get("open")
        return row and (amounts(row, name)[0] or 0) >= 2000

    wait_for(seen)
    wait_for(lambda: counted(box.json("ranks", "--last", "200ms")["ranks"][0])[name]["total"] == 0)
    assert amounts(regions(box.json("report", "--last", "200ms"))["open"], name) == (0, 0)


def test_the_set_changes_on_a_running_job(box, program):
    job = start(box, program)
    do(job, "in:outer in:a add:1 nap:20 out:a")
    assert "for rank 0" in box.perfctl("counters", "set", ITEMS, "--regions", "*").stdout
    do(job, "add:20 in:a add:300 out:a")
    box.perfctl("counters", "set", "perf::PAGE-FAULTS", "--regions", "a,b")
    do(job, "in:a add:4000 out:a in:b touch:500 out:b")
    box.perfctl("counters", "off")
    do(job, "in:b touch:600 out:b in:c out:c")
    wait_for(
        lambda: (
            counted(box.perfctl("counters", "show", "--json", "--last", "200ms").json())[FAULTS[1]][
                "total"
            ]
            is None
        )
    )
    assert amounts(regions(box.json("report", "--last", "200ms"))["outer"], ITEMS) == (None, None)
    do(job, "out:outer")
    job.wait()
    rows = regions(box.json("report"))
    assert amounts(rows["a"], ITEMS) == (300, 300)
    assert rows["a"]["counters"][ITEMS]["partial"]
    assert amounts(rows["outer"], ITEMS)[0] == 320
    assert 500 <= amounts(rows["b"], FAULTS[1])[0] < 550
    assert amounts(rows["c"], FAULTS[1]) == (None, None)


def test_a_choice_outlives_its_daemon(box, program):
    job = start(box, program)
    box.perfctl("counters", "set", ITEMS, "--regions", "*")
    do(job, "in:a add:5 out:a")
    box.stop_daemon()
    do(job, "in:a add:6 out:a")
    wait_for(lambda: box.perfctl("counters", "set", ITEMS, check=False).returncode == 0)
    job.wait()
    assert amounts(regions(box.json("report"))["a"], ITEMS) == (11, 11)


def test_unavailable_counters_are_null_and_reported_once(box, program):
    missing = ["sde:::lib::absent", "nosuch:::event"]
    launch = [*mpirun(2), program]
    done = box.perfctl(
        "run", "--counters", ",".join([*missing, "task_clock"]), "--", *launch, input=WARM
    )
    report = box.json("report", "--by-rank")
    for name, reason in zip(
        missing, ["has registered", "without the component nosuch"], strict=True
    ):
        assert counted(report)[name]["total"] is None
        assert reason in counted(report)[name]["unavailable"]
        assert done.stderr.count(f"ranks 0-1: {name} is unavailable") == 1
        assert amounts(regions(report)["(root)"]["by_rank"]["1"], name) == (None, None)
    by_rank = [counted(row)["task_clock"]["total"] for row in box.json("ranks")["ranks"]]
    assert counted(report)["task_clock"]["total"] == sum(by_rank) > 0
    row = next(csv.DictReader(io.StringIO(box.perfctl("ranks", "--csv").stdout)))
    assert (row[missing[0]], row["task_clock"]) == ("", str(by_rank[0]))


def has_pmu(box):
    return "PAPI_TOT_INS" in {row["name"] for row in box.json("counters")["counters"]}


def test_without_a_pmu_the_job_runs_on(box, program):
    if has_pmu(box):
        pytest.skip("this machine has a PMU")
    done = run(box, program, "ipc,page_faults", "*", "in:a touch:10 out:a")
    assert done.stderr.count("PAPI_TOT_INS, PAPI_TOT_CYC, PAPI_RES_STL are unavailable") == 1
    row = regions(box.json("report"))["a"]
    assert amounts(row, "PAPI_TOT_CYC") == (None, None)
    assert amounts(row, "page_faults")[0] >= 10


def test_a_pmu_counts_instructions_in_proportion(box, program):
    if not has_pmu(box):
        pytest.skip("this machine has no PMU")
    script = "in:a repeat:1000000 out:a in:b repeat:3000000 out:b"
    run(box, program, "PAPI_TOT_INS", "a,b", script)
    rows = regions(box.json("report"))
    assert amounts(rows["b"], "PAPI_TOT_INS")[0] == pytest.approx(
        3 * amounts(rows["a"], "PAPI_TOT_INS")[0], rel=0.02
    )
    run(box, program, "ipc,cache,flops,branch", "a,b", script)
    crowded = regions(box.json("report"))["b"]["counters"]["PAPI_TOT_INS"]
    assert crowded["inclusive"] == pytest.approx(amounts(rows["b"], "PAPI_TOT_INS")[0], rel=0.2)


def test_presets_reach_the_kernel(box, program):
    run(
        box,
        program,
        "papi_tot_ins",
        "*",
        "in:a touch:600 out:a",
        env=preloading(box, kernel(box, "-DPMU")),
    )
    assert amounts(regions(box.json("report"))["a"], "PAPI_TOT_INS")[0] == close_to(box, 600)


def test_derived_events_follow_papis_formulas(box, program):
    listing = box.run(need("papi_component_avail")).stdout.partition("Active components")[2]
    pmus = re.search(r"perf_event .*\n.*\n.*PMUs supported: (.*)", listing)
    if not pmus:
        pytest.skip("PAPI does not know this processor, and so reads no definitions")
    terms = "perf::PAGE-FAULTS,perf::MINOR-FAULTS"
    formulas = {
        "BOTH": "ADD",
        "NEITHER": "SUB",
        "NINE": "POSTFIX,N0|N1|8|*|+|",
        "RATIO": "POSTFIX,N0|N1|/|",
    }
    (box.work / "events").write_text(
        "".join(f"CPU,{pmu}\n" for pmu in pmus[1].split(", "))
        + "".join(f"EVENT,{name},DERIVED_{how},{terms}\n" for name, how in formulas.items())
    )
    run(
        box,
        program,
        ",".join(formulas),
        "*",
        "in:a touch:1000 out:a",
        env={"PAPI_USER_EVENTS_FILE": "events"},
    )
    row = regions(box.json("report"))["a"]
    assert [amounts(row, name)[0] for name in formulas] == [
        *(pytest.approx(n, rel=0.05 * box.sanitized) for n in (2000, 0, 9000)),
        None,
    ]


def test_multiplexed_counts_are_scaled_and_marked(box, program):
    halving = preloading(box, kernel(box, "-DHALF"))
    done = run(box, program, ",".join(FAULTS), "*", "in:a touch:4000 out:a", env=halving)
    report = box.json("report")
    exact, scaled = (regions(report)["a"]["counters"][name] for name in FAULTS)
    assert scaled["inclusive"] == pytest.approx(4000, rel=0.02)
    assert (exact["estimated"], scaled["estimated"]) == (False, True)
    assert counted(report)[FAULTS[1]]["estimated"]
    assert done.stderr.count("were multiplexed") == 1
    assert f"~{scaled['inclusive']:,}" in box.perfctl("report").stdout


def test_a_program_keeps_its_own_papi(box, program):
    own = "start:perf::PAGE-FAULTS in:{0} touch:{1} out:{0} stop"
    script = "\n".join(
        [own.format("a", 1000), own.format("b", 2000), "fork " + own.format("c", 3000)]
    )
    done = run(box, program, FAULTS[1], "*", script, env=preloading(box, kernel(box)))
    rows = regions(box.json("report"))
    owns = [int(line.split()[1]) for line in done.stdout.splitlines()]
    for name, pages, seen in zip("abc", (1000, 2000, 3000), owns, strict=True):
        assert pages <= amounts(rows[name], FAULTS[1])[0] <= seen < pages + 200


def test_counting_can_begin_after_the_programs_papi(box, program):
    job = start(box, program, env=preloading(box, kernel(box)))
    do(job, "start:perf::PAGE-FAULTS touch:1000")
    box.perfctl("counters", "set", f"{FAULTS[1]},{ITEMS}", "--regions", "a")
    do(job, "touch:1000 stop in:a add:8 out:a")
    assert 2000 <= int(job.wait().stdout.split("own ")[1].split()[0]) < 2300
    assert amounts(regions(box.json("report"))["a"], ITEMS) == (8, 8)


def test_a_forked_child_counts_only_its_own(box, program):
    script = "define in:a add:5 out:a\nfork in:b add:70 out:b\nin:a add:1 out:a"
    run(box, program, ITEMS, "*", script)
    assert [counted(row)[ITEMS]["total"] for row in box.json("ranks")["ranks"]] == [6, 70]


def test_closed_descriptors_are_noticed_and_never_read(box, program):
    script = "in:a reuse:0 out:a in:b touch:400 out:b reuse:1"
    run(box, program, FAULTS[1], "*", script)
    assert amounts(regions(box.json("report"))["b"], FAULTS[1])[0] == close_to(box, 400)


def test_threads_that_come_and_go_leave_no_descriptor(box, program):
    job = start(box, program, "--counters", FAULTS[1], "--counter-regions", "a")
    do(job, "\n".join(["thread in:a touch:20 out:a"] * 100))
    pid = box.json("ranks")["ranks"][0]["pid"]
    assert len(list(Path(f"/proc/{pid}/task").glob("*/fd/*"))) < 15
    job.wait()
    assert (
        2000
        <= amounts(regions(box.json("report"))["a"], FAULTS[1])[0]
        < 2000 * (1.2 + box.sanitized)
    )


def test_counting_goes_on_when_the_reporter_starts_again(box, program):
    job = start(box, program, "--counters", FAULTS[1])
    do(job, "unshare")

    def counts_again():
        do(job, "touch:1000")
        return (counted(box.json("report"))[FAULTS[1]]["total"] or 0) > 1000

    wait_for(counts_again)


def test_readings_and_samples_reach_otf2(box, program):
    script = "define add:7 in:a add:35 out:a"
    run(box, program, f"{ITEMS},task_clock", "a", script, "--trace", "-o", "traced")
    events = box.run(need("otf2-print"), "-Werror", "traced/traces.otf2").stdout
    before = rf'"{ITEMS}"[^;]*; \w+; (\d+)\).*\n(?:METRIC.*\n)*(ENTER|LEAVE) .*"a"'
    assert re.findall(before, events) == [("7", "ENTER"), ("42", "LEAVE")]
    assert events.count('"task_clock"') > 2


def test_a_program_started_directly_follows_the_variables(box, daemon, program):
    meant = {
        "PAPI_TOT_INZ": "PAPI_TOT_INS",
        "cahce": "cache",
        "TOT_CYC": "PAPI_TOT_CYC",
        "perf::TASK-CLOK": "perf::TASK-CLOCK",
    }
    names = ",".join(["page-faults", *meant])
    settings = {"PERFD_COUNTERS": names, "PERFD_COUNTER_REGIONS": "a"}
    job = box.spawn(program, env=settings)
    do(job, WARM + "in:a touch:90 out:a")
    wait_for(lambda: str(box.jobs()).count("did you mean") == len(meant))
    job.wait()
    assert_corrected(box.wait_job("finished")["warnings"], names, meant)
    assert 90 <= amounts(regions(box.json("report"))["a"], "page_faults")[0] < 150


def assert_corrected(warnings, names, meant):
    for warning, (typed, right) in zip(warnings, meant.items(), strict=True):
        assert warning.startswith(f"{typed} is unavailable")
        column = names.index(typed) + 1
        assert warning.endswith(f"(column {column} of the list; did you mean {right}?)")


def test_a_misspelt_sde_name_gets_its_place_and_the_registered_one(box, program):
    meant = {
        "sde:::lib::itmes": ITEMS,
        "sde:::lib::itmez": ITEMS,
        "sde:::lbi::weight": "sde:::lib::weight",
    }
    names = ",".join(["software", *meant])
    run(box, program, names, None, "define")
    assert_corrected(box.json("report")["job"]["warnings"], names, meant)


def test_a_withdrawn_sde_event_leaves_a_partial_total(box, program):
    script = "define in:a add:5 out:a withdraw:weight in:b add:70 out:b"
    done = run(box, program, f"{ITEMS},sde:::lib::weight", "*", script)
    report = box.json("report")
    assert [amounts(regions(report)[name], ITEMS)[0] for name in "ab"] == [5, None]
    assert [counted(report)[ITEMS][key] for key in ("total", "partial")] == [5, True]
    assert done.stderr.count("are incomplete: the program withdrew") == 1


def test_threads_past_the_limit_on_descriptors_leave_a_partial_total(box, program):
    options = [NO_SAMPLES, "--counters", ",".join(FAULTS)]
    script = WARM + "thread " * 50 + "touch:3000\n"
    done = box.perfctl("run", *options, "--", "prlimit", "--nofile=64", program, input=script)
    exact, short = (counted(box.json("report"))[name] for name in FAULTS)
    assert exact["total"] > 3000
    assert short["total"] < exact["total"] - 2500
    assert short["partial"]
    assert done.stderr.count(f"{FAULTS[1]} is incomplete") == 1


def test_the_root_keeps_its_counts_when_samples_split_it(box, program):
    run(box, program, "page_faults", "*", "touch:2000 burn:200", sampled=True)
    report = box.perfctl("report", "--wide").stdout
    faults = amounts(regions(box.json("report"))["(root)"], "page_faults")[1]
    assert "sampled" in report
    assert re.search(rf"<{faults:,}\*? .*\(root\)", report)


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("ipc,PAPI_TOT_INZ", ':5: unknown counter "PAPI_TOT_INZ" (did you mean PAPI_TOT_INS?)'),
        ("TOT_CYC", ':1: unknown counter "TOT_CYC" (did you mean PAPI_TOT_CYC?)'),
        ("task_clock, cahce", ':13: unknown counter "cahce" (did you mean cache?)'),
        ("page_fault", "(did you mean page_faults?)"),
        ("PAPI_NOTHING_LIKE_IT", "perfctl counters --all lists"),
        ("perf::NOTHING", 'unknown counter "perf::NOTHING"'),
        (",", "must be a list"),
        (",".join(f"sde:::a::b{i}" for i in range(33)), "at most 32 counters"),
    ],
)
def test_a_wrong_name_is_refused_before_the_job_starts(box, typed, complaint):
    for command in (["run", "--counters", typed, "--", "touch", "ran"], ["counters", "set", typed]):
        done = box.perfctl(*command, check=False)
        assert done.returncode == 2
        assert complaint in done.stderr
    assert not os.listdir(box.work)


def test_the_list_says_what_works_and_perfctl_loads_no_papi(box):
    everything = box.json("counters", "--all")
    working = {row["name"] for row in everything["counters"] if not row["unavailable"]}
    assert {"task_clock", "page_faults", "context_switches"} <= working
    assert sum(row["component"] == "preset" for row in everything["counters"]) >= 100
    groups = {row["name"] for row in everything["groups"]}
    assert groups >= {"ipc", "cache", "flops", "memory", "branch", "energy"}
    assert "3 of 3" in box.perfctl("counters").stdout
    assert "libpapi" not in box.run("ldd", Path(box.installation.bin) / "perfctl").stdout
