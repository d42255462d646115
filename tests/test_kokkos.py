"""What the Kokkos adapter records, on Debian's Kokkos and on a mock of a current one."""

import random
import re
import subprocess

from harness import calls, mpirun, paths, wait_for
from kits.kokkos_kit import counters, host, metadata, play, real_program, record, solver


def test_a_real_program_shows_each_kind_of_event(box):
    run = record(box, real_program(box), "--kokkos-tools-args=-v 2")
    rows = paths(run.tree)
    assert {path[1]: (row["kind"], row["calls"]) for path, row in rows.items() if path[1:]} == {
        "physics::Push<double, 3>": ("parallel_for", 1),
        "physics::Push<float, 2>/Fill": ("parallel_for", 1),
        "main::{lambda(int)#1}": ("parallel_for", 1),
        "sum": ("parallel_reduce", 1),
        "prefix": ("parallel_scan", 1),
    }
    copy = rows["deep_copy Host -> Host",]
    assert (copy["kind"], copy["counters"]["bytes_copied"]["exclusive"]) == ("deep_copy", 5_000_000)
    found = counters(run.tree)
    in_use = found["kokkos.bytes_in_use:Host"]
    assert in_use["max"] - in_use["last"] == 2 * 5_000_000 + 8 * 1000 + 8
    assert found["kokkos.section_s:setup"]["samples"] == 1
    assert found["kokkos.event:checkpoint"]["samples"] == 1
    expected = {"mesh": "fine", "kokkos_tools_args": "-v 2", "KOKKOS_ENABLE_CXX20": "no"}
    assert metadata(run.tree).items() >= expected.items()
    assert re.fullmatch(r"Kokkos::\w+", metadata(run.tree)["Default Device"])
    assert (run.stdout, run.warnings) == ("sum 6\n", [])


def test_the_text_report_has_spaces_sections_and_events(box):
    run = play(
        box,
        "allocate Cuda 1 3000000, allocate Cuda 2 1000000, deallocate Cuda 1 3000000, "
        "create 0 io, repeat 3 start 0;stop 0, event saved, repeat 2 sync device field, "
        "modify host field, copy Host Cuda 2000, metadata KOKKOS_ENABLE_CUDA yes, "
        "metadata KOKKOS_ENABLE_HIP no, metadata KOKKOS_ENABLE_SERIAL yes, metadata mesh fine",
    )
    text = re.sub(" +", " ", box.perfctl("report", run.directory).stdout)
    for line in (
        r"2\.00 kB deep_copy Host -> Cuda",
        r"4\.00 MB 1\.00 MB 2 4\.00 MB 3\.00 MB Cuda",
        r"s 3 .* io",
        r" 1 saved",
        r" 2 DualView sync to device: field",
        r" 1 DualView modify on host: field",
        r"KOKKOS_ENABLE_\* = CUDA SERIAL\n mesh = fine",
    ):
        assert re.search(f"{line}$", text, re.MULTILINE), text
    assert "COUNTER" not in text


def test_the_solver_has_exact_counts_under_mpi(box):
    ranks, steps, iterations, cells = 2, 3, 5, 1000
    command = [*mpirun(ranks), solver(box), steps, iterations, cells]
    run = record(box, *command)
    solve = {path[2]: count for path, count in calls(run.tree).items() if len(path) == 3}
    assert {name: count / (ranks * steps) for name, count in solve.items()} == {
        **dict.fromkeys(["pack", "unpack", "spmv"], iterations),
        **dict.fromkeys(["dot", "MPI_Allreduce"], 2 * iterations + 1),
        **{f"Kokkos::View::initialization [{view}]": 1 for view in ("r", "p", "q", "edges")},
        "axpby": 3 * iterations + 1,
        "MPI_Sendrecv": 2 * iterations,
        "deep_copy Host -> Host": 2,
    }
    assert calls(run.tree)["timestep", "Source"] == ranks * steps
    found = counters(run.tree)
    assert found["kokkos.section_s:heating"]["samples"] == ranks * steps
    in_use = found["kokkos.bytes_in_use:Host"]
    assert in_use["max"] - in_use["last"] == 8 * (4 * (cells + 2) + 4)
    assert (run.stdout, run.warnings) == (box.run(*command).stdout, [])


