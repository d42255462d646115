"""The daemon's side of filters and estimates, with played processes whose figures are known."""

import contextlib
import csv
import io
import json
import signal
import socket

import pytest

from harness import paths, regions
from kits.wire import (
    ACK,
    ERROR,
    FILTERED,
    FIRST_FILTER,
    FRAME,
    FUNCTION,
    HITS,
    MPI,
    NAME,
    NODE,
    REGION,
    THREAD,
    TOTALS,
    Client,
    Control,
    filter_state,
    one_region,
    record,
    string,
)

RULES = "axpy.*\n# a comment\nexclude never_called\n"
MAIN = record(THREAD, 0, 1, "main")
MS = 1_000_000


@pytest.fixture
def join(box, daemon):
    """Adds a rank to one job of four. All start at one instant."""
    with contextlib.ExitStack() as stack:
        clients = []

        def add(rank, *records):
            clients.append(client := stack.enter_context(Client(box.runtime, rank=rank, size=4)))
            client.start_ns = clients[0].start_ns
            assert client.report(*(records or one_region(3, MS)), full=True) == ACK
            return client

        yield add


def start_set(box, *options, text=RULES):
    (box.work / "hot.filter").write_bytes(text.encode() if isinstance(text, str) else text)
    return box.spawn("perfctl", "filter", "set", "hot.filter", "--timeout", "60s", *options)


def obey(client, *records, at_s=0.5):
    version, text = client.next_order()
    assert client.report(filter_state(version, at_s), *records) == ACK
    return version, text


def show(box, *arguments):
    return box.perfctl("filter", "show", "--json", *arguments).json()["filters"]


def sql(box, query, *source):
    return [tuple(row.values()) for row in box.json("sql", *source, query)["rows"]]


def csv_rows(box, *arguments):
    return list(csv.DictReader(io.StringIO(box.perfctl(*arguments, "--csv").stdout)))


def line_of(text, name):
    return next(line for line in text.splitlines() if line.endswith(name))


def test_set_waits_for_every_rank_and_show_sums_their_hits(box, join):
    first, second = join(0), join(1)
    setting = start_set(box)
    assert obey(first, record(HITS, 0, 5)) == (1, RULES.encode())
    assert show(box)[0]["pending"]["ranks"] == [1] and setting.popen.poll() is None
    obey(second, record(HITS, 0, 7), at_s=0.75)
    assert "version 1 (2 rules) is in force on ranks 0-1" in setting.wait().stdout

    box.perfctl("save", "1", "copy")
    for source in ("1", "copy"):
        [shown] = show(box, source)
        assert (shown["state"], shown["ranks"], shown["since_s"]) == ("in_force", [0, 1], 0.5)
        assert [(rule["line"], rule["hits"]) for rule in shown["rules"]] == [(1, 12), (3, 0)]
        assert sql(box, "SELECT line, action, hits FROM filter_rules", source) == [
            (1, "select", 12),
            (3, "exclude", 0),
        ]
        assert sql(box, "SELECT name, ranks, text FROM filters", source) == [
            ("hot.filter", 2, RULES)
        ]
    assert show(box, "--rank", "1")[0]["rules"][0]["hits"] == 7
    assert line_of(box.perfctl("filter", "show").stdout, "never_called").split()[0] == "never"
    assert [row["hits"] for row in csv_rows(box, "filter", "show")] == ["12", "0"]


@pytest.mark.schemas
def test_ranks_that_refuse_or_keep_silent_are_named(box, join):
    clients = [join(rank) for rank in range(3)]
    setting = start_set(box, "--json", "--timeout", "2s")
    obey(clients[0])
    clients[1].next_order()
    clients[1].report(filter_state(0, refused=1, why="no memory"))
    result = setting.wait(check=False)
    outcomes = {row["outcome"]: row["ranks"] for row in result.json()["outcomes"]}
    assert result.returncode == 1
    assert outcomes == {"applied": [0], "refused": [1], "silent": [2]}
    assert "rank 1 refused" in result.stderr and "no memory" in result.stderr
    assert "rank 2 (no answer)" in result.stderr
    obey(clients[2])
    [shown] = show(box)
    assert (shown["ranks"], shown["refused"]["ranks"], shown["pending"]) == ([0, 2], [1], None)


def test_set_fails_if_the_job_ends_first(box, join):
    client = join(0)
    setting = start_set(box)
    client.next_order()
    client.report(*one_region(3, MS), full=True, ending=1)
    assert "ended before" in setting.wait(check=False).stderr
    assert show(box)[0]["state"] == "unused"


