"""OpenMP through OMPT, against the counts and clocks of programs/openmp_shapes.c."""

import os
from pathlib import Path

import pytest

from harness import PROGRAMS, calls, mpirun, need, paths, regions, wait_for

PARALLEL, TASK, IDLE = "omp parallel", "omp task", "omp idle"
BARRIER, LAST_BARRIER = "omp barrier", "omp implicit barrier"
THREADS, STEPS = 3, 5
# More threads than cores must not spin.
POLITE = {"KMP_BLOCKTIME": 0, "OMP_NUM_THREADS": THREADS}
LIBRARY = ("-shared", "-fPIC")

both_compilers = pytest.mark.parametrize("compiler", ["clang", "gcc"])


def shapes(box, compiler, *flags):
    return box.compile("openmp_shapes.c", compiler=compiler, flags=("-fopenmp", *flags))


class Run:
    """One scenario under `perfctl run`. Only gcc's programs get --openmp."""

    def __init__(self, box, compiler, scenario, *options, flags=(), env=None):
        self.box = box
        self.directory = box.work / f"{compiler}-{scenario}"
        options = (*options, "--openmp") if compiler == "gcc" else options
        command = ["--", shapes(box, compiler, *flags), scenario]
        done = box.perfctl(
            "run", "-o", self.directory, *options, *command, env=POLITE | (env or {})
        )
        self.stdout = done.stdout
        self.tree = box.json("report", self.directory, "--tree")
        self.flat = box.json("report", self.directory)
        self.warnings = self.flat["job"]["warnings"]

    def printed(self, name):
        return float(dict(line.rsplit(" ", 1) for line in self.stdout.splitlines())[name])

    def sql(self, query):
        return self.box.json("sql", self.directory, query)["rows"]

    def check_books(self):
        """No warning, and each thread's exclusive times add up to its wall time."""
        assert self.warnings == []
        for thread in self.sql(
            "SELECT total(exclusive_s) AS parts, total(inclusive_s * (kind = 'root')) AS whole "
            "FROM nodes GROUP BY process, thread"
        ):
            assert thread["parts"] == pytest.approx(thread["whole"], rel=1e-4, abs=1e-4)
        return self


def line_of(remark):
    lines = (PROGRAMS / "openmp_shapes.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {remark} */" in line)


def test_clang_constructs_are_counted_with_no_flag(box):
    run = Run(box, "clang", "constructs").check_books()
    team, region = THREADS * STEPS, ("step", PARALLEL)
    assert calls(run.tree) == {
        (IDLE,): team,
        ("step",): STEPS,
        region: team + 2 * STEPS,
        (*region, "omp loop"): 2 * team,
        (*region, "omp loop", "dynamic"): 10 * STEPS,
        (*region, "omp loop", "static"): 7 * STEPS,
        (*region, "omp single"): STEPS,
        (*region, "omp single", "alone"): STEPS,
        (*region, "omp sections"): team,
        (*region, "omp sections", "section"): 2 * STEPS,
        (*region, "omp critical wait"): team,
        (*region, "omp lock wait"): 3 * team,
        (*region, "guarded"): team,
        (*region, "locked"): 2 * team,
        (*region, "second"): 2 * STEPS,
        (*region, BARRIER): team,
        (*region, LAST_BARRIER): 3 * team + 2 * STEPS,
    }
    kinds = {row["kind"] for name, row in regions(run.flat).items() if name.startswith("omp ")}
    assert kinds == {"openmp"}


