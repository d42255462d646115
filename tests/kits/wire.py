"""The wire format as docs/wire-protocol.md gives it, written apart from the C code."""

import itertools
import json
import os
import socket
import struct
import time

import zmq

REPORT, ACK, RESEND, ERROR, ORDERS = 1, 2, 3, 4, 5
HEADER, PROCESS, NAME, THREAD, NODE, TOTALS, METRIC, FRAME, WAIT, PAIR, COUNTER = range(1, 12)
METADATA, WARNING, REPLY, SPOT, SAMPLES = range(12, 17)
FILTER, FIRST_FILTER, HITS, FILTERED, SET_FILTER = range(17, 22)
LINE, SET_LINES, LINES_STATE, LISTING = range(22, 26)
PROGRESS = 44
FULL, WANT_ACK, USES_MPI = 1, 2, 4
REGION, MPI, FUNCTION = 2, 3, 4
TIMEOUT_MS = 60_000

_ids = itertools.count(1)


def uint(value):
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*out, value])


def signed(value):
    return uint(2 * value if value >= 0 else -2 * value - 1)


def number(value):
    return b"\x01" + struct.pack("<d", value)


def string(text):
    data = text.encode() if isinstance(text, str) else text
    return uint(len(data)) + data


def record(kind, *fields):
    """Integers are uints, text is a string, and bytes are taken as they are."""
    encoders = {int: uint, str: string, bytes: bytes}
    return uint(kind) + string(b"".join(encoders[type(field)](field) for field in fields))


def message(kind, *records):
    return b"PFD\x01" + bytes([kind]) + b"".join(records)


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def uint(self):
        value = 0
        for shift in itertools.count(0, 7):
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return value

    def string(self):
        length = self.uint()
        self.at += length
        assert self.at <= len(self.data)
        return self.data[self.at - length : self.at]


def decode(data):
    """The message's type, and a list of (type, Reader) for its records."""
    assert data[:4] == b"PFD\x01"
    reader, records = Reader(data[5:]), []
    while reader.at < len(reader.data):
        records.append((reader.uint(), Reader(reader.string())))
    return data[4], records


def open_socket(kind):
    peer = zmq.Context.instance().socket(kind)
    peer.linger = 0
    peer.rcvtimeo = TIMEOUT_MS
    return peer


class Client:
    """A process whose ticks are nanoseconds, played through libzmq."""

    def __init__(self, runtime, token="test", rank=0, size=1, peer=None):
        self.id, self.token, self.rank, self.size = next(_ids), token, rank, size
        self.sequence = 0
        self.orders = []
        self.start_ns = time.time_ns()
        self.socket = peer or open_socket(zmq.DEALER)
        if not peer:
            self.socket.connect(f"ipc://{runtime}/ingest.sock")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def build(self, *records, full=False, at_s=1.0, ending=0, sequence=None, ack=True):
        self.sequence = sequence or self.sequence + 1
        ns, flags = round(at_s * 1e9), USES_MPI + FULL * full + WANT_ACK * ack
        times = (ns, ns, self.start_ns + ns)
        place = (signed(self.rank), self.size)
        head = [record(HEADER, self.id, self.sequence, flags, *times, *place, ending, 0, 0)]
        if full:
            texts = (self.token, "step", "played", "", "monotonic")
            head.append(record(PROCESS, *texts, 0, self.start_ns, 100_000_000, self.id))
        return message(REPORT, *head, *records)

    def receive(self):
        """The next message. The version and text of an order are also put in `orders`."""
        kind, records = decode(self.socket.recv())
        self.orders += [(f.uint(), f.string()) for record, f in records if record == SET_FILTER]
        return kind, records

    def next_order(self):
        while not self.orders:
            self.receive()
        return self.orders.pop(0)

    def exchange(self, *parts):
        """Send a message, and return the reply's type and text."""
        self.socket.send_multipart(parts)
        while (received := self.receive())[0] == ORDERS:
            pass
        kind, [(_, reply)] = received
        _, stored = reply.uint(), reply.uint()
        assert bool(stored) == (kind == ACK)
        return kind, reply.string().decode()

    def report(self, *records, **options):
        return self.exchange(self.build(*records, **options))[0]


def one_region(calls, ns, name="work"):
    """The body of a full report: a root that has run for 1 s, and one region under it."""
    return [
        record(NAME, 1, REGION, string(name)),
        record(THREAD, 0, 1, "main"),
        record(NODE, 1, 0, 1, 0, 0, 0),
        record(TOTALS, 1, calls, calls, ns, 1, 0),
        record(FRAME, 0, 1_000_000_000),
        record(TOTALS, 0, 1, 1, 0, 1, 0),
    ]


def filter_state(version, at_s=0.0, off=False, on_s=0.0, off_s=0.0, refused=0, why="", total_s=0.0):
    at_ns, on_ns, off_ns = (round(seconds * 1e9) for seconds in (at_s, on_s, off_s))
    return record(
        FILTER, version, at_ns, int(off), on_ns, off_ns, refused, why, round(total_s * 1e9)
    )


class Control:
    """A raw connection to the control socket."""

    def __init__(self, runtime):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(TIMEOUT_MS / 1000)
        self.socket.connect(os.fspath(runtime / "control.sock"))
        self.replies = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.replies.close()
        self.socket.close()

    def reply(self):
        return json.loads(self.replies.readline())

    def send(self, line):
        self.socket.sendall(line)
        return self.reply()

    def ask(self, request, **keys):
        return self.send(json.dumps({"request": request, **keys}).encode() + b"\n")
