"""Filters under threads, fork, MPI, OpenMP and wrapped libraries, and at their limits."""

import itertools
import random
import re
from pathlib import Path

import pytest

from harness import calls, mpirun
from kits.wrapping import SOURCES, build_library

HOOKS = ("-finstrument-functions", "-finstrument-functions-exclude-file-list=/usr/", "-fopenmp")
BYTES_MAX = 4 << 20


def situations(box):
    return box.compile("filter_situations.cpp", link="perfd-compiler", flags=HOOKS)


def saved(box, *lines):
    path = box.work / "test.filter"
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def set_filter(box, *lines):
    box.perfctl("filter", "set", box.jobs()[0]["id"], saved(box, *lines), "--timeout", "60s")


class Outcome:
    """What the latest job has to show."""

    def __init__(self, box):
        report = box.json("report", "--tree")
        self.tree = {"/".join(path).replace("app::", ""): n for path, n in calls(report).items()}
        self.calls = calls(box.json("report"))
        self.unrecorded = {row["name"]: row["unrecorded_calls"] for row in report["filtered"]}
        self.warnings = report["job"]["warnings"]
        self.dropped_events = report["job"]["dropped_events"]
        filters = box.perfctl("filter", "show", "--json").json()["filters"]
        self.hits = [rule["hits"] for rule in filters[-1]["rules"] or ()]


def record(box, lines, *command, options=(), **settings):
    box.perfctl("run", "--filter", saved(box, *lines), *options, "--", *command, **settings)
    outcome = Outcome(box)
    assert outcome.warnings == []
    return outcome


def start(box, *command, **settings):
    box.start_daemon()
    process = box.spawn(*command, env={"PERFD_SLICE": "10ms", **settings})
    if command[0].name == "driver":
        process.send("visit 1 first\n")
    box.wait_job("running")
    return process


def finish(box, process):
    process.wait()
    box.wait_job("finished")
    return Outcome(box)


def obey(driver, *lines):
    """Returns when programs/driver.c has made the calls."""
    done = driver.stdout.count("done")
    driver.send("".join(f"{line}\n" for line in [*lines, "say done"]))
    driver.expect("done", done + 1)


def test_threads_share_call_numbers_and_instances(box):
    rules = ["app::leaf:1001:13000", "app::branch [ region step : 11 : 7010 ]", "exclude inner:3:"]
    outcome = record(box, rules, situations(box), "counted")
    assert outcome.calls == {"step": 20000, "app::branch": 7000, "inner": 2, "app::leaf": 12000}
    assert outcome.unrecorded == {"app::branch": 13000, "inner": 19998, "app::leaf": 8000}
    assert outcome.hits == [12000, 7000, 19998]


FLIPS = [
    ["exclude .*"],
    ["exclude step", "exclude app::leaf"],
    ["app::leaf [ region step : 2 : ] [ region app::branch ]", "exclude inner"],
    ["app::branch [ sequence app::leaf ]", "exclude step [ type region ]"],
    ["global_start [ region app::branch ]", "global_stop [ region inner ]"],
    ["SCOREP_REGION_NAMES_BEGIN EXCLUDE inner *branch* SCOREP_REGION_NAMES_END"],
    ["nothing"],
    [],
]


def test_no_call_is_lost_while_filters_change_under_running_threads(box):
    process = start(box, situations(box), "endless")
    for lines in random.Random(1).sample(FLIPS * 5, 5 * len(FLIPS)):
        set_filter(box, *lines)
    outcome = finish(box, process)
    order = ["step", "app::branch", "inner", "app::leaf"]
    produced = {name: outcome.calls[name] + outcome.unrecorded[name] for name in order}
    assert produced == dict.fromkeys(order, int(process.stdout))
    short = [name.removeprefix("app::") for name in order]
    nested = {"/".join(path) for n in range(1, 5) for path in itertools.combinations(short, n)}
    assert set(outcome.tree) <= nested
    assert outcome.warnings == []


