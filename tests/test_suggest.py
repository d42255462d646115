"""`perfctl filter suggest` on jobs whose figures the test chooses."""

import csv
import io
import os
import random

import pytest

from kits.suggesting import HOT, Call, body, by_name, is_recorded, play, score, suggest, suggested
from kits.wire import ACK, Client

pytestmark = [pytest.mark.usefixtures("daemon"), pytest.mark.schemas]

BYTES = 24


def solver(hot_visits):
    kernel = Call("axpy", 100_000, kind="parallel_for")
    return [
        Call(
            "main",
            1,
            inner=[
                Call("hot", hot_visits),
                Call("long", 200_000, own_ns=5000),
                Call("rare", 20_000),
                Call("halo", inner=[Call("poll", inner=[Call("MPI_Test", kind="mpi")])]),
                Call("launch", 100_000, kind="region", inner=[kernel]),
                Call("omp parallel", 1, kind="openmp", inner=[Call("hot", 500)]),
                Call("app:tiny", own_ns=400, kind="python"),
                Call("ddot", kind="library"),
            ],
        )
    ]


@pytest.fixture
def job(box, daemon):
    play(box, solver(HOT), solver(3 * HOT))


def write(box, text, name="my.filter"):
    (box.work / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


def test_regions_and_groups_have_their_figures(box, job):
    result = score(box)
    rows, groups = by_name(result["regions"]), by_name(result["groups"])
    hot = rows["hot"]
    assert hot["visits"] == 4 * HOT + 1000
    assert hot["time_per_visit_s"] == pytest.approx(50e-9)
    assert hot["trace_bytes"] == BYTES * hot["visits"]
    assert hot["max_rank_trace_bytes"] == BYTES * (3 * HOT + 500)
    members = {group: {n for n, r in rows.items() if r["group"] == group} for group in groups}
    assert members == {
        "ALL": set(),
        "USR": {"hot", "long", "rare"},
        "PYTHON": {"app:tiny"},
        "LIB": {"ddot"},
        "COM": {"main", "halo", "poll", "launch"},
        "MPI": {"MPI_Test"},
        "OMP": {"omp parallel"},
        "KOKKOS": {"axpy"},
        "OTHER": {"(root)"},
    }
    members["ALL"] = set(rows)
    for key in ("visits", "exclusive_s", "trace_bytes", "estimated_overhead_s"):
        for group, names in members.items():
            assert groups[group][key] == pytest.approx(sum(rows[name][key] for name in names))
    assert groups["ALL"]["exclusive_s"] == pytest.approx(box.json("report")["total_s"])
    assert (rows["(root)"]["visits"], rows["(root)"]["time_per_visit_s"]) == (0, None)


def test_the_largest_rank_of_a_group_is_one_rank(box):
    play(box, [Call("a", 900), Call("b", 100)], [Call("a", 200), Call("b", 700)])
    assert by_name(score(box)["groups"])["USR"]["max_rank_trace_bytes"] == BYTES * 1000


def test_only_timed_calls_pay_for_the_clock(box):
    play(box, [Call("timed"), Call("thinned", timed=HOT // 100)])
    cheap, dear = (by_name(score(box, "--clock-read", ns)["regions"]) for ns in ("10ns", "110ns"))
    for name, timed in (("timed", HOT), ("thinned", HOT // 100)):
        extra_s = dear[name]["estimated_overhead_s"] - cheap[name]["estimated_overhead_s"]
        assert extra_s == pytest.approx(timed * 2 * 100e-9)
        assert 0 < cheap[name]["estimated_saving_s"] < cheap[name]["estimated_overhead_s"]
        assert cheap[name]["estimated"] == (timed < HOT)


def test_parameter_rows_go_with_their_region(box):
    rows = [Call(f"solve [n={n}]", HOT // 2, kind="region") for n in (1, 2)]
    play(box, [Call("solve", kind="region", inner=rows)])
    [solve] = score(box)["suggested"]
    assert (solve["name"], solve["visits"], solve["trace_bytes"]) == ("solve", HOT, 2 * HOT * BYTES)
    assert solve["time_per_visit_s"] == pytest.approx(100e-9)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ((), {"hot", "app:tiny"}),
        (("--per-visit", "100ns"), {"hot"}),
        (("--per-visit", "6us"), {"hot", "app:tiny", "long"}),
        (("--percent", "0.1"), {"hot", "app:tiny", "rare"}),
        (("--percent", "0", "--visits", "40001"), {"hot", "app:tiny"}),
        (("--groups", "LIB, com"), {"ddot", "halo", "poll", "launch"}),
        (("--groups", "mpi,kokkos"), {"MPI_Test", "axpy"}),
        (("--top", "1"), {"hot", "app:tiny"}),
        (("--ranks", "1", "--percent", "20"), {"hot"}),
        (("--rank", "0", "--percent", "20"), set()),
    ],
)
def test_thresholds_choose_the_regions(box, job, options, names):
    assert suggested(box, *options) == names


def test_no_threshold_drops_the_root(box, job):
    everything = ("--groups=usr,com,mpi,omp,lib,python,kokkos", "--visits=0", "--percent=0")
    names = suggested(box, *everything, "--per-visit=1h")
    assert names == set(by_name(score(box)["regions"])) - {"(root)"}


def test_the_last_seconds_have_their_own_hot_regions(box):
    with Client(box.runtime) as client:
        for second, late in ((10, 1), (20, HOT)):
            calls = [Call("early"), Call("late", late, timed=max(late // 10, 1))]
            assert client.report(*body(calls, second), full=True, at_s=second) == ACK
    assert suggested(box) == {"early", "late"}
    [whole] = [row for row in score(box, "--clock-read=1us")["regions"] if row["name"] == "late"]
    [late] = score(box, "--last", "10s", "--clock-read=1us")["suggested"]
    assert (late["name"], late["visits"]) == ("late", HOT - 1)
    assert late["estimated_overhead_s"] == pytest.approx(whole["estimated_overhead_s"], rel=1e-3)


def test_rows_are_sorted_and_cut_alike_in_every_format(box, job):
    result = score(box, "--sort", "timepervisit", "--top", "2")
    assert [row["name"] for row in result["regions"]] == ["long", "app:tiny"]
    assert result["omitted"] == 11
    sheet = suggest(box, "--csv", "--sort", "visits").stdout
    visits = [int(row["visits"]) for row in csv.DictReader(io.StringIO(sheet))]
    assert visits == sorted((row["visits"] for row in score(box)["regions"]), reverse=True)
    text = suggest(box, "--top", "3").stdout
    assert "(10 more regions not shown" in text
    assert "estimated" in text
    assert "24 bytes a visit" in text
    assert 'exclude "hot"' in text


def test_it_says_when_nothing_is_worth_filtering(box):
    play(box, [Call("few", 50), Call("long", own_ns=20_000)])
    assert "Nothing is worth filtering" in suggest(box).stdout
    suggest(box, "-o", "none.filter")
    assert is_recorded(box, "none.filter", "few")


def test_a_file_is_replaced_only_by_force(box, job):
    path = box.work / write(box, "mine\n")
    refused = suggest(box, "-o", path, check=False)
    assert (refused.returncode, path.read_text()) == (1, "mine\n")
    assert "--force" in refused.stderr
    (box.work / "link").symlink_to(path)
    for name in ("link", path):
        path.write_text("mine\n")
        suggest(box, "-o", name, "--force", "--clock-read=9ns")
        assert path.read_text() == suggest(box, "-o", "-", "--clock-read=9ns").stdout
    assert (box.work / "link").is_symlink()
    assert "No such file" in suggest(box, "-o", "no/where", check=False).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--per-visit", "1"), "with its unit"),
        (("--percent", "nan"), "from 0 to 100"),
        (("--visits", "-1"), "whole number"),
        (("--groups", "user"), "the groups are usr"),
        (("--groups", ""), "the groups are usr"),
        (("--sort", "size"), "the keys are overhead"),
        (("--format", "tau"), "perfd or scorep"),
        (("--ranks", "7"), "has no rank 7"),
        (("--filter", "missing"), "missing"),
        (("--filter", "bad"), "bad:2:"),
        (("--filter", "good", "--format", "scorep"), "cannot hold"),
        (("-o", "-", "--json"), "alone"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(box, job, options, message):
    write(box, "fine\nx [ type parallel_reduc ]\n", "bad")
    write(box, "fine\n", "good")
    done = suggest(box, "-o", "out", *options, check=False)
    assert done.returncode
    assert message in done.stderr
    assert not (box.work / "out").exists()


def verdicts(result):
    return {row["name"]: row["filter"] for row in result["regions"] if row["filter"] != "kept"}


def test_a_filter_is_previewed(box, job):
    path = write(box, "exclude hot\nexclude ddot [ region halo ]\nexclude .*root.*\n")
    result = score(box, "--filter", path)
    assert verdicts(result) == {"hot": "dropped", "ddot": "depends"}
    hot, preview = by_name(result["regions"])["hot"], result["preview"]
    assert (preview["dropped"]["visits"], preview["depends"]["visits"]) == (hot["visits"], 2 * HOT)
    assert preview["dropped"]["estimated_saving_s"] == pytest.approx(hot["estimated_saving_s"])
    assert [row["name"] for row in result["suggested"]] == ["app:tiny"]
    lines = [line.split()[-2:] for line in suggest(box, "-f", path).stdout.splitlines()]
    assert all(marked in lines for marked in (["+", "hot"], ["*", "ddot"], ["-", "long"]))


def test_a_window_of_recording_leaves_every_kept_region_undecided(box):
    play(box, [Call("step", 9, kind="region", inner=[Call("a"), Call("b")])])
    path = write(box, "global_start [ region step : 3 ]\nexclude a\n")
    assert verdicts(score(box, "-f", path)) == {"a": "dropped", "b": "depends", "step": "depends"}


SCOREP_START = "SCOREP_REGION_NAMES_BEGIN\n"


@pytest.mark.parametrize("rule", ["EXCLUDE MANGLED _Z3hotv", r"EXCLUDE hot(int)"])
def test_a_preview_does_not_guess_at_names_that_the_profile_lacks(box, rule):
    play(box, [Call("hot"), Call("phase", kind="region")])
    assert verdicts(score(box, "-f", write(box, SCOREP_START + rule))) == {"hot": "depends"}


@pytest.mark.parametrize(
    "text",
    [
        "exclude long",
        "\ufeff# mine\r\nload_tool [t libt.so]\r\naxpy tool t\r\nhot\r\nrare\r\napp:.*\r\n",
        SCOREP_START + "EXCLUDE lo*\nSCOREP_REGION_NAMES_END",
        "\ufeff" + SCOREP_START + "EXCLUDE * INCLUDE hot rare app* # SCOREP_REGION_NAMES_END",
    ],
)
def test_the_rules_of_a_given_filter_are_carried_over(box, job, text):
    suggest(box, "--filter", write(box, text), "-o", "new.filter")
    recorded = [name for name in ("hot", "long", "rare") if is_recorded(box, "new.filter", name)]
    assert recorded == ["rare"]
    assert ("\nload_tool" in (box.work / "new.filter").read_text()) == ("load_tool" in text)
    assert suggested(box, "--filter", "new.filter") == set()


@pytest.mark.parametrize("language", ["perfd", "scorep"])
def test_a_name_that_another_kind_has_too_drops_only_the_hot_one(box, language):
    play(box, [Call("solve", 1, kind="region", inner=[Call("solve")])])
    done = suggest(box, "-o", "f", "--format", language)
    assert is_recorded(box, "f", "solve", "region")
    assert is_recorded(box, "f", "solve") == ("cannot single out" in done.stderr)
    assert is_recorded(box, "f", "solve") == (language == "scorep")


PIECES = [bytes([c]) for c in b"\"'\\#/.*+?|^$[](){}<>:!-~ \t\n\r\x1b\x7faB1\xff\xc3"]
PIECES += [word.encode() for word in ("é", "漢", "\u202e", "\u00a0", "😀", " // ", " #", r"\E")]
PIECES += [b":3", b" [ region a ]", b" tool x", b"EXCLUDE", b"MANGLED", b"exclude", rb"\x41"]
PIECES += [b"SCOREP_REGION_NAMES_END"]


def neighbours(name, rng):
    at = rng.randrange(len(name))
    return {name + b"x", b"x" + name, name[:at] + b"x" + name[at + 1 :], name[:at] or b"x"}


@pytest.mark.parametrize("language", ["perfd", "scorep"])
def test_any_name_matches_itself_and_nothing_else(box, language):
    rng = random.Random(4)
    hot = {*PIECES, *(b"".join(rng.choices(PIECES, k=rng.randint(2, 6))) for _ in range(300))}
    near = {name: neighbours(name, rng) - hot for name in sorted(hot)}
    cold = set().union(*near.values())
    visits = dict.fromkeys(sorted(cold), 1) | dict.fromkeys(sorted(hot), 10_000)
    play(box, [Call(name, count, kind="region") for name, count in visits.items()])
    result = score(box, "--percent=0", "--format", language, "-o", "f")
    chosen = {row["name"] for row in result["suggested"]}
    assert len(chosen) + result["suggestion"]["unwritable"] == len(hot)
    assert len(chosen) == len(hot) if language == "perfd" else len(chosen) > len(hot) / 3
    assert verdicts(score(box, "--filter", "f")) == dict.fromkeys(chosen, "dropped")
    for name in rng.sample(sorted(hot), 60):
        shown = name.decode(errors="backslashreplace")
        assert is_recorded(box, "f", os.fsdecode(name), "region") == (shown not in chosen)
        assert is_recorded(box, "f", os.fsdecode(min(near[name])), "region")
    assert "\x1b" not in suggest(box, "--percent=0", "--top=0", "--format", language).stdout
