"""From the spool to events, with played processes."""

import random
import struct
from collections import defaultdict

import pytest

from kits import streams, wire
from kits.spooling import (
    CLOSES,
    GOES_ON,
    MARK,
    OPENS,
    TRACE,
    TRACE_HEADER,
    TRACE_NAME,
    TRACE_NODE,
    frames,
)
from kits.streams import (
    BEGIN,
    COLLECTIVE,
    DISCARD,
    ID,
    NOWHERE,
    ONE_SIDED,
    SAMPLE,
    SEND,
    definitions,
    message_words,
    piece,
    rewind_words,
    step_word,
    time_words,
    tracing,
    value_words,
    words,
)
from kits.wire import record

START = 10**6
ROOT, IN_A, OUT_A, IN_B, OUT_B = 0, 2, 3, 4, 5
FLAGS = ("continued", "cut", "rewound", "withdrawn")
DETAILS = ("tag", "request", "number", "value", "lost_events")

pytestmark = pytest.mark.usefixtures("daemon")


def tail(box, *options, count=100_000):
    return box.json("tail", "-n", count, *options)


def steps(*numbers):
    return b"".join(map(step_word, numbers))


def play(box, *records):
    with tracing(box) as tracer:
        tracer.send(*definitions(1))
        for each in records:
            tracer.send(each)


def ns(seconds):
    return round(seconds * 1e9)


def row_of(event):
    name = event["name"] if event["event"] in ("enter", "leave") else None
    flag = next((flag for flag in FLAGS if event.get(flag)), None)
    details = {key: event[key] for key in DETAILS if key in event}
    return (START + ns(event["time_s"]), event["event"], name, flag, details)


def outline(result):
    return [" ".join(filter(None, row_of(event)[1:4])) for event in result["events"]]


def split_end(rows):
    """As `perfctl tail` does: the events, and where the thread was when its trace stopped."""
    count = len(rows)
    while rows[count - 1][1] == "off" or rows[count - 1][3] == "cut":
        count -= 1
    still_open = [name for _, kind, name, _, _ in reversed(rows[count:]) if kind == "leave"]
    return rows[:count], (rows[-1][0], still_open, rows[-1][4].get("lost_events", 0))


@pytest.mark.parametrize("seed", range(3))
def test_random_streams_read_as_a_naive_reader_reads_them(box, seed):
    rng, expected, pending = random.Random(seed), {}, []
    for stream in range(1, 301):
        records, runs = streams.random_stream(rng, stream, START)
        reading = streams.Reading()
        for run in runs:
            reading.read(run)
        expected[1000 + stream] = split_end(reading.rows)
        pending.append(records)
    with tracing(box) as tracer:
        while pending:
            tracer.send(rng.choice(pending).pop(0))
            pending = [records for records in pending if records]
        for stream in range(1, 301):
            tracer.send(*definitions(stream))

    result, rows = tail(box, "--counters"), defaultdict(list)
    for event in result["events"]:
        rows[event["thread"]].append(row_of(event))
    assert result["warnings"] == []
    assert [thread["tid"] for thread in result["threads"]] == list(expected)
    for thread in result["threads"]:
        end = (START + ns(thread["end_s"]), thread["open"], thread["lost_events"])
        assert (rows[thread["thread"]], end) == expected[thread["tid"]]


def test_what_came_before_a_window_is_void_and_time_never_goes_back(box):
    data = steps(IN_B, OUT_B) + time_words(START + 50) + steps(IN_B) + time_words(5) + steps(OUT_B)
    play(
        box,
        record(MARK, 1, OPENS, 40, START, IN_A),
        piece(1, 40, 3, START - 10, IN_A, data[:-16]),
        piece(1, 43, 2, START + 51, IN_B, time_words(START + 20) + steps(OUT_B, IN_B)),
        record(MARK, 1, OPENS, 40, START, IN_A),
        record(MARK, 1, CLOSES, 45, START + 90, IN_B),
    )
    result = tail(box)
    assert outline(result) == ["on", "enter a continued", "enter b", "leave b", "enter b"]
    assert [ns(event["time_s"]) for event in result["events"]] == [0, 0, 51, 51, 51]
    assert [(ns(t["end_s"]), t["open"]) for t in result["threads"]] == [(90, ["a", "b"])]


def test_a_stream_whose_first_events_are_missing_says_how_many(box):
    play(box, piece(1, 77, 1, START, IN_A, steps(OUT_A)))
    result = tail(box)
    assert outline(result) == ["on", "off", "on", "enter a continued", "leave a"]
    assert result["events"][1]["lost_events"] == 77


