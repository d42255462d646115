"""Jobs with chosen figures, played over the wire, for the tests of `perfctl filter suggest`."""

from dataclasses import dataclass, field

from kits.wire import ACK, FRAME, NAME, NODE, THREAD, TOTALS, Client, record, string

KINDS = {"region": 2, "mpi": 3, "function": 4, "python": 5, "library": 6, "openmp": 7}
KINDS |= {"parallel_for": 8}
HOT = 1_000_000
WALL_S = 100


@dataclass
class Call:
    name: str | bytes
    visits: int = HOT
    own_ns: int = 50
    kind: str = "function"
    timed: int | None = None
    inner: list = field(default_factory=list)

    def ns(self):
        return self.visits * self.own_ns + sum(call.ns() for call in self.inner)


def body(calls, wall_s=WALL_S):
    names, nodes = [], []

    def add(call, parent):
        index = len(names) + 1
        timed = call.visits if call.timed is None else call.timed
        names.append(record(NAME, index, KINDS[call.kind], string(call.name)))
        nodes.append(record(NODE, index, parent, index, 0, 0, 0))
        nodes.append(record(TOTALS, index, call.visits, timed, call.ns(), 1, 0))
        for inner in call.inner:
            add(inner, index)

    for call in calls:
        add(call, 0)
    root = [record(FRAME, 0, wall_s * 10**9), record(TOTALS, 0, 1, 1, 0, 1, 0)]
    return [*names, record(THREAD, 0, 1, "main"), *nodes, *root]


def play(box, *ranks, token="played"):
    """A running job with a list of calls for each rank."""
    for rank, calls in enumerate(ranks):
        with Client(box.runtime, token, rank, len(ranks)) as client:
            assert client.report(*body(calls), full=True, at_s=WALL_S) == ACK


def suggest(box, *arguments, **options):
    return box.perfctl("filter", "suggest", *arguments, **options)


def score(box, *arguments):
    return suggest(box, "--json", *arguments).json()


def by_name(rows):
    return {row["name"]: row for row in rows}


def suggested(box, *arguments):
    return {row["name"] for row in score(box, *arguments)["suggested"]}


def is_recorded(box, path, name, kind="function"):
    """The verdict of `perfctl filter check`."""
    done = box.perfctl("filter", "check", path, f"--name={name}", "--type", kind, "--json")
    return done.json()["recorded"]
