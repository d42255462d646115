"""The views, `perfctl sql`, `perfctl save` and the names of call sites."""

import contextlib
import csv
import io
import os
import re
import shutil
import sqlite3

import pytest

from harness import PROJECT, mpirun, need, paths, regions, wait_for

FIGURES = ("kind", "calls", "inclusive_s", "exclusive_s", "estimated", "bytes_sent")
FIGURES += ("shortest_s", "longest_s")


def rows(box, source, query):
    return box.json("sql", source, query)["rows"]


def refusal(box, *arguments, **options):
    result = box.perfctl(*arguments, check=False, **options)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


def figures(row):
    known = {key: row[key] for key in FIGURES}
    return pytest.approx(known | {"estimated": int(row["estimated"])})


def make_experiment(directory, sites=()):
    """One thread that spent 2 of its 3 s in "work". Sites are (module, build id, address)."""
    directory.mkdir()
    with contextlib.closing(sqlite3.connect(directory / "profile.db")) as db:
        db.executescript("PRAGMA synchronous = OFF")
        db.executescript((PROJECT / "schema" / "profile-1.sql").read_text())
        db.executescript(
            """PRAGMA application_id = 0x50524644; PRAGMA user_version = 1;
            INSERT INTO job (id, token, uid, host, command, directory, state, start_ns, saved_ns)
            VALUES ('7', 'token', 0, 'host', './app', '', 'finished', 0, 1);
            INSERT INTO region VALUES (0, 'root', '(root)'), (1, 'region', 'work');
            INSERT INTO path VALUES (0, NULL, 0, NULL, 0, 1, 0), (1, 0, 1, NULL, 1, 1, 1);
            INSERT INTO process (id, identity, is_runner, host, pid, command, step, uses_mpi, clock,
                                 seconds_per_tick, start_ns, latest_ns, slice_ns, ending, status,
                                 sequence, dropped_events, has_events)
            VALUES (0, 1, 0, 'host', 1, './app', '', 0, 'tsc', 1, 0, 3000000000, 0, 'exited', 0,
                    1, 0, 1);
            INSERT INTO thread (process, id, tid, name, wait_total) VALUES (0, 0, 1, 'app', 0);
            INSERT INTO node (process, thread, id, parent, path, calls, timed_calls, closed_ticks,
                              open_ticks, min_ticks, max_ticks, exclusive_ticks, child_estimated)
            VALUES (0, 0, 0, NULL, 0, 1, 1, 3, 0, 3, 3, 1, 0),
                   (0, 0, 1, 0, 1, 4, 4, 2, 0, -1, 0, 2, 0);"""
        )
        for number, site in enumerate(sites):
            db.execute(
                "INSERT INTO site (id, module, build_id, address) VALUES (?, ?, ?, ?)",
                (number, *site),
            )
        db.commit()
    return directory


@pytest.fixture
def small(box):
    return make_experiment(box.work / "small")


@pytest.fixture(scope="module")
def stepper(module_box):
    return module_box.compile("stepper.c", link="perfd-mpi", mpi="openmpi")


@pytest.fixture(scope="module")
def ring(module_box, stepper):
    return module_box.record(*mpirun(3), stepper, input="5\n2\n")


def test_flat_views_agree_with_the_report(module_box, ring):
    report = regions(module_box.json("report", ring, "--by-rank"))
    flat = rows(module_box, ring, "SELECT * FROM regions")
    assert sorted(row["name"] for row in flat) == sorted(report)
    for row in flat:
        assert {key: row[key] for key in FIGURES} == figures(report[row["name"]])
    by_rank = rows(module_box, ring, "SELECT * FROM regions_by_rank")
    assert len(by_rank) >= 3 * 4
    for row in by_rank:
        expected = report[row["name"]]["by_rank"][str(row["rank"])]
        assert {key: row[key] for key in FIGURES} == figures(expected)


def test_paths_agree_with_the_tree(module_box, ring):
    tree = paths(module_box.json("report", ring, "--tree"))
    found = {row["path"]: row for row in rows(module_box, ring, "SELECT * FROM paths")}
    assert found["solve > step > MPI_Sendrecv"]["calls"] == 3 * 7
    assert len(found) == len(tree)
    for path, expected in tree.items():
        assert {key: found[" > ".join(path)][key] for key in FIGURES} == figures(expected)


def test_pairs_ranks_and_summary_agree_with_their_commands(module_box, ring):
    assert rows(module_box, ring, "SELECT * FROM pairs") == [
        {"sender": rank, "receiver": (rank + 1) % 3, "messages": 7, "bytes": 7 * 128}
        for rank in range(3)
    ]
    keys = ["rank", "threads", "wall_s", "mpi_s", "cpu_s", "peak_rss_bytes", "minor_faults"]
    report = module_box.json("ranks", ring)
    assert rows(module_box, ring, f"SELECT {', '.join(keys)} FROM ranks") == [
        pytest.approx({key: rank[key] for key in keys}) for rank in report["ranks"]
    ]
    keys = ["id", "state", "ranks", "wall_s", "started", "dropped_events"]
    assert rows(module_box, ring, f"SELECT {', '.join(keys)} FROM summary") == [
        pytest.approx({key: report["job"][key] for key in keys})
    ]


