"""perfctl roofline: points, ceilings and pictures. No test asserts a speed."""

import json
import os
import re
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest

from harness import mpirun, regions, shared_path, wait_for
from kits.wrapping import measure

ROOFS = ["--roof", "peak=100", "--roof", "peak single=200", "--roof", "DRAM=10", "--roof", "L2=1e4"]
ODD_NAME = '<b>&"x"</b>\x01'
SCRIPT = f"""\
begin stream
begin helper
sleep 0.05
end helper
work 1e6 1e7
begin dense
sleep 0.02
work 1e8 1e5
end dense
end stream
begin cached
sleep 0.02
work 1e7 2e10
end cached
begin {ODD_NAME}
sleep 0.005
work 1e5 1e6
end {ODD_NAME}
"""


@pytest.fixture(scope="module")
def job(module_box):
    return module_box.record(module_box.compile("driver.c"), input=SCRIPT)


def points(result):
    return {point["name"]: point for point in result["points"]}


def rates(ceilings):
    roofs = ceilings["gflops"] + ceilings["gbytes_per_s"]
    return {(roof["name"], roof.get("precision")): roof["all_cores"] for roof in roofs}


def test_each_region_is_under_the_roof_that_binds(module_box, job):
    rows = regions(module_box.json("report", job))
    found = points(module_box.json("roofline", job, *ROOFS))
    stream, dense = found["stream"], found["dense"]
    seconds = rows["stream"]["inclusive_s"] - rows["dense"]["inclusive_s"]
    assert stream["gflops"] == pytest.approx(1e-3 / seconds)
    assert stream["share"] == pytest.approx(stream["gflops"])
    assert (stream["intensity"], stream["roof"], stream["bound"]) == (0.1, "DRAM", "memory")
    assert (dense["roof_gflops"], dense["bound"], dense["source"]) == (100, "compute", "perfd_work")
    assert found["cached"]["roof"] == "L2"
    assert "helper" not in found

    whole = points(module_box.json("roofline", job, *ROOFS, "--inclusive", "--precision", "single"))
    assert whole["stream"]["gflops"] == pytest.approx(0.101 / rows["stream"]["inclusive_s"])
    assert whole["dense"]["roof_gflops"] == 200


def test_a_region_above_its_roof_is_marked(module_box, job):
    text = module_box.perfctl("roofline", job, "--roof", "peak=0.001").stdout
    assert re.search(r"![\d.]+ %.*dense", text)


@pytest.mark.parametrize(("shape", "cores"), [("together", 3), ("turns", 1)])
def test_threads_get_the_roof_of_their_cores(box, shape, cores):
    directory = box.record(box.compile("working.c", flags=["-pthread"]), shape)
    roofs = ["--roof", "peak=80", "--roof", "cores=8"]
    [point] = box.json("roofline", directory, *roofs)["points"]
    assert (point["cores"], point["roof_gflops"]) == (cores, 10 * cores)
    assert point["gflops"] == pytest.approx(0.9 / (point["time_s"] / cores), rel=0.3)


def test_ranks_add_their_cores_up_to_the_node(box):
    directory = box.record(*mpirun(2), box.compile("working.c", flags=["-pthread"]))
    roofs = ["--roof", "peak=40", "--roof", "cores=4"]
    result = box.json("roofline", directory, *roofs)
    [point] = result["points"]
    assert (point["cores"], point["flops"], point["roof_gflops"]) == (6, 18e8, 40)
    assert "6 threads on a host" in result["notes"][0]
    assert box.json("roofline", directory, *roofs, "--rank", "1")["points"][0]["roof_gflops"] == 30


def test_cpu_time_gives_away_threads_that_helped(box):
    directory = box.record(box.compile("driver.c"), input="begin a\nsleep 0.1\nwork 1 1\nend a\n")
    rows = regions(box.json("report", directory))
    cpu_s = rows["(root)"]["inclusive_s"] + 3 * rows["a"]["inclusive_s"]
    with closing(sqlite3.connect(directory / "profile.db")) as db, db:
        metric = "SELECT id FROM metric WHERE name = 'cpu_s'"
        db.execute(f"UPDATE process_counter SET value = ? WHERE metric = ({metric})", [cpu_s])
    [point] = box.json("roofline", directory, *ROOFS)["points"]
    assert (point["cores"], point["cores_inferred"]) == (4, True)
    assert box.json("roofline", directory, *ROOFS, "--cores", 2)["points"][0]["cores"] == 2


