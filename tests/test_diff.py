"""perfctl diff: planted differences are found, with their size and their cause."""

import contextlib
import csv
import io
import os
import random
import re
import shutil
import sqlite3

import pytest

from harness import need, regions, shared_path
from harness.scenarios import live_report
from kits.comparing import plant, profile

pytestmark = pytest.mark.schemas

CPU = min(os.sched_getaffinity(0))
SECRETS = {
    "AWS_SECRET_ACCESS_KEY": "hush-1",
    "APP_TOKEN": "hush-2",
    "APP_DATABASE": "postgres://me:hush-3@localhost/runs",
    "UCX_Password": "hush-4",
    "UNRELATED": "hush-5",
    "APP_SERVICE": "https://localhost/runs?page=1&api_key=hush-6",
    "OMPI_MCA_mca_base_env_list": "FORWARDED=hush-7",
    "PERFD_ON_ANOMALY": ": https://localhost/hooks/hush-8",
}


def close(seconds):
    """perfd and the program read their clocks one after the other, and may be preempted between."""
    return pytest.approx(seconds, abs=0.05)


@pytest.fixture(scope="module")
def before(module_box):
    steps = "more,sleep,4,.02 slower,sleep,4,.01 uneven,sleep,1,.01 halo,send,3,1000 old,sleep,1,0"
    env = {"OMP_SCHEDULE": "static", "APP_SIZE": 7, **SECRETS}
    return plant(
        module_box, "before", 2, [*steps.split(), "crunch,burn,1,.1", "x,outside,1,.05"], env=env
    )


@pytest.fixture(scope="module")
def after(module_box):
    """Built anew, and with both ranks on one CPU."""
    steps = "more,sleep,16,.02 slower,sleep,4,.15 uneven,last,1,.6 halo,send,3,5000 new,helper,1,.1"
    return plant(
        module_box,
        "after",
        2,
        [*steps.split(), "crunch,burn,1,.1", "x,outside,1,.3"],
        options=["--record-env", "APP_*"],
        before=[need("taskset"), "-c", CPU],
        flags=["-O2"],
        env={"OMP_SCHEDULE": "dynamic", "MALLOC_ARENA_MAX": 2, "APP_SIZE": 7, **SECRETS},
    )


@pytest.fixture(scope="module")
def found(module_box, before, after):
    return module_box.json("diff", before.directory, after.directory)


def changes(result):
    return {(c["topic"], c["name"]): (c["a"], c["b"]) for c in result["changes"]}


def test_regions_change_as_the_program_says(found, before, after):
    rows = regions(found)
    for name in "more", "slower", "uneven", "crunch":
        assert rows[name]["a_s"] == close(before.seconds[name])
        assert rows[name]["b_s"] == close(after.seconds[name])
    sizes = [abs(row["change_s"]) for row in found["regions"]]
    assert sizes == sorted(sizes, reverse=True)
    assert sum(row["share"] for row in found["regions"]) == pytest.approx(1)
    assert found["change_s"] == pytest.approx(found["b"]["wall_s"] - found["a"]["wall_s"])


def test_more_work_is_told_from_slower_work(found):
    rows = regions(found)
    assert rows["more"]["work"] == {"calls": {"a": 8, "b": 32}}
    assert (rows["more"]["work_change"], rows["more"]["work_ratio"]) == ("more", 4)
    assert (rows["slower"]["cause"], rows["slower"]["by_work_s"]) == ("slower", 0)
    assert rows["MPI_Sendrecv"]["work"]["bytes_sent"] == {"a": 6000, "b": 30000}
    assert rows["MPI_Sendrecv"]["work_change"] == "more"
    assert (rows["old"]["cause"], rows["old"]["b_s"]) == ("gone", None)
    assert (rows["new"]["cause"], rows["new"]["a_s"]) == ("new", None)
    assert rows["new"]["b_all_threads_s"] >= 0.19
    assert (rows["uneven"]["uneven_rank"], rows["slower"]["uneven_rank"]) == (1, None)


def test_waiting_for_a_cpu_is_the_kernels(found, before, after):
    for side, run in ("a_s", before), ("b_s", after):
        queued = sum(value for step, value in run.seconds.items() if step.endswith("-queued"))
        assert queued - 0.01 <= found["run_queue"][side] <= found[side[0]]["wall_s"] * 3
        assert found["cpu"][side] >= 0.09
    assert found["run_queue"]["b_s"] >= 0.04


