"""What a report says of its own cost, against the counts that the job is known to have."""

import pytest

from harness import mpirun

SCRIPT = "visit 3000 kept\nvisit 10000000 dropped\n"
MPI_CALLS = """SELECT name, sum(calls) AS calls, sum(timed_calls) AS timed FROM node
JOIN path ON path.id = node.path JOIN region ON region.id = path.region
WHERE kind = 'mpi' GROUP BY name"""
PRICES_NS = {"MPI_Iprobe": (26, 12), "MPI_Barrier": (58, 58)}  # beyond the clock; only counted


def test_the_overhead_is_the_sum_of_calls_samples_and_the_reporter(box):
    (box.work / "f").write_text('exclude "dropped"\n')
    env = {"PERFD_FILTER": box.work / "f", "PERFD_EXACT": 1}
    experiment = box.record(box.compile("driver.c"), input=SCRIPT, env=env)
    report = box.json("report", experiment)
    overhead = report["overhead"]
    [samples] = box.json("sql", experiment, "SELECT sum(samples) AS n FROM spots")["rows"]
    [process] = box.json("ranks", experiment)["ranks"]

    by_clock_ns = [3000 * (2 * read_ns + 3) + 10_000_000 * 2 for read_ns in (12.6, 24)]
    assert 1e9 * overhead["calls_s"] in [pytest.approx(ns) for ns in by_clock_ns]
    assert 0 < overhead["samples_s"] == pytest.approx(8e-6 * samples["n"])
    assert overhead["reporter_s"] == pytest.approx(process["reporter_cpu_s"])
    parts_s = overhead["calls_s"] + overhead["samples_s"] + overhead["reporter_s"]
    assert overhead["estimated_s"] == pytest.approx(parts_s)
    assert overhead["share"] == pytest.approx(parts_s / report["total_s"])
    assert box.json("report", experiment, "--tree")["overhead"] == pytest.approx(overhead)
    assert (
        f"Measuring cost about {100 * overhead['share']:.1f} %"
        in box.perfctl("report", experiment).stdout
    )


def test_each_mpi_call_is_priced_by_the_rate_of_its_own_name(box):
    program = box.compile("mpi_polling.c", mpi="openmpi")
    box.perfctl("run", "-o", "out", "--no-sample", "--budget", "0.1", "--", *mpirun(1), program)
    report = box.json("report", "out")
    rows = box.json("sql", "out", MPI_CALLS)["rows"]
    assert {row["name"] for row in rows} == {*PRICES_NS, "MPI_Init", "MPI_Finalize"}

    def price_ns(read_ns, name, calls, timed):
        beyond_reads_ns, counted_ns = PRICES_NS.get(name, (0, 0))
        is_cold = calls / report["total_s"] < 10_000
        timed_ns = 800 if is_cold else 2 * read_ns + beyond_reads_ns
        return timed * timed_ns + (calls - timed) * counted_ns

    by_clock_ns = [sum(price_ns(read_ns, **row) for row in rows) for read_ns in (12.6, 24)]
    assert 1e9 * report["overhead"]["calls_s"] in [pytest.approx(ns) for ns in by_clock_ns]
    assert box.json("report", "out", "--tree")["overhead"] == pytest.approx(report["overhead"])


def test_another_tools_file_has_none(box):
    experiment = box.record(box.compile("driver.c"), input="visit 3 kept\n")
    box.perfctl("export", experiment, "--format", "tau", "-o", "tau")
    assert box.json("report", "tau")["overhead"] is None
    assert "Measuring" not in box.perfctl("report", "tau").stdout
