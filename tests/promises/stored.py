"""A release's stored files, and the answers that they must go on giving."""

import math
import os
import re
import shlex
import subprocess

from .making import HOST

ARCHIVE = "stored.tar.xz"
ANSWERS = "answers.json"

# What was measured. Verdicts and suggestions are left out, since they may get better.
QUESTIONS = [
    "report finished --by-rank",
    "report finished --tree --by-thread --sites",
    "report finished --last 3s",
    "ranks finished",
    "comm finished",
    "slices finished --rank 1",
    "slices 2 --counters",
    "counters show finished",
    "filter show finished",
    "trace status finished",
    "anomalies finished --map",
    "tail finished -n 300",
    "report finished/traces.otf2 --tree --by-rank",
    "comm finished/traces.otf2",
    "report killed",
    "report killed --last 2s --top 5",
    "ranks killed",
    "comm killed",
    "stacks killed",
    "counters show killed",
    "tail killed",
    "sql killed 'SELECT process, sum(samples) AS samples FROM spot GROUP BY process'",
    "sql killed 'SELECT rank, count(*) AS paths, sum(calls) AS calls FROM nodes GROUP BY rank'",
    "jobs",
    "report 2 --tree",
    "lines 2",
    "roofline ceilings ceilings.json",
    "roofline finished --ceilings ceilings.json",
]

# Prose, what depends on when and where one asks, and an estimate by the reader's own unit costs.
LOOSE_KEYS = {"warnings", "summary", "age_s", "directory", "overhead"}
# A killed job's addresses have no names yet, and get those that this machine's libraries give.
LOOSE_KEYS_OF_KILLED = {"samples", "sites", "site"}


def extract(release, folder):
    subprocess.run(["tar", "-xf", release / ARCHIVE, "-C", folder], check=True)


def unpack(box, release):
    """Into `box.work`, as if the jobs had run here and were those of whoever runs the tests."""
    extract(release, box.work)
    shelves = box.work / "state" / "jobs"
    record = shelves / "0" / "1" / "job.json"
    record.write_text(re.sub(r"/mnt/[^/]*/work", str(box.work), record.read_text()))
    (shelves / "0").rename(shelves / str(os.geteuid()))
    box.env |= {"PERFD_STATE_DIR": str(shelves.parent), "PERFD_HOST": HOST, "TZ": "UTC"}


def without(keys, value):
    if isinstance(value, dict):
        return {key: without(keys, item) for key, item in value.items() if key not in keys}
    return [without(keys, item) for item in value] if isinstance(value, list) else value


def ask(box, question):
    return box.perfctl(*shlex.split(question), "--json").json()


def view_questions(box):
    views = [row["view"] for row in box.json("sql")["rows"]]
    return [f"sql {job} 'SELECT * FROM {view}'" for job in ("finished", "2") for view in views]


def record(box):
    answers = {}
    for question in QUESTIONS + view_questions(box):
        is_unnamed = "killed" in question and "sql" not in question
        loose = LOOSE_KEYS | (LOOSE_KEYS_OF_KILLED if is_unnamed else set())
        answers[question] = without(loose | {"columns"}, ask(box, question))
    return answers


def differences(then, now, place=""):
    """Where `now` lacks or contradicts something of `then`. It may have further keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from differences(value, now.get(key, "(absent)"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif isinstance(then, float) and isinstance(now, float):
        if not math.isclose(then, now, rel_tol=1e-9, abs_tol=1e-12):
            yield f"{place} was {then}, and is {now}"
    elif then != now:
        yield f"{place} was {then!r:.200}, and is {now!r:.200}"