def test_other_ranks_keep_theirs_and_late_ones_get_their_own(box, join):
    first, second = join(0), join(1)
    setting = start_set(box)
    obey(first, record(HITS, 0, 5))
    obey(second, record(HITS, 0, 7))
    setting.wait()
    setting = start_set(box, "--ranks", "1,3", text="dot\n")
    assert obey(second, at_s=0.9) == (2, b"dot\n")
    setting.wait()
    assert first.report() == ACK and first.orders == []
    assert join(2).next_order()[0] == 1

    unranked = join(-1)
    assert obey(unranked)[0] == 1
    unranked.rank = 3
    unranked.report()
    assert obey(unranked)[0] == 2
    old, new = show(box)
    assert (old["ranks"], old["rules"][0]["hits"]) == ([0], 5)
    assert (new["ranks"], new["rules"][0]["hits"]) == ([1, 3], 0)


def test_an_order_is_sent_once_for_each_full_report(box, join):
    client = join(0)
    start_set(box, "--timeout", "1ms").wait(check=False)
    client.report()
    client.report()
    assert len(client.orders) == 1
    client.report(*one_region(3, MS), full=True)
    assert len(client.orders) == 2


def test_a_rank_that_reads_nothing_for_long_ends_up_with_the_latest(box, join):
    client = join(0)
    text = "".join(f"kernel_{number}\n" for number in range(3000))
    with Control(box.runtime) as control:
        for _ in range(80):
            last = control.ask("filter.set", job="1", text=text, timeout_s=1e-3)["result"]
    assert last["version"] == 80 and not last["complete"]
    while not any(version == 80 for version, _ in client.orders):
        client.socket.send(client.build(ack=False))
        while client.socket.poll(50):
            client.receive()