def test_a_forked_child_goes_on_from_its_parents_numbers(box):
    rules = ["exclude outer", "app::leaf:3:6 [ region outer : 2 ]", "exclude step:1"]
    outcome = record(box, rules, situations(box), "fork")
    # The parent has the leaves 3 and 4, and the child 4 to 6.
    assert outcome.tree == {"inner": 1, "step": 13, "step/inner": 13, "step/inner/leaf": 5}
    assert outcome.hits == [2, 5, 1]
    assert outcome.unrecorded == {"outer": 2, "step": 1, "app::branch": 14, "app::leaf": 9}


def test_instances_stay_absolute_when_threads_meet_a_new_filter_together(box):
    process = start(box, situations(box), "twice")
    process.expect("ready")
    set_filter(box, "app::leaf [ region step : 19001 : 30000 ]")
    outcome = finish(box, process)
    assert outcome.calls["app::leaf"] == 20000 + 10000
    assert outcome.hits == [10000]


@pytest.mark.parametrize(
    ("rules", "leaves"),
    [
        (["app::leaf [ region solve ]"], 9),
        (["app::leaf [ region solve : 2 ]"], 3),
        (['app::leaf [ region solve : 2 : 3 ] [ region "omp parallel" ]'], 6),
        (["global_start [ region solve : 3 ]"], 3),
        (["app::leaf [ region solve ]", "exclude solve"], 9),
        (["app::leaf [ region app::team : 4 ]"], 3),
        (["app::leaf [ region setup ] [ region app::team ]", 'exclude "setup|omp .*"'], 3),
        (["app::leaf [ region solve ]", 'exclude "omp .*"'], 9),
    ],
    ids=str,
)
def test_openmp_workers_are_inside_the_regions_that_forked_them(box, rules, leaves):
    settings = {"options": ["--openmp"], "env": {"KMP_BLOCKTIME": 0}}
    assert record(box, rules, situations(box), "teams", **settings).calls["app::leaf"] == leaves


@pytest.mark.parametrize(
    ("rules", "tree"),
    [
        (["app::leaf [ region app::passer ]"], {"guarded": 3, "guarded/leaf": 3}),
        (["app::leaf [ region app::catcher : 2 ]", "exclude guarded"], {"leaf": 2}),
        (["exclude app::.*er", "exclude .* [ region app::thrower ]"], {"guarded": 3, "leaf": 6}),
        (
            ["global_start [ region app::passer ]", "global_stop [ region app::thrower ]"],
            {
                f"passer{path}": 3
                for path in ["", "/guarded", "/guarded/thrower", "/guarded/thrower/leaf"]
            },
        ),
    ],
    ids=["watched", "numbered", "excluding", "switching"],
)
def test_an_exception_leaves_dropped_and_watched_functions(box, rules, tree):
    assert record(box, rules, situations(box), "exceptions").tree == tree


def test_excluded_mpi_calls_keep_their_messages(box):
    ring = box.compile("ring.c", link=None, mpi="openmpi")
    outcome = record(box, ["exclude MPI_Sendrecv:3:", "exclude MPI_Init"], *mpirun(2), ring)
    assert outcome.calls["MPI_Sendrecv"] == 4
    assert outcome.unrecorded == {"MPI_Sendrecv": 16, "MPI_Init": 2}
    assert outcome.hits == [16, 2]
    assert box.json("comm")["pairs"] == [
        {"from": 0, "to": 1, "messages": 10, "bytes": 10_000},
        {"from": 1, "to": 0, "messages": 10, "bytes": 20_000},
    ]


def test_mpi_calls_are_recorded_between_start_and_stop(box):
    rules = ["global_start [ region step : 4 ]", "global_stop [ region step : 6 ]", "nothing"]
    outcome = record(box, rules, *mpirun(2), box.compile("stepper.c", mpi="openmpi"), input="10\n")
    assert outcome.tree == {"step": 6, "step/MPI_Sendrecv": 6}
    assert outcome.hits == [2, 2, 0]
    assert box.jobs()[0]["ranks"] == 2


