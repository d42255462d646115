"""Changing the filter of real jobs, and the filters that they start with."""

import os
import signal
import sys

import pytest

from harness import calls, mpirun, regions, wait_for
from harness.scenarios import figures, final_report, live_report, script, tell

VISITS = script("visit 3 kept", "visit 5 hot")


@pytest.fixture(scope="module")
def driver(module_box):
    return module_box.compile("driver.c")


def set_filter(box, text, *options, **keys):
    return box.perfctl("filter", "set", "-", "--timeout", "60s", *options, input=text, **keys)


def show(box, *source):
    return box.perfctl("filter", "show", "--json", *source).json()["filters"]


class Ring:
    """programs/stepper.c on three ranks, under perfctl run."""

    def __init__(self, box):
        program = box.compile("stepper.c", link="perfd-mpi", mpi="openmpi")
        self.process = box.spawn("perfctl", "run", "-o", "out", "--", *mpirun(3), program)
        self.pids = [int(pid) for pid in figures(self.process.expect("pid2")).values()]
        self.box, self.steps = box, 0
        self.step(1)

    def step(self, count):
        """Returns when rank 0 waits for input again, and the others in MPI_Bcast."""
        inputs = self.process.stdout.count("steps ") + 2
        self.steps += count
        self.process.send(f"{count}\n")
        self.process.expect(f"steps {self.steps}\n")
        live_report(self.box, {"input": inputs, "MPI_Bcast": 3 * inputs - 1})


def test_mpi_ranks_record_exactly_what_their_filter_of_the_moment_allows(box):
    ring = Ring(box)
    assert "ranks 0-2" in set_filter(box, "exclude step\nexclude absent\n").stdout
    ring.step(10)
    assert [rule["hits"] for rule in show(box)[0]["rules"]] == [30, 0]
    set_filter(box, "exclude MPI_Sendrecv\n", "--ranks", "1")
    ring.step(100)
    box.perfctl("filter", "clear", "out", "--timeout", "60s")
    ring.step(1000)
    summary = ring.process.wait().stderr
    assert "version 2 (standard input): on rank 1 from" in summary and "at least" in summary

    rows = regions(box.json("report", "out", "--by-rank"))

    def by_rank(name):
        return [
            (part["calls"], part["unrecorded_calls"]) for part in rows[name]["by_rank"].values()
        ]

    assert by_rank("step") == [(1001, 110), (1101, 10), (1001, 110)]
    assert by_rank("MPI_Sendrecv") == [(1111, None), (1011, 100), (1111, None)]
    first, second, cleared = show(box, "out")
    assert (first["state"], second["state"], cleared["state"]) == (*["replaced"] * 2, "in_force")
    assert first["set_s"] - 0.01 < rows["step"]["filtered_since_s"] < second["set_s"]
    late = box.perfctl("filter", "clear", "out", check=False)
    assert late.returncode == 1 and "not running" in late.stderr


def test_a_stopped_rank_is_named_and_gets_the_filter_when_it_goes_on(box):
    ring = Ring(box)
    os.kill(ring.pids[1], signal.SIGSTOP)
    try:
        result = set_filter(box, "exclude step\n", "--timeout", "1s", check=False)
        assert result.returncode == 1 and "on rank 1 (stopped)" in result.stderr
        assert 1 in show(box)[0]["pending"]["ranks"]
    finally:
        os.kill(ring.pids[1], signal.SIGCONT)
    wait_for(lambda: show(box)[0]["ranks"] == [0, 1, 2])
    ring.step(10)
    ring.process.wait()
    assert calls(box.json("report", "out"))["step"] == 3