def test_versions_outlive_the_daemon(box, join):
    client = join(0)
    setting = start_set(box)
    obey(client)
    setting.wait()
    box.stop_daemon(signal.SIGKILL)
    box.start_daemon()
    assert join(1).next_order() == (1, RULES.encode())
    with Control(box.runtime) as control:
        assert control.ask("filter.clear", job="1", timeout_s=1e-3)["result"]["version"] == 2


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("ok\ndot [ type parallel_reduc ]\n", [], "hot.filter:2:12: "),
        ("load_tool [timer libtimer.so]\n", [], "load_tool"),
        ("dot tool timer\n", [], "timer"),
        (b"a\0b\n", [], "hot.filter:"),
        ("x" * ((4 << 20) + 1), [], "4 MiB"),
        (RULES, ["--ranks", "2-4"], "no rank 4; it has ranks 0-3"),
        (RULES, ["--ranks", "some"], "no list of ranks"),
        (RULES, ["--timeout", "soon"], "soon"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_request_changes_nothing(box, join, text, options, cause):
    client = join(0)
    result = start_set(box, *options, text=text).wait(check=False)
    assert result.returncode != 0 and cause in result.stderr
    assert client.report() == ACK and client.orders == [] and show(box) == []


def test_the_longest_file_arrives_byte_for_byte(box, join):
    client = join(0)
    text = b"\xef\xbb\xbf" + b"a\\.b\r\n" + (b"# " + b'"\\' * 500 + b"\n") * 4000 + b"caf\xc3\xa9\n"
    text += b"#" * ((4 << 20) - len(text))
    setting = start_set(box, text=text)
    assert obey(client) == (1, text)
    setting.wait()


def test_a_live_filter_may_name_the_tools_that_the_job_started_with(box, join):
    first = record(FIRST_FILTER, "/start.filter", "load_tool [timer libtimer.so]\naxpy\n")
    client = join(0, *one_region(3, MS), filter_state(0), first, record(HITS, 0, 9))
    assert [rule["hits"] for rule in show(box)[0]["rules"]] == [9]
    setting = start_set(box, text="dot tool timer\n")
    obey(client)
    setting.wait()
    old, new = show(box)
    assert (old["state"], old["name"], old["until_s"]) == ("replaced", "/start.filter", 0.5)
    assert new["rules"] == [
        {"line": 1, "action": "select", "rule": "dot tool timer", "hits": 0, "note": None}
    ]


def test_a_payload_may_come_in_pieces_but_must_be_whole_and_bounded(box, join):
    def head(size):
        request = {"request": "filter.set", "job": "1", "timeout_s": 1e-3, "payload_bytes": size}
        return json.dumps(request).encode() + b"\n"

    client = join(0)
    with Control(box.runtime) as control:
        control.socket.sendall(head(8) + b"one\n")
        assert client.report() == ACK and client.orders == []
        assert control.send(b"two\n")["result"]["rules"] == 2
        assert "text" in control.ask("filter.set", job="1")["error"]["message"]
        control.socket.sendall(head(8) + b"one\n")
        control.socket.shutdown(socket.SHUT_WR)
        assert "cut short" in control.reply()["error"]["message"]
    for size in (5 << 20, -1):
        with Control(box.runtime) as control:
            assert control.send(head(size))["error"]["code"] == "limit"


@pytest.mark.parametrize(
    "bad",
    [record(HITS, 50_000, 1), record(FILTERED, 0, 9, 1, 1), record(FILTERED, 1 << 24, 1, 1, 1)],
)
def test_impossible_filter_records_are_refused(join, bad):
    assert join(0).report(bad) == ERROR


def filtered_rank(send_calls):
    """In 1 s: "work" was recorded until 0.25 s, and MPI_Send never."""
    return [
        *one_region(3, MS),
        record(NAME, 2, MPI, "MPI_Send"),
        record(NAME, 3, MPI, "MPI_Recv"),
        record(NODE, 2, 0, 3, 0, 0, 0),
        record(TOTALS, 2, 1, 1, 100 * MS, 1, 0),
        record(FIRST_FILTER, "/start.filter", "exclude MPI_Send\nexclude work:4:\n"),
        filter_state(0),
        record(FILTERED, 7, 1, 250 * MS, 10),
        record(FILTERED, 2, 2, 1 * MS, send_calls),
    ]


def test_reports_tell_what_was_filtered_and_from_when(box, join):
    join(0, *filtered_rank(20))
    join(1, *filtered_rank(30))
    join(2)
    report = box.json("report", "--by-rank")
    work = regions(report)["work"]
    assert (work["calls"], work["filtered_since_s"], work["unrecorded_calls"]) == (9, 0.25, 20)
    assert [part["unrecorded_calls"] for part in work["by_rank"].values()] == [10, 10, None]
    assert regions(report)["MPI_Recv"]["filtered_since_s"] is None
    listed = [(row["name"], row["unrecorded_calls"], row["has_row"]) for row in report["filtered"]]
    assert listed == [("MPI_Send", 50, False), ("work", 20, True)]
    assert sql(box, "SELECT * FROM filtered") == [
        ("MPI_Send", "mpi", 0.001, 50),
        ("work", "region", 0.25, 20),
    ]
    in_tree = paths(box.json("report", "--tree"))[("work",)]
    assert (in_tree["filtered_since_s"], in_tree["unrecorded_calls"]) == (0.25, None)
    unrecorded = {row["name"]: row["unrecorded_calls"] for row in csv_rows(box, "report")}
    assert unrecorded == {"(root)": "", "MPI_Recv": "", "work": "20", "MPI_Send": "50"}

    text = box.perfctl("report").stdout
    assert "*9" in line_of(text, " work") and line_of(text, "work *").split()[:3] == [
        "250",
        "ms",
        "20",
    ]
    for view in ("report", "ranks", "stacks", "comm"):
        assert "/start.filter): in force on ranks 0-1" in box.perfctl(view).stdout
        assert "/start.filter" in box.perfctl(view, "--csv").stderr
    assert [row["mpi_filtered"] for row in box.json("ranks")["ranks"]] == [True, True, False]
    assert ">10.0 %  <90.0 %" in box.perfctl("ranks").stdout
    assert "filter" not in box.perfctl("report", "--rank", "2").stdout


def test_a_window_has_only_its_own_unrecorded_calls(box, join):
    client = join(0, *filtered_rank(20))
    client.report(MAIN, record(FRAME, 0, 2000 * MS), record(FILTERED, 7, 1, 250 * MS, 16), at_s=2)
    window = box.json("report", "--last", "1s")
    assert [(row["name"], row["unrecorded_calls"]) for row in window["filtered"]] == [("work", 6)]
    assert not window["mpi_filtered"]


def test_the_recording_window_is_told(box, join):
    first = record(FIRST_FILTER, "/start.filter", "global_start [ region step : 2 ]\n")
    client = join(0, *one_region(3, MS), first, filter_state(0, off=True))
    assert "recording waits for global_start" in box.perfctl("report").stdout
    client.report(filter_state(0, off=True, on_s=0.25, off_s=0.5))
    told = "recording first came on at 250 ms and last went off at 500 ms; it is off on rank 0"
    assert told in box.perfctl("report").stdout and told in box.perfctl("filter", "show").stdout
    assert box.json("ranks")["ranks"][0]["mpi_filtered"]
    assert sql(box, "SELECT recording_off, first_on_s, last_off_s FROM filter_terms") == [
        (1, 0.25, 0.5)
    ]


def test_a_row_has_a_file_only_if_its_functions_agree(box, join):
    def functions(*places):
        records = [MAIN]
        for index, (name, *place) in enumerate(places, 1):
            records += [
                record(NAME, index, FUNCTION, string(name), *place),
                record(NODE, index, 0, index, 0, 0, 0),
                record(TOTALS, index, 1, 1, 1, 1, 0),
            ]
        return records

    join(0, *functions(("one", "a.c", 3), ("static", "a.c", 9), ("overload", "a.c", 1), ("bare",)))
    join(1, *functions(("one", "a.c", 3), ("static", "b.c", 9), ("overload", "a.c", 2)))
    box.perfctl("save", "1", "copy")
    rows = regions(box.json("report", "copy"))
    assert {name: (row["file"], row["line"]) for name, row in rows.items()} == {
        "one": ("a.c", 3),
        "static": (None, None),
        "overload": ("a.c", None),
        "bare": (None, None),
    }


def thinned_rank(open_ns):
    """solve > poll > MPI_Test is open. Only MPI_Test has untimed calls."""
    names = [(REGION, "solve"), (REGION, "poll"), (MPI, "MPI_Test")]
    return [
        *(record(NAME, index, *name) for index, name in enumerate(names, 1)),
        MAIN,
        *(record(NODE, index, index - 1, index, 0, 0, 0) for index in (1, 2, 3)),
        record(TOTALS, 0, 1, 1, 0, 1, 0),
        record(TOTALS, 1, 1, 1, 0, 1, 0),
        record(TOTALS, 2, 1, 1, 0, 1, 0),
        record(TOTALS, 3, 1000, 10, 200 * MS, 1, 5),
        record(FRAME, 3, open_ns),
        *(record(FRAME, node, ms * MS) for node, ms in ((2, 500), (1, 900), (0, 1000))),
    ]


def test_estimates_are_marked_in_every_output(box, join):
    join(0, *thinned_rank(0))
    join(1, *thinned_rank(0))
    marks = {"(root)": (0, 0), "solve": (0, 0), "poll": (0, 1), "MPI_Test": (1, 1)}

    def marks_of(rows):
        return {row["name"]: (row["estimated"], row["exclusive_estimated"]) for row in rows}

    for options in ([], ["--last", "1s"], ["--sites"]):
        assert marks_of(box.json("report", *options)["regions"]) == marks
    tree = box.json("report", "--tree", "--by-rank")["paths"]
    assert (
        marks_of(tree)
        == marks_of(row["by_rank"]["1"] | {"name": row["name"]} for row in tree)
        == marks
    )
    for view in ("regions", "regions_by_rank", "paths", "paths_by_rank", "nodes"):
        assert marks_of(box.json("sql", f"SELECT * FROM {view}")["rows"]) == marks
    assert marks_of(csv_rows(box, "report"))["poll"] == ("false", "true")

    for options, counts in (([], [0, 4, 5]), (["--tree"], [0, 1, 5])):
        text = box.perfctl("report", *options).stdout
        assert [line_of(text, name).count("~") for name in ("solve", "poll", "MPI_Test")] == counts
        assert "--exact" in text
    assert "~20.0 %  ~80.0 %" in box.perfctl("ranks").stdout
    assert box.json("report")["mpi_estimated"] and box.json("ranks")["ranks"][0]["mpi_estimated"]
    assert sql(box, "SELECT mpi_estimated FROM ranks") == [(1,), (1,)]


@pytest.mark.parametrize(
    ("ns", "seconds", "shown"), [(0, None, "untimed"), (MS, 0.001, ">1.00 ms")]
)
def test_an_untimed_open_call_has_no_false_duration(box, join, ns, seconds, shown):
    join(0, *thinned_rank(ns))
    frames = box.json("stacks")["stacks"][0]["frames"]
    told = [(frame["open_max_s"], frame["open_at_least"]) for frame in frames]
    assert told == [(0.9, False), (0.5, False), (seconds, True)]
    assert line_of(box.perfctl("stacks").stdout, "MPI_Test").strip() == f"{shown}  MPI_Test"
    assert sql(box, "SELECT open_s, open_at_least FROM stacks WHERE depth = 3") == [(seconds, 1)]
