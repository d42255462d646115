"""Streams as docs/trace-format.md gives them: their words, and a naive reading of them."""

import contextlib
import itertools
import struct
from dataclasses import dataclass, field

from kits import wire
from kits.spooling import (
    CLOSES,
    GOES_ON,
    MARK,
    OPENS,
    PIECE,
    TRACE_NAME,
    TRACE_NODE,
    TRACE_STREAM,
    Tracer,
)
from kits.wire import ACK, record

TIME, STEP, SAMPLE, READING, REWIND, SEND, RECEIVE, POSTED, SEND_DONE = range(1, 10)
COLLECTIVE, ONE_SIDED = 12, 13
BEGIN, KEEP, DISCARD = range(3)
NOWHERE = 1
NAMES = ["a", "b", "c", "d", "e", "f", "x", "y", "WORLD", "0-3", "4,2", "1-5:2"]
ID = {name: number for number, name in enumerate(NAMES, 1)}
PARENTS = {1: 0, 2: 1, 3: 2, 4: 1, 5: 0, 6: 5}  # node N is named NAMES[N - 1]
WORLD = struct.pack("<QIII", 7, ID["WORLD"], ID["0-3"], 0)


def words(kind, data):
    return struct.pack("<I", 0xFFFF0000 | kind << 8 | len(data) // 4) + data


def time_words(ticks):
    return words(TIME, struct.pack("<Q", ticks))


def step_word(step, elapsed=1):
    return struct.pack("<I", step << 16 | elapsed)


def message_words(kind, peer, tag, size, comm=WORLD, sequence=0):
    return words(kind, comm + struct.pack("<iiQQI", peer, tag, size, 0, sequence))


def value_words(kind, name, value, about=0):
    return words(kind, struct.pack("<IIId", ID[name], 1, about, value))


def rewind_words(name, what):
    return words(REWIND, struct.pack("<II", ID[name], what))


def piece(stream, before, events, ticks, place, data, has_rewind=False):
    return record(PIECE, stream, before, events, int(has_rewind), ticks, place, wire.string(data))


def definitions(stream):
    nodes = [record(TRACE_NODE, stream, n, parent, n, 0, 0, 0) for n, parent in PARENTS.items()]
    return [record(TRACE_STREAM, stream, 1000 + stream, "thread"), *nodes]


@contextlib.contextmanager
def tracing(box, rank=0, size=1):
    """A played process that has defined NAMES. Its ticks are nanoseconds."""
    with wire.Client(box.runtime, rank=rank, size=size) as client:
        assert client.report(*wire.one_region(1, 1), full=True) == ACK
        with Tracer(box.runtime, client) as tracer:
            assert tracer.introduce() == ACK
            tracer.send(*(record(TRACE_NAME, ID[n], wire.REGION, n, "", 0, 0) for n in NAMES))
            yield tracer
            tracer.sync()
        assert client.report(*wire.one_region(1, 1), full=True, at_s=2, ending=1) == ACK


def path_to(node):
    return [*path_to(PARENTS[node]), node] if node else [0]


@dataclass
class Event:
    kind: str
    ticks: int
    stack: list  # after it, from the root
    data: bytes = b""
    node: int = 0
    name: str = ""
    what: int = 0
    details: dict = field(default_factory=dict)


def random_step(rng, ticks, stack):
    children = [node for node, parent in PARENTS.items() if parent == stack[-1]]
    is_wild = rng.random() < 0.1
    if children and (len(stack) == 1 or rng.random() < 0.5):
        node = rng.choice(list(PARENTS) if is_wild else children)
        return Event("enter", ticks, path_to(node), node=node)
    node = rng.choice(list(PARENTS)) if is_wild else stack[-1]
    return Event("leave", ticks, stack[: stack.index(node)] if node in stack else stack, node=node)


def random_record(rng, ticks, stack):
    number = rng.randrange(1, 1000)
    collective = WORLD + struct.pack("<IIiQQQQ", 11, 0, -2, number, 8, 8, 0)
    kind, data, details = rng.choice(
        [
            ("send", message_words(SEND, 1, number, 8), {"tag": number}),
            ("receive", message_words(RECEIVE, 1, number, 8), {"tag": number}),
            ("receive_posted", words(POSTED, struct.pack("<Q", number)), {"request": number}),
            ("send_done", words(SEND_DONE, struct.pack("<QI", number, 9)), {"request": number}),
            ("collective_end", words(COLLECTIVE, collective), {"number": number}),
            ("value", value_words(SAMPLE, "x", number), {"value": number}),
            ("reading", value_words(READING, "x", number), {"value": number}),
            ("unknown", words(200, bytes(8)), {}),
        ]
    )
    return Event(kind, ticks, stack, data, details=details)


def random_events(rng, ticks):
    events = [Event("enter", ticks, [0])]
    rewinding = rng.choice([0, 0.1, 0.3])
    for _ in range(rng.randrange(1, 120)):
        ticks, stack = events[-1].ticks, events[-1].stack
        later = ticks + rng.choice([0, 1, 40, 0xFFFF, 0x10000, 10**7])
        if rng.random() < rewinding:
            name, what = rng.choice("xy"), rng.choice([BEGIN, BEGIN, KEEP, DISCARD])
            event = Event("rewind", later, stack, rewind_words(name, what), name=name, what=what)
        elif rng.random() < 0.25:
            event = random_record(rng, ticks, stack)
        else:
            event = random_step(rng, later, stack)
        events.append(event)
    return events


def encode(rng, events, ticks):
    data = b""
    for event in events:
        step, elapsed = 2 * event.node + (event.kind == "leave"), event.ticks - ticks
        if not event.data and elapsed <= 0xFFFF and rng.random() < 0.9:
            data += step_word(step, elapsed)
        else:
            data += time_words(event.ticks) + (
                event.data or words(STEP, struct.pack("<II", step, 0))
            )
        ticks = event.ticks
    return data


@dataclass
class Run:
    """Events with no gap or edge of a window among them."""

    ticks: int
    stack: list
    events: list = field(default_factory=list)
    seen: int = 0  # the ticks of a mark after its last event
    lost: int = 0


def random_stream(rng, stream, start):
    """The records of a thread whose events are sometimes dropped or untraced, and its runs."""
    events, records, runs = random_events(rng, start), [], []
    edges = sorted({0, len(events), *(rng.randrange(len(events)) for _ in range(8))})
    fates = rng.choice([["sent"], ["sent"] * 4 + ["dropped", "untraced"]])
    ticks, stack, is_on, missing = start, [], True, 0
    for first, end in itertools.pairwise(edges):
        part, fate = events[first:end], rng.choice(fates) if first else "sent"
        place = 2 * stack[-1] if stack else NOWHERE
        if fate == "untraced" and is_on and part[-1].ticks > ticks:
            records.append(record(MARK, stream, CLOSES, first, ticks + 1, place))
            runs[-1].lost, runs[-1].seen = missing, runs[-1].seen if missing else ticks + 1
            is_on, missing = False, 0
        elif fate == "dropped" and is_on:
            missing += len(part)
        elif is_on or fate == "sent":
            if not is_on:
                records.append(record(MARK, stream, OPENS, first, ticks, place))
            if missing:
                runs[-1].lost = missing
            if missing or not is_on or not runs:
                runs.append(Run(ticks, stack))
            has_rewind = any(event.kind == "rewind" for event in part)
            data = encode(rng, part, ticks)
            records += [piece(stream, first, len(part), ticks, place, data, has_rewind)]
            records += records[-1:] * (rng.random() < 0.1)
            runs[-1].events += part
            runs[-1].seen, is_on, missing = 0, True, 0
            if rng.random() < 0.3:
                runs[-1].seen = part[-1].ticks
                place = 2 * part[-1].stack[-1]
                records.append(record(MARK, stream, GOES_ON, end, part[-1].ticks, place))
        ticks, stack = part[-1].ticks, part[-1].stack
    return records, runs


def discarded_ranges(run):
    """(first, last, name) of each discard, inner ones too."""
    begun, ended, ranges = [], set(), []
    for at, event in enumerate(run.events):
        if event.kind != "rewind":
            continue
        if event.what == BEGIN:
            begun.append((event.name, at))
            continue
        matches = [depth for depth, (name, _) in enumerate(begun) if name == event.name]
        first = None
        if matches:
            first, begun = begun[matches[-1]][1], begun[: matches[-1]]
        elif run.stack and event.name not in ended:
            first, begun = 0, []
        ended.add(event.name)
        if event.what == DISCARD and first is not None:
            ranges.append((first, at, event.name))
    return ranges


class Reading:
    """Rows of (ticks, event, name, flag, details)."""

    def __init__(self):
        self.rows, self.stack, self.waiting, self.now = [], [], [], 0

    def add(self, kind, name=None, flag=None, **details):
        self.rows.append((self.now, kind, name, flag, details))

    def leave_to(self, depth, flag=None):
        while len(self.stack) > depth:
            node = self.stack.pop()
            self.add(*(("leave", NAMES[node - 1], flag) if node else ("off",)))

    def go(self, stack, last_flag="continued"):
        while self.stack != stack[: len(self.stack)]:
            self.leave_to(len(self.stack) - 1)
        for node in stack[len(self.stack) :]:
            flag = last_flag if node == stack[-1] else "continued"
            self.add(*(("enter", NAMES[node - 1], flag) if node else ("on",)))
            self.stack.append(node)

    def release(self, ticks):
        collectives = [event for event in self.waiting if event.kind == "collective_end"]
        if collectives:
            self.add("collective_begin")
        self.now = max(self.now, ticks)
        for event in self.waiting:
            if any(event is later for later in collectives[1:]):
                self.add("collective_begin")
            self.add(event.kind.replace("reading", "value"), **event.details)
        self.waiting = []

    def take(self, event):
        if event.kind in ("enter", "leave"):
            self.release(event.ticks)
            if event.kind == "enter":
                self.leave_to(min(len(self.stack), len(event.stack) - 1))
            self.go(event.stack, None)
        elif event.kind in ("receive", "send_done", "collective_end", "reading"):
            self.waiting.append(event)
        elif event.kind not in ("rewind", "unknown"):
            self.now = max(self.now, event.ticks * (event.kind == "value"))
            self.add(event.kind, **event.details)

    def skip(self, events, name):
        """All that stays open is what each of the events has left open."""
        first = events[0]
        is_begin = (first.kind, first.name, first.what) == ("rewind", name, BEGIN)
        self.release(first.ticks * is_begin)
        for event in events:
            kept = event.stack[:-1] if event.kind == "enter" else event.stack
            while self.stack != kept[: len(self.stack)]:
                self.leave_to(len(self.stack) - 1, "cut")
        self.add("enter", name, "rewound")
        self.now = max(self.now, events[-1].ticks)
        self.add("leave", name, "rewound")
        self.go(events[-1].stack)

    def read(self, run):
        self.now = max(self.now, run.ticks)
        self.go(run.stack)
        ranges, at = discarded_ranges(run), 0
        while at < len(run.events):
            last, name = max(
                ((end, n) for first, end, n in ranges if first == at), default=(at, "")
            )
            if name:
                self.skip(run.events[at : last + 1], name)
            else:
                self.take(run.events[at])
            at = last + 1
        if run.seen:
            self.release(run.seen)
        self.leave_to(1, "cut")
        lost = run.lost + len(self.waiting)
        self.add("off", **({"lost_events": lost} if lost else {}))
        self.stack, self.waiting = [], []
