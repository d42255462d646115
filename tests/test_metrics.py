"""Derived metrics: the built-in ones and users' formulas."""

import csv
import io
import json
import random
import re

import pytest

from harness import paths, regions, shared_path, wait_for
from test_counters import kernel, preloading

SCRIPT = """\
begin outer
work 10 5
begin inner
work 100 10
end inner
begin inner
work 100 990
end inner
end outer
begin idle
end idle
begin no bytes
work 7 0
end no bytes
"""


@pytest.fixture(scope="module")
def job(module_box):
    return module_box.record(module_box.compile("driver.c"), input=SCRIPT)


def options(*formulas):
    return [word for formula in formulas for word in ("--metric", formula)]


def values(row, name):
    return row["metrics"][name]["inclusive"], row["metrics"][name]["exclusive"]


def test_a_ratio_is_a_ratio_of_sums_and_unknown_is_null(module_box, job):
    report = module_box.json("report", job, *options("per_call=flops/calls", "z=flops/(calls-2)"))
    rows = regions(report)
    assert values(rows["inner"], "intensity") == (0.2, 0.2)
    assert values(rows["outer"], "intensity") == (pytest.approx(210 / 1005), 2)
    assert values(rows["inner"], "per_call") == (100, 100)
    for name, metric in [("idle", "per_call"), ("no bytes", "intensity"), ("inner", "z")]:
        assert values(rows[name], metric) == (None, None)
    assert report["metrics"]["intensity"]["total"] == pytest.approx(217 / 1005)
    assert values(rows["(root)"], "gflops")[1] is None
    assert "ipc" not in report["metrics"]


def test_tree_breakdown_ranks_csv_and_text_agree(module_box, job):
    metric = options("double=2*flops")
    inner = paths(module_box.json("report", job, "--tree", "--by-rank", *metric))["outer", "inner"]
    assert values(inner, "double") == values(inner["by_rank"]["0"], "double") == (400, 400)
    [rank] = module_box.json("ranks", job, *metric)["ranks"]
    assert rank["metrics"]["double"] == {"total": 434, "estimated": False}
    for command, column, first in [("report", "exclusive", "400"), ("ranks", "total", "434")]:
        order = ["--sort", "double"] if command == "report" else []
        sheet = module_box.perfctl(command, job, "--csv", *metric, *order).stdout
        assert float(next(csv.DictReader(io.StringIO(sheet)))[f"double_{column}"]) == float(first)
        lines = module_box.perfctl(command, job, *metric, *order).stdout.splitlines()
        end = lines[2].index("DOUBLE") + len("DOUBLE")
        assert lines[3][:end].split()[-1] == first


def test_a_tree_leaves_its_room_to_names_unless_asked(module_box, job):
    def headings(*more):
        return set(module_box.perfctl("report", job, *more).stdout.splitlines()[2].split())

    work = {"FLOPS", "WORK_BYTES", "GFLOPS", "INTENSITY"}
    assert not work & headings("--tree")
    assert headings("--tree", *options("double=2*flops")) - headings("--tree") == {"DOUBLE"}
    for more in ([], ["--tree", "--wide"], ["--tree", "--sort", "gflops"]):
        assert work <= headings(*more)


def test_random_formulas_agree_with_python(module_box, job):
    generator = random.Random(7)

    def formula(depth):
        if depth == 0:
            return generator.choice(["flops", "work_bytes", "calls", "3.0", "0.5", "1e2"])
        left, right = formula(generator.randrange(depth)), formula(depth - 1)
        shapes = ["{}+{}", "{}-{}", "{} * {}", "{}/{}", "-({} - {})", "min({}, {})", "max({},{})"]
        return generator.choice(shapes).format(left, right)

    formulas = [formula(4) for _ in range(150)]
    named = [f"m{i}={text}" for i, text in enumerate(formulas)]
    row = regions(module_box.json("report", job, *options(*named)))["inner"]
    for i, text in enumerate(formulas):
        try:
            expected = pytest.approx(eval(text, {"flops": 200, "work_bytes": 1000, "calls": 2}))
        except ZeroDivisionError:
            expected = None
        assert row["metrics"][f"m{i}"]["exclusive"] == expected, text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_formulas_in_any_order(module_box, job, encoding):
    path = module_box.work / "my.metrics"
    path.write_text("# mine\r\n\r\n a = B + 1 # more\r\nb = FLOPS\r\nc = 1\r\n", encoding=encoding)
    row = regions(module_box.json("report", job, "--metrics", path, *options("c=a*2")))["inner"]
    assert [row["metrics"][name]["exclusive"] for name in "abc"] == [201, 200, 402]