@pytest.mark.parametrize(("later", "by_contention_s"), [((1, 5), 3), ((2, 4), 0), ((1, 0), -2)])
def test_more_computing_on_as_busy_a_machine_is_no_contention(box, before, later, by_contention_s):
    for name, usage in ("a", (1, 2)), ("b", later):
        shutil.copytree(before.directory, box.work / name)
        with contextlib.closing(sqlite3.connect(box.work / name / "profile.db")) as db, db:
            db.executemany(
                "UPDATE process_counter SET value = ? "
                "WHERE metric = (SELECT id FROM metric WHERE name = ?)",
                zip(usage, ["cpu_s", "run_queue_s"], strict=True),
            )
    assert box.json("diff", "a", "b")["by_contention_s"] == pytest.approx(by_contention_s)


def test_sampled_functions_are_compared(found):
    row = next(row for name, row in regions(found).items() if name.startswith("outside_regions"))
    assert (row["kind"], row["estimated"], row["work_change"]) == ("sample", True, None)
    assert row["change_s"] == pytest.approx(0.25, abs=0.12)
    assert regions(found)["(root)"]["cause"] == "off_cpu"


def test_what_else_changed_is_named(module_box, found):
    def build_id(flags):
        program = module_box.compile("planted.c", mpi="openmpi", flags=flags)
        return module_box.run("readelf", "-n", program).stdout.split("Build ID: ")[1].split()[0]

    changed = changes(found)
    assert changed["binary", "build id"] == (build_id([]), build_id(["-O2"]))
    assert {name: pair for (topic, name), pair in changed.items() if topic == "environment"} == {
        "OMP_SCHEDULE": ("static", "dynamic"),
        "MALLOC_ARENA_MAX": (None, "2"),
        "PERFD_RECORD_ENV": (None, "APP_*"),
    }
    if len(os.sched_getaffinity(0)) > 1:
        assert changed["binding", "CPUs"][1] == str(CPU)
    assert {"libraries", "processor", "hosts", "filter"} <= set(found["same"])
    assert found["unknown"] == []


def test_an_experiment_holds_no_secret(after):
    stored = b"".join(path.read_bytes() for path in after.directory.rglob("*") if path.is_file())
    assert b"APP_SIZE=7" in stored
    assert b"hush" not in stored


def test_text_and_csv_say_what_the_json_does(module_box, found):
    text = module_box.perfctl("diff", "before", "after").stdout
    assert "same work (calls 8), slower" in text
    assert "more work (calls 8 -> 32)" in text
    assert "OMP_SCHEDULE: static -> dynamic" in text
    table = module_box.perfctl("diff", "before", "after", "--csv").stdout
    whole, *rows = csv.DictReader(io.StringIO(table))
    assert float(whole["change_s"]) == pytest.approx(found["change_s"])
    assert [row["name"] for row in rows] == [row["name"] for row in found["regions"]]
    assert {row["name"]: row["b_calls"] for row in rows}["more"] == "32"


def test_long_commands_are_cut_between_words(box):
    words = [f"argument{number}" for number in range(30)]
    runs = [box.record("sleep", "--version", *words[:15], own, *words[15:]) for own in "AB"]
    lines = [line for line in box.perfctl("diff", *runs).stdout.splitlines() if "..." in line]
    assert len(lines) == 3 and " A argument15" in lines[2] and " B argument15" in lines[2]
    for line in lines:
        for before, after in re.findall(r"(\S+) \.\.\.(?= (\S+)|$)", line):
            assert {before, after} <= {*words, "line:", "->", ""}, line


def test_a_run_equals_itself(module_box, after):
    result = module_box.json("diff", after.directory, after.directory)
    assert (result["change_s"], result["changes"]) == (0, [])
    assert {(row["change_s"], row["share"]) for row in result["regions"]} == {(0, None)}


def test_what_a_file_lacks_is_unknown(module_box, before):
    folded = module_box.work / "stacks.folded"
    folded.write_text("main;more 500000\nmain;=cmd() 1000\n")
    result = module_box.json("diff", folded, before.directory, "--time-unit", "us")
    row = regions(result)["more"]
    assert (row["a_s"], row["work"]) == (0.5, {"calls": {"a": None, "b": 8}})
    assert (row["cause"], row["work_change"], row["by_work_s"]) == (None, None, None)
    assert (result["run_queue"]["a_s"], result["run_queue"]["change_s"]) == (None, None)
    assert {"binary", "libraries", "environment", "binding", "command"} <= set(result["unknown"])
    assert {topic for topic, _ in changes(result)} == {"size"}
    assert "\n=cmd" not in module_box.perfctl("diff", folded, before.directory, "--csv").stdout


