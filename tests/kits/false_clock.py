"""Clocks that a test moves on."""

import struct
import time

from harness import wait_for

REVIEWS_S = 1.2  # in which a daemon looks at every limit at least twice


class Clock:
    """For processes that are started with `env`."""

    def __init__(self, box):
        self.file, self.ahead_s, self.stepped_s = box.work / "skew", 0, 0
        self.file.write_bytes(bytes(32))
        library = box.compile("skewed_clock.c", link=None, flags=["-shared", "-fPIC"])
        preload = f"{box.env.get('LD_PRELOAD', '')} {library}".strip()
        self.env = {"LD_PRELOAD": preload, "SKEW_FILE": self.file}

    def now_s(self):
        return time.monotonic() + self.ahead_s

    def skip(self, seconds):
        self.ahead_s += max(seconds, 0)
        self.step(0)

    def step(self, seconds):
        """Sets the wall clock alone."""
        self.stepped_s += seconds
        ahead_ns = round(self.ahead_s * 1e9)
        with self.file.open("r+b") as file:
            file.write(struct.pack("qqdq", ahead_ns + self.stepped_s * 10**9, 0, 0, ahead_ns))

    def assert_takes(self, limit_s, since_s, has_happened):
        """The daemon has begun to wait, but not before `since_s`."""
        assert not has_happened() or self.now_s() >= since_s + limit_s
        self.skip(since_s + limit_s - 3 - self.now_s())
        time.sleep(REVIEWS_S)
        assert not has_happened() or self.now_s() >= since_s + limit_s
        self.skip(3 + limit_s / 10)
        due_s = self.now_s() + 15
        wait_for(has_happened)
        assert self.now_s() < due_s
