"""perfctl filter check: real Score-P files, files as people save them, errors and warnings."""

import csv
import io
import json

import pytest

from harness import shared_path

pytestmark = pytest.mark.schemas

FILTER = """\
# what to keep
axpy.*
größe\t[ type python ]
dot [ region cg_solve : 3 : 7 ]   // the middle
exclude "axpy_tiny|MPI_Test.*"
ns::solve
"""
DECISIONS = [
    ("axpy4", "function", True, 2),
    ("axpy_tiny", "function", False, 5),
    ("größe", "python", True, 3),
    ("größe", "function", False, None),
    ("dot", "parallel_reduce", None, 4),
    ("MPI_Testall", "mpi", False, 5),
    ("MPI_Send", "mpi", True, None),
    ("_ZN2ns5solveB5cxx11Ei", "function", True, 6),
]
SCOREP_FILES = [
    "comments-only",
    "files-and-regions",
    "kripke-mangled",
    "metacg-arrows",
    "minimd-cxx",
    "npb-omp",
]


def write(box, text):
    path = box.work / "hot.filter"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path.name


def check(box, path, *options):
    return box.perfctl("filter", "check", path, "--json", *options).json()


@pytest.mark.parametrize(
    "saved",
    [
        FILTER.encode(),
        FILTER.replace("\n", "\r\n").encode("utf-8-sig"),
        FILTER.replace("\n", "\r").rstrip().encode("latin-1"),
        FILTER.replace('exclude "', "Exclude\u00a0“").replace('*"', "*”").encode(),
    ],
    ids=["clean", "notepad", "latin-1", "pasted"],
)
def test_each_name_gets_its_decision_and_rule(box, saved):
    path = write(box, saved)
    for name, kind, recorded, line in DECISIONS:
        answer = check(box, path, "--name", name, "--type", kind)
        assert (answer["recorded"], (answer["rule"] or {}).get("line")) == (recorded, line), name
        assert answer["warnings"] == []


@pytest.mark.parametrize("stem", SCOREP_FILES)
def test_real_score_p_files_decide_as_score_p_does(box, stem):
    name = f"scorep-filter/{stem}.filt"
    path = shared_path(f"formats/{name}")
    expected = json.loads(shared_path("formats/expected_filters.json").read_text())[name]
    assert len(check(box, path)["rules"]) == expected["file_rules"] + expected["region_rules"]
    for region, excluded in expected["region_excluded"].items():
        assert check(box, path, f"--name={region}")["recorded"] is not excluded, region
    for source, excluded in expected["file_excluded"].items():
        assert check(box, path, "--name", "main", "--file", source)["recorded"] is not excluded


def test_a_symbol_meets_score_p_patterns_in_its_full_form(box):
    path = write(box, "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE void*Atom::copy(int,*int)\n")
    assert check(box, path, "--name", "_ZN4Atom4copyEii")["recorded"] is False
    assert check(box, path, "--name", "Atom::copy", "--mangled", "_ZN4Atom4copyEd")["recorded"]
    assert "--mangled" in check(box, path, "--name", "Atom::copy")["notes"][0]


@pytest.mark.parametrize("keyword", ["global_start", "global_stop"])
def test_a_window_leaves_it_to_the_context(box, keyword):
    path = write(box, f"{keyword} [ region step : 5 ]\nexclude tiny\n")
    assert check(box, path, "--name", "solve")["recorded"] is None
    assert check(box, path, "--name", "tiny")["recorded"] is False


def test_the_decision_in_words_and_as_csv(box):
    path = write(box, FILTER)
    assert box.perfctl("filter", "check", path, "--name", "axpy_tiny").stdout.splitlines() == [
        "axpy_tiny (function) is not recorded: a rule excludes it",
        "  also fits line 2: axpy.*",
        '  decides   line 5: exclude "axpy_tiny|MPI_Test.*"',
    ]
    table = box.perfctl("filter", "check", path, "--name", "axpy_tiny", "--csv").stdout
    (row,) = csv.DictReader(io.StringIO(table))
    assert (row["recorded"], row["line"]) == ("false", "5")


