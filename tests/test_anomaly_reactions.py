"""What perfctl run does about an anomaly of a real, unmodified program, and what it then shows."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from harness import PROGRAMS, mpirun, need, wait_for

OUT = "a run; $(touch pasted)"
# It outlasts the job.
COMMAND = """cat > "event-$PERFD_ANOMALY_NUMBER"; env > "env-$PERFD_ANOMALY_NUMBER"; echo chatter
until [ -e released ] || [ $((n += 1)) -gt 1000 ]; do sleep 0.2; done
touch "done-$PERFD_ANOMALY_NUMBER" """


def the_lapse(events):
    mine = [event for event in events if event["worst_rank"] == 1]
    return max(mine, key=lambda event: event["lost_s"] or 0)


def has_napped(box):
    backtraces = box.json("anomalies", OUT, "--backtraces", "--rank", 0)["backtraces"]
    cells = [cell for backtrace in backtraces for cell in backtrace["cells"]]
    return sum(cell["lost_s"] or 0 for cell in cells if cell["start_s"] > 8) > 0.5


@pytest.fixture(scope="module")
def run(module_box):
    box, ended = module_box, {}
    program = box.compile("lapse.c", link=None, mpi="openmpi")
    options = ["--trace", "last:20s", "--dump-anomalies"]
    command = [*options, "--on-anomaly", COMMAND, "--", *mpirun(2), program, "stop"]
    job = box.spawn("perfctl", "run", "-o", OUT, *command)

    def is_lapse_kept():
        answer = box.perfctl("anomalies", "--json", OUT, check=False).stdout or "{}"
        events = json.loads(answer).get("anomalies", [])
        long = [event for event in events if (event["lost_s"] or 0) > 1 and 1 in event["ranks"]]
        return long and any(
            dump.stat().st_mtime > json.loads(answer)["job"]["start_time"] + long[0]["end_s"]
            for dump in (box.work / OUT).glob("anomaly-*/traces.otf2")
        )

    wait_for(lambda: any(box.work.glob("env-*")), "the command")
    wait_for(is_lapse_kept, "a dump after the lapse")
    wait_for(lambda: has_napped(box), "the nap of rank 0")
    (box.work / "stop").touch()
    ended["result"] = job.wait()
    ended["done"] = list(box.work.glob("done-*"))
    (box.work / "released").touch()
    wait_for(lambda: any(box.work.glob("done-*")), "the command's end")
    return ended


def test_the_command_gets_each_event_once_and_holds_nothing_up(module_box, run):
    work, result = module_box.work, run["result"]
    assert (result.returncode, result.stdout, run["done"]) == (0, "", [])
    assert "--on-anomaly is left running" in result.stderr
    assert "chatter" in (work / OUT / "anomalies.log").read_text()
    assert not (work / "pasted").exists()
    told = [json.loads(path.read_text()) for path in sorted(work.glob("event-*"))]
    stored = module_box.json("anomalies", OUT)["anomalies"]
    assert [e["start_s"] for e in told] == pytest.approx(
        [e["start_s"] for e in stored][: len(told)]
    )
    facts = dict(re.findall(r"^PERFD_ANOMALY_(\w+)=(.*)$", (work / "env-1").read_text(), re.M))
    assert (facts["DIR"], facts["WORST_RANK"]) == (str(work / OUT), str(told[0]["worst_rank"]))
    assert facts["FUNCTION"] == (told[0]["function"] or "")
    assert "burn" in [event["function"] for event in told]
    assert float(facts["START_S"]) == pytest.approx(told[0]["start_s"])


def test_a_dump_has_the_wait_for_the_late_rank(module_box, run):
    longest_s = 0
    for dump in (module_box.work / OUT).glob("anomaly-*/traces.otf2"):
        text = module_box.run(need("otf2-print"), dump).stdout
        per_second = module_box.run(need("otf2-print"), "-G", dump).stdout
        ticks = re.findall(r'^(?:ENTER|LEAVE) +0 +(\d+) .*"MPI_Barrier"', text, re.M)
        rate = int(re.search(r"Ticks per Seconds: (\d+)", per_second)[1])
        longest_s = max(longest_s, np.diff(np.array(ticks, dtype=float)).max() / rate)
    assert longest_s > 1.4


def backtraces_of(box, *options):
    backtraces = box.json("anomalies", OUT, "--backtraces", *options)["backtraces"]
    return [" > ".join(frame["name"] for frame in b["frames"][1:]) for b in backtraces]


def test_an_unmodified_program_has_the_backtraces_of_its_mpi_calls(module_box, run):
    names = backtraces_of(module_box, "--rank", 1)
    assert "main > step > meet > MPI_Barrier > (code around the call) > burn" in names


@pytest.mark.parametrize("options", [[], ["--trace"]])
def test_a_rank_that_slept_has_them_too_also_from_its_trace(module_box, run, options):
    """agree() is called from main() too, at another depth."""
    names = backtraces_of(module_box, "--rank", 0, *options)
    assert "main > step > meet > MPI_Barrier > (code around the call)" in names
    assert "main > (several callers) > agree > MPI_Allreduce > (code around the call)" in names


@pytest.mark.slow
def test_with_stacks_a_sampled_function_has_its_own_callers(box):
    program = box.compile("lapse.c", link=None, mpi="openmpi")
    command = ["--sample", "stacks", "--", *mpirun(2), program, "stop"]
    job = box.spawn("perfctl", "run", "-o", OUT, *command)
    wait_for((box.work / OUT / "profile.db").exists)
    wait_for(lambda: "main > lapse > burn" in backtraces_of(box))
    (box.work / "stop").touch()
    job.wait()


def test_each_call_is_unwound_once_for_each_depth_and_is_no_sample(module_box, run):
    query = """SELECT region.name, count(*) AS chains, total(spot.samples) AS samples FROM spot
        JOIN node n ON (n.process, n.thread, n.id) = (spot.process, spot.thread, spot.node)
        JOIN path ON path.id = n.path AND path.site = spot.site
        JOIN region ON region.id = path.region GROUP BY 1"""
    rows = module_box.json("sql", OUT, query)["rows"]
    found = {row["name"]: (row["chains"], row["samples"]) for row in rows}
    assert (found["MPI_Barrier"], found["MPI_Allreduce"]) == ((2, 0), (4, 0))


def test_a_job_is_exported_for_stad_with_its_own_scores(module_box, run):
    result = module_box.perfctl("export", OUT, "--format", "stad", "-o", "stad")
    assert "for each call path" in result.stderr and "merged" not in result.stderr
    lines = [line.strip() for line in (PROGRAMS / "lapse.c").read_text().splitlines()]
    calls = ["MPI_Barrier(MPI_COMM_WORLD);", "meet();", next(x for x in lines if "!step(" in x)]
    table = pd.read_csv(module_box.work / "stad" / "backtrace")
    (barrier,) = {text for text in table.backtrace if text.startswith("MPI_Barrier\n")}
    assert re.findall(r"lapse.c:(\d+)", barrier) == [str(1 + lines.index(x)) for x in calls]
    scores = np.load(module_box.work / "stad" / "score.npy")
    lapse = the_lapse(module_box.json("anomalies", OUT)["anomalies"])
    assert np.nanmax(scores[:, 1]) >= lapse["score"] - 0.01
    assert "MPI_Allreduce" in (module_box.work / "stad" / "graph").read_text()


def test_dumps_need_a_flight_recorder(box):
    result = box.perfctl("run", "--trace", "--dump-anomalies", "--", "touch", "ran", check=False)
    assert "--trace last:10s" in result.stderr and not (box.work / "ran").exists()