def test_a_counter_that_was_not_measured_is_unknown(module_box, job):
    metric = options("miss=PAPI_L2_TCM/PAPI_L2_TCA", "busy=perf::TASK-CLOCK-time")
    report = module_box.json("report", job, *metric)
    assert values(regions(report)["inner"], "miss") == (None, None)
    assert report["formulas"][-1]["missing"] == ["perf::TASK-CLOCK"]
    assert "miss uses PAPI_L2_TCM, PAPI_L2_TCA" in module_box.perfctl("report", job, *metric).stdout


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        (["m=1+PAPI_L2_TMC"], 'column 5: unknown name "PAPI_L2_TMC" (did you mean PAPI_L2_TCM?)'),
        (["m=TOT_INS"], "did you mean PAPI_TOT_INS?"),
        (["m=flop/time"], 'column 3: unknown name "flop" (did you mean flops?)'),
        (["m=frist(1,2)"], "did you mean first?"),
        (["m=(1+2"], 'column 7: expected ")"'),
        (["m=1 2"], 'column 5: expected +, -, * or /, not "2"'),
        (["m="], "but the formula ends"),
        (['m="flops'], "column 3: the quote is not closed"),
        (["a=b", "b=1+a"], "column 5: b and a are defined by each other"),
        (["time=1"], "time cannot be defined"),
        (["l2-miss=1"], "write NAME = FORMULA"),
        (["m=" + "(" * 33 + "1" + ")" * 33], "32 deep"),
        (["m=" + "1+" * 500 + "1"], "1000 bytes"),
        ([f"m{i}=1" for i in range(257)], "256 metrics"),
    ],
)
def test_a_bad_formula_gets_its_place(module_box, job, formulas, message):
    result = module_box.perfctl("report", job, *options(*formulas), check=False)
    assert result.returncode != 0
    assert message in result.stderr


def test_the_deepest_formula_is_evaluated(module_box, job):
    deep = "m=1+1*" + "max(0,0+1*" * 32 + "2" + ")" * 32
    assert module_box.json("report", job, *options(deep))["metrics"]["m"]["total"] == 3


def test_a_mistake_in_a_file_gets_its_line(module_box, job):
    (module_box.work / "bad").write_text("a = 1\nb = a + cals\n")
    result = module_box.perfctl("ranks", job, "--metrics", "bad", check=False)
    assert 'bad:2:9: unknown name "cals" (did you mean calls?)' in result.stderr


def test_live_and_in_a_window(box):
    run = box.spawn("perfctl", "run", "--", box.compile("driver.c"))
    run.send("begin a\nwork 1 1\nend a\nsleep 2.5\nbegin a\nwork 30 10\nend a\n")
    box.wait_job("running")

    def intensity(*arguments):
        row = regions(box.json("report", *arguments)).get("a", {})
        return row.get("metrics", {}).get("intensity", {}).get("exclusive")

    wait_for(lambda: intensity() == pytest.approx(31 / 11))
    run.send("exit 0\n")
    run.wait()
    wall_s = box.wait_job("finished")["wall_s"]
    assert intensity("--last", f"{wall_s - 1.8}s") == 3


