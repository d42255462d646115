"""Other tools' OTF2 archives as sources."""

import collections
import json
import os
import random
import re
import resource
import shutil

import pytest

from harness import PROGRAMS, calls, mpirun, need, paths, regions, shared_path

DEBIAN_PYTHON = "/usr/bin/python3"
SCOREP = "otf2/ping-pong-papi"

# Calls and seconds by name, as python3-otf2 sees them.
PEER = """
import collections, json, otf2, sys
rows, stacks = collections.defaultdict(lambda: [0, 0]), collections.defaultdict(list)
with otf2.reader.open(sys.argv[1]) as trace:
    for location, event in trace.events:
        if isinstance(event, otf2.events.Enter):
            rows[event.region.name][0] += 1
            stacks[location].append(event.time)
        elif isinstance(event, otf2.events.Leave):
            ticks = event.time - stacks[location].pop()
            rows[event.region.name][1] += ticks / trace.timer_resolution
print(json.dumps(rows))
"""


@pytest.fixture(scope="module")
def archives(module_box):
    module_box.run(DEBIAN_PYTHON, PROGRAMS / "otf2_archives.py")
    return module_box.work


def ring(box, ranks, threads, steps):
    flags = box.installation.pkg_config("--cflags", "--libs", "otf2")
    folder = box.work / f"ring-{ranks}-{threads}-{steps}"
    box.run(box.compile("otf2_ring.c", link=None, flags=flags), folder, ranks, threads, steps)
    return folder


def tree(box, source, *options):
    """Calls and inclusive seconds by path, and the warnings."""
    report = box.json("report", source, "--tree", *options)
    rows = {"/".join(path): row for path, row in paths(report).items() if row["kind"] != "root"}
    figures = {path: (row["calls"], round(row["inclusive_s"], 9)) for path, row in rows.items()}
    return figures, " ".join(report["job"]["warnings"])


def pairs(box, source):
    rows = box.json("comm", source)["pairs"]
    return {(row["from"], row["to"]): (row["messages"], row["bytes"]) for row in rows}


def test_score_p_gives_its_expected_values(box):
    expected = json.loads(shared_path("formats/expected.json").read_text())[SCOREP]
    counters = json.loads(shared_path("formats/expected_counters.json").read_text())[SCOREP]
    report = box.json("report", shared_path(f"formats/{SCOREP}"))
    job, rows = report["job"], regions(report)
    assert (job["state"], job["ranks"], job["warnings"]) == ("imported", expected["ranks"], [])
    assert job["started"] is None
    for name, figures in expected["regions"].items():
        assert {key: rows[name][key] for key in figures} == pytest.approx(figures, abs=2e-8)
        for counter in expected["metrics"]:
            assert (
                rows[name]["counters"][counter]["inclusive"] == counters[name][counter]["inclusive"]
            )
    assert (rows["MPI_Send"]["kind"], rows["MPI_Send"]["file"]) == ("mpi", None)
    assert rows["int main(int, char**)"]["file"].endswith("ping-pong.c")


def test_score_p_agrees_with_python_otf2(box):
    anchor = shared_path(f"formats/{SCOREP}/traces.otf2")
    truth, report = box.run(DEBIAN_PYTHON, "-c", PEER, anchor).json(), box.json("report", anchor)
    assert calls(report).keys() == truth.keys()
    for name, figures in truth.items():
        row = regions(report)[name]
        assert [row["calls"], row["inclusive_s"]] == pytest.approx(figures, abs=2e-8)


@pytest.mark.slow
def test_eztrace(box):
    if box.sanitized:
        pytest.skip("EZTrace crashes in a program that has AddressSanitizer")
    program = box.compile("mpi_messages.c", link="perfd", mpi="openmpi")
    command = [*mpirun(4), need("eztrace"), "-t", "openmpi", program, "send_modes"]
    box.run(*command, env={"LD_PRELOAD": None})
    (anchor,) = box.work.glob("*/*.otf2")
    printed = box.run(need("otf2-print"), anchor).stdout  # python3-otf2 refuses these archives
    entries = re.findall(r'^ENTER .* Region: "(.*)" <', printed, re.MULTILINE)
    sends = re.findall(r"^MPI_I?SEND .* Length: (\d+)", printed, re.MULTILINE)
    assert calls(box.json("report", anchor.parent)) == collections.Counter(entries)
    found = pairs(box, anchor)
    assert found.keys() == {(rank, (rank + 1) % 4) for rank in range(4)}
    assert [sum(column) for column in zip(*found.values(), strict=True)] == [
        len(sends),
        sum(map(int, sends)),
    ]


def test_ids_ranks_and_clocks_are_translated(box):
    folder = ring(box, 4, 2, 50)
    assert tree(box, folder) == ({"step": (400, 160e-6), "step/MPI_Send": (200, 20e-6)}, "")
    expected = {(rank, rank): (1, 1) for rank in range(4)}
    expected |= {(rank, (rank + 1) % 4): (50, 400) for rank in range(4)}
    assert pairs(box, folder) == expected | {(0, 1): (51, 500), (1, 0): (1, 100)}
    send = regions(box.json("report", folder))["MPI_Send"]
    assert (send["shortest_s"], send["longest_s"]) == pytest.approx((1e-7, 1e-7))
    assert {row["pid"] for row in box.json("slices", folder)["rows"]} == {None}