def test_labels_are_demangled_only_when_they_are_types(box):
    types = ["7Functor", "N2ns1FIdLi3EEE", "Z4mainEUliRdE0_", "St4plusIiE", "Z4mainE3$_0"]
    peer = subprocess.run(["c++filt", "-t", *types], capture_output=True, text=True, check=True)
    shown = dict(zip(types, peer.stdout.splitlines(), strict=True))
    shown |= {"*N12_GLOBAL__N_11FE": "(anonymous namespace)::F", "1F/3Tag": "F/Tag"}
    shown[""] = "(unlabelled)"
    deep = "1AI" * 250 + "i" + "E" * 250
    shown[deep] = "A<" * 250 + "int>" + " >" * 249
    plain = ["i", "dot", "Norm", "Zero", "2D stencil", "3d", "1x.y", "4step/2", "Step", "*", "é"]
    shown |= {label: label for label in [*plain, "N" * 10000]}
    run = play(box, ", ".join(f"repeat 2 for {label}" for label in shown))
    assert calls(run.tree) == {(name,): 2 for name in shown.values()}
    assert "errno changed" not in run.said("host")


def test_kernels_are_fenced_and_only_the_programs_fences_are_shown(box):
    run = play(
        box,
        "push step, queue 100 slow, for quick, fence Kokkos::fence: mine, pop, "
        "fence X: Kokkos Profile Tool Fence",
    )
    rows = paths(run.tree)
    assert set(calls(run.tree)) == {
        ("step",),
        *(("step", name) for name in ("slow", "quick", "Kokkos::fence: mine")),
    }
    assert rows["step", "slow"]["inclusive_s"] >= 0.099
    assert rows["step", "Kokkos::fence: mine"]["kind"] == "fence"
    assert run.fences == 2 * 2 + 2


def test_no_fence_is_made_where_it_could_wait_for_itself(box):
    assert play(box, "begin outer, for inner, end").fences == 2
    assert play(box, "device 0x1000001, begin outer, threads 2 3 for inner, end").fences == 2
    assert play(box, "threads 2 3 for on a device").fences == 2 * 2 * 3


def test_sections_overlap_without_touching_the_tree(box):
    run = play(
        box,
        "create 0 a, create 1 b, clock, start 0, push outer, start 1, sleep 50, for k, stop 0, "
        "clock, pop, sleep 50, stop 1, stop 1, create 2 twice, start 2, start 2, stop 2, stop 2, "
        "repeat 5000 create 3 brief;start 3;destroy 3, start 3, start 0, exit",
    )
    assert calls(run.tree) == {("outer",): 1, ("outer", "k"): 1}
    found = {name.split(":")[1]: counter for name, counter in counters(run.tree).items()}
    runs = {name: counter["samples"] for name, counter in found.items()}
    assert runs == {"a": 2, "b": 1, "twice": 1, "brief": 5000}
    before, after = (float(line[6:]) for line in run.said("host") if line.startswith("clock"))
    assert 0.05 <= found["a"]["max"] <= after - before
    assert found["b"]["sum"] >= 0.1
    assert run.warnings == []


def test_the_high_water_mark_agrees_with_a_reference(box):
    rng = random.Random(4)
    live = {space: {} for space in ("Host", "Cuda", "S" * 63)}
    peaks = dict.fromkeys(live, 0)
    script = []
    for _ in range(5000):
        space, address = rng.choice(list(live)), 64 * rng.randint(1, 300)
        size = rng.randrange(1 << 34)
        # A block may be older than the tool, and be given another size when it is freed.
        is_freed = address in live[space] or rng.random() < 0.1
        script.append(f"{'deallocate' if is_freed else 'allocate'} {space} {address} {size}")
        live[space][address] = size
        if is_freed:
            del live[space][address]
        peaks[space] = max(peaks[space], sum(live[space].values()))
    found = counters(play(box, ", ".join(script)).tree)
    for space, blocks in live.items():
        in_use = found[f"kokkos.bytes_in_use:{space}"]
        assert (in_use["max"], in_use["last"]) == (peaks[space], sum(blocks.values()))