def test_gcc_constructs_are_counted_as_far_as_libomp_hears_of_them(box):
    run = Run(box, "gcc", "constructs").check_books()
    team, region = THREADS * STEPS, ("step", PARALLEL)
    assert calls(run.tree) == {
        (IDLE,): team,
        ("step",): STEPS,
        region: team + 2 * STEPS,
        (*region, "omp loop"): 2 * team,
        (*region, "omp loop", "dynamic"): 10 * STEPS,
        (*region, "omp loop", "section"): 2 * STEPS,
        (*region, "static"): 7 * STEPS,
        (*region, "alone"): STEPS,
        (*region, "omp critical wait"): team,
        (*region, "omp lock wait"): 3 * team,
        (*region, "guarded"): team,
        (*region, "locked"): 2 * team,
        (*region, "second"): 2 * STEPS,
        (*region, BARRIER): 3 * team,
        (*region, LAST_BARRIER): team + 2 * STEPS,
    }


def test_sites_tell_constructs_apart(box):
    rows = Run(box, "clang", "constructs").sql("SELECT name, line, calls FROM sites")
    found = {(row["name"], row["line"]): row["calls"] for row in rows}
    assert found[PARALLEL, line_of("first region")] == THREADS * STEPS
    assert found[PARALLEL, line_of("second region")] == 2 * STEPS
    assert found[LAST_BARRIER, line_of("second region")] == 2 * STEPS
    assert found["omp loop", line_of("dynamic loop")] == THREADS * STEPS


@both_compilers
@pytest.mark.parametrize("slice_", ["10ms", "10s"])
@pytest.mark.sanitize_first(1)
def test_imbalance_is_barrier_wait_and_serial_time_is_idle(box, compiler, slice_):
    run = Run(box, compiler, "imbalance", "--slice", slice_).check_books()
    rows = regions(run.flat)
    assert run.printed("waited_s") > 0.3
    assert rows[LAST_BARRIER]["inclusive_s"] == pytest.approx(run.printed("waited_s"), abs=0.1)
    assert rows[IDLE]["inclusive_s"] > run.printed("idle_s") - 0.01
    steps = run.sql("SELECT calls, inclusive_s FROM nodes WHERE name = 'step' ORDER BY thread")
    assert [step["calls"] for step in steps] == [2, 0, 0]
    assert all(0 < step["inclusive_s"] <= steps[0]["inclusive_s"] for step in steps)


def stacks(box):
    """The number of threads on each open path."""
    done = box.perfctl("stacks", "--json", check=False)
    groups = done.json()["stacks"] if done.returncode == 0 else []
    return {tuple(frame["name"] for frame in g["frames"]): len(g["threads"]) for g in groups}


@both_compilers
@pytest.mark.sanitize_first(1)
def test_a_live_worker_is_waiting_or_idle_as_it_really_is(box, compiler):
    program = shapes(box, compiler)
    job = box.spawn("perfctl", "run", "--openmp", "--", program, "stages", env=POLITE)
    inside = {("step", PARALLEL): 1, ("step", PARALLEL, LAST_BARRIER): THREADS - 1}
    for round_ in (1, 2):
        job.expect("inside", round_)
        wait_for(lambda: stacks(box) == inside, "workers in the barrier")
        job.send()
        wait_for(lambda: stacks(box) == {(): 1, (IDLE,): THREADS - 1}, "idle workers")
        before = regions(box.json("report"))
        idle_s = before[IDLE]["inclusive_s"] + 0.3
        wait_for(lambda s=idle_s: regions(box.json("report"))[IDLE]["inclusive_s"] > s, "idling")
        after = regions(box.json("report"))
        for name in ("step", PARALLEL, LAST_BARRIER):
            assert after[name]["inclusive_s"] == pytest.approx(
                before[name]["inclusive_s"], rel=1e-3
            )
        job.send()
    job.wait()


