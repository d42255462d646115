"""Taps that pass on what perfd's own programs say to each other, and keep a copy."""

import contextlib
import selectors
import socket
import threading
from collections import defaultdict

import zmq

from kits.played import keys_in
from kits.wire import open_socket

GREETING_BYTES = 64
LONG, COMMAND = 2, 4


class Tap:
    """Runs `turn` in a thread for the length of a `with`."""

    def __enter__(self):
        self.is_over = False
        self.thread = threading.Thread(target=self.run)
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.is_over = True
        self.thread.join()
        self.close()

    def run(self):
        while not self.is_over:
            self.turn()


class SocketTap(Tap):
    """`front` is a runtime directory that leads to `back`. `talks` has, by the socket's name,
    the bytes that went up and down each connection."""

    def __init__(self, front, back):
        self.back, self.talks, self.selector = back, defaultdict(list), selectors.DefaultSelector()
        for name in ("ingest.sock", "trace.sock", "control.sock"):
            listener = socket.create_server(str(front / name), family=socket.AF_UNIX)
            self.selector.register(listener, selectors.EVENT_READ, (self.accept, name))

    def accept(self, listener, name):
        near, far = listener.accept()[0], socket.socket(socket.AF_UNIX)
        far.connect(str(self.back / name))
        up, down = bytearray(), bytearray()
        self.talks[name].append((up, down))
        self.selector.register(near, selectors.EVENT_READ, (self.forward, far, up))
        self.selector.register(far, selectors.EVENT_READ, (self.forward, near, down))

    def forward(self, source, sink, copy):
        with contextlib.suppress(OSError):
            if data := source.recv(1 << 16):
                copy += data
                sink.sendall(data)
                return
        for end in (source, sink):
            with contextlib.suppress(KeyError, ValueError):
                self.selector.unregister(end)
            end.close()

    def turn(self):
        for key, _ in self.selector.select(0.05):
            key.data[0](key.fileobj, *key.data[1:])

    def close(self):
        for key in list(self.selector.get_map().values()):
            key.fileobj.close()
        self.selector.close()


class LinkTap(Tap):
    """Has the keys of both `root` and `node`, and stands between them at `address`."""

    def __init__(self, root, node):
        self.up, self.down = [], []
        self.near, self.far = open_socket(zmq.DEALER), open_socket(zmq.DEALER)
        self.near.curve_server = True
        self.near.curve_secretkey, self.far.curve_serverkey = keys_in(root.key)
        self.far.curve_secretkey, self.far.curve_publickey = keys_in(node.key)
        self.address = f"127.0.0.1:{self.near.bind_to_random_port('tcp://127.0.0.1')}"
        self.far.connect(f"tcp://{root.address}")

    def turn(self):
        for source in zmq.select([self.near, self.far], [], [], 0.05)[0]:
            sink, copy = (self.far, self.up) if source is self.near else (self.near, self.down)
            copy.append(source.recv())
            with contextlib.suppress(zmq.Again):
                sink.send(copy[-1], zmq.DONTWAIT)

    def close(self):
        self.near.close()
        self.far.close()


def zmtp_messages(stream):
    at, messages = GREETING_BYTES, []
    while at < len(stream):
        start = at + (9 if stream[at] & LONG else 2)
        end = start + int.from_bytes(stream[at + 1 : start], "big")
        if not stream[at] & COMMAND and end <= len(stream):
            messages.append(bytes(stream[start:end]))
        at = end
    return messages