def test_the_flight_recorder_gives_the_span_that_was_asked_for(box):
    with tracing(box) as tracer:
        tracer.keep_ns = 10**9
        tracer.send(*definitions(1))
        for tenth in range(100):
            ticks, tracer.now_ns = tracer.now_ns, tracer.now_ns + 10**8
            data = steps(IN_B) + time_words(tracer.now_ns - 1) + steps(OUT_B)
            tracer.send(piece(1, 2 * tenth, 2, ticks, IN_A, data))
            tracer.sync()
    result = tail(box)
    assert outline(result).count("enter b") == 10
    assert not any("lost_events" in event for event in result["events"])
    assert ns(result["threads"][0]["end_s"]) == 10**9


def test_both_sides_of_an_intercommunicator_and_a_window_are_known(box):
    def comm(number, *names):
        return struct.pack("<QIII", number, *(ID.get(name, 0) for name in names))

    data = [
        message_words(SEND, 3, 0, 8, comm(5, "x", "4,2", "1-5:2")),
        message_words(SEND, 2, 0, 8, comm(5, "", "1-5:2", "4,2")),
        message_words(SEND, 2, 0, 8, comm(0, "", "4,2", "")),
        message_words(SEND, -2, 0, 8, comm(0, "", "", "")),
        words(ONE_SIDED, comm(9, "y", "0-3", "") + struct.pack("<IiIQQ", 0, 1, 0, 16, 0)),
        words(COLLECTIVE, comm(9, "", "0-3", "") + struct.pack("<IIiQQQQ", 0, 1, -2, 1, 0, 0, 0)),
    ]
    play(box, piece(1, 0, 8, START, NOWHERE, steps(IN_A) + b"".join(data) + steps(OUT_A)))
    events = tail(box)["events"][2:-1]
    assert [(e["event"], e.get("comm"), e.get("comm_size")) for e in events] == [
        ("send", "x", 5),
        ("send", "x", 5),
        ("send", None, 2),
        ("send", None, None),
        ("one_sided", "y", 4),
        ("collective_begin", "y", 4),
        ("collective_end", "y", 4),
    ]


def test_the_reporters_samples_are_apart_from_the_threads(box):
    data = value_words(SAMPLE, "x", 1.5) + time_words(START + 9) + value_words(SAMPLE, "y", 2, 1)
    play(box, piece(0, 0, 2, START, NOWHERE, data), piece(1, 0, 1, START, NOWHERE, steps(IN_A)))
    assert outline(tail(box)) == ["on", "enter a"]
    values = [e for e in tail(box, "--counters")["events"] if e["thread"] is None]
    assert [(ns(e["time_s"]), e["name"], e["value"]) for e in values] == [
        (0, "x", 1.5),
        (9, "y", 2),
    ]


