"""A child daemon that is played through libzmq, as docs/link-protocol.md has it."""

import base64
import json
import time

import zmq

from kits.tree import member
from kits.wire import Reader, open_socket, record, signed, string, uint

HELLO, WELCOME, UPDATE, STORED, REFUSED, REQUEST, REPLY = 2, 3, 6, 7, 8, 11, 12
PART, BYE, PROBE, ECHO, SPOOL = 1, 4, 20, 21, 22
JOB, NAME, SITE, PATH, HOST, PROCESS, REPORT, READING = 1, 4, 6, 7, 8, 9, 10, 11
CONFIRM, CLOSE = 12, 13


class Child:
    def __init__(self, address, parent_key, public, secret, version=1):
        self.socket = open_socket(zmq.DEALER)
        self.socket.curve_serverkey, self.socket.curve_publickey = parent_key, public
        self.socket.curve_secretkey = secret
        self.socket.connect(f"tcp://{address}")
        self.send(HELLO, uint(version), string("played"), uint(0))
        self.receive(WELCOME)
        self.epoch = time.time_ns() - time.monotonic_ns()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, kind, *fields):
        self.socket.send(bytes([kind]) + b"".join(fields))

    def receive(self, *kinds):
        parts = b""
        while (message := self.socket.recv())[0] not in kinds:
            assert message[0] != BYE, message
            parts = parts + message[1:] if message[0] == PART else b""
        return message[0], Reader(parts + message[1:])

    def set_boot_time(self, later_ns):
        """Its wall clock stays right. Only the first probe is answered."""
        self.receive(PROBE)
        self.epoch += later_ns
        self.send(ECHO, signed(self.epoch), uint(time.monotonic_ns() - later_ns))

    def update(self, stream, token, records, uid=0):
        """STORED or REFUSED. A CONFIRM of its own follows, so that one of them comes."""
        head = record(JOB, uid, time.time_ns(), signed(self.epoch), 0, token, "played")
        self.send(UPDATE, uint(stream), uint(0), head, records)
        self.send(UPDATE, uint(stream), uint(0), record(CONFIRM, 1))
        while (answer := self.receive(STORED, REFUSED))[1].uint() != stream:
            pass
        return answer

    def ask(self, name, /, uid=0, **keys):
        fields = uint(1) + uint(1) + uint(uid) + uint(1) + uint(0)
        self.send(REQUEST, fields, string(name), string(""), string(json.dumps(keys)))
        reader = self.receive(REPLY)[1]
        reader.uint()
        return json.loads(reader.string().partition(b"\n")[0] or "null")


def keys_in(path):
    return [base64.b64decode(line.split()[1]) for line in path.read_text().splitlines()]


def played_child(box, **options):
    """Of a new root, which is its `root`."""
    root = member(box, "root", listens=True)
    secret, public = keys_in(member(box, "child", root, starts=False).key)
    child = Child(root.address, keys_in(root.public)[0], public, secret, **options)
    child.root = root
    return child
