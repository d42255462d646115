"""Many rounds, several at a time, each in a process that has no other children."""

import collections
import functools
import multiprocessing
import traceback

import pytest

from harness import processes

from .checks import findings
from .kinds import BY_NAME, KINDS, OVERLAPS
from .place import Place
from .rounds import Round


def round_for(box, seed, kind):
    return Round(box, seed, kind, [other for other in OVERLAPS if other is not kind])


def account(round_, seed, found):
    replay = f"scripts/faults rounds --kind {round_.kind.name} --seed {seed} --count 1"
    lines = [f"seed {seed}, {round_}", *round_.story, *found, f"replay: {replay}"]
    return "\n    ".join(lines)


def play(installation, task):
    """Returns the kind, the outcome, and what there is to say."""
    seed, name = task
    if installation.sanitized and not BY_NAME[name].suits_sanitizers:
        return name, "skipped", ""
    box = Place(installation)
    round_ = round_for(box, seed, BY_NAME[name])
    try:
        found = findings(round_)
    except pytest.skip.Exception:
        box.close()
        return name, "skipped", ""
    except (Exception, pytest.fail.Exception):
        found = [traceback.format_exc(limit=-4)]
    try:
        box.close(keep=bool(found))
    except AssertionError as report:
        found.append(str(report))
    if found:
        return name, "failed", account(round_, seed, found)
    return name, "admitted" if round_.has_lost else "exact", ""


def run(installation, seeds, names, workers):
    """Prints each failure as it comes, and returns the outcomes by kind."""
    names = names or [kind.name for kind in KINDS]
    tasks = [(seed, names[seed % len(names)]) for seed in seeds]
    outcomes = {name: collections.Counter() for name in names}
    with multiprocessing.get_context("fork").Pool(workers, processes.adopt_orphans) as pool:
        played = pool.imap_unordered(functools.partial(play, installation), tasks)
        for done, (name, outcome, text) in enumerate(played, 1):
            outcomes[name][outcome] += 1
            if text or done % 50 == 0:
                print(f"FAILED {text}" if text else f"{done} of {len(tasks)} rounds", flush=True)
    return outcomes
