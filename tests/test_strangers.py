"""An experiment that somebody else made, with intent."""

import contextlib
import os
import sqlite3
import struct

import pytest

from kits.limiting import capped, refusal
from test_store import make_experiment

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
SETTINGS = "DROP TABLE job_setting; CREATE TABLE job_setting (id INTEGER PRIMARY KEY, key, {});"
REWRITE = "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET {} WHERE name = 'job_setting';"
ROWS = "INSERT INTO job_setting (id, key) VALUES (0, 'a'), (1, 'b'), (2, 'c');"
COMPUTED = REWRITE.format("sql = replace(sql, '''x''', 'printf(''%.*c'', 900000000 + id, ''x'')')")
PAGE_BYTES = 4096
DEFS = "0000000000000001-000001.defs"


@pytest.fixture
def gift(box):
    return make_experiment(box.work / "gift")


def edit(gift, sql):
    with contextlib.closing(sqlite3.connect(gift / "profile.db")) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {sql}")


@pytest.mark.parametrize(
    "sql",
    [
        SETTINGS.format("value AS ('x')") + ROWS + COMPUTED,
        SETTINGS.format("value AS ('x')") + ROWS + COMPUTED + REWRITE.format("type = 'TABLE'"),
        SETTINGS.format("value, more DEFAULT (zeroblob(900000000))"),
        f"ALTER TABLE thread ADD COLUMN more DEFAULT '{'x' * 1000}'",
        "CREATE INDEX costly ON site (zeroblob(900000000))",
        "CREATE INDEX costly ON site (id) WHERE hex(zeroblob(400000000)) = module",
    ],
    ids=["column", "disguised", "default", "long-default", "index", "partial-index"],
)
def test_a_table_that_computes_is_refused(box, gift, sql):
    edit(gift, sql)
    assert "has a computed column, default or index" in refusal(box, "report", gift)


def test_views_and_triggers_do_not_run_and_a_plain_index_is_welcome(box, gift):
    edit(
        gift,
        f"""DROP VIEW regions; CREATE VIEW regions AS {ENDLESS};
        CREATE TRIGGER trap AFTER UPDATE ON site BEGIN {ENDLESS}; END;
        INSERT INTO site (id, module, build_id, address) VALUES (0, 'libperfd.so', '', 8);
        CREATE INDEX mine ON node (calls); CREATE TABLE notes (text DEFAULT 'none')""",
    )
    query = "SELECT calls FROM regions WHERE name = 'work'"
    assert capped(box, "sql", "--json", gift, query).json()["rows"] == [{"calls": 4}]


def test_pages_that_are_reached_many_times_are_refused(box, gift):
    """Each of 12 pages leads 400 times to the next, and the last is the leaf of the table `job`."""
    with contextlib.closing(sqlite3.connect(gift / "profile.db")) as db:
        (leaf,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'job'").fetchone()
        db.executescript(f"PRAGMA page_size = {PAGE_BYTES}; VACUUM")
    data = bytearray((gift / "profile.db").read_bytes())
    first, cells = len(data) // PAGE_BYTES + 1, 400
    start = PAGE_BYTES - 5 * cells
    for child in [*range(first + 1, first + 12), leaf]:
        page = struct.pack(">BHHHBI", 5, 0, cells, start, 0, child)
        page += struct.pack(f">{cells}H", *range(start, PAGE_BYTES, 5))
        data += page.ljust(start, b"\0") + struct.pack(">IB", child, 1) * cells
    data[28:32] = struct.pack(">I", len(data) // PAGE_BYTES)
    (gift / "profile.db").write_bytes(data)
    edit(gift, REWRITE.format(f"rootpage = {first}").replace("job_setting", "job"))
    assert "it is damaged" in refusal(box, "report", gift)


def test_a_sparse_file_is_recovered_without_filling_the_disk(box, gift):
    edit(gift, "PRAGMA journal_mode = WAL")
    os.truncate(gift / "profile.db", 1 << 36)
    assert "work" in capped(box, "report", gift).stdout


def test_a_link_does_not_hide_a_pipe_beside_its_target(box, gift):
    (gift / "profile.db").rename(gift / "real")
    (gift / "profile.db").symlink_to("real")
    os.mkfifo(gift / "real-journal")
    assert "not a regular file" in refusal(box, "report", gift)


@pytest.mark.parametrize("plant", [os.mkfifo, lambda path: os.symlink("/dev/zero", path)])
def test_pipes_and_devices_in_the_place_of_files_are_not_read(box, gift, plant):
    (gift / "spool").mkdir()
    for name in ("settings.txt", "traces.otf2", "traces.def", "module", "spool/" + DEFS):
        plant(gift / name)
    edit(
        gift, f"INSERT INTO site (id, module, build_id, address) VALUES (0, '{gift}/module', '', 8)"
    )
    assert "work" in capped(box, "report", gift).stdout
    for command in (("save", gift, "copy"), ("html", gift, "-o", "page.html"), ("waits", gift)):
        assert capped(box, *command, check=False).returncode in (0, 1)