def test_a_wrapped_library_is_selected_from_and_encloses(box):
    library = build_library(box, "shapes.c", "libshapes.so")
    box.perfctl("wrap", "create", "shapes", "--header", SOURCES / "shapes.h", "--library", library)
    caller = box.compile("wrap/caller.c", flags=[str(library)])
    wrap = ["--wrap", "shapes"]
    outcome = record(box, ["add [ region apply ] [ type library ]"], caller, "values", options=wrap)
    assert outcome.tree == {"outer": 1, "outer/callback": 1, "outer/callback/add": 1}
    # Three calls of `apply` are left by longjmp before "after", and enclose nothing from then on.
    rules = ["add [ region after ] [ region apply ]", "exclude after [ region apply ]"]
    outcome = record(box, rules, caller, "jumps", options=wrap)
    assert outcome.tree == {"after": 1, "after/add": 1}
    assert outcome.unrecorded == {"apply": 5}


@pytest.mark.slow
def test_a_filter_of_the_largest_size_arrives(box):
    driver = start(box, box.compile("driver.c"))
    lines = [f"exclude n{number}_{'x' * 100}" for number in range(36_000)]
    lines.append("#" * (BYTES_MAX - sum(len(line) + 1 for line in lines) - 1))
    set_filter(box, *lines)
    obey(driver, f"visit 3 n35999_{'x' * 100}", "visit 2 kept")
    outcome = finish(box, driver)
    assert outcome.calls == {"first": 1, "kept": 2}
    assert outcome.hits == [0] * 35_999 + [3]


def cpu_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def test_a_pattern_that_backtracks_without_end_stalls_nothing(box):
    driver = start(box, box.compile("driver.c"))
    set_filter(box, r"exclude (a+)+\1[bc]", "exclude other")
    names = [f"{'a' * 60}{number}" for number in range(200)]
    obey(driver, *(f"visit 100 {name}" for name in names), "visit 1 other")
    assert cpu_s(driver.pid) < 10
    outcome = finish(box, driver)
    assert outcome.calls == {"first": 1, **dict.fromkeys(names, 100)}
    assert outcome.hits == [0, 1]
    assert ["line 1 of the filter took too long" in text for text in outcome.warnings] == [True]


def mapped_kb(pid):
    return int(re.search(r"VmSize:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


@pytest.mark.slow
@pytest.mark.plain_only
def test_replaced_filters_give_their_memory_back(box):
    driver = start(box, box.compile("driver.c"), PERFD_MEMORY="256k")
    sizes = []
    for version in range(60):
        set_filter(
            box, *(f"exclude b [ region a : {version + 1} ] [ sequence s{n} ]" for n in range(300))
        )
        obey(driver, "BEGIN a", "visit 1 b", "END a")
        sizes.append(mapped_kb(driver.pid))
    assert min(sizes[-5:]) <= max(sizes[:10])
    assert finish(box, driver).warnings == []


@pytest.mark.parametrize("memory", ["64k", "256k"])
def test_every_call_is_accounted_for_when_memory_runs_out(box, memory):
    driver = start(box, box.compile("driver.c"), PERFD_MEMORY=memory)
    set_filter(box, "exclude x.*", "exclude b [ region a ]")
    obey(driver, "BEGIN a", "visit 1 b", "END a", "visit 1 x")
    for number in range(3000):
        driver.send(f"begin x{number}\nbegin y{number}\nend y{number}\nend x{number}\n")
    obey(driver, "BEGIN a", "visit 5 b", "END a", "visit 5 x")
    set_filter(box, "exclude a")
    obey(driver, "BEGIN a", "END a")
    outcome = finish(box, driver)
    assert outcome.hits == [1]
    assert [group["frames"] for group in box.json("stacks")["stacks"] if group["frames"]] == []
    assert (outcome.calls["a"], outcome.unrecorded["b"], outcome.unrecorded["x"]) == (2, 6, 6)
    accounted = sum(outcome.calls.values()) + sum(outcome.unrecorded.values())
    assert accounted + outcome.dropped_events == 1 + 3 + 6000 + 11 + 1
    assert [text for text in outcome.warnings if "PERFD_MEMORY" not in text] == []
    assert outcome.warnings
