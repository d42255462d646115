"""Jobs come and go at one daemon, whose memory, descriptors and threads must stay level."""

import os
import random
import signal
import statistics
import time
from collections import namedtuple
from pathlib import Path

from harness import calls, is_alive

from .jobs import CALLS_IN_A_STAGE, SHAPES, STAGES, Job

Sample = namedtuple("Sample", "seconds jobs memory_kib descriptors threads")
# By how much the last third may exceed the middle one. The first is for warming up.
GROWTH_ALLOWED = {"memory_kib": 1024, "descriptors": 10, "threads": 0}
QUESTIONS = (["report", "--tree", "--last", "1s"], ["ranks"], ["why"], ["stacks"], ["anomalies"])
MIXTURE = ["threads"] * 12 + ["forks"] * 5 + ["python", "mpi"]
PERIOD_S = 1  # a job stays in memory for up to 20 s, so the levels depend on the rate


def take_sample(pid, seconds, jobs):
    """Memory is what the daemon alone has, in RAM or swapped out."""
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    memory_kib = sum(int(status[key].split()[0]) for key in ("RssAnon", "VmSwap"))
    descriptors = len(os.listdir(f"/proc/{pid}/fd"))
    return Sample(seconds, jobs, memory_kib, descriptors, int(status["Threads"]))


def parts(samples, count):
    size = len(samples)
    return [samples[size * i // count : size * (i + 1) // count] for i in range(count)]


def level(samples, what):
    return statistics.median(getattr(sample, what) for sample in samples)


def growth(samples):
    """What has grown, in words."""
    _, middle, last = parts(samples, 3)
    return [
        f"{what} grew from {level(middle, what):g} to {level(last, what):g}"
        for what, allowed in GROWTH_ALLOWED.items()
        if level(last, what) - level(middle, what) > allowed
    ]


def _one_job(box, choice, number):
    """Returns what was wrong with its counts."""
    shape = SHAPES[choice.choice(MIXTURE)]
    is_run = shape.name == "python" or choice.random() < 0.3
    before = ["perfctl", "run", "-q", "-o", box.work / f"out-{number}", "--"] * is_run
    env = {"PERFD_TRACE": choice.choice([None, None, None, "on", "last:1s"])}
    job = Job(box, shape, 0, before, pause_s=0.005, env=env)
    job.await_start()
    job.allow(STAGES // 2)
    job.process.expect("stage ", STAGES // 2)
    box.perfctl(*choice.choice(QUESTIONS), check=False)
    if choice.random() < 0.15:
        job.kill(0, choice.choice([signal.SIGKILL, signal.SIGTERM]))
        return []
    job.allow_all()
    job.process.wait()
    count = calls(box.json("report")).get(shape.region)
    truth = STAGES * CALLS_IN_A_STAGE * shape.workers * shape.ranks
    return [f"job {number} has {count} calls of {truth}"] * (count != truth)


def soak(box, duration_s, seed):
    """Returns a sample from after each job, and what went wrong."""
    choice, samples, found = random.Random(seed), [], []
    pid = box.start_daemon()
    # One job lasts throughout, so the daemon is never without any.
    lasting = Job(box, SHAPES["threads"], 0, before=[], env={"PERFD_SLICE": "10s"})
    lasting.await_start()
    lasting.allow(1)
    box.wait_job("running")
    start_s = time.monotonic()
    while time.monotonic() < start_s + duration_s or len(samples) < 3:
        due_s = time.monotonic() + PERIOD_S
        found += _one_job(box, choice, len(samples) + 1)
        assert is_alive(pid), "the daemon has ended"
        samples.append(take_sample(pid, time.monotonic() - start_s, len(samples) + 1))
        time.sleep(max(due_s - time.monotonic(), 0))
        if len(samples) % 100 == 0:
            box.perfctl("prune", "--older-than", "1min")
            box.run("sh", "-c", "rm -rf out-*")
    return samples, found + growth(samples)
