"""The wall time of `perfctl run` around a program that does nothing."""

import time
from collections.abc import Iterator
from statistics import median

from workbench import Figure, Workbench, sized

ROUNDS = sized(21, 2)


def wall_ms(bench: Workbench, *command: object) -> float:
    start_s = time.monotonic()
    bench.run(*command)
    return 1000 * (time.monotonic() - start_s)


def measure(bench: Workbench) -> Iterator[Figure]:
    bare, served, alone = [], [], []
    for turn in range(ROUNDS):
        unserved = ["env", f"PERFD_RUNTIME_DIR={bench.dir}/run{turn}"]
        bare.append(wall_ms(bench, "true"))
        served.append(wall_ms(bench, "perfctl", "run", "--", "true"))
        alone.append(wall_ms(bench, *unserved, "perfctl", "run", "--", "true"))
    beside = f"`true`: {median(bare):.1f} ms"
    yield Figure("`perfctl run -- true`", "", beside, served, "ms", 50)
    yield Figure("the same, when it must start a daemon", "", beside, alone, "ms", 50)