@pytest.mark.parametrize(
    ("later", "cause", "work", "by_work_s"),
    [
        ((2, 200), "more_work", "more", 1),
        ((2, 101), "slower", "same", 0),
        ((3, 200), "both", "more", 1),
        ((1.5, 400), "more_work", "more", 0.5),
        ((2, 50), "slower", "less", 0),
        ((0.5, 50), "less_work", "less", -0.5),
        ((0.5, 200), "faster", "more", 0),
    ],
)
def test_the_part_of_work_in_a_change(box, later, cause, work, by_work_s):
    a = profile(box.work / "a", {"solve": (1, 100), "MPI_Test()": (1, 10)}, ranks=2)
    b = profile(box.work / "b", {"solve": later, "MPI_Test()": (2, 20)}, ranks=2)
    result = box.json("diff", a, b)
    row = regions(result)["solve"]
    assert (row["cause"], row["work_change"]) == (cause, work)
    assert row["by_work_s"] == result["by_work_s"] == pytest.approx(by_work_s)
    assert [row["cause"] for row in result["regions"] if "Test" in row["name"]] == ["polling"]


def test_an_mpi_call_is_the_same_with_taus_brackets(box):
    a = profile(box.work / "a", {"MPI_Bcast()": 1, "MPI_Iprobe()": (1, 10)})
    b = profile(box.work / "b", {"MPI_Bcast": 3, "MPI_Iprobe": (2, 20)})
    rows = regions(box.json("diff", a, b))
    assert set(rows) - {"(root)", "main"} == {"MPI_Bcast()", "MPI_Iprobe()"}
    assert (rows["MPI_Bcast()"]["change_s"], rows["MPI_Iprobe()"]["cause"]) == (2, "polling")


def test_work_is_each_ranks_where_the_ranks_differ(box):
    a = profile(box.work / "a", {"solve": (2, 100)}, ranks=1, compiler="gcc", only_here=1)
    b = profile(box.work / "b", {"solve": (1, 50)}, ranks=2, compiler="icx")
    result = box.json("diff", a, b)
    row = regions(result)["solve"]
    assert (row["cause"], row["work"]["calls"]) == ("less_work", {"a": 100, "b": 100})
    assert changes(result)["size", "ranks"] == ("1", "2")
    assert [change for change in changes(result).items() if change[0][0] == "metadata"] == [
        (("metadata", "compiler"), ("gcc", "icx"))
    ]


def test_random_profiles_differ_by_their_difference(box):
    rng = random.Random(8)
    for case in range(10):
        a, b = ({name: rng.randint(1, 99) for name in rng.sample("uvwxyz", 4)} for _ in "ab")
        folders = profile(box.work / f"a{case}", a, 3), profile(box.work / f"b{case}", b, 2)
        result = box.json("diff", *folders)
        rows = {name: row["change_s"] for name, row in regions(result).items() if name in a | b}
        assert rows == pytest.approx({name: b.get(name, 0) - a.get(name, 0) for name in a | b})
        assert result["change_s"] == pytest.approx(sum(b.values()) - sum(a.values()))


def test_sums_over_ranks_count_as_their_mean(box):
    one, many = (shared_path(f"formats/caliper-cali/lulesh-spot-{n}.cali") for n in (1, 27))
    summed_s = regions(box.json("report", many))["MPI_Wait"]["exclusive_s"]
    row = regions(box.json("diff", one, many))["MPI_Wait"]
    assert (row["b_s"], row["uneven_rank"]) == (pytest.approx(summed_s / 27), None)


def test_a_running_job_with_a_filter_and_a_secret_that_was_asked_for(box):
    driver, env = box.compile("driver.c"), {"APP_KEY_COUNT": 5, "PERFD_RECORD_ENV": "APP_KEY_COUNT"}
    a = box.record(driver, input="visit 2 step\n", env=env)
    (box.work / "f").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE x SCOREP_REGION_NAMES_END\n")
    env["APP_KEY_COUNT"] = 6
    job = box.spawn("perfctl", "run", "-o", "b", "--filter", "f", driver, env=env)
    job.send("visit 3 step\nclock ready\n")
    job.expect("ready")
    live_report(box, {"step": 3})
    result = box.json("diff", a, "b")
    assert regions(result)["step"]["work"]["calls"]["b"] == 3
    assert set(changes(result)) == {("environment", "APP_KEY_COUNT"), ("filter", "SHA-256")}
    assert any("b is still running" in note for note in result["notes"])
