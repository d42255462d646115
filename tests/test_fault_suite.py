"""One round of each kind of fault, and proof that each check can fail. See docs/faults.md."""

import contextlib
import dataclasses
import os
import signal
import sys

import pytest

from faults import checks, soak
from faults.kinds import KINDS, Kind
from faults.place import Place
from faults.rounds import HeldUpError, Round
from faults.suite import account
from harness import PROJECT

pytestmark = pytest.mark.slow(seconds=4)
HARMLESS = Kind("none", contextlib.nullcontext, shapes=("threads",), launches=("linked",))


def script(installation, *arguments):
    env = {"PERFD_PREFIX": installation.prefix, "PERFD_TEST_PROGRAMS": installation.scratch}
    env |= {"PYTHON": sys.executable, "LD_PRELOAD": None}
    with contextlib.closing(Place(installation)) as box:
        return box.run(PROJECT / "scripts/faults", *arguments, env=env, timeout=600).stdout


@pytest.fixture
def round_(installation):
    with contextlib.closing(Place(installation)) as box:
        yield Round(box, 0, dataclasses.replace(HARMLESS, most_episodes=1, longest_s=0))


@pytest.mark.slow(seconds=15)
def test_a_round_of_each_kind(installation):
    table = script(installation, "rounds", "--count", len(KINDS))
    rows = {line.split()[-1]: line.split()[:-1] for line in table.splitlines()}
    assert all(sum(map(int, rows[kind.name])) == 1 for kind in KINDS)


@pytest.mark.plain_only
def test_a_monitor_that_meddles_fails_every_check_of_the_job(round_):
    meddler = round_.box.compile("meddler.c", flags=["-shared", "-fPIC"])
    round_.job_env["LD_PRELOAD"], round_.is_traced = meddler, True
    text = account(round_, 7, checks.findings(round_))
    for finding in (
        "output: the exit status is 42",
        "output: stdout differs",
        "output: stderr differs",
        "freedom: the job's threads slept",
        "freedom: a burst of calls spun",
        "counts: the daemon: rank 0 has 63",
        "stored_counts: the store: rank 0 has 63",
        "trace: the trace has 63",
        "replay: scripts/faults rounds --kind none --seed 7 --count 1",
    ):
        assert finding in text

    round_.elapsed_s, round_.status, round_.job.allowed = -1, 0, 1
    text = "\n".join(checks.stored_counts(round_))
    assert "the job took" in text and "the job is failed" in text and "of 400;" in text

    assert not list(checks.integrity(round_))
    [database] = round_.box.state.rglob("profile.db")
    with database.open("r+b") as file:
        file.seek(-8192, os.SEEK_END)
        file.write(bytes(8192))
    assert "is damaged" in next(checks.integrity(round_))


@pytest.mark.plain_only
def test_a_job_that_stands_still_under_a_fault_fails(round_):
    def halt(round_):
        os.kill(round_.job.pids[0], signal.SIGSTOP)
        return contextlib.nullcontext()

    round_.kinds, round_.patience_s = [dataclasses.replace(HARMLESS, strike=halt)], 0.2
    with pytest.raises(HeldUpError):
        round_.play()


def test_a_warning_excuses_only_the_ranks_that_it_names():
    warnings = ["ranks 0,2-3: 3 processes ended with no last report", "rank 1: a region was open"]
    assert [checks.admits(warnings, rank) for rank in range(5)] == [True, False, True, True, False]


@pytest.mark.plain_only
def test_the_soak_notices_a_leak_but_not_a_warm_up(installation):
    with contextlib.closing(Place(installation)) as box:
        samples, _ = soak.soak(box, 0, seed=0)
    first = samples[0]
    assert first.memory_kib > 100 and first.descriptors > 10 and first.threads > 1

    def series(what, step, until):
        grown = (getattr(first, what) + step * min(job, until) for job in range(1800))
        return [first._replace(**{what: value}) for value in grown]

    for what, step in (("memory_kib", 2), ("descriptors", 0.02), ("threads", 0.002)):
        assert soak.growth(series(what, step, until=600)) == []
        [finding] = soak.growth(series(what, step, until=1800))
        assert finding.startswith(f"{what} grew")
