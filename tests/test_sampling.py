"""Sampling, against programs that measure their own CPU time."""

import csv
import io
import re
import shutil
from collections import Counter

import pytest

from harness import PROGRAMS, mpirun, need, paths, regions, shared_path, wait_for
from kits import wire
from kits.wire import ACK, ERROR, NAME, SAMPLES, SPOT, THREAD, Client, one_region, record

MAIN = record(THREAD, 0, 1, "main")


def about(seconds):
    return pytest.approx(seconds, rel=0.15, abs=0.025)


def sampled(owner):
    """Seconds by function, of a report or of one of its rows."""
    return {sample["name"]: sample["estimated_s"] for sample in owner.get("samples", [])}


def chains(row):
    """The samples of a row of a tree, by chain of callers."""
    found, chain = {}, ()
    for sample in row["samples"]:
        chain = (*chain[: sample["depth"]], sample["name"])
        found[chain] = sample
    return found


def unmodified(box, source="sampled.c"):
    return box.compile(source, link=None, flags=["-DWITHOUT_PERFD"])


def plugin(box, name):
    return box.compile("sampled_plugin.c", link=None, flags=["-shared", "-fPIC", f"-DWORK={name}"])


def run(box, *command, options=()):
    """The summary of a job, which is then the latest."""
    finest = {"PERFD_SAMPLE_RATE": 250}
    return box.perfctl("run", "-o", "out", *options, "--", *command, env=finest).stderr


def rows_of(box, query, source="out"):
    return box.json("sql", source, query)["rows"]


def test_an_unmodified_program_shows_its_functions_and_its_sleep_stays_apart(box):
    summary = run(box, unmodified(box), "shares")
    report = box.json("report", "out")
    root = regions(report)["(root)"]
    assert [sample["name"] for sample in report["samples"][:2]] == ["heavy", "light"]
    assert (sampled(report)["heavy"], sampled(report)["light"]) == (about(0.6), about(0.2))
    assert root["exclusive_s"] == root["inclusive_s"] > 1.1
    assert root["unsampled"]["estimated_s"] > 0.27
    assert sum(sampled(root).values()) + root["unsampled"]["estimated_s"] == pytest.approx(
        root["exclusive_s"]
    )
    for text in (summary, box.perfctl("report", "out").stdout):
        assert re.search(r"~\d+ ms .* sampled .* heavy\n.*light\n", text, re.DOTALL)


def test_samples_hang_under_the_open_region_in_every_format(box):
    run(box, box.compile("sampled.c"), "regions")
    tree = paths(box.json("report", "out", "--tree"))
    assert sampled(tree["solve",])["heavy"] == about(0.3)
    assert tree["solve",]["exclusive_s"] >= 0.3
    assert sampled(tree["(root)",])["light"] == about(0.1)
    assert sum(sampled(tree["solve", "wait"]).values()) < 0.02
    assert re.search(r"  solve\n.*    heavy\n", box.perfctl("report", "out").stdout)

    text = box.perfctl("report", "out", "--tree", "--csv").stdout
    lines = {line["path"]: line for line in csv.DictReader(io.StringIO(text))}
    line = lines["solve > heavy"]
    assert (line["kind"], line["sampled_in"], line["exclusive_s"]) == ("sample", "solve", "")
    assert float(line["estimated_s"]) == pytest.approx(sampled(tree["solve",])["heavy"])

    by_sql = {row["name"]: row["estimated_s"] for row in rows_of(box, "SELECT * FROM samples")}
    assert by_sql == pytest.approx(sampled(box.json("report", "out")))


def test_a_running_job_has_names_and_windows(box):
    job = box.spawn("perfctl", "run", "-o", "out", "--", unmodified(box), "phases", "one", "two")
    box.wait_job("running")
    wait_for(lambda: sampled(box.json("report")).get("heavy", 0) > 0.2)
    (box.work / "one").touch()

    def is_in_second_phase():
        window = sampled(box.json("report", "--last", "300ms"))
        return "light" in window and "heavy" not in window

    wait_for(is_in_second_phase)
    before_restart = sampled(box.json("report"))
    box.stop_daemon(9)
    wait_for(box.daemon_pid)
    (box.work / "two").touch()
    job.wait()
    after = sampled(box.json("report", "out"))
    assert after["heavy"] == pytest.approx(before_restart["heavy"], rel=0.1)
    assert after["light"] >= 0.9 * before_restart["light"]


def test_ranks_are_told_apart_and_mpi_calls_keep_their_time(box):
    run(box, *mpirun(2), box.compile("sampled_ranks.c", link=None, mpi="openmpi"))
    report = box.json("report", "out", "--by-rank")
    heavy = report["samples"][0]
    by_rank = {rank: part["estimated_s"] for rank, part in heavy["by_rank"].items()}
    assert (heavy["name"], heavy["max_rank"]) == ("heavy", 1)
    assert by_rank == {"0": about(0.2), "1": about(0.6)}
    assert report["job"]["processes"] == 2

    call = paths(box.json("report", "out", "--tree"))["MPI_Allreduce",]
    assert 0.05 < sampled(call)["combine"] <= call["exclusive_s"] + 1e-9
    assert sampled(regions(report)["MPI_Allreduce"]) == {}
    assert "combine" not in sampled(report)
    query = "SELECT rank, estimated_s FROM samples_by_rank WHERE name = 'heavy'"
    by_sql = {str(row["rank"]): row["estimated_s"] for row in rows_of(box, query)}
    assert by_sql == pytest.approx(by_rank)


