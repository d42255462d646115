"""What a call costs in instructions, by callgrind, and that it asks nothing of the system.

The limits are about a tenth above what gcc 12 makes at -O2. After a change that is worth more,
raise one, and take the figures of docs/benchmarks.md again.
"""

import platform
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from harness import mpirun
from harness.installation import need

CALLS = 100  # in hot_paths.c
PATIENCE_S = 60
FILTER = "exclude dropped.*\n"
THINNED = ["--budget", "0.01"]
# What a hot path may call outside perfd, by the beginnings of the names.
HARMLESS = (
    "__strcmp",
    "strcmp",
    "PMPI_",
    "MPI_",
    "PyFrame_",
    "PyThreadState_Get",
    "_PyCode_GetExtra",
)
ALLOCATORS = {"arena_take", "pool_take", "pages_map"}
PYTHON_LOOPS = """
import ctypes, sys, time, perfd
counter = ctypes.CDLL(sys.argv[1])
start, stop = counter.start_counting, counter.stop_counting

def empty():
    pass

def call():
    for _ in range(100):
        empty()

def line():
    for _ in range(50):
        pass

perfd.instrumenter(True)
for name in sys.stdin:
    loop = globals()[name.strip()]
    if loop is line:
        perfd.lines(line)
    settled_s, is_last, passes = time.monotonic() + 0.25, False, 0
    while not is_last:
        is_last, passes = passes > 2 and time.monotonic() > settled_s, passes + 1
        if is_last:
            start()
        loop()
    stop()
    print("counted", flush=True)
"""


@pytest.fixture(autouse=True)
def plain_build(installation):
    if installation.sanitized or platform.machine() != "x86_64":
        pytest.skip("the limits are for an x86-64 build without sanitizers")


@pytest.fixture
def program(box):
    return box.compile(
        "hot_paths.c", link="perfd-compiler", flags=["-O2", "-finstrument-functions"]
    )


@dataclass
class Count:
    """Of one dump: the instructions of each function of perfd's, and what they called outside."""

    instructions: Counter = field(default_factory=Counter)
    called: set = field(default_factory=set)

    @property
    def each(self):
        return self.instructions.total() / CALLS


def read_dump(path, is_own):
    count, at = Count(), {}
    for line in path.read_text().splitlines():
        key, is_setting, value = line.partition("=")
        if is_setting:
            at[key] = value
        elif line[:1].isdigit():
            _, instructions, *_ = [*map(int, line.split()), 0]
            is_call, target = at.pop("calls", None), at.pop("cob", at["ob"])
            if not is_own(at["ob"], at["fn"]):
                continue
            if not is_call:
                count.instructions[at["fn"]] += instructions
            elif instructions and not is_own(target, at["cfn"]):
                count.called.add(at["cfn"])
    return count


def start(box, command, options):
    (box.work / "filter").write_text(FILTER)
    return box.spawn(
        "perfctl", "run", "--no-sample", "--filter", "filter", *options, "--", *command
    )


class Counted:
    """A program that runs under callgrind and counts the loops that it is told to."""

    def __init__(self, box, command, options, launcher=()):
        callgrind = [need("valgrind"), "-q", "--tool=callgrind", "--fair-sched=yes"]
        callgrind += ["--instr-atstart=no", "--collect-atstart=no", "--separate-threads=yes"]
        callgrind += ["--compress-strings=no", "--compress-pos=no", "--callgrind-out-file=dump"]
        self.box, self.dumps = box, 0
        self.process = start(box, [*launcher, *callgrind, *command], options)

    def count(self, loop):
        """The loop's own instructions are included, since perfd.h puts some there."""
        self.dumps += 1
        self.process.send(f"{loop}\n")
        self.process.expect("counted", self.dumps)
        prefix = self.box.installation.prefix
        return read_dump(
            self.box.work / f"dump.{self.dumps}-01",
            lambda module, name: (
                Path(module).is_relative_to(prefix) or name in (loop, "kept", "dropped")
            ),
        )

    def check(self, limits):
        """A count is repeated if it meets a burst of timed calls, a new chunk or the like."""
        for loop, limit in limits.items():
            deadline_s = time.monotonic() + PATIENCE_S
            while faults := faults_of(self.count(loop), limit):
                assert time.monotonic() < deadline_s, f"{loop}: {faults}"
        self.process.wait()


def faults_of(count, limit):
    assert count.each > 5, "the loop was not counted"
    faults = [f"calls {name}" for name in count.called if not name.startswith(HARMLESS)]
    faults += [f"calls {name}" for name in ALLOCATORS & count.instructions.keys()]
    if count.each > limit:
        faults.append(f"takes {count.each} instructions, not {limit}: {count.instructions}")
    return faults


@pytest.mark.parametrize(
    ("options", "limits"),
    [
        (
            ["--exact"],
            {
                "region": 125,
                "strings": 190,
                "function": 230,
                "dropped_region": 30,
                "dropped_function": 83,
            },
        ),
        (THINNED, {"region": 97, "function": 205}),
        (["--trace=last:1s"], {"region": 220, "function": 325}),
    ],
    ids=["timed", "only counted", "traced"],
)
def test_regions_and_functions(box, program, options, limits):
    Counted(box, [program], options).check(limits)


@pytest.mark.parametrize("options", [["--exact"], THINNED], ids=["timed", "only counted"])
def test_millions_of_calls_make_no_system_call(box, program, options):
    """A count is too short to see one that is rare. Each loop's first run makes its paths."""
    loops = ["region", "strings", "function", "dropped_region", "dropped_function"]
    strace = [need("strace"), "-o", "calls", "-e", "trace=!clock_gettime"]
    job = start(box, [*strace, program], options)
    for number, loop in enumerate(2 * loops, 1):
        job.send(f"{loop}\n")
        job.expect("counted", number)
    job.wait()
    calls = [line[:7] for line in (box.work / "calls").read_text().splitlines()]
    reads = [at for at, call in enumerate(calls) if call == "read(0,"]
    assert calls[reads[len(loops)] : reads[-1]] == len(loops) * ["read(0,", "write(1"]


def test_mpi_calls(box):
    program = box.compile("hot_paths.c", mpi="openmpi", flags=["-O2", "-DWITH_MPI"])
    limits = {"test": 125, "testany": 135, "iprobe": 106, "message": 870, "awaited_message": 1620}
    Counted(box, [program], THINNED, mpirun(1, yields=False)).check(limits)


def test_python_calls_and_lines(box):
    counter = box.compile("hot_paths.c", flags=["-shared", "-fPIC"])
    command = ["/usr/bin/python3", "-c", PYTHON_LOOPS, counter]
    Counted(box, command, ["--exact"]).check({"call": 240, "line": 125})
