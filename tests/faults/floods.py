"""Clients that misbehave at the three sockets of the round's own daemon."""

import collections
import contextlib
import random
import socket
import struct
import threading

from kits import wire
from kits.shared_node import dealer_greeting

SOCKETS = ("ingest.sock", "trace.sock", "control.sock")
OPEN_AT_MOST = 60
PAUSE_S = 0.01
REQUEST = b'{"request": "job.report", "tree": true}\n'


def _frame(message):
    return struct.pack(">BQ", 2, len(message)) + message


def _unanswerable(choice):
    """Not a full report, so it starts no job; the daemon asks for one in reply."""
    header = wire.record(wire.HEADER, choice.getrandbits(60) + 1, 2, wire.WANT_ACK, *[0] * 8)
    return _frame(wire.message(wire.REPORT, header))


def _garbage(choice, name):
    noise = choice.randbytes(choice.choice([1, 64, 3000, 100_000]))
    if name == "control.sock":
        return choice.choice([b"", b'{"request": ', REQUEST]) + noise
    framed = _frame(choice.choice([b"", wire.message(wire.REPORT), wire.message(6)]) + noise)
    return choice.choice([noise, dealer_greeting() + noise, dealer_greeting() + framed])


def _half_message(choice, name):
    if name == "control.sock":
        whole = choice.choice([REQUEST, b'{"request": "job.list", "payload_bytes": 99999}\nabc'])
    else:
        whole = dealer_greeting() + choice.choice([_unanswerable(choice), _frame(bytes(100_000))])
    return whole[: choice.randrange(len(whole))]


def _many_questions(choice, name):
    if name == "control.sock":
        return choice.choice([REQUEST, b'{"request": "job.save"}\n']) * 50
    return dealer_greeting() + _unanswerable(choice) * 1500


def _pour(runtime, compose, choice, has_ended, served):
    """Nothing is ever read. The oldest connection is dropped to make room for the next."""
    peers = collections.deque()
    while not has_ended.wait(PAUSE_S):
        name = choice.choice(SOCKETS)
        peers.append(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK))
        with contextlib.suppress(BlockingIOError, ConnectionError, FileNotFoundError):
            peers[-1].connect(str(runtime / name))
            peers[-1].send(compose(choice, name))
            served.release()
        if len(peers) > OPEN_AT_MOST:
            peers.popleft().close()
    for peer in peers:
        peer.close()


@contextlib.contextmanager
def _flood(round_, compose):
    has_ended, served = threading.Event(), threading.Semaphore(0)
    choice = random.Random(round_.random.random())
    arguments = (round_.node.runtime, compose, choice, has_ended, served)
    thread = threading.Thread(target=_pour, args=arguments)
    thread.start()
    try:
        for _ in range(10):
            assert served.acquire(timeout=60), "the flood reaches no daemon"
        yield
    finally:
        has_ended.set()
        thread.join()


def garbage(round_):
    return _flood(round_, _garbage)


def half_messages(round_):
    return _flood(round_, _half_message)


def deaf_clients(round_):
    return _flood(round_, _many_questions)