def test_threads_without_events_count_with_the_time_that_they_ran(box):
    run(box, unmodified(box), "threads")
    report = box.json("report", "out", "--by-thread")
    assert (sampled(report)["heavy"], sampled(report)["light"]) == (about(0.4), about(0.2))
    assert len(report["samples"][0]["by_thread"]) == 2
    workers = [row for row in regions(report)["(root)"]["by_thread"].values() if row["estimated"]]
    assert [worker["exclusive_s"] for worker in workers] == [about(0.2)] * 3


def test_a_forked_worker_counts_and_a_helper_program_does_not(box):
    helper = f"{unmodified(box)} threads"
    run(box, box.compile("sampled.c"), "forks", helper)
    report = box.json("report", "out")
    assert report["job"]["processes"] == 2
    assert sampled(report)["heavy"] == about(0.3)
    assert "light" not in sampled(report)
    assert [row["forked"] for row in rows_of(box, "SELECT forked FROM processes")] == [0, 1]


def test_a_program_built_with_thread_sanitizer_can_still_fork(box):
    if box.sanitized:
        pytest.skip("ThreadSanitizer cannot share a process with AddressSanitizer")
    program = box.compile("sampled.c", link=None, flags=["-DWITHOUT_PERFD", "-fsanitize=thread"])
    assert "ThreadSanitizer" not in run(box, program, "forks", "true")


def test_a_library_that_takes_anothers_address_keeps_its_own_samples(box):
    run(box, unmodified(box), "plugins", plugin(box, "first"), plugin(box, "second"))
    seconds = sampled(box.json("report", "out"))
    assert seconds["first"] == pytest.approx(0.45, rel=0.3)
    assert seconds["second"] == pytest.approx(0.15, rel=0.5)


def test_a_copy_reads_the_same_without_the_program(box):
    program = shutil.copy(unmodified(box), box.work)
    run(box, program, "shares")
    before = box.json("report", "out")["samples"]
    shutil.copytree(box.work / "out", box.work / "copy")
    (box.work / "sampled").unlink()
    assert box.json("report", "copy")["samples"] == before
    [line] = rows_of(box, "SELECT * FROM sampled_lines LIMIT 1", "copy")
    assert (line["name"], line["file"]) == ("heavy", str(PROGRAMS / "sampled.c"))
    assert "the heavy line" in (PROGRAMS / "sampled.c").read_text().split("\n")[line["line"] - 1]


def test_a_stripped_program_shows_where_each_function_starts(box):
    program = unmodified(box)
    start = re.search(r"0*(\w+) t heavy$", box.run("nm", program).stdout, re.MULTILINE)[1]
    box.run("strip", "-o", "bare", program)
    run(box, "./bare", "shares")
    top = box.json("report", "out")["samples"][0]
    assert (top["name"], top["estimated_s"]) == (f"bare+0x{start}", about(0.6))
    assert rows_of(box, "SELECT name FROM samples LIMIT 1") == [{"name": top["name"]}]


def test_only_overloads_show_their_parameters(box):
    run(box, unmodified(box, "sampled_objects.cpp"))
    expected = {f"physics::Solver::{name}" for name in ("step(int)", "step(double)", "finish")}
    assert set(sampled(box.json("report", "out", "--top", 3))) == expected
    assert {row["name"] for row in rows_of(box, "SELECT name FROM samples LIMIT 3")} == expected


@pytest.mark.parametrize("mode", ["pc", "stacks"])
@pytest.mark.parametrize(
    "scenario", ["sleeps", "own-timers", "resets", "blocks", "changes-user", "small-stack", "execs"]
)
@pytest.mark.sanitize_with(mode="stacks")
def test_a_program_does_not_notice_and_is_still_sampled(box, scenario, mode):
    program = unmodified(box, "sampled_signals.c")
    box.run(program, scenario)
    run(box, program, scenario, options=["--sample", mode, "--sample-rate", 1000])
    assert sampled(box.json("report", "out"))["heavy"] > 0.1


def test_stacks_give_the_callers(box):
    run(box, unmodified(box), "callers", options=["--sample", "stacks"])
    found = chains(paths(box.json("report", "out", "--tree"))["(root)",])
    # A deep chain is cut, so it has several lengths: one frame less for each frame below `light`.
    by_ends = Counter()
    for chain, sample in found.items():
        by_ends[(chain[0], *chain[-2:])] += sample["estimated_s"]
    assert by_ends["main", "by_left", "heavy"] == about(0.3)
    assert by_ends["main", "by_right", "heavy"] == about(0.1)
    assert by_ends["recurse", "recurse", "light"] == about(0.1)
    assert found["main",]["inclusive_s"] == about(0.4)
    assert sampled(box.json("report", "out"))["heavy"] == about(0.4)
    assert re.search(r"  by_left\n.*    heavy\n", box.perfctl("report", "out", "--tree").stdout)