def test_a_late_process_and_a_new_daemon_have_the_filter(box, daemon, driver):
    first = box.spawn(driver, env={"PERFD_JOB": "shared"})
    tell(first, "visit 1 hot")
    live_report(box, {"hot": 1})
    set_filter(box, "exclude hot\n", "--ranks", "0")
    tell(first, "visit 10 hot")
    box.stop_daemon(signal.SIGKILL)
    tell(first, "visit 100 hot")
    box.start_daemon()
    late = box.spawn(driver, env={"PERFD_JOB": "shared"})
    tell(late, "visit 1 kept")
    live_report(box, {"kept": 1})
    wait_for(lambda: show(box)[0]["pending"] is None)
    tell(late, "visit 1000 hot")
    wait_for(lambda: show(box)[0]["rules"][0]["hits"] == 1110)
    assert "version 2" in set_filter(box, "exclude kept\n").stdout
    for process in (first, late):
        tell(process, "visit 2 hot", "visit 2 kept")
        process.wait()
    report = final_report(box)
    assert calls(report) == {"hot": 5, "kept": 1}
    assert regions(report)["hot"]["unrecorded_calls"] == 1110


FORKER = """
import ctypes, os, sys
perfd = ctypes.CDLL(None)
def visit(name):
    perfd.perfd_begin(name)
    perfd.perfd_end(name)
visit(b"parent")
sys.stdin.readline()
if os.fork() == 0:
    visit(b"hot")
    visit(b"child")
    sys.stdin.readline()
    visit(b"hot")
    visit(b"child")
    sys.exit()
os.wait()
"""


def test_a_forked_worker_starts_with_the_filter_and_follows_changes(box):
    job = box.spawn("perfctl", "run", "--", sys.executable, "-c", FORKER)
    live_report(box, {"parent": 1})
    set_filter(box, "exclude hot\n")
    job.send()
    live_report(box, {"child": 1})
    assert set_filter(box, "exclude child\n", "--json").json()["outcomes"][0]["processes"] == 2
    job.wait()
    report = final_report(box)
    assert calls(report) == {"parent": 1, "child": 1, "hot": 1}
    assert {row["name"]: row["unrecorded_calls"] for row in report["filtered"]} == {
        "hot": 1,
        "child": 1,
    }


def test_the_summary_of_run_marks_estimates(box, driver):
    visits = script("begin outer", "visit 20000000 hot", "end outer")
    summary = box.perfctl("run", "--no-sample", "--", driver, input=visits).stderr
    rows = {line.split()[-1]: line for line in summary.splitlines()}
    assert "~" in rows["hot"] and "20,000,000" in rows["hot"] and "~" in rows["outer"]
    assert "--exact" in summary


def test_a_stopped_helper_does_not_hold_set_up(box, driver):
    command = 'sleep 600 & echo helper $!; "$0"; kill -KILL $!'
    job = box.spawn("perfctl", "run", "--", "sh", "-c", command, driver)
    tell(job, "visit 1 hot")
    live_report(box, {"hot": 1})
    wait_for(lambda: box.json("sql", "SELECT 1 FROM process WHERE command LIKE 'sleep%'")["rows"])
    os.kill(int(figures(job.stdout)["helper"]), signal.SIGSTOP)
    result = set_filter(box, "exclude hot\n", "--json").json()
    assert result["waited_s"] < 30
    assert [(row["outcome"], row["processes"]) for row in result["outcomes"]] == [("applied", 1)]
    job.wait()


def test_the_job_reads_a_copy_of_the_filter_of_run(box, driver):
    (box.work / "f").write_text("exclude hot\n")
    command = ["sh", "-c", 'echo "exclude kept" > f; cd /; exec "$0"', driver]
    result = box.perfctl("run", "-o", "out", "--filter", "f", "--", *command, input=VISITS)
    assert "lack calls of 1 filtered name" in result.stderr
    assert calls(box.json("report", "out")) == {"kept": 3}
    assert [path.read_text() for path in box.work.glob("out/*.filter")] == ["exclude hot\n"]
    assert [rule["hits"] for rule in show(box, "out")[0]["rules"]] == [5]

    piped = f'perfctl run -o piped --filter <(echo "exclude kept") -- "{driver}"'
    box.run("bash", "-c", piped, input=VISITS)
    assert calls(box.json("report", "piped")) == {"hot": 5}