def play_iterations(box, count, before=b"", after=b""):
    """Each is discarded."""
    one = rewind_words("x", BEGIN) + steps(*[IN_B, OUT_B] * 4) + rewind_words("x", DISCARD)
    parts = [(steps(IN_A) + before, 1 + bool(before)), *[(one * 1000, 10_000)] * (count // 1000)]
    records, number = [], 0
    for data, events in [*parts, (after + steps(OUT_A), 1 + bool(after))]:
        records.append(piece(1, number, events, START + number, IN_A if number else 1, data, True))
        number += events
    play(box, *records)


@pytest.mark.slow
def test_the_end_of_a_long_stream_is_the_same_however_much_is_read(box):
    play_iterations(box, 45_000)
    whole = tail(box)["events"]
    assert len(whole) == 3 + 2 * 45_000
    for count in (1, 8, 60_000):
        assert list(map(row_of, tail(box, count=count)["events"])) == [*map(row_of, whole[-count:])]


@pytest.mark.parametrize("inner", [65_000, 66_000])
def test_an_outer_stretch_is_discarded_up_to_the_stated_limit(box, inner):
    play_iterations(box, inner, rewind_words("y", BEGIN), rewind_words("y", DISCARD))
    result = tail(box, count=3)
    name = "y" if inner < 65_536 else "x"
    assert outline(result) == [f"enter {name} rewound", f"leave {name} rewound", "leave a"]
    assert ["was kept" in warning for warning in result["warnings"]] == [True] * (name == "x")


def test_definitions_that_make_no_sense_are_left_out_with_a_warning(box):
    nodes = [(7, 8), (8, 7), (9, 9), (2**29, 0), (1, 3)]
    huge = struct.pack("<QIII", 1, 0, 99, 0)
    data = steps(IN_A, 14, 16, 18, 0xFFFE) + message_words(SEND, 0, 0, 0, huge) + steps(OUT_A)
    play(
        box,
        *(record(TRACE_NODE, 1, index, parent, 1, 0, 0, 0) for index, parent in nodes),
        record(TRACE_NAME, 99, 0, "0-2000000000", "", 0, 0),
        piece(1, 0, 7, START, NOWHERE, data),
    )
    result = tail(box)
    assert outline(result) == ["on", "enter a", "send", "leave a"]
    assert len(result["warnings"]) == 3


def random_words(rng):
    def number():
        return rng.choice([0, 1, 2, 3, 7, 10, 12, 2**31, 2**32 - 1, rng.getrandbits(32)])

    def event():
        if rng.random() < 0.5:
            return step_word(rng.randrange(16), rng.getrandbits(16))
        length = rng.choice([0, 2, 2, 5, 12, 16, 20])
        return words(
            rng.randrange(15), struct.pack(f"<{length}I", *(number() for _ in range(length)))
        )

    data = b"".join(event() for _ in range(rng.randrange(1, 60)))
    return data[: max(4, len(data) - 4 * rng.randrange(3))]


def test_any_words_give_events_that_nest_and_ascend(box):
    rng = random.Random(1)
    with tracing(box) as tracer:
        for stream in range(150):
            tracer.send(*definitions(stream))
            for _ in range(8):
                before, place, data = rng.randrange(200), rng.randrange(16), random_words(rng)
                ticks = rng.choice([0, START, rng.getrandbits(40), 2**62 - 1])
                events = rng.randint(1, len(data) // 4)
                tracer.send(piece(stream, before, events, ticks, place, data, rng.random() < 0.8))
                if rng.random() < 0.3:
                    kind = rng.choice([OPENS, GOES_ON, CLOSES])
                    tracer.send(record(MARK, stream, kind, rng.randrange(200), ticks // 2, place))
    stacks, times, events = defaultdict(list), defaultdict(float), tail(box)["events"]
    assert len(events) > 1000
    for event in events:
        stack, kind = stacks[event["thread"]], event["event"]
        assert bool(stack) == (kind != "on")
        assert event["time_s"] >= times[event["thread"]]
        times[event["thread"]] = event["time_s"]
        if kind in ("on", "enter"):
            stack.append(event["name"])
        elif kind in ("off", "leave"):
            assert stack.pop() == event["name"]
    box.perfctl("export", "--format", "perfetto")


def test_processes_of_one_host_share_one_scale(box):
    """Their anchors disagree by a microsecond, and their wall clocks by a second."""
    for rank in (0, 1):
        with tracing(box, rank, 2) as tracer:
            times = (10**10, 10**10 + 1000 * rank, tracer.client.start_ns + 10**9 * rank)
            header = (tracer.client.id, 99, 0, *times, wire.signed(rank), 2, 0)
            nodes = [record(TRACE_HEADER, *header), *definitions(1)]
            tracer.socket.send(wire.message(TRACE, *nodes))
            tracer.send(piece(1, 0, 1, 9 * 10**9 - 100 * rank, NOWHERE, steps(IN_A)))
    times = {e["rank"]: ns(e["time_s"]) for e in tail(box, "--rank", "0-1")["events"]}
    assert times == {0: 100, 1: 0}


def test_a_process_with_no_region_counts_only_where_no_other_has_one(box):
    with tracing(box, 0, 2) as helper:
        helper.send(piece(1, 0, 1, START, NOWHERE, steps(ROOT)))
        helper.sync()
        assert tail(box)["traced"]["ranks"] == [0]
        with tracing(box, 1, 2) as tracer:
            tracer.send(*definitions(1))
            tracer.send(piece(1, 0, 1, START, NOWHERE, steps(IN_A)))
    assert tail(box)["traced"]["ranks"] == [1]


def test_a_damaged_piece_is_a_gap_of_its_size(box):
    pairs = steps(IN_B, OUT_B) * 50
    play(box, *(piece(1, 100 * i, 100, START + 100 * i, IN_A, pairs) for i in range(3)))
    [path] = box.state.rglob("*.events")
    data, body = path.read_bytes(), list(frames(path))[-1][1]
    middle = data.index(body, data.index(body) + 1)
    path.write_bytes(data[:middle] + bytes(len(body)) + data[middle + len(body) :])
    result = tail(box)
    assert outline(result).count("enter b") == 100
    assert [e["lost_events"] for e in result["events"] if "lost_events" in e] == [100]
    assert ["is damaged" in warning for warning in result["warnings"]] == [True]