@pytest.mark.plain_only
def test_every_view_is_documented_and_works_in_the_sqlite_shell(module_box, ring):
    manual = (PROJECT / "docs" / "schema.md").read_text()
    views = module_box.json("sql", ring)["rows"]
    assert len(views) > 10
    for view in views:
        assert f"| `{view['view']}` |" in manual
        for column in view["columns"].split(", "):
            assert f"`{column}`" in manual
        query = f"SELECT count(*) AS n FROM (SELECT * FROM {view['view']})"
        shell = module_box.run(need("sqlite3"), "-readonly", ring / "profile.db", query)
        assert rows(module_box, ring, query) == [{"n": int(shell.stdout)}]
    assert sorted(os.listdir(ring)) == ["profile.db", "settings.txt"]


def test_deep_recursion_counts_once_and_has_short_paths(box):
    source = box.record(box.compile("shapes.c"), "deep", 10000)
    [flat] = rows(box, source, "SELECT * FROM regions_by_rank WHERE name = 'recurse'")
    [outermost] = rows(box, source, "SELECT * FROM paths WHERE path = 'recurse'")
    assert (flat["rank"], flat["calls"]) == (0, 10000)
    assert flat["inclusive_s"] == pytest.approx(outermost["inclusive_s"])
    assert rows(box, source, "SELECT path FROM paths WHERE depth = 10000") == [
        {"path": "recurse > " * 32 + "(9967 more) > recurse"}
    ]


def test_a_running_job_can_be_queried_and_saved(box, stepper):
    job = box.spawn("perfctl", "run", "--", *mpirun(2), stepper)
    job.send("3\n")
    box.wait_job("running")
    state = (
        "SELECT (SELECT calls FROM regions WHERE name = 'step') AS steps,"
        " (SELECT group_concat(rank || ':' || name) FROM stacks) AS stacks"
    )
    waiting = [{"steps": 6, "stacks": "0:solve,0:input,1:solve,1:MPI_Bcast"}]
    wait_for(lambda: box.json("sql", state)["rows"] == waiting, "both ranks to wait")
    assert rows(box, 1, "SELECT file FROM stacks WHERE kind = 'mpi'") == [
        {"file": str(PROJECT / "tests" / "programs" / "stepper.c")}
    ]
    assert rows(box, 1, "SELECT rank, operation, peer FROM pending") == [
        {"rank": 1, "operation": "collective", "peer": 0}
    ]
    box.perfctl("save", 1, "copy")
    job.send("1\n")
    wait_for(lambda: rows(box, 1, state)[0]["steps"] == 8, "the job to go on")
    assert rows(box, "copy", state) == waiting
    job.wait()
    assert rows(box, "copy", state) == waiting
    copy = box.json("report", "copy")["job"]
    assert copy["state"] == "running"
    assert any("while the job was running" in warning for warning in copy["warnings"])


def test_formats_keep_types_and_text(box, small):
    query = "SELECT 1 AS i, 0.5 AS r, NULL AS n, x'00ff' AS b, 'a,\"b' || char(27) AS t"
    assert rows(box, small, query) == [
        {"i": 1, "r": 0.5, "n": None, "b": "X'00FF'", "t": 'a,"b\x1b'}
    ]
    assert "\x1b" not in box.perfctl("sql", small, query).stdout
    table = list(csv.reader(io.StringIO(box.perfctl("sql", "--csv", small, query).stdout)))
    assert [row[:4] for row in table] == [["i", "r", "n", "b"], ["1", "0.5", "", "X'00FF'"]]
    assert rows(box, small, "SELECT shortest_s FROM regions LIMIT 1") == [{"shortest_s": None}]
    assert rows(box, small, "SELECT value FROM json_each('[3]')") == [{"value": 3}]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM node",
        "DELETE FROM regions",
        "WITH t AS (SELECT 1) UPDATE job SET id = 9 RETURNING id",
        "DROP VIEW regions",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "PRAGMA query_only = OFF",
        "SELECT load_extension('./made')",
        "BEGIN",
    ],
)
def test_sql_only_reads(box, small, query):
    before = (small / "profile.db").read_bytes()
    assert "only reads" in refusal(box, "sql", small, query)
    assert os.listdir(box.work) == ["small"]
    assert (small / "profile.db").read_bytes() == before


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT 'é',\n\t'é' FROM regions WHERE ) = 1", 'query:2:25: near ")": syntax error'),
        ("SELECT nme FROM regions", "query:1:8: no such column: nme"),
        ("SELECT * FROM", "query:1:14: incomplete input"),
        ("SELECT * FROM regoins", "perfctl sql lists the views"),
        ("SELECT 1; DELETE FROM node", "query:1:11: sql runs one statement at a time"),
        ("SELECT\u00a01", "no-break space"),
        ("SELECT \u2018work\u2019", "curly quotes"),
        ("-- a comment first\nSELECT nme", "query:2:8: no such column"),
        ("SELECT :rank", "parameter"),
        ("/* nothing */", "empty"),
        ("SELECT abs(-9223372036854775808)", "integer overflow"),
    ],
)
def test_a_wrong_query_is_explained(box, small, query, message):
    assert message in refusal(box, "sql", small, query)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_query_comes_from_stdin(box, small, encoding, newline):
    text = "-- é\nSELECT calls FROM regions -- é\nWHERE name = 'work';\n\n".replace("\n", newline)
    piped = text.encode(encoding).decode(errors="surrogateescape")
    assert box.json("sql", small, "-", input=piped)["rows"] == [{"calls": 4}]