def test_more_locations_than_descriptors(box):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))

    report = box.json("report", ring(box, 2, 30, 14_336), preexec_fn=limit)
    step = regions(report)["step"]
    assert step["calls"] == 60 * 14_336
    assert step["inclusive_s"] == pytest.approx(60 * 14_336 * 400e-9, rel=1e-9)


def test_unbalanced_nesting_is_mended(box, archives):
    figures, warnings = tree(box, archives / "unbalanced")
    assert figures == {"main": (1, 8), "main/a": (1, 3), "main/a/b": (1, 2), "main/c": (1, 2)}
    assert warnings.count("entries and exits do not match") == 3


def test_time_with_measurement_off_does_not_count(box, archives):
    figures, warnings = tree(box, archives / "switched")
    assert figures == {"main": (1, 5), "main/a": (1, 2)}
    assert "switched off" in warnings


def test_lost_events_are_counted_and_told(box, archives):
    report = box.json("report", archives / "lossy")
    assert report["job"]["dropped_events"] == 7
    assert report["job"]["warnings"] == [
        "the trace lacks 7 events, so these calls and times are too low"
    ]
    assert [(row["calls"], row["inclusive_s"]) for row in report["regions"]] == [(1, 3), (1, 3)]
    assert box.perfctl("report", archives / "lossy").stdout.count("warning") == 1


def test_parameters_are_rows(box, archives):
    assert tree(box, archives / "parameters")[0] == {
        "solve": (2, 9),
        "solve/solve [n=-4]": (2, 5),
        "solve/solve [n=-4]/solve [n=-4] [by=cg]": (1, 3),
        "solve/solve [n=-4]/solve [n=-4] [by=cg]/dot": (1, 1),
        "solve/solve [n=8]": (1, 4),
    }
    figures, warnings = tree(box, archives / "endless_parameters")
    assert (figures["step"], figures["step/step [i=(other)]"]) == ((10_050, 10_050), (50, 50))
    assert "more than 10000 values" in warnings


def test_metrics_go_by_their_mode(box, archives):
    report = box.json("report", archives / "metrics")
    assert (report["job"]["processes"], report["job"]["threads"]) == (1, 1)
    assert regions(report)["main"]["counters"] == {
        "PAPI_TOT_INS": {"inclusive": 111, "exclusive": 11},
        "faults": {"inclusive": 6000, "exclusive": 4000},
    }
    (heap,) = report["counters"]
    assert [heap[key] for key in ("name", "samples", "min", "max")] == ["heap", 4, 50, 161]
    query = "SELECT name, value FROM process_counter JOIN metric ON metric = metric.id"
    totals = box.perfctl("sql", "--csv", archives / "metrics", query).stdout.replace(".0", "")
    assert {"energy [socket 0],10", "energy [socket 1],11"} < set(totals.splitlines())


def test_an_accelerator_is_no_rank(box, archives):
    report = box.json("report", archives / "accelerator", "--by-rank")
    assert (report["job"]["ranks"], report["job"]["threads"]) == (2, 3)
    assert regions(report)["kernel"]["by_rank"].keys() == {"1"}


def test_bytes_count_where_they_do_in_a_live_job(box, archives):
    rows = regions(box.json("report", archives / "communication"))
    found = {
        (name, column): amounts["exclusive"]
        for name, row in rows.items()
        for column, amounts in row["counters"].items()
        if amounts["exclusive"]
    }
    assert found == {
        ("MPI_Put", "one_sided_bytes"): 10,
        ("MPI_Fetch_and_op", "one_sided_bytes"): 8,
        ("MPI_Ibcast", "collective_bytes"): 20,
        ("MPI_Waitall", "bytes_received"): 40,
    }
    assert rows["MPI_Isend"]["bytes_sent"] == 30


def test_calling_contexts_are_calls(box, archives):
    figures, warnings = tree(box, archives / "contexts")
    assert figures == {
        "main": (1, 9),
        "main/solve": (1, 8),
        "main/solve/MPI_Send": (2, 2),
        "main/solve/dot": (1, 3),
    }
    assert "sampling" in warnings


def test_the_last_seconds_of_a_week(box, archives):
    figures, _ = tree(box, archives / "long_wait", "--last", "10s")
    assert figures["main/late"] == (1, 2)
    assert figures["main/sleep"] == (0, pytest.approx(8, abs=1))
    assert "main/early" not in figures


