"""Takes a seeded random walk through calls, generators, regions and exceptions, and prints how
often it took each path, by its own bookkeeping. Names that end in "noise" are left out of paths."""

import collections
import json
import random
import sys

import perfd

choose = random.Random(int(sys.argv[1])).choice
counts = collections.Counter()
suspended = []
HIDES_NOISE = len(sys.argv) > 2


def entered(path, name):
    if HIDES_NOISE and name.endswith("noise"):
        return path
    counts[path + (name,)] += 1
    return path + (name,)


def plain(path, depth):
    step(entered(path, "plain"), depth)


def noise(path, depth):
    step(entered(path, "noise"), depth)


def thrower(path, depth):
    step(entered(path, "thrower"), depth)
    raise KeyError


def walker(name):
    """Its region is counted once, and is open under each of its resumers."""
    with perfd.region("walk"):
        path, depth = yield
        while True:
            step(entered(path, name) + ("walk",), depth)
            path, depth = yield


def resume(path, depth):
    if not suspended or choose([True, False, False]):
        entered(entered(path, "walker"), "walk")
        suspended.append(walker("walker"))
        suspended[-1].send(None)
    generator = suspended.pop(choose(range(len(suspended))))
    generator.send((path, depth))
    suspended.append(generator)


def step(path, depth):
    for _ in range(2 if depth else 0):
        move = choose([plain, noise, thrower, resume, "region", "sorted"])
        if move == "region":
            with perfd.region("r"):
                step(entered(path, "r"), depth - 1)
        elif move == "sorted":
            sorted([0], key=lambda _: plain(entered(path, "sorted"), depth - 1))
        else:
            try:  # noqa: SIM105
                move(path, depth - 1)
            except KeyError:
                pass


for _ in range(30):
    step((), 5)
for generator in suspended:
    entered((), "walker")
    generator.close()
print(json.dumps({">".join(path): count for path, count in counts.items()}))