def test_blas_points_know_their_precision_and_what_is_nominal(box):
    code = (
        "import numpy as n; a = n.random.rand(60, 60); s = a.astype('f')\n"
        "a @ a.copy(); s @ s.copy(); n.linalg.eigh(a)"
    )
    _, directory = measure(box, "blas", "/usr/bin/python3", "-c", code)
    found = points(box.json("roofline", directory, *ROOFS))
    keys = ["source", "precision", "nominal"]
    assert [found["cblas_dgemm"][key] for key in keys] == ["BLAS", "double", False]
    assert [found["cblas_sgemm"][key] for key in keys] == ["BLAS", "single", False]
    assert found["cblas_dgemm"]["flops"] == 2 * 60**3
    assert found["dsyevd_"]["nominal"]


def test_counters_come_before_declared_work(box):
    directory = box.record(
        box.compile("driver.c"), input="begin a\nsleep 0.005\nwork 640 5\nend a\n"
    )
    with closing(sqlite3.connect(directory / "profile.db")) as db, db:
        db.execute("UPDATE metric SET name = 'papi.PAPI_SP_OPS' WHERE name = 'flops'")
        db.execute("UPDATE metric SET name = 'PAPI_L3_TCM' WHERE name = 'work_bytes'")
    [point] = box.json("roofline", directory, *ROOFS)["points"]
    keys = ["source", "intensity", "precision", "bytes_level", "roof_gflops"]
    assert [point[key] for key in keys] == ["counters", 2, "single", "DRAM", 20]


@pytest.mark.parametrize(
    ("key", "counter", "options"),
    [
        ("cubex/mm-compressed-papi/profile.cubex", "PAPI_FP_OPS", []),
        ("cubex/kripke-bigendian-papi/profile.cubex", "PAPI_FP_OPS", []),
        ("tau/mpas-multi-papi", "PAPI_FP_INS", ["--metric", "flops=PAPI_FP_INS"]),
    ],
)
def test_other_tools_profiles_have_points(module_box, key, counter, options):
    counters = json.loads(shared_path("formats/expected_counters.json").read_text())[key]
    options = [*options, *ROOFS, "--inclusive", "--top", 1000]
    found = points(module_box.json("roofline", shared_path(f"formats/{key}"), *options))
    for name, known in counters.items():
        flops = known[counter]["inclusive"]
        assert found.get(name, {"flops": 0})["flops"] == flops
        for missed, level in [("PAPI_L3_TCM", "DRAM"), ("PAPI_L1_DCM", "L2")]:
            if flops and (misses := known.get(missed, {}).get("inclusive")):
                assert found[name]["intensity"] == pytest.approx(flops / 64 / misses)
                assert found[name]["bytes_level"] == level


def test_waiting_for_a_cpu_is_noted(box):
    directory = box.record(box.compile("driver.c"), input="begin a\nsleep 0.01\nwork 1 1\nend a\n")
    with closing(sqlite3.connect(directory / "profile.db")) as db, db:
        for name, seconds in [("cpu_s", 1), ("run_queue_s", 3)]:
            metric = "SELECT id FROM metric WHERE name = ?"
            change = f"UPDATE process_counter SET value = ? WHERE metric = ({metric})"
            db.execute(change, [seconds, name])
    assert "waited for a CPU for 75 %" in box.json("roofline", directory, *ROOFS)["notes"][0]


def test_roofs_that_coincide_share_a_label(module_box, job):
    module_box.perfctl("roofline", job, *ROOFS, "--roof", "L1=10100", "-o", "same.svg")
    assert "L1 and L2: 10100 GB/s" in (module_box.work / "same.svg").read_text()


