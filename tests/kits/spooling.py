"""A played process that traces, and the spool as docs/spool.md gives it, apart from the C code."""

import ctypes
import random
import struct
from dataclasses import dataclass, field

import zmq

from kits import wire
from kits.wire import ACK, record

TRACE = 6
TRACE_HEADER, TRACE_PROCESS, TRACE_NAME, TRACE_STREAM, TRACE_NODE, PIECE, MARK = range(26, 33)
OPENS, GOES_ON, CLOSES = range(3)
SIGNATURE = b"perfd spool v01\n"
WORDS_MAX = 65536

_zstd = ctypes.CDLL("libzstd.so.1")
_zstd.ZSTD_decompress.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
_zstd.ZSTD_decompress.restype = ctypes.c_ssize_t


def words_from(before, count):
    """Words that no compressor shrinks, and that follow from the first one's number."""
    return random.Random(before).randbytes(4 * count)


class Tracer:
    """The trace connection of a wire.Client. Its ticks are nanoseconds, and the test moves them."""

    def __init__(self, runtime, client, peer=None):
        self.client, self.runtime = client, runtime
        self.sequence, self.now_ns, self.keep_ns, self.events = 0, 10**9, 0, 0
        self.socket = peer
        if not peer:
            self.connect()

    def connect(self):
        self.socket = wire.open_socket(zmq.DEALER)
        self.socket.sndhwm = 4
        self.socket.sndtimeo = wire.TIMEOUT_MS
        self.socket.connect(f"ipc://{self.runtime}/trace.sock")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def build(self, *records, ack=False):
        self.sequence += 1
        times = (self.now_ns, self.now_ns, self.client.start_ns + self.now_ns)
        ids = (self.client.id, self.sequence, wire.WANT_ACK * ack)
        place = (wire.signed(self.client.rank), self.client.size)
        return wire.message(
            TRACE, record(TRACE_HEADER, *ids, *times, *place, self.keep_ns), *records
        )

    def exchange(self, *parts):
        """The reply's type and text."""
        self.socket.send_multipart(parts)
        kind, [(_, reply)] = wire.decode(self.socket.recv())
        reply.uint(), reply.uint()
        return kind, reply.string().decode()

    def introduce(self):
        start = (0, 0, self.client.start_ns)
        process = record(TRACE_PROCESS, "step", "played", "monotonic", "host", 0, 1, *start)
        return self.exchange(self.build(process, ack=True))[0]

    def send(self, *records):
        self.socket.send(self.build(*records))

    def send_piece(self, count):
        words = wire.string(words_from(self.events, count))
        self.send(record(PIECE, 1, self.events, count, 0, self.now_ns, 0, words))
        self.events += count

    def send_mark(self, kind):
        self.send(record(MARK, 1, kind, self.events, self.now_ns, 0))

    def sync(self):
        assert self.exchange(self.build(ack=True))[0] == ACK


def checksum(data):
    value = 2166136261
    for byte in data:
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value


def frames(path):
    """(records, body) of each whole frame."""
    data = path.read_bytes()
    assert SIGNATURE.startswith(data[:16])
    at = 16
    while at + 16 <= len(data):
        records_size, body_size, records_sum, head_sum = struct.unpack_from("<4I", data, at)
        assert head_sum == checksum(data[at : at + 12])
        body_at = at + 16 + records_size
        records, at = data[at + 16 : body_at], body_at + body_size
        if at <= len(data):
            assert records_sum == checksum(records)
            yield wire.decode(wire.message(TRACE, records))[1], data[body_at:at]


def unpack(body):
    planes = ctypes.create_string_buffer(4 * WORDS_MAX)
    size = _zstd.ZSTD_decompress(planes, len(planes), body, len(body))
    assert size >= 0
    words, count = bytearray(size), size // 4
    for plane in range(4):
        words[plane::4] = planes[plane * count : (plane + 1) * count]
    return bytes(words)


@dataclass
class Spooled:
    """What the appended files of all processes hold, but for the reporter's stream."""

    kinds: list = field(default_factory=list)  # of the records but the headers
    pieces: list = field(default_factory=list)  # (events before, events)
    words: list = field(default_factory=list)

    @property
    def events(self):
        return sum(count for _, count in self.pieces)

    def has_played_words(self):
        return self.words == [words_from(*piece) for piece in self.pieces]


def read_spool(folder):
    spooled = Spooled()
    for path in sorted(folder.iterdir()):
        if path.suffix not in (".defs", ".events", ".recent"):
            continue
        for records, body in frames(path):
            spooled.kinds += [kind for kind, _ in records[1:]]
            kind, fields = records[-1]
            if kind == PIECE and fields.uint() != 0:
                spooled.pieces.append((fields.uint(), fields.uint()))
                spooled.words.append(unpack(body))
    return spooled
