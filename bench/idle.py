"""The CPU time of a daemon with nothing to do, after it has served a job."""

import time
from collections.abc import Iterator
from pathlib import Path

from workbench import Figure, Workbench, sized

# An ended job stays in the daemon's memory for up to 20 s.
SETTLE_S = sized(22, 1)
WATCH_S = sized(10, 1)


def ns_and_wakeups(pid: int) -> tuple[int, int]:
    threads = [path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    ns, wakeups = (sum(int(fields[column]) for fields in threads) for column in (0, 2))
    if ns == 0:
        raise RuntimeError("this kernel keeps no scheduler statistics")
    return ns, wakeups


def measure(bench: Workbench) -> Iterator[Figure]:
    bench.run("perfctl", "run", "--", "sleep", "0.3")
    bench.ask("report")
    time.sleep(SETTLE_S)
    ns_before, wakeups_before = ns_and_wakeups(bench.daemon.pid)
    time.sleep(WATCH_S)
    ns, wakeups = ns_and_wakeups(bench.daemon.pid)
    yield Figure(
        f"CPU time of an idle daemon in {WATCH_S} s",
        f"{wakeups - wakeups_before} wake-ups",
        "",
        [(ns - ns_before) / 1e3],
        "us",
        0,
    )
