"""Filters on Kokkos events: what is recorded, what is fenced, and which tool gets which kernel."""

import re
from collections import Counter

import pytest

from harness import PROJECT, calls, mpirun, paths, shared_path, wait_for
from kits.kokkos_kit import counters, host, play, real_program, record, said, solver, tool

KERNEL_KINDS = ("parallel_for", "parallel_reduce", "parallel_scan", "deep_copy", "fence")


def kernel_calls(run):
    found = Counter()
    for row in run.tree["paths"]:
        if row["kind"] in KERNEL_KINDS:
            found[row["name"]] += row["calls"]
    return found


@pytest.mark.plain_only
def test_the_example_filter_selects_exactly_under_mpi(box):
    ranks, iterations, cells = 2, 4, 100
    rules = (PROJECT / "examples/kokkos/cg.filter").read_text()
    run = record(box, *mpirun(ranks), solver(box), 120, iterations, cells, rules=rules)
    assert kernel_calls(run) == {
        "axpby": ranks * 11 * (3 * iterations + 1),
        "dot": ranks * 5 * (2 * iterations + 1),
        "spmv": ranks * 11 * iterations,
    }
    assert calls(run.tree)["timestep",] == ranks * 11
    in_use = counters(run.tree)["kokkos.bytes_in_use:Host"]
    assert in_use["max"] - in_use["last"] == 8 * (4 * (cells + 2) + 4)
    assert run.warnings == []


def test_the_filter_of_the_specification_works_on_the_solver(box):
    text = shared_path("FILTERS.md").read_text().split("## Meaning")[0]
    rules = "\n".join(re.findall(r"^    (.*)", text, re.MULTILINE))
    (box.work / "libkp_kernel_timer.so").symlink_to(tool(box, "a"))
    env = {"LD_LIBRARY_PATH": box.work}
    run = record(box, *mpirun(1), solver(box), 120, 4, 100, rules=rules, env=env)
    assert kernel_calls(run) == {"dot": 11 * 9, "spmv": 11 * 4}
    assert run.kernels_of("a") == ["spmv"] * 11 * 4
    assert run.said("a").count("push timestep") == run.said("a").count("pop") // 2 == 120


def test_a_filter_matches_the_demangled_name(box):
    run = record(box, real_program(box), rules="physics::Push<double.*\n.* [ type deep_copy ]\n")
    assert kernel_calls(run) == {"physics::Push<double, 3>": 1, "deep_copy Host -> Host": 1}


@pytest.mark.parametrize(
    ("rules", "fenced"),
    [
        ("a", "a"),
        ("exclude a", "b"),
        ("global_fencing off", ""),
        ("global_fencing off\na\nb [ fence on ]", "b"),
        ("a [ fence off ]\nb", "b"),
        ("a [ fence off ]\n. [ fence on ] [ type parallel_for ]\nb [ fence off ]", "a"),
    ],
)
def test_the_filter_decides_the_fences(box, rules, fenced):
    run = play(box, "for a, say a, reduce b, say b", rules=rules)
    expected = [word for name in "ab" for word in ["fence"] * 2 * (name in fenced) + [name]]
    assert run.said("host") == expected


def test_a_fenced_kernel_has_its_own_time_and_an_unfenced_one_its_launch(box):
    script = "push step, queue 400 skipped, queue 0 launched, queue 50 timed, pop"
    rows = paths(play(box, script, rules="timed\nlaunched [ fence off ]").tree)
    assert rows["step",]["inclusive_s"] >= 0.449
    assert 0.049 <= rows["step", "timed"]["inclusive_s"] < 0.4
    assert rows["step", "launched"]["inclusive_s"] < 0.4


def test_each_tool_gets_the_kernels_of_its_rules_once(box):
    a, b, c = (tool(box, name, "NO_FENCES") for name in "abc")
    rules = f"""
        load_tool [first {a}]
        load_tool [second {b}]
        load_tool [again {a}]
        x tool first
        x tool again tool second
        y tool second tool perfd
        z
    """
    script = "push r, begin x, reduce y, scan z, for w, end, fence mine, pop"
    run = play(box, script, rules=rules, tools=[c])
    assert [run.kernels_of(name) for name in "abc"] == [["x"], ["x", "y"], ["y", "z"]]
    assert kernel_calls(run) == {"y": 1, "z": 1}
    assert run.said("b")[2:] == [
        "push r",
        "begin for 2000 2000001 x",
        "begin reduce 2001 2000001 y",
        "end 2001",
        "end 2000",
        "begin fence 2002 2000001 mine",
        "end 2002",
        "pop",
        "finalize",
    ]


def test_only_a_listed_tool_overrules_the_filters_fences(box):
    path, script = tool(box, "a"), "push r, for x, for y, pop"
    assert play(box, script, rules="global_fencing off\nx", tools=[path]).fences == 4
    rules = f"global_fencing off\nload_tool [t {path}]\nx tool t"
    assert play(box, script, rules=rules).fences == 0


def test_a_missing_tool_of_the_filter_is_a_warning(box):
    run = play(box, "for x", rules="load_tool [t libabsent.so]\nx tool t tool perfd")
    assert kernel_calls(run) == {"x": 1}
    assert any("libabsent.so was not loaded" in warning for warning in run.warnings)


def test_a_live_change_leaves_an_open_kernel_as_it_was_decided(box):
    (box.work / "first").write_text(f"load_tool [t {tool(box, 'a')}]\nold tool t tool perfd\n")
    (box.work / "second").write_text("new tool t tool perfd [ fence off ]\n")
    box.start_daemon()
    job = box.spawn("perfctl", "run", "--filter", "first", "-o", "live", "--", host(box))
    job.send("for new\nbegin old\n")
    job_id = box.wait_job("running")["id"]
    wait_for(lambda: "old" in calls(box.json("report")))
    box.perfctl("filter", "set", job_id, "second")
    job.send("end\nfor old\nrepeat 3 for new\n")
    stdout = job.wait().stdout
    assert calls(box.json("report", "--tree", "live")) == {("old",): 1, ("new",): 3}
    assert said(stdout, "host") == ["fence"] * 2
    ends = [line for line in said(stdout, "a") if line.startswith("end")]
    assert ends == [f"end {1000 + i}" for i in range(4)]