@both_compilers
@pytest.mark.parametrize("threads", [1, THREADS])
@pytest.mark.sanitize_with(threads=THREADS)
def test_recursive_tasks_are_exact_and_their_tree_is_small(box, compiler, threads):
    run = Run(box, compiler, "recursion", env={"OMP_NUM_THREADS": threads}).check_books()
    assert run.printed("total") == 2584
    top, splits = (PARALLEL, "fibonacci"), 4180
    assert {path: count for path, count in calls(run.tree).items() if path[:2] == top} == {
        top: 1,
        (*top, "omp taskwait"): 1,
        (*top, TASK): 2 * splits,
        (*top, TASK, "fibonacci"): 2 * splits,
        (*top, TASK, "fibonacci", "omp taskwait"): splits - 1,
    }
    # Most tasks were interrupted, so nobody knows the longest.
    assert regions(run.flat)[TASK]["longest_s"] is None
    assert run.sql(f"SELECT longest_s FROM regions WHERE name = '{TASK}'") == [{"longest_s": None}]
    if compiler == "clang":
        lines = run.sql(f"SELECT line, calls FROM sites WHERE name = '{TASK}' ORDER BY line")
        assert lines == [
            {"line": line_of(f"{side} task"), "calls": splits} for side in ("left", "right")
        ]


@both_compilers
@pytest.mark.parametrize("threads", [1, THREADS])
@pytest.mark.sanitize_with(threads=THREADS)
def test_an_untied_task_takes_its_open_regions_along(box, compiler, threads):
    run = Run(box, compiler, "untied", env={"OMP_NUM_THREADS": threads}).check_books()
    task = (PARALLEL, TASK)
    assert {path: count for path, count in calls(run.tree).items() if TASK in path} == {
        task: 1000,
        (*task, "child"): 500,
        (*task, "moving"): 500,
        (*task, "moving", "middle"): 500,
        (*task, "moving", "omp taskwait"): 500,
    }


@both_compilers
def test_tasks_run_in_a_barrier_are_their_creators_work_and_no_wait(box, compiler):
    run = Run(box, compiler, "late_tasks").check_books()
    rows = paths(run.tree)
    task = rows[PARALLEL, "producer", TASK]
    assert (task["calls"], rows[PARALLEL, "producer"]["calls"]) == (8, 1)
    assert task["exclusive_s"] == pytest.approx(run.printed("worked_s"), abs=0.1)
    assert not [path for path in rows if LAST_BARRIER in path[:-1]]
    assert rows[PARALLEL, LAST_BARRIER]["calls"] == 2


@both_compilers
def test_other_forms_of_task(box, compiler):
    assert calls(Run(box, compiler, "task_forms").check_books().tree) == {
        (IDLE,): THREADS - 1,
        (PARALLEL,): THREADS,
        (PARALLEL, LAST_BARRIER): THREADS,
        (PARALLEL, TASK): 6,
        (PARALLEL, TASK, "undeferred"): 1,
        (PARALLEL, TASK, "source"): 1,
        (PARALLEL, TASK, "chunk"): 12,
        (PARALLEL, "omp taskwait"): 1,
        (PARALLEL, "omp taskgroup wait"): 1,
        (PARALLEL, "after"): 1,
        (TASK,): 1,
        (TASK, "orphan"): 1,
        ("omp taskwait",): 1,
    }


@both_compilers
def test_nested_teams_hang_under_the_threads_that_forked_them(box, compiler):
    expected = {(PARALLEL,): 2 * STEPS, (PARALLEL, LAST_BARRIER): 2 * STEPS, (IDLE,): 5 * STEPS}
    for side in ("left", "right"):
        inner = (PARALLEL, side, PARALLEL)
        expected[PARALLEL, side] = STEPS
        expected |= dict.fromkeys(
            [inner, (*inner, "leaf"), (*inner, LAST_BARRIER)], THREADS * STEPS
        )
    assert calls(Run(box, compiler, "nested").check_books().tree) == expected


@both_compilers
def test_a_league_of_teams(box, compiler):
    found = calls(Run(box, compiler, "teams", env={"KMP_TEAMS_THREAD_LIMIT": 4}).check_books().tree)
    assert found["omp teams",] == found["omp teams", PARALLEL, "leaf"] == 2


def test_a_worker_inherits_a_deep_path(box):
    found = calls(Run(box, "clang", "deep").check_books().tree)
    assert found[("even", "odd") * 75 + (PARALLEL, "leaf")] == THREADS
    assert found[("even", "odd") * 75] == 1


