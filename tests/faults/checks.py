"""What must hold after every round. Each check yields what it finds wrong."""

import contextlib
import re
import shutil
import sqlite3
import tempfile
from pathlib import Path

from harness import regions, wait_for

from .jobs import CALLS_IN_A_STAGE, reference

# A thread may wait for the kernel's lock on its address space, which perfd's thread also takes.
SLEEPS_ALLOWED = 4
BURST_CPU_ALLOWED_US = 250_000
ADMISSIONS = re.compile(
    "ended with no last report|never reported|no process reported|are missing|has been lost"
    "|could not send its last report|figures are the last ones saved"
)


def output(round_):
    result, unharmed = round_.result, round_.unharmed
    status = reference(round_.box, round_.shape, round_.status, round_.signal).returncode
    if result.returncode != status:
        yield f"the exit status is {result.returncode}, and without perfd {status}"
    if result.stdout != unharmed.stdout[: len(result.stdout) if round_.signal else None]:
        yield f"stdout differs: {result.stdout!r}"
    own = re.sub(r"(?m)^perfctl: .*\n", "", result.stderr) if round_.is_run else result.stderr
    is_launchers = round_.signal and round_.shape.ranks > 1  # it names pids
    if own != ("" if round_.signal else unharmed.stderr) and not is_launchers:
        yield f"stderr differs: {result.stderr!r}"


def freedom(round_):
    """The scheduler's counts, which other load on the machine does not move."""
    sleeps = sum(number for _, number in round_.job.notes("sleeps"))
    if sleeps > SLEEPS_ALLOWED:
        yield f"the job's threads slept {sleeps} times inside perfd"
    cpu_us = max((number for _, number in round_.job.notes("cpu_us")), default=0)
    if cpu_us > BURST_CPU_ALLOWED_US:
        yield f"a burst of calls spun for {cpu_us} us"


def admits(warnings, rank):
    def covers(warning):
        named = re.match(r"ranks? ([\d,-]+)", warning)
        spans = [part.split("-") for part in named[1].split(",")] if named else [[rank]]
        return any(int(span[0]) <= rank <= int(span[-1]) for span in spans)

    return any(ADMISSIONS.search(warning) and covers(warning) for warning in warnings)


def _bounds(round_):
    """Of a rank's calls. They differ only where a signal ended it in mid-stage."""
    each = CALLS_IN_A_STAGE * round_.shape.workers
    return round_.job.done * each, round_.job.allowed * each


def _judge(round_, source, report, may_lose):
    job, (least, most) = report["job"], _bounds(round_)
    by_rank = regions(report).get(round_.shape.region, {}).get("by_rank", {})
    is_exact = True
    for rank in range(round_.shape.ranks):
        count = by_rank.get(str(rank), {"calls": 0})["calls"]
        is_exact &= count >= least
        if count > most or (count < least and not (may_lose and admits(job["warnings"], rank))):
            yield f"{source}: rank {rank} has {count} calls of {most}; warnings: {job['warnings']}"
    if not is_exact:
        round_.has_lost = True
    has_lost_end = may_lose and admits(job["warnings"], 0)
    states = ["failed", "killed"] if round_.signal else ["failed" if round_.status else "finished"]
    if job["state"] not in states and not has_lost_end:
        yield f"{source}: the job is {job['state']}; warnings: {job['warnings']}"
    if not 0 <= job["wall_s"] <= round_.elapsed_s + 1:
        yield f"{source}: the job took {job['wall_s']} s, in a round of {round_.elapsed_s:.1f} s"


def _settled_job(round_):
    """Once all faults are over and a daemon serves again."""
    if not round_.node.runtime.joinpath("control.sock").exists():
        round_.end_daemons()

    def ended():
        round_.start_daemon()
        answer = round_.root.perfctl("jobs", "--json", check=False)
        jobs = answer.json()["jobs"] if answer.returncode == 0 else [{"state": "running"}]
        round_.listed = jobs
        is_awaited = round_.root is not round_.node and (not jobs or "been lost" in str(jobs))
        return all(job["state"] != "running" for job in jobs) and not is_awaited

    wait_for(ended, "the job to end at the daemon")
    return round_.listed


def counts(round_):
    may_lose = any(kind.may_lose for kind in round_.kinds)
    jobs = _settled_job(round_)
    if len(jobs) != 1:
        if jobs or round_.is_run or not may_lose:
            yield f"there are {len(jobs)} jobs: {jobs}"
        round_.has_lost = True
        return
    round_.job_id = jobs[0]["id"]
    report = round_.root.json("report", round_.job_id, "--by-rank")
    yield from _judge(round_, "the daemon", report, may_lose)


def stored_counts(round_):
    """With no daemon. A directory that could not be written to the end must own up to that."""
    for host in (round_.node, round_.root):
        round_.end_daemons(host=host)
    may_lose = any(kind.may_lose for kind in round_.kinds)
    if round_.job_id:
        report = round_.root.json("report", round_.job_id, "--by-rank")
        yield from _judge(round_, "the store", report, may_lose)
    if round_.is_run:
        answer = round_.node.perfctl("report", "--json", "--by-rank", round_.output, check=False)
        was_told = "perfctl: " in round_.result.stderr
        if answer.returncode == 0:
            yield from _judge(round_, "the directory", answer.json(), may_lose or was_told)
        elif not was_told:
            yield f"the directory cannot be read: {answer.stderr}"


def trace(round_):
    """Counted by OTF2's own printer."""
    if not round_.is_traced or not round_.job_id:
        return
    root, folder = round_.root, round_.box.work / "exported"
    job = root.json("report", round_.job_id)["job"]
    root.perfctl("export", round_.job_id, "--format", "otf2", "-o", folder, check=False)
    printed = round_.box.run("otf2-print", folder / "traces.otf2", check=False).stdout
    count = len(re.findall(rf'(?m)^ENTER .*Region: "{round_.shape.region}"', printed))
    least, most = (calls * round_.shape.ranks for calls in _bounds(round_))
    is_admitted = any("trace" in text or ADMISSIONS.search(text) for text in job["warnings"])
    if count > most or (count < least and not is_admitted):
        yield f"the trace has {count} calls of {most}; warnings: {job['warnings']}"


def damage(database):
    """Of a copy, since SQLite would follow the link to another namespace's files."""
    with tempfile.TemporaryDirectory() as folder:
        for path in database.parent.glob(f"{database.name}*"):
            shutil.copy(path, folder)
        with contextlib.closing(sqlite3.connect(Path(folder, database.name))) as copy:
            try:
                found = copy.execute("PRAGMA integrity_check").fetchall()
                found += copy.execute("PRAGMA foreign_key_check").fetchall()
            except sqlite3.DatabaseError as error:
                found = [(str(error),)]
    return [row for row in found if row != ("ok",)]


def integrity(round_):
    databases = list(round_.box.seen(round_.box.root).rglob("profile.db"))
    if round_.job_id and not databases:
        yield "there is no store"
    for database in databases:
        if found := damage(database):
            yield f"{database} is damaged: {found[:5]}"


CHECKS = (output, freedom, counts, stored_counts, trace, integrity)


def findings(round_):
    """Plays the round."""
    round_.play()
    return [f"{check.__name__}: {text}" for check in CHECKS for text in check(round_)]