def test_stdin_that_is_no_query_is_refused(box, small):
    assert "UTF-8" in refusal(box, "sql", small, "-", input="SELECT 1\0 WHERE 0")
    assert "1 MiB" in refusal(box, "sql", small, "-", input=" " * (2**20 + 1))


def test_save_makes_an_equal_experiment(box, small):
    box.perfctl("save", small, "new/copy")
    assert sorted(os.listdir(box.work / "new/copy")) == ["profile.db", "settings.txt"]
    assert box.json("report", "new/copy")["regions"] == box.json("report", small)["regions"]
    assert "not empty" in refusal(box, "save", small, "new")
    assert "Not a directory" in refusal(box, "save", small, "new/copy/settings.txt")
    assert "no job 99" in refusal(box, "save", 99, "unmade")
    assert sorted(os.listdir(box.work)) == ["new", "small"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.unlink(), "not an experiment"),
        (lambda file: file.write_text("rank,calls\n" * 100), "not an SQLite database"),
        (lambda file: os.truncate(file, 0), "holds no job"),
        (lambda file: os.truncate(file, 20000), "damaged"),
        (lambda file: (file.unlink(), os.mkfifo(file)), "not a regular file"),
    ],
)
def test_a_broken_experiment_is_explained(box, small, damage, message):
    damage(small / "profile.db")
    assert message in refusal(box, "sql", small, "SELECT 1")


class Callers:
    """A private copy of callers.cpp's program, and an experiment with the sites that it prints."""

    def __init__(self, box, flags=()):
        self.box = box
        self.program = box.work / "callers"
        built = box.compile("callers.cpp", link=None, flags=["-Wl,--build-id", *flags])
        shutil.copy(built, self.program)
        notes = box.run(need("readelf"), "-n", self.program).stdout
        build_id = re.search(r"Build ID: (\w+)", notes)[1]
        calls = [line.split(" ", 2) for line in box.run(self.program).stdout.splitlines()]
        sites = [(str(self.program), build_id, int(address)) for address, _, _ in calls]
        # The last lies in the ELF header, and so in no function.
        self.source = make_experiment(box.work / "sites", [*sites, (*sites[0][:2], 8)])
        file = str(PROJECT / "tests" / "programs" / "callers.cpp")
        self.expected = [[name, file, int(line)] for _, line, name in calls] + [[None] * 3]

    def names(self, source=None):
        found = rows(self.box, source or self.source, "SELECT function, file, line FROM site")
        return [list(row.values()) for row in found]


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-gdwarf-4", "-gz"]])
def test_sites_get_their_function_and_line(box, flags):
    callers = Callers(box, flags)
    assert len(callers.expected) == 4
    assert callers.names() == callers.expected


def test_a_stripped_program_is_named_by_its_debug_file_or_not_at_all(box):
    callers = Callers(box)
    box.run(need("objcopy"), "--only-keep-debug", "callers", "callers.debug")
    box.run("objcopy", "--strip-all", "--add-gnu-debuglink=callers.debug", "callers")
    assert callers.names() == callers.expected
    (box.work / "callers.debug").unlink()
    assert callers.names() == [[None] * 3] * 4


def test_exported_functions_are_named_without_a_symbol_table(box):
    callers = Callers(box, ["-rdynamic", "-s"])
    assert callers.names() == [[name, None, None] for name, _, _ in callers.expected]


def test_a_rebuilt_program_names_nothing_but_a_saved_copy_remembers(box):
    callers = Callers(box)
    box.perfctl("save", callers.source, "copy")
    shutil.copy(box.compile("callers.cpp", link=None, flags=["-O0"]), callers.program)
    assert callers.names() == [[None] * 3] * 4
    assert callers.names("copy") == callers.expected
