"""The daemon's trace socket and the files that it writes, with a played process."""

import signal
import stat

import pytest

from harness import wait_for
from kits import wire
from kits.spooling import (
    GOES_ON,
    MARK,
    OPENS,
    PIECE,
    TRACE_NAME,
    TRACE_PROCESS,
    WORDS_MAX,
    Tracer,
    read_spool,
)
from kits.wire import ACK, ERROR, RESEND, Client, one_region, record

A_NAME = record(TRACE_NAME, 1, wire.REGION, "work", "", 0, 0)


@pytest.fixture
def tracer(box, request):
    """A process that a daemon has accepted. The parameter is that daemon's perfd.conf."""
    (box.work / "perfd.conf").write_text(getattr(request, "param", ""))
    box.start_daemon("--config", "perfd.conf")
    with Client(box.runtime) as client, Tracer(box.runtime, client) as played:
        assert client.report(*one_region(1, 1), full=True) == ACK
        assert played.introduce() == ACK
        yield played


def spool_of(box):
    [folder] = box.state.rglob("spool")
    return folder


def size_of(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def counts(box):
    status = box.json("status")
    return status["trace_events"], status["trace_given_up"], status["trace_bytes"]


def has_warning(box, words):
    return any(words in warning for warning in box.jobs()[0]["warnings"])


def test_what_is_acknowledged_is_in_private_files_as_the_manual_gives_them(box, tracer):
    tracer.send_mark(OPENS)
    for count in (1, 1000, WORDS_MAX):
        tracer.send_piece(count)
    tracer.send(A_NAME)
    tracer.sync()
    folder = spool_of(box)
    spooled = read_spool(folder)
    assert spooled.kinds == [TRACE_PROCESS, TRACE_NAME, MARK, PIECE, PIECE, PIECE]
    assert spooled.pieces == [(0, 1), (1, 1000), (1001, WORDS_MAX)] and spooled.has_played_words()
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert counts(box) == (66_537, 0, size_of(folder))
    assert "66,537 events" in box.perfctl("status").stdout


def test_a_process_is_taken_only_once_it_has_reported(box, daemon):
    with Client(box.runtime) as client, Tracer(box.runtime, client) as played:
        assert played.introduce() == RESEND
        assert not list(box.state.rglob("spool"))
        assert client.report(*one_region(1, 1), full=True) == ACK
        assert played.exchange(played.build(A_NAME, ack=True))[0] == RESEND
        assert played.introduce() == ACK
    assert read_spool(spool_of(box)).kinds == [TRACE_PROCESS]


def test_a_malformed_message_is_refused_by_name_and_leaves_nothing(box, tracer):
    def piece(stream=1, events=1, words=b"1234"):
        return record(PIECE, stream, 0, events, 0, 0, 0, wire.string(words))

    cases = [
        ([b"nonsense"], "not a trace message"),
        ([tracer.client.build()], "not a trace message"),
        ([wire.message(6, A_NAME)], "TRACE_HEADER"),
        ([tracer.build(piece())[:-1]], "cut short"),
        ([tracer.build(piece(words=b"12345"))], "PIECE"),
        ([tracer.build(piece(events=2))], "PIECE"),
        ([tracer.build(piece(stream=65536))], "PIECE"),
        ([tracer.build(piece(words=bytes(4 * WORDS_MAX + 4)))], "PIECE"),
        ([tracer.build(piece(), piece())], "one piece"),
        ([tracer.build(A_NAME, piece())], "mixture"),
        ([tracer.build(record(MARK, 1, GOES_ON))], "MARK"),
        ([tracer.build(), b""], "one part"),
    ]
    for parts, words in cases:
        kind, text = tracer.exchange(*parts)
        assert kind == ERROR and words in text, words
    tracer.send_piece(3)
    tracer.sync()
    assert read_spool(spool_of(box)).kinds == [TRACE_PROCESS, PIECE]
    assert box.json("status")["rejected"] == len(cases)


def test_a_new_daemon_goes_on_after_a_torn_write_and_counts_what_is_there(box, tracer):
    tracer.send_piece(100)
    tracer.sync()
    box.stop_daemon(signal.SIGKILL)
    [segment] = spool_of(box).glob("*.events")
    segment.write_bytes(segment.read_bytes() + segment.read_bytes()[16:200])
    box.start_daemon()
    tracer.socket.close()
    tracer.connect()
    assert tracer.introduce() == ACK
    tracer.send_piece(50)
    tracer.sync()
    spooled = read_spool(spool_of(box))
    assert spooled.pieces == [(0, 100), (100, 50)] and spooled.has_played_words()
    assert counts(box) == (150, 0, size_of(spool_of(box)))


def test_a_day_of_idling_takes_no_room(box, tracer):
    tracer.send_piece(10)
    for _ in range(10_000):
        tracer.now_ns += 8_640_000_000
        tracer.send_mark(GOES_ON)
    tracer.sync()
    assert size_of(spool_of(box)) < 2048


def test_the_flight_recorder_keeps_the_time_asked_for(box, tracer):
    tracer.keep_ns = 8 * 10**9
    for _ in range(600):
        tracer.now_ns += 100_000_000
        tracer.send_piece(1)
    tracer.sync()
    spooled = read_spool(spool_of(box))
    assert 81 <= spooled.events <= 91
    assert spooled.pieces == [(before, 1) for before in range(600 - spooled.events, 600)]
    assert TRACE_PROCESS in spooled.kinds and not has_warning(box, "recorder-size")


@pytest.mark.parametrize("tracer", ["Recorder_Size = 2 MiB  # each\r\n"], indirect=True)
def test_the_flight_recorder_says_when_its_size_has_cut_it(box, tracer):
    tracer.keep_ns = 10**10
    for _ in range(200):
        tracer.send_piece(10_000)
    tracer.sync()
    assert 1.7 * 2**20 < size_of(spool_of(box)) < 2.01 * 2**20
    assert read_spool(spool_of(box)).pieces[-1] == (1_990_000, 10_000)
    wait_for(lambda: has_warning(box, "2.0"), "a warning with the size")
    assert has_warning(box, "recorder-size")


@pytest.mark.parametrize("line", ["recorder-size = lots", "disk-reserve = 10"])
def test_a_wrong_size_in_the_configuration_is_named(box, line):
    (box.work / "perfd.conf").write_text(line)
    result = box.run("perfd", "--check-config", "--config", "perfd.conf", check=False)
    assert f"{line.split()[0]} must be a size of 1M or more" in result.stderr