def test_runners_inside_a_launcher_share_a_filter_and_a_system_daemon(box):
    box.start_daemon("--system")
    (box.work / "f").write_text("exclude step\n")
    program = box.compile("stepper.c", link="perfd-mpi", mpi="openmpi")
    box.run(*mpirun(3), "perfctl", "run", "-o", "out", "--filter", "f", "--", program, input="4\n")
    [shown] = show(box, "out")
    assert (shown["ranks"], shown["rules"][0]["hits"]) == ([0, 1, 2], 12)


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--filter", "wrong", "wrong:1:12: "),
        ("--filter", "absent", "absent"),
        ("--filter", "/dev/zero", "4 MiB"),
        ("--budget", "0", "percentage"),
        ("--budget", "101%", "percentage"),
        ("--budget", "2s", "percentage"),
    ],
)
def test_run_refuses_a_wrong_setting_before_the_job_starts(box, option, value, cause):
    (box.work / "wrong").write_text("dot [ type paralel_for ]\n")
    result = box.perfctl("run", option, value, "--", "touch", "started", check=False)
    assert result.returncode in (2, 125) and cause in result.stderr
    assert os.listdir(box.work) == ["wrong"]


def test_run_and_set_warn_of_a_likely_mistake(box, driver):
    (box.work / "f").write_text("exclude MPI_*\n")
    job = box.spawn("perfctl", "run", "--filter", "f", "--", driver)
    tell(job, "visit 1 kept")
    assert "f:1: warning" in box.perfctl("filter", "set", "f", "--timeout", "60s").stderr
    assert "f:1: warning" in job.wait().stderr


def test_the_budget_reaches_the_job(box):
    result = box.perfctl("run", "--budget", "0.5 %", "--", "printenv", "PERFD_BUDGET")
    assert result.stdout == "0.5 %\n"


def site_config(box, text):
    (box.root / "site.filter").write_text(text)
    (box.root / "perfd.conf").write_text("filter = site.filter\nstate-dir = /proc/unusable\n")
    return {"PERFD_CONFIG": box.root / "perfd.conf"}


def test_a_sites_filter_holds_for_jobs_that_name_none(box, driver):
    site = site_config(box, "exclude hot\n")
    (box.work / "own").write_text("exclude kept\n")
    for options, expected in [
        ([], {"kept": 3}),
        (["--filter", "own"], {"hot": 5}),
        (["--filter", "/dev/null"], {"kept": 3, "hot": 5}),
    ]:
        box.perfctl("run", *options, "--", driver, input=VISITS, env=site)
        assert calls(box.json("report")) == expected
    assert show(box) == [] and show(box, "1")[0]["text"] == "exclude hot\n"


def test_a_new_daemon_removes_a_filter_that_it_was_not_given(box, driver):
    (box.work / "site.filter").write_text("exclude hot\n")
    (box.work / "perfd.conf").write_text("filter = site.filter  # for all jobs\n")
    for options, expected in [(["--config", "perfd.conf"], {}), ([], {"hot": 5})]:
        box.start_daemon(*options)
        box.run(driver, input=VISITS)
        assert calls(final_report(box)) == {"kept": 3} | expected
        box.stop_daemon()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("dot [ type x ]\n", "site.filter:1:12: "), ("load_tool [t libt.so]\n", "load_tool")],
)
def test_a_wrong_site_filter_is_named_and_the_job_goes_on(box, driver, text, cause):
    site = site_config(box, text)
    assert cause in box.perfctl("run", "--", driver, input=VISITS, env=site).stderr
    assert calls(box.json("report")) == {"kept": 3, "hot": 5}


def test_a_mistyped_key_gets_a_suggestion(box):
    (box.work / "perfd.conf").write_text("fitler = /dev/null\n")
    result = box.run("perfd", "--check-config", "--config", "perfd.conf", check=False)
    assert "did you mean filter?" in result.stderr