def test_recording_off_hides_a_region_on_all_threads(box):
    found = calls(Run(box, "clang", "unrecorded").check_books().tree)
    assert found["step", TASK, "in task"] == 1
    assert not [path for path in found if PARALLEL in path or "hidden" in path]


def test_a_forked_child_has_teams_of_its_own(box):
    found = calls(Run(box, "clang", "forking").check_books().tree)
    assert found[PARALLEL, "parent"] == found[PARALLEL, "child"] == THREADS


@both_compilers
@pytest.mark.sanitize_first(1)
def test_counts_are_exact_while_the_reporter_races_the_workers(box, compiler):
    found = calls(Run(box, compiler, "churn", "--slice", "10ms").check_books().tree)
    for name in ("odd", "even"):
        assert found[name,] == 1500
        assert found[name, PARALLEL, "leaf"] == found[name, PARALLEL, LAST_BARRIER] == 4500
    assert found[IDLE,] == 6000


def test_no_call_is_lost_when_memory_is_used_up(box):
    run = Run(box, "clang", "crowded", "--memory", "64K", "--no-sample")
    assert run.printed("total") == 400 * THREADS
    assert len(run.warnings) == 1
    assert "PERFD_MEMORY" in run.warnings[0]
    found = calls(run.flat)
    # A step, and per thread its region, task, mark and two barriers.
    assert sum(found.values()) - found[IDLE] == 400 * (1 + 5 * THREADS)


def test_mpi_calls_and_fortran_regions_inside_a_team(box):
    program = box.compile("openmp_hybrid.f90", mpi="openmpi", flags=["-fopenmp"])
    done = box.perfctl("run", "--", *mpirun(2), program, env=POLITE | {"PERFD_OPENMP": 1})
    assert done.stdout.splitlines() == ["total 220"] * 2
    report = box.json("report", "--tree")
    found = calls(report)
    assert report["job"]["warnings"] == []
    assert found["step",] == 2 * 4
    assert found["step", PARALLEL, "MPI_Barrier"] == 2 * 4 * 2
    assert found["step", PARALLEL, "omp loop", "cell"] == 2 * 4 * 10


def test_a_runtime_that_is_opened_late_and_locally(box):
    library = shapes(box, "clang", *LIBRARY)
    script = (
        "import ctypes, sys; "
        "ctypes.CDLL(sys.argv[1]).main(2, (ctypes.c_char_p * 2)(b'', b'constructs'))"
    )
    found = calls(box.json("report", box.record("/usr/bin/python3", "-c", script, library)))
    assert (found["omp single"], found["omp lock wait"]) == (STEPS, 3 * THREADS * STEPS)


def test_a_program_started_directly_names_the_tool(box, daemon):
    tool = box.installation.lib / "libperfd-openmp.so"
    box.run(shapes(box, "clang"), "nested", env=POLITE | {"OMP_TOOL_LIBRARIES": tool})
    box.wait_job("finished")
    assert calls(box.json("report", "--tree"))[PARALLEL, "left", PARALLEL, "leaf"] == 15


@pytest.mark.parametrize("way", ["OMP_TOOL_LIBRARIES", "LD_PRELOAD", "library", "program"])
@pytest.mark.parametrize("declines", [False, True])
def test_the_users_own_tool_goes_first_with_a_warning(box, way, declines):
    tool = box.compile("openmp_tool.c", link=None, flags=LIBRARY)
    env = {"TOOL_DECLINES": 1 if declines else None}
    flags = {
        "library": ("-Wl,--no-as-needed", str(tool)),
        "program": (f"{PROGRAMS}/openmp_tool.c",),
    }
    if way not in flags:
        env[way] = ":".join(filter(None, [box.env.get(way), str(tool)]))
    run = Run(box, "clang", "nested", flags=flags.get(way, ()), env=env)
    assert ("own tool started" in run.stdout) != declines
    # A tool that comes before perfd's hides it from the runtime, whatever it then answers.
    is_recorded = declines and way in ("OMP_TOOL_LIBRARIES", "library")
    assert (PARALLEL in regions(run.flat)) == is_recorded
    assert ["one OMPT tool" in text for text in run.warnings] == ([] if is_recorded else [True])