def test_host_threads_count_exactly(box):
    body = "push r;for 1F;reduce dot;copy Host Cuda 10;allocate Cuda 0 8;deallocate Cuda 0 8;pop"
    run = play(box, f"device 0, threads 4 2000 {body};event e")
    inside = ["F", "dot", "deep_copy Host -> Cuda"]
    assert calls(run.tree) == dict.fromkeys([("r",), *(("r", name) for name in inside)], 8000)
    assert paths(run.tree)["r",]["counters"]["bytes_copied"]["inclusive"] == 80000
    found = counters(run.tree)
    assert found["kokkos.bytes_in_use:Cuda"]["last"] == 0
    assert 8 <= found["kokkos.bytes_in_use:Cuda"]["max"] <= 32
    assert found["kokkos.event:e"]["samples"] == 8000


def test_a_forked_child_counts_its_own_events(box):
    run = play(
        box, "create 0 s, start 0, push r, for k, fork 1 for k;for 1F;stop 0;pop, pop, stop 0"
    )
    assert calls(run.tree) == {("r",): 1, ("r", "k"): 2, ("r", "F"): 1}
    assert counters(run.tree)["kokkos.section_s:s"]["samples"] == 1
    assert run.warnings == []


def test_unbalanced_regions_are_survived_and_named(box):
    run = play(box, "push first, pop, pop, push left open, for k, exit")
    assert calls(run.tree) == {("first",): 1, ("left open",): 1, ("left open", "k"): 1}
    assert any('the last region pushed was "first"' in warning for warning in run.warnings)
    assert any('"left open" was still open' in warning for warning in run.warnings)


def test_a_kernel_that_throws_ends_with_its_region(box):
    run = record(box, real_program(box), env={"FAIL": 1})
    assert {("attempt", "failing"), ("step", "sum")} <= set(calls(run.tree))
    assert len(run.warnings) == 1
    assert 'never reported the end of "failing"' in run.warnings[0]


def test_limits_lose_no_later_events(box):
    marks = ", ".join(f"event step {i}" for i in range(1500))
    run = play(
        box,
        f"{marks}, allocate Host 1 8, repeat 1100 push deep, repeat 1100 pop, for after, "
        "push r, repeat 100 begin lost;throw, pop, for after",
    )
    assert calls(run.tree)["after",] == 2
    found = counters(run.tree)
    assert found.pop("kokkos.bytes_in_use:Host")["max"] == 8
    assert sum(item["samples"] for name, item in found.items() if ".event:" in name) == 1500
    assert any("1024 deep" in warning for warning in run.warnings)


def test_by_hand_it_needs_one_variable_and_no_daemon(box):
    env = {"KOKKOS_PROFILE_LIBRARY": box.installation.lib / "libperfd-kokkos.so"}
    alone = box.run(real_program(box), env=env)
    assert (alone.stdout, alone.stderr) == ("sum 6\n", "")
    box.start_daemon()
    box.run(real_program(box), env=env)
    box.wait_job("finished")
    assert calls(box.json("report"))["sum"] == 1


def test_a_running_job_shows_its_open_kernel_and_its_memory(box):
    box.start_daemon()
    job = box.spawn("perfctl", "run", "--", host(box))
    job.send("allocate Cuda 1 4096\npush step\nbegin stuck\n")
    box.wait_job("running")
    wait_for(lambda: ("step", "stuck") in calls(box.json("report", "--tree")))
    wait_for(lambda: counters(box.json("report")).get("kokkos.bytes_in_use:Cuda"))
    assert counters(box.json("report"))["kokkos.bytes_in_use:Cuda"]["last"] == 4096