@pytest.mark.parametrize(
    ("key", "metric", "above", "below"),
    [
        ("tau/mpas-multi-papi", "m", "PAPI_L1_DCM", "PAPI_TOT_INS"),
        ("cubex/kripke-bigendian-papi/profile.cubex", "m", "PAPI_FP_OPS", "PAPI_TOT_INS"),
        ("cubex/mm-gzip-anchor/profile.cubex", "m", "PAPI_L3_TCM", "PAPI_L2_TCM"),
        ("otf2/ping-pong-papi", "m", "PAPI_L2_TCM", "PAPI_TOT_CYC"),
        (
            "caliper-cali/rajaperf-papi.cali",
            "stall_share",
            "sum#inclusive#sum#papi.CYCLE_ACTIVITY:CYCLES_NO_EXECUTE",
            "sum#inclusive#sum#papi.CPU_CLK_THREAD_UNHALTED:THREAD_P",
        ),
    ],
)
def test_other_tools_profiles(module_box, key, metric, above, below):
    counters = json.loads(shared_path("formats/expected_counters.json").read_text())[key]
    formula = options(f'm="{above}"/"{below}"')
    rows = regions(module_box.json("report", shared_path(f"formats/{key}"), *formula))
    for name, known in counters.items():
        for side in known[above]:
            ratio = known[above][side] / known[below][side]
            assert rows[name]["metrics"][metric][side] == pytest.approx(ratio)


def test_a_zero_in_another_tools_profile_is_a_count(module_box):
    profile = shared_path("formats/cubex/mm-gzip-anchor/profile.cubex")
    assert re.search(r" 103 +2 +0 .*mat_mul", module_box.perfctl("report", profile).stdout)


def count_with_sde(box, patterns):
    program = box.compile("counting.c", flags=["-lsde", "-lpapi", "-pthread", "-Wl,-z,now"])
    script = "define in:warm out:warm\nin:a add:12 nap:1 in:b add:100 nap:1 out:b out:a\n"
    counters = ["--counters", "sde:::lib::items,sde:::lib::weight", "--counter-regions", patterns]
    box.perfctl("run", *counters, "--", program, input=script)
    return options("instructions=sde:::lib::items-4", "cycles=SDE:::lib::weight")


def test_counters_of_a_component(box):
    metric = count_with_sde(box, "*")
    assert values(regions(box.json("report", *metric))["a"], "ipc") == pytest.approx(
        (108 / 28, 8 / 3)
    )
    assert box.json("ranks", *metric)["ranks"][0]["metrics"]["ipc"]["total"] == pytest.approx(
        108 / 28
    )
    wrong = box.perfctl("report", *options("m=sde:::lib::itmes"), check=False)
    assert "did you mean sde:::lib::items?" in wrong.stderr

    work = options("flops=sde:::lib::items", "bytes=sde:::lib::weight")
    found = box.json("roofline", *work, "--roof", "peak=1")["points"]
    assert {(p["name"], p["flops"], p["intensity"], p["source"]) for p in found} == {
        ("a", 12, 4, "counters"),
        ("b", 100, 4, "counters"),
    }


def test_an_unread_callee_leaves_only_the_inclusive_value(box):
    metric = count_with_sde(box, "a")
    rows = regions(box.json("report", *metric))
    assert values(rows["a"], "ipc") == (pytest.approx(108 / 28), None)
    assert values(rows["b"], "ipc") == (None, None)
    assert "+3.86" in box.perfctl("report", *metric).stdout


@pytest.mark.parametrize(("where", "name"), [(["--counter-regions", "*"], "a"), ([], "(root)")])
def test_presets_give_ipc_and_a_point_with_nothing_typed(box, where, name):
    """On the stand-in for a PMU, every preset counts page faults."""
    program = box.compile("counting.c", flags=["-lsde", "-lpapi", "-pthread", "-Wl,-z,now"])
    counters = "PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_FP_OPS"
    script = "in:warm out:warm\nin:a touch:600 nap:1 out:a\n"
    env = preloading(box, kernel(box, "-DPMU"))
    box.perfctl("run", "--counters", counters, *where, "--", program, input=script, env=env)
    report = box.json("report")
    if any(counter["unavailable"] for counter in report["counted"]):
        pytest.skip("PAPI does not define these presets for this processor")
    row = regions(report)[name]
    instructions, cycles, flops = (row["counters"][c]["inclusive"] for c in counters.split(","))
    assert row["metrics"]["ipc"]["inclusive"] == pytest.approx(instructions / cycles)
    [point] = [p for p in box.json("roofline", "--roof", "peak=1")["points"] if p["name"] == name]
    assert (point["flops_source"], point["flops"]) == ("PAPI_FP_OPS", flops)
    assert point["intensity"] is None