def test_an_import_answers_as_its_file_does(box):
    folder = ring(box, 2, 1, 20)
    assert box.perfctl("import", folder, "-o", "kept").stdout == f"imported {folder} to kept\n"
    box.perfctl("save", folder / "traces.otf2", "saved")
    for command in (
        ["report", "--tree"],
        ["report", "--last", "1s"],
        ["ranks"],
        ["comm"],
        ["stacks"],
    ):
        answers = [box.json(*command, source) for source in (folder, "kept", "saved")]
        assert [answer.pop("job")["state"] for answer in answers] == ["imported"] * 3
        assert answers[0] == answers[1] == answers[2]
    assert {rank["exit_status"] for rank in box.json("ranks", "kept")["ranks"]} == {None}
    assert "step" in box.perfctl("sql", folder, "SELECT name FROM regions").stdout
    box.perfctl("filter", "suggest", folder)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["notes.txt", "-o", "new"], "of no format that perfd reads"),
        (["pipe", "-o", "new"], "of no format that perfd reads"),
        (["absent", "-o", "new"], "no job or experiment directory"),
        (["renamed", "-o", "new"], "must be called NAME.otf2"),
        (["ring", "-o", "ring"], "ring is not empty"),
        (["two", "-o", "new"], "holds several runs"),
        (["ring"], "-o DIR"),
        (["ring", "-o", "new", "--time-unit", "days"], "s, ms, us or ns"),
    ],
)
def test_a_wrong_import_makes_nothing(box, arguments, message):
    anchor = ring(box, 2, 1, 1).rename(box.work / "ring") / "traces.otf2"
    (box.work / "notes.txt").write_text("OTF2\n")
    (box.work / "two").mkdir()
    os.mkfifo(box.work / "pipe")
    for name in ("renamed", "two/a.otf2", "two/b.otf2"):
        shutil.copy(anchor, box.work / name)
    result = box.perfctl("import", *arguments, check=False)
    assert result.returncode != 0
    assert message in result.stderr
    assert not (box.work / "new").exists()


def refusal(box, folder):
    result = box.perfctl("report", folder, "--json", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@pytest.mark.parametrize("name", ["traces.def", "traces/10.def", "traces/10.evt"])
def test_a_missing_or_truncated_file_is_named(box, name):
    file = ring(box, 2, 1, 20_000) / name
    whole = file.read_bytes()
    for size in {0, 1, 18, len(whole) // 2, min(1 << 18, len(whole) - 2), len(whole) - 1}:
        file.write_bytes(whole[:size])
        assert f"{file} is truncated" in refusal(box, box.work / "ring-2-1-20000")
    file.unlink()
    assert f"{file} is missing" in refusal(box, box.work / "ring-2-1-20000")


def test_fewer_events_than_promised(box):
    folder, shorter = ring(box, 2, 1, 20), ring(box, 2, 1, 19)
    file = folder / "traces/3.evt"
    whole = file.read_bytes()
    shutil.copy(shorter / "traces/3.evt", file)
    assert f"{file} is damaged: it numbers 97 events" in refusal(box, folder)
    file.write_bytes(whole[:18] + (shorter / "traces/3.evt").read_bytes()[18:])
    assert f"{file} is damaged: 97 events were found" in refusal(box, folder)


def test_an_anchor_that_claims_billions_of_properties(box):
    folder = shutil.copytree(shared_path(f"formats/{SCOREP}"), box.work / "copy")
    anchor = folder / "traces.otf2"
    whole = anchor.read_bytes()
    first = whole.index(b"OTF2::")
    anchor.chmod(0o600)
    anchor.write_bytes(whole[: first - 4] + b"alls" + whole[first:])
    assert f"{anchor} is damaged" in refusal(box, folder)


def mutated(content, chance):
    at = chance.randrange(len(content))
    noise = chance.choice([b"\xff" * 9, b"\x04\xff\xff\xff\x7f", b"\0", b"\2", chance.randbytes(1)])
    removed = chance.choice([len(noise), len(noise), 0, chance.randrange(200)])
    return content[:at] + noise + content[at + removed :]


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["ring", "metrics", "communication", "contexts", SCOREP])
def test_damage_never_crashes_or_hangs(box, archives, origin):
    """OTF2 has no checksums, so a changed name or number may go unnoticed."""
    folder = box.work / "damaged"
    original = shared_path(f"formats/{origin}") if origin == SCOREP else archives / origin
    shutil.copytree(ring(box, 2, 1, 20) if origin == "ring" else original, folder)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    outcomes = collections.Counter()
    for seed in range(int(os.getenv("OTF2_MUTATIONS", "40"))):
        chance = random.Random(seed)
        file = chance.choice(files)
        whole = file.read_bytes()
        file.chmod(0o600)
        file.write_bytes(mutated(whole, chance))
        result = box.perfctl("report", folder, "--json", check=False)
        file.write_bytes(whole)
        outcomes[result.returncode] += 1
        assert result.returncode in (0, 1), (seed, file)
        if result.returncode:
            assert result.stderr.startswith(f"perfctl: {folder}"), (seed, file)
            assert result.stderr.count("\n") == 1, (seed, file)
        else:
            assert result.json()["job"]["state"] == "imported"
    assert outcomes[1] > outcomes.total() / 4
