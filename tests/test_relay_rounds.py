"""What a root makes of totals that come in rounds, late or twice, with a child that is played."""

import os
import struct
import time

import pytest

from harness import calls, wait_for
from kits.played import (
    CLOSE,
    NAME,
    PATH,
    PROCESS,
    READING,
    REPORT,
    STORED,
    UPDATE,
    played_child,
)
from kits.wire import FRAME, NODE, REGION, THREAD, TOTALS, number, record, uint

SECOND, SLICE = 10**9, 10**8
RUNNING, EXITED = 0, 1


@pytest.fixture(scope="module")
def child(module_box):
    with played_child(module_box) as played:
        played.set_boot_time(8 * SECOND)
        yield played


class Rank:
    """It calls x ten times a second."""

    def __init__(self, rank, start_ns, period_ns, step="", index=None):
        self.rank, self.start_ns, self.period_ns, self.sequence = rank, start_ns, period_ns, 0
        self.index = rank if index is None else index
        identity = (self.index, int.from_bytes(os.urandom(7), "big"), 0, 0, 5, 0)
        self.described = record(PROCESS, *identity, start_ns, SLICE, "played", "", "c", step, "")

    def reports(self, *seconds, ending=RUNNING):
        return b"".join(self.report(age_s, ending) for age_s in seconds)

    def report(self, age_s, ending):
        self.sequence += 1
        head = (self.index, self.sequence, 0, self.start_ns + age_s * SECOND, self.period_ns)
        head += (self.rank + 1, 0, ending, 0, 0, 0, 0, 0, number(1e-9))
        body = record(THREAD, 0, 1, "main") + record(NODE, 1, 0, 1, 0, 0, 0)
        body += record(TOTALS, 1, 10 * age_s, 10 * age_s, age_s * SECOND, SLICE, SLICE)
        return record(REPORT, *head, body + record(FRAME, 0, age_s * SECOND))

    def readings(self, age_s, count):
        figures = struct.pack("<5f", 0.1, 0.1, 0, 0, 0) + uint(16) + struct.pack("<2f", 0.1, 1)
        starts = (self.start_ns + age_s * SECOND + n * SLICE for n in range(count))
        return b"".join(
            record(READING, self.index, 1, 4, self.rank + 1, start, SLICE, 0, 1, 0, figures)
            for start in starts
        )


def tell(child, stream, token, *records):
    assert child.update(stream, token, b"".join(records), os.getuid())[0] == STORED


GLOSSARY = record(NAME, REGION, "x") + record(PATH, 0, 1, 0)


@pytest.mark.parametrize(
    ("stream", "period_s", "seconds"),
    [(1, 10, [10, 20, 24]), (2, 1, range(1, 25))],
    ids=["one has reported early", "one reports more often"],
)
def test_a_window_is_the_same_time_for_all_ranks(child, stream, period_s, seconds):
    start_ns = time.time_ns() - 24 * SECOND
    paced, other = Rank(0, start_ns, 10 * SECOND), Rank(1, start_ns, period_s * SECOND)
    records = [paced.described, paced.reports(10, 20), other.described, other.reports(*seconds)]
    tell(child, stream, f"window-{stream}", GLOSSARY, *records)
    reports = [child.root.json("report", "--last", "2s", "--rank", rank) for rank in (0, 1)]
    assert [calls(report).get("x") for report in reports] == [100, 100]
    assert reports[0]["window"]["covered_s"] == pytest.approx(10, abs=0.01)


def test_slices_are_put_on_the_roots_clock_whatever_the_period(child):
    rank = Rank(0, time.time_ns() - 20 * SECOND, 60 * SECOND)
    records = [rank.described, rank.reports(1), rank.readings(12, 30)]
    tell(child, 3, "slices", GLOSSARY, *records, rank.reports(15, ending=EXITED))
    job = child.root.wait_job("finished")
    answer = child.ask("job.anomalies", os.getuid(), job=job["id"], map=True)["result"]
    assert answer["map"]["start_s"] == pytest.approx(12, abs=0.2)


def test_a_new_launch_on_a_host_that_was_lost_is_not_lost(child):
    def lost():
        return [row["host_lost"] for row in child.root.json("ranks")["ranks"]]

    first = Rank(0, time.time_ns() - 5 * SECOND, SLICE, step="1")
    tell(child, 4, "launches", GLOSSARY, first.described, first.reports(1))
    child.send(UPDATE, uint(4), uint(0), record(CLOSE))
    wait_for(lambda: lost() == [True])
    second = Rank(1, time.time_ns() + SECOND, SLICE, step="2", index=0)
    tell(child, 5, "launches", GLOSSARY, second.described, second.reports(1))
    assert lost() == [True, False]


def test_the_end_of_an_old_stream_takes_no_process_from_the_new_one(child):
    rank = Rank(0, time.time_ns() - 5 * SECOND, SLICE)
    old, new = rank.reports(1), rank.reports(2)
    tell(child, 7, "streams", GLOSSARY, rank.described, new)
    tell(child, 6, "streams", GLOSSARY, rank.described, old)
    child.send(UPDATE, uint(6), uint(0), record(CLOSE))
    child.send(UPDATE, uint(7), uint(0), rank.reports(3, ending=EXITED))
    child.root.wait_job("finished")
    report = child.root.json("report")
    assert (calls(report)["x"], report["job"]["warnings"]) == (30, [])