def test_standard_input_is_read(box):
    assert "valid, 5 rules" in box.perfctl("filter", "check", "-", input=FILTER).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "\n\ngröße [ type parallel_reduc ]",
            'hot.filter:3:14: unknown type "parallel_reduc" (did you mean parallel_reduce?)',
        ),
        (FILTER.encode("utf-16"), "hot.filter:1:1: the file is in UTF-16 (save it as UTF-8)"),
        ("a\x1b[2J", "hot.filter:1:2: the byte 0x1b is not text"),
        (b"a\n" * (2 << 20) + b"a", "hot.filter: a filter may have 4 MiB"),
    ],
    ids=["type", "utf-16", "escape", "size"],
)
def test_a_wrong_file_is_refused_with_its_place(box, text, message):
    result = box.perfctl("filter", "check", write(box, text), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"perfctl: {message}")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["check", "absent"], 1, "cannot read the filter absent: No such file"),
        (["check", "."], 1, "Is a directory"),
        (["check", "/dev/zero"], 1, "4 MiB"),
        (["check", "-", "--name", "a", "--type", "pyhton"], 2, "did you mean python?"),
        (["check", "-", "--file", "a.c"], 2, "--name"),
        (["chekc"], 2, "did you mean check?"),
    ],
)
def test_a_wrong_command_says_why(box, words, status, message):
    result = box.perfctl("filter", *words, check=False)
    assert result.returncode == status
    assert message in result.stderr


def test_a_filter_for_a_running_job_may_name_its_tools(box):
    assert len(check(box, write(box, "spmv tool timer"), "--tool", "timer")["rules"]) == 1
    path = write(box, "load_tool [other libother.so]")
    assert "running job" in box.perfctl("filter", "check", path, "--tool=timer", check=False).stderr


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("exclude MPI_*", "write .*"),
        ("dot [ region cg_* ]", "write .*"),
        ("MPI_Send", "selects no MPI call"),
        (".* [ type region mpi ]", "selects nothing"),
        ("dot[region cg]", "put a blank"),
        ("dot [ inside cg ]", "a clause begins with"),
        ("dot:3-7", ":FIRST:LAST"),
        ("'dot'", "double quotes"),
        ("dot, axpy", "one a line"),
        ("exclude operator()", "omit parameters"),
        ("exclude _ZN4Atom3pbcEv", "demangle"),
        ("dot\nexclude dot", "also excluded"),
        ("global_stop [region a:2]\nglobal_start [region a:9]", "never stops"),
        ("SCOREP_REGION_NAMES_BEGIN EXCLUDE * include main", "capitals"),
        ("SCOREP_REGION_NAMES_BEGIN EXCLUDE std::.*", "write *"),
        ("SCOREP_REGION_NAMES_BEGIN EXCLUDE MPI_Test", "drops no MPI call"),
    ],
)
def test_a_likely_mistake_gets_a_warning(box, text, advice):
    (warning,) = check(box, write(box, text))["warnings"]
    assert warning.startswith("hot.filter:1: warning: ")
    assert advice in warning


def test_many_warnings_are_cut_short(box):
    lines = box.perfctl("filter", "check", write(box, "a_*\n" * 100)).stderr.splitlines()
    assert (len(lines), lines[-1]) == (21, "perfctl: and 80 more warnings")


def test_an_endless_pattern_is_named(box):
    answer = check(box, write(box, r"exclude (\w+)+\1\d"), "--name", "a" * 60)
    assert answer["recorded"] is True
    assert "line 1 takes too long" in answer["notes"][0]


def test_help_lists_the_subcommands(box):
    assert "  check " in box.perfctl("help", "filter").stdout
    assert "--mangled" in box.perfctl("filter", "check", "--help").stdout