def test_pictures_keep_names_as_text(module_box, job):
    module_box.perfctl("roofline", job, *ROOFS, "-o", "r.svg", "-o", "r.PNG", "-o", "r.pdf")
    svg = ElementTree.parse(module_box.work / "r.svg")
    texts = [text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert {"stream", "dense", "DRAM: 10.0 GB/s", "from perfd_work"} <= set(texts)
    assert any(text.startswith(ODD_NAME[:-1]) for text in texts)
    assert (module_box.work / "r.PNG").read_bytes().startswith(b"\x89PNG")
    assert (module_box.work / "r.pdf").read_bytes().startswith(b"%PDF")
    for path, message in [("r.jpg", "must end in .svg"), ("no/r.svg", "cannot write no/r.svg")]:
        result = module_box.perfctl("roofline", job, *ROOFS, "-o", path, check=False)
        assert result.returncode != 0
        assert message in result.stderr
    assert "cairo" not in module_box.run("ldd", module_box.installation.bin / "perfctl").stdout


@pytest.mark.slow
def test_a_first_roofline_waits_for_the_job_and_then_measures(box):
    run = box.spawn("perfctl", "run", "--", box.compile("driver.c"))
    run.send("begin a\nwork 1e3 1e3\n")
    box.wait_job("running")
    live = wait_for(lambda: (result := box.json("roofline"))["points"] and result)
    assert live["ceilings"] is None
    assert live["points"][0]["share"] is None
    assert "would disturb a running job" in live["notes"][0]
    assert box.json("roofline", "--last", "1h", *ROOFS)["points"][0]["roof"] == "DRAM"
    run.send("exit 0\n")
    run.wait()
    box.wait_job("finished")
    ceilings = box.json("roofline")["ceilings"]
    assert ceilings["cores"] == len(os.sched_getaffinity(0))
    assert {("vector", "single"), ("scalar", "double"), ("DRAM", None)} <= set(rates(ceilings))
    assert all(roof["one_core"] > 0 for roof in ceilings["gflops"] + ceilings["gbytes_per_s"])
    assert box.perfctl("roofline", "ceilings", "--json").json() == ceilings


@pytest.mark.slow
def test_the_portable_kernels_run(box):
    words = ["roofline", "measure", "--time", "1ms", "--no-keep", "--json", "--vector-unit"]
    assert box.perfctl(*words, "portable").json()["vector_unit"] == "portable"
    assert "choose among" in box.perfctl(*words, "MMX", check=False).stderr
    assert "has none yet" in box.perfctl("roofline", "ceilings", check=False).stderr


def test_a_job_from_another_machine_is_not_put_under_these_roofs(box):
    box.perfctl("roofline", "measure", *ROOFS)
    directory = box.record(box.compile("driver.c"), input="begin a\nsleep 0.005\nwork 1 1\nend a\n")
    assert box.json("roofline", directory)["points"][0]["roof"] == "DRAM"
    with closing(sqlite3.connect(directory / "profile.db")) as db, db:
        db.execute("UPDATE process SET cpu = 'Cray-1, 1 CPU'")
    result = box.json("roofline", directory)
    assert result["ceilings"] is None
    assert "Cray-1" in result["notes"][0]
    assert box.json("roofline", directory, "--ceilings", "here")["points"][0]["roof"] == "DRAM"


def read_ceilings(box, text, **options):
    (box.work / "ceilings").write_text(text)
    return box.perfctl("roofline", "ceilings", "ceilings", "--json", **options)


def test_the_empirical_roofline_tool(box):
    peaks = [["FP64 GFLOPs", 350.5], ["FP32 GFLOPs", 700], ["FP16 GFLOPs", 1]]
    empirical = {
        "gflops": {"data": peaks, "metadata": {"OPENMP_THREADS": 12}},
        "gbytes": {"data": [["L1", 1700], ["DRAM", 83.0]], "metadata": {}},
        "metadata": {"HOSTNAME": ["node", [], []], "MPI_PROCS": 2},
    }
    spec = {"gflops": {"data": [["GFLOPs", 460]]}}
    ceilings = read_ceilings(box, json.dumps({"empirical": empirical, "spec": spec})).json()
    assert (ceilings["source"], ceilings["machine"], ceilings["cores"]) == ("ERT", "node", 24)
    assert list(rates(ceilings).values()) == [350.5, 700, 1700, 83]


def test_typed_ceilings(box):
    text = (
        "\ufeff# mine\r\nCores: 64\r\nFMA fp32 = 2.5 TFLOP/s\r\npeak 1200\r\nl2\t9TB/s\r\ndram;38,5"
    )
    ceilings = read_ceilings(box, text).json()
    assert ceilings["cores"] == 64
    assert rates(ceilings) == {
        ("FMA", "single"): 2500,
        ("peak", "double"): 1200,
        ("L2", None): 9000,
        ("DRAM", None): 38.5,
    }
    assert read_ceilings(box, json.dumps(ceilings)).json() == ceilings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("peak = 1\ndarm = 3", 'ceilings:2: unknown ceiling "darm" (did you mean DRAM?)'),
        ("peak = 1,200", "ambiguous"),
        ("peak = -5", "expected a figure"),
        ("dram = 5 GFLOP/s", "is no unit"),
        ("dram = 5\ndram = 6", "has a figure already"),
        ("", "has no figures"),
        ('{"empirical": ', "ceilings:1:"),
        ('{"other": 1}', "it has no ceilings"),
    ],
)
def test_bad_ceilings_are_refused(box, text, message):
    result = read_ceilings(box, text, check=False)
    assert result.returncode != 0
    assert message in result.stderr