def test_top_counts_regions_and_sampled_callers_together(box):
    run(box, box.compile("sampled.c"), "regions", options=["--sample", "stacks"])

    def rows(*options):
        text = box.perfctl("report", "out", "--tree", *options).stdout
        return [(float(a), b) for a, b in re.findall(r"^ *([\d.]+) % .* (\S+)$", text, re.M)]

    whole = rows()
    assert len(whole) > 5
    for top in (1, 2, 4):
        kept = rows("--top", top)
        assert top <= len(kept) <= top + 1 and set(kept) <= set(whole)
        shares = [sorted(share for share, _ in each)[-top:] for each in (kept, whole)]
        assert shares[0] == shares[1]


def test_stacks_survive_wrong_unwind_tables(box):
    run(box, unmodified(box), "wrong-tables", options=["--sample", "stacks"])
    assert sampled(box.json("report", "out"))["misdescribed"] == about(0.2)


def test_stacks_survive_throws_loads_and_forks(box):
    command = (unmodified(box, "sampled_objects.cpp"), plugin(box, "first"))
    run(box, *command, options=["--sample", "stacks", "--sample-rate", 1000])
    assert sum(sampled(box.json("report", "out")).values()) > 1.2


def test_what_does_not_fit_is_counted_and_calls_keep_their_room(box):
    command = (unmodified(box, "sampled_objects.cpp"), plugin(box, "first"))
    run(box, *command, options=["--sample", "stacks", "--memory", "64K"])
    [warning] = rows_of(box, "SELECT count, text FROM warnings")
    assert "samples at new addresses were dropped" in warning["text"]
    [kept] = rows_of(box, "SELECT sum(samples) AS count FROM samples")
    assert 100 < kept["count"] + warning["count"] < 1.2 * 1.5 * 250


@pytest.mark.parametrize("options", [["--no-sample"], ["--sample", "off"]])
def test_sampling_can_be_switched_off(box, options):
    run(box, unmodified(box), "wrong-tables", options=options)
    assert box.json("report", "out")["samples"] == []


@pytest.mark.plain_only
def test_the_rate_is_as_asked(box):
    run(box, unmodified(box), "shares", options=["--sample-rate", "50Hz"])
    heavy = box.json("report", "out")["samples"][0]
    assert (heavy["samples"], heavy["estimated_s"]) == (pytest.approx(30, abs=3), about(0.6))


@pytest.mark.parametrize(
    ("option", "value"), [("sample", "all"), ("sample-rate", "0"), ("sample-rate", "1e9")]
)
def test_a_wrong_setting_is_refused(box, option, value):
    result = box.perfctl("run", f"--{option}", value, "--", "true", check=False)
    assert result.returncode == 2
    assert f"--{option} must be" in result.stderr


@pytest.mark.parametrize("mode", [None, "pc", "nonsense"])
def test_a_program_started_directly_is_sampled_only_on_request(box, daemon, mode):
    box.run(box.compile("sampled.c"), "regions", env={"PERFD_SAMPLE": mode})
    job = box.wait_job("finished")
    assert ("heavy" in sampled(box.json("report"))) == (mode == "pc")
    assert any("PERFD_SAMPLE" in warning for warning in job["warnings"]) == (mode == "nonsense")


def test_samples_never_stand_for_more_than_their_regions_time(box, daemon):
    spots = [record(NAME, 2, 0, wire.string("/gone/app")), MAIN]
    for index, (offset, ns) in enumerate([(0x101, 300_000_000), (0x201, 100_000_000)]):
        spots += [record(SPOT, index, 1, 0, 2, 0, offset), record(SAMPLES, index, 1, ns)]
    with Client(box.runtime) as client:
        assert client.report(*one_region(1, 200_000_000), full=True) == ACK
        assert client.report(*spots, record(wire.FRAME, 0, 10**9)) == ACK
        for wrong in [(SPOT, 3, 1, 0, 0, 0, 0), (SPOT, 2, 9, 0, 0, 0, 0), (SAMPLES, 2, 1, 1)]:
            assert client.report(MAIN, record(*wrong), sequence=3) == ERROR
        expected = pytest.approx({"app+0x100": 0.15, "app+0x200": 0.05})
        assert sampled(box.json("report")) == expected
        by_sql = box.json("sql", "SELECT * FROM samples")["rows"]
        assert {row["name"]: row["estimated_s"] for row in by_sql} == expected


@pytest.mark.slow
@pytest.mark.plain_only
def test_lammps_shows_its_force_loop(box):
    options = ["-in", shared_path("workloads/in.lj"), "-var", "steps", 200, "-log", "none"]
    summary = run(box, *mpirun(2), need("lmp"), *options)
    assert box.json("report", "out")["samples"][0]["name"] == "LAMMPS_NS::PairLJCut::compute"
    assert "sampled  LAMMPS_NS::PairLJCut::compute" in summary