def test_libgomp_is_left_alone_and_the_user_gets_a_hint(box):
    done = box.perfctl("run", "--", shapes(box, "gcc"), "constructs")
    assert done.stdout == box.run(shapes(box, "gcc"), "constructs").stdout
    assert "perfctl run --openmp" in done.stderr
    assert PARALLEL not in regions(box.json("report"))


def test_no_hint_for_a_program_that_forks_no_team(box):
    report = box.json("report", box.record(shapes(box, "gcc"), "serial", env=POLITE))
    assert report["job"]["warnings"] == []


@pytest.mark.parametrize("library", ["/nowhere/libomp.so", "libgomp.so.1"])
def test_a_missing_or_unfit_libomp_is_refused_before_the_job(box, library):
    env = {"PERFD_LIBOMP": library}
    done = box.perfctl("run", "--openmp", "--", "touch", "ran", env=env, check=False)
    assert done.returncode == 125
    assert library in done.stderr
    assert "install libomp-dev" in done.stderr
    assert not list(box.work.iterdir())


def test_a_call_that_libomp_lacks_is_named(box):
    program = box.compile("openmp_wide.f90", link=None, flags=["-fopenmp"])
    (warning,) = box.json("report", box.record(program, env={"PERFD_OPENMP": 1}))["job"]["warnings"]
    assert "omp_set_num_threads_8_" in warning


def test_bound_threads_spread_as_they_do_on_libgomp(box):
    env = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
    cpus = min(len(os.sched_getaffinity(0)), 2)
    assert f"cpus {cpus}" in box.run(shapes(box, "gcc"), "binding", env=env).stdout
    assert Run(box, "gcc", "binding", env=env).printed("cpus") == cpus


@pytest.mark.slow
@pytest.mark.plain_only
def test_elk_gives_the_same_energies(box):
    text = Path("/usr/share/doc/elk-lapw/examples/basic/Al/elk.in").read_text()
    # The default BLAS is the serial OpenBLAS, whose results are wrong when two threads call it.
    (blas,) = Path("/usr/lib").glob("*/blas")
    reference = f"{blas}:{blas.with_name('lapack')}"
    env = {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive", "LD_LIBRARY_PATH": reference}
    energies = []
    for name, runner in (("plain", []), ("monitored", ["perfctl", "run", "--openmp", "--"])):
        folder = box.work / name
        folder.mkdir()
        (folder / "elk.in").write_text(text.replace("../../../", "/usr/share/elk-lapw/"))
        box.run(*runner, *mpirun(1), need("elk-lapw"), cwd=folder, env=env, timeout=600)
        energies.append([float(word) for word in (folder / "TOTENERGY.OUT").read_text().split()])
    # Threads add their parts in any order, with perfd or without: bare runs differ by 1e-10.
    assert energies[1] == pytest.approx(energies[0], rel=1e-8)
    report = box.json("report")
    assert report["job"]["warnings"] == []
    assert regions(report)[IDLE]["calls"] > 0
    assert regions(report)[PARALLEL]["calls"] > regions(report)[IDLE]["calls"]


def test_libomp_adds_no_remarks_unless_asked(box):
    (box.work / "nested.c").write_text("#include <omp.h>\nint main(void) { omp_set_nested(1); }\n")
    box.run("gcc", "-fopenmp", "nested.c")
    run = ["run", "-q", "--openmp", "--", "./a.out"]
    assert "OMP:" not in box.perfctl(*run).stderr
    assert "OMP: Info" in box.perfctl(*run, env={"KMP_WARNINGS": 1}).stderr
